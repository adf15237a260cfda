"""The reader: a few small networks that give each row of a table of evidence a score."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from msvd._utils.neighbors import closest
from msvd._utils.products import by_rows
from msvd._utils.types import Floats

WEIGHTS = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class Reader:
    """Networks of two hidden layers, stacked along the first axis of each array of weights.

    Attributes
    ----------
    columns : ndarray of str
        The names of the columns that it was trained on.
    mean, scale : ndarray of shape (column,)
        These standardise a row.
    first, second, third : ndarray of shape (network, inputs, outputs)
        The weights of each layer.
    first_bias, second_bias : ndarray of shape (network, 1, outputs)
    landmarks : ndarray of shape (landmark, column)
        Standardised rows that stand for the right answers in training.
    reach : ndarray of shape ()
        The distance from the nearest landmark that few of those rows exceeded.
    """

    columns: np.ndarray
    mean: Floats
    scale: Floats
    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    third: Floats
    landmarks: Floats
    reach: Floats

    def scores(self, rows: Floats) -> Floats:
        """The (network, row) scores."""
        hidden = np.maximum((rows - self.mean) / self.scale @ self.first + self.first_bias, 0)
        return (np.maximum(hidden @ self.second + self.second_bias, 0) @ self.third)[..., 0]

    def probabilities(self, rows: Floats) -> Floats:
        """A softmax of the networks' mean score, over the last axis but one of `rows`."""
        flat = rows.reshape(-1, rows.shape[-1])
        scores = by_rows(lambda part: self.scores(part).mean(axis=0), flat).reshape(rows.shape[:-1])
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True), dtype=float)
        return odds / odds.sum(axis=-1, keepdims=True)

    def novelty(self, rows: Floats) -> Floats:
        """How unlike the training each row is: above 1, it is farther off than nearly all were."""
        return closest((rows - self.mean) / self.scale, self.landmarks)[1] / self.reach


@cache
def load(name: str) -> Reader:
    """One of the readers that ship with msvd."""
    with np.load(WEIGHTS / f"{name}.npz", allow_pickle=False) as file:
        numbers = {key: file[key].astype(np.float32) for key in file if key != "columns"}
        return Reader(file["columns"], **numbers)
