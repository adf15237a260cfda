import pytest

import msvd
from msvd import explorers
from msvd.explorers.frame import Explorer, Scene, slider

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

EXPLORERS = {
    "explore": lambda: msvd.explore(msvd.datasets.s_shape(400, D=6, sigma=0.01), rows=[3, 9]),
    "sphere": lambda: explorers.sphere_lab(n=500, D=5),
    "curvature": lambda: explorers.curvature_lab(n=1000),
    "random matrix": lambda: explorers.random_matrix_lab(n=200, D=50),
}


def pictures(explorer):
    return [panel["png"] for panel in explorer._screen.panels]


def frames(explorer):
    axes = [panel.ax for panel in explorer.panels]
    return [(ax.get_xlim(), ax.get_ylim(), ax.get_position().bounds) for ax in axes]


@pytest.mark.parametrize("name", EXPLORERS)
def test_every_control_changes_the_picture_within_still_axes_and_reset_undoes_it(name):
    explorer = EXPLORERS[name]()
    opening, frame = (explorer.caption, pictures(explorer)), frames(explorer)
    for label, control in explorer.controls.items():
        before = pictures(explorer)
        if isinstance(control.value, bool):
            control.value = not control.value
        else:
            control.index = (control.index + 1) % len(control.options)
            assert frames(explorer) == frame, label
        assert pictures(explorer) != before, label
    explorer.reset()
    assert (explorer.caption, pictures(explorer)) == opening


def test_the_busy_sign_lasts_as_long_as_the_work_even_if_that_fails():
    sent = []

    def draw(a, b):
        sent.append(f"draw {a} {b}")
        return Scene("", f"{1 / a}", [])

    explorer = Explorer("Toy", {name: slider(name, 1, [0, 1, 2]) for name in "ab"}, draw)
    explorer._screen._send = lambda message, buffers: sent.append(message["state"].get("busy"))
    explorer.controls["b"].value = 2
    with pytest.raises(ZeroDivisionError):
        explorer.controls["a"].value = 0
    assert "could not be drawn" in explorer._screen.caption
    explorer.reset()
    assert sent[1:] == [
        *(True, "draw 1 2", False),
        *(True, "draw 0 2", False),
        *(True, "draw 1 1", False),
    ]
