"""The dimension at every point."""

from functools import partial
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, to_rgba_array
from matplotlib.ticker import MaxNLocator

from msvd._utils.types import Ints
from msvd.plots import style
from msvd.results import PointwiseEstimate

MAX_MARKS = 10_000  # more would only cover each other
MIN_OF_A_KIND = 50  # points kept of each dimension, so that thinning hides no rare one
MIN_DEPTH = 0.1  # a third axis shorter than this share of the first is not worth a 3-D view
CROSS_AREA = 14  # square points; a smaller cross looks like a dot
VIEWS = ("dimension", "scales", "piece", "index")


def plot_pointwise(
    local: PointwiseEstimate,
    *,
    by: Literal["dimension", "scales", "piece", "index"] = "dimension",
    ax: Axes | None = None,
) -> Axes:
    """Draw a pointwise estimate, as in Figs. 8.6 and 8.7 of Little (2011).

    Of over 10,000 points a fixed random choice is drawn, with some of every dimension. The counts
    in the legend and the mean are those of all points.

    Parameters
    ----------
    local : PointwiseEstimate
    by : {"dimension", "scales", "piece", "index"}
        Colour the points by dimension (dark crosses are doubtful), by their largest good scale or
        by piece; or draw the dimension against the row's index.
    ax : Axes, optional
        Plain Axes show two principal axes, and those with ``projection="3d"`` show three. By
        default the shape of the cloud decides.

    Returns
    -------
    Axes

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, Figs. 8.6 and 8.7.

    Examples
    --------
    >>> import msvd
    >>> local = msvd.estimate_pointwise(msvd.datasets.circle(200))
    >>> plot_pointwise(local, by="index").get_ylabel()
    'dimension'
    """
    if by not in VIEWS:
        raise ValueError(f"by must be one of {', '.join(map(repr, VIEWS))}, not {by!r}.")
    rows = thinned(local.dimension, MAX_MARKS)
    if by == "index":
        return _against_index(local, rows, style.axes(ax))
    points = local.projection[rows]
    extent = np.ptp(points, axis=0)
    ax = style.axes(ax, projection="3d" if extent[2] > MIN_DEPTH * extent[0] else None)
    points = points[:, : 3 if ax.name == "3d" else 2]
    size = float(np.clip(12_000 / len(rows), 2, 20))
    look: dict[str, Any] = {"depthshade": False} if ax.name == "3d" else {}
    scatter: Any = partial(ax.scatter, s=size, **look)
    if by == "scales":
        top = local.good_scales[rows, 1]
        norm = LogNorm() if top.max() > 10 * top.min() > 0 else None
        marks = scatter(*points.T, c=top, norm=norm, cmap="cividis", linewidths=0)
        ax.figure.colorbar(marks, ax=ax, label="largest good scale", shrink=0.7, pad=0.12)
    else:
        _by_category(ax, local, by, rows, points, scatter)
    style.name_coordinates(ax, ["PC 1", "PC 2", "PC 3"])
    return ax


def thinned(dimension: Ints, most: int) -> Ints:
    """About `most` rows to draw, always the same, with some of every dimension."""
    _, kind, counts = np.unique(dimension, return_inverse=True, return_counts=True)
    chance = np.maximum(most / len(dimension), MIN_OF_A_KIND / counts)
    return np.flatnonzero(np.random.default_rng(0).random(len(dimension)) < chance[kind])


def color_by(ax: Axes, by: str, values: Ints, rows: Ints) -> Any:
    """The colours of `rows`, by their dimension or their piece. Each is entered in the legend."""
    names, counts = np.unique(values, return_counts=True)
    common = np.sort(np.argsort(-counts, kind="stable")[: len(style.CATEGORIES)])
    palette = np.full(len(rows), style.NOISE)
    slots = names[common] - (by == "dimension")  # so a dimension keeps its colour between plots
    if np.ptp(slots) >= len(style.CATEGORIES):
        slots = np.arange(len(common))
    for i, color in zip(common, np.take(style.CATEGORIES, slots, mode="wrap"), strict=True):
        palette[values[rows] == names[i]] = color
        ax.plot([], [], "o", color=color, label=f"{by} {names[i]} ({counts[i]:,})")
    if others := len(values) - counts[common].sum():
        ax.plot([], [], "o", color=style.NOISE, label=f"other ({others:,})")
    return palette


def _by_category(
    ax: Axes, local: PointwiseEstimate, by: str, rows: Ints, points: Any, scatter: Any
) -> None:
    palette = color_by(ax, by, local.dimension if by == "dimension" else local.labels, rows)
    sure = local.reliable[rows]
    scatter(*points[sure].T, c=palette[sure], linewidths=0)
    if doubtful := np.count_nonzero(~local.reliable):
        # In a crowd the shape of a mark cannot be seen, so its colour is mixed with ink too.
        inked = (to_rgba_array(palette[~sure]) + to_rgba_array(style.ink(ax))) / 2
        scatter(*points[~sure].T, c=inked, s=CROSS_AREA, marker="x", linewidths=0.6)
        ax.plot([], [], "x", color=style.ink(ax), label=f"in doubt ({doubtful:,})")
    style.legend(ax, loc="upper right", bbox_to_anchor=(0, 1) if ax.name == "3d" else None)


def _against_index(local: PointwiseEstimate, rows: Ints, ax: Axes) -> Axes:
    sure = local.reliable[rows]
    for part, marker, color, label in [
        (rows[sure], ".", style.TANGENT, "reliable"),
        (rows[~sure], "x", style.NOISE, "in doubt"),
    ]:
        if len(part):
            ax.plot(part, local.dimension[part], marker, color=color, markersize=4, label=label)
    mean = local.dimension.mean()
    ax.axhline(mean, color=style.ink(ax), linewidth=1, label=f"mean: {mean:.2f}")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="row of the data", ylabel="dimension", ylim=(0, local.dimension.max() + 1))
    style.legend(ax, loc="upper right", ncols=3)
    return ax
