"""Measure the views of a cloud, and let the reader weigh every candidate dimension."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import numpy as np

from msvd._evidence.measure import QUICK, THOROUGH, Evidence, measure
from msvd._evidence.table import candidates, table
from msvd._prepare.views import View
from msvd._rules.belief import blend
from msvd._rules.default import reader
from msvd._utils.blocks import row_cost
from msvd._utils.parallel import spare_threads, together
from msvd._utils.types import Floats

MIN_QUICK_PROBABILITY = 0.97  # for one dimension; with less, a thorough look follows the quick one
MIN_EFFORT, FULL_EFFORT_COLUMNS = 3.0, 400  # longer rows cost more, so they get fewer balls
# Long rows get the least effort if their volume dimension is this high. Their balls are then large,
# and more of those do not improve the answers for simulated clouds.
MIN_LONG_COLUMNS, MAX_BALL_VOLUME = 128, 30
MIN_TRAINED_POINTS = 10  # the fewest that the reader has seen
UNFAMILIAR = 0.2  # of the probability is spread widely if the evidence is unlike any simulated


@dataclass(frozen=True)
class Weighing:
    """What the reader made of the evidence from each view.

    `joint` holds the probability of each (view, k - 1), and `familiar` is whether the most probable
    row is like those that the reader was trained on.
    """

    evidence: list[Evidence]
    joint: Floats
    familiar: bool

    @property
    def probabilities(self) -> Floats:
        """Entry k is the probability of dimension k, from k = 0."""
        found = np.append(0, self.joint.sum(axis=0))
        if self.familiar:
            return found
        # A bell in ln k about the answer, whose standard deviation is a factor of two.
        k = np.arange(1, len(found))
        wide = np.append(0, np.exp(-(np.log2(k / found.argmax()) ** 2) / 2) / k)
        return blend([found, wide / wide.sum()], [1 - UNFAMILIAR, UNFAMILIAR])


def weigh(views: list[View]) -> Weighing:
    """Take a quick look and, unless that settles the matter, a thorough one."""
    weighing = read(views, QUICK)
    if weighing.probabilities.max() >= MIN_QUICK_PROBABILITY:
        return weighing
    return read(views, thorough_effort(weighing.evidence[0]), weighing.evidence)


def thorough_effort(quick: Evidence) -> float:
    """The effort of the look that follows a `quick` one."""
    columns = row_cost(quick.view.points)
    if columns >= MIN_LONG_COLUMNS and quick.volume > MAX_BALL_VOLUME:
        return MIN_EFFORT
    return float(np.clip(THOROUGH * (FULL_EFFORT_COLUMNS / columns) ** 2, MIN_EFFORT, THOROUGH))


def read(views: list[View], effort: float, earlier: Sequence[Evidence] = ()) -> Weighing:
    """One look at every view, which may follow an `earlier` one."""
    k, model = candidates(views), reader.load("cloud")

    def look(view: View, before: Evidence | None) -> tuple[Evidence, Floats]:
        evidence = measure(view, effort, before)
        return evidence, table(evidence, views, k)[1]

    with spare_threads(views[0].points.size) if effort == QUICK else spare_threads():
        looks = together(*(partial(look, *pair) for pair in zip_longest(views, earlier)))
        evidence, rows = [each for each, _ in looks], np.vstack([rows for _, rows in looks])
        joint = model.probabilities(rows)
        familiar = (
            views[0].n >= MIN_TRAINED_POINTS and model.novelty(rows[[joint.argmax()]])[0] <= 1
        )
    return Weighing(evidence, joint.reshape(len(views), -1), bool(familiar))
