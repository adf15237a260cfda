"""Several clouds at once: the layers of a network, checkpoints, conditions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from msvd._input.angles import Period
from msvd._input.containers import column_names
from msvd._input.distances import Metric
from msvd._input.options import Method, Options
from msvd._rules.estimate import estimate_table
from msvd._utils.checks import check_seed
from msvd._utils.display import Summary
from msvd._utils.parallel import run
from msvd._utils.text import counted, listing, span
from msvd._utils.types import Seed
from msvd.results import Estimate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_ROWS, MOST_NOTES = 16, 4  # a summary lists no more clouds and notes than these
MAX_SIZE_RATIO = 2  # clouds that differ more in size get a note, since size moves the estimate


@dataclass(frozen=True, repr=False, eq=False)
class Study(Mapping[Any, Estimate]):
    """The estimates of several clouds, in order. Like a dict, ``study[name]`` gives one of them.

    Attributes
    ----------
    estimates : dict of name to Estimate
    sizes : dict of name to int
        The number of rows of each cloud.

    Examples
    --------
    >>> from msvd.datasets import sphere
    >>> study = estimate_many({"circle": sphere(1, 300), "globe": sphere(2, 300)})
    >>> study["globe"].dimension, study.to_frame()["dimension"].to_dict()
    (2, {'circle': 1, 'globe': 2})
    """

    estimates: dict[Any, Estimate]
    sizes: dict[Any, int]

    def __getitem__(self, name: Any) -> Estimate:
        return self.estimates[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.estimates)

    def __len__(self) -> int:
        return len(self.estimates)

    def plot(self, *, label: str | None = None, ax: Axes | None = None) -> Axes:
        """Draw the dimension of each cloud with its error bar; see `msvd.plots.plot_study`."""
        from msvd.plots import plot_study

        return plot_study(self, label=label, ax=ax)

    def to_frame(self) -> pd.DataFrame:
        """A row for each cloud, under its name: its size `n`, then `Estimate.to_frame`."""
        import pandas as pd

        frame = pd.concat([result.to_frame() for result in self.values()])
        frame.insert(0, "n", list(self.sizes.values()))
        return frame.set_axis(pd.Index(list(self)))

    def __repr__(self) -> str:
        return str(self._summary())

    def _repr_html_(self) -> str:
        from msvd.plots.cards import card

        return card(self._summary(), self.plot)

    def _summary(self) -> Summary:
        values = [result.fractional_dimension for result in self.values()]
        n_reliable = sum(result.reliable for result in self.values())
        return Summary(
            f"Fractional dimension {span(min(values), max(values), '.1f')} "
            f"in {counted(len(self), 'cloud')}",
            f"The whole number is reliable for {n_reliable or 'none'} of them.",
            self._facts(),
            n_reliable == len(self),
            self._notes(),
        )

    def _facts(self) -> list[tuple[str, str]]:
        facts = [(str(name), _in_brief(result)) for name, result in self.items()]
        if len(facts) > MOST_ROWS:
            facts[MOST_ROWS // 2 : -MOST_ROWS // 2] = [("...", "to_frame() has them all")]
        return facts

    def _notes(self) -> tuple[str, ...]:
        """The notes of the estimates, each once, with the clouds that it is about."""
        about = defaultdict(list)
        for name, result in self.items():
            for note in result.notes:
                about[note].append(repr(name))
        notes = [f"In {listing('cloud', names)}: {note}" for note, names in about.items()]
        if len(notes) > MOST_NOTES:
            notes[MOST_NOTES - 1 :] = ["More are in the column 'notes' of to_frame()."]
        least, most = min(self.sizes.values()), max(self.sizes.values())
        if most > MAX_SIZE_RATIO * least:
            notes.append(
                f"The clouds have {least:,} to {most:,} rows. A fractional dimension often grows "
                "with the sample, so compare samples of one size."
            )
        return tuple(notes)


def estimate_many(
    clouds: Any,
    *,
    method: Method = "auto",
    metric: Metric = "euclidean",
    period: Period = None,
    time_series: bool | None = None,
    scales: tuple[float, float] | None = None,
    sigma: float | None = None,
    max_dimension: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Study:
    """Estimate the dimension of each of several clouds, such as the layers of a network.

    Parameters
    ----------
    clouds : dict, sequence, or array of shape (cloud, n, D)
        Each is anything that `msvd.estimate` takes, and they may differ in shape. Unless they are
        in a dict, their names are 0, 1, 2, ...
    method, metric, period, time_series, scales, sigma, max_dimension
        As in `msvd.estimate`, for every cloud.
    random_state : int or numpy.random.Generator, default 0
        Every cloud gets the same seed, so its result does not depend on the others.
    n_jobs : int, optional
        How many clouds to work on at once, as in joblib. The result does not depend on it.
    progress : bool, default True
        Whether slow work shows a bar in a terminal or a notebook.

    Returns
    -------
    Study
        An `Estimate` for each name, with a table and a plot of them all.

    Examples
    --------
    >>> from msvd.datasets import sphere
    >>> study = estimate_many([sphere(k, 500, D=20, sigma=0.01) for k in (2, 5, 3)])
    >>> study.to_frame()["dimension"].tolist()
    [2, 5, 3]
    """
    rng = check_seed(random_state)
    options = Options(method, max_dimension, rng, n_jobs, progress, time_series, scales, sigma)
    names = _names(clouds)
    # Workers that shared a generator would draw from it in no fixed order.
    seed = random_state if np.isscalar(random_state) else rng.integers(2**63)
    one = partial(_estimate_named, options, seed, metric, period)
    jobs = ((name, clouds[name]) for name in names)  # a file of arrays is read one at a time
    found = run(one, jobs, len(names), n_jobs=n_jobs, progress="clouds" if progress else None)
    results, sizes = (dict(zip(names, column, strict=True)) for column in zip(*found, strict=True))
    return Study(results, sizes)


def _names(clouds: Any) -> list[Hashable]:
    if isinstance(clouds, Mapping):
        names = list(clouds)
    elif getattr(clouds, "ndim", 0) == 3 or (
        isinstance(clouds, Sequence) and not isinstance(clouds, str)
    ):
        names = list(range(len(clouds)))
    else:
        shape = f" of shape {tuple(clouds.shape)}" if hasattr(clouds, "shape") else ""
        raise TypeError(
            "clouds must be a dict, a list or an array of shape (cloud, n, D), not a "
            f"{type(clouds).__name__}{shape}. For a single cloud, use msvd.estimate; for the "
            "groups of a DataFrame, pass dict(list(frame.groupby(column)[coordinates]))."
        )
    if not names:
        raise ValueError("clouds is empty, and needs at least one cloud.")
    return names


def _estimate_named(
    options: Options, seed: Any, metric: Metric, period: Period, name: Hashable, X: Any
) -> tuple[Estimate, int]:
    """The estimate and the number of rows; a refusal says which cloud it is about."""
    options = replace(options, rng=check_seed(seed), n_jobs=None, progress=False)
    try:
        result = estimate_table(X, options, metric, period, column_names(X))
        return result, X.shape[0] if hasattr(X, "shape") else len(X)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"In cloud {name!r}: {error}") from error


def _in_brief(result: Estimate) -> str:
    whole = f"{result.dimension}" if result.reliable else f"{span(*result.interval, 'd')}, in doubt"
    return f"{result.fractional_dimension:.2f} +- {result.standard_error:.2f}; dimension {whole}"
