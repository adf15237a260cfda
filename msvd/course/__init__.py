"""What only the notebooks use: figures, checks of exercises, and the rules' inner steps.

Names load on first use, so a notebook waits only for the libraries that it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
