"""Cross-validation in lockstep: each fold is a run, and one product with the adjacency matrix serves them all.

Arrays over the nodes are float32 [node, run, class]. The last run gives the answer. Classes beyond those of the
labels are padding, so that a node's row fills whole cache lines.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import TypeVar

import numpy as np

from nodecast.core.arrays import Array, Bools, Ints
from nodecast.core.kernel import kernel
from nodecast.core.simd import aligned_empty, aligned_zeros
from nodecast.core.threads import in_parallel
from nodecast.diffusion.spmm import padded_zeros
from nodecast.methods.auto.glm import Categorical, Family
from nodecast.methods.auto.structure import Structure
from nodecast.methods.auto.terms import Outer, Rows, Scaled, Term, Terms, weighted_sum

R = TypeVar("R")

RULED_OUT = np.float32(-1e4)  # the offset of a class that a node cannot have
_BLOCK = 160_000  # entries whose temporaries fit in the cache
_SAMPLE, _PROBE = 20_000, 4000  # nodes from which a model of all is fitted, and from which a mean is estimated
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
        self.n_classes, self.is_classes = targets.shape[1], isinstance(family, Categorical)
        padded = padded_zeros(1, n_runs * self.n_classes, np.float32).shape[1]
        pads = structure.operator.is_scattered and padded % n_runs == 0
        self.shape = structure.n_nodes, n_runs, padded // n_runs if pads else self.n_classes
        self.targets = aligned_zeros(len(nodes), self.shape[2], np.float32)
        self.targets[:, : self.n_classes] = targets
        self.held_out_in, self.held = held_out_in, np.flatnonzero(held_out_in >= 0)
        self.representative = 1.0  # how far the labels are a random sample, from 0 to 1
        labelled = np.zeros(component.max() + 1, bool)
        labelled[component[nodes]] = True
        self.reached, self._n_components = labelled[component], len(labelled)
        self.train_on(held_out_in[:, None] != np.arange(n_runs))
        place = structure.place  # the sample must not depend on it
        reached = self.reached if place is None else self.reached[place]
        reached = np.flatnonzero(reached if among is None else reached & among)
        sample = thinned(reached, _SAMPLE)
        self.sample = sample if place is None else place[sample]
        self.probe = thinned(self.sample, _PROBE)

    def train_on(self, trains: Array) -> None:
        """Let each run (column) see these labels (rows) from now on."""
        self.trains = trains
        self.given = aligned_empty(trains.size, self.shape[2], np.float32).reshape(*trains.shape, self.shape[2])
        self.given[:] = self.targets[:, None]
        self.given[np.nonzero(~trains)] = 0
        self.counts = trains.T.astype(np.float32) @ self.targets
        self._offset = np.full((self._n_components, *self.shape[1:]), RULED_OUT)
        label, code = np.divmod(np.flatnonzero(self.family.support(self.targets)), self.shape[2])
        for run, seen in enumerate(trains[label].T):
            self._offset[self.component[self.nodes[label[seen]]], run, code[seen]] = 0

    @property
    def shares(self) -> Array:
        """[run, class]. Counts are shares only in a random sample, so they are flattened as far as it is none."""
        padded = (np.maximum(self.counts, 0) + 1 + _PSEUDOCOUNT / self.n_classes) ** np.float32(self.representative)
        padded[:, self.n_classes :] = 1e-6
        return padded / padded.sum(axis=1, keepdims=True)

    def offset(self, rows: Rows) -> Array:
        """A term that is `RULED_OUT` for the classes that a node cannot have, and else 0."""
        return self._offset if len(self._offset) == 1 else self._offset.take(self.component[rows], axis=0)

    def reaches(self, nodes: Array, runs: Array) -> Bools:
        """Whether each node's component has a label in its run."""
        return (self._offset[self.component[nodes], runs] == 0).any(axis=1)

    def empty(self) -> Array:
        return aligned_empty(self.shape[0], self.shape[1] * self.shape[2], np.float32).reshape(self.shape)

    def zeros(self) -> Array:
        return aligned_zeros(self.shape[0], self.shape[1] * self.shape[2], np.float32).reshape(self.shape)

    def average(self, values: Array, out: Array, momentum: float = 0) -> Array:
        """Each node's weighted mean of its neighbours' values."""
        self.structure.operator.average(values.reshape(len(values), -1), out.reshape(len(out), -1), momentum)
        return out

    def clamp(self, values: Array, by_label: Array | float = 1, by_class: Array | float = 1) -> Array:
        """Put the labels that each run sees in place of their nodes' values, times factors [label] and [run, class]."""
        factors = np.full(len(self.nodes), by_label, np.float32), np.full(self.shape[1:], by_class, np.float32)
        _clamp(values, self.nodes.astype(np.int32, copy=False), self.trains, self.targets, *factors)
        return values

    def decisions(self, values: Array) -> Array:
        """The last run's likeliest class at the probe."""
        return values.take(self.probe, axis=0)[:, -1].argmax(axis=1)

    def blocks(self, work: Callable[[slice], R]) -> list[R]:
        """`work` on each block of the nodes, on threads."""
        n, runs, classes = self.shape
        count = 1 + n * runs * classes // _BLOCK
        bounds = pairwise(at * n // count for at in range(count + 1))
        return in_parallel(work, [slice(*pair) for pair in bounds if pair[0] < pair[1]])

    def tiled(self, table: Array) -> Term:
        """The same [run, class] at every node, written out for a block: broadcasting along so short an axis is slow."""
        block = np.tile(table, (min(self.shape[0], 1 + _BLOCK // table.size), 1, 1))

        def term(rows: Rows) -> Array:
            count = len(range(self.shape[0])[rows] if isinstance(rows, slice) else rows)
            return block[:count] if count <= len(block) else table

        return term

    def evaluated(self, term: Term, out: Array | None = None) -> Array:
        """The term at every node."""
        values = self.empty() if out is None else out
        self.blocks(lambda rows: values.__setitem__(rows, term(rows)))
        return values

    def at(self, term: Term, nodes: Array, runs: Array | int) -> Array:
        """[node, class]: the term at each of `nodes`, in its run."""
        values = np.broadcast_to(term(nodes), (len(nodes), *self.shape[1:])).reshape(-1, self.shape[2])
        return values.take(np.arange(len(nodes)) * self.shape[1] + runs, axis=0)

    def combined(self, terms: Terms, weights: Mapping[str, float], offset: bool = True) -> Term:
        """The weighted sum of the terms, and the offset."""
        pairs = [(terms[name], weight) for name, weight in weights.items() if name in terms]
        if offset:
            pairs.append((Outer(self._offset[0]) if self._n_components == 1 else Scaled(self.offset), 1))
        return weighted_sum(pairs, self.shape)


def thinned(items: Array, most: int) -> Array:
    """One from each stretch of the items, always the same. A fixed stride could keep in step with the classes."""
    if len(items) <= most:
        return items
    return items[((np.arange(most) + np.random.default_rng(0).random(most)) * (len(items) / most)).astype(int)]


@kernel(allocates=False)
def _clamp(values: Array, nodes: Ints, trains: Bools, targets: Array, by_label: Array, by_class: Array) -> None:
    for label in range(len(nodes)):
        for run in range(trains.shape[1]):
            for code in range(np.uint64(targets.shape[1] * trains[label, run])):
                values[nodes[label], run, code] = targets[label, code] * by_label[label] * by_class[run, code]
