"""Place a shape in a larger space: pad it, rotate it and add noise."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from msvd._input.validation import check_array
from msvd._utils.blocks import slices
from msvd._utils.checks import check_count, check_flag, check_number, check_seed
from msvd._utils.sampling import frames
from msvd._utils.types import Floats, Seed

Sampler = Callable[[int, np.random.Generator], Floats]

# Mixed into an integer seed. The points have often been drawn with that very seed, and noise made
# from the same random numbers would be a function of them: on a sphere, it would all be radial.
OWN_STREAM = 0x656D626564


def embed(
    points: ArrayLike,
    D: int | None = None,
    *,
    sigma: float = 0.0,
    rotate: bool | None = None,
    random_state: Seed = 0,
) -> Floats:
    """Put points of your own into R^D, rotate them and add noise.

    Parameters
    ----------
    points : array-like of shape (n, K)
    D : int, optional
        The ambient dimension; by default the least that holds the points, K.
    sigma : float, default 0
        The standard deviation of the Gaussian noise added to each coordinate.
    rotate : bool, optional
        Whether to turn the points by a uniformly random rotation of R^D. By default they are turned
        whenever there are spare coordinates. Unturned, they lie in the first K coordinates.
    random_state : int or numpy.random.Generator, default 0
        The noise is independent of the points, even if they were drawn with the same seed.

    Returns
    -------
    ndarray of shape (n, D)

    Examples
    --------
    >>> embed([[3.0, 4.0]], D=3, rotate=False)
    array([[3., 4., 0.]])
    """
    clean = check_array(points, name="points")
    n, K = clean.shape
    D = K if D is None else check_count(D, "D", least=K)
    sigma = check_number(sigma, "sigma", at_least=0)
    check_flag(rotate, "rotate", optional=True)
    rng = check_seed(random_state)
    if isinstance(random_state, int | np.integer):
        rng = np.random.default_rng([random_state, OWN_STREAM])
    if D > K if rotate is None else rotate:
        X = clean @ frames(rng, D, K).T
    else:
        X = np.pad(clean, [(0, 0), (0, D - K)])
    for part in slices(n if sigma else 0, D):
        X[part] += rng.normal(scale=sigma, size=X[part].shape)
    return X


def draw(
    sample: Sampler, n: int, D: int | None, sigma: float, rotate: bool | None, seed: Seed
) -> Floats:
    """Sample a shape and embed it, all from one generator."""
    rng = check_seed(seed)
    return embed(sample(check_count(n, "n"), rng), D, sigma=sigma, rotate=rotate, random_state=rng)
