"""Latent shapes that exist in every dimension. Each takes a generator, n and k."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit, ndtr

from msvd._utils.sampling import frames, in_ball, on_sphere
from msvd._utils.types import Floats
from msvd.datasets._simulator.shape import Shape, between, charted, pick, product, unit, whole


def cube(rng: Generator, n: int, k: int) -> Shape:
    return charted(k, rng.random((n, k)))


def gaussian(rng: Generator, n: int, k: int) -> Shape:
    return charted(k, rng.standard_normal((n, k)))


def ball(rng: Generator, n: int, k: int) -> Shape:
    """A solid ball, which may have a hole."""
    if k > 6 or rng.random() < 0.75:
        return charted(k, in_ball(rng, n, k))
    return charted(k, on_sphere(rng, n, k) * rng.uniform(rng.uniform(0.2, 0.6), 1, (n, 1)))


def simplex(rng: Generator, n: int, k: int) -> Shape:
    masses = rng.gamma(pick(rng, {1.0: 1, between(rng, 0.15, 4): 1}), size=(n, k + 1))
    return charted(k, masses, lambda u: u / u.sum(axis=1, keepdims=True))


def skewed(rng: Generator, n: int, k: int) -> Shape:
    """Independent coordinates that are far from uniform."""
    draws = {
        lambda: rng.gamma(between(rng, 0.6, 4), size=(n, k)): 2,
        lambda: rng.lognormal(0, rng.uniform(0.3, 1), (n, k)): 1,
        lambda: rng.beta(between(rng, 0.4, 12), between(rng, 0.4, 12), (n, k)): 2,
    }
    return charted(k, pick(rng, draws)())


def heavy_tails(rng: Generator, n: int, k: int) -> Shape:
    """Student's law, with a scale for each coordinate or one for each point."""
    freedom = between(rng, 0.9, 6)
    scales = rng.chisquare(freedom, (n, pick(rng, {1: 1, k: 1}))) / freedom
    return charted(k, rng.standard_normal((n, k)) / np.sqrt(scales + 1e-8))


def dependent(rng: Generator, n: int, k: int) -> Shape:
    """Correlated coordinates, each bent into a bounded or a one-sided law."""
    shared = rng.standard_normal((n, 1)) * rng.uniform(0.3, 1.3)
    z = (rng.standard_normal((n, k)) + shared) * rng.uniform(0.5, 1.3)
    return charted(k, z, pick(rng, {ndtr: 1, expit: 1, lambda u: np.logaddexp(0, 2 * u): 1}))


def clusters(rng: Generator, n: int, k: int) -> Shape:
    """Blobs of unequal weight, from overlapping to far apart."""
    count = whole(rng, 2, min(20, n / 10))
    label = rng.choice(count, n, p=rng.dirichlet(np.full(count, 3)))
    centers = rng.standard_normal((count, k)) * between(rng, 2, 30) / k**0.35
    unevenness = pick(rng, {0.0: 1, 0.4: 1})
    widths = rng.lognormal(0, unevenness, (count, 1)) * rng.lognormal(0, unevenness, (count, k))
    return charted(k, centers[label] + widths[label] * rng.standard_normal((n, k)))


def classes(rng: Generator, n: int, k: int) -> Shape:
    """Groups of related classes, as among cells or words. Each varies along axes of its own."""
    k = k if k > 3 else whole(rng, 4, 30)  # with fewer, they would be ordinary pieces
    count, K = whole(rng, 2, min(40, n / 15, 800 / k)), whole(rng, k + 1, min(4 * k + 30, k + 80))
    label = rng.choice(count, n, p=rng.dirichlet(np.full(count, between(rng, 0.7, 10))))
    prominence = np.arange(1, K + 1)[:, None] ** -rng.uniform(0, 0.8)
    shared, own = rng.standard_normal((K, k)), rng.standard_normal((count, K, k))
    lengths = np.arange(1, k + 1) ** -rng.uniform(0, np.log(5) / np.log(k + 4))
    lengths = lengths / np.linalg.norm(lengths) * rng.lognormal(0, 0.25, (count, 1, 1))
    axes = np.linalg.qr(prominence * (shared + between(rng, 0.2, 3) * own)).Q * lengths
    groups, offsets = unit(rng.standard_normal((2, count, K)) * prominence.T)
    centers = groups[rng.integers(whole(rng, 1, count), size=count)] * between(rng, 0.3, 4)
    centers += offsets * between(rng, 0.3, 2)
    tails = rng.lognormal(0, rng.uniform(0, 0.35), (n, 1))

    def chart(u: Floats) -> Floats:
        label = u[:, 0].round().astype(int)
        x = centers[label]
        for each in np.unique(label):
            x[label == each] += u[label == each, 1:] @ axes[each].T
        return x

    return charted(k, np.column_stack([label, tails * rng.standard_normal((n, k))]), chart)


