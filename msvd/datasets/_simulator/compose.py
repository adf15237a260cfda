"""Draw the parts of a cloud, and put them together."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from msvd._utils.checks import check_count
from msvd._utils.neighbors import neighbors
from msvd._utils.pca import principal_components
from msvd._utils.sampling import frames, on_sphere
from msvd._utils.types import Floats, Ints, Seed
from msvd.datasets._simulator import latents, maps, noise, scenes
from msvd.datasets._simulator.shape import Shape, between, pick, whole

# The weights are the default rule's prior: how often it expects each kind of data.
LATENTS = {
    latents.cube: 20,
    latents.gaussian: 12,
    latents.ball: 6,
    latents.simplex: 2.5,
    latents.skewed: 5,
    latents.heavy_tails: 3,
    latents.dependent: 4.5,
    latents.clusters: 5.5,
    latents.classes: 7,
    latents.sphere: 16,
    latents.funnel: 1.5,
    latents.torus: 4.5,
    latents.products: 3.5,
    latents.assorted: 7,
    latents.box_surface: 2.5,
    latents.lattice: 3,
    latents.matrices: 4,
}
LOW_SCENES = {
    scenes.coil: 4,
    scenes.ribbon: 1,
    scenes.tube: 1.5,
    scenes.fractal: 1.5,
    scenes.turntable: 4,
    scenes.loop: 2.5,
    scenes.window: 2.5,
    scenes.sliding_profile: 1.5,
}
HIGH_SCENES = {scenes.objects: 3.5, scenes.blobs: 2.5, scenes.strokes: 4, scenes.electrodes: 2}
MAPS = {
    maps.linear: 3,
    maps.graph: 3,
    maps.polynomial: 2,
    maps.features: 3,
    maps.circles: 3,
    maps.waves: 3,
    maps.rough: 2,
    maps.network: 5,
    maps.flow: 2,
    maps.channels: 3,
    maps.tuning_curves: 2.5,
    maps.sheet: 1.5,
    maps.normalized: 0.7,
    maps.gentle: 2,
}
# These bend so little, or add so few columns, that several may follow one another.
MILD_MAPS = {
    maps.gentle: 3,
    maps.graph: 1.5,
    maps.flow: 2,
    maps.normalized: 1,
    latents.stretched: 1,
}
NOISES = {
    noise.none: 40,
    noise.white: 26,
    noise.in_place: 12,
    noise.uneven_columns: 3.5,
    noise.uneven_rows: 2.5,
    noise.heavy_tailed: 2,
    noise.bounded: 2,
    noise.colored: 5,
    noise.graded: 2,
    noise.proportional: 2,
    noise.counts: 4,
    noise.clutter: 1,
}
FAMILIES = {family.__name__: family for family in (*LATENTS, *LOW_SCENES, *HIGH_SCENES)}
# Their tails stand out of noise that buries the dense core.
LONG_TAILED = ("heavy_tails", "skewed", "funnel")
REDUCED = 0.12  # the share of wide clouds of which only the leading principal components are kept
PLAIN = 0.06  # the share of plain shapes in white noise: they teach how much noise can be borne
TAPERED = 0.015  # the share whose spectrum ends in a power law, which is signal as often as noise
MAX_COLUMNS = 120  # of a shape that is mapped again, so that clouds stay quick to make
MIN_POINTS = 10


@dataclass(frozen=True)
class Simulation:
    """A cloud, the dimension at each of its points, and how it was made.

    `sigma` is the size of the noise if that is white or absent, and None otherwise.
    """

    X: Floats
    k: Floats
    recipe: tuple[str, ...]
    sigma: float | None


def random_manifold(
    *, n: int | None = None, family: str | None = None, random_state: Seed = 0
) -> tuple[Floats, int]:
    """Draw a cloud from the simulator on which the default rule is trained.

    A latent shape or a scene is drawn, bent by up to three smooth maps, and spoiled by one kind of
    noise or none. The dimension is log-uniform up to 72, and at times in the hundreds. Some clouds
    have too few points, or too much noise, for any method to be sure.

    Parameters
    ----------
    n : int, optional
        The number of points, at least 10. By default it is random: mostly 100 to 5000. Grids and
        pictures take it as a guide only.
    family : str, optional
        The latent shape or scene, such as "sphere", "matrices" or "turntable". By default it is
        random, and may be a union of several pieces of one dimension.
    random_state : int or numpy.random.Generator, default 0
        The seed, which fixes the cloud.

    Returns
    -------
    X : ndarray of shape (n, D)
        The points, in random order.
    k : int
        Their dimension; for a fractal, the nearest whole number.

    Examples
    --------
    >>> X, k = random_manifold(n=500, family="sphere", random_state=7)
    >>> len(X), k <= X.shape[1]
    (500, True)
    """
    if family is not None and family not in FAMILIES:
        raise ValueError(f"family must be one of {', '.join(FAMILIES)}; not {family!r}.")
    n = None if n is None else check_count(n, "n", least=MIN_POINTS)
    cloud = simulate(np.random.default_rng(random_state), n, family)
    return cloud.X, round(cloud.k[0])


def random_mixture(*, random_state: Seed = 0) -> tuple[Floats, Ints]:
    """Draw two to four pieces of different dimension, as the pointwise rule is trained on.

    The pieces lie apart, touch, cross or nest, and may differ greatly in size and density.

    Parameters
    ----------
    random_state : int or numpy.random.Generator, default 0
        The seed, which fixes the cloud.

    Returns
    -------
    X : ndarray of shape (n, D)
        The points, in random order.
    k : ndarray of shape (n,)
        The dimension of the piece that each point belongs to.

    Examples
    --------
    >>> X, k = random_mixture(random_state=1)
    >>> len(set(k)) > 1
    True
    """
    cloud = simulate_mixture(np.random.default_rng(random_state))
    return cloud.X, cloud.k.round().astype(np.intp)


def simulate(rng: Generator, n: int | None = None, family: str | None = None) -> Simulation:
    """A cloud of one dimension."""
    k = whole(rng, 1, 72) if rng.random() < 0.975 else whole(rng, 72, 400)
    fixed, n = n is not None, n or _size(rng, k)
    if family is None and k <= 30 and n >= 200 and rng.random() < 0.06:
        return _joined(rng, [k] * whole(rng, 2, 5), n)
    kind = family or pick(rng, {"plain": PLAIN, "tapered": TAPERED, "other": 1 - PLAIN - TAPERED})
    if kind == "tapered":
        return _tapered(rng, n, fixed=fixed)
    if kind == "plain":
        plain = pick(
            rng, {latents.sphere: 4, latents.cube: 4, latents.ball: 1, latents.gaussian: 1}
        )
        return _spoiled(rng, [plain(rng, n, k)], (plain.__name__,), noise.white)
    shape, recipe = clean_shape(rng, n, k, family)
    if not fixed and len(shape.points) > 300 and shape.k % 1 == 0 and rng.random() < 0.07:
        kept = int(len(shape.points) * rng.uniform(0.15, 0.6))
        inside = neighbors(shape.points - shape.points[0], np.zeros(1, np.intp), kept)[0][0]
        shape, recipe = shape.rows(np.sort(inside)), (*recipe, "cropped")
    if recipe[-1] == "channels" and rng.random() < 0.4:  # as in recordings from many electrodes
        return _spoiled(rng, [shape], recipe, noise.proportional)
    if recipe[0] == "electrodes":
        return _spoiled(rng, [shape], recipe, noise.proportional)
    untidy = recipe[0] in ("classes", "strokes") and rng.random() < 0.45
    cloud = _spoiled(rng, [shape], recipe, noise.graded if untidy else None)
    roomy = min(cloud.X.shape) > 4 * shape.k + 20 and np.isinf(shape.detail)
    return _reduced(rng, cloud) if roomy and rng.random() < REDUCED * (1 + 2 * untidy) else cloud


def simulate_mixture(rng: Generator, highest: int | None = None) -> Simulation:
    """A cloud whose pieces differ in dimension, which is at most `highest`."""
    highest = highest or pick(rng, {4: 5, 12: 4, 40: 1, 100: 0.3})
    count = pick(rng, {2: 5, 3: 3, 4: 1})
    ks = 1 + rng.choice(highest, count, replace=False)
    return _joined(rng, ks.tolist(), whole(rng, max(600, 30 * highest), 4000))


def clean_shape(
    rng: Generator, n: int, k: int, family: str | None = None
) -> tuple[Shape, tuple[str, ...]]:
    """A shape without noise, and the names of its parts."""
    if family is None:
        small = k <= 6 and n >= 50
        weights = {f: w * 1.9 * small for f, w in LOW_SCENES.items()} | HIGH_SCENES
        family = pick(rng, LATENTS | {latents.lattice: 5 * small} | weights).__name__
    make = FAMILIES[family]
    shape, recipe = make(rng, n, k), [family]
    if make in LATENTS and rng.random() < (0.1 if make is latents.lattice else 0.35):
        shape = latents.stretched(rng, shape.standardized())
        recipe.append("stretched")
    count = pick(rng, {0: 4, 1: 5, 2: 1.3, 3: 0.6} if make in LATENTS else {0: 9, 1: 1})
    for remaining in reversed(range(count)):
        K = shape.points.shape[1]
        mild = count > 1 and rng.random() < (0.8 if remaining else 0.5)
        step = pick(rng, MILD_MAPS if mild else MAPS | {maps.tuning_curves: 4 * (K <= 10)})
        if K <= MAX_COLUMNS or (K <= 2 * MAX_COLUMNS and step in (maps.flow, maps.graph)):
            before = shape.standardized()
            shape = step(rng, before)
            shape = replace(shape, detail=before.detail * shape.size)
            recipe.append(step.__name__)
    return shape, tuple(recipe)


def _size(rng: Generator, k: int) -> int:
    sizes: dict[Callable[[], int], float] = {
        lambda: whole(rng, MIN_POINTS, max(100, 3 * k)): 7,
        lambda: whole(rng, max(100, 3 * k), max(700, 6 * k)): 33,
        lambda: whole(rng, 700, 3000): 46,
        lambda: whole(rng, 3000, min(10_000, 300_000 / k)): 11,
        lambda: whole(rng, 10_000, 300_000 / k): 4 * (k <= 12),
    }
    return pick(rng, sizes)()


def _tapered(rng: Generator, n: int, *, fixed: bool) -> Simulation:
    """A solid whose axes fall as a power, or a plain shape above noise with such a spectrum."""
    if rng.random() < 0.5:
        k = whole(rng, 8, 1000)
        solid = pick(rng, {latents.gaussian: 4, latents.cube: 1, latents.skewed: 1})
        shape = latents.tapered(rng, solid(rng, n if fixed else _size(rng, k), k))
        return _spoiled(rng, [shape], (solid.__name__, "tapered"))
    plain = pick(rng, {latents.gaussian: 4, latents.cube: 1, latents.sphere: 1})
    return _spoiled(rng, [plain(rng, n, whole(rng, 1, 30))], (plain.__name__,), noise.pink)


def _joined(rng: Generator, ks: list[int], n: int) -> Simulation:
    """Pieces in one space: apart, touching, crossing or nested."""
    shares = rng.dirichlet(np.full(len(ks), pick(rng, {3.0: 1, 30.0: 1}))) * 0.8 + 0.2 / len(ks)
    families = {"cube": 4, "gaussian": 3, "sphere": 4, "ball": 2, "torus": 1, "skewed": 1}
    shapes, recipe, own_noise = [], ["pieces"], rng.random() < 0.12
    for k, count in zip(ks, rng.multinomial(min(n, 6000), shares), strict=True):
        name = pick(rng, families)
        shape = FAMILIES[name](rng, max(count, MIN_POINTS), k).standardized()
        if rng.random() < 0.3:
            bend = pick(rng, {maps.graph: 2, maps.sheet: 2, maps.circles: 1, maps.flow: 1})
            shape, name = bend(rng, shape).standardized(), f"{name} {bend.__name__}"
        if own_noise:
            shape = _thickened(rng, shape)
        shapes.append(latents.stretched(rng, shape) if rng.random() < 0.15 else shape)
        recipe.append(name)
    widths = [shape.points.shape[1] for shape in shapes]
    D = whole(rng, max(widths), pick(rng, {max(widths): 1, sum(widths) + 5: 2}))
    apart = pick(rng, {0.0: 1, between(rng, 0.3, 3): 3, between(rng, 3, 20): 2})
    ratio, aligned = pick(rng, {1.5: 2, 5: 1, 20: 0.5}), rng.random() < 0.35

    def placed(shape: Shape) -> Shape:
        K, size = shape.points.shape[1], between(rng, 1 / ratio, 1)
        size /= K ** pick(rng, {0: 1, 0.5: 1})
        axes = size * (np.eye(D, K) if aligned else frames(rng, D, K)).T
        offset = apart * on_sphere(rng, 1, D)
        return replace(shape.then(lambda x: x @ axes + offset), detail=shape.detail * size)

    return _spoiled(rng, [placed(shape) for shape in shapes], tuple(recipe))


def _thickened(rng: Generator, shape: Shape) -> Shape:
    """The shape under noise of its own, which fills only a few more directions."""
    points = np.pad(shape.points, [(0, 0), (0, whole(rng, 1, 6))])
    sizes = between(rng, 0.03, 0.3) * _weakest_tangent(shape) * rng.uniform(0.4, 1, points.shape[1])
    return replace(shape, points=points + sizes * rng.standard_normal(points.shape))


def _reduced(rng: Generator, cloud: Simulation) -> Simulation:
    """The leading principal coordinates: enough to keep the shape from crossing itself."""
    components = principal_components(cloud.X - cloud.X[0])
    X = components.scores(whole(rng, 2 * cloud.k[0] + 8, min(cloud.X.shape) / 2))
    return Simulation(X, cloud.k, (*cloud.recipe, "reduced"), None)


def _spoiled(
    rng: Generator, shapes: list[Shape], recipe: tuple[str, ...], spoil: noise.Noise | None = None
) -> Simulation:
    """Add noise that leaves the weakest tangent direction of every piece standing."""
    k = np.concatenate([np.full(len(shape.points), float(shape.k)) for shape in shapes])
    order = rng.permutation(len(k))
    X = np.vstack([shape.points for shape in shapes])[order]
    rare = {noise.counts: NOISES[noise.counts] * (X.size < 300_000 and k.max() <= 30)}
    plain = {noise.none: 300 if recipe == ("blobs",) else NOISES[noise.none]}
    spoil, sigma = spoil or pick(rng, NOISES | rare | plain), 0.0
    if spoil is not noise.none:
        # A round shape stands more noise than a folded one, and a large sample more than a small.
        simple = len(recipe) == 1 and X.shape[1] <= k[0] + 1
        highest = (0.85 if simple else 0.5) * min(1, len(X) / 200) ** 0.25
        level = between(rng, pick(rng, {0.003: 1, 0.06: 4}), highest)
        if spoil in (noise.graded, noise.pink) or (simple and rng.random() < 0.4):
            level = highest * rng.uniform(0.3, 1)
        if recipe[0] in LONG_TAILED and rng.random() < 0.35:
            level = between(rng, 0.3, 1.5)
        sigma = level * min(map(_weakest_tangent, shapes))
    X = spoil(rng, X, sigma)
    if rng.random() < 0.1:
        X = X.astype(np.float32).astype(float)
    known = {"none": 0.0, "white": sigma, "in_place": 0.7 * sigma}.get(spoil.__name__)
    return Simulation(X, k[order], (*recipe, spoil.__name__), None if "pieces" in recipe else known)


def _weakest_tangent(shape: Shape) -> float:
    """The spread along the last tangent direction, in a ball that holds a fifth of the points.

    A wiggly shape spreads over more directions than its dimension even there, so the direction at
    which 70% of the ball's variance is reached counts too.
    """
    k, points = int(np.ceil(shape.k)), shape.points[:2000] - shape.points[0]
    size = min(len(points), max(len(points) // 5, 6 * k))
    members = neighbors(points, np.arange(3 if k < 30 else 1), size)[0]
    balls = points[np.sort(members)[:, : max(60, 6 * k)]]  # the rows are in random order
    values = np.median(np.linalg.svdvals(balls - balls.mean(axis=1, keepdims=True)), axis=0)
    m, most = balls.shape[1], np.searchsorted(np.cumsum(values**2), 0.7 * values @ values)
    index = min(max(k - 1, int(most)), m // 2, len(values) - 1)
    # Sampling shrinks the last of k equal singular values by this factor (Marchenko and Pastur).
    return min(float(values[index] / (np.sqrt(m) - np.sqrt(index))), shape.detail)
