"""A fitted model for other runtimes."""

import lazy_loader

# The names in `__init__.pyi` load on first use, so that no export needs another.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
