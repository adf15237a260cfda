"""Choose the ball for a patch: large enough to average the noise, small enough for the model.

Both models are fitted to balls of growing size. The variance of each fit is known from its
residuals, and its bias shows as a disagreement with the fits in other balls that their variance
cannot explain, as in Lepski's method. The fit with the least sum of the two wins.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
from scipy import sparse

from msvd._spectra.multiscale import cut_ball
from msvd._utils.blocks import dense, row_cost, take
from msvd._utils.types import Floats, Ints, Points
from msvd.geometry.jets import Jet, fit_jet, flat_frame
from msvd.geometry.surface import LocalFrame, n_terms, orthonormal

POINTS_PER_COEFFICIENT = 2  # half of the points fix the model, and half measure the noise
MIN_FREEDOM = 8  # with fewer spare points the measured noise is often half the truth
MAX_QUARTIC_TERMS = 126  # degree 4 up to k = 5; beyond that, its balls are too large to help
MAX_FITTED = 2048  # a ball is thinned to so many points; twice as many would gain 30% at best
MAX_BALL_NUMBERS = 2**23  # 64 MB: very wide balls are thinned further
COUNT_GROWTH = 1.7  # a ball holds this many times the points of the last: on a surface, 30% wider
# A point beyond this many times the radius that holds 90% of a ball would steer the fit alone.
MAX_FAR_RATIO = 3.0
MIN_SHEET_THINNESS = 2.0  # the least `Jet.thinness` of a sheet; a ball of pure noise has 1
MAX_DISAGREEMENT = 4.0  # standard errors between two fits; high, since there are many pairs
MIN_IMPROVEMENT = 2.0  # the factor in squared residual by which a fit overrules a smaller ball's
# If a fit leaves out a larger share of a smaller ball, those points are a feature and not strays.
MAX_STRAY_SHARE = 0.2
BIAS_PER_CHANGE = 4.0  # squared bias over the squared change from a ball to the next; by simulation
# The squared residual is noise if it grows by a smaller factor from ball to ball.
MAX_RESIDUAL_GROWTH = 1.3
EXACT_RESIDUAL = 1e-10  # a squared residual under this share of the squared radius is rounding
# A ball is surely a piece of a sheet if it has this many spare points, or if its residual is under
# this share of its radius. Any other may be chosen, but it does not count against larger balls.
MIN_TRUSTED_FREEDOM, MAX_SMOOTH_RESIDUAL = 40, 0.03
# The search ends after so many balls in a row whose risk is so many times the least.
MAX_MISSES, MAX_RISK_RATIO = 2, 4.0

_risk = attrgetter("risk")


@dataclass(frozen=True, eq=False)
class Fit:
    """A jet of the given rows, in units of `radius`.

    `bias` is the squared bias of its Hessians, in units of the first ball's radius, of which
    `radius` is `size` times.
    """

    jet: Jet
    rows: Ints
    radius: float
    size: float
    bias: float = 0.0

    @property
    def risk(self) -> float:
        """The expected squared error."""
        return self.jet.variance / self.size**2 + self.bias

    @property
    def may_be_chance(self) -> bool:
        """Whether the ball is small and rough, as a few points on the fringe of the noise are."""
        return bool(
            self.jet.freedom < MIN_TRUSTED_FREEDOM and self.jet.scatter > MAX_SMOOTH_RESIDUAL**2
        )


@dataclass(frozen=True, eq=False)
class Choice:
    """The `best` fit for the curvature, and the model of the same ball that lies `closest` to it.

    They differ where terms of degree 3 matter: those move the surface and tilt its plane, but
    hardly bias a Hessian. Each comes with its frame in the data's coordinates.
    """

    best: Fit
    best_frame: LocalFrame
    closest: Jet
    closest_frame: LocalFrame


def least_points(k: int, degree: int = 2) -> int:
    """The fewest points to which a patch is fitted.

    >>> least_points(1), least_points(2), least_points(9)
    (11, 14, 110)
    """
    return max(POINTS_PER_COEFFICIENT * n_terms(k, degree), n_terms(k, degree) + MIN_FREEDOM)


def most_fitted(k: int, cost: int) -> int:
    """The size to which a ball is thinned, if each row takes `cost` numbers."""
    return max(min(MAX_FITTED, MAX_BALL_NUMBERS // cost), 2 * least_points(k))


def ball_counts(n: int, k: int) -> Ints:
    """The sizes of the balls that are tried, from the least to all n points.

    >>> ball_counts(100, k=2)
    array([ 14,  23,  37,  61, 100])
    """
    steps = int(np.ceil(np.log(n / least_points(k)) / np.log(COUNT_GROWTH)))
    return np.geomspace(n, least_points(k), steps + 1).round().astype(int)[::-1]


def degrees(k: int, count: int) -> tuple[int, ...]:
    """The degrees of the models that a ball of `count` points can afford."""
    return (2, 4) if n_terms(k, 4) <= MAX_QUARTIC_TERMS and count >= least_points(k, 4) else (2,)


def best_fit(
    X: Points, rows: Ints, distance: Floats, point: Floats, k: int, *, whole: bool
) -> Choice | None:
    """The best fit about `point`; None if all fail.

    `rows` are distinct and in random order, at the given distances. With `whole`, the smaller balls
    only guide the fit to the ball of them all, which need not be thin.
    """
    balls = list(_balls(rows, distance, k, row_cost(X)))
    anchor = take(X, rows[[np.argmin(distance)]])
    columns: Any = slice(None)
    if sparse.issparse(X):
        columns = np.unique(X[np.concatenate([members for members, _ in balls])].indices)
        columns = np.union1d(columns, anchor.indices)
    offset = (point - dense(anchor)[0])[columns]

    fits: list[Fit] = []
    misses = 0
    for members, radius in balls:
        points = _less(take(X, members), anchor)[:, columns] / radius
        new = []
        for jet in _jets(points, offset / radius, k, radius, fits[-1] if fits else None):
            if not (jet.thinness > MIN_SHEET_THINNESS or (whole and radius == balls[-1][1])):
                continue
            fit = Fit(jet, members, radius, radius / balls[0][1])
            bias = max(
                (_excess(fit, f, MAX_DISAGREEMENT) for f in fits if _is_sound(f, fit)), default=0.0
            )
            fits.append(replace(fit, bias=bias))
            new.append(fits[-1])
        risks = [f.risk for f in fits if not f.may_be_chance]
        hopeless = risks and all(f.risk > MAX_RISK_RATIO * min(risks) for f in new)
        misses = misses + 1 if hopeless else 0
        if misses == MAX_MISSES and not whole:
            break
    within_noise = set(_radii_within_noise(fits))
    finalists = new if whole else [f for f in _looking_ahead(fits) if f.radius in within_noise]
    best = min(finalists, key=_risk, default=None)
    if best is None:
        return None
    closest = min((f.jet for f in fits if f.rows is best.rows), key=_prediction_error)
    place = partial(_in_data, dense(anchor)[0], columns, best.radius)
    return Choice(best, place(best.jet.surface.frame), closest, place(closest.surface.frame))


def _radii_within_noise(fits: list[Fit]) -> Iterator[float]:
    """The balls whose residual is still mostly noise, since it is near that of the ball before.

    A larger one may give a good curvature, but projecting onto its patch would add error.
    """
    limit = np.inf
    for radius, ball in groupby(fits, attrgetter("radius")):
        fit = min(ball, key=lambda f: f.jet.scatter)
        if fit.jet.scatter <= max(limit / fit.size**2, EXACT_RESIDUAL):
            yield radius
        limit = MAX_RESIDUAL_GROWTH * fit.jet.scatter * fit.size**2 * fit.jet.allowance


def _prediction_error(jet: Jet) -> float:
    """Akaike's estimate of the squared distance of a new point from the model."""
    return jet.scatter * (1 + jet.basis.shape[1] / jet.kept.sum())


