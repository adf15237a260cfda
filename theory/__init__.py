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

_SUBMODULES = ("bounds", "planning", "random_matrices")
_EXPORTS = {
    "caps": ("sphere_fraction", "sphere_gap_radius", "sphere_ssv"),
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
