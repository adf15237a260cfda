"""The default rule for one sample: find its views, weigh them, and describe the answer."""

from dataclasses import replace

import numpy as np

from msvd._evidence.fractional import fractional_dimension
from msvd._evidence.measure import Evidence, measure
from msvd._input.options import Options
from msvd._prepare.noise import MIN_BULK, MIN_CLIFF, find_floors
from msvd._prepare.sample import Sample
from msvd._prepare.views import View, extend, find_views, project
from msvd._rules.belief import believe, blend
from msvd._rules.default import profile
from msvd._rules.default.notes import notes
from msvd._rules.default.reasons import find_basis, reason
from msvd._rules.default.weigh import Weighing, weigh
from msvd._rules.default.window import probabilities_between
from msvd._utils.noise import with_noise
from msvd._utils.parallel import one_thread
from msvd._utils.pca import principal_components
from msvd._utils.text import counted
from msvd._utils.types import Floats
from msvd.results import Estimate

MIN_EXCESS = 4  # the variance of a floor over the one given, for its directions to be no noise
GIVEN_WEIGHT = 2 / 3  # that they are dimensions
MIN_SHARE = 0.9  # of the answer's probability, for it to rest on the bolder view
MAX_PLAIN_ECHO, MAX_PLAIN_SIZE_ECHO = 0.03, 0.1  # for a remainder to be plainly independent


def read_sample(sample: Sample, options: Options) -> Weighing:
    """The reader's verdict on each view of a sample."""
    views = find_views(sample, options.sigma)
    return weigh(
        [extend(v, sample, n_jobs=options.n_jobs, progress=options.progress) for v in views]
    )


def describe(sample: Sample, weighing: Weighing, options: Options) -> tuple[Estimate, View]:
    """The result, in the units of the sample's frame, and the view that it shows."""
    belief = believe(_given_the_noise(weighing))
    with one_thread():
        evidence = shown_view(sample, weighing, belief.dimension)
        view, k = evidence.view, belief.dimension
        basis, claim = find_basis(evidence, k)
        words = reason(evidence, belief, claim, familiar=weighing.familiar)
        good = profile.good_scales(evidence, k, basis)
        by_scale, plateaus = profile.profile(evidence, k, basis, good)
        # Without a step, the good scales say nothing about where growth is best read.
        read_at = np.array(good if basis == "step" else (0, np.inf))
        if options.scales is not None:
            low, high = read_at = np.divide(options.scales, sample.frame.unit)
            belief = believe(probabilities_between(evidence, k, low, high, options.rng))
            good = max(low, min(by_scale.radii[0], high) / 2), min(high, 2 * by_scale.radii[-1])
            words = (
                f"At the scales that you chose, balls show {counted(belief.dimension, 'dimension')}"
            )
            words += "." if belief.reliable else ", but others fit too."
        radii = with_noise(read_at, view.noise_shift)
        fraction, error = fractional_dimension(evidence, belief.dimension, *radii)
        result = Estimate(
            **vars(belief),
            reason=words,
            sigma=view.sigma or None,
            good_scales=(float(good[0]), float(good[1])),
            spectra=profile.spectra(evidence),
            profile=by_scale,
            rank=view.rank,
            noise_shift=view.noise_shift,
            n_duplicates=0,
            n_outliers=0,
            method="auto",
            fractional_dimension=fraction,
            standard_error=error,
            plateaus=plateaus,
            n_directions=view.width,
        )
        if options.scales is None:
            result = replace(
                result, notes=tuple(notes(result, evidence, weighing.evidence[-1], basis))
            )
    return result, view


def _given_the_noise(weighing: Weighing) -> Floats:
    """The probabilities, allowing for directions that look like noise but exceed the noise given.

    The reader takes Gaussian, independent directions for noise. If the user has ruled that out they
    are dimensions, unless they are curvature that the tests missed.
    """
    view, probabilities = weighing.evidence[0].view, weighing.probabilities
    floor = next(filter(None, find_floors(view.components)), None) if view.floor.given else None
    if not floor or not floor.is_gaussian or floor.variance < MIN_EXCESS * view.noise:
        return probabilities
    moved, extra = probabilities.copy(), max(view.rank - floor.rank, 0)
    moved[: floor.rank + 1] = 0
    moved[extra : extra + floor.rank + 1] += probabilities[: floor.rank + 1]
    return blend([moved, probabilities], [GIVEN_WEIGHT, 1 - GIVEN_WEIGHT])


def shown_view(sample: Sample, weighing: Weighing, k: int) -> Evidence:
    """The boldest view whose floor the answer leaves standing, or else all directions."""
    for evidence, share in reversed(
        list(zip(weighing.evidence, weighing.joint[:, k - 1], strict=True))
    ):
        view = evidence.view
        if evidence is weighing.evidence[0]:
            if not view.floor.spare or view.floor.given or 2 * k < view.rank + view.width:
                return evidence
        elif k <= view.rank and _is_noise(view, share / weighing.joint[:, k - 1].sum()):
            return evidence
    # Only an evened view or one of counts lacks the components of the sample as it was given.
    changed = view.evened or view.of_counts
    components = principal_components(sample.points) if changed else view.components
    return measure(project(sample, components), evidence.ladder.effort)


def _is_noise(bolder: View, share: float) -> bool:
    """Whether what the bolder view drops is plainly noise, or the answer rests on that view."""
    floor = bolder.floor
    independent = floor.echo < MAX_PLAIN_ECHO and (
        floor.size_echo < MAX_PLAIN_SIZE_ECHO or bolder.of_counts
    )
    broad = floor.spare > 2 * floor.rank + MIN_BULK and floor.drop >= MIN_CLIFF
    return share > MIN_SHARE or (independent and (floor.is_gaussian or broad))
