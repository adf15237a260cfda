"""What a map of the data does to its spectra, and two tools of dimension reduction.

Little (2011), chapter 9. Random projections, Isomap and kernel PCA are scikit-learn's.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from msvd._input.validation import check_array, check_points
from msvd._spectra.balls import ball_ssv
from msvd._spectra.multiscale import choose_centers
from msvd._utils.blocks import take
from msvd._utils.checks import check_count, check_number, check_seed
from msvd._utils.neighbors import distances
from msvd._utils.types import Floats, Points, Seed

MAX_PAIRED_POINTS = 8192  # the matrix of all distances between so many points takes 0.5 GiB
N_FOLLOWED_BALLS = 16  # each takes all the distances between its points
_TOO_SMALL = "A ball holds only its centre, or nothing. Pass a larger radius."
MIN_LEAK = 1e-12  # a piece that the random walk leaves with a smaller probability is cut off


@dataclass(frozen=True, eq=False)
class Distortion:
    """What a map does to some balls: the three quantities of Lemma 22, as arrays over the balls.

    Attributes
    ----------
    epsilon : ndarray
        The largest relative change of a squared distance within the ball.
    r : ndarray
        The largest distance of its points from their mean, before the map.
    shift : ndarray
        The largest change of an SSV. The lemma bounds it by 2 epsilon r^2.

    Examples
    --------
    >>> moved = distortion([[0], [1], [2]], [[0], [1], [3]], radius=5, centers=1)
    >>> moved.epsilon, moved.shift <= 2 * moved.epsilon * moved.r**2
    (array([3.]), array([ True]))
    """

    epsilon: Floats
    r: Floats
    shift: Floats


def distortion(
    X: Any, image: Any, *, radius: float, centers: Any = None, random_state: Seed = 0
) -> Distortion:
    """Follow balls of `X` through a map, given the `image` of each row.

    Parameters
    ----------
    X, image : array-like or sparse matrix of shapes (n, D) and (n, d)
    radius : float
        Of the balls, which are cut from `X`. Each may hold up to 8192 points.
    centers : array-like of shape (centre, D), or int, optional
        The centres, or how many rows to draw as centres (16 by default).
    random_state : int or numpy.random.Generator, default 0

    Returns
    -------
    Distortion

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, Lemma 22.

    Examples
    --------
    Stretching two points by a tenth meets the sharp bound, epsilon r^2:

    >>> moved = distortion([[-1], [1]], [[-1.1], [1.1]], radius=2, centers=1)
    >>> moved.epsilon.round(2), moved.r, moved.shift.round(2)
    (array([0.21]), array([1.]), array([0.21]))
    """
    X, image = check_points(X), check_points(image, name="image")
    n = X.shape[0]
    if image.shape[0] != n:
        raise ValueError(f"image needs a row for each of the {n} rows of X, not {image.shape[0]}.")
    check_number(radius, "radius", above=0)
    rng = check_seed(random_state)
    centers = choose_centers(X, min(N_FOLLOWED_BALLS, n) if centers is None else centers, rng)
    balls = [np.flatnonzero(row <= radius) for row in distances(X, centers)]
    if min(map(len, balls)) < 2:
        raise ValueError(_TOO_SMALL)
    return Distortion(*np.transpose([_follow(take(X, ball), take(image, ball)) for ball in balls]))


def residual_variance(geodesics: Any, embedding: Any) -> Floats:
    """Isomap's residual in its first 1, 2, ... coordinates, as in Little (2011), section 9.2.

    That is 1 less the cosine between the two lists of distances. The number of coordinates at its
    largest drop, or at its elbow, is often taken for the dimension.

    Parameters
    ----------
    geodesics : array-like of shape (n, n)
        Such as ``dist_matrix_`` of a fitted `sklearn.manifold.Isomap`.
    embedding : array-like of shape (n, K)
        Such as its ``embedding_``.

    Returns
    -------
    ndarray of shape (K,)

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, section 9.2.

    Examples
    --------
    >>> triangle = np.array([[0, 0], [4, 0], [0, 3]])
    >>> residual_variance([[0, 4, 3], [4, 0, 5], [3, 5, 0]], triangle).round(3)
    array([0.1, 0. ])
    """
    from scipy.spatial.distance import pdist, squareform

    geodesics = check_array(geodesics, name="geodesics")
    embedding = check_array(embedding, name="embedding")
    if geodesics.shape != (len(embedding),) * 2:
        raise ValueError(
            f"geodesics must be square, with a row for each of the {len(embedding)} embedded "
            f"points; its shape is {geodesics.shape}."
        )
    target = squareform(geodesics, checks=False)
    if not (target.any() and np.ptp(embedding[:, 0])):
        raise ValueError("The points coincide in geodesics or in the first column of embedding.")
    squares, cosines = np.zeros_like(target), []
    for column in embedding.T:
        squares += pdist(column[:, None], "sqeuclidean")
        cosines.append(target @ np.sqrt(squares) / np.sqrt(squares.sum()))
    return np.maximum(1 - np.array(cosines) / np.linalg.norm(target), 0)


def kernel_distances(X: Any, *, bandwidth: float) -> Floats:
    """The distances in the feature space of the kernel ``exp(-|x - y|^2 / (2 bandwidth^2))``.

    Pass them to ``estimate(..., metric="precomputed")``.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n, D)
        With up to 8192 rows.
    bandwidth : float

    Returns
    -------
    ndarray of shape (n, n)

    Examples
    --------
    >>> kernel_distances([[0], [0.01], [9]], bandwidth=1)[0].round(3)
    array([0.   , 0.01 , 1.414])
    """
    return np.sqrt(-2 * np.expm1(_exponents(X, bandwidth)))


def diffusion_map(X: Any, n_components: int, *, bandwidth: float, steps: int = 1) -> Floats:
    """Coordinates from the heat kernel, whatever the density (Coifman and Lafon's alpha = 1).

    They are the leading eigenvectors of a random walk on the points, each of mean square 1 in the
    walk's steady state and times its eigenvalue to the power `steps`. scikit-learn's
    `SpectralEmbedding` has no such weights, without which fine modes count as much as coarse ones.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n, D)
        With up to 8192 rows.
    n_components : int
    bandwidth : float
        The standard deviation of one step in each direction.
    steps : int, default 1
        The heat flows for a time of steps x bandwidth^2 / 2.

    Returns
    -------
    ndarray of shape (n, n_components)

    References
    ----------
    Coifman, R. R. and Lafon, S. (2006). Diffusion maps. Applied and Computational Harmonic
    Analysis 21, 5-30.

    Examples
    --------
    An ellipse becomes a circle:

    >>> from msvd.datasets import ellipsoid
    >>> Y = diffusion_map(ellipsoid([1, 3], 400), 2, bandwidth=0.3)
    >>> print(np.hypot(*Y.T).std() < 0.05)
    True
    """
    from scipy.linalg import eigh

    n_components, steps = check_count(n_components, "n_components"), check_count(steps, "steps")
    kernel = np.exp(_exponents(X, bandwidth))
    n = len(kernel)
    if n_components >= n:
        raise ValueError(f"n_components={n_components} must be below the {n} rows of X.")
    # A step to the same point would dwarf all others once noise holds the points apart.
    np.fill_diagonal(kernel, 0)
    pieces = ValueError(f"At bandwidth={bandwidth:g} the points fall into pieces. Widen it.")
    density = kernel.sum(axis=1)
    if density.min() <= MIN_LEAK * density.max():
        raise pieces
    kernel = kernel / density / density[:, None]
    root = np.sqrt(kernel.sum(axis=1))
    values, vectors = eigh(
        kernel / root / root[:, None], subset_by_index=[n - n_components - 1, n - 1]
    )
    if values[-2] > 1 - MIN_LEAK:
        raise pieces
    return (vectors * values**steps / (root[:, None] / np.linalg.norm(root)))[:, -2::-1]


def _follow(ball: Points, image: Points) -> tuple[float, float, float]:
    before, after = _all_distances(ball) ** 2, _all_distances(image) ** 2
    if not before.any():
        raise ValueError(_TOO_SMALL)
    apart = before > 0
    epsilon = np.inf if after[~apart].any() else abs(after[apart] / before[apart] - 1).max()
    r = np.sqrt(before.mean(axis=1).max() - before.mean() / 2)
    return epsilon, r, abs(_all_ssv(image) - _all_ssv(ball)).max()


def _all_ssv(ball: Points) -> Floats:
    ssv = ball_ssv(ball, np.arange(ball.shape[0])[None])[0]
    return np.pad(ssv, (0, ball.shape[0] - len(ssv)))


def _exponents(X: Any, bandwidth: float) -> Floats:
    check_number(bandwidth, "bandwidth", above=0)
    return -((_all_distances(check_points(X)) / bandwidth) ** 2) / 2


def _all_distances(X: Points) -> Floats:
    if X.shape[0] > MAX_PAIRED_POINTS:
        raise ValueError(
            f"All pairs of {X.shape[0]} points are too many: the limit is {MAX_PAIRED_POINTS} "
            "points. Pass a sample of the rows."
        )
    return distances(X, take(X, slice(None)))
