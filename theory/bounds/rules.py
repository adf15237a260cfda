"""The ways in which draws of a left-hand side can confirm or refute a right-hand side."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from theory._sampling import Array

ROUNDING = 1e-9  # relative; lets a bound be attained exactly
STANDARD_ERRORS = 4  # a true statement then fails by chance about once in 10,000 cases
SIGNIFICANCE = 1e-4  # the same risk, for a count of failures
DRIFT = 1.5  # how much worse a fitted constant may get; a wrong rate drifts by 2 or more


class Evidence(NamedTuple):
    """What a rule judges. Every array has one row or entry for each case."""

    samples: Array
    bounds: Array
    failures: Array | None
    lower: bool

    def overshoot(self, values: Array) -> Array:
        """How far values, one column for each case, lie on the wrong side of the bounds."""
        wrong_by = self.bounds - values if self.lower else values - self.bounds
        return wrong_by - ROUNDING * abs(self.bounds)

    def typical(self) -> Array:
        """The quantile that the bound speaks of, or the mean if it names no probability."""
        if self.failures is None:
            return self.samples.mean(axis=1)
        levels = self.failures if self.lower else 1 - self.failures
        return np.array([np.quantile(*pair) for pair in zip(self.samples, levels, strict=True)])

    def margin(self) -> Array:
        """How far chance may move each mean."""
        return STANDARD_ERRORS * self.samples.std(axis=1) / np.sqrt(self.samples.shape[1])


class Verdict(NamedTuple):
    """A rule's answer; the fields are those of `Check`."""

    observed: Array
    predicted: Array
    passed: NDArray[np.bool_]
    constant: float | None = None
    exponent: float | None = None


class Rule(Protocol):
    """Judges evidence; its ``str`` says how."""

    def judge(self, evidence: Evidence) -> Verdict: ...


class Always:
    """For a bound with no exceptions."""

    def judge(self, evidence: Evidence) -> Verdict:
        worst = evidence.samples.min(axis=1) if evidence.lower else evidence.samples.max(axis=1)
        return Verdict(worst, evidence.bounds, evidence.overshoot(worst) <= 0)

    def __str__(self) -> str:
        return "The worst draw must obey the bound."


class Mean:
    """For a bound on an expectation."""

    def judge(self, evidence: Evidence) -> Verdict:
        means = evidence.typical()
        return Verdict(means, evidence.bounds, evidence.overshoot(means) <= evidence.margin())

    def __str__(self) -> str:
        return "The mean must obey the bound, up to sampling error."


class Tail:
    """For a bound that may fail with a stated probability."""

    def judge(self, evidence: Evidence) -> Verdict:
        failed = (evidence.overshoot(evidence.samples.T) > 0).sum(axis=0)
        p_values = bdtrc(failed - 1, evidence.samples.shape[1], evidence.failures)
        return Verdict(evidence.typical(), evidence.bounds, p_values > SIGNIFICANCE)

    def __str__(self) -> str:
        return "Draws may break the bound only as often as stated; that quantile is shown."


@dataclass(frozen=True)
class Near:
    """For a limit or an identity. The relative tolerance allows for the finite size simulated."""

    tolerance: float = ROUNDING

    def judge(self, evidence: Evidence) -> Verdict:
        means, allowed = evidence.typical(), self.tolerance * abs(evidence.bounds)
        passed = abs(means - evidence.bounds) <= allowed + evidence.margin()
        return Verdict(means, evidence.bounds, passed)

    def __str__(self) -> str:
        return f"The mean must match to a relative {self.tolerance:g}, up to sampling error."


@dataclass(frozen=True)
class Quantile:
    """For a limiting law. The tolerance, in probability, allows for the finite size simulated."""

    tolerance: float

    def judge(self, evidence: Evidence) -> Verdict:
        above = evidence._replace(samples=np.heaviside(evidence.overshoot(evidence.samples.T), 0).T)
        error = abs(above.samples.mean(axis=1) - np.asarray(evidence.failures))
        return Verdict(
            evidence.typical(), evidence.bounds, error <= self.tolerance + above.margin()
        )

    def __str__(self) -> str:
        return f"Each quantile's level must match to {self.tolerance:g}, up to sampling error."


@dataclass(frozen=True)
class Rate:
    """For a bound with an unspecified constant, which is fitted.

    The cases start with a mild one and go where a wrong rate would show. The constant that the
    first case needs must, within `DRIFT`, serve the rest. Where the constant is known for the law
    simulated, the fit must respect that too.
    """

    known: float | None = None

    def judge(self, evidence: Evidence) -> Verdict:
        observed, bounds = evidence.typical(), evidence.bounds
        if len(bounds) < 2:
            raise ValueError("A fitted constant fits any one case: vary a parameter, with a list.")
        if not (bounds > 0).all():  # no constant can mend these
            return Verdict(observed, bounds, evidence.overshoot(observed) <= 0)
        ratios = observed / bounds
        if evidence.lower:
            passed = (ratios > 0) & (ratios >= ratios[0] / DRIFT)
            constant = ratios.min(where=passed, initial=ratios[0])
        else:
            passed = ratios <= ratios[0] * DRIFT
            constant = ratios[passed].max()
        if self.known is not None:
            known = evidence._replace(bounds=self.known * bounds)
            passed &= known.overshoot(observed) <= evidence.margin()
        varies = bounds.max() > DRIFT * bounds.min() and (observed > 0).all()
        exponent = float(np.polyfit(np.log(bounds), np.log(observed), 1)[0]) if varies else None
        return Verdict(observed, constant * bounds, passed, float(constant), exponent)

    def __str__(self) -> str:
        known = "" if self.known is None else f", nor pass its Gaussian value {self.known:g}"
        return f"The constant is unspecified, so it is fitted; it may not drift by {DRIFT}x{known}."
