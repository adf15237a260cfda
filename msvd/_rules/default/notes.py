"""What the default rule did to the data, and what it noticed beside the dimension."""

from collections.abc import Iterator

from msvd._evidence import clusters
from msvd._evidence.equations import MAX_DIRECTIONS
from msvd._evidence.measure import QUICK, Evidence
from msvd._prepare.views import View
from msvd._rules.default.reasons import Basis
from msvd._utils.text import counted, span
from msvd.results import Estimate

MIN_JUMP = 0.12  # in the logarithm of the distances, as where a ball reaches another cluster
MIN_JUMP_SIZE = 30  # smaller balls have such jumps by chance
MAX_TIED = 0.5  # of the points; the lines of a grid are no clusters
MAX_LOW_DIMENSION = 3  # up to here counts show a fractal, and balls need no help from equations
# A power is remarked on if it is this far from a whole number, beyond two standard errors. Edges
# alone lower it by up to the given share.
MIN_FRACTION, EDGE_BIAS = 0.15, 0.1
MIN_FRACTAL_POINTS = 1000  # with fewer, curvature and edges bend the growth of counts as much


def on_preparation(view: View) -> Iterator[str]:
    """The notes on what was done to the data."""
    if view.of_counts:
        yield (
            "The data look like counts. They were brought to one depth and their square root was "
            "taken, so the noise and the scales are only roughly in their units."
        )
    elif view.evened:
        yield "The noise differs between columns, and was evened out to find its floor."


def on_shape(result: Estimate, shown: Evidence, boldest: Evidence, basis: Basis) -> Iterator[str]:
    """The notes on what was seen, given the evidence of the view shown and of the boldest."""
    view, k = shown.view, result.dimension
    count = _count_clusters(boldest)
    if count > 1:
        within = f"the dimension is {span(*result.interval, 'd')}"
        if k == view.width:
            within = f"each {'fills' if result.reliable else 'seems to fill'} all {k} directions"
        yield f"The points fall into about {count} clusters; within them, {within}."
    if len(result.plateaus) > 1:
        run = ", then ".join(str(plateau.dimension) for plateau in result.plateaus)
        yield f"From fine to coarse scales the dimension is {run}: see plateaus, or pass scales=."
    fraction = result.fractional_dimension
    least = max(MIN_FRACTION, EDGE_BIAS * round(fraction)) + 2 * result.standard_error
    broken = abs(fraction - round(fraction)) > least
    plain = (
        count == len(result.plateaus) == 1
        and view.n >= MIN_FRACTAL_POINTS
        and view.rank <= 2 * MAX_LOW_DIMENSION
    )
    if broken and plain and not view.of_counts and fraction < MAX_LOW_DIMENSION:
        yield (
            f"Counts grow as the power {fraction:.2f} of the radius, which is no whole number: "
            "the set may be a fractal."
        )

    tested = shown.equations.span if shown.equations else 0
    if not result.reliable and basis != "step" and k > MAX_LOW_DIMENSION and tested < view.rank:
        among = f"only the first {tested}" if tested else "none"
        cause = "few points" if view.rank <= MAX_DIRECTIONS else "many directions"
        yield (
            f"Equations other than those of spheres could be tested in {among} of the "
            f"{counted(view.rank, 'direction')}: there are too {cause}."
        )


def _count_clusters(evidence: Evidence) -> int:
    """The number of clusters; none are sought if a quick look found nothing amiss."""
    view, scales = evidence.view, evidence.scales
    jump = scales.jump[scales.sizes > MIN_JUMP_SIZE].max(initial=0)
    on_grid = evidence.regularity["tied neighbours"] > MAX_TIED and evidence.volume < 5
    if on_grid or (evidence.ladder.effort == QUICK and jump < MIN_JUMP):
        return 1
    scores = view.scores(min(view.rank, clusters.N_DIRECTIONS), clusters.N_ROWS)
    return int(clusters.find_clusters(scores).max()) + 1
