"""The default rule keeps its accuracy on a fixed part of each suite.

The bounds are just short of what the rule achieves, to allow for rounding that differs between
machines. Tighten them when it improves. The sealed suite is left out, so that nobody tunes on it.
"""

from itertools import islice

import numpy as np
import pytest

import msvd
from benchmarks.accuracy.suites import SUITES

pytestmark = pytest.mark.slow

SEED = 0  # published figures use seeds from 1000

# Suite, one case in how many, fewest exact answers, most answers that are reliable and wrong.
CLOUDS = [
    ("grid", 3, 65, 0),
    ("grid-2009", 1, 80, 3),
    ("campadelli", 1, 19, 1),
    ("campadelli-embedded", 1, 16, 3),  # a merged spiral, and two cubes' surfaces in noise
    ("campadelli-in-place", 1, 17, 2),
    ("tuning", 1, 23, 0),
    ("traps", 1, 95, 1),
    ("held-out", 1, 23, 0),
    ("outside", 2, 32, 1),
    ("composed", 4, 53, 1),
]
# The same for mixtures, in shares of their points.
MIXTURES = [
    ("mixtures", 2, 0.99, 0.005),
    ("outside-mixtures", 3, 0.92, 0.01),
]


def outcomes(suite, stride, estimate):
    """For each case, the shares of its answers that are exact, and that are reliable and wrong."""
    shares = []
    for case in islice(SUITES[suite](), 0, None, stride):
        result = estimate(case.make(SEED), progress=False)
        exact = np.equal(result.dimension, case.dimension)
        shares.append([np.mean(exact), np.mean(result.reliable & ~exact)])
    return np.array(shares)


@pytest.mark.parametrize(("suite", "stride", "floor", "cap"), CLOUDS, ids=[c[0] for c in CLOUDS])
def test_clouds(suite, stride, floor, cap):
    exact, reliable_and_wrong = outcomes(suite, stride, msvd.estimate).sum(axis=0)
    assert exact >= floor
    assert reliable_and_wrong <= cap


@pytest.mark.parametrize(
    ("suite", "stride", "floor", "cap"), MIXTURES, ids=[m[0] for m in MIXTURES]
)
def test_mixtures(suite, stride, floor, cap):
    exact, reliable_and_wrong = outcomes(suite, stride, msvd.estimate_pointwise).mean(axis=0)
    assert exact >= floor
    assert reliable_and_wrong <= cap
