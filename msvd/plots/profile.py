"""The apparent dimension against scale."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from msvd.plots import style
from msvd.results import Estimate, Profile

MAX_LINEAR_RATIO = 4.0  # the last scale over the first; beyond it, the axis is logarithmic


def plot_profile(profile: Profile | Estimate, *, ax: Axes | None = None) -> Axes:
    """Draw the apparent dimension against scale; given an estimate, its answer and scales too.

    Parameters
    ----------
    profile : Profile or Estimate
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import msvd
    >>> plot_profile(msvd.estimate(msvd.datasets.circle())).get_legend_handles_labels()[1]
    ['from the SSVs', 'fractional, with 2 errors', 'estimate: 1', 'good scales: ...']
    """
    ax = style.axes(ax)
    result, profile = (
        (profile, profile.profile) if isinstance(profile, Estimate) else (None, profile)
    )
    draw_profile(ax, profile, ("from the SSVs", "fractional, with 2 errors"))
    if result is not None:
        ax.axhline(result.dimension, color=style.TANGENT, label=f"estimate: {result.dimension}")
        style.shade_scales(ax, *result.good_scales)
    style.legend(ax)
    if profile.radii.size and profile.radii[-1] > MAX_LINEAR_RATIO * profile.radii[0] > 0:
        style.log_scales(ax, profile.radii)
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=style.CLEAN_SCALE_LABEL, ylabel="apparent dimension")
    ax.set_ylim(0, ax.get_ylim()[1] + 0.5)
    return ax


def draw_profile(ax: Axes, profile: Profile, labels: tuple[str, str]) -> None:
    """Draw the dimension that the SSVs suggest, and the fractional one in a band of two errors."""
    scales, color = profile.radii, style.CATEGORIES[3]
    ax.plot(scales, profile.dimension, "o-", color=style.ink(ax), lw=0.8, label=labels[0])
    growth, error = profile.fractional_dimension, 2 * profile.standard_error
    ax.plot(scales, growth, color=color, label=labels[1])
    ax.fill_between(scales, growth - error, growth + error, color=color, alpha=0.2, lw=0)
