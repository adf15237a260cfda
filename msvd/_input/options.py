"""The options that both estimators share."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from msvd._utils.checks import check_count, check_flag, check_number, check_scales
from msvd._utils.parallel import check_jobs

Method = Literal["auto", "dissertation"]


@dataclass(frozen=True)
class Options:
    """See `msvd.estimate`. They are checked before any work is done."""

    method: Method
    max_dimension: int | None
    rng: np.random.Generator
    n_jobs: int | None
    progress: bool
    time_series: bool | None = None
    scales: tuple[float, float] | None = None
    sigma: float | None = None

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise ValueError(f"method must be 'auto' or 'dissertation', not {self.method!r}.")
        if self.max_dimension is not None:
            bound = check_count(self.max_dimension, "max_dimension")
            object.__setattr__(self, "max_dimension", bound)
        check_jobs(self.n_jobs)
        check_flag(self.time_series, "time_series", optional=True)
        if self.sigma is not None:
            object.__setattr__(self, "sigma", check_number(self.sigma, "sigma", at_least=0))
        if self.scales is not None:
            object.__setattr__(self, "scales", check_scales(self.scales))
        if self.method == "dissertation" and (self.scales, self.sigma) != (None, None):
            raise ValueError(
                "The published rule finds its own scales and noise. Leave out scales and sigma, "
                "or use method='auto'."
            )

    @property
    def follows_time(self) -> bool | None:
        """`time_series`, except that the published rule never looks for a path by itself."""
        if self.time_series is None and self.method == "auto":
            return None
        return bool(self.time_series)
