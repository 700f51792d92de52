"""Look up and set the weights of pairs of nodes in an adjacency matrix."""

import numpy as np

from nodecast.core.arrays import Bools, Floats, Offsets
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import HEAVIEST
from nodecast.graph.edge_list import EdgeList


def pair_keys(edges: Edges | EdgeList) -> Offsets:
    """An integer for each ordered pair, which sorts as the pairs do."""
    return edges.source.astype(np.int64) << 32 | edges.target


def unordered_keys(rows: EdgeList) -> Offsets:
    """The `pair_keys` of rows, low end first."""
    return np.minimum(rows.source, rows.target).astype(np.int64) << 32 | np.maximum(rows.source, rows.target)


def last_of_each_pair(edges: Edges) -> Edges:
    """Each pair once, low end first, with its last weight. Loops are dropped."""
    edges = Edges(np.minimum(edges.source, edges.target), np.maximum(edges.source, edges.target), edges.weight)
    last = len(edges.weight) - 1 - np.unique(pair_keys(edges)[::-1], return_index=True)[1]
    return edges.take(last[edges.source[last] != edges.target[last]])


def checked_sum(first: Floats, second: Floats) -> Floats:
    total = first + second
    if total.max(initial=0) > HEAVIEST:
        raise InputError(f"An edge would weigh {total.max():g}, and the limit is {HEAVIEST:g}.")
    return total


def weights_in(graph: Adjacency, edges: Edges) -> Floats:
    """The weight in `graph` of each pair, or 0. A pair may name nodes beyond the last."""
    places, found = _places(graph, edges)
    weights = np.zeros(len(places))
    weights[found] = graph.weights[places[found]]
    return weights


def reweighted(graph: Adjacency, n: int, edges: Edges) -> Adjacency:
    """`graph` on `n` nodes, with the weights of these distinct edges set. A weight of 0 removes an edge."""
    both = Edges.joined([edges, Edges(edges.target, edges.source, edges.weight)])
    both = both.take(np.argsort(pair_keys(both)))
    places, found = _places(graph, both)
    kept = both.weight > 0
    gone, slots = places[found], (places - np.cumsum(found) + found)[kept]
    indices = np.insert(np.delete(graph.indices, gone), slots, both.target[kept])
    weights = np.insert(np.delete(graph.weights, gone), slots, both.weight[kept])
    counts = np.pad(np.diff(graph.indptr), (0, n - graph.n_nodes))
    counts += np.bincount(both.source[kept], minlength=n) - np.bincount(both.source[found], minlength=n)
    return Adjacency(np.concatenate([[0], np.cumsum(counts)]), indices, weights)


def _places(graph: Adjacency, edges: Edges) -> tuple[Offsets, Bools]:
    """Where these entries stand or belong among a graph's, and which of them are there: a binary search of each row."""
    low, end = (graph.indptr[np.minimum(edges.source + step, graph.n_nodes)] for step in (0, 1))
    high = end.copy()
    while len(searching := np.flatnonzero(low < high)):
        middle = (low[searching] + high[searching]) // 2
        before = graph.indices[middle] < edges.target[searching]
        low[searching[before]], high[searching[~before]] = middle[before] + 1, middle[~before]
    found = low < end
    found[found] = graph.indices[low[found]] == edges.target[found]
    return low, found
