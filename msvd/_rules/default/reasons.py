"""Put the evidence for an answer into words. Nothing here changes the answer or its probability."""

from typing import Literal

import numpy as np

from msvd._evidence.measure import Evidence
from msvd._prepare.noise import MIN_CLIFF
from msvd._rules.belief import MIN_PEAK, Belief
from msvd._utils.text import counted

Basis = Literal["step", "equations", "flat", "drop", "volume"]

# Steps, in the units of `Signs`: a ratio of 1.25, which edges can cause; of 2.2; and of 3.
FAINT_STEP, STEP, CLEAR_STEP = np.arcsinh(np.log([1.25, 2.2, 3]))
MAX_SHELL = 0.2  # Var |x|^2 as a share of a Gaussian's; a cube has 0.4
MIN_EQUATION_DROP = np.log(3)  # in thinness, from the last tangent to the first normal
MIN_GLOBAL_DROP = 1.5  # between eigenvalues: more than a smooth decay gives
MIN_SPREAD = 0.75  # of a step between balls, if they lie on pieces of different dimension
MIN_VOLUME_RATIO = 2.6  # between the centres at the 90th and 10th percentiles, for the same
FEW_POINTS, FEW_POINTS_PER_DIMENSION = 20, 4
MIN_RIVAL = 0.5  # of the remaining probability, for one other dimension to be named
SOFT = "No scale shows a clean gap, so this is a soft estimate from how fast balls fill"


def find_basis(evidence: Evidence, belief: Belief) -> tuple[Basis, str]:
    """The plainest evidence for the answer, and a clause that states it."""
    view, scales, K, k = evidence.view, evidence.scales, evidence.view.rank, belief.dimension
    if belief.probability < MIN_PEAK:  # the answer is a mean, so any step there is an accident
        return "volume", SOFT
    if k >= K:
        claim = f"The data fill their space{' above the noise' * bool(view.noise)}"
        if K == 1:
            return "flat", f"{claim}, which is a line"
        return "flat", f"{claim}: no ball shows a clear gap or bend in {K} directions"
    tested = k <= scales.gap.shape[1]
    step = scales.step[:, k - 1] if tested else np.zeros(1)
    span = _span_of_equations(evidence, k)
    if span and step.max() < 2 * CLEAR_STEP and (k > 3 or step.max() < STEP):
        noise = " to within the noise" * bool(view.noise)
        equations = counted(span - k, "quadratic equation")
        return "equations", f"The points span {span} directions and obey {equations}{noise}"
    if step.max() > STEP:
        gap, best = scales.gap[:, k - 1], step.argmax()
        sign = f"the SSVs fall steeply after number {k}"
        if gap.max() < 1.5 * CLEAR_STEP and gap[best] < step[best] / 2:
            sign = (
                f"direction {k + 1} is only a bend of {'those' if k > 1 else 'the one'} before it"
            )
        return "step", f"In balls at {counted(int(np.sum(step > STEP)), 'scale')}, {sign}"
    if view.variances[k - 1] > MIN_GLOBAL_DROP * view.variances[k]:
        return "drop", f"The spectrum of the whole cloud drops after direction {k}"
    if tested and step.max() > FAINT_STEP and scales.step.max(axis=0).argmax() == k - 1:
        return "step", f"Balls show a faint step after direction {k}, and none higher"
    return "volume", SOFT


def reason(evidence: Evidence, belief: Belief, claim: str, *, familiar: bool) -> str:
    """The claim and, unless the answer is reliable, what speaks against it."""
    view, k = evidence.view, belief.dimension
    if belief.reliable:
        return f"{claim}."
    if view.n < max(FEW_POINTS, FEW_POINTS_PER_DIMENSION * k):
        return f"There are too few points ({view.n}) to establish {counted(k, 'dimension')}."
    if _has_pieces(evidence, belief):
        return f"{claim}, but there may be pieces of different dimension: try estimate_pointwise."
    if not familiar:
        return f"{claim}, but the evidence is unlike that of any cloud that the rule has seen."
    if view.floor.spare and view.floor.drop < MIN_CLIFF and belief.interval[1] >= view.rank:
        return f"{claim}, but weaker directions may be lost in the noise."
    others = np.where(np.arange(len(belief.probabilities)) == k, 0, belief.probabilities)
    if others.max() > MIN_RIVAL * others.sum():
        return f"{claim}, but dimension {others.argmax()} could look the same."
    return f"{claim}." if claim.startswith("No") else f"{claim}, but other dimensions fit too."


def _span_of_equations(evidence: Evidence, k: int) -> int:
    """The number of directions among which equations leave k free; 0 if none do."""
    equations = evidence.equations
    thinness = equations.thinness if equations else np.zeros(0)
    if (
        k < len(thinness) == evidence.view.rank
        and thinness[k - 1] - thinness[k] > MIN_EQUATION_DROP
    ):
        return len(thinness)
    shells = evidence.roundness[:2, k : k + 1].min(initial=np.inf)
    if k + 1 == evidence.view.rank and min(shells, evidence.shell) < MAX_SHELL:
        return k + 1
    return 0


def _has_pieces(evidence: Evidence, belief: Belief) -> bool:
    """Whether some centres have a pure step that others lack, or far faster growth."""
    scales, (low, high) = evidence.scales, belief.interval
    local = (scales.counts <= evidence.view.n / 8) & (scales.sizes > 10)
    spread = scales.spread[local, low - 1 : high - 1]
    lasting = np.minimum(spread[:-1], spread[1:]).max(initial=0)
    ratio = evidence.volumes["high volume"] / evidence.volumes["low volume"]
    return bool(low < high and (lasting > MIN_SPREAD or ratio > MIN_VOLUME_RATIO))
