"""The shapes of the papers, and a few more."""

import numpy as np

from msvd._utils.checks import check_count, check_number
from msvd._utils.sampling import in_ball, on_sphere
from msvd._utils.types import Floats, Seed
from msvd.datasets._embedding import draw


def cube(
    k: int,
    n: int = 1000,
    *,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """The unit cube [0, 1]^k.

    Parameters
    ----------
    k, n : int
        The dimension, and the number of points.
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    Examples
    --------
    >>> cube(k=3, n=500, D=20).shape
    (500, 20)
    """
    k = check_count(k, "k")
    return draw(lambda n, rng: rng.random((n, k)), n, D, sigma, rotate, random_state)


def sphere(
    k: int,
    n: int = 1000,
    *,
    radius: float = 1.0,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """The k-dimensional sphere about the origin of R^(k+1).

    Parameters
    ----------
    k, n : int
        The dimension, and the number of points.
    radius : float, default 1
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    Examples
    --------
    >>> sphere(k=9, n=1000, D=100, sigma=0.1).shape
    (1000, 100)
    """
    k = check_count(k, "k")
    check_lengths(radius=radius)
    return draw(lambda n, rng: radius * on_sphere(rng, n, k + 1), n, D, sigma, rotate, random_state)


def circle(
    n: int = 1000,
    *,
    radius: float = 1.0,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """A circle about the origin.

    Parameters
    ----------
    n : int
    radius : float, default 1
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    Examples
    --------
    >>> np.hypot(*circle(3, radius=2).T)
    array([2., 2., 2.])
    """
    return sphere(1, n, radius=radius, D=D, sigma=sigma, rotate=rotate, random_state=random_state)


def ball(
    k: int,
    n: int = 1000,
    *,
    radius: float = 1.0,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """The solid k-dimensional ball about the origin.

    Parameters
    ----------
    k, n : int
        The dimension, and the number of points.
    radius : float, default 1
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    Examples
    --------
    >>> ball(k=4).shape
    (1000, 4)
    """
    k = check_count(k, "k")
    check_lengths(radius=radius)
    return draw(lambda n, rng: radius * in_ball(rng, n, k), n, D, sigma, rotate, random_state)


def s_shape(
    n: int = 1000,
    *,
    k: int = 2,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """An S of two unit arcs of 270 degrees, times the unit cube of dimension k - 1.

    k = 2 is the dissertation's S-shaped surface; a larger k is its product with a cube.

    Parameters
    ----------
    n : int
    k : int, default 2
        The dimension.
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, section 8.3.1.

    Examples
    --------
    >>> s_shape(k=5).shape
    (1000, 6)
    """
    k = check_count(k, "k")

    def sample(n: int, rng: np.random.Generator) -> Floats:
        t = rng.uniform(-1.5 * np.pi, 1.5 * np.pi, n)
        return np.column_stack([np.sin(t), np.sign(t) * (np.cos(t) - 1), rng.random((n, k - 1))])

    return draw(sample, n, D, sigma, rotate, random_state)


def meyer_staircase(
    n: int = 1000,
    *,
    width: int = 20,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """Meyer's staircase: a window of `width` ones that slides round D cells (1000 by default).

    Linear interpolation makes it a closed curve, whose points are orthogonal once they are over a
    width apart.

    Parameters
    ----------
    n : int
    width : int, default 20
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, section 8.3.1.

    Examples
    --------
    >>> meyer_staircase(2, width=5, D=50).sum(axis=1)
    array([5., 5.])
    """
    width = check_count(width, "width")
    cells = check_count(1000 if D is None else D, "D", least=width + 1)

    def sample(n: int, rng: np.random.Generator) -> Floats:
        ahead = (np.arange(cells) - rng.uniform(0, cells, (n, 1)) + 1) % cells
        return np.clip(np.minimum(ahead, width + 1 - ahead), 0, 1)

    return draw(sample, n, D, sigma, rotate, random_state)


def helix(
    n: int = 1000,
    *,
    radius: float = 1.0,
    pitch: float = 1.0,
    turns: float = 4.0,
    D: int | None = None,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """A helix about the third axis that rises by `pitch` in a turn, with (radius, 0, 0) midway.

    Parameters
    ----------
    n : int
    radius, pitch, turns : float
    D, sigma, rotate, random_state
        As for `embed`.

    Returns
    -------
    ndarray of shape (n, D)

    Examples
    --------
    >>> np.ptp(helix(pitch=0.5, turns=4), axis=0).round(1)
    array([2., 2., 2.])
    """
    check_lengths(radius=radius, pitch=pitch, turns=turns)
    return draw(
        lambda n, rng: on_helix(n, radius, pitch, turns, rng), n, D, sigma, rotate, random_state
    )


def on_helix(n: int, radius: float, pitch: float, turns: float, rng: np.random.Generator) -> Floats:
    t = rng.uniform(-turns / 2, turns / 2, n)
    angle = 2 * np.pi * t
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), pitch * t])


def check_lengths(**lengths: float) -> None:
    """Refuse, by its name, a length that is not positive."""
    for name, value in lengths.items():
        check_number(value, name, above=0)
