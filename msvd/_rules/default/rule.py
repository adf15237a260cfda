"""The default rule for one sample: find its views, weigh them, and describe the answer."""

from dataclasses import replace

import numpy as np

from msvd._evidence.fractional import fractional_dimension
from msvd._evidence.measure import Evidence, measure
from msvd._input.options import Options
from msvd._prepare.noise import MIN_BULK, MIN_CLIFF
from msvd._prepare.sample import Sample
from msvd._prepare.views import View, extend, find_views, project
from msvd._rules.belief import believe, blend
from msvd._rules.default import profile
from msvd._rules.default.notes import on_preparation, on_shape
from msvd._rules.default.reasons import find_basis, reason
from msvd._rules.default.weigh import Weighing, read, weigh
from msvd._rules.default.window import probabilities_between
from msvd._utils.blocks import row_cost
from msvd._utils.noise import with_noise
from msvd._utils.parallel import spare_threads
from msvd._utils.pca import Components, principal_components
from msvd._utils.text import counted
from msvd._utils.types import Floats
from msvd.results import Estimate

# An answer is soft if no dimension has this probability, and ln k has this standard deviation.
MAX_SOFT_PROBABILITY, MIN_SOFT_SPREAD = 0.8, 0.1
MAX_SOFT_ERROR = 0.015  # the relative standard error at which a soft answer is steady
MIN_LOOKS, MAX_LOOKS = 3, 8  # that are taken for it
LOOKED_AT_NUMBERS = 3_500_000  # in the samples of all those looks, so a large sample gets fewer
MIN_BOLDER_SHARE = 0.9  # of the answer's probability, for it to rest on the bolder view
MAX_PLAIN_ECHO, MAX_PLAIN_SIZE_ECHO = 0.03, 0.1  # for a remainder to be plainly independent


def read_sample(sample: Sample, options: Options) -> Weighing:
    """The reader's verdict on each view of a sample."""
    return weigh(_views(sample, options))


def describe(sample: Sample, weighing: Weighing, options: Options) -> tuple[Estimate, View]:
    """The result, in the units of the sample's frame, and the view that it shows."""
    # Chosen scales get probabilities of their own below, so further looks would be wasted.
    all_scales = options.scales is None
    belief = believe(_steadied(sample, weighing, options) if all_scales else weighing.probabilities)
    with spare_threads(sample.points.size):
        evidence = shown_view(sample, weighing, belief.dimension)
        view, k = evidence.view, belief.dimension
        basis, claim = find_basis(evidence, belief)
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
        said = list(on_preparation(view))
        if all_scales:
            said += on_shape(result, evidence, weighing.evidence[-1], basis)
    return replace(result, notes=tuple(said)), view


def _views(sample: Sample, options: Options, components: Components | None = None) -> list[View]:
    views = find_views(sample, options.sigma, components)
    return [extend(v, sample, n_jobs=options.n_jobs, progress=options.progress) for v in views]


def _steadied(sample: Sample, weighing: Weighing, options: Options) -> Floats:
    """The probabilities; where they are spread out, the mean of several looks with other centres.

    After one look the seed can still move a soft answer by a tenth or more.
    """
    looks, first = [weighing.probabilities], weighing.evidence[0]
    affordable = LOOKED_AT_NUMBERS // (sample.points.shape[0] * row_cost(sample.points))
    while len(looks) < min(MAX_LOOKS, affordable) and not _settled(looks):
        order = options.rng.permutation(len(sample.rows))
        known = None if first.view.changed else first.view.components.reordered(order)
        views = _views(sample.reordered(order, options.rng), options, known)
        looks.append(read(views, first.ladder.effort).probabilities)
    return blend(looks)


def _settled(looks: list[Floats]) -> bool:
    """Whether further looks could hardly move the answer."""
    mean = blend(looks)[1:]
    logs = np.log(np.arange(1, len(mean) + 1))
    spread = np.sqrt(mean @ (logs - mean @ logs) ** 2)
    if mean.max() >= MAX_SOFT_PROBABILITY or spread < MIN_SOFT_SPREAD:
        return True
    if len(looks) < MIN_LOOKS:
        return False
    each = [look[1:] @ logs[: len(look) - 1] for look in looks]
    return bool(np.var(each, ddof=1) < len(looks) * MAX_SOFT_ERROR**2)


def shown_view(sample: Sample, weighing: Weighing, k: int) -> Evidence:
    """The boldest view whose floor the answer leaves standing, or else all directions."""
    joint = weighing.joint[:, min(k, weighing.joint.shape[1]) - 1]
    for evidence, share in reversed(list(zip(weighing.evidence, joint, strict=True))):
        view = evidence.view
        if evidence is weighing.evidence[0]:
            if not view.floor.spare or view.floor.given or 2 * k < view.rank + view.width:
                return evidence
        elif k <= view.rank and _is_noise(view, share / joint.sum()):
            return evidence
    components = principal_components(sample.points) if view.changed else view.components
    return measure(project(sample, components), evidence.ladder.effort)


def _is_noise(bolder: View, share: float) -> bool:
    """Whether what the bolder view drops is plainly noise, or the answer rests on that view."""
    floor = bolder.floor
    independent = floor.echo < MAX_PLAIN_ECHO and (
        floor.size_echo < MAX_PLAIN_SIZE_ECHO or bolder.of_counts
    )
    broad = floor.spare > 2 * floor.rank + MIN_BULK and floor.drop >= MIN_CLIFF
    return share > MIN_BOLDER_SHARE or (independent and (floor.is_gaussian or broad))
