import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from msvd._rules.belief import believe

CHANCES = st.lists(st.floats(1e-9, 1), min_size=1, max_size=30).map(
    lambda odds: np.power(odds, 4) / np.power(odds, 4).sum()
)


@given(CHANCES)
def test_the_interval_is_the_shortest_about_the_answer_that_holds_enough(p):
    belief = believe(p)
    k, (low, high) = belief.dimension, belief.interval
    spans = [(a, b) for a in range(k + 1) for b in range(k, len(p)) if p[a : b + 1].sum() >= 0.95]
    assert (low, high) in spans
    assert high - low == min(b - a for a, b in spans)
    assert belief.reliable == (p[k] >= 0.95) == (low == high)


@given(CHANCES)
def test_a_dimension_with_most_of_the_probability_is_the_answer(p):
    p = 0.49 * p + 0.51 * (np.arange(len(p)) == p.argmin())
    assert believe(p).dimension == p.argmax()


def test_a_lone_spike_does_not_outvote_a_broad_hill():
    hill = np.exp(-(np.log(np.arange(1, 61) / 20) ** 2) / 0.1)
    for spike in 0.2, 0.3, 0.4:
        p = np.append(0, (1 - spike) * hill / hill.sum() + spike * (np.arange(1, 61) == 60))
        assert 24 <= believe(p).dimension <= 33


def test_a_peak_in_the_middle_wins_with_under_half():
    assert believe(np.array([0, 0.15, 0, 0, 0, 0, 0.45, 0.4])).dimension == 6
