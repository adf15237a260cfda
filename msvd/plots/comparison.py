"""A formula laid over measured spectra."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from msvd._compare.result import Comparison, headline
from msvd._utils.checks import check_count, within
from msvd.plots import style
from msvd.results import Spectra

NOISE_CURVES = 6  # of the noise SSVs, evenly spaced by rank; all of them would be a grey smear


def plot_comparison(comparison: Comparison, *, log: bool = True, ax: Axes | None = None) -> Axes:
    """Draw the formula as lines, its tolerance as bands and the measured SSVs as marks.

    Marks outside the tolerance are ringed. Scales that could not be compared are left out.

    Parameters
    ----------
    comparison : Comparison
        From `msvd.compare`.
    log : bool, default True
        Whether the axes are logarithmic.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes drawn on, with the verdict as its title.

    Examples
    --------
    >>> import msvd
    >>> spectra = msvd.multiscale_svd(msvd.datasets.circle(4000), 8, [0.5, 1])
    >>> plot_comparison(msvd.compare(spectra, lambda r: r**2)).get_title()
    'The formula fails'
    """
    ax, c = style.axes(ax), comparison
    ax.set(xlabel=style.SCALE_LABEL, ylabel=style.SSV_LABEL, title=headline(c.verdict))
    if not len(c.radii):
        ax.set(xticks=[], yticks=[])
        ax.text(0.5, 0.5, textwrap.fill(c.reason, 40), ha="center", va="center")
        return ax
    log = log and bool((c.measured > 0).any())
    for g, name in enumerate(c.names):
        color = style.COLORS[name.split(":")[0]]
        line = np.where((c.predicted[:, g] > 0) | (not log), c.predicted[:, g], np.nan)
        ax.plot(c.radii, line, color=color, marker="_" if len(line) == 1 else "", markersize=20)
        ax.plot(c.radii, c.measured[:, g], "o", color=color, markersize=4, label=name)
    if log:
        style.log_scales(ax, c.radii)
        ax.set_yscale("log")
    ax.set_ylim(ax.get_ylim() if log else (0, ax.get_ylim()[1]))  # wide bands may leave the frame
    for name, line, width in zip(c.names, c.predicted.T, c.tolerance.T, strict=True):
        shade = (style.COLORS[name.split(":")[0]], 0.18)
        ax.fill_between(c.radii, line - width, line + width, facecolor=shade)
    ax.plot([], [], color=style.ink(ax), label="formula, in its tolerance")
    scale, group = np.nonzero(abs(c.deviations) > 1)
    if len(scale):
        rings = c.radii[scale], c.measured[scale, group]
        ax.plot(*rings, "o", color=style.ink(ax), fillstyle="none", markersize=9, label="outside")
    style.legend(ax)
    return ax


def plot_expected(
    spectra: Spectra, expected: ArrayLike, *, k: int, curved: int = 1, ax: Axes | None = None
) -> Axes:
    """Draw each predicted SSV as a line, through its measured mean as marks.

    Parameters
    ----------
    spectra : Spectra
        From `msvd.multiscale_svd`.
    expected : array_like of shape (scale, SSV)
        The prediction at `spectra.radii`, as from `theory.expected_ssv`.
    k : int
        The number of tangent SSVs.
    curved : int, default 1
        The number of curvature SSVs. Of the rest, six are drawn.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes drawn on.

    Examples
    --------
    >>> import msvd, theory
    >>> spectra = msvd.multiscale_svd(msvd.datasets.circle(500), 8, [0.5, 1, 1.5])
    >>> expected = theory.expected_ssv(1, spectra.radii, n=500, D=2, sigma=0)
    >>> plot_expected(spectra, expected, k=1).get_legend_handles_labels()[1]
    ['tangent', 'curvature', 'predicted']
    """
    table, measured = within("expected", expected), spectra.ssv.mean(axis=0)
    if table.ndim != 2 or len(table) != len(spectra.radii):
        raise ValueError(f"expected needs a row for each radius; its shape is {table.shape}.")
    width = min(table.shape[1], measured.shape[1])
    k, curved = check_count(k, "k", most=width), check_count(curved, "curved", least=0)
    noise = np.arange(k + curved, width)
    spaced = np.linspace(0, len(noise) - 1, min(len(noise), NOISE_CURVES)).round().astype(int)
    ranks = np.arange(k), np.arange(k, min(k + curved, width)), noise[spaced]
    ax, order = style.axes(ax), np.argsort(spectra.radii)
    for kind, shown in zip(("tangent", "curvature", "noise"), ranks, strict=True):
        if len(shown):
            color = style.COLORS[kind]
            ax.plot(spectra.radii[order], table[order][:, shown], color=color, linewidth=1)
            marks = ax.plot(spectra.radii, measured[:, shown], "o", color=color, markersize=3)
            marks[0].set_label(kind)
    ax.plot([], [], color=style.ink(ax), linewidth=1, label="predicted")
    ax.set(xlabel=style.SCALE_LABEL, ylabel=style.SSV_LABEL, ylim=(0, None))
    style.legend(ax)
    return ax
