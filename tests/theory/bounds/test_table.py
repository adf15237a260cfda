"""Every statement passes its check, and every check can fail."""

from functools import cache

import numpy as np
import pytest

from theory import bounds
from theory.bounds.rules import Evidence, Near, Quantile, Rate

FITTED = [s for s in bounds.STATEMENTS if isinstance(s.rule, Rate)]
EXPLICIT = [s for s in bounds.STATEMENTS if s not in FITTED]

# A plausible but false rate for each fitted statement, as a factor on the true one.
WRONG_RATES = {
    "model_covariance": lambda m, **_: m**-0.5,
    "model_sample_size": lambda k, **_: 1 / k,
    "model_scales": lambda D, **_: D**-0.5,
    "recentering": lambda D, **_: D**-0.5,
    "main_theorem": lambda R, **_: R,
    "many_points": lambda k, **_: k**-0.5,
    "many_dimensions": lambda D, **_: 1 / D,
    "many_of_both": lambda D, **_: D**-0.5,
    "subgaussian_sum": lambda a_norm, **_: 1 / a_norm,
    "subexponential_sum": lambda a_norm, **_: 1 / a_norm,
    "mean_subgaussian": lambda D, **_: D**-0.5,
    "subgaussian_product": lambda d, **_: d**-0.25,
    "covariance_far_tail": lambda K, **_: 1 / K,
}


def too_fast_in_n(n, **_):
    return n**-0.5


def each(statements):
    return pytest.mark.parametrize("statement", statements, ids=lambda s: s.name)


@cache
def default_check(statement):
    return statement.check()


def holds_if_scaled(statement, factors):
    """Judge the default check's draws against its bounds times the factors."""
    check = default_check(statement)
    values = np.array([statement.bound(**case) for case in check.cases]) * factors
    failures = statement.failure and np.array(
        [statement.failure_probability(**case) for case in check.cases]
    )
    return statement.rule.judge(Evidence(check.samples, values, failures, check.lower)).passed.all()


@each(bounds.STATEMENTS)
def test_holds(statement):
    check = default_check(statement)
    assert check.holds, check
    assert np.isfinite(check.samples).all()
    assert (check.constant is not None) == (statement in FITTED) == ("fitted" in check.method)


@each(EXPLICIT)
def test_rejects_a_bound_tightened_past_its_slack(statement):
    assert holds_if_scaled(statement, 1)
    if isinstance(statement.rule, Near | Quantile):
        assert not holds_if_scaled(statement, 0.85)
        assert not holds_if_scaled(statement, 1.15)
    else:
        factor = 1.6 * default_check(statement).slack.min()
        assert not holds_if_scaled(statement, factor if statement.lower else 1 / factor)


@each(FITTED)
def test_rejects_a_wrong_rate(statement):
    factor = WRONG_RATES.get(statement.name, too_fast_in_n)
    assert holds_if_scaled(statement, 1)
    assert not holds_if_scaled(statement, [factor(**case) for case in statement.cases])


@each(FITTED)
def test_the_rate_is_close_to_the_one_observed(statement):
    exponent = default_check(statement).exponent
    if statement is bounds.many_of_both:  # its prediction is that nothing changes
        assert exponent is None
    else:
        assert 0.55 < exponent < 1.35


@each([s for s in bounds.STATEMENTS if s.printed])
def test_rejects_the_printed_form(statement):
    assert not statement.printed.check().holds
    assert statement.printed.latex != statement.latex
    assert statement.printed.source.endswith("as printed")


@each([s for s in bounds.STATEMENTS if "sharpened" in s.source and s.failure is None])
def test_sharpened_bounds_are_attained(statement):
    assert 1 - 1e-9 <= default_check(statement).slack.min() < 1.05


@each([s for s in FITTED if s.rule.known])
def test_a_known_constant_caps_the_fit(statement):
    assert not holds_if_scaled(statement, default_check(statement).constant / 2)


@each(bounds.STATEMENTS)
def test_bound_broadcasts(statement):
    columns = {name: [case[name] for case in statement.cases] for name in statement.cases[0]}
    one_by_one = [statement.bound(**case) for case in statement.cases]
    np.testing.assert_allclose(statement.bound(**columns), one_by_one)


def test_the_table_is_complete():
    assert all(getattr(bounds, s.name) is s and s.name in dir(bounds) for s in bounds.STATEMENTS)
    numbered = {
        "Theorem": [3, 4, 11, 31, 33, 36, 39, 40, 41, 42, 44],
        "Proposition": [8, 10, 31, 32, 33, 38, 45, 47],
        "Lemma": [16, 19, 22, 24, 25, 26, 32, 37, 48],
        "Corollary": [12, 13, 14, 34],
        "Example": [23],
    }
    assert all(bounds.find(f"{kind} {i}") for kind, numbers in numbered.items() for i in numbers)
    assert all(s.latex.count("{") == s.latex.count("}") and s.hypotheses for s in bounds.STATEMENTS)
