"""What `auto` knows of a graph's edges before any label: the propagation operator, and the nodes' degrees."""

from functools import cached_property

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.diffusion.operator import Operator

MOST_NODES = 50_000  # of a graph that counts as small
_COVERED = 64  # nodes
_WIDEST = 20.0  # log degrees are cut off this far from their mean, so that float32 holds their powers
_TYPICAL_NEIGHBOURS = 7


class Structure:
    """Float32 arrays with an entry for each node. None depends on the scale of the weights."""

    def __init__(self, operator: Operator, place: Ints | None = None) -> None:
        """Where the operator has its own order of the nodes, the graph's node i is its `place[i]`."""
        self.operator, self.place, self.n_nodes = operator, place, len(operator.degree)
        self.n_entries = int(operator.neighbours.sum())
        self.log_degree = log_degrees(operator.degree)
        self.log_neighbours = np.log(np.maximum(operator.neighbours, 1) / _TYPICAL_NEIGHBOURS, dtype=np.float32)

    @cached_property
    def degree(self) -> Array:
        """Relative to the geometric mean."""
        return np.exp(self.log_degree)

    @cached_property
    def is_fragmented(self) -> bool:
        """Whether nearly all edges lie in components so small that a few steps cover them."""
        component = self.operator.component
        if not component.any():
            return self.n_nodes <= _COVERED
        entries = np.bincount(component, self.operator.neighbours)
        return bool(entries[np.bincount(component) <= _COVERED].sum() >= 0.99 * self.n_entries)

    @cached_property
    def standard_degree(self) -> Array:
        return standardised(self.log_degree, self.operator.neighbours > 0)

    @cached_property
    def neighbour_degree(self) -> Array:
        """The neighbours' mean log degree, beyond what the node's own degree predicts; standardised."""
        mean, own = np.empty(self.n_nodes, np.float32), self.standard_degree
        self.operator.average(self.log_degree[:, None], mean[:, None])
        return standardised(mean - own * np.mean(mean * own), self.operator.neighbours > 0)


def log_degrees(degree: Floats) -> Array:
    """Relative to their mean, and 0 at isolated nodes."""
    linked = degree > 0
    logs = np.log(degree, where=linked, out=np.zeros(len(degree)))
    logs -= logs.sum() / max(linked.sum(), 1)
    return np.multiply(logs.clip(-_WIDEST, _WIDEST, out=logs), linked, dtype=np.float32)


def standardised(values: Array, linked: Bools) -> Array:
    """Over the nodes that have an edge. Values that hardly differ stay near 0."""
    count = np.float32(max(linked.sum(), 1))
    centred = values - (values * linked).sum() / count
    centred *= linked
    centred /= np.sqrt(np.square(centred).sum() / count) + np.float32(0.05)
    return centred
