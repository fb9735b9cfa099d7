"""The distributions of PRML chapter 2 and the Kalman smoother, in PRML's parameterisation.

Names load on first use (see ``__init__.pyi``), so importing the package costs almost nothing.
"""

import lazy_loader

from ._stored import serve_moved_modules
from ._stored import unpickle as unpickle

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

serve_moved_modules()
