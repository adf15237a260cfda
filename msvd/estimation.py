"""One dimension for a whole cloud."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from msvd.blocks import Ints, Points, Seed, one_thread, take
from msvd.cloud import denoise
from msvd.metrics import Metric, as_points
from msvd.points import check_count
from msvd.results import Estimate, Profile
from msvd.rules import report
from msvd.screening import Sample, draw_sample, first_occurrences, near_repeats
from msvd.spectra import Spectra

Method = Literal["auto", "dissertation"]


def estimate(
    X: Any,
    *,
    method: Method = "auto",
    metric: Metric = "euclidean",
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
    metric : {"euclidean", "precomputed"}, default "euclidean"
        With "precomputed", `X` is the square matrix of the distances between the points.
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

    Examples
    --------
    >>> from msvd.datasets import sphere
    >>> result = estimate(sphere(k=9, n=1000, D=100, sigma=0.1))
    >>> result.dimension, result.reliable, round(result.sigma, 2)
    (9, True, 0.1)
    """
    check_options(method, max_dimension)
    rng = np.random.default_rng(random_state)
    X = as_points(X, metric)
    first = first_occurrences(X, n_jobs=n_jobs, progress=progress)
    rows = np.flatnonzero(first == np.arange(len(first)))
    result = estimate_rows(X, rows, method, max_dimension, rng, n_jobs, progress)
    return replace(result, n_duplicates=result.n_duplicates + len(first) - len(rows))


def check_options(method: str, max_dimension: int | None) -> None:
    """Refuse options that no rule can take."""
    if method not in ("auto", "dissertation"):
        raise ValueError(f"method must be 'auto' or 'dissertation', not {method!r}.")
    if max_dimension is not None:
        check_count(max_dimension, "max_dimension")


def estimate_rows(
    X: Points,
    rows: Ints,
    method: Method,
    max_dimension: int | None,
    rng: np.random.Generator,
    n_jobs: int | None,
    progress: bool,
) -> Estimate:
    """The estimate for some distinct `rows` of checked points."""
    if len(rows) == 1:
        return _single_point(take(X, rows), method, repeated=X.shape[0] > 1)
    sample = draw_sample(X, rows, rng)
    if method == "auto":
        cloud = denoise(sample, n_jobs=n_jobs, progress=progress)
        twins = near_repeats(cloud.points)
        if twins.any():
            used = np.concatenate([sample.rows, sample.rest])[: cloud.n]
            options = method, max_dimension, rng, n_jobs, progress
            result = estimate_rows(X, np.sort(used[~twins]), *options)
            return replace(result, n_duplicates=result.n_duplicates + int(twins.sum()))
        with one_thread():
            result = report.estimate(cloud, max_dimension)
    else:
        from msvd.rules import dissertation

        result = dissertation.estimate(
            sample.points, max_dimension=max_dimension, rng=rng, n_jobs=n_jobs, progress=progress
        )
    return _in_data_units(result, sample)


def _in_data_units(result: Estimate, sample: Sample) -> Estimate:
    unit, spectra = sample.frame.unit, result.spectra
    low, high = result.good_scales
    return replace(
        result,
        sigma=result.sigma and result.sigma * unit,
        good_scales=(low * unit, high * unit),
        spectra=Spectra(
            spectra.ssv * unit**2, spectra.radii * unit, spectra.counts, spectra.centers * unit
        ),
        profile=Profile(result.profile.radii * unit, result.profile.dimension),
        noise_shift=result.noise_shift * unit**2,
        n_outliers=len(sample.far),
    )


def _single_point(point: Any, method: Method, *, repeated: bool) -> Estimate:
    one, zero = np.ones(1), np.zeros(1)
    return Estimate(
        dimension=0,
        reliable=repeated,
        reason="All rows are the same point." if repeated else "There are too few points (1).",
        interval=(0, 0 if repeated else point.shape[1]),
        sigma=None,
        good_scales=(0.0, 0.0),
        spectra=Spectra(np.zeros((1, 1, 1)), one, np.ones((1, 1), dtype=np.intp), point),
        profile=Profile(one, zero),
        rank=0,
        noise_shift=0.0,
        n_duplicates=0,
        n_outliers=0,
        method=method,
    )
