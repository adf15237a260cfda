"""Live pictures for notebooks. Each also shows as a static picture where no kernel runs."""

from msvd.explorers.cloud import explore
from msvd.explorers.frame import Explorer
from msvd.explorers.noise import random_matrix_lab
from msvd.explorers.shapes import curvature_lab, sphere_lab

__all__ = ["Explorer", "curvature_lab", "explore", "random_matrix_lab", "sphere_lab"]
