"""Neural networks for breast-cancer data, as scikit-learn estimators.

Research software, not a medical device.
"""

import lazy_loader

__version__ = "0.1.0"

# The names in `__init__.pyi` load on first use, so that each part pays for itself.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
