"""The Ising model of a graph's labellings, P(u) = exp(-beta cut(u)) / Z, and the Potts model for more classes.

The cut is the weight of the edges whose ends disagree. Each function is exact, or raises `WorkLimitError`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
