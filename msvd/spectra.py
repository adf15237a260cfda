"""The squared singular values (SSVs) of balls of data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from msvd.blocks import ROUNDING, TINY, Floats, Ints, Points, dense, row_cost, slices, take

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from msvd.results import Estimate


@dataclass(frozen=True, repr=False, eq=False)
class Spectra:
    """The SSVs of balls around some centres, at several scales.

    An SSV is an eigenvalue of the covariance of the m points in a ball, about their mean and with
    divisor m.

    Attributes
    ----------
    ssv : ndarray of shape (centre, scale, index)
        In decreasing order along the last axis, padded with zeros.
    radii : ndarray of shape (scale,)
    counts : ndarray of shape (centre, scale)
        The number of points in each ball.
    centers : ndarray or CSR array of shape (centre, D)
        In the coordinates in which the balls were cut.
    largest_ball : int or None
        A ball that holds more points was thinned at random to this many; None if none could be.
    """

    ssv: Floats
    radii: Floats
    counts: Ints
    centers: Any
    largest_ball: int | None = None

    @property
    def gaps(self) -> Floats:
        """SSV_i - SSV_(i+1), shaped like `ssv`; the last gap is the last SSV."""
        return self.ssv - np.append(self.ssv[..., 1:], np.zeros_like(self.ssv[..., :1]), axis=-1)

    def plot(
        self, result: Estimate | None = None, *, ax: Axes | None = None, **options: Any
    ) -> Axes:
        """Draw the SSVs against scale; see `msvd.plots.plot_spectra`."""
        from msvd.plots import plot_spectra

        return plot_spectra(self, result, ax=ax, **options)

    def plot_gaps(self, result: Estimate | None = None, *, ax: Axes | None = None) -> Axes:
        """Draw the gaps against scale; see `msvd.plots.plot_gaps`."""
        from msvd.plots import plot_gaps

        return plot_gaps(self, result, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        """The SSVs, radii and counts as nested lists."""
        return {name: getattr(self, name).tolist() for name in ("ssv", "radii", "counts")}

    def to_frame(self) -> pd.DataFrame:
        """One row for each ball, with its radius, its count and the columns ssv_1, ssv_2, ..."""
        import pandas as pd

        n_centers, _, width = self.ssv.shape
        index = pd.MultiIndex.from_product(
            [range(n_centers), self.radii], names=["center", "radius"]
        )
        columns = [f"ssv_{i + 1}" for i in range(width)]
        frame = pd.DataFrame(self.ssv.reshape(-1, width), index=index, columns=columns)
        frame.insert(0, "count", self.counts.ravel())
        return frame.reset_index()

    def __repr__(self) -> str:
        n_centers, n_scales, width = self.ssv.shape
        return (
            f"Spectra({n_centers} centres, {n_scales} scales from {self.radii.min():.3g} "
            f"to {self.radii.max():.3g}, {width} SSVs)"
        )


def ball_ssv(X: Points, members: Ints, counts: Ints | None = None) -> Floats:
    """The SSVs of a stack of balls, from the smaller of their Gram and covariance matrices.

    Parameters
    ----------
    X : checked points of shape (n, D)
    members : ndarray of shape (ball, m)
        The rows in each ball.
    counts : ndarray of shape (ball,), optional
        How many leading members count, if the balls differ in size.

    Returns
    -------
    ndarray of shape (ball, min(m, D)), decreasing along the last axis
    """
    (n_balls, m), D = members.shape, X.shape[1]
    counts = np.full(n_balls, m) if counts is None else counts
    # Padding repeats the first member, which is the origin below, so it adds nothing to any sum.
    present = np.arange(m) < counts[:, None]
    members = np.where(present, members, members[:, :1])
    scatter = _gram if m <= D else _covariance
    ssv = np.vstack(
        [
            np.linalg.eigvalsh(scatter(X, members[part], present[part]))
            for part in slices(n_balls, m * D)
        ]
    )
    ssv = np.maximum(ssv[:, ::-1], 0) / np.maximum(counts, 1)[:, None]
    return np.where(np.arange(min(m, D)) < counts[:, None] - 1, ssv, 0.0)


def ball_axes(X: Points, members: Ints, top: int) -> tuple[Floats, Floats]:
    """As `ball_ssv` for small balls of one size, with their first local principal coordinates.

    The coordinates have shape (ball, m, top), and each has unit length unless its SSV is zero.
    """
    m, D = members.shape[1], X.shape[1]
    present = np.ones(members.shape, dtype=bool)
    ssv, scores = [], []
    for part in slices(len(members), m * row_cost(X)):
        if m <= D or sparse.issparse(X):
            values, vectors = np.linalg.eigh(_gram(X, members[part], present[part]))
        else:
            balls = X[members[part]]
            balls -= np.ones((1, m)) @ balls / m
            values, vectors = np.linalg.eigh(balls.mT @ balls)
            lengths = np.sqrt(np.maximum(values[:, None, -top:], ROUNDING * values[:, None, -1:]))
            vectors = balls @ (vectors[:, :, -top:] / np.maximum(lengths, TINY))
        ssv.append(np.maximum(values[:, ::-1][:, :D], 0) / m)
        scores.append(vectors[:, :, ::-1][:, :, :top])
    return np.vstack(ssv), np.vstack(scores)


def _gram(X: Points, members: Ints, present: Any) -> Floats:
    gram = _products(_offsets(X, members, members[:, :1]), "rows")
    weights = present / np.maximum(present.sum(axis=1, keepdims=True), 1)
    gram -= gram @ weights[:, :, None] * present[:, None, :]
    gram -= present[:, :, None] * (weights[:, None, :] @ gram)
    return gram


def _covariance(X: Points, members: Ints, present: Any) -> Floats:
    total: Any = 0.0
    scatter: Any = 0.0
    for part in slices(members.shape[1], X.shape[1]):
        offsets = _offsets(X, members[:, part], members[:, :1])
        scatter = scatter + _products(offsets, "columns")
        total = total + np.array([np.ones(ball.shape[0]) @ ball for ball in offsets])
    count = np.maximum(present.sum(axis=1), 1)[:, None, None]
    return scatter - total[:, :, None] * total[:, None, :] / count


def _offsets(X: Points, members: Ints, origin: Ints) -> Any:
    """Each ball less one of its own points: small numbers, wherever it lies, and still sparse."""
    index = np.hstack([origin, members])
    if sparse.issparse(X):
        return [take(X, ball[1:]) - take(X, np.full(len(ball) - 1, ball[0])) for ball in index]
    balls = take(X, index.ravel()).reshape(*index.shape, -1)
    return balls[:, 1:] - balls[:, :1]


def _products(balls: Any, of: str) -> Floats:
    if isinstance(balls, list):
        return np.array([dense(ball @ ball.T if of == "rows" else ball.T @ ball) for ball in balls])
    return balls @ balls.mT if of == "rows" else balls.mT @ balls
