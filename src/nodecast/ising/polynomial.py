"""The Tutte polynomial, in exact integers, by a transfer-matrix sweep over the nodes.

It sums over the sets of edges. Those among the nodes swept so far join them into clusters, of which the rest of the
sweep needs to know only their edges to the nodes to come. Sets that agree in that are counted together, so a clique
has as few states as its size has partitions. A polynomial is one integer: its value at huge powers of two.
"""

import math
from collections import Counter, defaultdict

import numpy as np

from nodecast.core.errors import WorkLimitError
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import from_edges
from nodecast.graph.subgraphs import induced
from nodecast.ising.planning import sweep
from nodecast.trees.skeleton import two_edge_components

Polynomial = dict[tuple[int, int], int]
Cluster = tuple[int, ...]  # the far end of each of its edges to the nodes to come, sorted
State = tuple[Cluster, ...]  # sorted

MOST_WORK = 2e10  # bytes of integers added: about ten seconds
_STATE_WORK = 3000  # what handling a state costs beside its integer
_MOST_BYTES = 1e9  # held at once


def tutte_polynomial(graph: Adjacency) -> Polynomial:
    """The coefficient of each x^i y^j."""
    piece = two_edge_components(graph)
    source, target, _ = graph.edges()
    bridge = piece[source] != piece[target]
    on_cycles = from_edges(graph.n_nodes, Edges(source[~bridge], target[~bridge], np.ones((~bridge).sum())))
    graph = induced(on_cycles, np.diff(on_cycles.indptr) > 0)
    rank = graph.n_nodes - graph.n_components
    nullity = graph.n_edges - rank
    # No coefficient exceeds the number of spanning forests, in which each node but the roots chooses an edge.
    choices = (math.lgamma(graph.n_edges + 1) - math.lgamma(rank + 1) - math.lgamma(nullity + 1)) / math.log(2)
    size = int(min(choices, np.log2(np.diff(graph.indptr)).sum())) // 8 + 1
    length = size * (rank + 1) * (nullity + 1)
    if length * graph.n_nodes > MOST_WORK:
        raise _refusal(f"{graph.n_nodes:,} nodes and {graph.n_edges:,} edges lie on cycles")
    digits = _sweep(_later_neighbours(graph), size, nullity + 1, length).to_bytes(length, "little")
    coefficients = (int.from_bytes(digits[start : start + size], "little") for start in range(0, length, size))
    bridges = int(bridge.sum())
    return {
        (place // (nullity + 1) + bridges, place % (nullity + 1)): coefficient
        for place, coefficient in enumerate(coefficients)
        if coefficient
    }


def _sweep(later: list[Cluster], size: int, row: int, length: int) -> int:
    """The polynomial at y = 256^size and x = y^row."""
    y_shift, x_shift = 8 * size, 8 * size * row
    states: dict[State, int] = {(): 1}
    work = 0
    for node, ahead in enumerate(later):
        # The node's own cluster is kept apart while it takes in, or passes over, each cluster that has edges to it.
        layer = {(ahead, state): value for state, value in states.items()}
        states = defaultdict(int)
        while layer:
            work += len(layer) * (_STATE_WORK + length)
            if work > MOST_WORK or len(layer) * (_STATE_WORK / 10 + length) > _MOST_BYTES:
                raise _refusal(f"the sweep has width {sum(max(ends, default=0) >= node for ends in later[:node])}")
            following: dict[tuple[Cluster, State], int] = defaultdict(int)
            for (own, state), value in layer.items():
                if not state or state[0][0] != node:
                    if own:
                        states[tuple(sorted((*state, own)))] += value
                    else:  # a finished cluster counts x - 1, unless it is the last of its component
                        states[state] += (value << x_shift) - value if state else value
                    continue
                edges, others = state[0].count(node), state[1:]
                rest = state[0][edges:]
                joined = sum(value << y_shift * power for power in range(edges))
                following[tuple(sorted(own + rest)), others] += joined
                if rest:
                    following[own, tuple(sorted((*others, rest)))] += value
                else:
                    following[own, others] += (value << x_shift) - value
            layer = following
    return states[()]


def _later_neighbours(graph: Adjacency) -> list[Cluster]:
    """Number the nodes, a component at a time, so that few wait for a neighbour, and list each one's later ones."""
    neighbours = [row.tolist() for row in np.split(graph.indices, graph.indptr[1:-1])][: graph.n_nodes]
    waiting, step = [len(row) for row in neighbours], dict[int, int]()
    met = Counter[int]()  # the nodes to come that have a swept neighbour, and how many

    def growth(node: int) -> tuple[int, int]:
        freed = sum(waiting[other] == 1 for other in neighbours[node] if other in step)
        return (waiting[node] > 0) - freed, -met[node]

    for start in sweep(graph).tolist():
        if start not in step:
            met[start] = 0
        while met:
            node = min(met, key=growth)
            del met[node]
            step[node] = len(step)
            for other in neighbours[node]:
                waiting[other] -= 1
                if other not in step:
                    met[other] += 1
    return [tuple(sorted(step[other] for other in neighbours[node] if step[other] > step[node])) for node in step]


def _refusal(cause: str) -> WorkLimitError:
    return WorkLimitError(
        f"The Tutte polynomial of this graph costs too much: {cause}. log_partition and reliability reach further."
    )
