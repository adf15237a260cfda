"""The outcome of a check, as numbers, as a table and as a plot."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from msvd._utils.types import Bools, Floats
from theory.bounds.design import Case
from theory.bounds.rates import Trend
from theory.bounds.rules import Verdict, slack

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WORDS = {
    "violated": "VIOLATED",
    "inconclusive": "inconclusive",
    "loose": "holds, but loose",
    "sharp": "holds, and sharp",
}
MAX_TICK_LETTERS = 50  # longer labels would run into each other, so the cases are numbered instead
MARKERS = "osD^v<>ph*"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Check:
    """Observed against predicted values, one of each for every case, and the verdict on them.

    Attributes
    ----------
    name, source, title, method : str
        What was checked, and by which rule.
    verdict : {"violated", "inconclusive", "loose", "sharp"}
        The last two mean that the statement holds in this experiment.
    notes : tuple of str
        What the check leaves open.
    lower : bool
        Whether the prediction bounds from below.
    cases : tuple of dict
        The parameters.
    samples : ndarray of shape (case, draw)
        Every draw of the left-hand side.
    exact : ndarray of shape (case,)
        Where the statistic was computed and not simulated. That row of `samples` repeats it.
    observed, predicted : ndarray of shape (case,)
        The statistic that the rule reads, and the right-hand side.
    passed, informative : ndarray of shape (case,)
        Whether the case agrees with the statement, and whether it could have failed to.
    constant : float or None
        Where the statement leaves its constant open, the best one that serves the cases that
        pass. ``predicted`` includes it.
    trends : tuple of Trend
        With it, the fitted exponent of each parameter towards each of its limits.

    Examples
    --------
    >>> from theory import bounds
    >>> check = bounds.removing_points.check()
    >>> check.verdict, check.holds, round(float(check.slack.min()))
    ('loose', True, 4)
    """

    name: str
    source: str
    title: str
    method: str
    verdict: Verdict
    notes: tuple[str, ...]
    lower: bool
    cases: tuple[Case, ...]
    samples: Floats
    exact: Bools
    observed: Floats
    predicted: Floats
    passed: Bools
    informative: Bools
    constant: float | None
    trends: tuple[Trend, ...]

    @property
    def holds(self) -> bool:
        """Whether the statement passed a check that it could have failed."""
        return self.verdict in ("loose", "sharp")

    @property
    def slack(self) -> Floats:
        """For each case, the factor by which the bound could be tightened: 1 if it is attained.

        It is NaN for a case that could not fail, such as 0 >= 0.
        """
        return np.where(self.informative, slack(self.observed, self.predicted, self.lower), np.nan)

    @property
    def exponent(self) -> float | None:
        """For a rate, the slope of log observed against log predicted: 1 if it is sharp."""
        fitted = [(t.claimed, t.observed) for t in self.trends if t.rows]
        claimed, observed = np.reshape(fitted, (-1, 2)).T
        if not (abs(claimed) > 0.1).any():  # the bound is level, so nothing has a slope against it
            return None
        return float(claimed @ observed / (claimed @ claimed))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the observations as marks and the prediction as a line.

        For a rate, each sweep's share of the bound is drawn: it is level if the rate is sharp, and
        rises if the rate is violated.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw.

        Returns
        -------
        Axes
        """
        import matplotlib.pyplot as plt

        ax = ax or plt.subplots(figsize=(5.5, 3.2), layout="constrained")[1]
        if any(trend.rows for trend in self.trends):
            self._plot_trends(ax)
        else:
            self._plot_cases(ax)
        ax.set_title(f"{self.source}\n{self.verdict}".replace("$", r"\$"), fontsize="medium")
        ax.legend(frameon=False, fontsize="small")
        return ax

    def _plot_cases(self, ax: "Axes") -> None:
        names = [n for n in self.cases[0] if len({case[n] for case in self.cases}) > 1]
        names = names or [*self.cases[0]]
        ticks = [", ".join(f"{case[name]:g}" for name in names) for case in self.cases]
        if len("".join(ticks)) > MAX_TICK_LETTERS:
            names, ticks = ["case"], [str(i + 1) for i in range(len(ticks))]
        ax.plot(self.predicted, "_", color="black", markersize=16, label="predicted")
        ax.plot(self.observed, "o", color="dimgray", markerfacecolor="white", label="observed")
        if len(failed := np.flatnonzero(~self.passed)):
            ax.plot(failed, self.observed[failed], "X", color="crimson", ms=9, label="refutes it")
        sizes = abs(np.concatenate([self.observed, self.predicted]))
        if (sizes > 0).any() and 10 * sizes[sizes > 0].min() < sizes.max():
            ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(sizes[sizes > 0].min())))
        ax.set_xticks(range(len(ticks)), ticks)
        ax.set(xlabel=", ".join(names), ylabel=self.title.replace("$", r"\$"))

    def _plot_trends(self, ax: "Axes") -> None:
        for i, trend in enumerate(trend for trend in self.trends if trend.rows):
            values = np.array([self.cases[row][trend.parameter] for row in trend.rows])
            ax.plot(
                (values / values[0]) ** trend.direction,
                1 / self.slack[list(trend.rows)],
                marker=MARKERS[i % len(MARKERS)],
                color="crimson" if trend.verdict == "violated" else "dimgray",
                markerfacecolor="white",
                linewidth=0.8,
                label=trend.label.replace("-> inf", "→ ∞").replace("->", "→"),
            )
        ax.axhline(1, color="black", linewidth=1)
        ax.set(xscale="log", yscale="log", ylabel="share of the fitted bound that is used")
        ax.set_xlabel("factor by which the parameter has moved")
        for axis in ax.xaxis, ax.yaxis:
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
        low, high = ax.get_ylim()
        ax.set_ylim(min(low, 0.1), max(high, 3))

    def __repr__(self) -> str:
        lines = [f"{self.title} ({self.source}): {WORDS[self.verdict]}", self.method, *self.notes]
        if self.constant is None:
            return "\n".join([*lines, *self._case_lines(range(len(self.cases)))])
        rows = [
            [t.label, f"{t.observed:z.2f} +- {t.error:.2f}", f"{t.claimed:z.2f}", t.verdict]
            if t.rows
            else [t.label, "no fit", "", t.verdict]
            for t in self.trends
        ]
        lines += _aligned([["limit", "exponent", "claimed", "verdict"], *rows])
        if not all(trend.rows for trend in self.trends) or not self.trends:
            lines.append("A fit needs three measured cases over a factor of 4, and an open limit.")
        if len(unmendable := np.flatnonzero(~self.passed & (self.observed * self.predicted <= 0))):
            lines += ["No constant can mend these cases:", *self._case_lines(unmendable)]
        return "\n".join([*lines, f"Fitted constant {self.constant:.2g}."])

    def _case_lines(self, chosen: Iterable[int]) -> list[str]:
        rows = [[*self.cases[0], "observed", "predicted", "slack", "passed"]]
        for i in chosen:
            figures = [f"{column[i]:.3g}" for column in (self.observed, self.predicted, self.slack)]
            outcome = str(self.passed[i]) if self.informative[i] else "no test"
            rows.append([*(f"{x:g}" for x in self.cases[i].values()), *figures, outcome])
        return _aligned(rows)


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]


def table(checks: Iterable[Check]) -> str:
    """List checks in a Markdown table, with each verdict, and the least slack or the constant.

    Parameters
    ----------
    checks : iterable of Check
        One for each row.

    Returns
    -------
    str

    Examples
    --------
    >>> from theory import bounds
    >>> print(table([bounds.removing_points.check()]))
    | Statement | Source | Verdict | Slack | Constant | Notes |
    |---|---|---|---|---|---|
    | `removing_points` | Dissertation, Lemma 25 | loose | 4.1 |  |  |
    """
    rows = ["| Statement | Source | Verdict | Slack | Constant | Notes |", "|---" * 6 + "|"]
    for check in checks:
        least = np.fmin.reduce(check.slack) if check.constant is None else None
        figures = ["" if x is None or np.isnan(x) else f"{x:.2g}" for x in (least, check.constant)]
        loose = [trend.label for trend in check.trends if trend.verdict == "loose"]
        notes = [f"Loose as {'; '.join(loose)}."] if loose else []
        cells = [f"`{check.name}`", check.source, check.verdict, *figures]
        rows.append("| " + " | ".join([*cells, " ".join([*notes, *check.notes])]) + " |")
    return "\n".join(rows)
