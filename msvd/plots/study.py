"""The dimensions of several clouds, side by side."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from msvd.plots import style
from msvd.results import Estimate

MOST_TICKS = 16
MAX_LEVEL_TEXT = 50  # characters in all the names on the axis; longer ones are slanted
LONGEST_NAME = 24  # characters; of a longer name the end is kept, where layers' names differ
COLORS = (style.TANGENT, style.CURVATURE, *style.CATEGORIES[2:])


def plot_study(
    study: Mapping[Any, Estimate], *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the fractional dimension of each cloud, with bars of two standard errors.

    Parameters
    ----------
    study : Study, or dict of name to Estimate
        Names that are all numbers are positions on the axis; others are evenly spaced, in order.
    label : str, optional
        A name for this curve, to tell it from others on the same Axes. Without one, the whole
        numbers are drawn too, each in its 95% interval.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import msvd
    >>> study = msvd.estimate_many({f"S^{k}": msvd.datasets.sphere(k, 300) for k in (1, 2)})
    >>> [name.get_text() for name in plot_study(study).get_xticklabels()]
    ['S^1', 'S^2']
    """
    ax, names = style.axes(ax), list(study)
    numeric = all(isinstance(name, Real) and not isinstance(name, bool) for name in names)
    x = np.array(names, dtype=float) if numeric else np.arange(len(names), dtype=float)
    order = np.argsort(x)
    x, results = x[order], [study[names[i]] for i in order]
    values, errors = np.array([(r.fractional_dimension, r.standard_error) for r in results]).T
    color = COLORS[len(ax.containers) % len(COLORS)]
    # A dollar sign would start a formula, and a legend skips a label that starts with "_".
    text = "fractional, with 2 errors" if label is None else str(label).replace("$", r"\$")
    text = " " + text if text.startswith("_") else text
    look: dict[str, Any] = {"fmt": "o-", "color": color, "ms": 4, "lw": 1.2, "capsize": 3}
    ax.errorbar(x, values, 2 * errors, label=text, **look)[0].sticky_edges.y.append(0)
    if label is None:
        ends = [[(place, k) for k in r.interval] for place, r in zip(x, results, strict=True)]
        intervals = LineCollection(ends, color=style.NOISE, alpha=0.3, lw=7, zorder=0)
        ax.add_collection(intervals, autolim=False)  # a wide one must not flatten the curve
        whole = [r.dimension for r in results]
        ax.plot(
            x, whole, "_", color=style.ink(ax), ms=11, label="whole number, in its 95% interval"
        )
    if not numeric:
        _name_ticks(ax, names)
    elif (x == x.round()).all():
        ax.locator_params("x", integer=True)
    ax.set_ylabel("dimension")
    ax.update_datalim([(x[0], 0)])
    ax.margins(y=0.2)  # room for the legend; the axis still starts at 0, which is sticky
    style.legend(ax)
    return ax


def _name_ticks(ax: Axes, names: list[Any]) -> None:
    ticks = range(0, len(names), -(len(names) // -MOST_TICKS))
    texts = [str(names[i]) for i in ticks]
    texts = [t if len(t) <= LONGEST_NAME else "..." + t[3 - LONGEST_NAME :] for t in texts]
    crowded = len(texts) * max(map(len, texts)) > MAX_LEVEL_TEXT
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(ticks, texts, parse_math=False, usetex=False, **(slant if crowded else {}))
