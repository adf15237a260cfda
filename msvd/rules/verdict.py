"""From the default rule's finding to a result: how far to trust it, why, and at which scales."""

from dataclasses import dataclass

import numpy as np

from msvd import steps
from msvd.blocks import Bools, Floats, Ints
from msvd.cloud import Cloud
from msvd.evidence import effective_rank
from msvd.ladder import Rung
from msvd.results import Estimate, Profile
from msvd.rules import auto
from msvd.rules.auto import Finding
from msvd.spectra import Spectra

FEWEST = 20  # points; below it even a curve may be chance
EVEN = 0.8  # of a Gaussian's volume growth: what a flat cloud must reach to be trusted


@dataclass(frozen=True)
class Verdict:
    dimension: int
    reliable: bool
    interval: tuple[int, int]
    reason: str


def estimate(cloud: Cloud, max_dimension: int | None) -> Estimate:
    """The default rule's result, in the cloud's own units."""
    rungs = auto.measure(cloud, max_dimension)
    finding = auto.decide(cloud, rungs)
    verdict = _pieces(cloud, rungs, finding) or _weigh(cloud, finding)
    verdict = _capped(_enough_points(verdict, cloud), max_dimension)
    shift = 2 * cloud.noise * cloud.rank
    spectra = _spectra(cloud, rungs)
    radii = np.sqrt(np.maximum(spectra.radii**2 - shift, 0))
    ranks = np.array([effective_rank(rung.ssv, rung.size, cloud.noise) for rung in rungs])
    shown = radii > np.maximum.accumulate(np.append(0, radii[:-1]))
    shown[-1] |= not shown.any()
    return Estimate(
        **vars(verdict),
        sigma=cloud.sigma or None,
        good_scales=span_of(_good(finding, rungs, cloud), spectra.radii, shift),
        spectra=spectra,
        profile=Profile(radii[shown], np.minimum(ranks, cloud.rank)[shown]),
        rank=cloud.rank,
        noise_shift=shift,
        n_duplicates=0,
        n_outliers=0,
        method="auto",
    )


def span_of(good: Bools, radii: Floats, shift: float) -> tuple[float, float]:
    """The first run of good scales, reaching halfway to their neighbours, less the noise's share."""
    first = int(np.argmax(good))
    last = first + int(np.argmin(np.append(good[first:], False))) - 1
    edges = np.sqrt(np.append(radii[0] / 1.1, radii) * np.append(radii, radii[-1] * 1.1))
    low, high = np.sort(edges[[first, last + 1]])
    # Balls that small are mostly noise, but the range must not vanish.
    return float(np.sqrt(max(low**2 - shift, low**2 / 16))), float(
        np.sqrt(max(high**2 - shift, high**2 / 16))
    )


def _weigh(cloud: Cloud, finding: Finding) -> Verdict:
    weigh = {"step": _step, "equations": _equations, "flat": _flat, "volume": _volume}
    return weigh[finding.basis](cloud, finding)


def _step(cloud: Cloud, finding: Finding) -> Verdict:
    k, height = finding.dimension, finding.height
    own = height[:, k - 1]
    scale = int(np.argmax(own))
    bent = min(finding.bend[scale, k - 1], own[scale]) > own[scale] / 2
    sign = (
        f"direction {k + 1} is only a bend of the first {k}"
        if bent
        else f"the SSVs fall steeply after number {k}"
    )
    where = f"In balls at {_plural(np.sum(own > steps.STEP), 'scale')}, {sign}"
    first = int(np.argmax(own > steps.STEP))
    rival = k > 1 and height[: first + 2, k - 2].max() > max(
        steps.FLAT * 2, own[: first + 3].max() / 2
    )
    lasting = np.sum(own > steps.STEP) >= 2 and own.max() > steps.FIRM or own.max() > steps.CLEAR
    finer = np.flatnonzero((height[: first + 1] > steps.STEP).any(axis=0)) + 1
    upper = (
        int(finer.max(initial=k))
        if first and (height[:first, k:] > steps.STEP).any() and not cloud.noise
        else k
    )
    if rival or not lasting:
        low = k - 1 if rival or finding.volume < k - 0.3 else k
        high = min(cloud.rank, max(k + (low == k), min(round(finding.volume), 2 * k)))
        return Verdict(k, False, (max(low, 1), high), f"{where}, but too faintly to be sure.")
    if (
        not cloud.noise
        and first > 4
        and finding.volume > k + 0.6
        and not bent
        and own.max() < steps.CLEAR * 1.5
    ):
        high = min(cloud.rank, max(k + 1, round(finding.volume)))
        return Verdict(
            k,
            False,
            (k, high),
            f"{where}, but the thickness that finer balls show may be more than noise.",
        )
    return Verdict(k, True, (k, k), f"{where}.")


def _equations(cloud: Cloud, finding: Finding) -> Verdict:
    k, equations = finding.dimension, finding.equations
    span = k + equations.count
    claim = f"The points span {span} directions and obey {_plural(equations.count, 'quadratic equation')}"
    if cloud.noise and not cloud.floor.clear and span == cloud.rank:
        return _fading(cloud, k, claim)
    if not equations.sharp:
        return Verdict(k, False, (k, span), f"{claim}, but so loosely that they may fill a solid.")
    if finding.filled < EVEN or equations.possible > equations.count:
        low = min(k - 1, round(finding.volume))
        return Verdict(k, False, (max(low, 1), k), f"{claim}, but may obey others too.")
    return Verdict(k, True, (k, k), f"{claim}{' to within the noise' * bool(cloud.noise)}.")


