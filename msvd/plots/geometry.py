"""Pictures of a fitted patch, and of clouds coloured by a quantity."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba
from numpy.typing import ArrayLike

from msvd._input.validation import check_rows
from msvd._spectra.views import principal_coordinates
from msvd._utils.blocks import dense, slices, take
from msvd.plots.style import CURVATURE, NOISE, TANGENT, axes, ink, legend, name_coordinates

if TYPE_CHECKING:
    from msvd.geometry import CurvatureField, Patch

MAX_SURFACE_MARKS = 20_000  # enough to look like a solid surface
COLOR_QUANTILE = 0.95  # where the colours end, so that a few sharp creases do not bleach the rest


def plot_patch(patch: Patch, X: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the fitted rows of `X` and their projections, seen along the tangent plane.

    The view is that of the first normal and the tangent direction that bends most towards it.

    Parameters
    ----------
    patch : Patch
    X : array-like of shape (n, D)
        The cloud that the patch came from.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import msvd
    >>> X = msvd.datasets.circle(200, sigma=0.01)
    >>> plot_patch(msvd.local_geometry(X, X[0], dimension=1), X).get_ylabel()
    'along the normal'
    """
    X = check_rows(X, len(patch.center), "X")
    if patch.rows[-1] >= X.shape[0]:
        raise ValueError(f"X has only {X.shape[0]} rows. Pass the cloud that the patch came from.")
    if not len(patch.normals):
        raise ValueError("The patch is flat within its noise, so it has no normal to draw along.")
    curvatures, directions = np.linalg.eigh(patch.shape_operators[0])
    view = np.array([directions[:, abs(curvatures).argmax()] @ patch.tangent, patch.normals[0]])
    seen = []
    for part in slices(len(patch.rows), X.shape[1]):
        points = dense(take(X, patch.rows[part]))
        seen.append((np.array([points, patch.project(points)]) - patch.center) @ view.T)
    data, projected = np.concatenate(seen, axis=1)
    ax = axes(ax)
    ax.plot(*data.T, "o", color=NOISE, markerfacecolor="none", ms=4, label="points in the ball")
    ax.plot(*projected.T, ".", color=CURVATURE, ms=3, label="projected onto the patch")
    ax.axhline(0, color=TANGENT, label="tangent plane")
    ax.set(xlabel="along the tangent that bends most", ylabel="along the normal")
    ax.set_aspect("equal", adjustable="datalim")
    legend(ax)
    return ax


def plot_curvature(
    field: CurvatureField,
    X: Any,
    values: ArrayLike | None = None,
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a cloud, coloured by its curvature. Points without a patch are black (white on dark).

    A cloud of over three columns is seen along its principal axes. Of over 20,000 points a fixed
    random choice is drawn.

    Parameters
    ----------
    field : CurvatureField
    X : array-like of shape (n, D)
        The cloud that the field came from.
    values : array-like of shape (n,), optional
        What to colour by. By default the mean of a hypersurface's principal curvatures, and
        otherwise the length of the mean curvature vector.
    label : str, optional
        For the colour bar.
    ax : Axes, optional
        Plain Axes show two coordinates, and those with ``projection="3d"`` show three.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import msvd
    >>> X = msvd.datasets.torus()
    >>> field = msvd.geometry.curvature_field(X, dimension=2)
    >>> gaussian = field.principal_curvatures.prod(axis=1)
    >>> plot_curvature(field, X, gaussian, label="Gaussian curvature").name
    '3d'
    """
    n, D = field.mean_curvature.shape
    X = check_rows(X, D, "X")
    if values is None:
        label = "mean curvature" if label is None else label
        values = (
            field.principal_curvatures.mean(axis=1)
            if field.is_hypersurface
            else np.linalg.norm(field.mean_curvature, axis=1)
        )
    colors = np.asarray(values, dtype=float)
    if X.shape[0] != n or colors.shape != (n,):
        raise ValueError(
            f"The field has {n} rows, but X has {X.shape[0]} and values has shape {colors.shape}. "
            "Pass the cloud that the field came from, and one value for each row."
        )
    rows = np.sort(np.random.default_rng(0).permutation(n)[:MAX_SURFACE_MARKS])
    points, colors, names = dense(take(X, rows)), colors[rows], list("xyz")
    if D > 3:
        points, names = principal_coordinates(points, 3), ["PC 1", "PC 2", "PC 3"]
    ax = axes(ax, projection="3d" if D > 2 else None)
    points = np.pad(points, [(0, 0), (0, 1)])[:, : 3 if ax.name == "3d" else 2]

    known = np.isfinite(colors)
    top = np.quantile(abs(colors[known]), COLOR_QUANTILE) if known.any() else 1.0
    signed = bool((colors < 0).any())
    look: dict[str, Any] = {"s": np.clip(60_000 / len(rows), 3, 14), "linewidths": 0}
    look |= {"depthshade": False} if ax.name == "3d" else {}
    shades = ScalarMappable(Normalize(-top * signed, top or 1), "coolwarm" if signed else "viridis")
    # One collection holds all the points, so that those in front hide those behind.
    look["c"] = np.where(known[:, None], shades.to_rgba(colors), to_rgba(ink(ax)))
    ax.scatter(*points.T, **look)
    ax.figure.colorbar(shades, ax=ax, label=label or "", shrink=0.7, pad=0.12)
    name_coordinates(ax, names)
    return ax
