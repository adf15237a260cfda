"""Draw a working sample, without the far outliers that would mislead a rule."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from msvd._utils.blocks import MAX_NUMBERS, dense, row_cost, take
from msvd._utils.neighbors import squared_lengths
from msvd._utils.types import Bools, Ints, Points

FAR = 2.5  # times the distance within which nine rows in ten lie: 4 sigma for a 1-D Gaussian
UNRESOLVABLE = 1e5  # times the distance that holds a twentieth: beyond, rounding hides shape
SAMPLE_NUMBERS = 2**21  # what the global spectrum is read from, within the limits below
SAMPLE_ROWS = (2048, 8192)  # more rows would sharpen the noise's edge by only a few percent
FEWEST_ROWS = 512  # however long the rows are
SIZES = (1e-140, 1e140)  # of a cloud whose squared lengths fit in a float
MAX_COORDINATE = 1e15  # in a central frame: beyond it, squares may overflow in single precision
_PIECE = 20  # rows: the fewest that are worth an estimate of their own
_VOTERS = 9  # rows among which a central one is sought


@dataclass(frozen=True)
class Frame:
    """A shift and a change of unit that bring a cloud to the origin and to a size near 1.

    Products of the results then neither cancel nor overflow. The origin is a row of the cloud, so
    that sparse rows stay sparse. A `transform` of the rows, if any, comes first.
    """

    origin: Any
    unit: float
    transform: Callable[[Any], Any] | None = None

    def __call__(self, block: Any, *, overwrite: bool = False) -> Any:
        block = self.transform(block) if self.transform else block
        if sparse.issparse(block):
            return (block - self.origin[np.zeros(block.shape[0], dtype=int)]) / self.unit
        shifted = np.subtract(block, self.origin, out=block if overwrite else None)
        shifted *= 1 / self.unit
        return shifted

    def undo(self, block: Any) -> Any:
        """Rows in this frame, shifted and scaled back."""
        return block * self.unit + self.origin[np.zeros(block.shape[0], dtype=int)]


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

    def reordered(self, order: Ints, rng: np.random.Generator) -> "Sample":
        """The same rows in another order, so that others become the centres."""
        rest = rng.permutation(self.rest)
        return replace(self, points=self.points[order], rows=self.rows[order], rest=rest)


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


def central_frame(points: Any) -> Frame:
    """The frame about the most central of the first few of some distinct points."""
    voters = points[:_VOTERS]
    table = dense(voters[:, np.unique(voters.indices)] if sparse.issparse(voters) else voters)
    spread = np.median([abs(table - row).max(axis=1, initial=0) for row in table], axis=1)
    stored = np.diff(voters.indptr) if sparse.issparse(voters) else 1  # the origin fills every row
    best = int(np.argmin(spread * stored))
    size = spread[best] or 1.0
    if not SIZES[0] < size < SIZES[1]:
        raise ValueError(
            f"The points lie about {size:.0e} apart, too extreme to square. Rescale X."
        )
    return Frame(voters[[best]], float(2.0 ** np.round(np.log2(size))))  # exact to divide by


def clip_far(framed: Any) -> Any:
    """Rows that were not screened for outliers, with `MAX_COORDINATE` enforced in place."""
    values = framed.data if sparse.issparse(framed) else framed
    np.clip(values, -MAX_COORDINATE, MAX_COORDINATE, out=values)
    return framed


def are_far(framed: Any) -> Bools:
    """Which rows lie far beyond the rest, in a central frame."""
    with np.errstate(over="ignore"):
        length = np.sqrt(squared_lengths(framed))
    n = len(length)
    near, most = np.sort(length)[[min(max(n // 20, _PIECE), n - 1), int(np.ceil(0.9 * (n - 1)))]]
    return length > min(FAR * most, UNRESOLVABLE * near)
