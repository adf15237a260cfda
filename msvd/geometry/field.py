"""The tangent plane and the curvature at every point of a cloud."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from msvd._input.validation import check_points
from msvd._utils.blocks import MAX_NUMBERS, dense, take
from msvd._utils.parallel import one_thread
from msvd._utils.text import counted
from msvd._utils.types import Bools, Floats, Ints, Seed
from msvd.geometry.atlas import Readings, read_surface
from msvd.geometry.landmarks import N_LANDMARKS, find_span, fit_landmarks, plan
from msvd.geometry.local import Dimension, check_size, check_spacing, dimensions, shuffled_rows
from msvd.geometry.orientation import orientation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A row is left out if its distance from the middle is over this many times the median distance,
# since it could overflow a fit.
MAX_SPREAD = 1e12


@dataclass(frozen=True, repr=False, eq=False)
class CurvatureField:
    """The geometry of a cloud at each of its n rows. Every array is NaN where `valid` is False.

    Attributes
    ----------
    valid : ndarray of shape (n,)
        Whether a smooth patch fits there. It is False at strays, and where the cloud is no sheet.
    tangent : ndarray of shape (n, k, D)
        An orthonormal basis of each tangent plane. On a hypersurface its rows are the principal
        directions, in the order of `principal_curvatures`.
    mean_curvature : ndarray of shape (n, D)
        The mean curvature vector: on a sphere, 1/R long and towards the centre.
    radius : ndarray of shape (n,)
        Of the balls that were fitted. Finer features are smoothed over.
    error : ndarray of shape (n,)
        The standard error that noise gives one patch's shape operator, as the root of its summed
        squares. It leaves out the bias from smoothing.

    Examples
    --------
    >>> from msvd.datasets import helix
    >>> field = curvature_field(helix(pitch=2 * np.pi), dimension=1)
    >>> field
    CurvatureField(dimension 1, valid at 1,000 of 1,000 points)
    >>> field.is_hypersurface, np.linalg.norm(field.mean_curvature[:3], axis=1).round(2)
    (False, array([0.5, 0.5, 0.5]))
    """

    valid: Bools
    tangent: Floats
    mean_curvature: Floats
    radius: Floats
    error: Floats
    _normal: Floats | None
    _curvatures: Floats | None

    @property
    def dimension(self) -> int:
        """The number k of tangent directions."""
        return self.tangent.shape[1]

    @property
    def is_hypersurface(self) -> bool:
        """Whether the cloud lies, but for noise, in a subspace of dimension k + 1."""
        return self._normal is not None

    @property
    def normal(self) -> Floats:
        """A hypersurface's (n, D) unit normals, all on one side: the inside, if it has one."""
        return self._of_hypersurface(self._normal)

    @property
    def principal_curvatures(self) -> Floats:
        """A hypersurface's (n, k) curvatures, decreasing; positive if it bends towards `normal`."""
        return self._of_hypersurface(self._curvatures)

    def plot(self, X: Any, values: Any = None, *, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the rows of `X`, coloured by curvature; see `msvd.plots.plot_curvature`."""
        from msvd.plots import plot_curvature

        return plot_curvature(self, X, values, ax=ax, **options)

    def _of_hypersurface(self, values: Floats | None) -> Floats:
        if values is None:
            raise ValueError(
                f"The cloud has dimension {self.dimension} and spans more than "
                f"{self.dimension + 1} directions, so it is no hypersurface and has no single "
                "normal. Use mean_curvature, or local_geometries for all the shape operators."
            )
        return values

    def __repr__(self) -> str:
        points = counted(len(self.valid), "point")
        return (
            f"CurvatureField(dimension {self.dimension}, valid at {self.valid.sum():,} of {points})"
        )


def curvature_field(
    X: Any,
    *,
    dimension: Dimension = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> CurvatureField:
    """Find the tangent plane and the curvature at every point of a cloud, such as a 3-D scan.

    Scales are chosen at a few landmarks, as `local_geometry` chooses them. Overlapping patches of
    that size are then fitted in batches and blended; where they do not fit, smaller ones are tried.
    Repeated rows count once and get the same values. The input is never changed.

    Parameters
    ----------
    X : array-like, DataFrame, sparse matrix, memory map or Dask array of shape (n, D)
    dimension : int, Estimate or PointwiseEstimate, optional
        Below D; for a scan, 2. By default that of `estimate` or, if that is in doubt, the most
        common one of `estimate_pointwise`; points of a lower one are then not valid.
    random_state : int or numpy.random.Generator, default 0
    n_jobs : int, optional
        Workers, as in joblib. The result does not depend on it.
    progress : bool, default True
        Whether slow work shows a bar in a terminal or a notebook.

    Returns
    -------
    CurvatureField

    Raises
    ------
    ValueError
        If there are too few points for one patch, if the cloud fills all its D dimensions, or if
        the n (k + 2) D numbers of the result would take over 1 GiB.

    See Also
    --------
    local_geometries : The whole second fundamental form, with a search for the scale at each point.

    Examples
    --------
    >>> from msvd.datasets import sphere
    >>> X = sphere(k=2, n=2000, radius=2, sigma=0.01)
    >>> field = curvature_field(X)
    >>> field.principal_curvatures[:2].round(1)
    array([[0.5, 0.5],
           [0.5, 0.5]])
    >>> np.allclose(field.normal, -X / 2, atol=0.05)
    True
    """
    X = check_points(X)
    n, D = X.shape
    _check_memory(n * 3 * D)
    local = dimensions(X, dimension, random_state, progress)
    k = _common_dimension(local, D)
    _check_memory(n * (k + 2) * D)
    rows, position = shuffled_rows(X, random_state)
    check_size(int(np.sum(local[rows] >= k)), k, None)
    points = dense(take(X, rows))
    size = abs(points - np.median(points[:N_LANDMARKS], axis=0)).max(axis=1)
    check_spacing(np.median(size))
    # A curve lies in many surfaces, so a patch could fit a piece of lower dimension.
    used = np.flatnonzero((size <= MAX_SPREAD * np.median(size)) & (local[rows] >= k))
    points = points[used]
    with one_thread():
        landmarks = fit_landmarks(points, k, n_jobs, progress)
        if not landmarks:
            return _invalid(n, k, D)
        span = find_span(points, landmarks)
        _check_memory(len(span.rows) * k * k * len(span.axes))
        readings = read_surface(span.points, k, plan(span, points, landmarks), n_jobs, progress)
        entry = np.full(len(rows), -1)
        entry[used[span.rows[readings.rows]]] = np.arange(len(readings.rows))
        return _field(readings, span.axes, entry[position])


def _check_memory(numbers: int) -> None:
    if numbers > MAX_NUMBERS:
        raise ValueError(
            f"The field would take {numbers / 2**27:.1f} GiB or more, and the limit is 1 GiB. Pass "
            "fewer rows or principal components, or use local_geometries at some of the points."
        )


def _common_dimension(dimension: Ints, D: int) -> int:
    """The most common dimension that leaves room to bend."""
    if (dimension >= D).all():
        raise ValueError(
            f"X has dimension {D} in {counted(D, 'column')}, so it has no room to bend. If it is a "
            "rough surface, pass a lower dimension=."
        )
    return int(np.bincount(dimension[dimension < D]).argmax())


def _field(readings: Readings, axes: Floats, entry: Ints) -> CurvatureField:
    """The readings in the data's coordinates, given each row's entry in them, or -1 for none."""

    def by_row(values: Floats) -> Floats:
        return np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])[entry]

    tangent, form = readings.tangent, readings.form
    k, normal, curvatures = tangent.shape[1], None, None
    if len(axes) == k + 1:
        normal = np.linalg.qr(tangent.mT, mode="complete").Q[..., -1]
        normal *= orientation(readings.foot, normal)[:, None]
        curvatures, directions = np.linalg.eigh(np.vecdot(form, normal[:, None, None]))
        tangent = directions.mT[:, ::-1] @ tangent
        normal, curvatures = by_row(normal) @ axes, by_row(curvatures[:, ::-1])
    return CurvatureField(
        valid=entry >= 0,
        tangent=by_row(tangent) @ axes,
        mean_curvature=by_row(np.einsum("niid->nd", form) / k) @ axes,
        radius=by_row(readings.radius),
        error=by_row(readings.error),
        _normal=normal,
        _curvatures=curvatures,
    )


def _invalid(n: int, k: int, D: int) -> CurvatureField:
    nothing = partial(np.full, fill_value=np.nan)
    extras = (nothing((n, D)), nothing((n, k))) if k + 1 == D else (None, None)
    return CurvatureField(
        np.zeros(n, dtype=bool), nothing((n, k, D)), nothing((n, D)), *nothing((2, n)), *extras
    )
