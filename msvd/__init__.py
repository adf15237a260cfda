"""The intrinsic dimension of noisy, high-dimensional point clouds, by multiscale SVD.

Names load on first use, as listed in ``__init__.pyi``, so an estimate never waits for matplotlib,
pandas, scikit-learn or sympy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

__version__ = "0.2.0"
