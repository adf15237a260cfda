"""The mathematics of multiscale SVD: derivations, closed forms, random-matrix laws and bounds.

Results are written in these sympy symbols: `r`, the radius of the ball; `R`, that of a circle or
sphere; `k`, the dimension; `kappa` and `tau`, a curve's curvature and torsion; `kappa_i`, one
principal curvature of a hypersurface; `H`, the sum of those; and `P`, the sum of their squares.

Names load on first use, so the functions that work in floats never pay for importing sympy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
