"""Rank the other nodes by how much they are like the known members of a set, or of each of many."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.api.queries import queries, usable_attributes
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError, whole_number
from nodecast.core.grouping import group
from nodecast.core.memory import check_memory
from nodecast.core.notes import warning
from nodecast.core.progress import progress
from nodecast.core.types import ColumnLike, Frame, GraphLike, SupportsItems
from nodecast.diffusion.operator import LocalOperator
from nodecast.graph.columns import to_list
from nodecast.methods.auto.ranking import selection
from nodecast.methods.auto.ranking.scoring import Query, scores
from nodecast.methods.auto.ranking.significance import NullModel, q_values
from nodecast.methods.auto.ranking.support import SHOWN, supporters
from nodecast.tables.coerce import as_graph, unseen_warnings
from nodecast.tables.sets import Sets

if TYPE_CHECKING:
    import pandas as pd

USUAL_ROWS = 2_000_000  # of a table of many sets, unless `top` or `per_node` asks for more
_ROW_BYTES = 200


def rank(
    graph: GraphLike,
    positives: ColumnLike | SupportsItems | Frame,
    negatives: ColumnLike | SupportsItems | Frame | None = None,
    *,
    top: int | None = None,
    per_node: int | None = None,
    significance: bool = False,
    all_nodes: bool = False,
    seed: int = 0,
) -> pd.Series | pd.DataFrame:
    """Positive-unlabelled ranking: score the other nodes by how much they are like the known members of a set.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes. Its features, directions and types are used.
    positives : sequence, mapping or frame
        The known members. One set is a sequence of ids or a boolean mask. Many are a mapping from label to members, or
        a frame with a row per node and label.
    negatives : sequence, mapping or frame, optional
        Known non-members, in the same forms. A plain sequence counts for every label.
    top : int, optional
        Keep this many nodes for each label.
    per_node : int, optional
        Keep this many labels for each node instead.
    significance : bool, default False
        Test each node's nearness to the members against random sets of nodes of like degree. The result is then always
        a table, with ``p_value`` and ``q_value``: the false discovery rate among all the label's candidates.
    all_nodes : bool, default False
        In a graph read as bipartite, whether to rank the second kind of node too.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        For one set, scores by node, best first. For many, the columns ``node``, ``label``, ``score``, ``steps`` and
        ``support``, and ``name`` if the sets were read with aliases. Known members and negatives are left out, and an
        unreachable node scores 0. ``attrs["notes"]`` says how ids were matched, and which features were left out.

    Examples
    --------
    >>> import nodecast as nc
    >>> sorted(nc.rank(nc.generators.barbell(5), [1, 2, 3], top=2).index.tolist())
    [0, 4]
    """
    import pandas as pd

    ranking = Ranking(graph, positives, negatives, top, per_node, seed, all_nodes)
    if significance or ranking.sets.labels is not None:
        return ranking.table(significance)
    nodes = pd.Index(ranking.graph.index.values[ranking.rows.node], name="node", tupleize_cols=False)
    series = pd.Series(ranking.rows.score, nodes, name="score")
    series.attrs["notes"] = ranking.notes
    return series


class Ranking:
    """The rows that `rank` keeps."""

    def __init__(
        self,
        graph: Any,
        positives: Any,
        negatives: Any,
        top: int | None,
        per_node: int | None,
        seed: int,
        all_nodes: bool = False,
    ):
        check_limits(top, per_node)
        self.graph, self.sets, self._seed = as_graph(graph), Sets.of(positives), whole_number("seed", seed)
        self.queries, self.notes = queries(self.graph, self.sets, negatives)
        self.notes += unseen_warnings(self.graph, graph)
        nodes, sets = self.graph.n_nodes, len(self.sets)
        if per_node is not None and self.sets.labels is None:
            raise InputError("The best labels of each node need sets with names. For one list of members, use top.")
        if top is None and per_node is None and sets > 1 and nodes * sets > USUAL_ROWS:
            top = max(USUAL_ROWS // sets, 10)
            self.notes.append(f"only the best {top:,} nodes of each label are kept; set top for another number")
        if sets == 1 and self.sets.negatives and len(self.queries[0].members) + len(self.queries[0].negatives) == nodes:
            advice = "Measure with --evaluate, or pass --unlabelled with the negatives' value to rank them too"
            self.notes.append(warning(f"every node is a member or a negative, so none is left to rank. {advice}"))
        rows = min(top or nodes, nodes) * min(per_node or sets, sets)
        check_memory(_ROW_BYTES * rows, f"A table of {rows:,} rows", "Ask for fewer, with top or per_node.")
        attributes = usable_attributes(self.graph, self.sets, self.queries)
        self.notes += attributes.notes
        each = scores(self.graph.adjacency, attributes, self.queries, self._seed)
        self._wanted = wanted = None if all_nodes else self.graph.first_kind
        if wanted is not None:
            each = (np.where(wanted, own, -1.0) for own in each)  # below 0, as the given nodes are
        self.rows = selection.by_node(each, nodes, per_node) if per_node else selection.by_label(each, top)

    def table(self, significance: bool = False) -> pd.DataFrame:
        import pandas as pd

        steps, members = self._support()
        columns = self.identities(self.rows.node)
        if self.sets.labels is not None:
            columns["label"] = self.sets.labels.values[self.rows.label]
        table = pd.DataFrame(columns | {"score": self.rows.score}, copy=False)
        if significance:
            table["p_value"], table["q_value"] = self._significance()
        table["steps"], table["support"] = pd.arrays.IntegerArray(steps, steps < 0), self._names(members).to_pandas()
        table.attrs["notes"] = self.notes
        return table

    def identities(self, nodes: Ints) -> dict[str, Any]:
        """The column `node`, and `name` if there are aliases."""
        columns = {"node": self.graph.index.values[nodes]}
        if self.sets.names is not None:
            distinct, codes = np.unique(nodes, return_inverse=True)
            columns["name"] = np.array(self._shown(distinct), object)[codes]
        return columns

    def _by_set(self, title: str) -> Iterator[tuple[Query, Array]]:
        """Each set that has rows, and those."""
        starts, order = group(self.rows.label, len(self.sets))
        with progress(title, len(self.sets)) as advance:
            for query, rows in zip(self.queries, np.split(order, starts[1:-1]), strict=True):
                if len(rows):
                    yield query, rows
                advance(1)

    def _support(self) -> tuple[Ints, Ints]:
        nodes = self.rows.node
        steps, members = np.empty(len(nodes), np.int32), np.empty((len(nodes), SHOWN), np.int32)
        for query, rows in self._by_set("Finding support"):
            steps[rows], members[rows] = supporters(self.graph.adjacency, query.members, nodes[rows])
        return steps, members

    def _significance(self) -> Floats:
        """The p-values and the q-values. Every candidate counts as a test, whether or not its row is kept."""
        null, found = NullModel(LocalOperator(self.graph.adjacency)), np.empty((2, len(self.rows.node)))
        for query, rows in self._by_set("Drawing random sets"):
            tested = np.ones(self.graph.n_nodes, bool) if self._wanted is None else self._wanted.copy()
            tested[query.members] = tested[query.negatives] = False
            values = np.tile(null.p_values(query.members, self._seed), (2, 1))
            values[1, tested] = q_values(values[0, tested])
            found[:, rows] = values[:, self.rows.node[rows]]
        return found

    def _shown(self, nodes: Array) -> list[str]:
        ids = self.graph.index.take(nodes)
        return [*map(str, to_list(ids))] if self.sets.names is None else self.sets.names.of(ids)

    def _names(self, members: Ints) -> pa.Array:
        """Each row's names as one text."""
        codes = pc.dictionary_encode(members[members >= 0])
        names = pa.array(self._shown(codes.dictionary.to_numpy()), pa.large_string())
        ends = np.append(0, np.cumsum(np.count_nonzero(members >= 0, axis=1)))
        lists = pa.LargeListArray.from_arrays(ends, names.take(codes.indices))
        return pc.binary_join(lists, pa.scalar("; ", pa.large_string()))


def check_limits(top: int | None, per_node: int | None) -> None:
    for name, limit in (("top", top), ("per_node", per_node)):
        if limit is not None:
            whole_number(name, limit, 1)
    if top is not None and per_node is not None:
        raise InputError("Ask for the top nodes of each label or for the best labels per node, not for both.")
