"""The spine algorithm (Herbster, Lever and Pontil 2008)."""

import math
from dataclasses import dataclass

import numpy as np

from nodecast.base.own_trees import TreeFunction
from nodecast.core.arrays import Floats, Ints
from nodecast.methods.wta import WTA
from nodecast.trees.spanning import Kind


@dataclass(frozen=True)
class Spine(WTA):
    """Lay the nodes out in depth-first order, and copy the label that is fewest steps away.

    Parameters
    ----------
    trees : int, default 1
        The number of spines that vote.
    tree : str or callable, default "depth-first"
        A kind that `spanning_tree` knows, or your own ``function(graph, seed)`` that returns a spanning forest as a
        `Graph`.
    weighted : bool, default False
        Whether an edge's length on the line is the inverse of its weight, and not 1.

    References
    ----------
    Herbster, Lever and Pontil (2008). Online prediction on large diameter graphs.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.Spine()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "spine"
    variants = ("trees=5",)

    trees: int | None = 1
    tree: Kind | TreeFunction = "depth-first"
    weighted: bool = False

    def line_bound(self, lengths: Floats, code: Ints) -> float:
        """The lesser of WTA's bound and the paper's.

        Copying the nearest label halves the belief that each edge is cut by chance, at the truth's own rate.
        """
        joined = np.isfinite(lengths[1:])
        edges, cut, classes = int(joined.sum()), int((joined & (code[1:] != code[:-1])).sum()), len(np.unique(code))
        by_runs = super().line_bound(lengths, code)
        if self.weighted or not 0 < cut * classes < edges * (classes - 1):
            return by_runs
        bits = cut * math.log2(edges * (classes - 1) / cut) + (edges - cut) * math.log2(edges / (edges - cut))
        return min(by_runs, len(code) - edges + bits)
