"""The mathematics of multiscale SVD: derivations, closed forms, random-matrix laws and bounds.

Names load on first use, so the functions that work in floats never pay for importing sympy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from theory import bounds as bounds
    from theory import planning as planning
    from theory import random_matrices as random_matrices
    from theory.caps import sphere_fraction as sphere_fraction
    from theory.caps import sphere_gap_radius as sphere_gap_radius
    from theory.caps import sphere_ssv as sphere_ssv
    from theory.curve import circle_exact as circle_exact
    from theory.curve import circle_series as circle_series
    from theory.curve import curve_series as curve_series
    from theory.flat import flat_ratio_limit as flat_ratio_limit
    from theory.flat import gaussian_ssv as gaussian_ssv
    from theory.hypersurface import hypersurface_formula as hypersurface_formula
    from theory.hypersurface import hypersurface_series as hypersurface_series
    from theory.hypersurface import saddle_series as saddle_series
    from theory.moments import ball_moment as ball_moment
    from theory.moments import sphere_moment as sphere_moment
    from theory.moments import uniform_moments as uniform_moments
    from theory.patch import patch_series as patch_series
    from theory.quadrature import patch_ssv as patch_ssv
    from theory.shape import leading_blocks as leading_blocks
    from theory.shape import leading_ssv as leading_ssv
    from theory.sphere import sphere_exact as sphere_exact
    from theory.sphere import sphere_series as sphere_series
    from theory.steps import Derivation as Derivation
    from theory.steps import Step as Step
    from theory.steps import Steps as Steps
    from theory.symbols import H as H
    from theory.symbols import P as P
    from theory.symbols import R as R
    from theory.symbols import k as k
    from theory.symbols import kappa as kappa
    from theory.symbols import kappa_i as kappa_i
    from theory.symbols import r as r
    from theory.symbols import tau as tau

_SUBMODULES = ("bounds", "planning", "random_matrices")
_EXPORTS = {
    "caps": ("sphere_fraction", "sphere_gap_radius", "sphere_ssv"),
    "curve": ("circle_exact", "circle_series", "curve_series"),
    "flat": ("flat_ratio_limit", "gaussian_ssv"),
    "hypersurface": ("hypersurface_formula", "hypersurface_series", "saddle_series"),
    "moments": ("ball_moment", "sphere_moment", "uniform_moments"),
    "patch": ("patch_series",),
    "quadrature": ("patch_ssv",),
    "shape": ("leading_blocks", "leading_ssv"),
    "sphere": ("sphere_exact", "sphere_series"),
    "steps": ("Derivation", "Step", "Steps"),
    "symbols": ("H", "P", "R", "k", "kappa", "kappa_i", "r", "tau"),
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = [*_SUBMODULES, *_HOME]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOME:
        return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
