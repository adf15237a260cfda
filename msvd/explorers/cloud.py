"""The explorer for any cloud: a centre, a scale and a spectrum, linked."""

from collections.abc import Sequence
from typing import Any

import ipywidgets
import numpy as np
from matplotlib import style as sheets
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from msvd._input.validation import check_points
from msvd._utils.checks import check_seed
from msvd._utils.text import counted
from msvd._utils.types import Ints, Seed
from msvd.explorers.frame import Explorer, new_canvas
from msvd.explorers.survey import MAX_SSVS, Survey, survey
from msvd.plots import style
from msvd.plots.spectra import good_radii, split
from msvd.results import Estimate

N_OFFERED = 24
MAX_OFFERED = 200  # each costs 8 bytes a point, and about a tenth of a second
MAX_BACKGROUND = 4000  # points of the cloud that are drawn behind the ball
LOG_DEPTH = 1e-10  # log axes reach at most this far below the largest SSV
FIRST_BALL = 250  # points, enough for a steady spectrum: the slider starts at such a ball
MIN_STEADY_BALL = 10  # points; the wild SSVs of smaller balls do not set the axes


def explore(
    X: Any,
    result: Estimate | None = None,
    *,
    rows: Sequence[int] | None = None,
    random_state: Seed = 0,
    progress: bool = True,
) -> Explorer:
    """Choose a centre and a scale, and see the ball beside its spectrum and its SSV curves.

    All spectra are computed first, so moves are instant. The first 60 SSVs are shown. A ball of
    over 2048 points (256 in over 256 dimensions) is thinned at random, and the caption says so.

    Parameters
    ----------
    X : array-like, sparse matrix or Dask array of shape (n, D)
    result : Estimate, optional
        An estimate for `X`, to colour the SSVs by kind and to shade the good scales.
    rows : sequence of int, optional
        Up to 200 rows to offer as centres; by default 24 random ones, from left to right.
    random_state : int or numpy.random.Generator, default 0
    progress : bool, default True
        Whether slow work shows a bar.

    Returns
    -------
    Explorer

    Examples
    --------
    >>> import msvd
    >>> explorer = explore(msvd.datasets.sphere(2, n=500), rows=[7])
    >>> explorer.controls["scale"].value = 19
    >>> explorer.caption
    'Row 7, r = 2.09: 500 points; the largest gap follows SSV 3'
    """
    X, rng = check_points(X), check_seed(random_state)
    n = X.shape[0]
    chosen = rng.choice(n, min(n, N_OFFERED), replace=False) if rows is None else _check(rows, n)
    balls = survey(X, chosen, rng, progress=progress)
    order = np.argsort(balls.projection[chosen, 0]) if rows is None else range(len(chosen))
    first = order[len(order) // 2 if rows is None else 0]
    radii = balls.spectra.radii
    start = np.searchsorted(balls.spectra.counts[first], min(FIRST_BALL, n // 4))
    if result is not None:
        start = abs(radii - np.mean(good_radii(balls.spectra, result))).argmin()
    controls = {
        "center": ipywidgets.SelectionSlider(
            options=[(f"row {chosen[i]}", int(i)) for i in order],
            value=int(first),
            description="centre",
        ),
        "scale": ipywidgets.SelectionSlider(
            options=[(f"{r:.3g}", j) for j, r in enumerate(radii)],
            value=min(int(start), len(radii) - 1),
            description="scale r",
        ),
        "log": ipywidgets.Checkbox(bool(radii[-1] > 10 * radii[0]), description="log axes"),
    }
    with sheets.context("default"):
        view = _View(balls, result, rng)
    return Explorer("Explorer", controls, view.draw)


def _check(rows: Sequence[int], n: int) -> Ints:
    index = np.asarray(rows)
    if index.ndim != 1 or index.dtype.kind not in "iu" or not 0 < len(index) <= MAX_OFFERED:
        raise ValueError(f"rows must be a list of 1 to {MAX_OFFERED} row numbers, such as [0, 5].")
    if index.min() < 0 or index.max() >= n:
        raise ValueError(f"rows must lie between 0 and {n - 1}, the last row of X.")
    return index


class _View:
    """Three panels. Axes and labels are drawn once; a move repaints only what it changes."""

    def __init__(self, balls: Survey, result: Estimate | None, rng: np.random.Generator) -> None:
        self.balls, self.canvas = balls, new_canvas()
        figure, ssv = self.canvas.figure, balls.spectra.ssv
        figure.subplots_adjust(left=0.07, wspace=0.36)
        cloud, self.spectrum, self.curves = map(style.axes, figure.subplots(1, 3))
        kinds = split(ssv.shape[-1], result)
        colors = [color for _, color, part in kinds for _ in range(part.start, part.stop)]

        n = len(balls.projection)
        behind = np.r_[rng.choice(n, min(n, MAX_BACKGROUND), replace=False), balls.rows]
        cloud.plot(*balls.projection[behind].T, ".", color="0.78", markersize=3)
        cloud.set(xlabel="PC 1", ylabel="PC 2", title="The ball")
        cloud.set_aspect("equal", adjustable="datalim")
        (self.ball,) = cloud.plot([], [], ".", color=style.GOOD, markersize=4)
        (self.center,) = cloud.plot([], [], "o", color=style.INK, markeredgecolor="white")

        self.index = np.arange(1, ssv.shape[-1] + 1)
        self.marks = self.spectrum.scatter(self.index, np.ones(len(self.index)), 16, colors)
        self.gap = self.spectrum.axvline(1.5, color=style.INK, linewidth=0.8, linestyle=":")
        self.spectrum.set(xlabel="index", ylabel="SSV / largest SSV", title="Its spectrum")
        self.spectrum.set_xlim(0, len(self.index) + 1)
        self.spectrum.xaxis.set_major_locator(MaxNLocator(6, integer=True))

        self.lines = LineCollection([], colors=colors[::-1], linewidths=0.9)
        self.curves.add_collection(self.lines, autolim=False)
        self.cursor = self.curves.axvline(balls.spectra.radii[0], color=style.GOOD, linewidth=2)
        self.curves.set(
            xlabel="radius r, as measured", ylabel="SSV", title="All scales at this centre"
        )
        if result is not None:
            style.shade_scales(self.curves, *good_radii(balls.spectra, result))
            for label, color, part in kinds:
                if part.stop > part.start:
                    self.curves.plot([], [], color=color, label=label.split(":")[0])
            figure.legend(loc="upper right", ncols=2, fontsize="small", frameon=False)

        self.caption = figure.text(0.07, 0.94, "")
        self.moving = [self.ball, self.center, self.marks, self.gap, self.lines, self.cursor]
        self.moving.append(self.caption)
        for artist in self.moving:
            artist.set_animated(True)
        for ax in figure.axes:
            ax.title.set_fontsize("medium")
        self.backgrounds = {}
        for log in (False, True):
            self._set_axes(log)
            self.canvas.draw()
            self.backgrounds[log] = self.canvas.copy_from_bbox(figure.bbox)

    def _set_axes(self, log: bool) -> None:
        radii, ssv = self.balls.spectra.radii, self.balls.spectra.ssv
        top = ssv[self.balls.spectra.counts >= MIN_STEADY_BALL].max(initial=0) or ssv.max() or 1.0
        shown = ssv[ssv > LOG_DEPTH * top]
        shares = (ssv / np.where(ssv[..., :1] > 0, ssv[..., :1], 1))[ssv > LOG_DEPTH * top]
        for ax, values, high in [(self.curves, shown, top), (self.spectrum, shares, 1.0)]:
            low = np.quantile(np.r_[values, high], 0.02) / 3
            ax.set_ylim(low, 2 * high)  # positive, whichever scale is coming
            ax.set(yscale="log" if log else "linear")
            if not log:
                ax.set_ylim(-0.02 * high, 1.05 * high)
        self.curves.set_xlim(radii[0] / 1.01, radii[-1] * 1.01)
        if log:
            style.log_scales(self.curves, radii)
        else:
            self.curves.set_xscale("linear")
        self.log = log

    def draw(self, center: int, scale: int, log: bool) -> tuple[FigureCanvasAgg, str]:
        balls, spectra = self.balls, self.balls.spectra
        if log != self.log:
            self._set_axes(log)
        members, count = balls.members[center][scale], spectra.counts[center, scale]
        curves = spectra.ssv[center]
        ssv, radius = curves[scale], spectra.radii[scale]
        gaps = -np.diff(np.r_[ssv, 0])[: min(len(ssv), MAX_SSVS - 1)]
        after = gaps.argmax() + 1

        self.ball.set_data(*balls.projection[members].T)
        self.center.set_data(*balls.projection[[balls.rows[center]]].T)
        self.marks.set_offsets(np.column_stack([self.index, ssv / (ssv[0] or 1)]))
        self.gap.set(xdata=[after + 0.5] * 2, visible=ssv[0] > 0)
        curves = np.where(curves > 0, curves, np.nan) if log else curves
        self.lines.set_segments([np.column_stack([spectra.radii, y]) for y in curves.T[::-1]])
        self.cursor.set_xdata([radius] * 2)
        thinned = f" ({len(members):,} drawn)" if len(members) < count else ""
        caption = f"Row {balls.rows[center]}, r = {radius:.3g}: {counted(count, 'point')}{thinned}"
        caption += f"; the largest gap follows SSV {after}" if ssv[0] > 0 else ""
        self.caption.set_text(caption)

        self.canvas.restore_region(self.backgrounds[log])
        for artist in self.moving:
            self.canvas.figure.draw_artist(artist)
        return self.canvas, caption
