"""The estimators behind scikit-learn's interface."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

import joblib
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from msvd._input.angles import Period
from msvd._input.containers import column_names
from msvd._input.distances import Metric
from msvd._input.options import Method
from msvd._input.validation import check_table
from msvd._rules.estimate import estimate
from msvd._rules.pointwise import estimate_pointwise
from msvd._utils.blocks import map_rows
from msvd._utils.types import Floats, Seed

T = TypeVar("T")


class MSVD(BaseEstimator):
    """The intrinsic dimension by multiscale SVD, as a scikit-learn estimator.

    `fit`, `fit_pw`, `dimension_` and `dimension_pw_` mean what they mean in scikit-dimension.
    There is no `transform`, so in a pipeline this is the last step.

    Parameters
    ----------
    method : {"auto", "dissertation"}, default "auto"
        The default rule, or the one published by Little (2011).
    metric : {"euclidean", "cosine", "precomputed"}, default "euclidean"
        With "cosine", rows are scaled to length 1, and the noise and the scales refer to those.
        With "precomputed", `X` is the square matrix of the distances between the points.
    period : float or list of shape (D,), optional
        The length after which the columns wrap around, such as 360 for angles in degrees. In a
        list, 0 or None marks a column that does not.
    time_series : bool, optional
        Whether the rows are in time order. By default this is found out.
    scales : (float, float), optional
        Answer only for the radii from the first to the second, in the data's units.
    sigma : float, optional
        The standard deviation of the noise in each coordinate, if you know it; 0 for none.
    max_dimension : int, optional
        An upper bound on the answer.
    random_state : int or numpy.random.Generator, default 0
        The same seed gives the same result.
    n_jobs : int, optional
        Workers for the passes over the data, as in joblib.
    progress : bool, default True
        Whether slow work shows a bar in a terminal or a notebook.

    Attributes
    ----------
    dimension_ : int
        Set by `fit`.
    result_ : Estimate
        Set by `fit`: the verdict and the evidence.
    dimension_pw_ : ndarray of shape (n,)
        Set by `fit_pw`.
    result_pw_ : PointwiseEstimate
        Set by `fit_pw`.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (D,)
        Only if the columns had names.

    Examples
    --------
    >>> from msvd.datasets import sphere
    >>> model = MSVD().fit(sphere(k=3, n=500, D=20, sigma=0.01))
    >>> model.dimension_, model.result_.reliable
    (3, True)
    """

    def __init__(
        self,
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
    ) -> None:
        self.method = method
        self.metric = metric
        self.period = period
        self.time_series = time_series
        self.scales = scales
        self.sigma = sigma
        self.max_dimension = max_dimension
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Estimate one dimension for all of `X`.

        Parameters
        ----------
        X : array-like of shape (n, D)
            Anything that `msvd.estimate` takes.
        y : None
            Ignored.

        Returns
        -------
        MSVD
            This estimator. It keeps earlier results only if the data and parameters are the same.
        """
        self.result_ = self._run(estimate, X)
        self.dimension_ = self.result_.dimension
        return self

    def fit_pw(self, X: Any, y: Any = None) -> Self:
        """Estimate the dimension at every row of `X`.

        Parameters
        ----------
        X : array-like of shape (n, D)
            Anything that `msvd.estimate` takes.
        y : None
            Ignored.

        Returns
        -------
        MSVD
            This estimator. It keeps earlier results only if the data and parameters are the same.
        """
        self.result_pw_ = self._run(estimate_pointwise, X)
        self.dimension_pw_ = self.result_pw_.dimension
        return self

    def _run(self, estimator: Callable[..., T], X: Any) -> T:
        """Estimate; and only if that succeeds, forget what an earlier fit found in other data."""
        table = check_table(X)
        columns = X if column_names(X) else table
        validate_data(MSVD(), columns, skip_check_array=True)  # refuses names of mixed types
        result = estimator(X, **self.get_params())
        validate_data(self, columns, skip_check_array=True)
        # The repr hides a generator's state, which every fit changes, but also cuts a long list.
        parameters = repr(self), np.array(self.period, dtype=float)
        checksum = joblib.hash((parameters, map_rows(_row_checksums, table)))
        if checksum != getattr(self, "_checksum", None):
            for name in ("dimension_", "result_", "dimension_pw_", "result_pw_"):
                self.__dict__.pop(name, None)
        self._checksum = checksum
        return result

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags


def _row_checksums(block: Any) -> Floats:
    with np.errstate(all="ignore"):
        return block @ np.sin(np.arange(1, block.shape[1] + 1))
