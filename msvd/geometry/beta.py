"""Jones' beta numbers, read from the spectra (Little 2011, section 3.3)."""

import numpy as np

from msvd._utils.checks import check_count, check_number
from msvd._utils.types import Floats
from msvd.results import Spectra


def beta_numbers(spectra: Spectra, k: int, *, weight: float | None = None) -> Floats:
    """How far each ball is from its best k-plane, in the mean square and relative to its radius.

    That plane is the ball's first k principal axes, so beta^2 = (SSV_(k+1) + SSV_(k+2) + ...)/r^2.

    Parameters
    ----------
    spectra : Spectra
        From `multiscale_svd`.
    k : int
        The dimension of the planes, which need not be that of the data.
    weight : float, optional
        The k-dimensional volume that one point stands for. With it the squared distances are
        integrated over the ball and divided by r^k, as in the dissertation, instead of averaged.

    Returns
    -------
    ndarray of shape (centre, scale)
        0 for a ball of at most k + 1 points, which a k-plane always holds.

    References
    ----------
    Little, A. V. (2011). Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
    Multiscale, Geometric Approach. PhD thesis, Duke University, section 3.3.

    Examples
    --------
    >>> from msvd import multiscale_svd
    >>> corners = [[3, 1], [3, -1], [-3, 1], [-3, -1]]
    >>> beta_numbers(multiscale_svd(corners, centers=[[0, 0]], radii=[4, 5]), k=1)
    array([[0.25, 0.2 ]])
    """
    if not isinstance(spectra, Spectra):
        raise TypeError(
            f"spectra must be a Spectra, not {type(spectra).__name__}. Call multiscale_svd first."
        )
    k = check_count(k, "k", least=0)
    beta = np.sqrt(spectra.ssv[..., k:].sum(axis=-1)) / spectra.radii
    if weight is None:
        return beta
    return beta * np.sqrt(
        spectra.counts * check_number(weight, "weight", above=0) / spectra.radii**k
    )
