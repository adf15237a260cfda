"""The limits of float64."""

import numpy as np

ROUNDING = 64 * np.finfo(float).eps  # an eigenvalue under this share of the largest is zero
TINY = np.finfo(float).tiny
