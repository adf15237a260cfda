"""A fitted piece of a manifold: its tangent plane, its curvature, and the projection onto it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from msvd._input.validation import check_rows
from msvd._utils.blocks import dense, slices, take
from msvd._utils.text import counted, listing
from msvd._utils.types import Floats, Ints
from msvd.geometry.scales import Choice
from msvd.geometry.surface import Surface, hessians, orthonormal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A patch reaches this many times as far as the points that were fitted; further out, a polynomial
# is guesswork.
MAX_EXTENT = 1.25
NEWTON_STEPS = 12  # enough for a point that lies a quarter of the radius of curvature off the patch


@dataclass(frozen=True, eq=False)
class Sheet:
    """The part of a `surface` within `extent` of its origin, in the data's coordinates.

    The surface's equations measure lengths in multiples of `unit`.
    """

    surface: Surface
    unit: float
    extent: float

    def nearest(self, points: Floats) -> Floats:
        """The nearest point to each row; NaN for those beyond the part that was fitted."""
        frame = self.surface.frame
        start = (points - frame.origin) @ frame.axes.T
        inside = np.hypot.reduce(start, axis=1, initial=0) <= MAX_EXTENT * self.extent
        result = np.full(start.shape, np.nan)
        result[inside] = self.surface.nearest(start[inside] / self.unit, NEWTON_STEPS) * self.unit
        return frame.points(result)


@dataclass(frozen=True, repr=False, eq=False)
class Patch:
    """The geometry of a cloud about one point, in the data's coordinates and units.

    Attributes
    ----------
    center : ndarray of shape (D,)
        The point of the patch nearest to the one asked about. All else holds here.
    tangent : ndarray of shape (k, D)
        An orthonormal basis of the tangent plane.
    normals : ndarray of shape (d, D)
        Orthonormal directions in which the patch bends, the strongest first, each on the side of
        the mean curvature. There are none if no bending stands above the noise.
    shape_operators : ndarray of shape (d, k, k)
        The Hessian of the height along each normal, in the basis `tangent`.
    error : float
        The estimated error of a shape operator, as the root of its summed squares.
    radius : float
        Of the ball that was fitted: a plain distance, as in `multiscale_svd`.
    rows : ndarray
        The rows that were fitted: no repeats, no strays, and a sample if the ball is large.
    residual : float
        Their root mean square distance from the patch: the length of the normal noise, if it fits.
    degree : int
        Of the model that gave the curvature: 2 or 4.
    sheet : Sheet
        The fitted model, with its terms of higher order.

    Examples
    --------
    >>> import msvd
    >>> patch = msvd.local_geometry(msvd.datasets.circle(radius=2), [2, 0], dimension=1)
    >>> patch.principal_curvatures.round(3), patch.project([2.01, 0]).round(3) + 0
    (array([0.5]), array([2., 0.]))
    """

    center: Floats
    tangent: Floats
    normals: Floats
    shape_operators: Floats
    error: float
    radius: float
    rows: Ints
    residual: float
    degree: int
    sheet: Sheet

    @property
    def dimension(self) -> int:
        """The number k of tangent directions."""
        return len(self.tangent)

    @property
    def second_fundamental_form(self) -> Floats:
        """The (D, k, k) form: ``[:, i, j]`` is the normal vector II(tangent[i], tangent[j])."""
        return np.einsum("ad,aij->dij", self.normals, self.shape_operators)

    @property
    def mean_curvature(self) -> Floats:
        """The form's trace over k, of shape (D,): on a sphere, 1/R long and towards the centre."""
        return np.einsum("aii->a", self.shape_operators) @ self.normals / self.dimension

    @property
    def principal_curvatures(self) -> Floats:
        """A hypersurface's k curvatures, decreasing; positive where it bends towards its normal."""
        return np.linalg.eigh(self._shape_operator())[0][::-1]

    @property
    def principal_directions(self) -> Floats:
        """The (k, D) unit vectors that go with `principal_curvatures`."""
        return np.linalg.eigh(self._shape_operator())[1].T[::-1] @ self.tangent

    def project(self, points: Any) -> Floats:
        """Move each point to the nearest place on the patch, which removes its normal noise.

        Parameters
        ----------
        points : array-like or sparse matrix of shape (n, D) or (D,)
            Points over the part that was fitted, such as ``X[patch.rows]``. Others are refused.

        Returns
        -------
        ndarray of the same shape
        """
        table = check_rows(points, len(self.center), "points")
        # A step of Newton's method holds every term for every point.
        parts = slices(table.shape[0], max(len(self.center), len(self.sheet.surface.coefficients)))
        result = np.vstack([self.sheet.nearest(dense(take(table, part))) for part in parts])
        if (beyond := np.flatnonzero(np.isnan(result[:, 0]))).size:
            raise ValueError(
                f"The patch, of radius {self.radius:.3g}, does not reach {listing('row', beyond)} "
                "of points. Project only its own neighbourhood, such as X[patch.rows], or fit a "
                "patch near them."
            )
        return result[0] if np.ndim(points) == 1 else result

    def plot(self, X: Any, *, ax: Axes | None = None) -> Axes:
        """Draw the patch among the rows of `X`; see `msvd.plots.plot_patch`."""
        from msvd.plots import plot_patch

        return plot_patch(self, X, ax=ax)

    def _shape_operator(self) -> Floats:
        if len(self.normals) > 1:
            raise ValueError(
                f"The patch bends in {len(self.normals)} normal directions, so it is no "
                "hypersurface. Use shape_operators, which has a matrix for each, or mean_curvature."
            )
        return self.shape_operators.sum(axis=0)

    def __repr__(self) -> str:
        d, mean = len(self.normals), np.hypot.reduce(self.mean_curvature, initial=0)
        return (
            f"Patch(dimension {self.dimension}, {counted(d, 'normal')}, mean curvature "
            f"{mean:.3g}, error {self.error:.1g}, {len(self.rows)} points within {self.radius:.3g})"
        )


def patch_from(choice: Choice) -> Patch:
    """The public form of a fit: the best curvature, carried over to the closest surface."""
    fit, jet, frame = choice.best, choice.closest, choice.closest_frame
    k, unit, error = len(frame.tangent), fit.radius, np.sqrt(fit.risk) * fit.size
    form = hessians(fit.jet.surface.coefficients, k).reshape(k * k, -1)
    # A direction may be normal at a higher order only, as a helix's binormal is.
    _, strengths, turn = np.linalg.svd(form, full_matrices=False)
    turn = turn[: min(max(1, int(np.sum(strengths > error))), k * (k + 1) // 2)]
    turn *= np.where(turn @ form[:: k + 1].sum(axis=0) < 0, -1, 1)[:, None]
    tangent = orthonormal(choice.best_frame.tangent @ frame.tangent.T) @ frame.tangent
    normals = turn @ choice.best_frame.normals
    extent = np.linalg.norm(jet.surface.frame.coordinates(jet.points)[jet.kept], axis=1).max()
    return Patch(
        center=frame.origin,
        tangent=tangent,
        normals=orthonormal(normals - normals @ tangent.T @ tangent),
        shape_operators=(turn @ form.T).reshape(-1, k, k) / unit,
        error=float(error / unit),
        radius=unit,
        rows=np.sort(fit.rows[jet.kept]),
        residual=float(np.sqrt(jet.scatter) * unit),
        degree=fit.jet.surface.degree,
        sheet=Sheet(replace(jet.surface, frame=frame), unit, extent * unit),
    )
