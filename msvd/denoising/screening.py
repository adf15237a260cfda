"""Draw a working sample, without the rows that would mislead a rule: repeats and far outliers."""

from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from typing import Any

import numpy as np
from scipy import sparse

from msvd.balls import squared_lengths
from msvd.blocks import MAX_NUMBERS, Bools, Floats, Ints, Points, dense, map_rows, row_cost, take

FAR = 2.5  # times the distance within which nine rows in ten lie: 4 sigma for a 1-D Gaussian
UNRESOLVABLE = 1e5  # times the distance that holds a twentieth: beyond, rounding hides shape
SAMPLE_NUMBERS = 2**21  # what the global spectrum is read from, within the limits below
SAMPLE_ROWS = (2048, 8192)  # more rows would sharpen the noise's edge by only a few percent
FEWEST_ROWS = 512  # however long the rows are
SIZES = (1e-140, 1e140)  # of a cloud whose squared lengths fit in a float
# A jump between neighbours' distances, and a share of points that not even a curve has with one.
TWINS = [(6, 0.6), (1000, 0.03)]
_PIECE = 20  # rows: the fewest that are worth an estimate of their own
_FEWEST_TWINS = 64  # rows
_SIFTED = 2**14  # rows that a tree clears of twins in a fraction of a second
_VOTERS = 9  # rows among which a central one is sought


@dataclass(frozen=True)
class Frame:
    """A shift and a change of unit that bring a cloud to the origin and to a size near 1.

    Products of the results then neither cancel nor overflow. The origin is a row of the cloud, so
    that sparse rows stay sparse.
    """

    origin: Any
    unit: float

    def __call__(self, block: Any, *, overwrite: bool = False) -> Any:
        if sparse.issparse(block):
            return (block - self.origin[np.zeros(block.shape[0], dtype=int)]) / self.unit
        shifted = np.subtract(block, self.origin, out=block if overwrite else None)
        shifted *= 1 / self.unit
        return shifted


@dataclass(frozen=True)
class Sample:
    """A random sample of the distinct rows of `X`, held in memory, and where to find the others.

    Attributes
    ----------
    points : ndarray or CSR array
        The sampled rows that are not far outliers, in `frame`.
    rows, far, rest : ndarray
        The rows of `X` in `points`, those set aside as outliers and those not drawn, all shuffled.
    """

    X: Points
    frame: Frame
    points: Any
    rows: Ints
    far: Ints
    rest: Ints


