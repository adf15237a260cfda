"""The default rule, point by point.

One reader weighs the balls at each point. That is too rough to be the answer in high dimension, but
it shows where one piece ends and the next begins. Each piece is then estimated as a whole, and a
second reader weighs, for each point, its own balls against its neighbours, its piece and the cloud.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from msvd._evidence.local import CANDIDATES, LocalTable, local_table, nearest_candidate
from msvd._input.options import Options
from msvd._prepare.landmarks import Landmarks
from msvd._rules.belief import best_guess
from msvd._rules.default import reader
from msvd._rules.default.pieces import find_pieces
from msvd._rules.default.profile import MARGIN
from msvd._rules.default.reasons import STEP
from msvd._utils.noise import without_noise
from msvd._utils.parallel import spare_threads
from msvd._utils.types import Floats, Ints
from msvd.results import Estimate

# If the whole cloud has a sure answer, and nearly all local fractional dimensions lie within these
# factors of their median, it is one piece.
MIN_WHOLE_PROBABILITY = 0.98
EVEN_FRACTIONS, EVEN_SHARE = (0.72, 1.4), 0.995
MIN_CHANCE = 1e-4  # a dimension that nothing gives this much is no candidate
N_CLOSE = 8  # neighbours


@dataclass(frozen=True)
class Opinions:
    """The (point, candidate, column) `rows` for the second reader, and the pieces behind them."""

    k: Ints
    names: list[str]
    rows: Floats
    scales: Floats  # (point, 2): the good scales of each point's piece


def estimate_points(
    landmarks: Landmarks,
    fractions: Floats,
    whole: Estimate,
    estimate: Callable[[Ints], Estimate],
    options: Options,
) -> tuple[Ints, Floats, Floats]:
    """The dimension, its probability and the good scales at each landmark.

    `estimate` gives the result for some rows of the input, and `whole` is that for all of them.
    With `options.scales`, a point's own balls do not count: it takes the answer of its piece. The
    probability of a dimension above `options.max_dimension` is given as that of the limit.
    """
    all_scales, limit = options.scales is None, options.max_dimension or np.inf
    n, ratio = landmarks.view.n, fractions / np.median(fractions)
    even = np.mean((EVEN_FRACTIONS[0] < ratio) & (ratio < EVEN_FRACTIONS[1])) > EVEN_SHARE
    if (even and whole.probability >= MIN_WHOLE_PROBABILITY) or n < 2 * landmarks.members.shape[1]:
        probability = whole.probabilities[int(min(whole.dimension, limit))]
        everywhere = np.full(n, whole.dimension), np.full(n, probability)
        return *everywhere, np.tile(whole.good_scales, (n, 1))
    with spare_threads():
        table = local_table(landmarks)
    opinions = gather_opinions(landmarks, table, whole, estimate)
    probabilities = opinions.rows[..., opinions.names.index("piece")].astype(float)
    if all_scales:
        probabilities = reader.load("piece").probabilities(opinions.rows)
    dimension = best_guess(probabilities, opinions.k)
    probability = probabilities.sum(
        axis=1, where=opinions.k == np.minimum(dimension, limit)[:, None]
    )

    point, scales = np.arange(n), opinions.scales
    shown = table.step[point, :, np.minimum(dimension, table.step.shape[2] - 1)] > STEP
    shown &= all_scales
    radii = landmarks.unit * without_noise(table.radii, landmarks.view.noise_shift)
    low, high = radii.min(axis=1, where=shown, initial=np.inf), (radii * shown).max(axis=1)
    scales = np.where(high[:, None] > 0, np.column_stack([low / MARGIN, high * MARGIN]), scales)
    return dimension, probability, scales


def gather_opinions(
    landmarks: Landmarks, table: LocalTable, whole: Estimate, estimate: Callable[[Ints], Estimate]
) -> Opinions:
    """What each point's balls, neighbours, piece and cloud say of each dimension."""
    own, links = reader.load("point").probabilities(table.rows), landmarks.links
    log_dimension = own @ np.log(table.k)
    # The median keeps the step between two pieces sharp, where a mean would fill its valley.
    smoothed = np.median(log_dimension[links[:, :3]], axis=1)
    labels = find_pieces(landmarks, smoothed)
    of_row = np.where(landmarks.near & landmarks.usable, labels[landmarks.owner], -1)
    parts = [np.sort(landmarks.rows[of_row == i]) for i in range(labels.max() + 1)]
    results = [whole if (labels == 0).all() else estimate(rows) for rows in parts] + [whole]

    most = max(landmarks.view.rank, *(len(result.probabilities) - 1 for result in results))
    k = np.arange(1, most + 1)
    index = nearest_candidate(k)
    share = (k <= landmarks.view.rank) / np.bincount(index, minlength=len(CANDIDATES))[index]
    index = np.minimum(index, len(table.k) - 1)
    pieces = np.array([np.pad(r.probabilities, (0, most))[1 : most + 1] for r in results])
    kept = np.maximum(pieces.max(axis=0), own.max(axis=0)[index] * share) > MIN_CHANCE
    k, own, pieces = k[kept], own[:, index[kept]] * share[kept], pieces[:, kept]

    spacing = landmarks.log_spacing
    piece, has_piece = pieces[labels], labels[:, None] >= 0
    sizes = np.bincount(labels + 1)[labels + 1, None]
    members = np.array([own[labels == i].mean(axis=0) for i in range(len(parts))] + [own.mean(0)])
    chances = {
        "own balls": own,
        "close neighbours' balls": sum(own[j] for j in links[:, 1 : N_CLOSE + 1].T) / N_CLOSE,
        "all neighbours' balls": sum(own[j] for j in links.T) / links.shape[1],
        "balls of the piece": members[labels],
        "balls of the cloud": members[-1],
        "piece": piece,
        "neighbours' pieces": sum(piece[j] for j in links.T) / links.shape[1],
        "cloud": pieces[-1],
    }
    columns = chances | {f"ln, {name}": np.log(p + MIN_CHANCE) for name, p in chances.items()}
    columns |= {
        "ln k": np.log(k),
        "k is the rank": k == landmarks.view.rank,
        "has a piece": has_piece,
        "ln size of the piece": np.log(sizes),
        "share of the piece": sizes / len(labels),
        "neighbours in the piece": np.mean(labels[links] == labels[:, None], axis=1)[:, None],
        "spacing over the neighbours'": (spacing - spacing[links].mean(axis=1))[:, None],
        "certainty of the balls": own.max(axis=1, keepdims=True),
        "certainty of the piece": piece.max(axis=1, keepdims=True),
        "certainty of the cloud": pieces[-1:].max(axis=1),
    }
    rows: Any = np.stack(np.broadcast_arrays(*columns.values()), axis=-1, dtype=np.float32)
    return Opinions(k, list(columns), rows, np.array([r.good_scales for r in results])[labels])
