"""Markdown tables of the benchmark's answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.estimators import ESTIMATORS, OURS, Answer

# The suites on which verdicts are judged together.
UNSEEN = ["campadelli", "campadelli-embedded", "campadelli-in-place", "held-out"]
CORNERED = "M10"  # surfaces of cubes, where no ball avoids the corners


@dataclass(frozen=True)
class Trial:
    """One estimator's answer on one case; None if it was not run."""

    suite: str
    case: Case
    estimator: str
    answer: Answer | None


def markdown(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A table with its columns aligned."""
    cells = [[str(cell).replace("|", r"\|") for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def report(trials: list[Trial], *, secret: Sequence[str] = ()) -> Iterator[str]:
    """Headings and tables. The cases of the `secret` suites are not named."""
    mixed = [t for t in trials if np.ndim(t.case.dimension)]
    plain = [t for t in trials if not np.ndim(t.case.dimension)]
    ours = [t for t in plain if t.estimator in OURS]
    if plain:
        yield "## Exact answers, after rounding"
        yield _by_estimator(plain, lambda t: t.suite, _count_exact)
        yield "## Mean relative error"
        yield _by_estimator(plain, lambda t: t.suite, _mean_error)
    if ours:
        yield "## Verdicts"
        yield _verdicts(ours)
    if any(t.answer for t in mixed):
        yield "## Points given their piece's exact dimension"
        yield _by_estimator(mixed, lambda t: t.case.name, _share_of_points)
    for rule, own in _group(ours, lambda t: t.estimator).items():
        if lost := [t for t in own if not _exact(t) and t.suite not in secret]:
            yield f"## Cases lost by {rule}"
            yield markdown(
                ["suite", "case", "truth", "answer", "interval", "reliable"], map(_loss, lost)
            )


def _by_estimator(
    trials: list[Trial], column: Callable[[Trial], str], score: Callable[[list[Trial]], str]
) -> str:
    """A score for each estimator and column, left blank unless every case was run."""
    columns = list(_group(trials, column))
    rows = []
    for estimator, own in _group(trials, lambda t: t.estimator).items():
        groups = _group(own, column).values()
        cells = [score(group) if all(t.answer for t in group) else "" for group in groups]
        if any(cells):
            rows.append([estimator, *cells])
    return markdown(["", *columns], sorted(rows, key=lambda row: ESTIMATORS.index(row[0])))


def _verdicts(trials: list[Trial]) -> str:
    rows = []
    for rule, own in _group(trials, lambda t: t.estimator).items():
        groups = _group(own, lambda t: t.suite)
        if set(UNSEEN) <= set(groups):
            groups["campadelli and held-out"] = [t for t in own if t.suite in UNSEEN]
        rows += [[rule, suite, *_honesty(group)] for suite, group in groups.items()]
    header = ["reliable", f"exact if reliable, less {CORNERED}", "interval holds", "median width"]
    return markdown(["rule", "suite", *header], rows)


def _honesty(trials: list[Trial]) -> list[str]:
    reliable = [t for t in trials if t.answer.reliable]
    judged = [t for t in reliable if not t.case.name.startswith(CORNERED)]
    low, high = np.array([t.answer.interval for t in trials]).T
    truth = np.array([t.case.dimension for t in trials])
    return [
        f"{len(reliable) / len(trials):.0%}",
        f"{np.mean([_exact(t) for t in judged]):.1%} of {len(judged)}" if judged else "",
        f"{np.mean((low <= truth) & (truth <= high)):.0%}",
        f"{np.median(high - low):g}",
    ]


def _exact(trial: Trial) -> Any:
    return np.round(trial.answer.dimension) == trial.case.dimension


def _count_exact(trials: list[Trial]) -> str:
    return f"{sum(map(_exact, trials))} of {len(trials)}"


def _mean_error(trials: list[Trial]) -> str:
    return f"{np.mean([abs(t.answer.dimension / t.case.dimension - 1) for t in trials]):.1%}"


def _share_of_points(trials: list[Trial]) -> str:
    return f"{np.mean([_exact(t) for t in trials]):.1%}"


def _loss(t: Trial) -> list[Any]:
    answer, interval = t.answer, "{} to {}".format(*t.answer.interval)
    verdict = "yes" if answer.reliable else "no"
    return [t.suite, t.case.name, t.case.dimension, answer.dimension, interval, verdict]


def _group(trials: list[Trial], key: Callable[[Trial], str]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return dict(groups)
