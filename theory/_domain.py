"""One check that a numeric parameter lies in a formula's domain."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def within(
    name: str,
    value: ArrayLike,
    *,
    above: float = -np.inf,
    below: float = np.inf,
    at_least: float | None = None,
    at_most: float | None = None,
) -> NDArray[np.float64]:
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
