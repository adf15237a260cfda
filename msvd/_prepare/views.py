"""From a sample to its views: the coordinates in which the default rule measures it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse

from msvd._prepare.evening import as_root_counts, column_noise, even_components, may_be_evened
from msvd._prepare.noise import MIN_CLIFF, Floor, find_floors, given_floor
from msvd._prepare.sample import Frame, Sample, clip_far
from msvd._utils.blocks import map_rows, row_cost
from msvd._utils.noise import noise_shift
from msvd._utils.parallel import spare_threads, together
from msvd._utils.pca import Components, principal_components
from msvd._utils.products import by_rows, product
from msvd._utils.types import Floats

WORKING_NUMBERS = 2**22  # 32 MB of coordinates: a million points in R^4, 400,000 in R^10
KEPT_SCORES = 3000, 128  # the rows and principal coordinates that most measurements use


@dataclass(frozen=True)
class Projection:
    """Takes rows of the input to a view's coordinates; without a `basis`, only to its frame."""

    frame: Frame
    basis: Floats | None = None
    mean: Floats | None = None

    def __call__(self, block: Any) -> Any:
        basis, mean = self.basis, self.mean
        if basis is None or mean is None:
            return clip_far(self.frame(block))
        # In parts, so that the framed rows are still in the cache when they are multiplied.
        turned = by_rows(lambda rows: product(clip_far(self.frame(rows)), basis), block)
        return turned - mean @ basis


@dataclass(frozen=True)
class View:
    """One view of the data: points in random order, without the directions below some floor.

    Attributes
    ----------
    points : ndarray or CSR array of shape (n, K)
        The sample that `components` describes comes first. The columns are its principal
        coordinates, unless it has no `axes`.
    floor : Floor
        The rank and the noise in these coordinates.
    sigma : float
        The root mean square noise of the input's coordinates, in the sample's frame.
    frame : Frame
        That of the sample.
    axes : callable or None
        Gives the (D, K) basis of the coordinates, which for a wide sample is as large as the sample
        and so is made only if needed. None if the points were not rotated.
    mean : ndarray or None
        The point, in the frame, that is the origin of those coordinates.
    evened : bool
        Whether the floor showed only once the noise of the columns was evened out.
    """

    points: Any
    components: Components
    floor: Floor
    sigma: float
    frame: Frame
    axes: Callable[[], Floats] | None = None
    mean: Floats | None = None
    evened: bool = False

    @property
    def n(self) -> int:
        return int(self.points.shape[0])

    @property
    def rank(self) -> int:
        return self.floor.rank

    @property
    def width(self) -> int:
        """The number of directions in which the data vary, noise included."""
        return self.rank + self.floor.spare if self.floor.spare else self.components.width

    @property
    def noise(self) -> float:
        return self.floor.variance

    @property
    def noise_shift(self) -> float:
        """What noise adds to a squared distance."""
        return float(noise_shift(np.sqrt(self.noise), self.rank))

    @property
    def variances(self) -> Floats:
        return self.components.variances[: self.rank]

    @property
    def projection(self) -> Projection:
        """For the rows that the sample left out."""
        return Projection(self.frame, self.axes() if self.axes else None, self.mean)

    @property
    def of_counts(self) -> bool:
        return self.frame.transform is not None

    @property
    def changed(self) -> bool:
        """Whether the `components` are not those of the sample as it was given."""
        return self.evened or self.of_counts

    def scores(self, count: int, n_rows: int) -> Floats:
        """The first `count` principal coordinates of the first points."""
        if self.axes:
            return self.points[:n_rows, :count]
        if n_rows <= KEPT_SCORES[0] and count <= KEPT_SCORES[1]:
            return self._kept_scores[:n_rows, :count]
        return self.components.scores(count, n_rows)

    @cached_property
    def _kept_scores(self) -> Floats:
        return self.components.scores(min(self.rank, KEPT_SCORES[1]), KEPT_SCORES[0])


