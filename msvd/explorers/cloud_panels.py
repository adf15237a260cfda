"""The four panels of `explore`. Each is built once, and then told which ball to show."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from msvd._utils.types import Floats, Ints
from msvd.explorers.panel import Panel
from msvd.explorers.survey import Balls
from msvd.plots import style
from msvd.plots.pointwise import color_by, thinned
from msvd.plots.profile import draw_profile
from msvd.plots.spectra import split
from msvd.results import Estimate

MAX_BACKGROUND = 4000  # points of the cloud that are drawn behind the ball
MAX_REACH = (
    2.5  # times the 90th percentile of the distances from the middle: farther points are cut
)
MIN_SSVS, SPARE_SSVS = 12, 5  # the least that are shown, and how many beyond the dimension
MAX_NUMBERED = 16  # SSVs that each get their number on the axis
MIN_STEADY_BALL = 20  # points; the wild SSVs of smaller balls do not set the axes
MIN_TELLING_BALL = 10  # points; in a smaller ball chance decides which gap is the largest
LOG_DEPTH = 1e-6  # log axes reach at most this far below the largest SSV
LEGEND: dict[str, Any] = {"fontsize": 8, "handlelength": 1.4, "labelspacing": 0.3}


class Finding(NamedTuple):
    """What the estimate says at a centre."""

    dimension: int
    reliable: bool
    good_scales: tuple[float, float]


class Limits(NamedTuple):
    """The ranges of the axes. They are set by the first centre, and hold for all others."""

    scales: Floats
    n_ssvs: int
    ssv: tuple[float, float]
    least_share: float  # of a ball's largest SSV
    dimension: float


def find_limits(balls: Balls, scales: Floats, whole: Estimate, most: int) -> Limits:
    """The limits that suit these balls, where no dimension is over `most`."""
    n_ssvs = min(balls.ssv.shape[1], max(MIN_SSVS, most + SPARE_SSVS))
    steady = balls.ssv[balls.counts >= min(MIN_STEADY_BALL, balls.counts[-1]), :n_ssvs]
    top = steady.max() or 1.0
    shares = steady / np.where(steady[:, :1] > 0, steady[:, :1], 1)
    seen = shares > LOG_DEPTH
    ssv = steady.min(where=seen, initial=top) / 20, 1.4 * top
    highest = max(most, whole.profile.dimension.max(initial=0))
    return Limits(scales, n_ssvs, ssv, shares.min(where=seen, initial=0.3) / 3, 1.5 * highest + 2)


class CloudPanel(Panel):
    """The cloud along its principal axes, in the colours of its `dimensions` if it has several."""

    def __init__(self, projection: Floats, dimensions: Ints | None) -> None:
        super().__init__("The ball: click a point to move it")
        ax, self.projection = self.ax, projection
        kinds = np.zeros(len(projection), dtype=np.intp) if dimensions is None else dimensions
        self.behind = thinned(kinds, MAX_BACKGROUND)
        points = projection[self.behind]
        reach = np.hypot(*(points - np.median(points, axis=0)).T)
        self.behind = self.behind[reach <= MAX_REACH * np.quantile(reach, 0.9)]
        colors: Any = "0.72"
        if dimensions is not None:
            colors = color_by(ax, "dimension", dimensions, self.behind)
            style.legend(ax, loc="best", **LEGEND)
        x, y = projection[self.behind].T
        ax.scatter(x, y, s=9, c=colors, linewidths=0)
        style.name_coordinates(ax, ["principal axis 1", "principal axis 2"])
        look: dict[str, Any] = {"linestyle": "", "scalex": False, "scaley": False}
        # On coloured points the ball must let the colours show.
        size = 4 if dimensions is None else 2
        (self.ball,) = ax.plot([], [], marker=".", color=style.INK, ms=size, **look)
        (self.center,) = ax.plot([], [], marker="*", mfc="gold", mec=style.INK, ms=14, **look)
        self.animate(self.ball, self.center)
        self.drawn = self.behind

    def show(self, balls: Balls, j: int) -> None:
        self.ball.set_data(*self.projection[balls.members[j]].T)
        self.center.set_data(*self.projection[[balls.row]].T)
        self.drawn = np.append(self.behind, balls.members[j])

    def nearest(self, x: float, y: float) -> int:
        """The row of the drawn point that is nearest to a place in the picture."""
        return int(self.drawn[np.hypot(*(self.projection[self.drawn] - (x, y)).T).argmin()])


class SpectrumPanel(Panel):
    """The leading SSVs of one ball, as bars that can be counted."""

    def __init__(self, limits: Limits, whole: Estimate, finding: Finding, log: bool) -> None:
        super().__init__("Its spectrum")
        ax, count = self.ax, limits.n_ssvs
        self.index = np.arange(1, count + 1)
        colors = _colors(count, whole, finding)
        width = min(14, 170 / count)  # points
        self.bars = LineCollection([], colors=colors, linewidths=width)
        ax.add_collection(self.bars, autolim=False)
        # The feet show the kind of an SSV whose bar is too short to see.
        feet: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "clip_on": False, "lw": 2}
        ax.scatter(self.index, [0] * count, width**2, colors, marker="_", zorder=3, **feet)
        for label, color, part in split(count, whole, finding.dimension):
            if part.stop > part.start:
                ax.plot([], [], "s", color=color, label=label.split(":")[0])
        self.gap = ax.axvline(0, 0, 0.85, color=style.INK, lw=1, ls=":", label="largest gap")
        ax.set(xlabel="number of the SSV", ylabel="SSV / largest SSV", xlim=(0.4, count + 0.6))
        # The top seventh is left to the legend.
        self.base = limits.least_share if log else 0
        ax.set(yscale="log" if log else "linear")
        ax.set_ylim(self.base, self.base ** (-1 / 6) if log else 7 / 6)
        if count <= MAX_NUMBERED:
            ax.set_xticks(self.index, self.index.astype(str), fontsize="small")
        else:
            ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=(1, 5, 10)))
        tight = {"columnspacing": 0.8, "handletextpad": 0.2, "borderaxespad": 0}
        style.legend(ax, loc="upper center", ncols=4, **tight, **LEGEND)
        self.animate(self.bars, self.gap)

    def show(self, balls: Balls, j: int) -> None:
        ssv = balls.ssv[j, : len(self.index)]
        heights = np.maximum(ssv / (ssv[0] or 1), self.base)
        self.bars.set_segments([[(i, self.base), (i, h)] for i, h in enumerate(heights, start=1)])
        self.gap.set(xdata=[balls.largest_gap[j] + 0.5] * 2, visible=ssv[0] > 0)


class ScalePanel(Panel):
    """Something against scale, with the good scales shaded and a line at the present one."""

    def __init__(self, title: str, scales: Floats, finding: Finding, log: bool) -> None:
        super().__init__(title)
        self.scales, ax = scales, self.ax
        if finding.good_scales[1]:
            style.shade_scales(ax, *finding.good_scales)
        self.cursor = ax.axvline(scales[0], 0, 0.84, color=style.INK, lw=1.5)  # below the legend
        if log:
            style.log_scales(ax, scales)
        ax.set(xlabel=style.CLEAN_SCALE_LABEL, xlim=(scales[0] / 1.05, scales[-1] * 1.02))

    def show(self, balls: Balls, j: int) -> None:
        self.cursor.set_xdata([self.scales[j]] * 2)


class CurvesPanel(ScalePanel):
    """The leading SSVs at one centre, against scale."""

    def __init__(self, limits: Limits, whole: Estimate, finding: Finding, log: bool) -> None:
        super().__init__("The SSVs at this centre", limits.scales, finding, log)
        self.count, (low, high) = limits.n_ssvs, limits.ssv
        self.lines = LineCollection([], colors=_colors(self.count, whole, finding), linewidths=1)
        self.ax.add_collection(self.lines, autolim=False)
        self.ax.set(ylabel="SSV", yscale="log" if log else "linear")
        self.ax.set_ylim((low, 2 * high) if log else (0, high))
        self.ax.minorticks_off()
        if not log:
            self.ax.ticklabel_format(axis="y", scilimits=(-2, 4))
        if finding.good_scales[1]:
            style.legend(self.ax, loc="upper left" if log else "upper right", **LEGEND)
        self.animate(self.lines, self.cursor)

    def show(self, balls: Balls, j: int) -> None:
        super().show(balls, j)
        curves = balls.ssv[:, : self.count].T
        self.lines.set_segments([np.column_stack([self.scales, y])[y > 0] for y in curves])


class DimensionPanel(ScalePanel):
    """The cloud's dimension against scale, and where the largest gap falls at one centre."""

    def __init__(self, limits: Limits, whole: Estimate, finding: Finding, log: bool) -> None:
        super().__init__("The dimension at each scale", limits.scales, finding, log)
        ax, k = self.ax, finding.dimension
        for shade in ax.patches:
            shade.set_label("")  # the panel beside this one names it
        draw_profile(ax, whole.profile, ("whole cloud", "whole cloud, fractional"))
        ax.axhline(k, color=style.TANGENT, zorder=1, label=f"estimate: {k}")
        look: dict[str, Any] = {"color": style.CATEGORIES[0], "ms": 4, "scalex": False}
        (self.marks,) = ax.plot([], [], "D", label="largest gap here", **look)
        ax.set(ylabel="dimension", ylim=(0, limits.dimension))
        ax.yaxis.set_major_locator(MaxNLocator(8, integer=True))
        style.legend(ax, loc="upper center", ncols=2, borderaxespad=0, **LEGEND)
        self.animate(self.cursor, self.marks)

    def show(self, balls: Balls, j: int) -> None:
        super().show(balls, j)
        telling = (balls.counts >= MIN_TELLING_BALL) & (balls.largest_gap > 0)
        self.marks.set_data(self.scales, np.where(telling, balls.largest_gap, np.nan))


def _colors(count: int, whole: Estimate, finding: Finding) -> list[str]:
    kinds = split(count, whole, finding.dimension)
    return [color for _, color, part in kinds for _ in range(part.start, part.stop)]
