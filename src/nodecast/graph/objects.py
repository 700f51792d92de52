"""The nodes, edges and edge attributes of a NetworkX or igraph graph."""

from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Ints
from nodecast.core.errors import InputError
from nodecast.core.notes import warning
from nodecast.graph.edge_list import EdgeList, as_weights
from nodecast.graph.index import Index


class GraphObject(NamedTuple):
    nodes: Index
    ends: Ints  # two rows of positions
    directed: bool
    attributes: list[Any]  # the names of the edges' attributes
    values: Callable[[Any], list[Any]]  # of an attribute, with None for an edge that lacks it

    @classmethod
    def of(cls, graph: Any) -> "GraphObject":
        """The nodes of igraph are the vertices' `name`, or else their numbers."""
        if hasattr(graph, "get_edgelist"):
            nodes = graph.vs["name"] if graph.is_named() else range(graph.vcount())
            pairs, names, values = graph.get_edgelist(), graph.es.attributes(), graph.es.__getitem__
        else:
            nodes, edges = list(graph.nodes), list(graph.edges(data=True))
            position = {node: at for at, node in enumerate(nodes)}
            pairs = [(position[source], position[target]) for source, target, _ in edges]
            names = list(dict.fromkeys(name for _, _, data in edges for name in data))
            values = lambda name: [data.get(name) for _, _, data in edges]  # noqa: E731
        ends = np.ascontiguousarray(np.array(pairs, np.int32).reshape(-1, 2).T)
        return cls(Index.of(nodes), ends, graph.is_directed(), names, values)

    def rows(self, weight: str | None) -> EdgeList:
        """Without an attribute "weight", the default, the edges have no weights."""
        if weight not in (None, "weight", *self.attributes) and self.ends.size:
            raise InputError(f"No edge has the attribute {weight!r}. Pass weight=None for an unweighted graph.")
        weights = as_weights(self.values(weight)) if weight in self.attributes else None
        return EdgeList(self.ends[0], self.ends[1], weights, directed=(self.directed,))

    def unused(self, *used: Any) -> list[str]:
        """A note on the numeric attributes that are not `used`, if there are any."""
        others = (name for name in self.attributes if name not in used)
        numeric = [repr(name) for name in others if any(isinstance(value, Real) for value in self.values(name))]
        advice = "see weight= and edge_features= of read_graph"
        return [warning(f"edge attributes not used: {', '.join(numeric[:8])}; {advice}")] if numeric else []
