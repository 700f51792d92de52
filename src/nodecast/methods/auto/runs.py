"""Cross-validation in lockstep: each fold is a run, and one product with the adjacency matrix serves them all.

Arrays over the nodes are float32 [node, run, class]. The last run gives the answer. Classes beyond those of the
labels are padding, so that a node's row fills whole cache lines.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import TypeVar

import numpy as np

from nodecast.core.arrays import Array, Bools, Ints
from nodecast.core.simd import aligned_zeros
from nodecast.core.threads import in_parallel
from nodecast.diffusion.spmm import padded_zeros
from nodecast.methods.auto.glm import Family
from nodecast.methods.auto.structure import Structure

R = TypeVar("R")
Rows = slice | Array
Term = Callable[[Rows], Array]  # one piece of evidence at some nodes, broadcastable to [node, run, class]
Terms = dict[str, Term]

RULED_OUT = np.float32(-1e4)  # the offset of a class that a node cannot have
_BLOCK = 80_000  # entries whose temporaries fit in the cache
_CACHED_NODES = 50_000  # up to which padding costs more than it saves
_SAMPLE = 20_000  # nodes on which a statistic of all is estimated
_PSEUDOCOUNT = 10  # labels, shared among the classes, beside one for each


class Runs:
    """The labels, and which of them each run may see."""

    def __init__(
        self,
        structure: Structure,
        family: Family,
        nodes: Ints,
        targets: Array,
        held_out_in: Ints,
        n_runs: int,
        component: Ints,
        among: Bools | None = None,
    ) -> None:
        """`held_out_in` has a run or -1 for each label. A node takes only classes that are given in its `component`.

        `among` marks, in the graph's order, the kind of node that the labels stand for, if that is not every node.
        """
        self.structure, self.family, self.nodes, self.component = structure, family, nodes, component
        self.n_classes, self.held_out_in = targets.shape[1], held_out_in
        padded = padded_zeros(1, n_runs * self.n_classes, np.float32).shape[1]
        pads = structure.n_nodes > _CACHED_NODES and padded % n_runs == 0
        self.shape = structure.n_nodes, n_runs, padded // n_runs if pads else self.n_classes
        self.targets = np.pad(targets.astype(np.float32), ((0, 0), (0, self.shape[2] - self.n_classes)))
        self.held = np.flatnonzero(held_out_in >= 0)
        self.representative = 1.0  # how far the labels are a random sample, from 0 to 1
        self.train_on(held_out_in[:, None] != np.arange(n_runs))
        labelled = np.zeros(component.max() + 1, bool)
        labelled[component[nodes]] = True
        self.reached = labelled[component]
        place = structure.place  # the sample must not depend on it
        reached = self.reached if place is None else self.reached[place]
        reached = np.flatnonzero(reached if among is None else reached & among)
        reached = reached if place is None else place[reached]
        self.sample = reached[:: 1 + len(reached) // _SAMPLE]

    def train_on(self, trains: Array) -> None:
        """Let each run (column) see these labels (rows) from now on."""
        self.trains = trains
        self.given = trains[:, :, None] * self.targets[:, None]
        self.counts = self.given.sum(axis=0)
        self._offset = np.full((self.component.max() + 1, *self.shape[1:]), RULED_OUT)
        label, run, code = np.nonzero(trains[:, :, None] & self.family.support(self.targets)[:, None])
        self._offset[self.component[self.nodes[label]], run, code] = 0

    @property
    def shares(self) -> Array:
        """[run, class]. Counts are shares only in a random sample, so they are flattened as far as it is none."""
        padded = (np.maximum(self.counts, 0) + 1 + _PSEUDOCOUNT / self.n_classes) ** np.float32(self.representative)
        padded[:, self.n_classes :] = 1e-6
        return padded / padded.sum(axis=1, keepdims=True)

    def offset(self, rows: Rows) -> Array:
        """A term that is `RULED_OUT` for the classes that a node cannot have, and else 0."""
        return self._offset if len(self._offset) == 1 else self._offset[self.component[rows]]

    def zeros(self) -> Array:
        n, runs, classes = self.shape
        return aligned_zeros(n, runs * classes, np.float32).reshape(self.shape)

    def average(self, values: Array, out: Array, momentum: float = 0) -> Array:
        """Each node's weighted mean of its neighbours' values."""
        self.structure.operator.average(values.reshape(len(values), -1), out.reshape(len(out), -1), momentum)
        return out

    def clamp(self, values: Array, scale: Array | np.float32 | int = 1) -> Array:
        """Put the labels that each run sees in place of their nodes' values, times `scale`."""
        values[self.nodes] = np.where(self.trains[:, :, None], self.given * scale, values[self.nodes])
        return values

    def blocks(self, work: Callable[[slice], R]) -> list[R]:
        """`work` on each block of the nodes, on threads."""
        n, runs, classes = self.shape
        count = 1 + n * runs * classes // _BLOCK
        bounds = pairwise(at * n // count for at in range(count + 1))
        return in_parallel(work, [slice(*pair) for pair in bounds if pair[0] < pair[1]])

    def evaluated(self, term: Term, out: Array | None = None) -> Array:
        """The term at every node."""
        values = self.zeros() if out is None else out
        self.blocks(lambda rows: values.__setitem__(rows, term(rows)))
        return values

    def at(self, term: Term, nodes: Array, runs: Array | int) -> Array:
        """[node, class]: the term at each of `nodes`, in its run."""
        values = np.broadcast_to(term(nodes), (len(nodes), *self.shape[1:]))
        return values[np.arange(len(nodes)), runs]

    def combined(self, terms: Terms, weights: Mapping[str, float], offset: bool = True) -> Term:
        """The weighted sum of the terms, and the offset."""
        pairs = [(terms[name], np.float32(weight)) for name, weight in weights.items() if name in terms]

        def total(rows: Rows) -> Array:
            scores = np.empty((len(self.component[rows]), *self.shape[1:]), np.float32)
            scores[:] = self.offset(rows) if offset else 0
            for term, weight in pairs:
                scores += weight * term(rows)
            return scores

        return total


def constant(values: Array) -> Term:
    """The same [run, class] at every node."""
    return lambda rows: values


def per_node(values: Array) -> Array:
    return values[:, None, None]
