"""Synthetic clouds of known dimension: those of the papers, and a few more.

`random_manifold` and `random_mixture` draw a random shape, with its dimension.

Each other shape returns `n` points as an (n, D) array, and takes the keywords of `embed`.
Points are uniform in the shape's own volume. A seed fixes the points on the shape whatever `D`,
`sigma` and `rotate` are, and the rotation whatever `sigma` is.
"""

from msvd.datasets._embedding import embed
from msvd.datasets._mixtures import sphere_with_segment, spiral_with_plane, true_dimensions
from msvd.datasets._shapes import ball, circle, cube, helix, meyer_staircase, s_shape, sphere
from msvd.datasets._simulator.compose import random_manifold, random_mixture
from msvd.datasets._surfaces import ellipsoid, quadric_patch, torus

__all__ = [
    "ball",
    "circle",
    "cube",
    "ellipsoid",
    "embed",
    "helix",
    "meyer_staircase",
    "quadric_patch",
    "random_manifold",
    "random_mixture",
    "s_shape",
    "sphere",
    "sphere_with_segment",
    "spiral_with_plane",
    "torus",
    "true_dimensions",
]
