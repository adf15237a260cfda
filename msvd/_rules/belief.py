"""From the probability of each dimension to an answer, a verdict and an interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msvd._utils.types import Floats, Ints

CONFIDENCE = 0.95
# A dimension stands out if it has over half, or this much within this factor of the geometric mean.
MIN_PEAK, MAX_PEAK_RATIO = 0.3, 1.3


@dataclass(frozen=True)
class Belief:
    """The fields of `Estimate` that follow from the probabilities."""

    probabilities: Floats
    dimension: int
    probability: float
    reliable: bool
    interval: tuple[int, int]


def believe(probabilities: Floats, max_dimension: int | None = None) -> Belief:
    """The belief that follows from the probabilities of k = 0, 1, ...

    The interval is the shortest one about the answer that holds 95%.

    >>> belief = believe(np.array([0, 0.02, 0.7, 0.26, 0.02]))
    >>> belief.dimension, belief.reliable, belief.interval
    (2, False, (2, 3))
    """
    free = int(best_guess(probabilities, np.arange(len(probabilities))))
    k = free if max_dimension is None else min(free, max_dimension)
    ends = np.append(0, np.cumsum(probabilities))
    low = np.arange(k + 1)
    high = np.maximum(np.searchsorted(ends, ends[low] + CONFIDENCE) - 1, free)
    held = ends[np.minimum(high + 1, len(ends) - 1)] - ends[low]
    best = np.argmin(np.where(high < len(probabilities), high - low - held / 2, np.inf))
    probability = float(probabilities[k])
    interval = int(low[best]), int(high[best])
    return Belief(probabilities, k, probability, probability >= CONFIDENCE, interval)


def best_guess(probabilities: Floats, k: Ints) -> Ints:
    """Along the last axis, the most probable of `k` or, if none stands out, their geometric mean.

    Where the probability is spread thinly, its peak is an accident of the sample. The mean is
    steadier, and has the least squared error in ln k.

    >>> peaked, flat = [0.1, 0.6, 0.1, 0.2], [0.26, 0.24, 0.26, 0.24]
    >>> print(best_guess(np.array([peaked, flat]), k=np.array([1, 2, 4, 8])))
    [2 3]
    """
    peak, height = k[probabilities.argmax(axis=-1)], probabilities.max(axis=-1)
    mean = np.exp(probabilities @ np.log(np.maximum(k, 1)))
    central = (mean < MAX_PEAK_RATIO * peak) & (peak < MAX_PEAK_RATIO * mean)
    return np.where(height > np.where(central, MIN_PEAK, 0.5), peak, mean.round().astype(np.intp))


def blend(parts: list[Floats], weights: Sequence[float] | None = None) -> Floats:
    """The weighted mean of probabilities, whose arrays may differ in length."""
    if len(parts) == 1:
        return parts[0]
    length = max(map(len, parts))
    return np.average([np.pad(p, (0, length - len(p))) for p in parts], axis=0, weights=weights)
