"""SSVs and gaps against scale."""

from textwrap import wrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patheffects import withStroke

from msvd._utils.checks import check_count
from msvd._utils.noise import without_noise
from msvd._utils.precision import ROUNDING
from msvd._utils.text import ssv_span
from msvd._utils.types import Floats
from msvd.plots import style
from msvd.plots.scales import TOP_AXIS_HEIGHT, label_scales, shift_in
from msvd.results import Estimate, Spectra

MAX_MARKED = 12  # curves of one kind with marks and bands; more would blot each other out
MAX_LINEAR_SPAN = 4.0  # the last scale over the last good one; beyond it, the axes are logarithmic
LOG_MARGIN = 4.0  # log axes end this many times below the SSVs that matter, so that the gap shows
MAX_FLOOR_DEPTH = 100.0  # a noise floor this many times below the SSVs that matter is left off
STRAY_SHARE = 0.03  # of the smallest SSVs, left off log axes if there are no good scales to go by
MIN_VISIBLE_GAP = 1.5  # a smaller ratio of SSVs is no gap to point at: sampling alone makes such
GAP_COLORS = [style.CATEGORIES[i] for i in (0, 3, 6, 5)]  # none like the tangent's blue


def plot_spectra(
    spectra: Spectra,
    result: Estimate | None = None,
    *,
    log: bool | None = None,
    dimension: int | None = None,
    rank: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the SSVs against scale, as in Fig. 2.1 of Little (2011).

    Each curve is a mean over the balls that hold at least two points, in a band of one standard
    deviation.

    Parameters
    ----------
    spectra : Spectra
    result : Estimate, optional
        An estimate for the same data. It splits the SSVs into tangent, curvature and noise, and
        adds the good scales, the gap after the last tangent SSV, and the noise floor. The
        horizontal axis is then the estimate's scale, with the noise taken out of each radius; if
        the spectra are not its own, an axis at the top has their radii as measured.
    log : bool, optional
        Whether both axes are logarithmic; there tangent SSVs have slope 2, curvature 4 and noise 0.
        By default they are for the default rule's own spectra, since it reads ratios, and wherever
        the good scales would be crowded into a corner.
    dimension, rank : int, optional
        A split of your own: the first `dimension` SSVs are tangent, the others up to `rank` (by
        default all) are curvature, and the rest are noise.
    ax : Axes, optional

    Returns
    -------
    Axes

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, Fig. 2.1.

    Examples
    --------
    >>> import msvd
    >>> spectra = msvd.multiscale_svd(msvd.datasets.sphere(2, n=200, D=5, sigma=0.01))
    >>> plot_spectra(spectra, dimension=2, rank=3).get_legend_handles_labels()[1]
    ['tangent: SSVs 1-2', 'curvature: SSV 3', 'noise: SSVs 4-5']
    """
    kinds = split(spectra.ssv.shape[-1], result, dimension, rank)
    radii, mean, spread = over_centers(spectra, spectra.ssv)
    radii = without_noise(radii, shift_in(spectra, result))
    good = (radii[0], radii[-1]) if result is None else result.good_scales
    if log is None:
        by_ratios = result is not None and spectra is result.spectra and result.method == "auto"
        log = by_ratios or radii[-1] > MAX_LINEAR_SPAN * good[1]
    log = log and bool((mean > 0).any() and radii[0] > 0)
    if log:
        mean = np.where(mean > ROUNDING * mean[:, :1], mean, np.nan)
    ax, k = style.axes(ax), kinds[0][2].stop
    for label, color, part in kinds:
        color = style.ink(ax) if color == style.INK else color
        _draw_curves(ax, radii, mean[:, part], spread[:, part], color, label, log)
    inside = np.isclose(radii, np.clip(radii, *good), rtol=1e-6, atol=0)
    floor = result.sigma**2 if result is not None and result.sigma else np.nan
    # The tangent SSVs and the next one, or the floor if the spectra were cut off above it.
    leading = np.column_stack([mean, np.full(len(mean), floor)])[:, : k + 1]
    if result is not None:
        marked = _mark_gap(ax, radii, np.where(inside[:, None], leading, np.nan), log)
        style.shade_scales(ax, *good)
        if result.sigma:
            label = rf"noise floor $\sigma^2$, $\sigma$ = {result.sigma:.2g}"
            ax.axhline(floor, color=style.NOISE, linestyle="--", label=label)
    if log:
        style.log_scales(ax, radii)
        ax.set_yscale("log")
        ax.autoscale_view()
        strays = STRAY_SHARE if result is None else 0
        least = np.nanquantile(np.r_[leading[inside].ravel(), mean[:, 0]], strays)
        least = floor if least / MAX_FLOOR_DEPTH < floor < least else least
        ax.set_ylim(least / LOG_MARGIN, 2 * np.nanmax(mean))
    else:
        ax.autoscale_view()
        ax.set_ylim(bottom=0)
    ax.set_ylabel(style.SSV_LABEL)
    top = label_scales(ax, spectra, result)
    if result is not None:
        title = f"Dimension {result.dimension}" + ("" if result.reliable else " (in doubt)")
        _title(ax, title, "" if marked else result.reason, top)  # with no gap, give the reason
    style.legend(ax)
    return ax


def plot_gaps(spectra: Spectra, result: Estimate | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the mean gaps SSV_i - SSV_(i+1) against scale.

    The gaps that are the largest at some scale are named in the legend. With a `result`, the gap at
    its dimension is drawn in the tangent colour and the good scales are shaded, on the same
    horizontal axes as in `plot_spectra`.

    Parameters
    ----------
    spectra : Spectra
    result : Estimate, optional
        An estimate for the same data.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import msvd
    >>> spectra = msvd.multiscale_svd(msvd.datasets.circle(), radii=[0.5, 1])
    >>> plot_gaps(spectra).get_legend_handles_labels()[1]
    ['gap 1', 'other gaps']
    """
    radii, mean, spread = over_centers(spectra, spectra.gaps)
    radii = without_noise(radii, shift_in(spectra, result))
    wins = np.bincount(mean[mean[:, 0] > 0].argmax(axis=1), minlength=mean.shape[1])
    leaders = np.argsort(-wins, kind="stable")[: min(np.count_nonzero(wins), len(GAP_COLORS))]
    colors = dict(zip(sorted(leaders), GAP_COLORS, strict=False))
    if result is not None and 0 < result.dimension <= mean.shape[1]:
        colors[result.dimension - 1] = style.TANGENT
    ax = style.axes(ax)
    for i, color in sorted(colors.items()):
        _draw_curves(ax, radii, mean[:, [i]], spread[:, [i]], color, f"gap {i + 1}")
    others = np.delete(mean, list(colors), axis=1)
    _draw_curves(ax, radii, others, 0 * others, style.NOISE, "other gaps", zorder=1)
    if result is not None:
        style.shade_scales(ax, *result.good_scales)
    ax.autoscale_view()
    ax.set(ylabel=r"gap $i$ = SSV$_i$ $-$ SSV$_{i+1}$", ylim=(0, None))
    label_scales(ax, spectra, result)
    style.legend(ax)
    return ax


def split(
    width: int, result: Estimate | None, dimension: int | None = None, rank: int | None = None
) -> list[tuple[str, str, slice]]:
    """The label, colour and indices of each kind of SSV."""
    colors = dict(style.COLORS)
    if result is not None:
        if rank is None and not result.sigma:  # with no floor, what lies past the rank never varies
            colors["zero"] = colors.pop("noise")
        dimension = result.dimension if dimension is None else dimension
        rank = max(result.rank, dimension) if rank is None else rank
    if dimension is None:
        if rank is not None:
            raise ValueError("rank splits curvature from noise, so it needs a dimension too.")
        return [(ssv_span(0, width), style.INK, slice(0, width))]
    dimension = check_count(dimension, "dimension", least=0)
    rank = width if rank is None else check_count(rank, "rank", least=dimension)
    edges = [min(edge, width) for edge in (0, dimension, rank, width)]
    return [
        (f"{kind}: {ssv_span(start, stop)}", color, slice(start, stop))
        for (kind, color), start, stop in zip(colors.items(), edges, edges[1:], strict=False)
    ]


def over_centers(spectra: Spectra, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Increasing radii, with the mean and spread of `values` over the balls with a spectrum."""
    order = np.argsort(spectra.radii)
    filled = spectra.counts > 1
    weights = filled / np.where(filled.any(axis=0), filled.sum(axis=0), np.nan)
    mean = np.einsum("cs,csi->si", weights, values)
    unit = values.max() or 1.0  # squares of SSVs overflow long before SSVs do
    spread = unit * np.sqrt(np.einsum("cs,csi->si", weights, ((values - mean) / unit) ** 2))
    return spectra.radii[order], mean[order], spread[order]


def _draw_curves(
    ax: Axes,
    radii: Floats,
    mean: Floats,
    spread: Floats,
    color: str,
    label: str,
    log: bool = False,
    zorder: float = 2,
) -> None:
    """Draw the columns of `mean` as three artists, so that hundreds cost no more than a few."""
    count = mean.shape[1]
    if not count:
        return
    curves = [np.column_stack([radii, curve]) for curve in mean.T]
    crowd = count > MAX_MARKED
    look = {"linewidth": 0.5 if crowd else 1.0, "alpha": 0.55 if crowd else 0.9, "zorder": zorder}
    ax.add_collection(LineCollection(curves, color=color, **look), autolim=False)
    # Of a crowd the first few and the last matter most; a single scale has nothing but its marks.
    marked = (
        list(range(count)) if len(radii) == 1 or not crowd else [*range(MAX_MARKED - 1), count - 1]
    )
    high = mean + spread
    low = mean * (mean / high) if log else mean - spread  # on log axes, mirror the upper edge
    bands = []
    for i in marked[:MAX_MARKED]:
        known = np.isfinite(mean[:, i])
        x = radii[known]
        bands.append(
            np.column_stack([np.r_[x, x[::-1]], np.r_[low[known, i], high[known, i][::-1]]])
        )
    shade = (color, 0.2 / len(bands) ** 0.7)
    ax.add_collection(PolyCollection(bands, facecolor=shade, zorder=1), autolim=False)
    for values in (high[:, 0], np.where(mean > 0, mean, np.nan)[:, -1], mean[:, 0]):
        ax.update_datalim(np.column_stack([radii, values])[np.isfinite(values)])
    x, y = np.repeat(radii, len(marked)), mean[:, marked].ravel()
    ax.plot(x, y, "o", color=color, markersize=2 if crowd else 3.2, label=label, zorder=zorder)


def _title(ax: Axes, title: str, caption: str, has_top_axis: bool) -> None:
    lines, base = wrap(caption, 56), TOP_AXIS_HEIGHT * has_top_axis
    ax.set_title(title, y=1, pad=base + 6 + 10 * len(lines))
    if lines:
        place = (0.5, 1), (0, base + 3), "axes fraction", "offset points"
        text = ax.annotate("\n".join(lines), *place, gid="caption", parse_math=False)
        text.set(ha="center", va="bottom", size=8)


def _mark_gap(ax: Axes, radii: Floats, leading: Floats, log: bool) -> bool:
    """Point out the gap between the last two columns where it looks the widest, if it shows."""
    k = leading.shape[1] - 1
    above, below = leading[:, k - 1], leading[:, k]
    visible = above > MIN_VISIBLE_GAP * below
    if not visible.any():
        return False
    j = np.where(visible, above / below if log else above - below, -np.inf).argmax()
    radius, high, low = radii[j], above[j], below[j]
    arrow = {"arrowstyle": "<->", "color": style.ink(ax), "shrinkA": 2, "shrinkB": 2}
    ax.annotate("", (radius, high), (radius, low), arrowprops=arrow)
    text, height = f"gap after SSV {k}", (2 * high + low) / 3  # high, as the lower curve climbs
    if log:
        text += f":\n{high / low:,.{int(high < 10 * low)}f} to 1"
        height = high * np.cbrt(low / high)
    side = -1 if j > 0.7 * len(radii) else 1
    ax.annotate(
        text,
        (radius, height),
        (6 * side, 0),
        textcoords="offset points",
        ha="left" if side > 0 else "right",
        va="center",
        fontsize="small",
        color=style.ink(ax),
        path_effects=[withStroke(linewidth=2.5, foreground=ax.get_facecolor())],
    )
    return True
