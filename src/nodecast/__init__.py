"""Predict the labels of a graph's nodes from the few that are known, in batch or online."""

# Needed later, when it could no longer be imported if the main thread had ended.
import concurrent.futures.thread  # noqa: F401

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi and load on first use, so that `nodecast --help` does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
