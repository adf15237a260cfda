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
    "manifold_series": ([sp.cos(x), sp.sin(x), y, x * y], [x, y], [0, 1]),
    "implicit_series": ([x**2 + y**2 - 25], [x, y], [3, 4]),
    "frenet_series": ([1, 2, 3],),
    "corner_series": (),
    "crossing_series": ([2, 1], [1]),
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


def test_symbols_are_matched_by_name_and_unknown_ones_refused():
    series = theory.sphere_series()
    assert series.at({sp.Symbol("k"): 2, "R": 1}) == series.at({k: 2, R: 1})
    for values, message in [
        ({"K": 2}, "symbols are: R, k"),
        ({"r": 1}, "subs"),
        ({R: -1}, "positive"),
    ]:
        with pytest.raises(ValueError, match=message):
            series.at(values)


def test_a_value_that_is_not_generic_is_refused():
    a = sp.Symbol("a")
    with pytest.raises(ValueError, match="generic"):
        theory.manifold_series([a * sp.cos(x), a * sp.sin(x)], [x]).at({a: 0})


@pytest.mark.parametrize("name", DERIVATIONS)
def test_latex_is_fit_for_a_paper(name):
    derivation = getattr(theory, name)(*DERIVATIONS[name])
    for shown in (derivation, derivation.steps):
        text = sp.latex(shown)
        assert text.startswith(r"\begin{aligned}")
        assert text.count("&=") == len(shown)
        assert not re.search(r"mathtt|Dummy|\*\*|\$\$", text)
    for step in derivation.steps:
        assert rf"\text{{{step.label}:}}" in text
        assert not re.search(r"[_^&%#]", re.sub(r"\$.*?\$", "", step.label))
        assert "&" not in re.sub(r"\\begin\{matrix\}.*\\end\{matrix\}", "", sp.latex(step))


@pytest.mark.parametrize(
    "derive",
    [
        lambda a: theory.patch_series([a * x**2], [x]),
        lambda a: theory.manifold_series([x, a * x**2], [x], [0]),
        lambda a: theory.curve_series(a, order=4),
        lambda a: theory.circle_exact(R=a),
        lambda a: theory.sphere_exact(R=a),
        lambda a: theory.hypersurface_series([a]),
    ],
    ids=["patch", "manifold", "curve", "circle", "sphere", "hypersurface"],
)
def test_a_users_symbol_never_meets_one_of_the_working(derive):
    def values(derivation):
        return sp.Matrix(derivation).subs({k: 2, r: 1}).evalf(8)

    known = values(derive(3))
    for name in ["rho", "s", "l", "theta", "theta_0", "u_1", "z", "Q_1", "x_1"]:
        own = derive(sp.Symbol(name, positive=True))
        symbols = set().union(*(step.value.atoms(sp.Symbol) for step in own.steps))
        assert [symbol.name for symbol in symbols].count(name) == 1, name
        assert values(own.at({name: 3})) == known, name


def test_two_symbols_of_one_name_are_refused():
    with pytest.raises(ValueError, match="two different symbols called k"):
        theory.sphere_series(R=sp.Symbol("k"))


@pytest.mark.parametrize(
    "derive",
    [
        theory.sphere_series,
        theory.circle_series,
        theory.hypersurface_formula,
        lambda order: theory.saddle_series(1, order),
        lambda order: theory.hypersurface_series([1], order),
        lambda order: theory.curve_series(order=order),
        lambda order: theory.patch_series([sp.sin(x) ** 2], [x], order),
        lambda order: theory.implicit_series([y - x**2], [x, y], [0, 0], order),
        lambda order: theory.sphere_moment([order]),
    ],
)
def test_a_huge_order_is_refused(derive):
    with pytest.raises(ValueError, match="at most"):
        derive(1000)
