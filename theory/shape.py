"""The leading SSVs of a manifold of any co-dimension, from its shape operators, in floats.

With A_a the shape operators in an orthonormal normal frame, H_a = tr A_a, P_ab = tr(A_a A_b) and
c = (k + 2)^2 (k + 4), the covariance in a ball of radius r has the diagonal blocks

    tangent   r^2 I/(k + 2) + ((|H|^2 - 2 tr P) I - 2 (k + 2) sum_a H_a A_a) r^4/(4c)
    normal    ((k + 2) P - H H') r^4/(2c)

and their eigenvalues are the SSVs up to O(r^6). The tests derive both with `patch_series`.
"""

import numpy as np
from numpy.typing import ArrayLike

from msvd._utils.checks import within
from msvd._utils.types import Floats, Ints

MAX_ROUNDING_SHARE = 1e-6  # single precision errs by less than this share of the largest entry


def leading_ssv(shape_operators: ArrayLike, r: ArrayLike) -> tuple[Floats, Floats]:
    """The SSVs through r^4 of a manifold with the given second fundamental form.

    Parameters
    ----------
    shape_operators : array_like of shape (d, k, k)
        One symmetric matrix for each of d orthonormal normal directions: the Hessian of the
        height in that direction. A form valued in R^D may be passed whole, with d = D; the extra
        SSVs are 0.
    r : float or array_like
        Radii, small beside the radii of curvature. One so large that a tangent SSV would come out
        negative is refused.

    Returns
    -------
    tangent : ndarray of shape r.shape + (k,)
    normal : ndarray of shape r.shape + (d,)
        Each largest first. At most k (k + 1)/2 normal SSVs are not 0.

    Examples
    --------
    The Clifford torus in the unit 3-sphere:

    >>> torus = np.sqrt(2) * np.array([np.diag([1, 0]), np.diag([0, 1])])
    >>> tangent, normal = leading_ssv(torus, r=1)
    >>> (96 * tangent).round(9), (96 * normal).round(9)
    (array([19., 19.]), array([4., 2.]))
    """
    operators = checked_operators(shape_operators)
    d, k, _ = operators.shape
    squared = within("r", r, at_least=0)[..., None] ** 2
    correction = _corrections(operators)
    share = tangent_share(k, correction, squared[..., 0])
    normal = np.zeros(d)
    values = np.linalg.svd(_normal_factor(operators), compute_uv=False)
    normal[: len(values)] = values**2
    return share * squared, normal * squared**2


def leading_blocks(shape_operators: ArrayLike) -> tuple[Floats, Floats]:
    """The coefficients of r^4 in the tangent block (k, k) and the normal block (d, d).

    Their eigenvectors are the directions that go with `leading_ssv`.

    Parameters
    ----------
    shape_operators : array_like of shape (d, k, k)
        As for `leading_ssv`.

    Returns
    -------
    tangent, normal : ndarray
        Symmetric matrices.

    Examples
    --------
    >>> tangent, normal = leading_blocks([[[1.0]]])  # the unit circle
    >>> (180 * tangent).round(9), (45 * normal).round(9)
    (array([[-7.]]), array([[1.]]))
    """
    operators = checked_operators(shape_operators)
    factor = _normal_factor(operators)
    return _tangent_block(operators), factor @ factor.T


def tangent_share(k: int, correction: Floats, squared: Floats) -> Floats:
    """The tangent SSVs over r^2, given their decreasing coefficients of r^4, and r^2."""
    share = 1 / (k + 2) + correction * squared[..., None]
    if (share <= 0).any():
        raise ValueError(
            f"The expansion has broken down at r = {np.sqrt(squared.max()):g}: a tangent SSV turns "
            f"negative at r = {(-(k + 2) * correction[-1]) ** -0.5:.3g}. Keep well below that."
        )
    return share


def principal_terms(operators: Floats, most: int) -> tuple[Floats, Ints, Floats, Floats, float]:
    """What the leading terms depend on, in a frame of the `most` or fewer normals that bend.

    These are the distinct r^4 coefficients of the tangent SSVs, decreasing, and their
    multiplicities; H and P; and the r^2 coefficient of the ball's volume over a flat one's.
    """
    d, k, _ = operators.shape
    correction, sizes = np.unique(-_corrections(operators), return_counts=True)
    _, strengths, forms = np.linalg.svd(operators.reshape(d, k * k), full_matrices=False)
    bent = strengths > MAX_ROUNDING_SHARE * strengths.max(initial=0)
    if bent.sum() > most:
        raise ValueError(f"The form bends in {bent.sum()} directions, but D - k is {most}.")
    traces = strengths[bent] * np.einsum("aii->a", forms[bent].reshape(-1, k, k))
    growth = (2 * np.sum(operators**2) - traces @ traces) / (8 * (k + 2))
    return -correction, sizes, traces, np.diag(strengths[bent] ** 2), growth


def _corrections(operators: Floats) -> Floats:
    return np.linalg.eigvalsh(_tangent_block(operators))[::-1].astype(float)


def _tangent_block(operators: Floats) -> Floats:
    k = operators.shape[1]
    traces = np.einsum("aii->a", operators)
    isotropic = (traces @ traces - 2 * np.sum(operators**2)) * np.eye(k)
    mean_operator = np.tensordot(traces, operators, axes=1)
    return (isotropic - 2 * (k + 2) * mean_operator) / (4 * (k + 2) ** 2 * (k + 4))


def _normal_factor(operators: Floats) -> Floats:
    """A matrix F with F F' the normal block, which spares a (d, d) eigenproblem when d is large.

    Scaling the multiple of the identity in each operator by sqrt(2/(k + 2)) takes H H'/(k + 2)
    off P. The upper triangle, with sqrt(2) off the diagonal, keeps the inner products.
    """
    k = operators.shape[1]
    means = np.einsum("aii->a", operators) / k
    shrunk = operators - (1 - np.sqrt(2 / (k + 2))) * np.multiply.outer(means, np.eye(k))
    i, j = np.triu_indices(k)
    return shrunk[:, i, j] * np.sqrt(np.where(i == j, 1, 2) / (2 * (k + 2) * (k + 4)))


def checked_operators(shape_operators: ArrayLike) -> Floats:
    """Return symmetric matrices of shape (d, k, k) as floats, or explain why they are none."""
    operators = within("shape_operators", shape_operators)
    if operators.ndim != 3 or not 0 < operators.shape[1] == operators.shape[2]:
        raise ValueError(
            f"shape_operators must have shape (d, k, k); got {operators.shape}. Wrap a single "
            "matrix in a list, or bring the normal axis first with np.moveaxis."
        )
    if (abs(operators - operators.mT) > MAX_ROUNDING_SHARE * abs(operators).max(initial=0)).any():
        raise ValueError("Each shape operator must be symmetric. Is the normal axis the first?")
    return operators
