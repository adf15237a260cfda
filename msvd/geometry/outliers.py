"""Find the points whose noise is outlying (Little 2011, Appendix E)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from msvd._input.validation import check_points
from msvd._utils.blocks import dense, slices, take
from msvd._utils.checks import check_number
from msvd._utils.neighbors import distances
from msvd._utils.parallel import one_thread
from msvd._utils.progress import track
from msvd._utils.types import Bools, Floats, Ints, Points, Seed
from msvd.geometry.local import Dimension, NoPatch, dimensions, fit_patch, shuffled_rows
from msvd.geometry.patch import Patch

MAX_SAMPLE = 4096  # rows to which the patches are fitted, so that the time stays linear in n
COVERED_SHARE = 0.4  # the share of a patch's points, nearest its centre, that need no other patch
N_OPINIONS = 3  # patches asked about a suspect, since one may fit badly towards its rim
MAX_MISS = 0.25  # a patch may miss the surface by this share of the spacing of the points
# A patch whose residual exceeds the median may miss the surface by this many times the excess.
MISS_PER_EXCESS = 3.0
MAX_FAILURES = 8  # the cloud is given up once failed fits outnumber the patches by more than this


@dataclass(frozen=True, repr=False, eq=False)
class Outliers:
    """Which rows lie unusually far from the surface that the others form.

    Attributes
    ----------
    mask : ndarray of shape (n,)
        True at the outliers, so ``X[~mask]`` is the cloud without them.
    distances : ndarray of shape (n,)
        From the fitted surface: the length of each row's noise, less its tangent part.
    cutoff : float
        The distance that ordinary noise passes with the chosen probability.

    Examples
    --------
    >>> from msvd.datasets import circle
    >>> X = np.vstack([circle(200, sigma=0.01), [1.5, 0]])
    >>> found = find_outliers(X, epsilon=1e-6, dimension=1)
    >>> print(found.mask.sum(), found.distances[-1].round(1))
    1 0.5
    """

    mask: Bools
    distances: Floats
    cutoff: float

    def __repr__(self) -> str:
        return f"Outliers({self.mask.sum()} of {len(self.mask)} rows, beyond {self.cutoff:.3g})"


def find_outliers(
    X: Any,
    *,
    epsilon: float | None = None,
    dimension: Dimension = None,
    random_state: Seed = 0,
    progress: bool = True,
) -> Outliers:
    """Find the rows whose noise is longer than all but a share `epsilon` of ordinary noise.

    Lemma 48 removes points by the length of their noise, which nobody sees. Here it is measured as
    the distance from patches that cover the cloud. The cut-off assumes that ordinary noise is
    Gaussian and alike everywhere, and that most rows have no other. A row is kept if its patch
    may be wrong by as much: a quarter of the spacing of the points, or more where it fits badly.

    Parameters
    ----------
    X : array-like, DataFrame, sparse matrix, memory map or Dask array of shape (n, D)
    epsilon : float, optional
        Below 1/2. By default 1/n, the least that the lemma allows: about one good row is lost.
    dimension, random_state, progress
        As for `local_geometries`.

    Returns
    -------
    Outliers

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, Appendix E.

    Examples
    --------
    >>> from msvd.datasets import sphere
    >>> X = sphere(k=2, n=500, D=20, sigma=0.01)
    >>> X[:3] *= 1.3
    >>> np.flatnonzero(find_outliers(X, epsilon=1e-6).mask)
    array([0, 1, 2])
    """
    X = check_points(X)
    epsilon = None if epsilon is None else check_number(epsilon, "epsilon", above=0, below=0.5)
    k, rows = dimensions(X, dimension, random_state, progress), shuffled_rows(X, random_state)[0]
    with one_thread():
        patches = _cover(take(X, rows[:MAX_SAMPLE]), k[rows[:MAX_SAMPLE]], progress)
        parts = slices(X.shape[0], max(X.shape[1], len(patches)))
        measure = partial(_measure, patches)
        first, least, doubt = np.hstack([measure(dense(take(X, part))) for part in parts])
    cutoff = _cutoff(first[rows], epsilon or 1 / len(rows))
    distance = np.where(first > cutoff, least, first)
    return Outliers(distance > np.maximum(cutoff, doubt), distance, cutoff)


def _cover(sample: Points, k: Ints, progress: bool) -> list[Patch]:
    """Patches whose cores hold every row of the sample, or its nearest neighbour."""
    rows = np.arange(sample.shape[0])
    covered = np.zeros(len(rows), dtype=bool)
    patches: list[Patch] = []
    failures: list[NoPatch] = []
    for row in track(rows, len(rows), "patches" if progress else None):
        if covered[row]:
            continue
        # The row may be an outlier, but its nearest neighbour rarely is.
        host = np.argsort(distances(sample, sample[[row]])[0])[:2][-1]
        if covered[host]:
            continue
        distance = distances(sample, sample[[host]])[0]
        covered[host] = True
        try:
            patch = fit_patch(sample, rows, distance, dense(sample[[host]])[0], int(k[host]))
        except NoPatch as failure:
            failures.append(failure)
            if len(failures) > len(patches) + MAX_FAILURES:
                raise
        else:
            patches.append(patch)
            covered |= distance <= np.quantile(distance[patch.rows], COVERED_SHARE)
    if not patches:
        raise failures[0]
    return patches


def _measure(patches: list[Patch], points: Floats) -> Floats:
    """Three lengths for each point.

    They are its distance from the patch that it lies deepest in, its least distance from the first
    few patches, and how far the first may be wrong.
    """
    apart = distances(points, np.array([patch.center for patch in patches]))
    residual, extent = np.array([(p.residual, p.sheet.extent) for p in patches]).T[..., None]
    with np.errstate(over="ignore"):
        owners = np.argsort((apart / extent) ** 2 - (residual / extent) ** 2, axis=0)[:N_OPINIONS]
    # A centre lies on the surface, so its distance serves beyond the reach of every patch.
    distance = np.tile(apart.min(axis=0), (len(owners), 1))
    for i in np.unique(owners):
        asked = _, mine = np.nonzero(owners == i)
        offset = points[mine] - patches[i].sheet.nearest(points[mine])
        distance[asked] = np.fmin(distance[asked], np.hypot.reduce(offset, axis=1, initial=0))
    spacing = np.array([p.sheet.extent / len(p.rows) ** (1 / p.dimension) for p in patches])
    doubt = np.maximum(MAX_MISS * spacing, MISS_PER_EXCESS * (residual[:, 0] - np.median(residual)))
    return np.array([distance[0], distance.min(axis=0), doubt[owners[0]]])


def _cutoff(distance: Floats, epsilon: float) -> float:
    """The cube root of any chi-square is nearly Gaussian (Wilson and Hilferty)."""
    root = distance ** (2 / 3)
    middle = np.median(root)
    spread = np.median(abs(root - middle)) / special.ndtri(0.75)
    return float((middle - special.ndtri(epsilon) * spread) ** 1.5)
