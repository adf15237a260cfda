"""Global principal components, from the smaller of the covariance and Gram matrices."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from msvd._utils.blocks import dense
from msvd._utils.eigen import eigenpairs
from msvd._utils.parallel import spare_threads
from msvd._utils.products import gram, product
from msvd._utils.types import Bools, Floats, Ints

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
    products : ndarray of shape (min(n, D), min(n, D))
        Those of the centred columns or, for a wide sample, rows.
    vectors : callable
        Gives the first `count` eigenvectors of `products`.
    width : int
        The number of directions in which the data vary at all, which a wide sample cannot span.
    """

    sample: Any
    mean: Floats
    variances: Floats
    products: Floats
    vectors: Callable[[int], Floats]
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
        return _varying(self.sample) if self.wide else self.products.diagonal() > 0

    @property
    def has_null_space(self) -> bool:
        """Whether the columns that vary obey an exact linear equation."""
        return self.width < self.sample.shape[1] and self.width < self.varying.sum()

    def axes(self, count: int) -> Floats:
        """The first `count` principal directions, as the columns of a (D, count) array.

        It has single precision if the eigenvectors have.
        """
        vectors = self._vectors(count)
        if not self.wide:
            return vectors
        axes = product(self.sample.T, vectors)
        axes /= self._singular_values(count)
        return axes

    def scores(self, count: int, n_rows: int | None = None) -> Floats:
        """The first `count` coordinates of the sample's first rows."""
        vectors = self._vectors(count)
        if self.wide:
            return vectors[:n_rows] * self._singular_values(count)
        return product(self.sample[:n_rows], vectors) - self.mean @ vectors

    def dots(self, n_rows: int, others: Ints | None = None) -> Floats:
        """The inner product of each of the first centred rows with itself, or one of `others`."""
        if self.wide:
            rows = np.arange(n_rows)
            return self.products[rows, rows if others is None else others]
        first = dense(self.sample[:n_rows]) - self.mean
        return np.vecdot(first, first if others is None else dense(self.sample[others]) - self.mean)

    def reordered(self, order: Ints) -> "Components":
        """The components of the same rows in another order."""
        same = replace(self, sample=self.sample[order])
        if not self.wide:
            return same
        products = self.products[np.ix_(order, order)]
        return replace(same, products=products, vectors=lambda count: self.vectors(count)[order])

    def _vectors(self, count: int) -> Floats:
        return np.ascontiguousarray(self.vectors(min(count, len(self.variances))))

    def _singular_values(self, count: int) -> Floats:
        return np.sqrt(self.variances[:count] * (self.sample.shape[0] - 1))


def principal_components(sample: Any) -> Components:
    """Diagonalise a sample whose origin is one of its own points, so that little cancels."""
    n, D = sample.shape
    with spare_threads(sample.size):
        mean = np.ones(n) @ sample / n
        if n > D:
            products = gram(sample.T)
            products -= np.outer(n * mean, mean)
        else:
            products = gram(sample)
            products -= products.mean(axis=0)
            products -= products.mean(axis=1, keepdims=True)
        values, vectors = eigenpairs(products, max_rank=min(n - 1, D))
    rank = min(int(np.count_nonzero(values > MIN_EIGENVALUE_SHARE * values.sum())), n - 1)
    width = int(_varying(sample).sum()) if rank == n - 1 else rank
    return Components(sample, mean, values[:rank] / (n - 1), products, vectors, width)


def _varying(sample: Any) -> Bools:
    return (sample != 0).sum(axis=0) > 0
