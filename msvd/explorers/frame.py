"""What all explorers share: controls above panels, which are redrawn when the controls move."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import ipywidgets
from IPython.display import DisplayHandle, display
from matplotlib import style as sheets

from msvd._utils.parallel import one_thread
from msvd.explorers.panel import Panel
from msvd.explorers.screen import Screen


class Scene(NamedTuple):
    """What an explorer shows at one setting of its controls."""

    heading: str
    caption: str
    panels: Sequence[Panel]


class Explorer(ipywidgets.VBox):
    """Controls and the panels that they steer.

    A saved notebook keeps the words and pictures as they last were, and says how to get the
    controls back.

    Parameters
    ----------
    name : str
        What the explorer is called where only text can be shown.
    controls : dict of str to widget
        Sliders and boxes, by name.
    draw : function
        Takes the controls' values by name, and returns a heading, a caption and the panels.

    Attributes
    ----------
    controls : dict
        The controls by name. Set ``controls["k"].value`` to move one from code.
    heading, caption : str
        The two lines above the panels.
    panels : sequence
        Each has its matplotlib Axes as `ax`, and `png()` gives it as a PNG file.

    Examples
    --------
    >>> from msvd.explorers import random_matrix_lab
    >>> random_matrix_lab(n=50, D=20)
    Random-matrix laboratory: run this cell in Jupyter for the controls (n, D, strength, seed)
    """

    def __init__(self, name: str, controls: dict[str, Any], draw: Callable[..., Scene]) -> None:
        self.name, self.controls, self._draw = name, controls, draw
        self._start, self._paused = self._values(), False
        self._stills: list[DisplayHandle] = []
        self._screen = Screen()
        self._screen.on_msg(self._clicked)
        reset = ipywidgets.Button(description="Reset", icon="undo", layout={"width": "auto"})
        reset.on_click(lambda _: self.reset())
        row = ipywidgets.HBox([*controls.values(), reset], layout={"flex_flow": "row wrap"})
        super().__init__([row, self._screen])
        self.add_class("msvd-explorer")
        self._redraw()
        for control in controls.values():
            control.observe(self._redraw, "value")

    def reset(self) -> None:
        """Put every control back where it started.

        Examples
        --------
        >>> from msvd.explorers import random_matrix_lab
        >>> lab = random_matrix_lab(n=50, D=20)
        >>> lab.controls["n"].value = 100
        >>> lab.reset()
        >>> lab.controls["n"].value
        50
        """
        with self._one_redraw():
            self._restore()

    def _restore(self) -> None:
        for name, value in self._start.items():
            self.controls[name].value = value

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    @contextmanager
    def _one_redraw(self) -> Iterator[None]:
        """A context for moving several controls, at whose end the panels are redrawn."""
        self._paused = True
        try:
            yield
        finally:
            self._paused = False
        self._redraw()

    def _redraw(self, change: Any = None) -> None:
        if self._paused:
            return
        screen = self._screen
        screen.busy = True
        with screen.hold_sync(), sheets.context("default"), one_thread():
            screen.busy = False  # held back, and sent together with the new pictures
            # A browser shows no error from a slider, so these words stay if the drawing fails.
            screen.caption = "This setting could not be drawn; the pictures are of the one before."
            self.heading, self.caption, self.panels = self._draw(**self._values())
            screen.panels = [
                {"png": panel.png(), "title": panel.title, "clickable": bool(panel.on_click)}
                for panel in self.panels
            ]
            screen.heading, screen.caption = self.heading, self.caption
        for still in self._stills:
            still.update(self._still(), raw=True)

    def _clicked(self, screen: Screen, click: dict[str, Any], buffers: Any) -> None:
        self.panels[click["panel"]].click(click["across"], click["down"])

    def _still(self) -> dict[str, str]:
        return {"text/html": self._screen.still(), "text/plain": repr(self)}

    def _ipython_display_(self) -> None:
        self._stills.append(display(self._still(), raw=True, display_id=True))
        display(self._repr_mimebundle_() | {"text/plain": ""}, raw=True)

    def __repr__(self) -> str:
        return (
            f"{self.name}: run this cell in Jupyter for the controls ({', '.join(self.controls)})"
        )


def laboratory(name: str, controls: dict[str, Any], experiment: Callable[..., Scene]) -> Explorer:
    """An explorer that calls `experiment` with its controls' values and a seed, to sample anew."""
    return Explorer(name, controls | {"seed": slider("seed", 0, range(20))}, experiment)


def slider(label: str, start: float, stops: Iterable[float]) -> Any:
    """A slider over `stops` and `start` that acts on release, since each move draws a sample."""
    stops = sorted(stops)
    if not stops[0] <= start <= stops[-1]:
        raise ValueError(f"{label} must lie between {stops[0]} and {stops[-1]}, not {start}.")
    return ipywidgets.SelectionSlider(
        options=[(f"{stop:g}", stop) for stop in sorted({*stops, start})],
        value=start,
        description=label,
        continuous_update=False,
    )
