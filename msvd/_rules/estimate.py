"""One dimension for a whole cloud."""

from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from msvd._input.angles import Period, columns_with_units
from msvd._input.containers import column_names
from msvd._input.distances import Metric, as_points
from msvd._input.options import Method, Options
from msvd._prepare.repeats import distinct_rows, first_occurrences, near_repeats, row_keys
from msvd._prepare.sample import Sample, draw_sample
from msvd._prepare.time_order import Path, follow
from msvd._prepare.units import dominant_columns, standardized
from msvd._prepare.views import View
from msvd._rules.belief import believe, blend
from msvd._rules.default import rule as default
from msvd._utils.blocks import take
from msvd._utils.checks import check_seed
from msvd._utils.fingerprint import fingerprint
from msvd._utils.text import counted, listing
from msvd._utils.types import Floats, Ints, Points, Seed
from msvd.results import Estimate, Plateau, Profile, Spectra

MAX_OUTLIERS = 0.15  # a larger share of far rows is another piece, and is estimated too
STANDARDIZED_WEIGHT = 1 / 3  # where a few columns dominate; the rest goes to the units as given


def estimate(
    X: Any,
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
) -> Estimate:
    """Estimate the intrinsic dimension of a point cloud, and say how far to trust the answer.

    Repeated rows and far outliers are set aside. The input is never changed.

    Parameters
    ----------
    X : array-like, DataFrame, sparse matrix, memory map or Dask array of shape (n, D)
        One point to a row.
    method : {"auto", "dissertation"}, default "auto"
        The default rule, or the one published by Little (2011), Fig. 8.1.
    metric : {"euclidean", "cosine", "precomputed"}, default "euclidean"
        With "cosine", rows are scaled to length 1, and the noise and the scales refer to those.
        With "precomputed", `X` is the square matrix of the distances between the points.
    period : float or list of shape (D,), optional
        The length after which the columns wrap around, such as 360 for angles in degrees. In a
        list, 0 or None marks a column that does not.
    time_series : bool, optional
        Whether the rows are in time order. If so, and their path returns, the answer is for the
        set that it explores. By default this is found out.
    scales : (float, float), optional
        Answer only for the radii from the first to the second, in the data's units.
    sigma : float, optional
        The standard deviation of the noise in each coordinate, if you know it; 0 for none.
    max_dimension : int, optional
        An upper bound on the answer.
    random_state : int or numpy.random.Generator, default 0
        The same seed gives the same result.
    n_jobs : int, optional
        Workers for the passes over the data, as in joblib. The result does not depend on it.
    progress : bool, default True
        Whether slow work shows a bar in a terminal or a notebook.

    Returns
    -------
    Estimate
        The dimension, its probability, the evidence and notes on what was done.

    References
    ----------
    .. [1] A. V. Little, "Estimating the Intrinsic Dimension of High-Dimensional Data Sets: A
       Multiscale, Geometric Approach", dissertation, Duke University, 2011.

    Examples
    --------
    >>> from msvd.datasets import sphere
    >>> result = estimate(sphere(k=9, n=1000, D=100, sigma=0.1))
    >>> result.dimension, result.reliable, round(result.sigma, 2)
    (9, True, 0.1)
    """
    rng = check_seed(random_state)
    options = Options(method, max_dimension, rng, n_jobs, progress, time_series, scales, sigma)
    return estimate_table(X, options, metric, period, column_names(X))


def estimate_table(
    X: Any, options: Options, metric: Metric, period: Period, names: Sequence[Any] | None
) -> Estimate:
    """`estimate`, with the `names` by which notes call the columns."""
    X = as_points(X, metric, period=period, progress=options.progress)
    keys = row_keys(X, n_jobs=options.n_jobs, progress=options.progress)
    first = first_occurrences(X, keys, n_jobs=options.n_jobs, progress=options.progress)
    rows = distinct_rows(first)
    path = follow(X, rows, options.follows_time)
    with_units = (
        columns_with_units(period) if (options.method, metric) == ("auto", "euclidean") else ()
    )
    result = estimate_rows(X, options, path.rows if path else rows, names, with_units)
    result = replace(result, n_duplicates=result.n_duplicates + X.shape[0] - len(rows))
    if options.max_dimension is not None and result.dimension > options.max_dimension:
        fits = f"No dimension up to max_dimension={options.max_dimension} fits"
        belief = believe(result.probabilities, options.max_dimension)
        result = replace(
            result, **vars(belief), reason=f"{fits}; the data suggest {result.dimension}."
        )
    one_column = X.shape[1] == 1 and metric == "euclidean"
    notes = (*_notes(result, path, one_column), *result.notes)
    return replace(result, notes=notes, fingerprint=fingerprint(np.sort(keys)))


def estimate_rows(
    X: Points, options: Options, rows: Ints, names: Any = None, with_units: Container[int] = ()
) -> Estimate:
    """The estimate for some distinct `rows` of checked points, whose columns may have `names`.

    It is doubted if it depends on the units of a few of the columns `with_units`.
    """
    if len(rows) == 1:
        return _single_point(take(X, rows), options.method, repeated=X.shape[0] > 1)
    result, sample = _by_method(X, options, rows)
    if with_units:
        result = _with_units_checked(result, sample, options, names, with_units)
    sizes = [len(sample.rows), len(sample.far)]
    if sizes[1] <= MAX_OUTLIERS * sum(sizes):
        return result
    other = estimate_rows(X, options, np.sort(sample.far))
    larger = replace(result if sizes[0] >= sizes[1] else other, n_outliers=0)
    if result.dimension == other.dimension:
        return larger
    low, high = sorted([result.dimension, other.dimension])
    reason = f"The cloud has pieces of different dimension, {low} and {high} among them"
    probabilities = blend([result.probabilities, other.probabilities], sizes)
    return _in_doubt(larger, probabilities, f"{reason}: use estimate_pointwise.")


