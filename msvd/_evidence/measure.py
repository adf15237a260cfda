"""Everything that is measured on one view of a cloud."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from msvd._evidence.equations import Equations, fit_equations, roundness, rows_for, testable_span
from msvd._evidence.moments import Moments, moments
from msvd._evidence.scales import Scales, pool
from msvd._evidence.volume import against_gaussian, fine_volumes, regularity
from msvd._prepare.views import KEPT_SCORES, View
from msvd._spectra.ladder import Ladder, climb
from msvd._utils.neighbors import squared_lengths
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
    equations: Equations | None
    filled: float
    dependence: Floats
    moments: Moments

    @property
    def volume(self) -> float:
        """The dimension that the growth of counts suggests at a fine scale."""
        return self.volumes["volume to neighbour 12"]


def measure(view: View, effort: float, earlier: Evidence | None = None) -> Evidence:
    """Climb the ladder of balls, and study the cloud as a whole.

    What does not depend on the effort is taken from an `earlier` look at the same view.
    """
    n_rows, n_directions = KEPT_SCORES
    K, ladder = view.rank, climb(view.points, view.rank, effort)
    volumes = fine_volumes(ladder)
    scores = view.scores(min(K, n_directions), n_rows)
    equations, (filled, dependence) = None, (0.0, np.zeros(0))
    if effort > QUICK:
        if span := testable_span(len(scores), K, volumes["volume to neighbour 12"]):
            equations = fit_equations(scores[: rows_for(span), :span])
        filled, dependence = against_gaussian(scores)
    return Evidence(
        view,
        ladder,
        pool(ladder.rungs, K, view.noise),
        volumes,
        regularity(view.points, ladder),
        earlier.roundness if earlier else roundness(scores),
        earlier.shell if earlier else _shell(view.points[:n_rows], view.variances),
        equations,
        filled,
        dependence,
        moments(scores if effort > QUICK else scores[:, :0]),
    )


def _shell(points: Any, variances: Floats) -> float:
    mean = np.ones(points.shape[0]) @ points / points.shape[0]
    lengths = squared_lengths(points) - points @ (2 * mean)
    return float(lengths.var() / (2 * variances @ variances))
