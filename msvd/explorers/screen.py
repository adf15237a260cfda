"""An explorer's words and pictures on the page: live, and as they are saved with a notebook."""

import base64
from html import escape
from pathlib import Path

import anywidget
import traitlets

from msvd.explorers.panel import WIDTH
from msvd.plots.cards import PLAIN_TEXT

HOW_TO_REVIVE = "This is a saved picture. For the controls, run this cell and those above it."

# A saved widget is only a reference into a kernel, and once that has gone JupyterLab shows an error
# in its place, whatever else the output holds. So the still is an output of its own, just before
# the widget's, and these rules show one of the two. They must be saved too, so they go with it.
STILL_OR_LIVE = """<style>
.jp-OutputArea-child:has(.msvd-still):has(+ * .msvd-explorer),
.jp-OutputArea-child:has(.msvd-still) + :not(:has(.msvd-explorer)) { display: none; }
</style>"""


class Screen(anywidget.AnyWidget):
    """Text over pictures that wrap. A click arrives as the message {panel, across, down}."""

    _esm = Path(__file__).with_suffix(".js").read_text()
    _css = Path(__file__).with_suffix(".css").read_text()

    heading = traitlets.Unicode().tag(sync=True)
    caption = traitlets.Unicode().tag(sync=True)
    busy = traitlets.Bool().tag(sync=True)
    # Each has a "png", a "title", and whether it is "clickable".
    panels = traitlets.List(traitlets.Dict()).tag(sync=True)

    def still(self) -> str:
        """The same words and pictures as HTML that needs neither a kernel nor a script."""
        pictures = "".join(
            f'<img alt="{escape(panel["title"])}" style="display:inline-block;width:49%;'
            f'min-width:320px;max-width:{WIDTH}px;margin:0 4px 4px 0" '
            f'src="data:image/png;base64,{base64.b64encode(panel["png"]).decode()}">'
            for panel in self.panels
        )
        return (
            f'{STILL_OR_LIVE}<div class="msvd-still {PLAIN_TEXT}">'
            f"<div><em>{HOW_TO_REVIVE}</em></div><div><b>{escape(self.heading)}</b></div>"
            f"<div>{escape(self.caption)}</div>"
            f'<div style="max-width:{2 * WIDTH + 20}px">{pictures}</div></div>'
        )
