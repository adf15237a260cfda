"""Colours and helpers that all plots share. Theory is drawn as lines, and data as marks."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.figure import Figure

from msvd._utils.text import span

# From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
TANGENT = "#0072B2"
CURVATURE = "#D55E00"
NOISE = "#8C8C8C"
GOOD = "#009E73"  # the good scales
INK = "#222222"  # whatever has no kind: an unsplit spectrum, a cursor, a general law
LIGHT_INK = "#EEEEEE"
COLORS = {"tangent": TANGENT, "curvature": CURVATURE, "noise": NOISE}
# The last three are added, and are light enough for a dark ground too.
CATEGORIES = ("#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#6E5BD0", "#B03A6E", "#999933")

SIZE = (6.4, 4.0)  # inches
# A picture that shows an estimate has the second axis, on which its card's numbers can be read.
SCALE_LABEL = "radius r of the ball, as measured"
CLEAN_SCALE_LABEL = "scale (radius with the noise taken out)"
SSV_LABEL = "squared singular value (SSV)"


def axes(ax: Axes | None = None, **options: Any) -> Axes:
    """`ax`, or the Axes of a new pyplot figure, without the top and right edges of its frame."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=SIZE, layout="constrained").add_subplot(**options)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def ink(ax: Axes) -> str:
    """`INK`, or its light counterpart on dark Axes such as those of the style "dark_background"."""
    *ground, opacity = to_rgba(ax.get_facecolor())
    # Through transparent Axes the page shows, and the user has matched the labels' colour to it.
    brightness = np.mean(ground) if opacity else 1 - np.mean(to_rgb(ax.xaxis.label.get_color()))
    return LIGHT_INK if brightness < 0.5 else INK


def legend(ax: Axes, **options: Any) -> None:
    """A small legend that lets the data show through."""
    ax.legend(**{"fontsize": "small", "framealpha": 0.85, "edgecolor": "none", **options})


def shade_scales(ax: Axes, low: float, high: float, label: str | None = None) -> None:
    """Shade a range of scales, by default as the good ones; its edges keep a single one visible."""
    label = f"good scales: {span(low, high)}" if label is None else label
    ax.axvspan(low, high, facecolor=(GOOD, 0.1), edgecolor=(GOOD, 0.45), zorder=0, label=label)


def log_scales(ax: Axes, radii: Any) -> None:
    """Make the scale axis logarithmic, with plain numbers however little it spans."""
    ax.set_xscale("log")
    decades = np.log10(np.max(radii) / np.min(radii))
    steps = (1,) if decades > 2.5 else (1, 2, 5)
    even = ticker.MaxNLocator(8, steps=(1, 2, 5, 10))
    locator = ticker.LogLocator(subs=steps) if decades > 0.8 else even
    ax.xaxis.set(major_locator=locator, minor_locator=ticker.NullLocator())
    ax.xaxis.set_major_formatter("{x:g}")


def name_coordinates(ax: Axes, names: Sequence[str]) -> None:
    """Label the two or three axes of a picture of a cloud, and give them one scale."""
    for axis, name in zip("xyz" if ax.name == "3d" else "xy", names, strict=False):
        getattr(ax, f"{axis}axis").set(label_text=name, major_locator=ticker.MaxNLocator(3))
    if ax.name == "3d":  # leave room for the labels of an axis along which the cloud is flat
        limits = np.array([getattr(ax, f"get_{axis}lim")() for axis in "xyz"])
        half = np.ptp(limits, axis=1) / 2
        for axis, middle, reach in zip(
            "xyz", limits.mean(axis=1), half.clip(half.max() / 3), strict=True
        ):
            getattr(ax, f"set_{axis}lim")(middle - reach, middle + reach)
    ax.set_aspect("equal", adjustable="box" if ax.name == "3d" else "datalim")


def png(figure: Figure) -> bytes:
    """The figure as a PNG file."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None})
    return buffer.getvalue()
