"""Simulations beside the laws that they test: histograms, curves, maps of success and slack."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from IPython.display import Markdown
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import ArrayLike

from msvd._theory import theory
from msvd.plots.style import COLORS, GOOD, INK, NOISE, axes, legend, log_scales

if TYPE_CHECKING:
    from theory.bounds import Check, Stages

Law = Callable[[Any], Any]

LINE_POINTS = 200  # enough for a law to look smooth
DASHES = ("-", "--", ":", "-.")  # laws share one colour, so their dashes tell them apart
FAILED = "#CC3311"
SUCCESS = LinearSegmentedColormap.from_list("success", ["white", GOOD])


def panels(count: int) -> Any:
    """A row of Axes in a new figure.

    Parameters
    ----------
    count : int

    Returns
    -------
    ndarray of Axes

    Examples
    --------
    >>> left, right = panels(2)
    >>> left.figure is right.figure
    True
    """
    size = (3.4 * count + 1.4, 3.5)
    return pyplot.subplots(1, count, figsize=size, layout="constrained", squeeze=False)[1][0]


def plot_histogram(
    values: ArrayLike, laws: Mapping[str, Law], *, ax: Axes | None = None, **labels: str
) -> Axes:
    """Draw a histogram under named densities.

    Parameters
    ----------
    values : array-like
    laws : mapping of str to function
        Densities, by the name that the legend gives them.
    ax : Axes, optional
    **labels
        For ``Axes.set``, such as ``xlabel`` and ``title``.

    Returns
    -------
    Axes

    Examples
    --------
    >>> values = np.random.default_rng(0).random(1000)
    >>> plot_histogram(values, {"uniform": lambda x: 1}).get_legend_handles_labels()[1]
    ['measured', 'uniform']
    """
    ax = axes(ax)
    edges = ax.hist(np.ravel(values), 40, density=True, color=NOISE, alpha=0.55, label="measured")[
        1
    ]
    margin = (edges[-1] - edges[0]) / 20
    _draw_laws(ax, np.linspace(edges[0] - margin, edges[-1] + margin, LINE_POINTS), laws)
    ax.set(**{"ylabel": "density", **labels})
    legend(ax)
    return ax


def plot_laws(
    x: ArrayLike,
    measured: Mapping[str, ArrayLike],
    laws: Mapping[str, Law],
    *,
    ax: Axes | None = None,
    **labels: str,
) -> Axes:
    """Draw named measurements as marks and named laws as lines.

    A name that starts with "tangent", "curvature" or "noise" takes that kind's colour.

    Parameters
    ----------
    x : array-like of shape (m,)
    measured : mapping of str to array-like of shape (m,)
    laws : mapping of str to function of x
    ax : Axes, optional
    **labels
        For ``Axes.set``, such as ``xlabel`` and ``title``.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = plot_laws([1, 2, 3], {"tangent": [1.1, 3.9, 9.2]}, {"r^2": np.square}, xlabel="r")
    >>> ax.get_legend_handles_labels()[1]
    ['r^2', 'tangent']
    """
    ax, x = axes(ax), np.asarray(x)
    space = np.geomspace if labels.get("xscale") == "log" else np.linspace
    _draw_laws(ax, space(x.min(), x.max(), LINE_POINTS), laws)
    for i, (name, values) in enumerate(measured.items()):
        color = COLORS.get(name.split()[0], INK)
        fill = "white" if i % 2 else color
        ax.plot(x, values, "os^v"[i % 4], color=color, markerfacecolor=fill, ms=5, label=name)
    ax.set(**labels)
    if ax.get_xscale() == "log":
        log_scales(ax, x)
    legend(ax)
    return ax


def plot_success(
    scales: ArrayLike,
    levels: ArrayLike,
    shares: ArrayLike,
    edges: Mapping[str, ArrayLike],
    *,
    colorbar: bool = True,
    ax: Axes | None = None,
    **labels: str,
) -> Axes:
    """Map the share of balls that show the dimension, under predicted edges.

    Parameters
    ----------
    scales, levels : array-like
        The two axes. Both are drawn logarithmic, so they should grow by equal factors.
    shares : array-like of shape (level, scale)
    edges : mapping of str to array-like of shape (level,) or (level, 2)
        Named predictions of the scale at which success begins or ends; NaN where there is none.
    colorbar : bool, default True
    ax : Axes, optional
    **labels
        For ``Axes.set``, such as ``ylabel``.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = plot_success([1, 2], [10, 100], [[0, 1], [1, 1]], {"edge": [1.5, 1]}, ylabel="n")
    >>> ax.get_yscale()
    'log'
    """
    ax, scales, levels = axes(ax), np.asarray(scales), np.asarray(levels)
    corners = _corners(scales), _corners(levels)
    mesh = ax.pcolormesh(*corners, np.asarray(shares), cmap=SUCCESS, vmin=0, vmax=1)
    for i, (name, edge) in enumerate(edges.items()):
        ax.plot(edge, levels, DASHES[i % len(DASHES)], color=INK)[0].set_label(name)
    ax.set(xscale="log", yscale="log", xlim=corners[0][[0, -1]], ylim=corners[1][[0, -1]])
    ax.minorticks_off()
    ticks = scales[:: -(len(scales) // -5)]
    ax.set_xticks(ticks, [f"{tick:.2g}" for tick in ticks])
    ax.set_yticks(levels, [f"{float(f'{level:.3g}'):g}" for level in levels])
    ax.set(**{"xlabel": r"scale $\rho$", **labels})
    if colorbar:
        ax.figure.colorbar(mesh, ax=ax, label="share of balls that show k")
    legend(ax, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2)
    return ax


def plot_slack(checks: Sequence["Check"], *, ax: Axes | None = None) -> Axes:
    """Draw a row for each check and a mark for each case, at observed over predicted.

    Parameters
    ----------
    checks : sequence of theory.bounds.Check
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> from theory import bounds
    >>> len(plot_slack([bounds.wielandt.check()]).get_yticks())
    1
    """
    if ax is None:
        ax = pyplot.subplots(figsize=(7.2, 1.1 + 0.24 * len(checks)), layout="constrained")[1]
    ax = axes(ax)
    ax.axvline(1, color=INK, linewidth=1)
    kinds = {"stated constants": "o", "fitted constant": "s", "refutes it": "X"}
    marks: dict[str, list[tuple[float, int]]] = {kind: [] for kind in kinds}
    for row, check in enumerate(checks):
        kind = "stated constants" if check.constant is None else "fitted constant"
        for slack, passed in zip(check.slack, check.passed, strict=True):
            # A bound missed by more than a factor of 3 is drawn at 3.
            marks[kind if passed else "refutes it"].append((1 / max(slack, 1 / 3), row))
    for kind, marker in kinds.items():
        if marks[kind]:
            color = FAILED if marker == "X" else INK
            fill = "none" if marker == "s" else color
            ax.plot(
                *zip(*marks[kind], strict=True), marker, color=color, mfc=fill, ms=5, label=kind
            )
    ax.set_yticks(range(len(checks)), [check.name for check in checks], fontsize="small")
    ax.set(xlabel="share of the bound that is used (1 / slack)", ylim=(len(checks) - 0.4, -0.6))
    ax.set_xlim(left=0)
    ax.grid(axis="y", alpha=0.3)
    legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def state_bounds(checks: Sequence["Check"]) -> Markdown:
    """The typeset statement behind each row of `plot_slack`, in one fold.

    Parameters
    ----------
    checks : sequence of theory.bounds.Check
        Checks of statements in ``theory.bounds``.

    Returns
    -------
    IPython.display.Markdown

    Examples
    --------
    >>> from theory import bounds
    >>> "Lemma 24" in state_bounds([bounds.wielandt.check()]).data
    True
    """
    statements = {statement.name: statement for statement in theory.bounds.STATEMENTS}
    if unknown := [check.name for check in checks if check.name not in statements]:
        raise ValueError(f"{unknown[0]!r} is not one of theory.bounds.STATEMENTS.")
    rows = [f"`{check.name}`: {statements[check.name]._repr_markdown_()}" for check in checks]
    summary = "<details>\n<summary>The statement in each row</summary>"
    return Markdown("\n\n".join([summary, *rows, "</details>"]))


def plot_stages(stages: "Stages", *, curved: int = 1, ax: Axes | None = None) -> Axes:
    """Follow each SSV through the four perturbations; `curved` normal ones are curvature's.

    Parameters
    ----------
    stages : theory.bounds.Stages
    curved : int, default 1
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> from msvd.datasets import quadric_patch
    >>> from theory.bounds import four_perturbations
    >>> stages = four_perturbations(quadric_patch([1, 1], radius=0.5), k=2, D=10, m=200, sigma=0.01)
    >>> plot_stages(stages).get_legend_handles_labels()[1]
    ['tangent', 'curvature', 'noise']
    """
    ax, k = axes(ax), stages.k
    parts = np.split(np.sqrt(stages.spectra.clip(0)), [k, k + curved], axis=1)
    for (kind, color), values in zip(COLORS.items(), parts, strict=True):
        for line in ax.plot(values, "o-", color=color, linewidth=0.5, ms=4)[:1]:
            line.set_label(kind)
    steps = ["true", "P1: cross terms\ndropped", "P2: sampled", "P3: noise\nadded"]
    ax.set_xticks(range(5), [*steps, "P4: cross terms\nrestored"])
    ax.set(xlabel="stage", ylabel="singular value (square root of the SSV)")
    legend(ax, loc="center left")
    return ax


def _draw_laws(ax: Axes, x: Any, laws: Mapping[str, Law]) -> None:
    for i, (name, law) in enumerate(laws.items()):
        y = np.broadcast_to(law(x), x.shape)
        ax.plot(x, y, DASHES[i % len(DASHES)], color=INK, linewidth=1.3, zorder=3, label=name)


def _corners(centers: Any) -> Any:
    """The borders of cells whose centres grow by equal factors."""
    middles = np.sqrt(centers[1:] * centers[:-1])
    return np.r_[centers[0] ** 2 / middles[0], middles, centers[-1] ** 2 / middles[-1]]
