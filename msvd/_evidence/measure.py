"""Everything that is measured on one view of a cloud."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from msvd._evidence.equations import Equations, fit_equations, roundness, rows_for, testable_span
from msvd._evidence.moments import UNMEASURED, Moments, moments
from msvd._evidence.scales import Scales, pool
from msvd._evidence.volume import against_gaussian, fine_volumes, regularity
from msvd._prepare.views import KEPT_SCORES, View
from msvd._spectra.ladder import Ladder, climb
from msvd._utils.neighbors import squared_lengths
from msvd._utils.parallel import together
from msvd._utils.types import Floats

QUICK, THOROUGH = 1.0, 10.0  # efforts; only the second has equations, moments and a twin


@dataclass(frozen=True)
class Evidence:
    """The numbers that bear on the dimension of one view. See the functions of the same names.

    `shell` is the first row of `roundness` for all directions at once, about the mean, and
    `filled` and `dependence` are the two results of `against_gaussian`.
    """

    view: View
    ladder: Ladder
    scales: Scales
    volumes: dict[str, float]
    regularity: dict[str, float]
    roundness: Floats
    shell: float
    equations: Equations | None = None
    filled: float = 0.0
    dependence: Floats = field(default_factory=lambda: np.zeros(0))
    moments: Moments = UNMEASURED

    @property
    def volume(self) -> float:
        """The dimension that the growth of counts suggests at a fine scale."""
        return self.volumes["volume to neighbour 12"]


def measure(view: View, effort: float, earlier: Evidence | None = None) -> Evidence:
    """Climb the ladder of balls, and study the cloud as a whole.

    A thorough look adds to a quick one. Pass that as `earlier`, if it has been taken.
    """
    n_rows, n_directions = KEPT_SCORES
    # Only the sample's own rows count here, since far outliers may be among the others.
    scores = view.scores(min(view.rank, n_directions), min(view.components.n, n_rows))
    quick = earlier or _quick_look(view, scores)
    if effort == QUICK:
        return quick
    span = testable_span(len(scores), view.rank, quick.volume)
    equations, balls, (filled, dependence), higher = together(
        lambda: fit_equations(scores[: rows_for(span, view.rank), :span]) if span else None,
        lambda: _from_balls(view, climb(view.points, view.rank, effort, quick.ladder)),
        lambda: against_gaussian(scores),
        lambda: moments(scores),
    )
    return replace(
        quick, **balls, equations=equations, filled=filled, dependence=dependence, moments=higher
    )


def _quick_look(view: View, scores: Floats) -> Evidence:
    balls, round_in, shell = together(
        lambda: _from_balls(view, climb(view.points, view.rank, QUICK)),
        lambda: roundness(scores),
        lambda: _shell(view.points[: len(scores)], view.variances),
    )
    return Evidence(view, **balls, roundness=round_in, shell=shell)


def _from_balls(view: View, ladder: Ladder) -> dict[str, Any]:
    return {
        "ladder": ladder,
        "scales": pool(ladder.rungs, view.rank, view.noise),
        "volumes": fine_volumes(ladder),
        "regularity": regularity(view.points, ladder),
    }


def _shell(points: Any, variances: Floats) -> float:
    mean = np.ones(points.shape[0]) @ points / points.shape[0]
    lengths = squared_lengths(points) - points @ (2 * mean)
    return float(lengths.var() / (2 * variances @ variances))
