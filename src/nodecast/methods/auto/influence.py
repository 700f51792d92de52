"""Which labels weighed most in one of `auto`'s predictions."""

import numpy as np

from nodecast.base.task import Task
from nodecast.core.arrays import Floats
from nodecast.diffusion.operator import LocalOperator
from nodecast.trees.shortest_paths import shortest_paths

_STEPS = 18
_FADING = 0.8  # what is left of a walk's weight after each step


def influence(task: Task, node: int, code: int) -> Floats:
    """For each labelled node, how much it speaks for the class `code` at `node`.

    Evidence travels by random walks, so a label of that class weighs what its walks bring to the node.
    """
    network, graph = LocalOperator(task.graph), task.graph
    column, spare = np.zeros((2, graph.n_nodes, 1), np.float32)
    column[node] = 1  # averaged, it becomes each node's chance of walking here
    weight = np.zeros(len(task.nodes))
    for step in range(_STEPS):
        network.average(column, spare)
        column, spare = spare, column
        weight += _FADING**step * column[task.nodes, 0] * (task.codes == code)
    if not weight.any():  # beyond the walks' reach, the nearest label of the class
        members = np.flatnonzero(task.codes == code).astype(np.int32)
        nearest = shortest_paths(graph, task.nodes[members], members).tag[node]
        weight[nearest] = nearest >= 0
    return weight
