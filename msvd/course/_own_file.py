"""For a reader's own table: read it without a stop, look it over, and see what PCA would lose."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from msvd._input.advice import Advice, as_keyword
from msvd._input.angles import Period
from msvd._input.distances import Metric, as_points
from msvd._input.files import read
from msvd._input.files.options import Hints, Table, listed
from msvd._prepare.repeats import distinct_rows, first_occurrences
from msvd._prepare.sample import draw_sample
from msvd._utils.blocks import dense
from msvd._utils.pca import principal_components
from msvd._utils.text import counted
from msvd._utils.types import Floats, Points
from msvd.plots import style
from msvd.results import Estimate

PCA_ROWS = 2000  # a random sample of so many rows gives the leading variances to about 3%
USUAL_SHARE = 0.95  # of the variance, that PCA is asked to keep by habit
END_COLUMNS = 10  # described at each end of a wide table, where labels and ids tend to stand


def read_table(
    path: str | os.PathLike[str], *, standardize: bool = False, **options: Any
) -> pd.DataFrame | Points:
    """As `msvd.load`, but leave out what is no coordinate, and print what that was.

    That is columns of text, ids or times, and rows with missing cells. Where a file can be read in
    two ways, the error of `msvd.load` stands.

    Parameters
    ----------
    path : str or path
        The file.
    standardize : bool, default False
        Whether to divide each column by its standard deviation.
    **options
        Those of `msvd.load`.

    Returns
    -------
    DataFrame, ndarray, memory map or sparse array of shape (n, D)
        A text table keeps its columns' names, so that an estimate's notes can use them.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "points.csv")
    ...     _ = path.write_text("name,x,y\\na,0.5,2\\nb,1.25,3\\n")
    ...     X = read_table(path)
    points.csv has no numbers in column 'name'; line 2 has 'a'.
    -> Reading it again with drop=['name'].
    Read 2 points in 2 columns.
    """
    while True:
        try:
            X, _, names = _read(path, **options)
            break
        except ValueError as error:
            if not isinstance(advice := error.args[0], Advice):
                raise
            _, name, value = advice.ways_out[0]
            if name not in ("drop", "skip_missing") or options.get(name) == value:
                raise
            print(advice.cause.replace(os.path.expanduser(path), os.path.basename(path)))
            print(f"-> Reading it again with {as_keyword(name, value)}.")
            options[name] = value
    print(f"Read {counted(X.shape[0], 'point')} in {counted(X.shape[1], 'column')}.")
    if standardize:
        X = StandardScaler(with_mean=not sparse.issparse(X)).fit_transform(X)
    return X if names is None or sparse.issparse(X) else pd.DataFrame(X, columns=list(names))


def describe_columns(X: Any) -> pd.DataFrame:
    """Summarise each column, so that labels, codes for missing values and odd units stand out.

    Parameters
    ----------
    X : DataFrame, ndarray or sparse matrix of shape (n, D)
        Of over 20 columns, the first and the last ten are described.

    Returns
    -------
    DataFrame
        A row for each column: its least and greatest value, its standard deviation and its number
        of distinct values.

    Examples
    --------
    >>> describe_columns(pd.DataFrame({"x": [0.5, 1.5, 2.5], "label": [0, 1, 1]}))
           least  greatest  standard deviation  distinct values
    x        0.5       2.5               0.816                3
    label    0.0       1.0               0.471                2
    """
    columns = np.arange(X.shape[1])
    shown = np.union1d(columns[:END_COLUMNS], columns[-END_COLUMNS:])
    if isinstance(X, pd.DataFrame):
        table = X.iloc[:, shown].astype(float)
    else:
        X = X.tocsc() if sparse.issparse(X) else X
        table = pd.DataFrame(dense(X[:, shown]), columns=shown, dtype=float)
    spread = table.std(ddof=0).map(lambda value: float(f"{value:.3g}"))
    summary = {"least": table.min(), "greatest": table.max(), "standard deviation": spread}
    return pd.DataFrame({**summary, "distinct values": table.nunique()})


def plot_pca_loss(
    X: Any,
    result: Estimate,
    *,
    metric: Metric = "euclidean",
    period: Period = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw what PCA loses with each number of components, and mark three ways to choose it.

    Parameters
    ----------
    X : array-like of shape (n, D)
        The points. At most 2000 random rows are used, without repeats and far outliers.
    result : Estimate
        Their estimate, for its dimension, its rank and its noise.
    metric : {"euclidean", "cosine", "precomputed"}, default "euclidean"
        As in `msvd.estimate`.
    period : float or list of shape (D,), optional
        As in `msvd.estimate`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import msvd
    >>> from matplotlib.figure import Figure
    >>> X = msvd.datasets.sphere(k=2, n=300, D=10, sigma=0.01)
    >>> plot_pca_loss(X, msvd.estimate(X), ax=Figure().add_subplot()).get_xlabel()
    'components kept'
    """
    ax, X = style.axes(ax), as_points(X, metric, period=period)
    ax.set(xlabel="components kept", ylabel="error in each dropped direction")
    variances = _principal_variances(X)
    if len(variances) < 2:
        words = f"The points vary in {counted(len(variances), 'direction')}: PCA has none to drop."
        ax.text(0.5, 0.5, words, ha="center", transform=ax.transAxes)
        ax.set_axis_off()
        return ax
    lost = np.append(np.cumsum(variances[::-1])[::-1], 0)  # entry m: what m components leave
    usual = int(np.argmax(lost <= (1 - USUAL_SHARE) * lost[0]))
    choices = {"95% of the variance": usual, "dimension": result.dimension, "rank": result.rank}
    kept = np.arange(min(len(variances), 2 * max(choices.values()) + 1))
    errors = np.sqrt(lost[kept] / (X.shape[1] - kept))
    ax.plot(kept, errors, "o", color=style.INK, markersize=4, label="PCA")
    if result.sigma:
        ax.axhline(result.sigma, color=style.NOISE, label=f"noise, sigma = {result.sigma:.3g}")
    # Each line is thinner than the one before, so that equal choices do not hide each other.
    looks = ((style.CATEGORIES[0], 0.35), "-", 9), (style.TANGENT, "--", 3.5), (style.INK, ":", 1.5)
    for (name, count), (color, dashes, width) in zip(choices.items(), looks, strict=True):
        ax.axvline(count, color=color, ls=dashes, lw=width, label=f"{name}: {count}", zorder=1)
    ax.set_yscale("log")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return ax


def _read(
    path: str | os.PathLike[str],
    *,
    array: str | None = None,
    drop: Any = (),
    keep: Any = (),
    transpose: bool = False,
    **hints: Any,
) -> Table:
    """What `msvd.load` reads, with the names of the columns."""
    return read(
        Path(path).expanduser(), array, listed(drop), listed(keep), transpose, Hints(**hints)
    )


def _principal_variances(X: Points) -> Floats:
    """Those of a sample that is drawn as the estimate's is, so that the two agree on the rank."""
    rows = distinct_rows(first_occurrences(X))
    if len(rows) < 2:
        return np.empty(0)
    sample = draw_sample(X, rows, np.random.default_rng(0))
    return principal_components(sample.points[:PCA_ROWS]).variances * sample.frame.unit**2
