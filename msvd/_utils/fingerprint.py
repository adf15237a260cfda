"""A few numbers by which a result knows its cloud again."""

import numpy as np

from msvd._utils.types import Floats

N_KEPT = 64  # rows whose keys are kept
# Storing the rows in single precision moves a key by less than this share of its size.
KEY_PRECISION = 1e-6
KEY_TOLERANCE = 1e-5  # of the keys' spread: a cloud that moved by less is the same cloud


def fingerprint(keys: Floats) -> Floats:
    """The number of rows, then the keys of evenly spaced ones. A key is any projection of a row.

    Sort the keys first if the order of the rows is not to matter.
    """
    return np.append(len(keys), keys[np.linspace(0, len(keys) - 1, N_KEPT).astype(int)])


def same_cloud(first: Floats, second: Floats) -> bool:
    """Whether two fingerprints agree but for rounding.

    >>> keys = np.arange(100.0)
    >>> [same_cloud(fingerprint(keys), fingerprint(keys + shift)) for shift in (1e-9, 0.1)]
    [True, False]
    """
    with np.errstate(over="ignore", invalid="ignore"):  # an absurdly far row has a huge key
        spread = np.median(abs(first[1:] - np.median(first[1:])))
        close = np.allclose(first[1:], second[1:], KEY_PRECISION, KEY_TOLERANCE * spread)
    return bool(first[0] == second[0] and close)
