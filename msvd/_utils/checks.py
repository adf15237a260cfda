"""Checks on arguments, for `msvd` and `theory` alike."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from msvd._utils.types import Floats


def check_count(value: Any, name: str, *, least: int = 1, most: float = np.inf) -> int:
    """Return `value` as an int from `least` to `most`, or explain why it is none."""
    if not isinstance(value, numbers.Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}.")
    if int(value) > most:
        raise ValueError(f"{name} must be at most {most:,.0f}, not {value}.")
    return int(value)


def check_number(value: Any, name: str, **limits: float) -> float:
    """Return `value` as a float, if it is a single number within the `limits` of `within`."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        value = float(value)  # numpy would make an object of a fraction
    array = within(name, value, **limits)
    if array.ndim:
        raise TypeError(f"{name} must be a single number; got an array of shape {array.shape}.")
    return float(array)


def check_flag(value: Any, name: str, *, optional: bool = False) -> None:
    """Refuse all but True, False and, if `optional`, None: 0 or "no" may mean the opposite."""
    if not (isinstance(value, bool | np.bool_) or (optional and value is None)):
        choices = "True, False or None" if optional else "True or False"
        raise TypeError(f"{name} must be {choices}, not {value!r}.")


def check_scales(scales: Any, *, may_coincide: bool = False) -> tuple[float, float]:
    """Return the two ends of a range of radii, or explain why `scales` is none."""
    radii = within("scales", scales, at_least=0, at_most=np.inf)
    if radii.shape != (2,) or radii[0] > radii[1] or (radii[0] == radii[1] and not may_coincide):
        raise ValueError(f"scales must be two increasing radii (r_min, r_max), not {scales!r}.")
    return float(radii[0]), float(radii[1])


def check_seed(random_state: Any) -> np.random.Generator:
    """Return the generator that `random_state` stands for, or explain why there is none."""
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise type(error)(
            "random_state must be a whole number from 0 up, a numpy.random.Generator or None, "
            f"not {random_state!r}."
        ) from None


def within(
    name: str,
    value: ArrayLike,
    *,
    above: float = -np.inf,
    below: float = np.inf,
    at_least: float | None = None,
    at_most: float | None = None,
) -> Floats:
    """Return ``value`` as floats, or say which entry is out of range; by default, not finite.

    Examples
    --------
    >>> within("p", [0.5, 2], above=0, at_most=1)
    Traceback (most recent call last):
    ValueError: p must lie in (0, 1]; got 2.
    """
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a real number or an array of them; got {value!r}.")
    array = array.astype(float)
    good = array > above if at_least is None else array >= at_least
    good &= array < below if at_most is None else array <= at_most
    if not good.all():
        low = f"({above:g}" if at_least is None else f"[{at_least:g}"
        high = f"{below:g})" if at_most is None else f"{at_most:g}]"
        raise ValueError(f"{name} must lie in {low}, {high}; got {array[~good][0]:g}.")
    return array


def plain(array: Floats) -> Floats:
    """Turn a 0-d array into a Python float, so that a number in gives a number out."""
    return array if array.ndim else array.item()  # type: ignore[return-value]
