"""Global principal components, from the smaller of the covariance and Gram matrices."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from msvd._utils.blocks import dense
from msvd._utils.parallel import one_thread
from msvd._utils.types import Bools, Floats

# An eigenvalue under this share of their sum is zero. It covers the rounding in a product of
# thousands of terms, and that of data which were stored in single precision.
MIN_EIGENVALUE_SHARE = 1e-12


@dataclass(frozen=True)
class Components:
    """The principal components of a sample, without those that are zero.

    Attributes
    ----------
    sample : ndarray or CSR array of shape (n, D)
    variances : ndarray of shape (rank,)
        In decreasing order, with divisor n - 1.
    vectors : ndarray of shape (min(n, D), rank)
        The eigenvectors of the matrix that was diagonalised.
    width : int
        The number of directions in which the data vary at all, which a wide sample cannot span.
    """

    sample: Any
    mean: Floats
    variances: Floats
    vectors: Floats
    width: int

    @property
    def n(self) -> int:
        return int(self.sample.shape[0])

    @property
    def wide(self) -> bool:
        return bool(self.sample.shape[1] >= self.sample.shape[0])

    @cached_property
    def varying(self) -> Bools:
        """Which columns are not constant."""
        return _varying(self.sample)

    @property
    def has_null_space(self) -> bool:
        """Whether the columns that vary obey an exact linear equation."""
        return self.width < self.sample.shape[1] and self.width < self.varying.sum()

    def axes(self, count: int) -> Floats:
        """The first `count` principal directions, as the columns of a (D, count) array."""
        vectors = self.vectors[:, :count]
        if not self.wide:
            return np.ascontiguousarray(vectors)
        return self.sample.T @ (vectors / self._singular_values(count))

    def scores(self, count: int, n_rows: int | None = None) -> Floats:
        """The first `count` coordinates of the sample's first rows."""
        if self.wide:
            return self.vectors[:n_rows, :count] * self._singular_values(count)
        axes = self.axes(count)
        return self.sample[:n_rows] @ axes - self.mean @ axes

    def _singular_values(self, count: int) -> Floats:
        return np.sqrt(self.variances[:count] * (self.sample.shape[0] - 1))


def principal_components(sample: Any) -> Components:
    """Diagonalise a sample whose origin is one of its own points, so that little cancels."""
    n, D = sample.shape
    mean = np.ones(n) @ sample / n
    if n > D:
        products = dense(sample.T @ sample) - n * np.outer(mean, mean)
    else:
        products = dense(sample @ sample.T)
        products -= products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
    with one_thread():  # more threads gain little here, and lose much on a busy machine
        values, vectors = np.linalg.eigh(products)
    rank = min(int(np.count_nonzero(values > MIN_EIGENVALUE_SHARE * values.sum())), n - 1)
    width = int(_varying(sample).sum()) if rank == n - 1 else rank
    return Components(
        sample, mean, values[::-1][:rank] / (n - 1), vectors[:, ::-1][:, :rank], width
    )


def _varying(sample: Any) -> Bools:
    return (sample != 0).sum(axis=0) > 0