def _flat(cloud: Cloud, finding: Finding) -> Verdict:
    K = cloud.rank
    space = "the space above the noise" if cloud.noise else "their space"
    claim = f"The data fill {space}: all {_plural(K, 'direction')} are free, with no gap or bend"
    if K == 1:
        claim = f"The data fill {space}, which is a line"
    if cloud.noise and not cloud.floor.clear:
        return _fading(cloud, K, claim)
    faint = np.flatnonzero((finding.height > steps.STEP * 0.6).any(axis=0)) + 1
    if finding.filled < EVEN or finding.equations.possible > 1 or faint.size:
        low = min(*faint, K - 1, round(finding.volume) if finding.filled < EVEN else K)
        return Verdict(K, False, (max(int(low), 1), K), f"{claim}, but fewer might be enough.")
    # With under three points along each axis, no ball could tell a solid from its own surface.
    return Verdict(K, True, (K - (np.log(cloud.n) < K * np.log(3) and K > 5), K), f"{claim}.")


def _volume(cloud: Cloud, finding: Finding) -> Verdict:
    k = finding.dimension
    # Wrinkles raise volume growth by up to a third, and edges lower it more as k grows.
    interval = max(1, int(0.8 * finding.volume)), int(np.ceil(finding.volume * (1 + k / 40)))
    return Verdict(
        k,
        False,
        (min(interval[0], k), max(k, min(interval[1], cloud.rank))),
        "No scale shows a clean gap, so this is a soft estimate from how counts grow with the radius.",
    )


def _fading(cloud: Cloud, k: int, claim: str) -> Verdict:
    high = min(cloud.components.width, max(2 * k, k + 2))
    return Verdict(
        k, False, (max(k - 1, 1), high), f"{claim}, but weaker directions may be lost in the noise."
    )


def _pieces(cloud: Cloud, rungs: list[Rung], finding: Finding) -> Verdict | None:
    piece = auto.lower_piece(cloud, rungs, finding.dimension)
    if piece is None:
        return None
    chosen = np.zeros((2, len(rungs[0].ssv)), dtype=bool)
    chosen[:, : len(piece)] = piece, ~piece
    low, high = (auto.decide(cloud, rungs, side).dimension for side in chosen)
    if low >= high:
        return None
    return Verdict(
        low if piece.mean() > 0.5 else high,
        False,
        (low, high),
        f"The cloud has pieces of different dimension, {low} and {high} among them: "
        "use estimate_pointwise.",
    )


def _enough_points(verdict: Verdict, cloud: Cloud) -> Verdict:
    """A ball needs about k ln k points to show k dimensions (Little 2011, Proposition 8)."""
    k = verdict.dimension
    if cloud.n >= max(FEWEST, 4 * k, k * np.log(k)):
        return verdict
    low, high = verdict.interval
    high = cloud.components.width if cloud.n < FEWEST or cloud.rank == cloud.n - 1 else high
    reason = f"There are too few points ({cloud.n}) to tell {_plural(k, 'dimension')} from fewer or more."
    return Verdict(
        k, False, (1 if cloud.n < FEWEST else max(1, min(low, k - 1)), max(high, k)), reason
    )


def _capped(verdict: Verdict, max_dimension: int | None) -> Verdict:
    if max_dimension is None or verdict.dimension <= max_dimension:
        return verdict
    reason = f"No dimension up to max_dimension={max_dimension} fits; the data suggest about {verdict.dimension}."
    return Verdict(max_dimension, False, (max_dimension, verdict.interval[1]), reason)


def _good(finding: Finding, rungs: list[Rung], cloud: Cloud) -> Bools:
    """The scales that show the dimension: by a step, or else by the largest gap, or else at all."""
    k = min(finding.dimension, cloud.rank)
    ample = np.array([rung.size >= min(2 * k, rungs[-1].size) for rung in rungs])
    means = [np.append(rung.ssv.mean(axis=0), cloud.noise) for rung in rungs]
    largest = ample & [np.argmax(-np.diff(mean)) == k - 1 for mean in means]
    if finding.basis == "step":
        own = finding.height[:, k - 1]
        return (own > steps.STEP) | (largest & (own > steps.FLAT))
    if finding.basis == "volume":
        return np.arange(len(rungs)) < 4
    return largest if finding.basis == "equations" and largest.any() else ample


def _spectra(cloud: Cloud, rungs: list[Rung]) -> Spectra:
    """The balls that every rung has, in order of radius."""
    n_centers = len(rungs[-1].ssv)
    ssv = np.zeros((n_centers, len(rungs), rungs[-1].ssv.shape[1]))
    for j, rung in enumerate(rungs):
        ssv[:, j, : rung.ssv.shape[1]] = rung.ssv[:n_centers]
    radii = np.maximum.accumulate([rung.radius for rung in rungs])
    counts: Ints = np.tile([rung.count for rung in rungs], (n_centers, 1))
    return Spectra(ssv, radii, counts, cloud.points[:n_centers].copy())


def _plural(count: int | np.integer, noun: str) -> str:
    return f"{count} {noun}{'s' * int(count != 1)}"
