"""The checked arguments of a comparison."""

from typing import NamedTuple

import numpy as np

from msvd._compare.formulas import Formula, without_rounding
from msvd._utils.types import Floats, Ints
from msvd.results import Spectra


class Trial(NamedTuple):
    """What is to be compared, and how strictly."""

    spectra: Spectra
    formula: Formula
    truncation: Formula
    scales: Ints  # indices of the radii to compare, by increasing radius
    false_alarm: float
    margin: float

    def values(self, radii: Floats) -> tuple[Floats, Floats]:
        """The formula and the bound on its truncation, both of shape (scale, entry)."""
        predicted, allowed = self.formula(radii), abs(np.asarray(self.truncation(radii)))
        if allowed.shape[1] not in (1, predicted.shape[1]):
            raise ValueError(
                f"truncation needs 1 entry or {predicted.shape[1]}, not {allowed.shape[1]}."
            )
        if not (np.isfinite(predicted).all() and np.isfinite(allowed).all()):
            raise ValueError(
                "The formula is not finite at every radius. Narrow them with `scales`."
            )
        return without_rounding(predicted), np.broadcast_to(allowed, predicted.shape)

    def check_width(self, count: int) -> None:
        """Refuse a formula with more SSVs than the data have coordinates."""
        if count > (D := self.spectra.centers.shape[1]):
            raise ValueError(f"The formula gives {count} SSVs, but the spectra hold {D}.")
