"""What `auto` knows of a graph before any label, and the ways in which it moves class evidence along the edges.

Evidence is float32 with a row per class and a column per node, which suits NumPy. Only the product has it the other
way round, so that a node's classes share a cache line.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.core.kernel import kernel
from nodecast.core.threads import GRAIN, in_parallel
from nodecast.diffusion.operator import Operator
from nodecast.diffusion.spmm import padded_zeros

R = TypeVar("R")

_WIDEST = 20.0  # log degrees are cut off this far from their mean, so that float32 holds their powers
_TYPICAL_NEIGHBOURS = 7
_MOMENTUM = np.float32(0.7)


class Terrain:
    """Arrays with an entry for each node, none of which depends on the scale of the weights."""

    def __init__(self, network: Operator, n_classes: int) -> None:
        self.network, self.n_nodes, self.n_classes = network, len(network.degree), n_classes
        linked = network.neighbours > 0
        self.log_degree = log_degrees(network.degree)
        self.size = standardised(self.log_degree, linked)
        self.log_neighbours = np.log(np.maximum(network.neighbours, 1) / _TYPICAL_NEIGHBOURS, dtype=np.float32)
        company = np.empty(self.n_nodes, np.float32)
        network.average(self.log_degree[:, None], company[:, None])
        self.company = standardised(company - self.size * np.mean(company * self.size), linked)
        """How large the neighbours are, beyond what the node's own size suggests."""
        self._rows = padded_zeros(self.n_nodes, n_classes, np.float32)
        self._spare = padded_zeros(self.n_nodes, n_classes, np.float32)

    def empty(self) -> Array:
        return np.empty((self.n_classes, self.n_nodes), np.float32)

    def blocks(self, work: Callable[[slice], R]) -> list[R]:
        """`work` on each block of the nodes, on threads. A block's temporaries fit in the cache."""
        count = 1 + self.n_nodes * self.n_classes // GRAIN
        count += count % 2 * (count > 1)
        blocks = [slice(at * self.n_nodes // count, (at + 1) * self.n_nodes // count) for at in range(count)]
        return in_parallel(work, blocks)

    def poll(self, beliefs: Array, code: Ints, voice: Array, out: Array) -> Array:
        """Each node's mean of its neighbours' beliefs, weighted by edge and voice. Labelled nodes say their label."""
        self.blocks(lambda block: _speak(beliefs, code, voice, self._rows, block.start, block.stop))
        self.network.average(self._rows, self._spare)
        return self._by_class(self._spare, out, as_shares=True)

    def diffuse(self, nodes: Ints, codes: Ints, values: Array, ends: Sequence[int]) -> Iterator[Array]:
        """Average `values` over neighbours, step after step, and yield the sum of the steps up to each of `ends`."""
        rows, spare, total = self._rows, self._spare, np.zeros(self._rows.shape, np.float32)
        self.blocks(lambda block: rows[block].fill(0))
        rows[nodes, codes] = values
        for step in range(1, ends[-1] + 1):
            self.network.average(rows, spare)
            rows, spare = spare, rows
            self._add(rows, total)
            if step in ends:
                yield self._by_class(total, self.empty())
                self.blocks(lambda block: total[block].fill(0))

    def settle(self, nodes: Ints, codes: Ints, steps: int) -> Array:
        """Start from each node's nearest label and relax towards the harmonic interpolation of the labels."""
        unit = np.eye(self.n_classes + 1, self._rows.shape[1], dtype=np.float32)
        unit[-1] = 0  # where no label reaches
        nearest, given = self.network.nearest(nodes, codes), unit[codes]
        rows, spare, earlier = self._rows, self._spare, padded_zeros(self.n_nodes, self.n_classes, np.float32)
        self.blocks(lambda block: unit.take(nearest[block], axis=0, out=rows[block], mode="wrap"))
        for step in range(steps):
            self.network.average(rows, spare)
            if step:
                self._overshoot(spare, earlier)
            spare[nodes] = given
            earlier, rows, spare = rows, spare, earlier
        self._add(earlier, rows)  # one step alone would show stripes on a bipartite graph
        self.blocks(lambda block: np.maximum(rows[block], 0, out=rows[block]))
        return self._by_class(rows, self.empty(), as_shares=True)

    def _add(self, rows: Array, total: Array) -> None:
        self.blocks(lambda block: np.add(total[block], rows[block], out=total[block]))

    def _overshoot(self, rows: Array, earlier: Array) -> None:
        self.blocks(lambda block: _overshoot(rows[block].ravel(), earlier[block].ravel()))

    def _by_class(self, rows: Array, out: Array, as_shares: bool = False) -> Array:
        self.blocks(lambda block: _listen(rows, as_shares, out, block.start, block.stop))
        return out


def log_degrees(degree: Floats) -> Array:
    """Relative to their mean, and 0 at isolated nodes."""
    linked = degree > 0
    logs = np.log(degree, where=linked, out=np.zeros(len(degree)))
    logs -= logs.sum() / max(linked.sum(), 1)
    return (logs.clip(-_WIDEST, _WIDEST) * linked).astype(np.float32)


def standardised(values: Array, linked: Bools) -> Array:
    """Over the nodes that have an edge. Values that hardly differ stay near 0."""
    count = np.float32(max(linked.sum(), 1))
    centred = (values - (values * linked).sum() / count) * linked
    return centred / (np.sqrt(np.square(centred).sum() / count) + np.float32(0.05))


@kernel(allocates=False, fastmath=True)
def _overshoot(rows: Array, earlier: Array) -> None:
    for entry in range(len(rows)):
        rows[entry] += _MOMENTUM * (rows[entry] - earlier[entry])


@kernel(allocates=False, fastmath=True)
def _speak(beliefs: Array, code: Ints, voice: Array, rows: Array, start: int, stop: int) -> None:
    for node in range(np.uint64(start), np.uint64(stop)):
        loudness = voice[node] if code[node] < 0 else np.float32(0)
        for label in range(np.uint64(len(beliefs))):
            rows[node, label] = loudness * beliefs[label, node]
        if code[node] >= 0:
            rows[node, code[node]] = voice[node]


@kernel(allocates=False, fastmath=True)
def _listen(rows: Array, as_shares: bool, out: Array, start: int, stop: int) -> None:
    for node in range(np.uint64(start), np.uint64(stop)):
        total = np.float32(0)
        for label in range(np.uint64(len(out) * as_shares)):
            total += rows[node, label]
        scale = np.float32(1) / total if total > np.float32(1e-30) else np.float32(1)
        for label in range(np.uint64(len(out))):
            out[label, node] = scale * rows[node, label]
