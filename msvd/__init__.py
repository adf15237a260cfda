"""The intrinsic dimension of noisy, high-dimensional point clouds, by multiscale SVD."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from msvd import datasets
from msvd.comparison import Comparison, compare
from msvd.estimation import estimate
from msvd.files import load
from msvd.multiscale import multiscale_svd
from msvd.pointwise import estimate_pointwise
from msvd.results import Estimate, PointwiseEstimate, Profile
from msvd.spectra import Spectra

if TYPE_CHECKING:
    from msvd import explorers as explorers
    from msvd import geometry as geometry
    from msvd import plots as plots
    from msvd.explorers import explore as explore
    from msvd.geometry import local_geometry as local_geometry
    from msvd.sklearn_api import MSVD as MSVD

# These load matplotlib, pandas, scikit-learn, ipywidgets or sympy, so they wait until first used.
_LAZY = {
    "MSVD": "msvd.sklearn_api",
    "explore": "msvd.explorers",
    "explorers": "msvd.explorers",
    "geometry": "msvd.geometry",
    "local_geometry": "msvd.geometry",
    "plots": "msvd.plots",
}

__all__ = [
    "MSVD",
    "Comparison",
    "Estimate",
    "PointwiseEstimate",
    "Profile",
    "Spectra",
    "compare",
    "datasets",
    "estimate",
    "estimate_pointwise",
    "explore",
    "load",
    "local_geometry",
    "multiscale_svd",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'msvd' has no attribute {name!r}")
    module = import_module(_LAZY[name])
    return module if module.__name__ == f"msvd.{name}" else getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*__all__, *_LAZY})
