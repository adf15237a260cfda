"""What the estimators return."""

from __future__ import annotations

from dataclasses import dataclass, fields
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from msvd._utils.display import Summary
from msvd._utils.text import counted, percent, span
from msvd._utils.types import Bools, Floats, Ints

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_LISTED = 6  # dimensions that a summary lists one by one


@dataclass(frozen=True, repr=False, eq=False)
class Spectra:
    """The SSVs of balls around some centres, at several scales.

    An SSV is an eigenvalue of the covariance of the m points in a ball, about their mean and with
    divisor m.

    Attributes
    ----------
    ssv : ndarray of shape (centre, scale, index)
        In decreasing order along the last axis, padded with zeros.
    radii : ndarray of shape (scale,)
        As measured, with the noise in them.
    counts : ndarray of shape (centre, scale)
        The number of points in each ball.
    centers : ndarray or CSR array of shape (centre, D)
        In the coordinates in which the balls were cut.
    largest_ball : int or None
        A ball that holds more points was thinned at random to this many; None if none could be.

    Examples
    --------
    >>> import msvd
    >>> msvd.multiscale_svd(msvd.datasets.circle(D=5), centers=3, radii=[0.5, 1])
    Spectra(3 centres, 2 radii from 0.5 to 1, 5 SSVs)
    """

    ssv: Floats
    radii: Floats
    counts: Ints
    centers: Any
    largest_ball: int | None = None

    @property
    def gaps(self) -> Floats:
        """SSV_i - SSV_(i+1), shaped like `ssv`; the last gap is the last SSV."""
        return self.ssv - np.append(self.ssv[..., 1:], np.zeros_like(self.ssv[..., :1]), axis=-1)

    def plot(
        self, result: Estimate | None = None, *, ax: Axes | None = None, **options: Any
    ) -> Axes:
        """Draw the SSVs against scale; see `msvd.plots.plot_spectra`."""
        from msvd.plots import plot_spectra

        return plot_spectra(self, result, ax=ax, **options)

    def plot_gaps(self, result: Estimate | None = None, *, ax: Axes | None = None) -> Axes:
        """Draw the gaps against scale; see `msvd.plots.plot_gaps`."""
        from msvd.plots import plot_gaps

        return plot_gaps(self, result, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        """The SSVs, radii and counts as nested lists."""
        return {name: getattr(self, name).tolist() for name in ("ssv", "radii", "counts")}

    def to_frame(self) -> pd.DataFrame:
        """One row for each ball, with its radius, its count and the columns ssv_1, ssv_2, ..."""
        import pandas as pd

        n_centers, _, width = self.ssv.shape
        index = pd.MultiIndex.from_product(
            [range(n_centers), self.radii], names=["center", "radius"]
        )
        columns = [f"ssv_{i + 1}" for i in range(width)]
        frame = pd.DataFrame(self.ssv.reshape(-1, width), index=index, columns=columns)
        frame.insert(0, "count", self.counts.ravel())
        return frame.reset_index()

    def __repr__(self) -> str:
        n_centers, n_scales, width = self.ssv.shape
        return (
            f"Spectra({n_centers} centres, {n_scales} radii from {self.radii.min():.3g} "
            f"to {self.radii.max():.3g}, {width} SSVs)"
        )


@dataclass(frozen=True, eq=False)
class Profile:
    """The apparent dimension at each scale.

    Attributes
    ----------
    radii : ndarray of shape (scale,)
        The scales, increasing: radii with the noise taken out, like `Estimate.good_scales`.
    dimension : ndarray of shape (scale,)
        What the spectra of the balls suggest.
    fractional_dimension, standard_error : ndarray of shape (scale,)
        The power of the radius with which counts grow inside those balls, and its sampling error.

    Examples
    --------
    >>> import msvd
    >>> profile = msvd.estimate(msvd.datasets.circle()).profile
    >>> print(profile.dimension[0].round(), profile.radii[0] < profile.radii[-1])
    1.0 True
    """

    radii: Floats
    dimension: Floats
    fractional_dimension: Floats
    standard_error: Floats

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the dimension against scale."""
        from msvd.plots import plot_profile

        return plot_profile(self, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        """The fields as lists."""
        return _plain_fields(self)


class Plateau(NamedTuple):
    """A range of radii over which the dimension stays one whole number.

    Examples
    --------
    >>> import msvd
    >>> msvd.estimate(msvd.datasets.circle()).plateaus[0]
    Plateau(dimension=1, r_min=..., r_max=...)
    """

    dimension: int
    r_min: float
    r_max: float


@dataclass(frozen=True, repr=False, eq=False)
class Estimate:
    """The intrinsic dimension of a cloud, with the evidence.

    Attributes
    ----------
    dimension : int
        The most probable dimension or, if none stands out, the geometric mean of `probabilities`.
    reliable : bool
        Whether `probability` is at least 0.95.
    reason : str
        One sentence: the evidence that decided, or why to doubt it.
    interval : (int, int)
        The shortest range of dimensions about the answer that holds 95% of the probability.
    sigma : float or None
        The noise's standard deviation in each coordinate; None if the data show no noise floor.
    good_scales : (float, float)
        The scales between which the dimension shows, in the data's units. A scale is the radius of
        a ball with the noise taken out: a radius r of `spectra` has scale sqrt(r^2 - noise_shift).
    spectra : Spectra
        What the rule read; by default in the denoised coordinates.
    profile : Profile
        The apparent dimension at each scale.
    rank : int
        How many directions stand above the noise. The first `dimension` SSVs are tangent, those
        up to `rank` are curvature, and the rest are noise.
    noise_shift : float
        What noise adds to a squared distance in the coordinates of `spectra`.
    n_duplicates, n_outliers : int
        Repeated rows, and rows far from all others, that the rule set aside.
    method : str
        The rule. The published one has no calibrated probabilities: it gives the votes of its
        trials, and has its own test of `reliable`.
    probabilities : ndarray
        Entry k is the probability of dimension k, from k = 0.
    probability : float
        That of `dimension`.
    fractional_dimension, standard_error : float
        The power of the radius with which counts grow, above the noise, and its sampling error.
    plateaus : tuple of (dimension, r_min, r_max)
        The dimensions that last over a range of scales, fine to coarse: a coil is 1, then 2.
    notes : tuple of str
        What was done to the data, and what looks amiss.
    n_directions : int or None
        How many directions of the input vary, noise included; None stands for all of them.
    fingerprint : ndarray or None
        A few numbers by which `msvd.explore` knows the cloud that was estimated.

    Examples
    --------
    >>> import msvd
    >>> result = msvd.estimate(msvd.datasets.sphere(3, D=20, sigma=0.01))
    >>> result.dimension, result.rank, round(result.sigma, 2)
    (3, 4, 0.01)
    """

    dimension: int
    reliable: bool
    reason: str
    interval: tuple[int, int]
    sigma: float | None
    good_scales: tuple[float, float]
    spectra: Spectra
    profile: Profile
    rank: int
    noise_shift: float
    n_duplicates: int
    n_outliers: int
    method: str
    probabilities: Floats
    probability: float
    fractional_dimension: float
    standard_error: float
    plateaus: tuple[Plateau, ...]
    notes: tuple[str, ...] = ()
    n_directions: int | None = None
    fingerprint: Floats | None = None

    def plot(self, *, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the evidence: the SSVs against scale, split by kind, with the good scales shaded."""
        return self.spectra.plot(self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Every field but `fingerprint` as plain Python values, ready for JSON."""
        return _plain_fields(self)

    def to_frame(self) -> pd.DataFrame:
        """One row, with every field but the arrays and the `spectra` and `profile`."""
        import pandas as pd

        row = {f.name: getattr(self, f.name) for f in fields(self)}
        left_out = ["spectra", "profile", "probabilities", "fingerprint"]
        return pd.DataFrame([row]).drop(columns=left_out)

    def __repr__(self) -> str:
        return str(self._summary())

    def _repr_html_(self) -> str:
        from msvd.plots.cards import card

        return card(self._summary(), self.plot, self._chances())

    def _summary(self) -> Summary:
        verdict = f"Dimension {self.dimension} ({'reliable' if self.reliable else 'in doubt'})"
        noise = "no noise floor" if self.sigma is None else f"sigma = {self.sigma:.3g}"
        facts = [
            ("probability", percent(self.probability))
            if self.method == "auto"
            else ("votes", f"{self.probability:.0%}"),
            ("interval", span(*self.interval, "d")),
            ("fractional", f"{self.fractional_dimension:.2f} +- {self.standard_error:.2f}"),
            ("good scales", span(*self.good_scales)),
            ("noise", noise),
            ("method", self.method),
        ]
        return Summary(verdict, self.reason, facts, self.reliable, self.notes)

    def _chances(self) -> dict[str, float]:
        """The probabilities worth a bar on the card; a wide spread is cut into ranges."""
        shown = np.flatnonzero(self.probabilities >= min(0.01, self.probabilities.max() / 20))
        if len(shown) <= MOST_LISTED:
            return {str(k): float(self.probabilities[k]) for k in shown}
        ends = np.append(0, np.cumsum(self.probabilities))
        edges = np.unique(np.geomspace(shown[0], shown[-1] + 1, MOST_LISTED + 1).round()).astype(
            int
        )
        return {span(a, b - 1, "d"): float(ends[b] - ends[a]) for a, b in pairwise(edges)}


@dataclass(frozen=True, repr=False, eq=False)
class PointwiseEstimate:
    """The intrinsic dimension at every point, in the input's row order.

    Attributes
    ----------
    dimension : ndarray of shape (n,)
    reliable : ndarray of shape (n,)
    good_scales : ndarray of shape (n, 2)
        As in `Estimate`.
    labels : ndarray of shape (n,)
        The connected pieces of equal dimension, numbered from 0 by decreasing size.
    projection : ndarray of shape (n, 3)
        The points along their first principal axes, for plots.
    probability : ndarray of shape (n,)
        That of each point's dimension. It is `reliable` if that is at least 0.95.
    fractional_dimension : ndarray of shape (n,)
        The power of the radius with which counts grow around each point.
    index : pandas.Index or None
        The labels of the rows, if the input was a DataFrame or an AnnData object.
    fingerprint : ndarray or None
        As in `Estimate`, but it also depends on the order of the rows.

    Examples
    --------
    >>> import msvd
    >>> msvd.estimate_pointwise(msvd.datasets.circle(200)).dimension[:3]
    array([1, 1, 1])
    """

    dimension: Ints
    reliable: Bools
    good_scales: Floats
    labels: Ints
    projection: Floats
    probability: Floats
    fractional_dimension: Floats
    index: pd.Index | None = None
    fingerprint: Floats | None = None

    def plot(self, *, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the points, coloured by dimension; see `msvd.plots.plot_pointwise`."""
        from msvd.plots import plot_pointwise

        return plot_pointwise(self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Every field but `index` and `fingerprint` as lists, ready for JSON."""
        return _plain_fields(self)

    def to_frame(self) -> pd.DataFrame:
        """One row for each point, under `index`; `good_scales` become r_min and r_max."""
        import pandas as pd

        r_min, r_max = self.good_scales.T
        columns: dict[str, Any] = {"dimension": self.dimension, "reliable": self.reliable}
        columns |= {"r_min": r_min, "r_max": r_max, "label": self.labels}
        columns |= {
            "probability": self.probability,
            "fractional_dimension": self.fractional_dimension,
        }
        return pd.DataFrame(columns, index=self.index)

    def __repr__(self) -> str:
        return str(self._summary())

    def _repr_html_(self) -> str:
        from msvd.plots.cards import card

        return card(self._summary(), self.plot)

    def _summary(self) -> Summary:
        n = len(self.dimension)
        values, counts = np.unique(self.dimension, return_counts=True)
        common = np.sort(np.argsort(-counts, kind="stable")[:MOST_LISTED])
        shares = [(f"dimension {values[i]}", counts[i]) for i in common]
        shares += [("others", n - counts[common].sum()), ("in doubt", n - self.reliable.sum())]
        facts = [
            (name, f"{counted(count, 'point')} ({count / n:.1%})")
            for name, count in shares
            if count
        ]
        verdict = f"Dimension {span(values[0], values[-1], 'd')} at {counted(n, 'point')}"
        pieces = counted(len(np.unique(self.labels)), "connected piece")
        reason = f"The mean is {self.dimension.mean():.2f}, over {pieces}."
        return Summary(verdict, reason, facts, bool(self.reliable.mean() > 0.5))


def _plain_fields(result: Any) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return value.tolist()
        if isinstance(value, tuple):
            return tuple(map(plain, value))
        return value.to_dict() if isinstance(value, Spectra | Profile) else value

    # An index may hold dates or any other object, which JSON cannot.
    left_out = ("index", "fingerprint")
    return {name: plain(value) for name, value in vars(result).items() if name not in left_out}
