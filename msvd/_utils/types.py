"""The array types that signatures share."""

from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from dask.array import Array as DaskArray
    from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.float64]
Reals: TypeAlias = Floats | Any  # an array, or one number where every argument was one
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = int | np.random.Generator | None
# A checked (n, D) table of real numbers. A memory map is a numpy array, and `MappedRows` is read
# like one.
Points: TypeAlias = Union[NDArray[Any], "csr_array", "DaskArray"]
