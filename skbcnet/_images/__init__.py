"""Mammograms: reading files, geometry, measures and the estimators on them."""

import lazy_loader

# The names in `__init__.pyi` load on first use, so that tables need no OpenCV.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