def _in_data(anchor: Floats, columns: Any, radius: float, frame: LocalFrame) -> LocalFrame:
    k = len(frame.tangent)
    vectors = np.zeros((1 + k + len(frame.normals), len(anchor)))
    vectors[:, columns] = np.vstack([frame.origin * radius, frame.tangent, frame.normals])
    return LocalFrame(anchor + vectors[0], vectors[1 : k + 1], vectors[k + 1 :])


def _balls(rows: Ints, distance: Floats, k: int, cost: int) -> Iterator[tuple[Ints, float]]:
    ordered, most = np.sort(distance), most_fitted(k, cost)
    for count in ball_counts(len(rows), k):
        inner = ordered[:count]
        radius = inner[inner <= MAX_FAR_RATIO * inner[count * 9 // 10 - 1]][-1]
        yield cut_ball(rows, distance, radius, most)[0], float(radius)


def _less(block: Any, row: Any) -> Any:
    return block - (row[np.zeros(block.shape[0], dtype=int)] if sparse.issparse(block) else row)


def _jets(points: Any, point: Floats, k: int, radius: float, last: Fit | None) -> Iterator[Jet]:
    """The models that this ball can afford and determines."""
    if last and len((frame := last.jet.surface.frame).normals):
        # Start from the last fit, since a wide ball's own axes can be far from tangent.
        frame = replace(frame, origin=frame.origin * (last.radius / radius))
    else:
        frame = flat_frame(points, point, k)
    for degree in degrees(k, points.shape[0]):
        if (jet := fit_jet(points, point, frame, degree)).determined:
            yield jet


def _is_sound(earlier: Fit, fit: Fit) -> bool:
    """Whether an earlier fit is a yardstick, or owes its disagreement to its own bias or strays."""
    if earlier.may_be_chance:
        return False
    if MIN_IMPROVEMENT * fit.jet.scatter * fit.size**2 > earlier.jet.scatter * earlier.size**2:
        return True
    strays = np.isin(earlier.rows[earlier.jet.kept], fit.rows[~fit.jet.kept])
    return not earlier.bias and not 0 < strays.mean() <= MAX_STRAY_SHARE


def _excess(fit: Fit, noisier: Fit, slack: float) -> float:
    """The squared difference of two fits' Hessians, beyond what the noisier one's noise allows."""
    here, there = fit.jet.surface.frame, noisier.jet.surface.frame
    normals = here.normals if len(here.normals) else there.normals
    (mine, _), (theirs, variance) = fit.jet.along(normals), noisier.jet.along(normals)
    turn = orthonormal(here.tangent @ there.tangent.T)
    difference = np.sum((mine / fit.size - turn @ theirs @ turn.T / noisier.size) ** 2)
    if slack:
        entries = len(turn) * (len(turn) + 1) / 2
        variance *= 1 + slack * np.sqrt(2 / entries) + slack**2 / entries  # a chi-square's tail
        variance *= noisier.jet.allowance
    return max(difference - variance / noisier.size**2, 0.0)


def _looking_ahead(fits: list[Fit]) -> Iterator[Fit]:
    """Raise each bias by what later fits show: the next of its own degree, and of a higher one."""
    for i, fit in enumerate(fits):
        larger = [f for f in fits[i + 1 :] if f.jet.surface.degree == fit.jet.surface.degree][:1]
        fuller = [f for f in fits[i + 1 :] if f.jet.surface.degree > fit.jet.surface.degree][:1]
        biases = [BIAS_PER_CHANGE * _excess(f, fit, slack=0) for f in larger]
        biases += [_excess(fit, f, slack=1) for f in fuller]
        yield replace(fit, bias=max([fit.bias, *biases]))
