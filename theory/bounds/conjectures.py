"""A bound of your own, stated in a few lines."""

import numbers
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from msvd._utils.checks import check_count, check_flag, within
from theory.bounds.design import cases, one_at_a_time
from theory.bounds.rates import Rate
from theory.bounds.rules import Always, Mean, Near, Rule, Tail
from theory.bounds.statement import CONJECTURE, MAX_DRAWS, Formula, Statement, needed


def conjecture(
    experiment: Formula,
    bound: Formula,
    values: Mapping[str, float | Sequence[float]],
    *,
    kind: Literal["bound", "always", "rate", "equal"] = "bound",
    failure: Formula | float | None = None,
    lower: bool = False,
    requires: Formula | None = None,
    draws: int = 400,
    title: str = "A bound",
) -> Statement:
    """State a bound of your own, which can then be checked like those of the papers.

    Parameters
    ----------
    experiment : callable
        Takes a `numpy.random.Generator`, then the parameters that it names, and returns one draw
        of the left-hand side.
    bound : callable
        Takes the parameters that it names, and returns the right-hand side.
    values : mapping
        A number or a list for each parameter. Each list is swept in turn, with the others at their
        middle values. A list of ints is a count, which cannot fall below 1.
    kind : {"bound", "always", "rate", "equal"}, default "bound"
        What is claimed: that the mean obeys the bound; that every draw does; that the mean does up
        to a constant factor; or that the mean equals it.
    failure : callable or float, optional
        The probability with which a draw may break the bound. A "bound" or a "rate" is then about
        that quantile, and not the mean.
    lower : bool, default False
        Whether the bound is from below.
    requires : callable, optional
        The hypotheses: takes parameters, and says whether they are allowed. A rate is tested
        towards both 0 and infinity unless this rules one out.
    draws : int, default 400
        The draws for each case.
    title : str
        What the report and the plot are headed with.

    Returns
    -------
    Statement

    Examples
    --------
    >>> guess = conjecture(
    ...     lambda rng, n, theta: abs(rng.uniform(-theta, theta, n).mean()),
    ...     lambda n, theta: theta / n**0.5,
    ...     {"n": [10, 100, 1000], "theta": [0.1, 1.0, 10.0]}, kind="rate")
    >>> guess.check().verdict
    'sharp'
    """
    check_flag(lower, "lower")
    rule = _rule(kind, failure)
    columns = _columns(values)
    stated = failure if failure is None or callable(failure) else lambda: failure
    functions = {"experiment": experiment, "bound": bound, "failure": stated, "requires": requires}
    for role, function in functions.items():
        missing = function and needed(function, skip=role == "experiment") - columns.keys()
        if missing:
            raise TypeError(f"{role} needs {', '.join(sorted(missing))}, which values lacks.")

    base = {name: column[len(column) // 2] for name, column in columns.items()}
    sweeps = one_at_a_time(base, **{name: c for name, c in columns.items() if len(c) > 1})
    # The base case comes first, since lists that are passed to `check` start from the first case.
    sweeps = tuple(sweep._replace(cases=(base, *sweep.cases)) for sweep in sweeps)
    counts = frozenset(
        name
        for name, column in columns.items()
        if all(isinstance(value, numbers.Integral) and value >= 1 for value in column)
    )
    return Statement(
        name="conjecture",
        source=CONJECTURE,
        title=title,
        latex="",
        hypotheses="",
        formula=bound,
        lower=lower,
        failure=stated,
        requires={"its hypotheses": requires} if requires else {},
        experiment=experiment,
        cases=cases(**base),
        sweeps=sweeps,
        draws=check_count(draws, "draws", least=2, most=MAX_DRAWS),
        rule=rule,
        validate=partial(_validate, counts),
        counts=counts,
    )


def _rule(kind: str, failure: Formula | float | None) -> Rule:
    rules: dict[str, Rule] = {"bound": Mean(), "always": Always(), "rate": Rate(), "equal": Near()}
    if kind not in rules:
        raise ValueError(f"kind must be one of {', '.join(map(repr, rules))}, not {kind!r}.")
    if failure is not None and kind in ("always", "equal"):
        raise ValueError(f"A failure probability needs kind='bound' or 'rate', not {kind!r}.")
    return Tail() if failure is not None and kind == "bound" else rules[kind]


def _columns(values: Mapping[str, Any]) -> dict[str, list[float]]:
    """Each parameter's distinct values, in increasing order."""
    if not isinstance(values, Mapping) or not values:
        raise TypeError(f"values must be a dict such as {{'n': [10, 100]}}, not {values!r}.")
    for name, column in values.items():
        if within(name, column).ndim > 1 or not np.size(column):
            raise ValueError(f"{name} must be a number or a flat list of some; got {column!r}.")
    return {name: np.unique(column).tolist() for name, column in values.items()}


def _validate(counts: frozenset[str], name: str, value: Any) -> Any:
    """A plain number for a number, so that a formula may use `math`."""
    array = within(name, value, at_least=1) if name in counts else within(name, value)
    if name in counts and (array % 1).any():
        raise ValueError(f"{name} was stated with ints, so it is a count; state it with floats.")
    return array if array.ndim else (int if name in counts else float)(array)
