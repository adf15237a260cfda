"""The door: input is checked here, once, and never changed."""

from typing import Any

import numpy as np

from msvd._input.containers import column_names, unwrap
from msvd._input.suspects import EXACT_INTEGERS, check_exact, row_markers
from msvd._utils.blocks import dense, is_lazy, map_rows, take
from msvd._utils.text import listing
from msvd._utils.types import Bools, Floats, Points

# scikit-learn's check_estimator fixes some of the wording for empty and complex input.
_NUMERIC_KINDS = "biuf"


def check_points(X: Any, *, name: str = "X", progress: bool = False) -> Points:
    """Return `X` as a 2-D table of finite real numbers, without a copy where that is possible.

    Arrays, memory maps and Dask arrays keep their type and dtype, and sparse input becomes CSR.
    `msvd._utils.blocks` reads any of them as float64, a block at a time.
    """
    names, X = column_names(X), check_table(X, name=name)
    if X.ndim != 2:
        raise ValueError(
            f"{name} must be 2-D with one point to a row, but its shape is {X.shape}. "
            + how_to_reshape(X.ndim, name)
        )
    if 0 in X.shape:
        what, axis = ("sample", "row") if not X.shape[0] else ("feature", "column")
        raise ValueError(
            f"Found 0 {what}(s) (shape={X.shape}) while a minimum of 1 is required: "
            f"{name} needs at least one {axis}."
        )
    if X.dtype.kind == "f" or is_lazy(X):  # the chunks of a Dask array may be masked
        flags = map_rows(_has_non_finite, X, progress="checking" if progress else None)
        if (bad := np.flatnonzero(np.concatenate(flags))).size:
            raise ValueError(
                f"{name} has NaN, infinite or missing values in {listing('row', bad)}, "
                "counting from 0. Drop those rows or fill in the values."
            )
    if names and isinstance(X, np.ndarray) and (markers := row_markers(X, names)):
        signs = "; ".join(f"column {names[j]!r} {markers[j]}" for j in list(markers)[:5])
        raise ValueError(
            f"In {name}, {signs}. That would count as a coordinate, so drop it. "
            f"If it is one, pass {name}.to_numpy()."
        )
    if X.dtype.kind in "iu" and X.dtype.itemsize == 8:
        _check_integers(X, name)
    return X


def check_array(X: Any, *, name: str = "X") -> Floats:
    """`check_points`, for a table that is needed whole: as a dense float64 array in memory."""
    return dense(take(check_points(X, name=name), slice(None)))


def check_rows(points: Any, D: int, name: str) -> Points:
    """One point or several, as a checked table of D columns."""
    table = check_table(points, name=name) if points is not None else np.zeros(())
    if table.ndim == 0:
        raise TypeError(f"{name} must hold {D} coordinates, such as X[0], not {points!r}.")
    table = check_points(table.reshape((1, -1)) if table.ndim == 1 else table, name=name)
    if table.shape[1] != D:
        raise ValueError(
            f"{name} has {table.shape[1]} columns, but X has {D}. Pass points like X[0], "
            f"not ones with {table.shape[1]} coordinates."
        )
    return table


def check_table(X: Any, *, name: str = "X") -> Points:
    """Return `X` as an array of real numbers, without reading its values where that is possible."""
    X = unwrap(X, name)
    if X.dtype.kind == "c":
        raise ValueError(
            f"Complex data not supported: {name} (shape {X.shape}) holds complex numbers. "
            "Put the real and imaginary parts in columns of their own."
        )
    if X.dtype.kind not in _NUMERIC_KINDS:
        way_out = "Convert it to floats."
        if X.dtype.kind == "O" and X.ndim == 1:
            way_out = f"If each entry is a vector, pass np.stack({name})."
        raise TypeError(f"{name} must hold real numbers, not {X.dtype}. {way_out}")
    return X


def how_to_reshape(ndim: int, name: str) -> str:
    """Advice for an array that is not 2-D, for each thing that it may stand for."""
    if ndim < 2:
        return f"If each entry is a point, use {name}.reshape(-1, 1)."
    return (
        f"If each entry of the first axis is a point, as for images, use "
        f"{name}.reshape(len({name}), -1). If each vector along the last axis is one, as for "
        f"(batch, token, feature), use {name}.reshape(-1, {name}.shape[-1]), without any padding "
        f"tokens. If it is a stack of clouds, estimate each {name}[i] on its own."
    )


def _check_integers(X: Points, name: str) -> None:
    """Refuse 64-bit integers whose differences would be lost in float64."""
    low, high = X.min(axis=0), X.max(axis=0)
    if is_lazy(X):
        import dask

        low, high = dask.compute(low, high)
    ends = np.vstack([dense(low), dense(high)])
    large = np.flatnonzero((ends[0] < -EXACT_INTEGERS) | (ends[1] > EXACT_INTEGERS))
    check_exact({j: ends[:, j] for j in large.tolist()}, name)


def _has_non_finite(block: Any) -> Bools:
    # 0 * inf and 0 * NaN are NaN, so one product finds both and cannot overflow.
    with np.errstate(invalid="ignore"):
        return np.isnan(block @ np.zeros(block.shape[1]))
