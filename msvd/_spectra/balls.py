"""The squared singular values (SSVs) of balls of data."""

from typing import Any

import numpy as np
from scipy import sparse

from msvd._utils.blocks import dense, row_cost, slices, take
from msvd._utils.precision import ROUNDING, TINY
from msvd._utils.types import Floats, Ints, Points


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
    if sparse.issparse(X):
        index = np.hstack([origin, members])
        return [take(X, ball[1:]) - take(X, np.full(len(ball) - 1, ball[0])) for ball in index]
    balls = take(X, members.ravel()).reshape(*members.shape, -1)
    balls -= take(X, origin.ravel())[:, None]
    return balls


def _products(balls: Any, of: str) -> Floats:
    if isinstance(balls, list):
        return np.array([dense(ball @ ball.T if of == "rows" else ball.T @ ball) for ball in balls])
    return balls @ balls.mT if of == "rows" else balls.mT @ balls
