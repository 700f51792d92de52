"""The zero-temperature limit, in which only the minimum cuts count (Herbster, Pasteris and Ghosh 2015).

Nodes that agree in every minimum cut form a block, and a maximum flow orders the blocks (Picard and Queyranne 1980).
The minimum cuts are the ways to sign the blocks so that the sign never rises along the flow.
"""

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints, Offsets
from nodecast.core.grouping import group
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import from_edges
from nodecast.graph.subgraphs import induced
from nodecast.ising.arbitrary_precision import MOST_WORK, STRONGEST, decimal_marginals
from nodecast.ising.clamp import Clamped
from nodecast.ising.planning import schedule, too_wide
from nodecast.ising.variable_elimination import VariableElimination
from nodecast.laplacian.flow import max_flow

_FORBIDDEN = 1e30  # a cost that no count of cuts makes up for
_FROZEN = 1e8  # a coupling at which cuts that differ by a millionth of an edge are told apart


class MinimumCuts:
    """All minimum cuts between the `nodes` with the sign +1 and those with -1."""

    def __init__(self, graph: Adjacency, nodes: Ints, signs: Array) -> None:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        flow = max_flow(graph, nodes[signs > 0], nodes[signs < 0])
        self._side, self._open = flow.side, flow.side == 0
        number, rows = np.cumsum(self._open, dtype=np.int32) - 1, graph.rows()
        arcs = flow.residual & self._open[rows] & self._open[graph.indices]
        tail, head, count = number[rows[arcs]], number[graph.indices[arcs]], int(self._open.sum())
        residual = csr_array((np.ones(len(tail)), (tail, head)), shape=(count, count))
        self._n_blocks, self._block = connected_components(residual, connection="strong")
        between = self._block[tail] != self._block[head]
        # The residual arc of a saturated edge leads against the flow.
        self._upper, self._lower = self._block[head[between]], self._block[tail[between]]

    def longest_path_margins(self) -> Floats:
        """From 1 to -1, as the longest path along the flow to a node outgrows the longest one from it."""
        before, after = self._longest(self._upper, self._lower), self._longest(self._lower, self._upper)
        margins = self._side.astype(float)
        margins[self._open] = ((after - before) / (after + before))[self._block]
        return margins

    def log_odds(self, exact: bool) -> Floats:
        """ln of the cuts that give a node +1 over those that give it -1. NaN where counting them costs too much."""
        upper, lower, count = self._upper, self._lower, self._n_blocks
        graph = from_edges(count, Edges(upper, lower, np.ones(len(upper))))
        keep, counted, plan = schedule(graph, 2)
        if exact and not keep.all():
            advice = "These nodes are the blocks that minimum cuts move. The method longest-path needs no count."
            raise too_wide(induced(graph, ~keep), 2, advice)
        blocks = np.flatnonzero(keep)
        with_flow = np.isin(blocks[counted.rows()] * count + blocks[counted.indices], upper * np.int64(count) + lower)
        costs = np.where(with_flow, _FORBIDDEN, 0.0), np.where(with_flow, 0.0, _FORBIDDEN)
        logs = VariableElimination(counted, plan, np.zeros((len(blocks), 2)), *costs).log_marginals()
        by_block, odds = np.full(count, np.nan), np.where(self._side > 0, np.inf, -np.inf)
        by_block[keep] = logs[:, 1] - logs[:, 0]
        odds[self._open] = by_block[self._block]
        return odds

    def _longest(self, tail: Ints, head: Ints) -> Ints:
        """The edges of the longest path into each block, with the one from the labels."""
        lengths, waiting = np.ones(self._n_blocks, np.int32), np.bincount(head, minlength=self._n_blocks)
        _longest_paths(*group(tail, self._n_blocks), head, waiting, np.empty_like(lengths), lengths)
        return lengths


def multiway_shares(model: Clamped, wanted: Bools) -> tuple[Bools, Floats]:
    """For any number of classes, in the small parts that hold a wanted node: those nodes, and their shares of cuts."""
    beta = min(_FROZEN / model.weight_range[0], STRONGEST / model.degree.sum())
    done, shares = decimal_marginals(model, wanted, beta, 40, MOST_WORK)
    return done, shares.astype(float)


@kernel(allocates=False)
def _longest_paths(starts: Offsets, arcs: Ints, head: Ints, waiting: Offsets, ready: Ints, lengths: Ints) -> None:
    count = 0
    for block in range(len(lengths)):
        if waiting[block] == 0:
            ready[count], count = block, count + 1
    for done in range(len(lengths)):
        block = ready[done]
        for arc in arcs[starts[block] : starts[block + 1]]:
            lengths[head[arc]] = max(lengths[head[arc]], lengths[block] + 1)
            waiting[head[arc]] -= 1
            if waiting[head[arc]] == 0:
                ready[count], count = head[arc], count + 1
