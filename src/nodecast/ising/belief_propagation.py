"""Loopy belief propagation, in sweeps outwards from the labels."""

import math

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.graph.adjacency import Adjacency

TOLERANCE = 1e-6
_RANGE = 650.0  # e to minus this is a float
MAX_COUPLING = 200.0  # couplings are clipped to this, so that no message is zero
_BLOCK = 1 << 18  # nodes between looks at Ctrl-C


class BeliefPropagation:
    """An edge holds only its latest message: sweeps keep to one order, so that is the one which is read next."""

    def __init__(self, graph: Adjacency, order: Ints, n_classes: int) -> None:
        n = graph.n_nodes
        self._order, self._step = order, np.empty(n, np.int32)
        self._step[order] = np.arange(n)
        self._starts = np.concatenate([[0], np.cumsum(np.diff(graph.indptr)[order])])
        self._edge, self._weight = np.empty(2 * graph.n_edges, np.int32), np.empty(2 * graph.n_edges)
        _number_edges(*graph.arrays, order, self._step, self._starts[:-1].copy(), self._edge, self._weight)
        self._messages = np.empty((graph.n_edges, n_classes))
        self._degree = graph.degree[order]

    def run(self, beta: float, fields: Floats, sweeps: int, tolerance: float = TOLERANCE) -> tuple[Floats, float]:
        """From uniform messages: each node's probabilities, and the most that one changed in the last sweep."""
        (n, n_classes), fields = fields.shape, fields[self._order]
        fields -= fields.max(axis=1, keepdims=True)
        in_logs = beta * self._degree - fields.min(axis=1) > _RANGE
        np.exp(fields, out=fields, where=~in_logs[:, None])
        self._messages[:], beliefs = 1, np.zeros_like(fields)
        min_message = np.exp(-np.minimum(beta * self._weight, MAX_COUPLING))
        arrays = (
            self._starts,
            self._edge,
            min_message,
            in_logs,
            fields,
            self._messages,
            beliefs,
            np.empty((2, n_classes)),
        )
        for _ in range(sweeps):
            change = max(_sweep(*arrays, start, min(start + _BLOCK, n)) for start in range(0, n, _BLOCK))
            if change < tolerance:
                break
        return beliefs[self._step], change


@kernel(allocates=False)
def _number_edges(
    indptr: Offsets, indices: Ints, weights: Floats, order: Ints, step: Ints, free: Offsets, edge: Ints, weight: Floats
) -> None:
    count = 0
    for now in range(len(order)):
        for entry in range(indptr[order[now]], indptr[order[now] + 1]):
            other = step[indices[entry]]
            if other > now:
                edge[free[now]] = edge[free[other]] = count
                weight[free[now]] = weight[free[other]] = weights[entry]
                free[now] += 1
                free[other] += 1
                count += 1


@kernel(allocates=False, fastmath=True)
def _sweep(
    starts: Offsets,
    edge: Ints,
    min_message: Floats,
    in_logs: Bools,
    fields: Floats,
    messages: Floats,
    beliefs: Floats,
    scratch: Floats,
    start: int,
    stop: int,
) -> float:
    """`min_message` is e to minus each entry's coupling: the least that its message can be.

    At a node `in_logs` a product of messages could underflow, so its field is a logarithm, and they add to it.
    """
    classes, product, logs, change = fields.shape[1], scratch[0], scratch[1], 0.0
    for node in range(start, stop):
        least, total = 1.0, 0.0
        for code in range(classes):
            product[code], logs[code] = 1.0 if in_logs[node] else fields[node, code], fields[node, code]
        for entry in range(starts[node], starts[node + 1]):
            soon = edge[min(entry + 16, len(edge) - 1)] * classes
            prefetch(messages, soon)
            prefetch(messages, soon + classes - 1)
            message = messages[edge[entry]]
            for code in range(classes):
                product[code] *= message[code]
            least *= min_message[entry]
            if in_logs[node] and (least < 1e-200 or entry == starts[node + 1] - 1):
                least = 1.0
                for code in range(classes):
                    logs[code], product[code] = logs[code] + math.log(product[code]), 1.0
        if in_logs[node]:
            top = -np.inf
            for code in range(classes):
                top = max(top, logs[code])
            for code in range(classes):
                product[code] = math.exp(logs[code] - top)
        for code in range(classes):
            total += product[code]
        for code in range(classes):
            product[code] /= total
            change, beliefs[node, code] = max(change, abs(product[code] - beliefs[node, code])), product[code]
        for entry in range(starts[node], starts[node + 1]):
            message, floor, total = messages[edge[entry]], min_message[entry], 0.0
            for code in range(classes):
                message[code] = product[code] / message[code]
                total += message[code]
            gain = (1 - floor) / total
            for code in range(classes):
                message[code] = floor + gain * message[code]
    return change
