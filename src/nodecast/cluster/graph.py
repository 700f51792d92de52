"""The `Graph` of a result from a cluster: it has what is known of the nodes, and refuses what needs more."""

from collections.abc import Mapping
from typing import Any, NoReturn, cast

import numpy as np

from nodecast.cluster.operator import ClusterOperator
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index


def _refuse(what: str) -> NoReturn:
    raise InputError(f"This needs the graph's {what}, which stay on the cluster. Run it on one machine.")


class _RemoteAdjacency:
    def __init__(self, operator: ClusterOperator) -> None:
        self.n_nodes, self.n_edges = len(operator.degree), int(operator.neighbours.sum()) // 2
        self.degree, self.component, self.n_components = operator.degree, operator.component, operator.n_components

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        _refuse("edges")


def remote_adjacency(operator: ClusterOperator) -> Adjacency:
    return cast(Adjacency, _RemoteAdjacency(operator))


def nodes_only(index: Index, info: Mapping[str, Any]) -> Graph:
    """A graph without edges, for the readers of labels and features."""
    return Graph(Adjacency(np.zeros(len(index) + 1, np.int64), np.empty(0, np.int32), np.empty(0)), index, info)


class RemoteGraph(Graph):
    """Its rows and node features are only examples, which tell their types and columns."""

    def __init__(self, like: Graph, attributes: Attributes, **parts: Any) -> None:
        parts = {"edge_list": like.edge_list, "node_features": like.node_features} | parts
        super().__init__(like.adjacency, like.index, like.info, **parts)
        self.attributes = attributes

    @property
    def features(self) -> NoReturn:
        _refuse("features")