def draw_sample(X: Points, rows: Ints, rng: np.random.Generator) -> Sample:
    """Sample the given distinct `rows` of checked points."""
    cost = row_cost(X)
    if cost * min(len(rows), FEWEST_ROWS) > MAX_NUMBERS:
        raise ValueError(
            f"X stores {cost} numbers in a row, so that even a small sample would take over "
            "1 GiB. Reduce it first, for instance with "
            "sklearn.random_projection.SparseRandomProjection(4096)."
        )
    size = int(np.clip(SAMPLE_NUMBERS // X.shape[1], *SAMPLE_ROWS))
    size = min(size, max(FEWEST_ROWS, MAX_NUMBERS // 4 // cost))
    drawn, rest = np.split(rng.permutation(rows), [size])
    points = take(X, drawn)
    frame = central_frame(points)
    points = frame(points, overwrite=True)  # `take` has copied these rows
    far = are_far(points)
    return Sample(X, frame, points[~far] if far.any() else points, drawn[~far], drawn[far], rest)


def distinct_rows(first: Ints) -> Ints:
    """The rows that are their own first occurrence."""
    return np.flatnonzero(first == np.arange(len(first)))


def first_occurrences(X: Points, *, n_jobs: int | None = 1, progress: bool = False) -> Ints:
    """For each row, the first row that equals it.

    >>> first_occurrences(np.array([[1, 2], [3, 4], [1, 2]]))
    array([0, 1, 0])
    """
    # One cheap projection clears nearly every row; only those that share its value are hashed.
    project = partial(_project, np.sin(np.arange(1, X.shape[1] + 1)))
    label = "repeated rows" if progress else None
    keys = np.concatenate(map_rows(project, X, n_jobs=n_jobs, progress=label))
    ordered = np.sort(keys)
    shared = np.flatnonzero(np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]]))
    first = np.arange(X.shape[0])
    if shared.size:
        digests = np.concatenate(map_rows(_digests, X, shared, n_jobs=n_jobs, progress=label))
        _, index, inverse = np.unique(digests, return_index=True, return_inverse=True)
        first[shared] = shared[index][inverse]
    return first


def near_repeats(points: Any, distances: list[Floats]) -> Bools:
    """Which of the first rows repeat an earlier one but for a jitter, if that is common.

    A ball of twins holds too few distinct points, and its rank would pass for a dimension. Twins
    show as a jump in the sorted `distances` from a few centres to their nearest points.
    """
    repeats = np.zeros(min(points.shape[0], _SIFTED), dtype=bool)
    reach = max(_twin_reach(distance[:, 1:], *sign) for distance in distances for sign in TWINS)
    if reach and len(repeats) >= _FEWEST_TWINS:
        from scipy.spatial import KDTree

        # A tree needs few coordinates, and a random projection keeps lengths roughly.
        axes = np.random.default_rng(0).standard_normal((points.shape[1], 16)) / 4
        short = points[:_SIFTED] @ axes
        near = KDTree(short).query(short, k=distances[-1].shape[1], distance_upper_bound=reach)[1]
        repeats = near.min(axis=1) < np.arange(len(short))
    return repeats


def _twin_reach(distance: Floats, jump: float, share: float) -> float:
    """The distance within which points are twins, or 0 if under a `share` show such a `jump`."""
    jumps = distance[:, 1:] > jump * distance[:, :-1]
    twinned = np.flatnonzero(jumps.any(axis=1))
    if len(twinned) < max(3, share * len(distance)):
        return 0.0
    last = jumps.shape[1] - jumps[twinned, ::-1].argmax(axis=1)
    inner, outer = np.median(distance[twinned, last - 1]), np.median(distance[twinned, last])
    return float(np.sqrt(max(inner, 1e-6 * outer) * outer))  # midway, on a logarithmic scale


def central_frame(points: Any) -> Frame:
    """The frame about the most central of the first few of some distinct points."""
    voters = points[:_VOTERS]
    spans = [
        dense(abs(Frame(voters[[i]], 1.0)(voters)).max(axis=1)).ravel()
        for i in range(voters.shape[0])
    ]
    spread = np.median(spans, axis=1)
    stored = np.diff(voters.indptr) if sparse.issparse(voters) else 1  # the origin fills every row
    best = int(np.argmin(spread * stored))
    size = spread[best] or 1.0
    if not SIZES[0] < size < SIZES[1]:
        raise ValueError(
            f"The points lie about {size:.0e} apart, too extreme to square. Rescale X."
        )
    return Frame(voters[[best]], float(2.0 ** np.round(np.log2(size))))  # exact to divide by


def are_far(framed: Any) -> Bools:
    """Which rows lie far beyond the rest, in a central frame."""
    with np.errstate(over="ignore"):
        length = np.sqrt(squared_lengths(framed))
    n = len(length)
    near, most = np.sort(length)[[min(max(n // 20, _PIECE), n - 1), int(np.ceil(0.9 * (n - 1)))]]
    return length > min(FAR * most, UNRESOLVABLE * near)


def _project(direction: Floats, block: Any) -> Floats:
    # BLAS may round equal rows differently by their position; einsum and CSR products do not.
    with np.errstate(all="ignore"):
        keys = block @ direction if sparse.issparse(block) else np.einsum("ij,j", block, direction)
    return np.nan_to_num(keys)


def _digests(block: Any) -> Any:
    rows = sparse.csr_array(block, copy=True)
    rows.eliminate_zeros()
    cells = np.column_stack([rows.indices.astype(float), rows.data])
    parts = np.split(cells, rows.indptr[1:-1])
    return np.array([blake2b(part.tobytes(), digest_size=16).digest() for part in parts])
