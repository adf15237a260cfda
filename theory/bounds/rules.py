"""How draws of a left-hand side confirm or refute a right-hand side whose constants are stated."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

import numpy as np
from scipy.special import bdtrc, stdtrit

from msvd._utils.types import Bools, Floats

if TYPE_CHECKING:
    from theory.bounds.rates import Ray, Trend

Verdict = Literal["violated", "inconclusive", "loose", "sharp"]

RELATIVE_ROUNDING = 1e-9  # an excess this small is forgiven, so that a bound can be attained
SIGNIFICANCE = 1e-4  # the chance that a true statement fails in one case
MAX_SHARP_SLACK = 1.1  # a sharp bound could be tightened by at most a tenth in most of its cases
MAX_LIMIT_MARGIN = 0.25  # a mean that is known less well than this, relatively, confirms no limit


@dataclass(frozen=True)
class Evidence:
    """What a rule judges. Every array has one row or entry for each case.

    Where `exact` is true, the row of `samples` repeats the exact mean or quantile.
    `known_shortfall` is the logarithm of the factor by which other cases already need a rate's
    bound to be loosened.
    """

    samples: Floats
    exact: Bools
    bounds: Floats
    failures: Floats | None
    lower: bool
    rays: "tuple[Ray, ...]" = ()
    known_shortfall: float = -np.inf

    @property
    def draws(self) -> int:
        return self.samples.shape[1]

    def overshoot(self, values: Floats) -> Floats:
        """How far values, one column for each case, lie on the wrong side of the bounds."""
        wrong_by = self.bounds - values if self.lower else values - self.bounds
        return wrong_by - RELATIVE_ROUNDING * abs(np.nan_to_num(self.bounds))

    def typical(self, shift: Floats | float = 0) -> Floats:
        """The quantile that the bound speaks of, or the mean if it names no probability."""
        if self.failures is None:
            return self.samples.mean(axis=1)
        levels = np.clip((self.failures if self.lower else 1 - self.failures) + shift, 0, 1)
        return np.array([np.quantile(*pair) for pair in zip(self.samples, levels, strict=True)])

    def standard_error(self) -> Floats:
        """That of `typical`: 0 if it is exact, and infinite for a quantile beyond the draws."""
        if self.failures is None:
            error = self.samples.std(axis=1, ddof=1) / np.sqrt(self.draws)
        else:
            spread = np.sqrt(self.failures * (1 - self.failures) / self.draws)
            error = (self.typical(spread) - self.typical(-spread)) / 2
            error[self.failures * self.draws < 1] = np.inf
        return np.where(self.exact, 0, error)

    def margin(self, error: Floats) -> Floats:
        """How far chance may move a mean with this standard error, by Student's law."""
        return stdtrit(self.draws - 1, 1 - SIGNIFICANCE) * error

    def can_fail(self) -> Bools:
        """Whether the bound says anything: a lower bound of 0 on a length does not."""
        if self.lower:
            return (self.bounds > 0) | ((self.samples < 0).any() & np.isfinite(self.bounds))
        return self.bounds < np.inf


class Judgement(NamedTuple):
    """A rule's answer; the fields are those of `Check`."""

    verdict: Verdict
    observed: Floats
    predicted: Floats
    passed: Bools
    informative: Bools
    constant: float | None = None
    trends: "tuple[Trend, ...]" = ()


class Rule(Protocol):
    """Judges evidence; its ``str`` says how."""

    def judge(self, evidence: Evidence) -> Judgement: ...


def slack(observed: Floats, predicted: Floats, lower: bool) -> Floats:
    """The factor by which each bound could be tightened; NaN where both sides are 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(
            predicted < 0, np.nan, observed / predicted if lower else predicted / observed
        )


class Always:
    """For a bound with no exceptions."""

    def judge(self, evidence: Evidence) -> Judgement:
        worst = evidence.samples.min(axis=1) if evidence.lower else evidence.samples.max(axis=1)
        return _inequality(evidence, worst, evidence.overshoot(worst) <= 0, True)

    def __str__(self) -> str:
        return "The worst draw must obey the bound."


class Mean:
    """For a bound on an expectation."""

    def judge(self, evidence: Evidence) -> Judgement:
        means, margin = evidence.typical(), evidence.margin(evidence.standard_error())
        precise = margin <= np.maximum(abs(means), abs(evidence.bounds))
        return _inequality(evidence, means, evidence.overshoot(means) <= margin, precise)

    def __str__(self) -> str:
        return "The mean must obey the bound, up to sampling error."


class Tail:
    """For a bound that may fail with a stated probability."""

    def judge(self, evidence: Evidence) -> Judgement:
        failures, draws = np.asarray(evidence.failures), evidence.draws
        failed = (evidence.overshoot(evidence.samples.T) > 0).sum(axis=0)
        plausible = bdtrc(failed - 1, draws, failures) > SIGNIFICANCE
        passed = np.where(evidence.exact, failed == 0, plausible)
        enough_draws = evidence.exact | (failures**draws < SIGNIFICANCE)
        return _inequality(evidence, evidence.typical(), passed, enough_draws)

    def __str__(self) -> str:
        return "Draws may break the bound only as often as stated; that quantile is shown."


@dataclass(frozen=True)
class Near:
    """For a limit or an identity. The relative tolerance allows for the finite size simulated."""

    tolerance: float = RELATIVE_ROUNDING

    def judge(self, evidence: Evidence) -> Judgement:
        means, margin = evidence.typical(), evidence.margin(evidence.standard_error())
        size = abs(np.nan_to_num(evidence.bounds))
        passed = abs(means - evidence.bounds) <= self.tolerance * size + margin
        return _equality(evidence, means, passed, margin < MAX_LIMIT_MARGIN * size)

    def __str__(self) -> str:
        return f"The mean must match to a relative {self.tolerance:g}, up to sampling error."


@dataclass(frozen=True)
class Quantile:
    """For a limiting law. The tolerance, in probability, allows for the finite size simulated."""

    tolerance: float

    def judge(self, evidence: Evidence) -> Judgement:
        stated = np.asarray(evidence.failures)
        above = (evidence.overshoot(evidence.samples.T) > 0).mean(axis=0)
        allowed = self.tolerance + evidence.margin(np.sqrt(stated * (1 - stated) / evidence.draws))
        precise = allowed < np.minimum(stated, 1 - stated)
        return _equality(evidence, evidence.typical(), abs(above - stated) <= allowed, precise)

    def __str__(self) -> str:
        return f"Each quantile's level must match to {self.tolerance:g}, up to sampling error."


def _inequality(
    evidence: Evidence, observed: Floats, passed: Bools, precise: Bools | bool
) -> Judgement:
    room = slack(observed, evidence.bounds, evidence.lower)
    informative = evidence.can_fail() & precise & ((observed != 0) | (evidence.bounds != 0))
    attained = 2 * np.sum(room[informative] <= MAX_SHARP_SLACK) > informative.sum()
    verdict = _verdict(passed, informative, "sharp" if attained else "loose")
    return Judgement(verdict, observed, evidence.bounds, passed, informative | ~passed)


def _equality(evidence: Evidence, observed: Floats, passed: Bools, precise: Bools) -> Judgement:
    verdict = _verdict(passed, precise, "sharp")
    return Judgement(verdict, observed, evidence.bounds, passed, precise | ~passed)


def _verdict(passed: Bools, informative: Bools, otherwise: Verdict) -> Verdict:
    if not passed.all():
        return "violated"
    return otherwise if informative.any() else "inconclusive"
