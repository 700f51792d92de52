"""The nodes and edges that a large store has gained since its learner was built."""

from collections.abc import Hashable, Sequence
from typing import Any

from nodecast.graph.columns import key, to_list
from nodecast.graph.graph import Graph
from nodecast.live.encoding import Tables, edges_of, names_column
from nodecast.live.pairs import weights_in

LARGE = 200_000  # nodes and edges, from which a rebuild takes long enough to be put off
_SHARE, _MOST = 64, 20_000  # the recent ones are at most one in so many, and so many


def can_wait(tables: Tables, recent: int, settled: int) -> bool:
    """Whether a write can be served without a rebuild. With it, `recent` nodes and edges follow the `settled` ones.

    Features need a fit, and removing an edge may split a component.
    """
    if settled < LARGE or recent > min(settled // _SHARE, _MOST) or "features" in tables:
        return False
    weight = edges_of(tables["edges"]).weight
    return bool(weight.all()) if len(weight) else "rows" not in tables


class RecentEdges:
    """Nodes are numbered as in the latest graph: the new ones follow those of `base`."""

    def __init__(self, base: Graph) -> None:
        self.base, self.batches = base, 0
        self.names: list[Any] = []  # of the new nodes
        self.positions: dict[Any, int] = {}  # of the new nodes, by key
        self.links: dict[int, dict[int, float]] = {}  # the weight that each pair has gained, both ways
        self.touched: dict[int, list[int]] = {}  # the old nodes in `links`, by their component in `base`

    def take(self, batches: Sequence[Tables]) -> None:
        n, adjacency = self.base.n_nodes, self.base.adjacency
        for tables in batches:
            for name in to_list(names_column(tables["nodes"])):
                self.positions[key(name)] = n + len(self.names)
                self.names.append(name)
            edges = edges_of(tables["edges"])
            gains = edges.weight - weights_in(adjacency, edges)
            for source, target, gain in zip(edges.source.tolist(), edges.target.tolist(), gains.tolist(), strict=True):
                for node, other in ((source, target), (target, source)):
                    if node < n and node not in self.links:
                        self.touched.setdefault(int(adjacency.component[node]), []).append(node)
                    self.links.setdefault(node, {})[other] = gain
            self.batches += 1

    def position(self, node: Any) -> int:
        """Or -1."""
        position = self.base.index.position(node)
        return position if position >= 0 or not isinstance(node, Hashable) else self.positions.get(key(node), -1)

    def name(self, position: int) -> Any:
        n = self.base.n_nodes
        return self.base.index[position] if position < n else self.names[position - n]
