"""The table of evidence: one row of numbers for each candidate dimension k.

A row means the same for every k. Balls are read at counts in proportion to k + 1, and whatever
concerns one direction is read at k and beside it. A number that could not be measured is 0.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from msvd._evidence.measure import QUICK, Evidence
from msvd._prepare.views import View
from msvd._utils.types import Floats, Ints

MULTIPLES = (2.5, 5, 11, 30, 120)  # of k + 1: the counts at which balls are read
SCALE_NAMES = (*(f"{m:g}(k+1) points" for m in MULTIPLES), "n/12 points", "n points", "best scale")
BLEND = 0.4  # the width, in ln(count), over which neighbouring rungs are averaged
SHARPNESS = 5.0  # with which the best scale prefers the rung that has the highest step
MAX_CANDIDATE = 2048
AMPLE_POINTS, AMPLE_WIDTH = 100_000, 1000  # beyond these, more tells the reader nothing new

Columns = Iterator[tuple[str, Any]]


def candidates(views: list[View]) -> Ints:
    """Every dimension that the data can have."""
    return np.arange(1, min(max(view.width for view in views), MAX_CANDIDATE) + 1)


def table(evidence: Evidence, views: list[View], k: Ints) -> tuple[list[str], Floats]:
    """The names of the columns, and the rows for increasing candidates `k` in one of `views`."""
    columns = dict(_of_candidate(evidence, k))
    common = dict(_of_view(evidence, views))
    names, balls = _of_balls(evidence, k)
    rows: Any = np.zeros((len(names) + len(columns) + len(common), len(k)), dtype=np.float32)
    rows[: len(names), : balls.shape[1]] = balls
    rows[len(names) : -len(common)] = list(columns.values())
    rows[-len(common) :] = np.array(list(common.values()))[:, None]
    return [*names, *columns, *common], rows.T


def squash(x: Any) -> Any:
    """Spread out small values and compress large ones."""
    return np.arcsinh(4 * x)


def _of_balls(evidence: Evidence, k: Ints) -> tuple[list[str], Floats]:
    """The columns for the first candidates: those that balls are large enough to test."""
    scales, view = evidence.scales, evidence.view
    k = k[k <= min(view.rank, scales.sizes[-1] // 2)]
    gap, bend, step = (padded(values) for values in (scales.gap, scales.bend, scales.step))
    whole = _log_spectrum(view)
    noise = np.log(view.noise) if view.noise else scales.log_ssv[:, :1] - 30
    log_ssv = np.column_stack([scales.log_ssv, noise + np.zeros((len(gap), 1))])
    own, after, inner = log_ssv[:, k - 1], log_ssv[:, k], k < view.rank
    tail = 1 - np.exp(scales.log_ssv - scales.total[:, None]).cumsum(axis=1)[:, k - 1]
    each = {
        "gap at k-1": gap[:, k - 1],
        "gap at k": gap[:, k],
        "gap at k+1": gap[:, k + 1],
        "bend at k-1": bend[:, k - 1],
        "bend at k": bend[:, k],
        "bend at k+1": bend[:, k + 1],
        "highest step below k": np.maximum.accumulate(step, axis=1)[:, k - 1],
        "highest step above k": np.maximum.accumulate(step[:, ::-1], axis=1)[:, ::-1][:, k + 1],
        "spread of the step": padded(scales.spread)[:, k],
        "kurtosis of direction k+1": padded(scales.kurtosis)[:, k],
        "SSV k over SSV 1": (own - log_ssv[:, :1]) / 4,
        "SSV k over its global value": (own - whole[k - 1]) / 4,
        "the same for k+1, less that": (after - whole[k] - own + whole[k - 1]) * inner,
        "SSV k over the noise": np.minimum(own - noise, 8) / 4 * bool(view.noise),
        "share of the SSVs beyond k": np.sqrt(np.maximum(tail, 0)),
        "volume over k": np.log(scales.volume[:, None] / k),
        "effective rank over k": np.log(scales.effective_rank[:, None] / k),
        "count over k+1": np.log(scales.counts[:, None] / (k + 1)) / 8,
        "jump in the distances": scales.jump[:, None] + 0 * k,
    }
    # Each scale of the table is a weighted mean of the rungs that can test k.
    log_counts = np.log(scales.counts)
    aims = np.column_stack([np.outer(k + 1, MULTIPLES), np.outer(k > 0, [view.n / 12, view.n])])
    merit = -(((log_counts - np.log(aims)[..., None]) / BLEND) ** 2) / 2
    merit = np.concatenate([merit, (SHARPNESS * step[:, k].T - log_counts / 2)[:, None]], axis=1)
    merit -= 1e6 * (scales.sizes < 2 * k[:, None, None])
    weights = np.exp(merit - merit.max(axis=2, keepdims=True))
    weights /= weights.sum(axis=2, keepdims=True)
    values = squash(weights @ np.array(list(each.values())).T)
    names = [f"{name}, {scale}" for scale in SCALE_NAMES for name in each]
    return names, values.reshape(len(k), len(names)).T


def _of_candidate(evidence: Evidence, k: Ints) -> Columns:
    view, K = evidence.view, evidence.view.rank
    yield "ln k", np.log(k)
    yield "1/k", 1 / k
    yield "ln n over k", np.log(view.n) / (k + 2)
    yield "k tested by balls", k <= min(K, evidence.scales.sizes[-1] // 2)
    yield "k is the rank", k == K
    yield "k is one below the rank", k == K - 1
    yield "k is above the rank", k > K
    yield "k is the width", k == view.width
    yield "k is one below the width", k == view.width - 1
    yield "rank over k", squash(np.log(K / k))
    for name, volume in evidence.volumes.items():
        yield f"{name} over k", squash(np.log(volume / k))

    whole, variances = _log_spectrum(view), view.variances
    drop, at = padded(squash(whole[:-1] - whole[1:])), np.minimum(k, K + 1)
    inside, last = k <= K, np.minimum(k, K) - 1
    yield from _beside("global drop", drop, k)
    yield "highest global drop below k", np.maximum.accumulate(drop)[at - 1]
    yield "highest global drop above k", np.maximum.accumulate(drop[::-1])[::-1][at + 1]
    yield "eigenvalue k over the first", squash(whole[last] - whole[0]) * inside
    yield "eigenvalue k over the noise", squash(whole[last] - whole[K]) * inside * bool(view.noise)
    sums = np.cumsum(variances)
    yield "share of the variance beyond k", np.log(1 - sums[last] / sums[-1] + 1e-4)
    yield "evenness of k eigenvalues", squash(np.log((sums**2 / np.cumsum(variances**2))[last] / k))

    sphere, ellipsoid, skewness, kurtosis = evidence.roundness
    # A sample's own axes lean towards its noise, and carry more of it the weaker they are.
    noise = view.noise * (1 + view.width / view.components.n * view.noise / variances)
    signal = np.maximum(variances - noise, variances / 4)
    blur = (np.cumsum(variances**2) / np.cumsum(signal**2))[: len(sphere)]
    for name, values in {
        "spread off a sphere, less the noise's": np.clip(1 - (1 - sphere) * blur, -1, 1.5),
        "spread off an ellipsoid, less the noise's": np.clip(1 - (1 - ellipsoid) * blur, -1, 1.5),
        "spread off a sphere": np.log(sphere + 0.003),
        "spread off an ellipsoid": np.log(ellipsoid + 0.003),
        "skewness off an ellipsoid": np.arcsinh(skewness),
        "kurtosis of a direction": np.log(kurtosis / 3),
    }.items():
        yield from _beside(name, padded(values), k, (0, 1))
    reaches = {"directions 1 to k": 0 * k, "directions k-3 to k": k - 4, "direction k": k - 1}
    reaches |= {"direction k+1": k + 1, "directions k+1 to k+4": k + 4, "directions to 2k": 2 * k}
    for name, values in {
        "dependence": evidence.dependence,
        "quadratic dependence": evidence.moments.quadratic,
        "cubic dependence": evidence.moments.cubic,
    }.items():
        # Sums over a few directions are steadier than one, and still show where a rise begins.
        sums = np.append(0, np.cumsum(values))
        for part, other in reaches.items():
            here, there = np.minimum(k, len(values)), np.clip(other, 0, len(values))
            mean = (sums[there] - sums[here]) / np.where(there == here, 1, there - here)
            yield f"{name} of {part}", squash(mean)

    equations = evidence.equations
    thinness, thickness = (
        (equations.thinness, equations.thickness) if equations else np.zeros((2, 0))
    )
    yield "k tested by equations", k < len(thinness)
    yield from _beside("thinness", padded(thinness), k, (0, 1))
    yield from _beside("drop in thinness", padded(squash(-np.diff(thinness))), k)
    for name, values in ("thinness", thinness), ("thickness", thickness):
        drop = padded(squash(-np.diff(values)))
        yield (
            f"highest drop in {name} below k",
            np.maximum.accumulate(drop).take(k - 1, mode="clip"),
        )
    yield from _beside("drop in thickness", drop, k)


def _of_view(evidence: Evidence, views: list[View]) -> Columns:
    view, equations = evidence.view, evidence.equations
    n, K = view.components.n, view.rank
    yield "ln n", np.log(min(view.n, AMPLE_POINTS))
    yield "ln effort", np.log(evidence.ladder.effort)
    yield "thorough", evidence.ladder.effort > QUICK
    yield "ln rank", np.log(min(K, AMPLE_WIDTH))
    yield "width over n", np.log(min(view.width, AMPLE_WIDTH) / n)
    yield "points span all that they can", n - 1 == K
    yield "columns obey a linear equation", views[0].components.has_null_space
    yield "bolder of two views", view is not views[0]
    yield "rank over the bolder view's", np.log(K / views[-1].rank)
    yield "evened", view.evened
    yield "counts", view.of_counts
    yield "noise given", view.floor.given
    yield "noise in the finest balls", np.log1p(view.noise_shift / evidence.scales.radii[0] ** 2)
    for name, floor in ("own", view.floor), ("bolder", views[-1].floor):
        yield f"{name} floor: present", floor.variance > 0
        yield f"{name} floor: directions", np.log1p(min(floor.spare, AMPLE_WIDTH))
        yield f"{name} floor: drop", np.arcsinh(np.log(floor.drop))
        yield f"{name} floor: excess", squash(np.log(floor.excess))
        yield f"{name} floor: spread", squash(np.log(floor.spread + 0.01))
        yield f"{name} floor: echo", squash(floor.echo)
        yield f"{name} floor: size echo", floor.size_echo
    yield from evidence.regularity.items()
    yield "spread off a sphere in all directions", np.log(evidence.shell + 0.003)
    yield "volume over a Gaussian's", squash(evidence.filled)
    yield "skewness of cosines", squash(evidence.moments.skewness)
    yield "kurtosis of cosines", np.arcsinh(evidence.moments.kurtosis / 2)
    span = equations.span if equations else 0
    yield "share of directions fitted", span / K
    yield "terms for each point", span * (span + 3) / 2 / equations.n_points if equations else 0
    yield "best equation: thinness", equations.least if equations else 0
    yield "best equation: skewness", np.arcsinh(equations.skewness) if equations else 0
    yield "best equation: kurtosis", np.log(equations.kurtosis / 3 + 0.1) if equations else 0


def _log_spectrum(view: View) -> Floats:
    """The logarithms of the K eigenvalues of a view, and of the next one (or the last again)."""
    return np.log(np.append(view.variances, view.variances[-1] / view.floor.drop))


def padded(values: Floats) -> Floats:
    """Values for k = 1, 2, ... between zeros, so that entry k of the last axis belongs to k."""
    padded = np.zeros((*values.shape[:-1], values.shape[-1] + 3))
    padded[..., 1:-2] = values
    return padded


def _beside(name: str, padded: Floats, k: Ints, offsets: tuple[int, ...] = (-1, 0, 1)) -> Columns:
    for offset in offsets:
        yield f"{name} at k{f'{offset:+d}' if offset else ''}", padded.take(k + offset, mode="clip")
