"""The outcome of a check, as numbers, as a table and as a plot."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from theory._sampling import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """Observed against predicted values, one of each for every case.

    Attributes
    ----------
    name, source, title, method : str
        What was checked, and by which rule.
    lower : bool
        Whether the prediction bounds from below.
    cases : tuple of dict
        The parameters.
    samples : ndarray of shape (case, draw)
        Every draw of the left-hand side.
    observed, predicted, passed : ndarray of shape (case,)
        The statistic that the rule reads, the right-hand side, and the verdict.
    constant : float or None
        Where the statement leaves its constant open, the best one that serves the cases that
        pass. ``predicted`` includes it.
    exponent : float or None
        With it, the slope of log observed against log predicted: 1 if the rate is sharp.
    """

    name: str
    source: str
    title: str
    method: str
    lower: bool
    cases: tuple[Mapping[str, float], ...]
    samples: Array
    observed: Array
    predicted: Array
    passed: NDArray[np.bool_]
    constant: float | None
    exponent: float | None

    @property
    def holds(self) -> bool:
        """Whether every case passed."""
        return bool(self.passed.all())

    @property
    def slack(self) -> Array:
        """For each case, the factor by which the bound could be tightened: 1 if it is attained."""
        pair = (self.observed, self.predicted) if self.lower else (self.predicted, self.observed)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.observed == self.predicted, 1, np.divide(*pair))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the prediction as a line and the observations as marks, and return the Axes."""
        import matplotlib.pyplot as plt

        ax = ax or plt.subplots(figsize=(5.5, 3.2), layout="constrained")[1]
        first = self.cases[0]
        names = [n for n in first if any(case[n] != first[n] for case in self.cases)] or [*first]
        ticks = [", ".join(f"{case[name]:g}" for name in names) for case in self.cases]
        label = (
            "predicted" if self.constant is None else f"rate, times {self.constant:.2g} (fitted)"
        )
        ax.plot(self.predicted, "_-", color="black", label=label)
        ax.plot(self.observed, "o", color="dimgray", markerfacecolor="white", label="observed")
        if not self.holds:
            failed = np.flatnonzero(~self.passed)
            ax.plot(failed, self.observed[failed], "X", color="crimson", ms=9, label="refutes it")
        values = np.concatenate([self.observed, self.predicted])
        ax.set_yscale("log" if 0 < 10 * values.min() < values.max() else "linear")
        ax.set_xticks(range(len(ticks)), ticks)
        ax.set(xlabel=", ".join(names), ylabel=self.title, title=self.source)
        ax.legend(frameon=False)
        return ax

    def __repr__(self) -> str:
        header = [*self.cases[0], "observed", "predicted", "slack", "passed"]
        columns = zip(self.observed, self.predicted, self.slack, strict=True)
        rows = [
            [*(f"{x:g}" for x in case.values()), *(f"{x:.3g}" for x in values), str(passed)]
            for case, values, passed in zip(self.cases, columns, self.passed, strict=True)
        ]
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        lines = [f"{self.title} ({self.source}): {'holds' if self.holds else 'FAILS'}", self.method]
        if self.constant is not None:
            slope = "" if self.exponent is None else f", exponent {self.exponent:.2f}"
            lines.append(f"Fitted constant {self.constant:.3g}{slope}.")
        lines += ["  ".join(map(str.rjust, row, widths)) for row in [header, *rows]]
        return "\n".join(lines)


def table(checks: Iterable[Check]) -> str:
    """The checks as a Markdown table of status, least slack, and fitted constant and exponent.

    Examples
    --------
    >>> from theory import bounds
    >>> print(table([bounds.removing_points.check()]))
    | Statement | Source | Status | Slack | Constant | Exponent |
    |---|---|---|---|---|---|
    | `removing_points` | Dissertation, Lemma 25 | holds | 4.1 |  |  |
    """
    rows = ["| Statement | Source | Status | Slack | Constant | Exponent |", "|---" * 6 + "|"]
    for check in checks:
        fitted = check.constant is not None
        status = ("rate holds" if fitted else "holds") if check.holds else "**fails**"
        figures = (None if fitted else check.slack.min(), check.constant, check.exponent)
        cells = ["" if figure is None else f"{figure:.3g}" for figure in figures]
        rows.append("| " + " | ".join([f"`{check.name}`", check.source, status, *cells]) + " |")
    return "\n".join(rows)
