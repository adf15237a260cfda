"""How to test a bound that holds "for some constant".

Any finite experiment obeys such a bound, with a large enough constant. What can fail is the rate:
the left-hand side must not outgrow the right as a parameter goes to a limit that the hypotheses
allow. So each sweep is followed towards each such limit, and the two exponents are compared.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from msvd._utils.types import Bools, Floats, Ints
from theory.bounds.design import Case, Sweep
from theory.bounds.rules import RELATIVE_ROUNDING, Evidence, Judgement, Verdict

# Each of these four is an excess of the observed exponent over the bound's.
MIN_VIOLATION = 0.1  # lower-order terms alone bend a fit by less
MIN_SUSPICION = 0.05  # a missing logarithm looks like this much, so it keeps a rate from holding
MAX_LASTING_EXCESS = 0.15  # a rate holds only if the data rule out more, in the limit,
MAX_LOCAL_EXCESS = 0.25  # and rule out more than this over the cases themselves
MAX_SLOWING = 0.5  # an excess that loses a larger share of itself along the fit may be dying out
# To refute a rate, other cases must need this many times the constant that the default cases need.
MIN_GROWTH = 2
ERRORS_TO_REFUTE = 3  # standard errors
ERRORS_TO_CONFIRM = 2
MIN_CASES = 3  # the fewest cases to which an exponent is fitted
MIN_RANGE = 4  # the factor by which the parameter must vary in a fit
CONTINUATION = 1e6  # a sweep is continued by this factor to see whether the hypotheses end it

WORST_FIRST: tuple[Verdict, ...] = ("violated", "inconclusive", "loose", "sharp")


class Ray(NamedTuple):
    """The cases at one end of a sweep, in order towards that end.

    `direction` is 1 towards infinity, -1 towards 0, and 0 if the hypotheses allow neither.
    `far_exponent` is that of the formula far beyond the last case, or NaN.
    """

    label: str
    parameter: str
    direction: int
    rows: Ints
    values: Floats
    far_exponent: float


@dataclass(frozen=True)
class Trend:
    """The power with which both sides of a bound follow one parameter towards a limit.

    Attributes
    ----------
    label : str
        The parameter, its limit, and any parameters that move with it.
    parameter : str
    direction : int
        1 towards infinity, -1 towards 0, and 0 if the hypotheses allow neither.
    observed, error : float
        The fitted exponent of the left-hand side and its standard error; NaN if there is no fit.
    claimed : float
        The exponent of the right-hand side over the same cases.
    verdict : {"violated", "inconclusive", "loose", "sharp"}
    rows : tuple of int
        The cases of the check that were fitted, in order towards the limit.

    Examples
    --------
    >>> from theory import bounds
    >>> trend = bounds.mean_bounded.check().trends[0]
    >>> trend.label, round(trend.observed, 1), round(trend.claimed, 1), trend.verdict
    ('n -> inf', -0.5, -0.5, 'sharp')
    """

    label: str
    parameter: str
    direction: int
    observed: float
    error: float
    claimed: float
    verdict: Verdict
    rows: tuple[int, ...]


class Rate:
    """For a bound with an unspecified constant."""

    def judge(self, evidence: Evidence) -> Judgement:
        observed, error, bounds = evidence.typical(), evidence.standard_error(), evidence.bounds
        measured = np.isfinite(error)
        usable = measured & (observed > 0) & (bounds > 0) & np.isfinite(bounds)
        # No constant mends a bound of 0 on something positive, or a positive one on 0.
        passed = usable | ~measured | (evidence.overshoot(observed) <= 0)
        trends = tuple(_fit(ray, evidence, observed, error, usable) for ray in evidence.rays)
        for trend in trends:
            passed[list(trend.rows[1:])] &= trend.verdict != "violated"

        verdicts = {trend.verdict for trend in trends} or {"inconclusive"}
        verdict = next(v for v in WORST_FIRST if v in verdicts) if passed.all() else "violated"
        ratios = observed[usable & passed] / bounds[usable & passed]
        constant = float((np.min if evidence.lower else np.max)(ratios)) if len(ratios) else 1.0
        informative = usable | ~passed
        return Judgement(
            verdict, observed, constant * bounds, passed, informative, constant, trends
        )

    def __str__(self) -> str:
        return "The constant is unspecified, so it is fitted, and the exponents are compared."


def rays_of(
    sweeps: Sequence[Sweep], table: Sequence[Case], far_bound: Callable[[Case], float | None]
) -> Iterator[Ray]:
    """The ends of the sweeps towards which the hypotheses let them go on for ever.

    `far_bound` gives the right-hand side, or None outside the hypotheses.
    """
    for name, cases in sweeps:
        distinct = {case[name]: case for case in cases}
        ordered = [distinct[value] for value in sorted(distinct) if value > 0]
        moving = [other for other in cases[0] if len({case[other] for case in cases}) > 1]
        others = ", ".join(other for other in moving if other != name)
        found = []
        for direction, limit in [(1, "inf"), (-1, "0")] if len(ordered) > 1 else []:
            line = ordered[::direction]
            far = _far_exponent(name, line[-2], line[-1], far_bound)
            if far is not None:
                label = f"{name} -> {limit}" + (f" with {others}" if others else "")
                rows = np.array([table.index(case) for case in line])
                values = np.array([case[name] for case in line], dtype=float)
                found.append(Ray(label, name, direction, rows, values, far))
        nothing = np.empty(0, dtype=np.intp)
        yield from found or [Ray(f"{name} has no limit", name, 0, nothing, np.empty(0), np.nan)]


def _far_exponent(
    name: str, before: Case, last: Case, far_bound: Callable[[Case], float | None]
) -> float | None:
    """Repeat a sweep's last step until it is far out; None if that leaves the hypotheses."""
    step = np.log(last[name] / before[name])
    steps = int(np.ceil(np.log(CONTINUATION) / abs(step)))
    with np.errstate(all="ignore"):
        bounds = [far_bound(_continued(before, last, count)) for count in (steps, steps + 1)]
        if bounds[0] is None or bounds[1] is None:
            return None
        return float(np.log(np.divide(bounds[1], bounds[0])) / step)


