"""The estimate against the size of the sample, which shows whether more data would change it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from msvd._input.angles import Period
from msvd._input.distances import Metric, as_points
from msvd._input.options import Options
from msvd._prepare.repeats import distinct_rows, first_occurrences
from msvd._prepare.time_order import follow
from msvd._rules.estimate import estimate_rows
from msvd._studies.many import Study
from msvd._utils.checks import check_seed
from msvd._utils.display import Summary
from msvd._utils.parallel import run
from msvd._utils.text import counted
from msvd._utils.types import Seed

if TYPE_CHECKING:
    from matplotlib.axes import Axes


MIN_SIZE, MAX_HALVINGS = 50, 6  # fewer rows say little, and a 64th of the data is of no interest
MIN_DRIFT = 0.05  # a change under this share of the fractional dimension is of no consequence
MAX_HIDDEN_DRIFT = 0.15  # an estimate has settled only if a change of this share is ruled out


@dataclass(frozen=True, repr=False, eq=False)
class SizeStudy(Study):
    """A `Study` of samples of one cloud, each twice as large as the last and named by its size.

    Attributes
    ----------
    estimates : dict of int to Estimate
    sizes : dict of int to int
    notes : tuple of str
        Why the largest sample is smaller than the cloud, if it is.

    Examples
    --------
    >>> from msvd.datasets import torus
    >>> study = estimate_by_size(torus(4000))
    >>> list(study)[-3:], study.trend
    ([1000, 2000, 4000], 'settled')
    """

    notes: tuple[str, ...] = ()

    @property
    def trend(self) -> Literal["settled", "rising", "falling", "inconclusive"]:
        """How the fractional dimension moves from a quarter of the largest sample to all of it.

        It is "rising" or "falling" if it changes by over 5% and over two standard errors, and
        "settled" if it does not and a change of 15% is ruled out. Else it is "inconclusive".
        """
        quarter, _, whole = list(self.values())[-3:]
        change = whole.fractional_dimension - quarter.fractional_dimension
        margin = 2 * np.hypot(whole.standard_error, quarter.standard_error)
        if abs(change) > max(margin, MIN_DRIFT * whole.fractional_dimension):
            return "rising" if change > 0 else "falling"
        known = abs(change) + margin <= MAX_HIDDEN_DRIFT * whole.fractional_dimension
        return "settled" if known else "inconclusive"

    def plot(self, *, label: str | None = None, ax: Axes | None = None) -> Axes:
        """Draw the dimension against the sample's size; see `msvd.plots.plot_study`."""
        ax = super().plot(label=label, ax=ax)
        ax.set(xscale="log", xlabel="rows in the sample", title=self._summary().verdict)
        ax.set_xticks(list(self), [f"{size:,}" for size in self])
        ax.minorticks_off()
        ax.autoscale(axis="x")
        return ax

    def _summary(self) -> Summary:
        sizes, results = list(self), list(self.values())
        verdict = {
            "settled": "The fractional dimension has settled",
            "inconclusive": "Too few rows to tell if it has settled",
        }.get(self.trend, f"The fractional dimension is still {self.trend}")
        k = results[-1].dimension
        steady = np.logical_and.accumulate([r.dimension == k for r in results[::-1]]).sum()
        reason = (
            f"It is {results[-3].fractional_dimension:.2f} from {sizes[-3]:,} rows and "
            f"{results[-1].fractional_dimension:.2f} from {sizes[-1]:,}. The whole number is {k} "
            + (f"from {sizes[-steady]:,} rows on." if steady > 1 else "in the largest sample only.")
        )
        notes = (*self.notes, *results[-1].notes)
        return Summary(verdict, reason, self._facts(), self.trend == "settled", notes)


def estimate_by_size(
    X: Any,
    *,
    metric: Metric = "euclidean",
    period: Period = None,
    time_series: bool | None = None,
    sigma: float | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> SizeStudy:
    """Estimate the dimension from all rows, half of them, a quarter, and so on.

    More rows resolve finer scales. An estimate that still rises with them is a lower bound, or has
    reached the noise; one that still falls is not yet past the curvature.

    Parameters
    ----------
    X : array-like, DataFrame, sparse matrix, memory map or Dask array of shape (n, D)
        One point to a row, with at least 200 distinct rows.
    metric, period, time_series, sigma
        As in `msvd.estimate`.
    random_state : int or numpy.random.Generator, default 0
        For the samples, each of which is a random half of the next.
    n_jobs : int, optional
        How many samples to work on at once, as in joblib. The result does not depend on it.
    progress : bool, default True
        Whether slow work shows a bar in a terminal or a notebook.

    Returns
    -------
    SizeStudy
        An `Estimate` for each size, with their `trend`, a table and a plot.

    Examples
    --------
    >>> from msvd.datasets import cube
    >>> estimate_by_size(cube(30, 4000)).trend  # edges slow the growth of counts, ever less
    'rising'
    """
    rng = check_seed(random_state)
    options = Options("auto", None, rng, n_jobs, progress, time_series, None, sigma)
    X = as_points(X, metric, period=period, progress=progress)
    rows, notes = distinct_rows(first_occurrences(X, n_jobs=n_jobs, progress=progress)), []
    # A random part of a path is neither a path nor free of it, so thin the whole path first.
    if (path := follow(X, rows, time_series)) and path.returns:
        rows = path.rows
        notes.append(f"The rows follow a path in time, so one in every {path.stride} was used.")
    if len(rows) < 4 * MIN_SIZE:
        raise ValueError(
            f"X has {counted(len(rows), 'row')} that are distinct and not neighbours in time, and "
            f"it takes {4 * MIN_SIZE} to compare samples of three sizes. Use msvd.estimate."
        )
    whole = estimate_rows(X, options, rows)
    # The last ball holds every row that the rule read. Any larger sample would give the same
    # answer, and so pass for settled.
    n, read = len(rows), max(int(whole.spectra.counts.max()), 4 * MIN_SIZE)
    if read + whole.n_outliers + whole.n_duplicates < n:
        n = read
        notes.append(f"The rule reads at most {n:,} of these {len(rows):,} rows.")
    sizes = [n >> i for i in range(MAX_HALVINGS, 0, -1) if n >> i >= MIN_SIZE]
    shuffled, seeds = rng.permutation(rows), rng.integers(2**63, size=len(sizes))
    jobs = [
        (X, replace(options, rng=check_seed(seed), n_jobs=1, progress=False), np.sort(shuffled[:m]))
        for m, seed in zip(sizes, seeds, strict=True)
    ]
    parts = run(estimate_rows, jobs, n_jobs=n_jobs, progress="samples" if progress else None)
    results = dict(zip([*sizes, n], [*parts, whole], strict=True))
    return SizeStudy(results, {size: size for size in results}, tuple(notes))
