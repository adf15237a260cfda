"""Fit a curved patch to a ball of points by least squares, or to each of a stack of balls.

A jet is a truncated Taylor series. About a point of a manifold, let t be the tangent coordinates
and h the normal ones. With II the second fundamental form, the two models are

    degree 2:   h = II(t, t)/2 + K |h|^2/2
    degree 4:   h = II(t, t)/2 + K |h|^2/2 + any terms of degree 3 and 4 in t.

K is a mean of II over the tangent directions, in which each has a share that grows as the square
of its curvature. Its term is of fourth order and costs no parameter, yet makes the models exact on
spheres and cylinders. That matters in high dimension, where a ball with enough points is never
small, and the terms of degree 4 are too many.

Shapes are given for one ball. For a stack, every array has a further leading axis.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from msvd._utils.neighbors import squared_lengths
from msvd._utils.types import Bools, Floats
from msvd.geometry.surface import LocalFrame, Surface, hessians, n_terms, orthonormal, terms

MAX_STEPS = 6  # each step turns the frame to the fitted plane; two or three usually do
SETTLED_TURN = 0.3  # standard errors: a smaller turn of the frame changes nothing
# A point is a stray if its squared residual exceeds the median by this many times the step from
# the median to the upper quartile. For Gaussian noise in one direction that is 3.7 sigma.
MAX_RESIDUAL_STEPS = 15.0
MIN_BEND = 3.0  # standard deviations past the mean noise edge that a normal direction must reach
MIN_RESIDUAL = 1e-13  # rounding leaves a squared residual of this share of the squared radius
MIN_INDEPENDENCE = 1e-11  # the least eigenvalue of the correlation matrix of independent terms
# The power method takes so many steps, with so many axes beyond those that are wanted. That gives a
# variance to within a tenth.
POWER_STEPS, SPARE_AXES = 3, 4


@dataclass(frozen=True, eq=False)
class Jet:
    """The model, fitted to a ball of radius about 1.

    Attributes
    ----------
    surface : Surface
        With only the normal directions in which the ball bends by more than its noise.
    determined : bool
        Whether the points determine the model. If not, the other fields mean nothing.
    points : ndarray or CSR array of shape (m, D)
    kept : ndarray of shape (m,)
        The points that were not too far off the patch to count.
    basis : ndarray of shape (m, term)
        Orthonormal columns that span the terms; 0 at the points left out.
    weights : ndarray of shape (k, k, m)
        Takes the heights of the points, in any direction, to the Hessian in that direction.
    freedom : int
        The number of points kept, beyond the number of terms.
    noise, scatter : float
        The residual's variance in its widest direction, and summed over all directions.
    variance : float
        The expected squared error of a Hessian, summed over its entries.
    """

    surface: Surface
    determined: Any
    points: Any
    kept: Bools
    basis: Floats
    weights: Floats
    freedom: Any
    noise: Any
    scatter: Any
    variance: Any

    @property
    def allowance(self) -> Any:
        """The factor by which a variance from so few spare points may be too low."""
        return 1 + 10 / self.freedom

    @property
    def thinness(self) -> Any:
        """The least variance along a tangent, over the greatest across the fitted surface."""
        t = _residual(self.points @ self.surface.frame.tangent.mT, self.basis[..., :1], self.kept)
        least = np.linalg.eigvalsh(t.mT @ t)[..., 0] / np.maximum(self.kept.sum(axis=-1) - 1, 1)
        return self.determined * least / (self.noise * self.allowance)

    def along(self, normals: Floats) -> tuple[Floats, float]:
        """One ball's (d, k, k) Hessians in any directions, and their expected squared error."""
        heights = self.points @ normals.T
        noise = np.sum(_residual(heights, self.basis, self.kept) ** 2) / self.freedom + MIN_RESIDUAL
        return np.moveaxis(self.weights @ heights, -1, 0), noise * np.sum(self.weights**2)


def flat_frame(points: Any, point: Floats, k: int) -> LocalFrame:
    """The ball's best k-plane and its next axis, with the origin as near to `point` as can be."""
    m = points.shape[-2]
    axes = _leading(points, np.full((m, 1), m**-0.5), np.ones(m, dtype=bool), k + 1)[1]
    origin = _nearest(point, np.ones(m) @ points / m, axes)
    return LocalFrame(origin, axes[..., :k, :], axes[..., k:, :])