def _continued(before: Case, last: Case, steps: int) -> Case:
    return {
        name: value if value == before[name] else value * np.divide(value, before[name]) ** steps
        for name, value in last.items()
    }


def _fit(ray: Ray, evidence: Evidence, observed: Floats, error: Floats, usable: Bools) -> Trend:
    """Compare the exponents of the two sides along a ray."""
    trend = partial(Trend, ray.label, ray.parameter, ray.direction)
    rows, x = _outer_half(ray, usable)
    if not len(rows):
        return trend(np.nan, np.nan, np.nan, "inconclusive", ())
    y, y_error = np.log(observed[rows]), error[rows] / observed[rows]
    weights = (x - x.mean()) / (len(x) * x.var())  # those of a least-squares slope
    slope, claimed = float(weights @ y), float(weights @ np.log(evidence.bounds[rows]))
    slope_error = float(np.linalg.norm(weights * y_error))

    # With this sign, a positive excess means that the bound falls ever further short.
    side = -1 if evidence.lower else 1
    sign = side * ray.direction
    excess = sign * (slope - claimed)
    # A term of the bound that takes over beyond the last case may yet catch up.
    lasting = np.fmin(excess, sign * (slope - ray.far_exponent))
    dying_out = _slowing(x, sign * y, y_error) > MAX_SLOWING * lasting
    proven = -np.inf if dying_out else lasting - ERRORS_TO_REFUTE * slope_error
    shortfall = side * (y[-1] - np.log(evidence.bounds[rows[-1]])) - evidence.known_shortfall
    doubt = ERRORS_TO_CONFIRM * slope_error

    verdict: Verdict = "sharp" if excess - doubt >= -MAX_LOCAL_EXCESS else "loose"
    if proven > MIN_VIOLATION and shortfall >= np.log(MIN_GROWTH):
        verdict = "violated"
    elif (
        proven > MIN_SUSPICION
        or excess + doubt > MAX_LOCAL_EXCESS
        or lasting + doubt > MAX_LASTING_EXCESS
    ):
        verdict = "inconclusive"
    return trend(slope, slope_error, claimed, verdict, tuple(rows.tolist()))


def _outer_half(ray: Ray, usable: Bools) -> tuple[Ints, Floats]:
    """The cases to fit, where lower-order terms matter least, and the parameter's logarithm.

    There are none if they would be too few, or if the one nearest the limit was not measured.
    """
    kept, reach = usable[ray.rows], np.log(MIN_RANGE) - RELATIVE_ROUNDING
    rows, x = ray.rows[kept], np.log(ray.values[kept])
    if len(rows) < MIN_CASES or not kept[-1] or np.ptp(x) < reach:
        return rows[:0], x[:0]
    to_go = abs(x - x[-1])[: len(x) - MIN_CASES + 1]
    first = np.flatnonzero(to_go >= max(to_go[0] / 2 - RELATIVE_ROUNDING, reach))[-1]
    return rows[first:], x[first:]


def _slowing(x: Floats, y: Floats, y_error: Floats) -> float:
    """By how much the slope of the last step is surely below that of the first."""
    slopes = np.diff(y) / np.diff(x)
    errors = np.hypot(y_error[1:], y_error[:-1]) / abs(np.diff(x))
    return slopes[0] - slopes[-1] - ERRORS_TO_CONFIRM * np.hypot(errors[0], errors[-1])
