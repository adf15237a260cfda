"""The domain of each parameter of the papers. A letter means the same kind of thing throughout."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from msvd._utils.checks import within
from msvd._utils.types import Floats

COUNTS = frozenset({"n", "m", "k", "d", "D"})  # the numbers of points and of dimensions

DOMAINS: Mapping[str, Mapping[str, Any]] = {
    name: limits
    for names, limits in [
        (" ".join(COUNTS) + " v", {"at_least": 1}),
        ("t sigma kappa delta strength B C", {"at_least": 0}),
        (
            "r R M K L b c gap s_max lambda_min lambda_max a_norm a_max excess x_error y_error",
            {"above": 0},
        ),
        ("p epsilon q mass", {"above": 0, "below": 1}),
        ("x", {}),
    ]
    for name in names.split()
}


def checked(name: str, value: ArrayLike) -> Floats:
    """The value as floats, if it lies in the domain of the parameter with that name.

    Examples
    --------
    >>> checked("n", 2.5)
    Traceback (most recent call last):
    ValueError: n is a count, so it must be whole; got 2.5.
    """
    array = within(name, value, **DOMAINS[name])
    if name in COUNTS and (array % 1).any():
        raise ValueError(f"{name} is a count, so it must be whole; got {array[array % 1 > 0][0]}.")
    return array