def sphere(rng: Generator, n: int, k: int) -> Shape:
    """A sphere whose density may lean to one side, or gather near a subsphere."""
    z = rng.standard_normal((n, k + 1))
    density = pick(rng, {"even": 7, "leaning": 1.5, "gathered": 1, "half": 0.5, "cusps": 0.5})
    if density == "leaning":
        z[:, 0] += between(rng, 0.3, 3) * np.sqrt(k)
    elif density == "gathered":
        z *= rng.lognormal(0, between(rng, 0.2, 1.2), k + 1)
    elif density == "cusps":
        z = funnel(rng, n, k + 1).points + rng.uniform(0, 2) * np.eye(k + 1)[0]
    elif density == "half":
        z[:, 0] = abs(z[:, 0])
    return charted(k, z, unit)


def funnel(rng: Generator, n: int, k: int) -> Shape:
    """Coordinates whose spread grows with an earlier one, so that the cloud narrows to cusps."""
    parents = pick(rng, {0: 1, 1: 1}) * np.arange(k - 1)
    strength, shrink = between(rng, 0.2, 1.5), between(rng, 0.01, 1) ** (1 / k)

    def chart(u: Floats) -> Floats:
        x = u.copy()
        for j, parent in enumerate(parents, start=1):
            x[:, j] *= 2 * shrink**j * expit(2 * strength * x[:, parent] / shrink**parent)
        return x

    return charted(k, pick(rng, {gaussian: 1, cube: 1})(rng, n, k).standardized().points, chart)


def torus(rng: Generator, n: int, k: int) -> Shape:
    """A product of circles or, in one more coordinate, a tube round a sphere."""
    if k > 1 and rng.random() < 1.2 / k:
        thickness = rng.uniform(0.1, 0.8)

        def tube(u: Floats) -> Floats:
            core, across = unit(u[:, :2]), thickness * unit(u[:, 2:])
            return np.hstack([core * (1 + across[:, :1]), across[:, 1:]])

        return charted(k, rng.standard_normal((n, k + 2)), tube, detail=thickness)
    angles = rng.uniform(0, 2 * np.pi, (n, k))
    return charted(k, angles, lambda u: np.hstack([np.cos(u), np.sin(u)]))


def products(rng: Generator, n: int, k: int) -> Shape:
    """A sphere times a solid, another sphere or a further product."""
    if k == 1:
        return sphere(rng, n, k)
    part = int(rng.integers(1, k))
    other = pick(rng, {sphere: 3, cube: 3, gaussian: 0.5, products: 1.5})(rng, n, k - part)
    scale = between(rng, 0.6, 1.6)
    first = sphere(rng, n, part).standardized().then(lambda x: scale * x)
    return product(first, other.standardized())


def assorted(rng: Generator, n: int, k: int) -> Shape:
    """The product of two or more shapes of any kind."""
    kinds = dict.fromkeys([cube, gaussian, ball, simplex, skewed, heavy_tails, clusters], 1)
    kinds |= {sphere: 3, torus: 2}
    if k == 1:
        return pick(rng, kinds)(rng, n, k)
    part, scale = int(rng.integers(1, k)), between(rng, 0.7, 1.4)
    first = pick(rng, kinds)(rng, n, part).standardized().then(lambda x: scale * x)
    return product(first, pick(rng, kinds | {assorted: 4})(rng, n, k - part).standardized())


