"""Which labels weighed most in one of `auto`'s predictions."""

import numpy as np

from nodecast.base.task import Task
from nodecast.core.arrays import Floats
from nodecast.diffusion.operator import LocalNetwork
from nodecast.methods.auto.evidence import BANDS
from nodecast.trees.shortest_paths import shortest_paths

_FADING = 0.8  # what is left of a walk's weight after each step


def influence(task: Task, pull: Floats, node: int, code: int) -> Floats:
    """For each labelled node, how much it speaks for the class `code` at `node`.

    Evidence travels by random walks, so a label of that class weighs what its walks bring to the node. A neighbour
    of another class weighs in where the two classes tend to be adjacent.
    """
    network, graph = LocalNetwork(task.graph), task.graph
    column, spare = np.zeros((2, graph.n_nodes, 1), np.float32)
    column[node] = 1  # averaged, it becomes each node's chance of walking here
    weight = np.zeros(len(task.nodes))
    for step in range(max(end for end, _ in BANDS.values())):
        network.average(column, spare)
        column, spare = spare, column
        weight += _FADING**step * column[task.nodes, 0] * (task.codes == code)
        if step == 0:
            weight += column[task.nodes, 0] * np.maximum(pull[code, task.codes], 0)
    if not weight.any():  # beyond the walks' reach, the nearest label of the class
        members = np.flatnonzero(task.codes == code).astype(np.int32)
        weight[shortest_paths(graph, task.nodes[members], members).tag[node]] = 1
    return weight
