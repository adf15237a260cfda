"""Make uneven noise nearly white, so that its floor shows: counts, and columns of unequal noise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from msvd._prepare.noise import EDGE_PROBABILITY, EDGE_SLACK, MIN_BULK, find_floors
from msvd._prepare.sample import Frame, Sample
from msvd._utils.neighbors import nearest_others, squared_lengths
from msvd._utils.noise import peel
from msvd._utils.pca import Components, principal_components
from msvd._utils.precision import TINY
from msvd._utils.types import Floats

# (x - y)^2 / (x + y) is 1 for two Poisson counts of one rate. Real counts, and neighbours that are
# not quite alike, give somewhat more; the grey levels of pictures give tens or hundreds. Where most
# counts are 0 a nearest neighbour is partly chosen for its noise, and gives down to half as much.
COUNT_DISPERSION = (0.75, 6.0)
WHOLE = 1e-4  # how far, relatively, a count that was normalised and stored may be from whole
MAX_COUNT = 1e9
MIN_DEPTH_COLUMNS = 30  # with fewer, a row's total is part of the signal
MAX_EVENED_COLUMNS = 4096  # beyond it the principal axes alone would take seconds
MIN_UNEVENNESS = 0.08  # the spread of the logarithms of the columns' noise, beyond chance
MIN_NOISE = 0.01  # of the median: a column that is nearly constant must not be blown up
TRIAL_COLUMNS = 128  # a wide table is evened out only if that works on this many of its columns
N_ROWS, N_PROBES = 500, 16  # the test for counts pairs this many rows with the nearest of this many


@dataclass(frozen=True)
class RootCounts:
    """The square root of counts, whose noise no longer depends on their rate.

    With a `depth`, each row is brought to that total. Dividing by a row's own total would leave a
    trace of it wherever counts are low, so a count x becomes p x / sqrt(1 + p (x - 1)). That is
    close to the mean square root of what is left when each event is kept with probability p.
    """

    to_counts: Callable[[Any], Any]
    depth: float | None
    scale: float

    def __call__(self, block: Any) -> Any:
        counts = self.to_counts(block)
        totals = np.maximum(counts.sum(axis=1), 1)
        p = np.ones(len(totals)) if self.depth is None else self.depth / totals
        x = np.maximum(counts.data, 0)
        p = np.repeat(p, np.diff(counts.indptr))
        counts.data = self.scale * p * x / np.sqrt(1 + p * np.maximum(x - 1, 0))
        return counts if sparse.issparse(block) else counts.toarray()


def as_root_counts(sample: Sample) -> Sample | None:
    """The sample after `RootCounts`, or None unless it varies as counts do.

    The counts may have been divided by each row's total, and log(1 + x) may have been taken.
    """
    first = sample.frame.undo(sample.points[:N_PROBES])
    if first.shape[1] < MIN_BULK or first.min() < 0 or not 0 < first.max() < MAX_COUNT:
        return None
    forms = [_raw, _normalized] + [_log_normalized] * bool(first.max() < np.log(MAX_COUNT))
    to_counts = next((form for form in forms if _are_whole(form(first).data)), None)
    if to_counts is None:
        return None
    given = sample.frame.undo(sample.points[:N_ROWS])
    nearest = nearest_others(sample.points[:N_ROWS], first.shape[0])
    x, y = to_counts(first), to_counts(given[nearest])
    low, high = COUNT_DISPERSION
    low *= max(0.5, x.nnz / np.prod(x.shape))
    if x.max() < 2 or not low < _dispersion(x, y) < high:
        return None
    totals = to_counts(given).sum(axis=1)
    depth = float(np.median(totals)) if given.shape[1] >= MIN_DEPTH_COLUMNS else None
    # Scale the roots so that lengths stay roughly those of the data.
    root = RootCounts(to_counts, depth or None, 1.0)
    root = replace(root, scale=_radius(given) / _radius(root(given)))
    roots = root(sample.frame.undo(sample.points))
    frame = Frame(roots[[0]], sample.frame.unit, root)
    return replace(sample, frame=frame, points=replace(frame, transform=None)(roots))


def may_be_evened(components: Components, *, counts: bool = False) -> bool:
    """Whether it is worth seeking the `column_noise`.

    That takes every principal axis, so a few columns of a wide table are evened out first, to see
    whether a floor shows. For `counts` one usually does.
    """
    (n, D), rank = components.sample.shape, len(components.variances)
    if rank < 1.5 * MIN_BULK or D > MAX_EVENED_COLUMNS or n < 4 * MIN_BULK:
        return False
    if counts or len(varying := np.flatnonzero(components.varying)) <= 2 * TRIAL_COLUMNS:
        return True
    columns = components.sample[:, varying[:: len(varying) // TRIAL_COLUMNS]]
    even = even_components(columns, _unexplained(principal_components(columns)))
    _, edge = peel(even.variances, n, even.width, EDGE_PROBABILITY)
    n_signal = np.argmax(even.variances <= np.sqrt(EDGE_SLACK) * edge)
    return bool(n_signal <= len(edge) / 4 and any(find_floors(even)))


def column_noise(components: Components) -> Floats | None:
    """The noise in each column, up to a common factor; None if it is about the same in all."""
    noise = _unexplained(components)
    unevenness = np.log(noise[components.varying]).std()
    return noise if unevenness >= MIN_UNEVENNESS + 1 / np.sqrt(components.n) else None


def even_components(points: Any, noise: Floats) -> Components:
    """The principal components of points whose columns are divided by their noise."""
    even = points * (1 / noise)
    return principal_components(even.tocsr() if sparse.issparse(even) else even)


def _unexplained(components: Components) -> Floats:
    """What a ridge regression on the other columns leaves of each column, as in factor analysis.

    A constant column gets infinity.
    """
    values, varies = components.variances, components.varying
    ridge, shares = np.median(values) / 4, components.axes(len(values)) ** 2
    precision = shares @ (1 / (values + ridge)) + (1 - shares.sum(axis=1)).clip(0) / ridge
    noise = np.sqrt(shares @ (values / (values + ridge) ** 2)) / precision
    least = MIN_NOISE * np.median(noise[varies]) + TINY**0.25
    return np.where(varies, np.maximum(noise, least), np.inf)


def _raw(block: Any) -> sparse.csr_array:
    counts = sparse.csr_array(block, copy=True)
    counts.eliminate_zeros()
    return counts


def _normalized(block: Any) -> sparse.csr_array:
    """The counts behind rows that were each scaled; the least entry of a row was a count of 1."""
    counts = _raw(block)
    stored = np.diff(counts.indptr)
    least = np.minimum.reduceat(counts.data, counts.indptr[:-1][stored > 0])
    counts.data /= np.maximum(np.repeat(least, stored[stored > 0]), counts.data / MAX_COUNT)
    return counts


def _log_normalized(block: Any) -> sparse.csr_array:
    return _normalized(_raw(block).minimum(np.log(MAX_COUNT)).expm1())


def _are_whole(values: Floats) -> bool:
    """Whether nearly all are, since a row without a count of 1 is scaled wrongly."""
    return bool(np.mean(abs(values - values.round()) < WHOLE * np.minimum(values, 100)) > 0.9)


def _dispersion(x: sparse.csr_array, y: sparse.csr_array) -> float:
    """See `COUNT_DISPERSION`; each pair of rows is first brought to the mean of its totals."""
    one, other = (np.maximum(rows.sum(axis=1), 1)[:, None] for rows in (x, y))
    ratio = np.sqrt(other / one) if x.shape[1] >= MIN_DEPTH_COLUMNS else 1
    return float((x * ratio - y * (1 / ratio)).power(2).sum() / (x + y).sum())


def _radius(block: Any) -> float:
    return float(np.sqrt(squared_lengths(block[1:] - block[:-1]).mean()))