def fit_jet(
    points: Any, point: Floats, frame: LocalFrame, degree: int, steps: int = MAX_STEPS
) -> Jet:
    """Fit the model below `point`, starting from `frame`.

    The (m, D) `points` of a single ball may be sparse: they are only multiplied by thin matrices.
    """
    k, shape = frame.tangent.shape[-2], points.shape[:-1]
    lengths = squared_lengths(points.reshape((-1, points.shape[-1]))).reshape(shape)
    kept, shares = np.ones(shape, dtype=bool), np.eye(k) / k
    determined = np.ones(shape[:-1], dtype=bool)
    smooth: Any = 0.0
    for step in range(steps):
        x = frame.coordinates(points)
        if degree > 2:
            # Beside free terms of degree 4, the noise is most of what |h|^2 would add, and it
            # would bias the fit. The heights that the last step fitted are free of it.
            x[..., k:] = smooth
        design = terms(x, shares, degree)
        whiten, independent = _whitening(design.mT @ (design * kept[..., None]))
        freedom = kept.sum(axis=-1) - n_terms(k, degree)
        determined &= independent & (freedom > 0)
        freedom = np.maximum(freedom, 1)
        scores = design @ (whiten * determined[..., None, None])
        basis = scores * kept[..., None]
        explained = basis.mT @ points
        fitted = scores @ (explained @ explained.mT) - 2 * (points @ explained.mT)
        residuals = np.maximum(lengths + np.einsum("...j,...j", fitted, scores), MIN_RESIDUAL)
        scatter = np.sum(residuals * kept, axis=-1) / freedom
        noise = np.maximum(_leading(points, basis, kept, 1)[0][..., 0] / freedom, MIN_RESIDUAL)

        plane = whiten[..., : k + 1, :] @ explained
        origin, slopes = plane[..., 0, :], plane[..., 1:, :]
        turn = _squares(slopes - frame.tangent) + np.sum((origin - frame.origin) ** 2, axis=-1)
        tangent = orthonormal(slopes)
        bends = explained[..., k + 1 :, :]
        bends = bends - bends @ tangent.mT @ tangent
        heights, normals, strongest = _above_noise(bends, scatter, noise)
        coefficients = whiten[..., k + 1 :, k + 1 :] @ heights
        frame = LocalFrame(_nearest(point, origin, tangent), tangent, normals)
        smooth = scores @ (explained @ normals.mT) - np.matvec(normals, frame.origin)[..., None, :]

        median, quartile = np.quantile(residuals, [0.5, 0.75], axis=-1, keepdims=True)
        close = residuals <= median + MAX_RESIDUAL_STEPS * (quartile - median) + 10 * MIN_RESIDUAL
        settled = turn <= SETTLED_TURN**2 * scatter * _squares(whiten[..., : k + 1, :])
        settled &= (close | ~kept).all(axis=-1) & (step > 0)
        if step == steps - 1 or np.all(settled | ~determined):
            break
        kept = close if step < 2 else kept & close
        form = hessians(coefficients, k)
        squared = np.einsum("...ija,...jla->...il", form, form)
        trace = np.linalg.trace(squared)[..., None, None]
        shares = np.where(trace > 0, squared / np.where(trace > 0, trace, 1), shares)
    weights = hessians(whiten[..., k + 1 : n_terms(k, 2), :] @ basis.mT, k)
    # A ball that seems flat may bend by as much as was put down to noise.
    hidden = np.where(normals.any(axis=(-2, -1)), 0, strongest / (k * (k + 1) / 2))
    variance = np.maximum(noise, hidden) * np.sum(weights**2, axis=(-3, -2, -1))
    surface = Surface(frame, degree, shares, coefficients)
    return Jet(surface, determined, points, kept, basis, weights, freedom, noise, scatter, variance)


def _squares(matrix: Floats) -> Floats:
    return np.sum(matrix**2, axis=(-2, -1))


def _nearest(point: Floats, origin: Floats, axes: Floats) -> Floats:
    """The foot of `point` on the plane through `origin` that orthonormal `axes` span."""
    return origin + np.vecmat(np.matvec(axes, point - origin), axes)


def _residual(values: Floats, basis: Floats, kept: Bools) -> Floats:
    """What the columns of `basis` leave unexplained of `values`, at the points kept."""
    return values * kept[..., None] - basis @ (basis.mT @ values)


def _whitening(products: Floats) -> tuple[Floats, Bools]:
    """From A'A, the upper triangular W that makes A W orthonormal, and whether there is one."""
    size = np.sqrt(np.linalg.diagonal(products))[..., None]
    size = np.where(size > 0, size, 1)
    correlations = products / size / size.mT
    independent = np.linalg.eigvalsh(correlations)[..., 0] > MIN_INDEPENDENCE
    correlations[~independent] = np.eye(products.shape[-1])
    return np.linalg.inv(np.linalg.cholesky(correlations)).mT / size, independent


def _leading(points: Any, basis: Floats, kept: Bools, count: int) -> tuple[Floats, Floats]:
    """The top squared singular values, and the axes, of what `basis` leaves of the kept points."""
    D, width = points.shape[-1], count + SPARE_AXES
    if width >= D:
        axes = np.eye(D)
    else:
        axes = np.random.default_rng(0).standard_normal((D, width))
        for _ in range(POWER_STEPS + 1):
            axes = np.linalg.qr((_residual(points @ axes, basis, kept).mT @ points).mT).Q
    residual = _residual(points @ axes, basis, kept)
    squares, turn = np.linalg.eigh(residual.mT @ residual)
    return abs(squares[..., ::-1][..., :count]), (axes @ turn[..., ::-1][..., :count]).mT


def _above_noise(bends: Floats, scatter: Floats, noise: Floats) -> tuple[Floats, Floats, Floats]:
    """Factor `bends` as heights @ normals, without the directions that noise alone would show.

    Its rows carry independent copies of the noise, so Chevet's inequality gives the edge. The noise
    also adds `scatter` to each squared singular value, which is taken out. In a stack, a ball with
    fewer normals than another gets rows of zeros. The top squared singular value comes last.
    """
    left, values, right = np.linalg.svd(bends, full_matrices=False)
    edge = np.sqrt(scatter) + (np.sqrt(bends.shape[-2]) + MIN_BEND) * np.sqrt(noise)
    real = values > edge[..., None]
    d = real.sum(axis=-1).max()
    sizes = np.sqrt((values**2 - scatter[..., None]) * real)
    heights, normals = left * sizes[..., None, :], right * real[..., None]
    return heights[..., :d], normals[..., :d, :], values[..., 0] ** 2
