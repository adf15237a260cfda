"""A bound or a law as an object that can be read, evaluated and put to the test."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from inspect import Parameter, signature
from typing import Any, Literal

import numpy as np

from msvd._utils.checks import check_count, check_seed, plain
from msvd._utils.types import Bools, Floats, Seed
from theory.bounds import design, parameters
from theory.bounds.design import Case, Sweep
from theory.bounds.rates import Rate, rays_of
from theory.bounds.report import Check
from theory.bounds.rules import Evidence, Rule

Formula = Callable[..., Any]

MAX_DRAWS = 100_000  # more would take minutes
# To keep a draw within memory, a size that the user asks for may be up to 4 times the statement's
# largest default, or up to 500 if that is more.
MAX_GROWTH, ALWAYS_ALLOWED = 4, 500
MIN_FAILURE = 1e-300  # the rarest tail that is computed exactly; floats end soon after
CONJECTURE = "Your conjecture"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Statement:
    """One bound or law, in its right form. To state your own, use `conjecture`.

    Attributes
    ----------
    name, source, title : str
        Its name in `theory.bounds`, its place in the literature, and what it is about.
    latex, hypotheses : str
        The statement, and what it assumes.
    formula : callable
        The right-hand side, unguarded; `bound` is the same with its domain checked.
    lower : bool
        Whether the formula bounds from below.
    failure : callable or None
        The probability with which the bound may fail; see `failure_probability`.
    requires, experiment_requires : mapping
        Conditions on the parameters, each as text and as a predicate: the statement's own, and
        those that only the simulation needs.
    experiment : callable or None
        Takes a generator and parameters, and returns one draw of the left-hand side.
    exact : callable or None
        Takes the failure probability and parameters, and returns the quantile that the bound
        speaks of (or the mean), or None for a case that must be simulated.
    cases, sweeps : tuple
        The parameters that `check` tries by default. A rate has sweeps, which supply its cases.
    draws : int
        The draws for each case.
    rule : Rule
        How the draws are compared with the formula.
    validate : callable
        Takes a parameter's name and value, and returns the value if it is in its domain.
    counts : frozenset of str
        The parameters that are whole numbers from 1 up.
    spare : str
        A part of the formula that no case needs. The check vouches for the bound, not that part.
    untested : str
        A claim that the check cannot reach. The statement can then be refuted, but never holds.
    as_printed : mapping
        The fields that differ in the printed text, where that is wrong; see `printed`.
    fault : {"misprint", "edge case", "false claim"} or None
        For a printed form, how grave its error is.

    Examples
    --------
    >>> from theory import bounds
    >>> bounds.last_gap.check().verdict, bounds.last_gap.printed.fault
    ('sharp', 'misprint')
    """

    name: str
    source: str
    title: str
    latex: str
    hypotheses: str
    formula: Formula
    lower: bool = False
    failure: Formula | None = None
    requires: Mapping[str, Formula] = field(default_factory=dict)
    experiment: Formula | None = None
    exact: Formula | None = None
    experiment_requires: Mapping[str, Formula] = field(default_factory=dict)
    cases: tuple[Case, ...] = ()
    sweeps: tuple[Sweep, ...] = ()
    draws: int = 2
    rule: Rule
    validate: Callable[[str, Any], Any] = parameters.checked
    counts: frozenset[str] = parameters.COUNTS
    spare: str = ""
    untested: str = ""
    as_printed: Mapping[str, Any] = field(default_factory=dict)
    fault: Literal["misprint", "edge case", "false claim"] | None = None

    def __post_init__(self) -> None:
        if self.sweeps:
            object.__setattr__(self, "cases", _distinct(self.sweeps))

    @property
    def printed(self) -> "Statement | None":
        """The printed form where that is wrong, so that its check fails; otherwise None."""
        if not self.as_printed:
            return None
        source = f"{self.source}, as printed: {self.as_printed['fault']}"
        return replace(self, source=source, as_printed={}, **self.as_printed)

    def bound(self, **parameters: Any) -> Any:
        """Evaluate the right-hand side, with unspecified constants set to 1.

        Parameters
        ----------
        **parameters : float or array-like
            Those that the formula names. Arrays broadcast.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from theory.bounds import gaussian_singular_values
        >>> gaussian_singular_values.bound(D=25, t=2)
        7.0
        """
        return self._evaluate(self.formula, parameters)

    def failure_probability(self, **parameters: Any) -> Any:
        """The probability, at most 1, with which the bound may fail.

        Parameters
        ----------
        **parameters : float or array-like
            Those that the probability names. Arrays broadcast.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from theory.bounds import gaussian_singular_values
        >>> round(gaussian_singular_values.failure_probability(t=3), 4)
        0.0222
        """
        if self.failure is None:
            raise ValueError(f"{self.name} states no failure probability: {self.rule}")
        return plain(np.asarray(np.clip(self._evaluate(self.failure, parameters), 0, 1)))

    def check(
        self,
        *,
        random_state: Seed = 0,
        draws: int | None = None,
        bound: Formula | None = None,
        **parameters: float | Sequence[float],
    ) -> Check:
        """Measure the left-hand side, and compare it with the right.

        Parameters
        ----------
        random_state : int, Generator or None
            The seed. A case's draws do not depend on the other cases, nor on their order.
        draws : int, optional
            The draws for each case.
        bound : callable, optional
            Your own right-hand side to try instead. It names the parameters that it needs.
        **parameters
            A number replaces that parameter in every case. Lists of one length make new cases,
            whose other parameters come from the first default case. A size may be up to 500, or
            four times the statement's largest default if that is more.

        Returns
        -------
        Check

        Examples
        --------
        >>> from theory.bounds import gaussian_singular_values
        >>> gaussian_singular_values.check(t=[2, 3]).holds
        True
        >>> gaussian_singular_values.check(bound=lambda D: 0.8 * D**0.5).verdict
        'violated'
        """
        if bound is not None:
            name = f"your bound for {self.name}"
            own = replace(self, name=name, source=CONJECTURE, formula=bound, spare="")
            return own._check(parameters, draws, random_state)
        return self._check(parameters, draws, random_state)

    def _check(self, changes: Mapping[str, Any], draws: int | None, seed: Seed) -> Check:
        statement = self._at(changes)
        draws = self.draws if draws is None else draws
        count = check_count(draws, "draws", least=2, most=MAX_DRAWS)
        statement._right_side()  # so that a faulty formula is refused before any simulation
        measured = statement._measure(count, seed)
        check = statement._judge(*measured)
        if not (changes and self.sweeps and check.verdict == "violated"):
            return check
        # A bound may be so loose in the user's cases that it tightens along them and stays true.
        default = self._check({}, None, seed)
        if default.verdict == "violated" or default.constant is None:
            return check
        return statement._judge(*measured, (-1 if self.lower else 1) * np.log(default.constant))

    def _at(self, changes: Mapping[str, Any]) -> "Statement":
        """The statement with the user's changes to its cases, checked and without repeats."""
        self._checked(changes)
        shapes = [*{np.shape(value) for value in changes.values()} - {()}]
        if not shapes:
            groups = self.sweeps or [Sweep("", self.cases)]
            sweeps = [Sweep(name, tuple({**c, **changes} for c in cases)) for name, cases in groups]
            sweeps = [s for s in sweeps if s.parameter not in changes] or sweeps[:1]
        elif len(shapes) == 1 and len(shapes[0]) == 1 and shapes[0] != (0,):
            columns = {**self.cases[0], **changes}
            along = max(columns, key=lambda name: len(np.unique(columns[name])))
            sweeps = [Sweep(along, design.cases(**columns))]
        else:
            raise ValueError("Give each parameter as a number, or as a list; lists of one length.")
        sweeps = [Sweep(name, tuple(map(self._typed, cases))) for name, cases in sweeps]
        table = _distinct(sweeps)
        for name in self.counts & changes.keys():
            limit = max(ALWAYS_ALLOWED, MAX_GROWTH * max(case[name] for case in self.cases))
            check_count(max(case[name] for case in table), f"a simulated {name}", most=limit)
        for case in table:
            _require(f"The simulation of {self.name}", self.experiment_requires, case)
        is_rate = isinstance(self.rule, Rate)
        return replace(self, cases=table, sweeps=tuple(sweeps) if is_rate else ())

    def _typed(self, case: Case) -> Case:
        return {name: (int if name in self.counts else float)(x) for name, x in case.items()}

    def _measure(self, draws: int, random_state: Seed) -> tuple[Floats, Bools]:
        """The (case, draw) values of the left-hand side, and which cases are exact."""
        seed, failures = int(check_seed(random_state).integers(2**63)), self._failures()
        samples, exact = np.empty((len(self.cases), draws)), np.zeros(len(self.cases), dtype=bool)
        for i, case in enumerate(self.cases):
            failure = None if failures is None else failures[i]
            if self.exact and failure is not None and failure < MIN_FAILURE:
                raise ValueError(
                    f"At {case} a failure is too rare to compute: under {MIN_FAILURE}."
                )
            value = self.exact and self.exact(failure, **_arguments(self.exact, case, skip=1))
            if value is not None:
                samples[i], exact[i] = value, True
            elif self.experiment is not None:
                call = partial(self.experiment, **_arguments(self.experiment, case, skip=1))
                rng = np.random.default_rng([seed, zlib.crc32(repr(sorted(case.items())).encode())])
                values = np.array([call(rng) for _ in range(draws)], dtype=float)
                if values.ndim > 1 or np.isnan(values).any():
                    raise ValueError(f"The experiment must return one number, not NaN, at {case}.")
                samples[i] = values
        return samples, exact

    def _judge(self, samples: Floats, exact: Bools, known_shortfall: float = -np.inf) -> Check:
        rays = tuple(rays_of(self.sweeps, self.cases, self._far_bound))
        evidence = Evidence(
            samples, exact, self._right_side(), self._failures(), self.lower, rays, known_shortfall
        )
        with np.errstate(invalid="ignore"):  # an infinite draw has no spread, and refutes any bound
            judgement = self.rule.judge(evidence)
        if judgement.verdict != "violated" and (self.untested or self.spare):
            unsure = self.untested or judgement.verdict == "inconclusive"
            judgement = judgement._replace(verdict="inconclusive" if unsure else "loose")
        return Check(
            name=self.name,
            source=self.source,
            title=self.title,
            method=str(self.rule),
            notes=self._notes(),
            lower=self.lower,
            cases=self.cases,
            samples=samples,
            exact=exact,
            **judgement._asdict(),
        )

    def _notes(self) -> tuple[str, ...]:
        notes = [f"Not tested: {self.untested}."] if self.untested else []
        if self.spare:
            notes.append(f"No case needs {self.spare}.")
        if self.sweeps:
            named = _arguments(self.formula, self.cases[0])
            if fixed := [name for name in named if len({case[name] for case in self.cases}) == 1]:
                notes.append(f"The constant may depend on {', '.join(fixed)}, which did not vary.")
        return tuple(notes)

    def _right_side(self) -> Floats:
        bounds = np.array([self.bound(**case) for case in self.cases])
        if bounds.ndim > 1:
            raise ValueError(f"The bound must be one number; its shape is {bounds.shape[1:]}.")
        if np.isnan(bounds).any():
            raise ValueError(f"The bound is NaN at {self.cases[np.isnan(bounds).argmax()]}.")
        return bounds

    def _far_bound(self, case: Case) -> float | None:
        """The right-hand side at an extreme case, or None if the statement claims nothing there."""
        case = {name: np.floor(x) if name in self.counts else x for name, x in case.items()}
        try:
            vacuous = self.failure is not None and self.failure_probability(**case) == 1
            return None if vacuous else self.bound(**case)
        except ValueError:
            return None
        except ArithmeticError:  # the formula overflows, but the hypotheses hold
            return np.nan

    def _failures(self) -> Floats | None:
        if self.failure is None:
            return None
        failures = np.array([self.failure_probability(**case) for case in self.cases])
        if not (failures < 1).all():
            worst = np.argmax(failures)
            raise ValueError(
                f"{self.name} may fail with probability {failures[worst]:g} at "
                f"{self.cases[worst]}, so there is nothing to check. Choose other parameters."
            )
        return failures

    def _checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        if unknown := values.keys() - self.cases[0].keys():
            raise TypeError(
                f"{self.name} has no parameter {min(unknown)}; it has {', '.join(self.cases[0])}."
            )
        return {name: self.validate(name, value) for name, value in values.items()}

    def _evaluate(self, formula: Formula, values: Mapping[str, Any]) -> Any:
        values = self._checked(values)
        _require(self.name, self.requires, values)
        if missing := needed(formula) - values.keys():
            raise TypeError(f"{self.name} also needs {', '.join(sorted(missing))}.")
        return plain(np.asarray(formula(**_arguments(formula, values)), dtype=float))

    def __repr__(self) -> str:
        return f"<{self.name}: {self.title} ({self.source})>"

    def _repr_markdown_(self) -> str:
        display = f"\n\n$${self.latex}$$" if self.latex else ""
        return f"**{self.title}** ({self.source}). {self.hypotheses}{display}"


