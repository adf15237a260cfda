"""One picture of an explorer."""

import io
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from msvd.plots import style

WIDTH, HEIGHT, DPI = 440, 300, 100  # pixels: two fit side by side in a notebook on a laptop
MARGINS = {"left": 0.15, "right": 0.97, "bottom": 0.16, "top": 0.9}  # fixed, so nothing jumps


class Panel:
    """One Axes outside pyplot.

    Attributes
    ----------
    title : str
    ax : Axes
    on_click : function or None
        Is given the x and y of a click inside the Axes, in the units of its data.
    """

    def __init__(self, title: str, **options: Any) -> None:
        figure = Figure(figsize=(WIDTH / DPI, HEIGHT / DPI), dpi=DPI)
        figure.subplots_adjust(**MARGINS)
        self._canvas = FigureCanvasAgg(figure)
        self._moving: Sequence[Artist] = ()
        self._background: Any = None
        self.title, self.ax = title, style.axes(figure.add_subplot(**options))
        self.ax.set_title(title, fontsize="medium")
        self.on_click: Callable[[float, float], None] | None = None

    def animate(self, *artists: Artist) -> None:
        """Say that only these artists will change, so that all else need be drawn only once."""
        self._moving = artists
        for artist in artists:
            artist.set_animated(True)

    def click(self, across: float, down: float) -> None:
        """Pass on a click, given as shares of the picture's width and height."""
        pixel = across * WIDTH, (1 - down) * HEIGHT
        if self.on_click and self.ax.bbox.contains(*pixel):
            self.on_click(*self.ax.transData.inverted().transform(pixel))

    def png(self) -> bytes:
        """The panel as it is now, as a PNG file. Its ground is white, whatever the page's is."""
        canvas = self._canvas
        if self._background is None:
            canvas.draw()
            self._background = canvas.copy_from_bbox(canvas.figure.bbox)
        canvas.restore_region(self._background)
        for artist in self._moving:
            self.ax.draw_artist(artist)
        picture = Image.frombuffer("RGBA", (WIDTH, HEIGHT), canvas.buffer_rgba())
        buffer = io.BytesIO()
        picture.convert("RGB").save(buffer, "png", compress_level=1)  # speed matters more than size
        return buffer.getvalue()
