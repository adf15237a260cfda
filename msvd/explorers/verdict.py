"""A laboratory's verdict on its formula, in words and as a panel."""

import textwrap
from typing import Any

import numpy as np

from msvd._compare.result import Comparison, headline
from msvd._utils.noise import without_noise
from msvd._utils.types import Floats
from msvd.explorers.panel import Panel
from msvd.plots import style

RATIOS = (0.4, 1.8)  # the panel's range of measured over predicted; the top is left to the legend
MAX_MARK = 1.55  # a larger ratio is marked here, and one under the range at its lower end


def verdict_words(check: Comparison, axis: str, shift: float = 0.0) -> str:
    """The verdict and its ground, in the numbers of an `axis` that has the noise's `shift` out."""
    if not len(check.radii):
        return f"{headline(check.verdict)}. {check.reason}"
    off = f"a formula {check.margin:.0%} off"
    if check.verdict == "fails":
        scale, group = np.argwhere(abs(check.deviations) > 1)[0]
        place = without_noise(check.radii[scale], shift)
        return f"{headline(check.verdict)}, first at {axis} {place:.2f} ({check.names[group]})."
    if check.holds:
        return f"The formula holds: every mean is within its tolerance, and {off} would fail."
    weakest = check.names[check.resolution.argmax()]
    return (
        f"{headline(check.verdict)}: every mean is within its tolerance, but {off} might pass too "
        f"({weakest}). Try more points."
    )


def verdict_panel(check: Comparison, shift: float = 0.0) -> Panel:
    """Each group's measured mean over its prediction, in the band that the test allows."""
    panel = Panel("Each group's mean, in its tolerance")
    ax, scales = panel.ax, without_noise(check.radii, shift)
    ax.set(ylabel="measured / predicted", ylim=RATIOS, yticks=[0.5, 0.75, 1, 1.25, 1.5])
    if not len(scales):
        words = textwrap.fill(check.reason, 36)
        ax.text(0.5, 0.5, words, ha="center", va="center", transform=ax.transAxes)
        return panel
    ax.axhline(1, color=style.INK, linewidth=1)
    outside: list[Floats] = []
    for g, name in enumerate(check.names):
        color, known = style.COLORS[name.split(":")[0]], check.predicted[:, g] > 0
        if not known.any():  # an SSV that is predicted to be 0 has no ratio
            continue
        x, predicted = scales[known], check.predicted[known, g]
        ratio = np.clip(check.measured[known, g] / predicted, RATIOS[0], MAX_MARK)
        width = check.tolerance[known, g] / predicted
        ax.fill_between(x, 1 - width, 1 + width, facecolor=(color, 0.13), edgecolor=(color, 0.5))
        ax.plot(x, ratio, "o", color=color, markersize=4, clip_on=False, label=name)
        outside.extend(np.column_stack([x, ratio])[abs(check.deviations[known, g]) > 1])
    if outside:
        ring: dict[str, Any] = {
            "color": style.INK,
            "fillstyle": "none",
            "markersize": 9,
            "clip_on": False,
        }
        ax.plot(*np.transpose(outside), "o", label="outside", **ring)
    style.legend(ax, loc="upper center", ncols=2, fontsize=8, borderaxespad=0)
    return panel
