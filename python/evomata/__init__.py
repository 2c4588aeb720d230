"""Evomata evolves small, readable state machines, from a goal or from examples."""

import lazy_loader

from evomata._core import VERSION as __version__  # noqa: N811

# Each name in __init__.pyi is imported on first use, so that a program pays only for what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ += ["__version__"]