def box_surface(rng: Generator, n: int, k: int) -> Shape:
    u = rng.uniform(-1, 1, (n, k + 1))
    return charted(k, u, lambda u: u / abs(u).max(axis=1, keepdims=True))


def lattice(rng: Generator, n: int, k: int) -> Shape:
    """A grid, which may be shaken, and up to four times denser along one axis."""
    k = max(1, min(k, int(np.log(n) / np.log(4))))
    denser = np.r_[pick(rng, {1.0: 2, between(rng, 1, 4): 1}), np.ones(k - 1)]
    sides = np.maximum(denser * (n / denser[0]) ** (1 / k), 3).astype(int)
    points = np.indices(sides.tolist()).reshape(k, -1).T / denser
    points += pick(rng, {0.0: 3, between(rng, 0.01, 0.3): 1}) * rng.standard_normal(points.shape)
    return charted(k, rng.permutation(points))


def matrices(rng: Generator, n: int, k: int) -> Shape:
    """The orbit of a random matrix under rotations, or matrices of low rank. k is a rough guide."""
    field = pick(rng, {1: 3, 2: 1})  # real numbers in an entry
    kind = pick(rng, {"frames": 3, "conjugates": 3, "low rank": 2})

    def draw() -> tuple[int, int, np.ndarray, int]:
        rows = whole(rng, 2, 14)
        columns = int(rng.integers(1, rows + (kind == "frames")))
        levels = np.sort(rng.integers(whole(rng, 1, 3), size=columns))
        blocks = np.append(np.bincount(levels), rows - columns)
        dimension = {
            "frames": field * (rows * columns - columns * (columns - 1) // 2) - columns,
            "conjugates": field * (rows**2 - blocks @ blocks) // 2,
            "low rank": field * (rows * columns - columns * (columns - 1) // 2)
            - (field - 1) * columns,
        }[kind]
        return rows, columns, levels, int(dimension)

    rows, columns, levels, k = min((draw() for _ in range(12)), key=lambda d: abs(np.log(d[3] / k)))
    lengths = rng.lognormal(0, between(rng, 0.01, 0.4), columns)
    eigenvalues = (1 + levels) ** between(rng, 0.7, 1.5)

    def chart(u: Floats) -> Floats:
        A = np.ascontiguousarray(u).view(complex if field == 2 else float)
        A = A.reshape(len(u), rows, columns)
        if kind != "low rank":
            A, triangle = np.linalg.qr(A)
            A = A * np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None]
        if kind == "frames":
            return (A * lengths).reshape(len(u), -1).view(float)
        square = (A * eigenvalues) @ A.conj().mT
        return (square.real + square.imag).reshape(len(u), -1)

    return charted(k, rng.standard_normal((n, field * rows * columns)), chart)


def stretched(rng: Generator, shape: Shape) -> Shape:
    """The shape with axes of unequal length: mostly up to 8 to 1, and in low dimension 100 to 1."""
    K = shape.points.shape[1]
    ratio = between(rng, 1.1, pick(rng, {4: 4, 8: 5, 100: 1 * (K <= 12)}))
    powers = {
        lambda: rng.random(K): 4,
        lambda: np.linspace(0, 1, K): 2,
        lambda: np.log(np.arange(1, K + 1)) / np.log(K + 1): 2,
        lambda: 0.7 * (rng.random(K) < rng.random()): 1,
    }
    lengths = ratio ** -pick(rng, powers)()
    if rng.random() < 0.15:  # one factor outweighs all the others, as overall size often does
        lengths = np.r_[between(rng, 2, 30), np.ones(K - 1)] * lengths ** rng.uniform(0, 0.5)
    turn = frames(rng, K, K) if rng.random() < 0.3 else np.eye(K)
    return shape.then(lambda x: x @ (turn * lengths))


def tapered(rng: Generator, shape: Shape) -> Shape:
    """The shape with axes whose lengths fall as a power of their rank, down to the last."""
    K = shape.points.shape[1]
    lengths = np.arange(1, K + 1) ** -rng.uniform(0.2, 1.2)
    turn = frames(rng, K, K) if rng.random() < 0.6 else np.eye(K)
    return shape.then(lambda x: (x * lengths) @ turn)