def find_views(
    sample: Sample, sigma: float | None = None, components: Components | None = None
) -> list[View]:
    """A cautious view, without only what is plainly white noise, and perhaps a bolder one.

    The bolder view also drops directions that may be noise or may be thin dimensions. The reader
    sees both. `sigma` is the noise in the data's units, if it is known. Pass the sample's
    `components` if they are at hand.
    """
    with spare_threads(sample.points.size):
        own = cache(lambda: components or principal_components(sample.points))
        if sigma is not None:
            return [project(sample, own(), given_floor(own(), sigma / sample.frame.unit))]
        roots = as_root_counts(sample)
        found = _views(roots, principal_components(roots.points)) if roots else (None, None)
        helped = any(view and view.floor.spare >= view.rank for view in found)
        cautious, bold = found if helped else _views(sample, own())
        return [cautious or project(sample, own()), *([bold] if bold else [])]


def project(sample: Sample, components: Components, floor: Floor | None = None) -> View:
    """The view that keeps the directions above a floor, or all of them."""
    floor = floor or Floor(len(components.variances))
    sigma = float(np.sqrt(floor.variance))
    # Without a floor a rotation changes no distance, and is worth its cost only if it saves more.
    if not floor.spare and 2 * floor.rank > row_cost(sample.points):
        return View(sample.points, components, floor, sigma, sample.frame)
    axes = partial(components.axes, floor.rank)
    points = components.scores(floor.rank)
    return View(points, components, floor, sigma, sample.frame, axes, components.mean)


def extend(view: View, sample: Sample, *, n_jobs: int | None, progress: bool) -> View:
    """Add some of the rows that the sample left out, since more points resolve finer scales."""
    rows = sample.rest[: max(0, WORKING_NUMBERS // row_cost(view.points) - view.n)]
    # The axes of a wide sample fit its own noise, so other rows would land on a smaller copy.
    wide = sample.points.shape[1] >= sample.points.shape[0]
    if not len(rows) or (wide and view.axes and view.floor.spare):
        return view
    order, label = np.argsort(rows), "coordinates" if progress else None
    with spare_threads(len(rows) * row_cost(sample.points)):
        parts = map_rows(view.projection, sample.X, rows[order], n_jobs=n_jobs, progress=label)
    stack = sparse.vstack if sparse.issparse(view.points) else np.vstack
    shuffle = np.empty_like(order)
    shuffle[order] = np.arange(len(order))
    return replace(view, points=stack([view.points, stack(parts)[shuffle]]))


def _views(sample: Sample, components: Components) -> tuple[View | None, View | None]:
    """The views above a white and a possible floor, with the columns evened out if that helps."""
    of_counts = sample.frame.transform is not None
    (white, possible), promising = together(
        lambda: find_floors(components, counts=of_counts),
        lambda: may_be_evened(components, counts=of_counts),
    )
    if promising and not (white and white.drop >= MIN_CLIFF):
        noise = column_noise(components)
        if noise is not None:
            even = even_components(sample.points, noise)
            floors = find_floors(even, counts=of_counts)
            best = floors[0] or floors[1]
            rival = white or (None if floors[0] else possible)
            if best and best.excess < MIN_CLIFF and (not rival or best.rank < rival.rank):
                cautious, bold = (
                    _evened(sample, components, even, f, noise) if f else None for f in floors
                )
                if not bold and possible and possible.rank < best.rank:
                    bold = project(sample, components, possible)
                return cautious, bold
    cautious, bold = (project(sample, components, f) if f else None for f in (white, possible))
    return cautious, bold


def _evened(
    sample: Sample, components: Components, even: Components, floor: Floor, noise: Floats
) -> View:
    """Project in the evened space, and measure the result in the input's own lengths again."""
    axes, varies = even.axes(floor.rank), np.isfinite(noise)
    lengths = np.linalg.qr(axes[varies] * noise[varies, None]).R
    basis = (axes / noise[:, None]) @ lengths.T
    variance = floor.variance * np.median(np.linalg.svdvals(lengths)) ** 2
    sigma = float(np.sqrt(floor.variance * np.mean(noise[varies] ** 2)))
    final = principal_components(sample.points @ basis)
    rank = len(final.variances)
    turned = partial(np.matmul, basis, final.axes(rank))
    floor = replace(floor, rank=rank, variance=float(variance))
    return View(
        final.scores(rank), final, floor, sigma, sample.frame, turned, components.mean, evened=True
    )