@lru_cache(maxsize=1024)
def _signature(function: Formula) -> tuple[Parameter, ...]:
    return tuple(signature(function).parameters.values())


def needed(function: Formula, skip: int = 0) -> set[str]:
    """The names of a function's arguments that have no default, after the first `skip`."""
    return {each.name for each in _signature(function)[skip:] if each.default is each.empty}


def _arguments(function: Formula, values: Mapping[str, Any], skip: int = 0) -> dict[str, Any]:
    """Those of the values that the function names, after its first `skip` arguments."""
    return {p.name: values[p.name] for p in _signature(function)[skip:] if p.name in values}


def _require(who: str, conditions: Mapping[str, Formula], values: Mapping[str, Any]) -> None:
    """Enforce each condition whose parameters are all given."""
    for condition, test in conditions.items():
        given = _arguments(test, values)
        if needed(test) <= given.keys() and not np.all(test(**given)):
            got = ", ".join(f"{name}={np.round(value, 6)}" for name, value in given.items())
            raise ValueError(f"{who} requires {condition}; got {got}.")


def _distinct(sweeps: Sequence[Sweep]) -> tuple[Case, ...]:
    every = [case for sweep in sweeps for case in sweep.cases]
    return tuple(case for i, case in enumerate(every) if case not in every[:i])
