import pickle
import re

import pytest
import sympy as sp

import theory
from theory import R, k, r

x, y = sp.symbols("x y")
DERIVATIONS = {
    "uniform_moments": ([2, 4],),
    "circle_exact": (),
    "circle_series": (),
    "curve_series": (1, 2),
    "sphere_exact": (),
    "sphere_series": (8,),
    "hypersurface_formula": (),
    "hypersurface_series": ([1, 2],),
    "saddle_series": (1,),
    "patch_series": ([x * y + x**3], [x, y]),
}


@pytest.mark.parametrize("name", DERIVATIONS)
def test_each_derivation_shows_labelled_steps_that_end_in_its_results(name):
    derivation = getattr(theory, name)(*DERIVATIONS[name])
    steps = derivation.steps
    assert len(steps) >= len(derivation) + 3
    assert all(step.label and isinstance(step.expression, sp.Eq) for step in steps)
    assert tuple(step.expression.rhs for step in steps[-len(derivation) :]) == derivation

    markdown = steps._repr_markdown_()
    assert "Dummy" not in markdown
    assert markdown.count("$$") == 2 * len(steps)
    assert markdown.count("{") == markdown.count("}")
    assert markdown.count(r"\left") == markdown.count(r"\right")


def test_a_series_is_typeset_by_rising_powers_with_its_remainder():
    latex = theory.sphere_series(order=8).results[0]._repr_markdown_()
    assert re.findall(r"r\^\{(\d+)\}", latex) == ["2", "4", "6", "8", "10"]
    assert "O(r^{10})" in latex
    assert r"\\" in latex


def test_values_go_into_every_step():
    derivation = theory.sphere_series().at({k: 2, R: 1})
    assert derivation == (r**2 / 4 - r**4 / 24, r**4 / 48)
    assert not any(step.value.has(k, R) for step in derivation.steps)
    with pytest.raises(ValueError, match="subs"):
        derivation.at({r: 1})


def test_evalf_rounds_the_coefficients_only():
    assert (
        str(theory.circle_series(order=4, R=1).evalf(3))
        == "(-0.0389*r**4 + 0.333*r**2, 0.0222*r**4)"
    )


def test_a_derivation_survives_pickling():
    derivation = theory.sphere_series()
    copy = pickle.loads(pickle.dumps(derivation))
    assert (copy, copy.steps) == (derivation, derivation.steps)
