"""From a sample to the denoised coordinates in which the default rule works."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from msvd.blocks import Floats, Ints, map_rows, row_cost
from msvd.components import Components, principal_components
from msvd.noise import LEAST_BULK, Floor, find_floor
from msvd.screening import Frame, Sample

WORKING_NUMBERS = 2**22  # 32 MB of coordinates: a million points in R^4, 400,000 in R^10
WHITENED_WIDTH = 512  # beyond it, a second diagonalisation would double the time
UNEVEN_COLUMNS = 1.5  # a smaller ratio between the noise of two columns may be chance


@dataclass(frozen=True)
class Cloud:
    """Points in random order, without the coordinates that hold only noise.

    Attributes
    ----------
    points : ndarray or CSR array of shape (n, K)
        The sample that `components` describes comes first.
    floor : Floor
        The rank and the noise in these coordinates.
    sigma : float
        The root mean square noise of the input's coordinates, in the sample's frame.
    basis : ndarray of shape (D, K), or None
        Takes further framed rows to these coordinates; None if they are the same.
    """

    points: Any
    components: Components
    floor: Floor
    sigma: float
    basis: Floats | None
    offset: Floats | None

    @property
    def n(self) -> int:
        return int(self.points.shape[0])

    @property
    def rank(self) -> int:
        return self.floor.rank

    @property
    def noise(self) -> float:
        return self.floor.variance

    @property
    def noise_shift(self) -> float:
        """What noise adds to a squared distance."""
        return 2 * self.noise * self.rank

    @property
    def variances(self) -> Floats:
        return self.components.variances[: self.rank]


def denoise(
    sample: Sample, *, extend: bool = True, n_jobs: int | None = 1, progress: bool = False
) -> Cloud:
    """Find the noise floor of a sample, and keep the coordinates above it.

    With `extend`, rows beyond the sample join it, since more points resolve finer scales.
    """
    points = sample.points
    components = principal_components(points)
    floor = find_floor(components)
    cloud = None if floor.clear else _whitened(components)
    if cloud is None:
        cloud = _projected(components, floor, more=bool(len(sample.rest) or len(sample.far)))
    # The axes of a wide sample fit its own noise, so other rows would land on a smaller copy.
    if not extend or (components.wide and cloud.basis is not None):
        return cloud
    rows = sample.rest[: max(0, WORKING_NUMBERS // row_cost(cloud.points) - cloud.n)]
    if not len(rows):
        return cloud
    place = partial(coordinates, sample.frame, cloud.basis, cloud.offset)
    label = "coordinates" if progress else None
    parts = map_rows(place, sample.X, np.sort(rows), n_jobs=n_jobs, progress=label)
    stack = sparse.vstack if sparse.issparse(cloud.points) else np.vstack
    return replace(cloud, points=stack([cloud.points, stack(parts)[_ranks(rows)]]))


def coordinates(frame: Frame, basis: Floats | None, offset: Floats | None, block: Any) -> Any:
    """Rows of the input in a cloud's coordinates."""
    return frame(block) if basis is None else frame(block) @ basis - offset


def _projected(components: Components, floor: Floor, *, more: bool) -> Cloud:
    sigma = float(np.sqrt(floor.variance))
    # Without a floor a rotation changes no distance, and is worth its cost only if it saves more.
    if not floor.variance and 2 * floor.rank > row_cost(components.sample):
        return Cloud(components.sample, components, floor, sigma, None, None)
    basis = components.axes(floor.rank) if more else np.zeros((len(components.mean), 0))
    return Cloud(
        components.scores(floor.rank), components, floor, sigma, basis, components.mean @ basis
    )


def _whitened(components: Components) -> Cloud | None:
    """Look for a floor after evening out noise whose size differs between the input's columns.

    What the other columns cannot predict of a column is mostly its noise, as in factor analysis.
    """
    n, D = components.sample.shape
    if not 2 * LEAST_BULK <= len(components.variances) == D <= min(WHITENED_WIDTH, n / 3):
        return None
    noise = 1 / np.sqrt((components.vectors**2 / components.variances).sum(axis=1))
    if noise.max() < UNEVEN_COLUMNS * noise.min():
        return None
    even = principal_components(components.sample * (1 / noise))
    floor = find_floor(even)
    if not floor.clear:
        return None
    # Project in the evened space, and measure the result in the input's own lengths again.
    axes = even.axes(floor.rank)
    lengths = np.linalg.qr(axes * noise[:, None]).R
    basis = (axes / noise[:, None]) @ lengths.T
    points = components.sample @ basis - components.mean @ basis
    variance = floor.variance * np.median(np.linalg.svdvals(lengths)) ** 2
    sigma = float(np.sqrt(floor.variance * np.mean(noise**2)))
    floor = Floor(floor.rank, float(variance), clear=True)
    return Cloud(points, principal_components(points), floor, sigma, basis, components.mean @ basis)


def _ranks(values: Ints) -> Ints:
    ranks = np.empty_like(values)
    ranks[np.argsort(values)] = np.arange(len(values))
    return ranks
