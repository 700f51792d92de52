"""The known members with their best candidates, as a small graph: for Cytoscape, or for a picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nodecast.api.ranking import Ranking
from nodecast.core.errors import InputError
from nodecast.graph.columns import to_list
from nodecast.graph.graph import Graph

if TYPE_CHECKING:
    import pandas as pd

CANDIDATES = 25  # of each label, unless the ranking has a limit of its own
MOST_DRAWN = 1500


class Subnetwork(NamedTuple):
    graph: Graph
    nodes: pd.DataFrame  # a row for each of `graph.nodes`

    @classmethod
    def of(cls, ranking: Ranking, table: pd.DataFrame, top: int | None = None) -> Subnetwork:
        """From `ranking.table()`, or its `top` rows of each label. A candidate for several labels has its best row."""
        import pandas as pd

        whole, sets, rows = ranking.graph, ranking.sets, ranking.rows
        table = table.set_axis(rows.node)
        table = (table if top is None else table.groupby(rows.label).head(top)).query("score > 0")
        table = table.sort_values("score", ascending=False, kind="stable")
        table = table[~table.index.duplicated()].drop(columns=["node", "name"], errors="ignore")
        if "label" in table:
            table["label"] = table["label"].map(str)  # a number would turn into a float beside the members' gaps
        members = np.concatenate([query.members for query in ranking.queries])
        graph = whole.subgraph(whole.index.values[np.union1d(members, table.index)])
        positions = whole.index.find(graph.index.column)
        columns = ranking.identities(positions) | {"role": np.where(np.isin(positions, members), "member", "candidate")}
        if sets.labels is not None:
            labels = np.repeat([*map(str, to_list(sets.labels.column))], [len(one.members) for one in ranking.queries])
            columns["member_of"] = pd.Series(labels, members).groupby(level=0).agg("; ".join).reindex(positions).array
        return cls(graph, pd.DataFrame(columns).join(table.reindex(positions).reset_index(drop=True)))

    def plot(self, path: str, seed: int) -> None:
        from nodecast.plot import canvas
        from nodecast.plot.layout import force_layout
        from nodecast.plot.subnetwork import draw

        if self.graph.n_nodes > MOST_DRAWN:
            raise InputError(
                f"The members and their candidates are {self.graph.n_nodes:,} nodes, and a picture holds "
                f"{MOST_DRAWN:,}. Rank fewer sets, lower --top, or write a .graphml file for Cytoscape."
            )
        adjacency = self.graph.adjacency
        canvas.save(draw(force_layout(adjacency, np.random.default_rng(seed)), adjacency.edges(), self.nodes), path)
