"""Pictures of spectra and estimates. Every plot takes ``ax=`` and returns the Axes."""

from msvd.plots.comparison import plot_comparison, plot_expected
from msvd.plots.geometry import plot_curvature, plot_patch
from msvd.plots.pointwise import plot_pointwise
from msvd.plots.profile import plot_profile
from msvd.plots.spectra import plot_gaps, plot_spectra
from msvd.plots.study import plot_study

__all__ = [
    "plot_comparison",
    "plot_curvature",
    "plot_expected",
    "plot_gaps",
    "plot_patch",
    "plot_pointwise",
    "plot_profile",
    "plot_spectra",
    "plot_study",
]
