"""The `Graph` of a result from a cluster: it has what is known of the nodes, and refuses what needs more."""

from typing import Any, NoReturn, cast

from nodecast.cluster.operator import ClusterOperator
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes
from nodecast.graph.graph import Graph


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


class RemoteGraph(Graph):
    """Its rows and node features are only examples, which tell their types and columns."""

    def __init__(self, like: Graph, attributes: Attributes, **parts: Any) -> None:
        parts = {"edge_list": like.edge_list, "node_features": like.node_features} | parts
        super().__init__(like.adjacency, like.index, like.info, **parts)
        self.attributes = attributes

    @property
    def features(self) -> NoReturn:
        _refuse("features")
