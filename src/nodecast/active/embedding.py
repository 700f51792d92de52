"""A random-projection embedding of the nodes, made without labels.

Gaussian vectors are averaged along the edges, so nodes of one community end up pointing the same way. The
principal components of any features, smoothed over the graph, stand beside them (as in FeatProp: Wu et al. 2019).
"""

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.progress import progress
from nodecast.core.streams import stream
from nodecast.core.threads import over_range
from nodecast.diffusion.operator import LocalOperator
from nodecast.diffusion.spmm import padded_zeros
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes
from nodecast.methods.auto.inputs import Inputs

_ROUNDS, _STEPS = 4, 4  # of averaging; directions are centred and scaled after each round
_DIMENSIONS = 64
_FEWEST_DIMENSIONS = 16
_WORK = 200_000_000  # entries times dimensions, beyond which a graph gets fewer dimensions
_LAZINESS = np.float32(0.2)  # the weight of a lazy walk's self-loop, without which bipartite graphs would oscillate
_COMPONENTS = 16
_FEATURE_SHARE = 0.7  # of a cosine, at a node with edges
_SMALL_COMPONENT = 10
_SAMPLE = 20_000  # rows from which the principal axes are estimated


class Embedding:
    def __init__(self, graph: Adjacency, seed: int, attributes: Attributes) -> None:
        network, n = LocalOperator(graph), graph.n_nodes
        lines = _WORK // (_FEWEST_DIMENSIONS * max(len(graph.indices), n, 1))
        width = min(max(lines, 1) * _FEWEST_DIMENSIONS, _DIMENSIONS)
        own, other = padded_zeros(n, width, np.float32), padded_zeros(n, width, np.float32)
        np.random.default_rng(stream(seed)).standard_normal(dtype=np.float32, out=own)
        with progress("Embedding the graph", _ROUNDS) as advance:
            for _ in range(_ROUNDS):
                for _ in range(_STEPS):
                    network.average(own, other)
                    _mix(own, other)
                _normalise(own)
                advance(1)
        features = _feature_directions(graph, attributes)
        self.has_features = features is not None
        if features is not None:
            share = np.where(network.neighbours > 0, _FEATURE_SHARE, 1).astype(np.float32)[:, None]
            own = np.hstack([own * np.sqrt(1 - share), features * np.sqrt(share)])
            other = np.empty_like(own)
        self.direction: Array = own
        self.neighbours = network.neighbours
        self.component = graph.component
        network.average(own, other)
        network.average(other, around := np.empty_like(other))
        # Near 1 amid one community, and less between several or on few edges.
        self.typicality: Floats = _lengths(around) * self.neighbours / (self.neighbours + 1)
        if self.has_features:  # a small component agrees with itself, which says little about the nodes beyond it
            sizes = np.bincount(self.component)[self.component]
            self.typicality *= sizes / (sizes + _SMALL_COMPONENT)

    def similarity(self, rows: Ints, columns: Ints, sharpness: float) -> Array:
        """From 1 for nodes that point the same way, down to 0 for those that neither edges nor features connect."""
        alike = np.exp(sharpness * (self.direction[rows] @ self.direction[columns].T - 1))
        return alike if self.has_features else alike * (self.component[rows, None] == self.component[columns])


def _feature_directions(graph: Adjacency, attributes: Attributes) -> Array | None:
    if attributes.features is None or (inputs := Inputs.of(graph, attributes)).features is None:
        return None
    sample = inputs.smoothed[:: 1 + graph.n_nodes // _SAMPLE]
    sample = sample - sample.mean(axis=0)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -_COMPONENTS:]
    own = np.ascontiguousarray(inputs.smoothed @ np.ascontiguousarray(axes))
    _normalise(own)
    own += inputs.average(own)
    _normalise(own)
    return own


def _mix(own: Array, other: Array) -> None:
    def mix(start: int, stop: int) -> None:
        own[start:stop] *= _LAZINESS
        own[start:stop] += other[start:stop]

    over_range(mix, len(own), own.shape[1])


def _normalise(rows: Array) -> None:
    rows -= np.einsum("nd->d", rows) / max(len(rows), 1)
    rows /= np.maximum(_lengths(rows), 1e-15)[:, None]


def _lengths(rows: Array) -> Array:
    return np.sqrt(np.einsum("nd,nd->n", rows, rows))
