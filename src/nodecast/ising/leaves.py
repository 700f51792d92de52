"""Sum-product on the trees that hang off a graph's 2-core: collect messages, then distribute them."""

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.graph.adjacency import Adjacency
from nodecast.ising.fields import add, send
from nodecast.trees.forest import Forest, empty_forest


def peel(graph: Adjacency) -> tuple[Forest, Bools]:
    """Remove leaves until none is left: the forest that they form, without its roots in `order`, and the 2-core."""
    forest, degree = empty_forest(graph.n_nodes), np.diff(graph.indptr)
    first = _peel(*graph.arrays, degree, *forest)
    return forest._replace(order=forest.order[first:]), degree > 0


@kernel(allocates=False)
def collect(parent: Ints, weight: Floats, order: Ints, beta: float, fields: Floats, message: Floats) -> None:
    """Add to each node's field those of the nodes below it. `message` is scratch."""
    for step in range(len(order) - 1, -1, -1):
        node = order[step]
        send(fields[node], beta * weight[node], message)
        add(fields[parent[node]], message, 1.0)


@kernel(allocates=False)
def distribute(parent: Ints, weight: Floats, order: Ints, beta: float, fields: Floats, scratch: Floats) -> None:
    """After `collect`, once the roots' fields are whole, complete the others. `scratch` has two rows."""
    above = scratch[1]
    for node in order:
        for column in range(len(above)):
            above[column] = fields[parent[node], column]
        reroot(above, fields[node], beta * weight[node], scratch[0])


@kernel(allocates=False)
def reroot(root: Floats, child: Floats, coupling: float, message: Floats) -> None:
    """Make a root's child the root: the one's field loses the other's message, and is sent the other way."""
    send(child, coupling, message)
    add(root, message, -1.0)
    send(root, coupling, message)
    add(child, message, 1.0)


@kernel(allocates=False)
def _peel(
    indptr: Offsets, indices: Ints, weights: Floats, degree: Offsets, parent: Ints, weight: Floats, order: Ints
) -> int:
    first = len(order)
    for start in range(len(order)):
        node = start
        while degree[node] == 1:
            entry = indptr[node]
            while degree[indices[entry]] == 0:
                entry += 1
            first -= 1
            parent[node], weight[node], order[first], degree[node] = indices[entry], weights[entry], node, 0
            node = indices[entry]
            degree[node] -= 1
    return first