def read_rows(X: Points, options: Options, rows: Ints) -> tuple[Estimate, Sample, View]:
    """The default rule's result for one sample of distinct rows, and the view that it shows."""
    sample = draw_sample(X, rows, options.rng)
    weighing = default.read_sample(sample, options)
    evidence = weighing.evidence[0]
    twins = near_repeats(evidence.view.points, evidence.ladder.distance)
    if not twins.any():
        result, view = default.describe(sample, weighing, options)
        return _in_data_units(result, sample), sample, view
    distinct = np.sort(np.append(sample.rows, sample.rest)[: len(twins)][~twins])
    result, sample, view = read_rows(X, options, distinct)
    return replace(result, n_duplicates=result.n_duplicates + int(twins.sum())), sample, view


def _by_method(X: Points, options: Options, rows: Ints) -> tuple[Estimate, Sample]:
    if options.method == "auto":
        return read_rows(X, options, rows)[:2]
    from msvd._rules.dissertation import rule as dissertation

    sample = draw_sample(X, rows, options.rng)
    result = dissertation.estimate(sample.points, options)
    return _in_data_units(result, sample), sample


def _with_units_checked(
    result: Estimate, sample: Sample, options: Options, names: Any, with_units: Container[int]
) -> Estimate:
    """Doubt an answer that rests on a few columns, if standardising them would change it."""
    columns = dominant_columns(sample.points, has_floor=result.sigma is not None)
    if not len(columns) or (options.scales, options.sigma) != (None, None):
        return result
    if not all(j in with_units for j in columns.tolist()):
        return result
    other = estimate_rows(standardized(sample.points), options, np.arange(len(sample.rows)))
    if other.dimension == result.dimension:
        return result
    named = listing("column", [j if names is None else repr(names[j]) for j in columns.tolist()])
    note = (
        f"Nearly all the variance is in {named}. As given the dimension is {result.dimension}, but "
        f"with every column standardised it is {other.dimension}. Check the units, and drop any "
        "clock or identifier."
    )
    weights = [1 - STANDARDIZED_WEIGHT, STANDARDIZED_WEIGHT]
    probabilities = blend([result.probabilities, other.probabilities], weights)
    reason = f"The answer depends on the units of the columns, since it rests on {named}."
    return _in_doubt(replace(result, notes=(*result.notes, note)), probabilities, reason)


def _in_doubt(result: Estimate, probabilities: Floats, reason: str) -> Estimate:
    return replace(result, **vars(believe(probabilities)), reason=reason)


def _notes(result: Estimate, path: Path | None, one_column: bool) -> list[str]:
    notes = []
    aside = [(result.n_duplicates, "repeated row"), (result.n_outliers, "far outlier")]
    if listed := [counted(number, noun) for number, noun in aside if number]:
        notes.append(f"Set aside: {' and '.join(listed)}.")
    if path and path.returns:
        notes.append(
            "The rows follow a path in time that returns. The answer is for the set that it "
            f"explores, from one row in every {path.stride}; time_series=False uses them all."
        )
    elif path and result.dimension == 1:
        notes.append("The rows follow a path that makes a single pass, so they lie on a curve.")
    if one_column:
        notes.append(
            "There is only one column. If it is a signal in time, msvd.delay_embed turns it into "
            "points that show the dimension of its dynamics."
        )
    return notes


def _in_data_units(result: Estimate, sample: Sample) -> Estimate:
    unit, spectra = sample.frame.unit, result.spectra
    low, high = result.good_scales
    lengths = {"radii": spectra.radii * unit, "centers": spectra.centers * unit}
    return replace(
        result,
        sigma=result.sigma and result.sigma * unit,
        good_scales=(low * unit, high * unit),
        spectra=replace(spectra, ssv=spectra.ssv * unit**2, **lengths),
        profile=replace(result.profile, radii=result.profile.radii * unit),
        plateaus=tuple(Plateau(k, a * unit, b * unit) for k, a, b in result.plateaus),
        noise_shift=result.noise_shift * unit**2,
        n_outliers=len(sample.far),
    )


def _single_point(point: Any, method: Method, *, repeated: bool) -> Estimate:
    one, zero, D = np.ones(1), np.zeros(1), point.shape[1]
    probabilities = one if repeated else np.full(D + 1, 1 / (D + 1))
    return Estimate(
        dimension=0,
        reliable=repeated,
        reason="All rows are the same point." if repeated else "There are too few points (1).",
        interval=(0, 0 if repeated else D),
        sigma=None,
        good_scales=(0.0, 0.0),
        spectra=Spectra(np.zeros((1, 1, 1)), one, np.ones((1, 1), dtype=np.intp), point),
        profile=Profile(one, zero, zero, zero),
        rank=0,
        noise_shift=0.0,
        n_duplicates=0,
        n_outliers=0,
        method=method,
        probabilities=probabilities,
        probability=float(probabilities[0]),
        fractional_dimension=0.0,
        standard_error=0.0,
        plateaus=(),
    )
