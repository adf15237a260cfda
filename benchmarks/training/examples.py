"""Simulated clouds, measured as the default rule measures them, with their true dimensions."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from msvd._evidence.measure import QUICK, THOROUGH, measure
from msvd._evidence.table import candidates, table
from msvd._prepare.sample import draw_sample
from msvd._prepare.views import extend, find_views
from msvd._utils.parallel import one_thread
from msvd._utils.types import Floats, Ints
from msvd.datasets._simulator.compose import simulate, simulate_mixture
from msvd.datasets._simulator.shape import between, pick

STREAM = 2011  # joins each seed, so that no plain seed of `random_manifold` is trained on
MIXTURES = 0.05  # the share of clouds with pieces of different dimension
GIVEN_SIGMA = 0.13  # the share of clouds whose noise the rule is told, where it is white or absent
UNDERSTATED = 0.3  # the share of those for which the size told is far too small
BELIEVED = 0.75  # the share of those in which the user is right, and the rest is no noise
# A row that stands out in one of these columns is a serious rival, and is always kept.
RIVALS = [
    "gap at k, best scale",
    "global drop at k",
    "drop in thinness at k",
    "k is the rank",
    "k is one below the rank",
    "k is the width",
    "k is one below the width",
]


@dataclass(frozen=True)
class Example:
    """Some rows of one table, with what the reader should make of them.

    Each row stands for 1 / `chance` rows like it. `truth` holds the share of the cloud that has the
    row's dimension `k`: one k has it all, except in a mixture or a fractal.
    """

    rows: Floats
    k: Ints
    chance: Floats
    truth: Floats
    recipe: tuple[str, ...]


Batch = tuple[list[str], list[Example]]  # the names of the columns, and one cloud's examples


def cloud_examples(seed: int) -> Batch:
    """A quick and a thorough look at one cloud."""
    rng = np.random.default_rng([STREAM, seed])
    with one_thread():
        cloud = simulate_mixture(rng) if rng.random() < MIXTURES else simulate(rng)
        rows = np.sort(np.unique(cloud.X @ rng.random(cloud.X.shape[1]), return_index=True)[1])
        sample = draw_sample(cloud.X, rows, rng)
        sigma, thickened = _told(rng, cloud.sigma)
        views = find_views(sample, sigma)
        views = [extend(view, sample, n_jobs=1, progress=False) for view in views]
        k = candidates(views)
        truth = shares(k[-1:] if thickened else cloud.k[sample.rows], len(k))
        # A low effort is drawn more often, since it is cheaper and leaves more to learn.
        effort = min(between(rng, 2, THOROUGH), between(rng, 3, 2 * THOROUGH))
        quick = [measure(view, QUICK) for view in views]
        thorough = [measure(each.view, effort, each) for each in quick]
        tables = [[table(each, views, k) for each in look] for look in (quick, thorough)]
    names = tables[0][0][0]
    if truth.sum() < 0.99:  # too few points, or too coarse a rounding, for k to be a candidate
        return names, []
    return names, [_thinned(rng, each, k, truth, cloud.recipe) for each in tables]


def _told(rng: Generator, sigma: float | None) -> tuple[float | None, bool]:
    """The noise that the user gives, and whether what was added thereby counts as dimensions."""
    if sigma is None or rng.random() > GIVEN_SIGMA:
        return None, False
    if sigma and rng.random() < UNDERSTATED:
        return sigma * pick(rng, {0.0: 1, between(rng, 0.01, 0.4): 1}), rng.random() < BELIEVED
    return sigma * between(rng, 0.92, 1.15), False


def shares(dimensions: Floats, most: int) -> Floats:
    """The share of the points at k = 1, ..., most; a fraction goes to its two whole neighbours."""
    values, counts = np.unique(dimensions, return_counts=True)
    return np.maximum(1 - abs(np.arange(1, most + 1)[:, None] - values), 0) @ counts / counts.sum()


def _thinned(
    rng: Generator, tables: list[tuple[list[str], Floats]], k: Ints, truth: Floats, recipe: tuple
) -> Example:
    """Keep the rows near the truth and the rivals, and a sample of the many others."""
    apart = abs(k[:, None] - k[truth > 0]).min(axis=1)
    chance = np.minimum(3 / np.maximum(apart, 1), 1)
    for names, rows in tables:
        chance[rows[:, [names.index(name) for name in RIVALS]].argmax(axis=0)] = 1
    kept = np.tile(rng.random(len(k)) < chance, len(tables))
    rows = np.vstack([rows for _, rows in tables])[kept].astype(np.float16)
    return Example(rows, *(np.tile(v, len(tables))[kept] for v in (k, chance, truth)), recipe)
