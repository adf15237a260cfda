"""The dimension at chosen scales only: cut away what is coarser, and drown what is finer."""

import numpy as np

from msvd._evidence.measure import Evidence
from msvd._prepare.sample import draw_sample
from msvd._prepare.views import find_views
from msvd._rules.belief import blend
from msvd._rules.default.weigh import MIN_TRAINED_POINTS, weigh
from msvd._utils.blocks import dense
from msvd._utils.neighbors import distances
from msvd._utils.noise import with_noise
from msvd._utils.types import Floats

N_BALLS, MAX_BALL_POINTS = 6, 3000
# Noise of r / sqrt(12) in a coordinate wipes out layers that lie r / 2 apart. In many directions
# it is made smaller, so that its whole length stays under r.
MIN_BLURRED_DIRECTIONS = 12


def probabilities_between(
    evidence: Evidence, k: int, low: float, high: float, rng: np.random.Generator
) -> Floats:
    """The mean probabilities for some balls of radius `high`, under noise of length about `low`.

    The reader is told of that noise, and is trained to see through it. `k` is the answer for all
    scales.
    """
    view, unit = evidence.view, evidence.view.frame.unit
    reach = distances(view.points, view.points[:N_BALLS])
    balls = [np.flatnonzero(row <= with_noise(high, view.noise_shift)) for row in reach]
    balls = balls[:1] if min(map(len, balls)) == view.n else balls
    if np.median(list(map(len, balls))) < MIN_TRAINED_POINTS:
        needed = np.median(np.sort(reach)[:, min(MIN_TRAINED_POINTS, view.n - 1)]) * unit
        raise ValueError(
            f"A ball of radius {high * unit:.3g} holds fewer than {MIN_TRAINED_POINTS} points. "
            f"Let scales reach beyond {needed:.3g}."
        )
    if low > reach.max():
        raise ValueError(
            f"scales begin at {low * unit:.3g}, but the whole cloud is only about "
            f"{reach.max() * unit:.3g} across."
        )
    blur = low / np.sqrt(MIN_BLURRED_DIRECTIONS + min(view.rank, 2 * k))
    sigma = float(np.sqrt(view.noise + blur**2))
    # Noise of unknown size may outweigh the blur, so the reader is then left to find the floor.
    known = bool(view.noise) or low > evidence.scales.radii[0]
    parts = []
    for rows in (rows[:MAX_BALL_POINTS] for rows in balls if len(rows) >= MIN_TRAINED_POINTS):
        ball = dense(view.points[rows] - view.points[rows[:1].repeat(len(rows))])
        ball += rng.normal(0, blur * known, ball.shape)
        sample = draw_sample(ball, np.arange(len(ball)), rng)
        parts.append(weigh(find_views(sample, sigma if known else None)).probabilities)
    return blend(parts)
