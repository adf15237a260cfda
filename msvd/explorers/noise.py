"""The random-matrix laboratory."""

from typing import NamedTuple

import numpy as np

from msvd._theory import theory
from msvd._utils.types import Floats
from msvd.explorers.frame import Explorer, Scene, laboratory, slider
from msvd.explorers.panel import Panel
from msvd.plots import style

MAX_STRENGTH = 5.0  # above the threshold of every n and D on the sliders


class Frame(NamedTuple):
    """Where the axes end, for values of D / n up to `ratio`."""

    ratio: float
    bulk: float  # eigenvalues in the histogram
    density: float
    top: float  # the top eigenvalue


# Over the sliders' range the bulk widens sixty-fold, so no one frame can show it everywhere.
FRAMES = Frame(0.03, 5, 6, 9), Frame(1, 5, 2, 9), Frame(np.inf, 30, 0.6, 36)


def random_matrix_lab(*, n: int = 1000, D: int = 200, strength: float = 1.0) -> Explorer:
    """The spectrum of n points of unit noise in R^D, with variance 1 + strength in one direction.

    The bulk follows the Marchenko-Pastur law, and the spike leaves it once its strength passes
    sqrt(D / n).

    Parameters
    ----------
    n : int, default 1000
        The number of points, from 50 to 4000. Each keyword sets where its slider starts.
    D : int, default 200
        The number of coordinates, from 20 to 800.
    strength : float, default 1
        The spike's extra variance, up to 5.

    Returns
    -------
    Explorer
        Its caption says whether the top eigenvalue stands above the noise.

    Examples
    --------
    >>> random_matrix_lab(n=200, D=50, strength=3).caption
    'The top eigenvalue is ..., above the noise, whose 99% edge is ...'
    """
    controls = {
        "n": slider("n", n, [50, 100, 200, 500, 1000, 2000, 4000]),
        "D": slider("D", D, [20, 50, 100, 200, 400, 800]),
        "strength": slider("strength", strength, [*np.arange(20) / 10, 2, 2.5, 3, 4, MAX_STRENGTH]),
    }
    return laboratory("Random-matrix laboratory", controls, _spiked_noise)


def _spiked_noise(n: int, D: int, strength: float, seed: int) -> Scene:
    laws, ratio = theory.random_matrices, D / n
    X = np.random.default_rng(seed).standard_normal((n, D))
    X[:, 0] *= np.sqrt(1 + strength)
    values = np.linalg.eigvalsh(X.T @ X if n > D else X @ X.T) / n
    edge, threshold = float(laws.noise_edge(n, D, 0.99)), float(laws.spike_threshold(ratio))
    frame = next(frame for frame in FRAMES if ratio <= frame.ratio)
    panels = (
        _histogram(values, ratio, edge, frame),
        _landing(strength, values[-1], ratio, edge, frame),
    )
    zeros = f" Another {D - n} eigenvalues are 0, and are left out." if n < D else ""
    return Scene(
        f"n = {n:,}, D = {D}, strength {strength:g} against a threshold of {threshold:.2f}",
        f"The top eigenvalue is {values[-1]:.2f}, {'above' if values[-1] > edge else 'within'} the "
        f"noise, whose 99% edge is {edge:.2f}.{zeros}",
        panels,
    )


def _histogram(values: Floats, ratio: float, edge: float, frame: Frame) -> Panel:
    laws, panel = theory.random_matrices, Panel("The eigenvalues")
    ax, (low, high) = panel.ax, map(float, laws.marchenko_pastur_edges(ratio))
    bulk = min(low, values[0]), max(high, values[-2])
    counts, bins = np.histogram(values, 2 + int(1.5 * np.sqrt(len(values))), range=bulk)
    heights = counts / (len(values) * np.diff(bins))
    ax.stairs(heights, bins, fill=True, color=style.NOISE, alpha=0.6, label="sample")
    x = np.linspace(low, high, 300)
    density = laws.marchenko_pastur_density(x, ratio) * max(ratio, 1)  # of those that are not 0
    ax.plot(x, density, color=style.INK, label="Marchenko-Pastur")
    top, mark = (values[-1], "o") if values[-1] <= frame.bulk else (frame.bulk, ">")
    ax.plot(top, 0, mark, color=style.TANGENT, clip_on=False, zorder=3, label="top eigenvalue")
    ax.axvline(edge, color=style.NOISE, linestyle="--", label="99% edge of noise")
    ax.set(xlabel="eigenvalue", ylabel="density", xlim=(0, frame.bulk), ylim=(0, frame.density))
    style.legend(ax, loc="upper right", fontsize=8)
    return panel


def _landing(strength: float, top: float, ratio: float, edge: float, frame: Frame) -> Panel:
    laws, panel = theory.random_matrices, Panel("Where the spike lands")
    ax, s = panel.ax, np.linspace(0, MAX_STRENGTH, 200)
    ax.plot(s, laws.spike_location(s, ratio), color=style.INK, label="limit for large n and D")
    ax.plot(s, 1 + s, ":", color=style.INK, label="true variance")
    ax.axhline(edge, color=style.NOISE, linestyle="--")
    threshold = float(laws.spike_threshold(ratio))
    ax.axvspan(0, threshold, color=style.NOISE, alpha=0.15, linewidth=0, label="hidden")
    ax.plot(strength, top, "o", color=style.TANGENT, clip_on=False, label="sample")
    ax.set(xlabel="strength of the spike", ylabel="top eigenvalue")
    ax.set(xlim=(0, MAX_STRENGTH), ylim=(0, frame.top))
    style.legend(ax, loc="upper left", ncols=2, fontsize=8)
    return panel
