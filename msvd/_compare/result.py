"""What `compare` returns, and how it reaches its verdict."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from msvd._compare.tolerance import SSV_PRECISION
from msvd._utils.display import Summary
from msvd._utils.precision import TINY
from msvd._utils.text import counted, span
from msvd._utils.types import Floats, Ints

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """A formula against measured spectra. It is true only if the formula holds.

    Attributes
    ----------
    names : tuple of str
        The groups of SSVs that are compared, each as a mean.
    radii : ndarray of shape (scale,)
        The scales that could be compared, increasing. There may be none.
    ranks : ndarray of shape (scale, group)
        Where each group's first SSV stands in the spectrum, from 1. It changes where curves cross.
    measured, predicted : ndarray of shape (scale, group)
        The mean over a group and over centres, and the formula's value for it.
    signal : ndarray of shape (scale, group)
        The part of `predicted` that is put to the test: all but any noise that `compare` added.
    sampling, truncation, noise : ndarray of shape (scale, group)
        The three parts of the tolerance.
    margin : float
        The share by which a formula must be off for these data to have to reject it.
    obstacle : str
        If no scale could be compared, why not.

    Examples
    --------
    >>> import msvd, theory
    >>> spectra = msvd.multiscale_svd(msvd.datasets.sphere(k=2, n=100), 1, [1.2])
    >>> check = msvd.compare(spectra, theory.sphere_ssv, k=2)
    >>> check.verdict, check.holds, check.names
    ('inconclusive', False, ('tangent: SSVs 1-2', 'curvature: SSV 3'))
    """

    names: tuple[str, ...]
    radii: Floats
    ranks: Ints
    measured: Floats
    predicted: Floats
    signal: Floats
    sampling: Floats
    truncation: Floats
    noise: Floats
    margin: float
    obstacle: str = ""

    @property
    def tolerance(self) -> Floats:
        """How far `measured` may lie from `predicted`."""
        return self.sampling + self.truncation + self.noise

    @property
    def deviations(self) -> Floats:
        """The difference `measured - predicted`, in tolerances."""
        return (self.measured - self.predicted) / self.tolerance

    @property
    def resolution(self) -> Floats:
        """For each group, the least share by which a formula too high or too low is rejected."""
        return self._rejected_from().min(axis=1, initial=np.inf).max(axis=0)

    @property
    def verdict(self) -> Literal["holds", "fails", "inconclusive"]:
        """Whether the formula "holds" or "fails", or the test is "inconclusive".

        It fails if any value is outside its tolerance. Otherwise it holds if every group's
        `resolution` is within the `margin`.
        """
        if (abs(self.deviations) > 1).any():
            return "fails"
        decided = len(self.radii) and (self.resolution <= self.margin).all()
        return "holds" if decided else "inconclusive"

    @property
    def holds(self) -> bool:
        """Whether the verdict is "holds"."""
        return self.verdict == "holds"

    @property
    def reason(self) -> str:
        """Why the verdict is what it is and, if it is "inconclusive", what would settle it."""
        if not len(self.radii):
            return self.obstacle
        size = abs(self.deviations)
        where = f"{counted(len(self.radii), 'scale')} (r = {span(self.radii[0], self.radii[-1])})"
        if self.verdict == "fails":
            scale, group = np.unravel_index(size.argmax(), size.shape)
            return (
                f"{np.count_nonzero(size > 1)} of {counted(size.size, 'value')} outside the "
                f"tolerance, at {where}. "
                f"The worst is at r = {self.radii[scale]:.3g}, {self.names[group]}."
            )
        agreement = f"Every measured SSV is within its tolerance, at {where}"
        if self.holds:
            return f"{agreement}, and a formula {self.margin:.0%} off in any group would fail."
        weakest = int(self.resolution.argmax())
        return (
            f"{agreement}, but a formula {self.margin:.0%} off might pass too "
            f"({self.names[weakest]}). {self._remedy(weakest)}"
        )

    def plot(self, *, log: bool = True, ax: Axes | None = None) -> Axes:
        """Lay the formula and its tolerance over the measured SSVs.

        Parameters
        ----------
        log : bool, default True
            Whether the axes are logarithmic.
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default, in a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The Axes drawn on.

        Examples
        --------
        >>> import msvd, theory
        >>> spectra = msvd.multiscale_svd(msvd.datasets.circle(4000), 8, [0.5, 1])
        >>> msvd.compare(spectra, theory.sphere_ssv, k=1).plot().get_title()
        'The formula holds'
        """
        from msvd.plots import plot_comparison

        return plot_comparison(self, log=log, ax=ax)

    def to_frame(self) -> pd.DataFrame:
        """The comparison as a table.

        Returns
        -------
        pandas.DataFrame
            One row for each scale and group.

        Examples
        --------
        >>> import msvd, theory
        >>> spectra = msvd.multiscale_svd(msvd.datasets.circle(4000), 8, [0.5, 1])
        >>> msvd.compare(spectra, theory.sphere_ssv, k=1).to_frame().shape
        (4, 7)
        """
        import pandas as pd

        index = pd.MultiIndex.from_product([self.radii, self.names], names=["radius", "group"])
        columns = ("measured", "predicted", "tolerance", "deviations", "ranks")
        return pd.DataFrame({c: getattr(self, c).ravel() for c in columns}, index).reset_index()

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return str(self._summary())

    def _repr_html_(self) -> str:
        from msvd.plots.cards import card

        return card(self._summary(), self.plot)

    def _summary(self) -> Summary:
        facts = []
        for name, size, share in zip(
            self.names, abs(self.deviations).T, self.resolution, strict=True
        ):
            percent = np.ceil(100 * share)
            power = f"would reject {percent:.0f}% off" if share < 1 else "too blunt to test"
            fact = f"off by at most {size.max():.1f} tolerances"
            facts.append((name, fact if size.max() > 1 else f"{fact}; {power}"))
        return Summary(headline(self.verdict), self.reason, facts, self.holds)

    def _yardstick(self) -> Floats:
        """The size that errors are relative to: the signal or, where that is 0, the least other."""
        size = abs(self.signal)
        least = np.where(size > 0, size, np.inf).min(axis=1, keepdims=True, initial=np.inf)
        return np.where(size > 0, size, np.where(least < np.inf, least, TINY))

    def _rejected_from(self) -> Floats:
        """The shares (direction, scale, group) from which a higher and a lower formula fail.

        The sampling error of a formula is in proportion to the formula.
        """
        growth = self.sampling / np.where(self.signal != 0, abs(self.predicted) + TINY, np.inf)
        direction = np.array([1, -1])[:, None, None]
        room = self.tolerance + direction * (self.measured - self.predicted)
        gain = self._yardstick() * (1 - direction * growth)
        return np.divide(room, gain, out=np.full(room.shape, np.inf), where=gain > 0)

    def _remedy(self, group: int) -> str:
        """What would bring a group's tolerance down to half the margin.

        The other half is left for the luck of the next sample. More points shrink only the
        sampling part, so they help only at a scale where the rest leaves room.
        """
        size = self._yardstick()[:, group]
        parts = (self.sampling, self.truncation, self.noise)
        sampling, truncation, noise = (x[:, group] / size for x in parts)
        rounding = SSV_PRECISION * self.measured.max(axis=1) / size
        room = self.margin / 2 - truncation - noise - rounding
        best = room.argmax()
        if room[best] <= 0 and rounding[best] > max(truncation[best], noise[best]):
            return "The least SSV is nearly lost in the rounding of the largest. Use larger radii."
        if room[best] <= 0 and truncation[best] > noise[best]:
            return "The allowance for truncation is too wide: give more terms, or smaller radii."
        if room[best] <= 0:
            return (
                "Noise blurs the balls' edges too much. Use larger radii, or a prediction that "
                "allows for the noise, such as theory.expected_ssv."
            )
        factor = max(2, ((sampling - rounding)[room > 0] / room[room > 0]).min() ** 2)
        return (
            f"About {float(f'{factor:.1g}'):,.0f} times as many points would settle it, spread "
            "over more centres if there are few. Larger balls help too."
        )


def headline(verdict: str) -> str:
    """A verdict as a title."""
    return "The test is inconclusive" if verdict == "inconclusive" else f"The formula {verdict}"


def without_scales(obstacle: str, margin: float) -> Comparison:
    """The comparison in which no scale could be used."""
    none = np.zeros((0, 0))
    ranks = none.astype(np.intp)
    return Comparison((), np.zeros(0), ranks, none, none, none, none, none, none, margin, obstacle)
