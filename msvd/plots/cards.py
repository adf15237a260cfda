"""The card that a result shows in a notebook: its summary beside its picture."""

import base64
from collections.abc import Callable, Mapping
from html import escape

from matplotlib import style as sheets
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from msvd._utils.display import Summary
from msvd._utils.text import percent
from msvd.plots import style

# These classes keep MathJax from taking the dollar signs in a column's name for a formula.
PLAIN_TEXT = "tex2jax_ignore mathjax_ignore"


def card(
    summary: Summary, plot: Callable[..., Axes], bars: Mapping[str, float] | None = None
) -> str:
    """HTML whose text inherits the page's colours, and whose picture has its own white ground.

    `bars` holds the probability of each dimension, or range of dimensions, that is worth showing.
    """
    with sheets.context("default"):
        figure = Figure(figsize=(5.6, 3.6), layout="constrained")
        ax = plot(ax=figure.add_subplot())
        ax.set_title("")  # the card's own text has the verdict and the reason
        for caption in [text for text in ax.texts if text.get_gid() == "caption"]:
            caption.remove()
        picture = base64.b64encode(style.png(figure)).decode()
    rows = "".join(
        f'<div><span style="opacity:0.7">{escape(name)}</span>&emsp;{escape(value)}</div>'
        for name, value in summary.facts
    )
    rows += "".join(_bar(name, share) for name, share in (bars or {}).items())
    rows += "".join(
        f'<div style="margin-top:0.5em;font-size:0.9em">{escape(note)}</div>'
        for note in summary.notes
    )
    return (
        f'<div class="{PLAIN_TEXT}" '
        'style="display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start;padding:0.3em 1em;'
        f'border-left:4px solid {style.GOOD if summary.good else style.CATEGORIES[0]}">'
        '<div style="flex:1 1 16em;max-width:26em;line-height:1.5">'
        f'<div style="font-size:1.4em;font-weight:600">{escape(summary.verdict)}</div>'
        f'<div style="margin:0.4em 0 0.7em">{escape(summary.reason)}</div>{rows}</div>'
        f'<img alt="The evidence for: {escape(summary.verdict)}" '
        'style="max-width:100%;border-radius:4px" '
        f'src="data:image/png;base64,{picture}"></div>'
    )


def _bar(name: str, share: float) -> str:
    return (
        '<div style="display:flex;align-items:center;gap:0.5em;font-size:0.9em">'
        f'<span style="width:7em;opacity:0.7">k = {escape(name)}</span>'
        f'<span style="width:{9 * share:.1f}em;border-top:0.7em solid {style.TANGENT}"></span>'
        f"{percent(share)}</div>"
    )
