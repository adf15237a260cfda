"""How the rule fares on families of shapes that its reader has never seen."""

from unittest.mock import patch

import numpy as np

import msvd
from benchmarks.training import readers
from benchmarks.training.examples import Batch
from msvd._rules.default.reader import Reader, load
from msvd.datasets._simulator.compose import FAMILIES

N_FOLDS, N_SEEDS = 5, 20  # groups of families that are held out in turn, and clouds of each family
EPOCHS, N_NETWORKS = 8, 2  # fewer than the shipped reader has, since there is one for each fold


def report(batch: Batch, widths: tuple[int, int], n_jobs: int) -> str:
    """Score each family with the shipped reader, and with one trained without that family."""
    names, examples = batch
    seen, unseen = [], []
    for fold in range(N_FOLDS):
        families = list(FAMILIES)[fold::N_FOLDS]
        others = [e for e in examples if set(" ".join(e.recipe).split()).isdisjoint(families)]
        reader = readers.train(names, others, widths, EPOCHS, N_NETWORKS, n_jobs)
        seen += _outcomes(load("cloud"), families)
        unseen += _outcomes(reader, families)
    return "\n".join([_summary("Seeds held out", seen), _summary("Families held out", unseen)])


def _outcomes(reader: Reader, families: list[str]) -> list[tuple[float, ...]]:
    outcomes = []
    with patch("msvd._rules.default.reader.load", return_value=reader):
        for family in families:
            for seed in range(N_SEEDS):
                rng = np.random.default_rng([seed, *family.encode()])
                X, k = msvd.datasets.random_manifold(family=family, random_state=rng)
                result = msvd.estimate(X, progress=False)
                low, high = result.interval
                outcomes.append((abs(result.dimension - k) / k, result.reliable, low <= k <= high))
    return outcomes


def _summary(name: str, outcomes: list[tuple[float, ...]]) -> str:
    error, reliable, holds = np.array(outcomes).T
    return (
        f"{name} ({len(error)}): exact {np.mean(error == 0):.0%}, error {error.mean():.1%}, "
        f"reliable {reliable.mean():.0%}, right when reliable {reliable @ (error == 0):.0f} of "
        f"{reliable.sum():.0f}, interval holds {holds.mean():.0%}"
    )
