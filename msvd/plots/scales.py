"""The horizontal axes: radii as measured, and scales, which have the noise taken out."""

import numpy as np
from matplotlib.axes import Axes

from msvd._utils.noise import noise_shift, with_noise, without_noise
from msvd.plots import style
from msvd.results import Estimate, Spectra

N_TOP_TICKS = 5
TOP_AXIS_HEIGHT = 30  # points, with its label


def shift_in(spectra: Spectra, result: Estimate | None) -> float:
    """What the estimate's noise adds to a squared radius of its own spectra, or of the data's."""
    if result is None:
        return 0.0
    return (
        result.noise_shift
        if spectra is result.spectra
        else shift_in_data(result, spectra.centers.shape[1])
    )


def shift_in_data(result: Estimate, D: int) -> float:
    """What the estimate's noise adds to a squared distance between rows of D columns."""
    return noise_shift(result.sigma or 0.0, min(D, result.n_directions or D))


def label_scales(ax: Axes, spectra: Spectra, result: Estimate | None) -> bool:
    """Say which radius the axis is. Return whether the measured ones got an axis at the top."""
    ax.set_xlabel(style.SCALE_LABEL if result is None else style.CLEAN_SCALE_LABEL)
    shift = shift_in(spectra, result)
    if result is None or spectra is result.spectra or not shift:
        return False
    _measured_axis(ax, shift)
    return True


def _measured_axis(ax: Axes, shift: float) -> None:
    """Over an axis of scales whose limits are set, add one of the radii with the noise in them."""
    top = ax.secondary_xaxis(
        "top",
        functions=(
            lambda scale: np.sign(scale) * with_noise(scale, shift),
            lambda radius: np.sign(radius) * without_noise(radius, shift),
        ),
    )
    low, high = ax.get_xlim()
    # Noise squeezes the radii of small balls together, so round those at evenly spread places.
    spread = np.geomspace if ax.get_xscale() == "log" else np.linspace
    radii = with_noise(spread(max(low, 0), high, 2 * N_TOP_TICKS + 1)[1::2], shift)
    digits = 2 if (np.diff(radii) > 0.1 * radii[1:]).all() else 3
    ticks = np.unique([float(f"{radius:.{digits}g}") for radius in radii])
    top.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    top.set_xticks([], minor=True)
    top.set_xlabel(style.SCALE_LABEL, fontsize="small")
    top.tick_params(labelsize="small")
