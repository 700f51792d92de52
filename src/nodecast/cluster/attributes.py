"""Each block's relations and summaries of edge features, and the check for leaks, by the code of one machine."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple, cast

import numpy as np

from nodecast.cluster.distributed import Distributed
from nodecast.cluster.graph import RemoteGraph
from nodecast.cluster.operator import connected
from nodecast.core.arrays import Array, Bools, Ints
from nodecast.core.grouping import singletons, unite_all
from nodecast.graph.assembly import Repeats
from nodecast.graph.attributes import Attributes, FeatureMatrix, Relation
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.graph.leaks import checked_attributes
from nodecast.graph.node_features import overlaid, side_by_side, take_rows, without_columns
from nodecast.graph.relations import by_type, edge_summaries, is_mirrored, relation_of
from nodecast.methods.auto.inputs import PartitionedAttributes
from nodecast.methods.auto.relations import RelationRows


class ClusterAttributes(NamedTuple):
    relations: Sequence[Distributed[RelationRows]] = ()
    negative: Sequence[Distributed[RelationRows]] = ()  # some of `relations`
    node_features: Distributed[FeatureMatrix] | None = None
    summaries: Distributed[FeatureMatrix] | None = None

    def checked(self, graph: Graph, labels: Labels) -> tuple[PartitionedAttributes, Attributes]:
        """These without the columns that leak `labels`; and what the decision rule and the notes need of them."""
        given, features, notes = self.node_features, self.node_features or self.summaries, tuple[str, ...]()
        if given and self.summaries:
            features = given.map(cast(Any, side_by_side), self.summaries)
        positions = graph.index.find(labels.nodes.column)
        if features and len(nodes := positions[positions >= 0]):
            rows = _excerpt(features, nodes)
            own = rows if features is given else given and _excerpt(given, nodes)
            positions = np.where(positions >= 0, np.cumsum(positions >= 0, dtype=np.int32) - 1, -1)
            kept = checked_attributes(RemoteGraph(graph, Attributes((), rows), node_features=own), labels, positions)
            leaks, notes = {*rows.columns} - {*(kept.features.columns if kept.features else ())}, kept.notes
            if leaks:
                features = None if kept.features is None else features.map(cast(Any, without_columns), leaks)
        outline = Attributes(self._links(graph.n_nodes, features), None, notes)
        return PartitionedAttributes(self.relations, features), outline

    def _links(self, n: int, features: Distributed[FeatureMatrix] | None) -> tuple[Relation, ...]:
        """Negative edges and having features join components. One negative edge from each node stands for all that."""
        if not self.negative and features is None:
            return ()
        sets = singletons(n)
        for relation in self.negative:
            unite_all(sets, singletons(n), connected(relation.map(attrgetter("outgoing"))))
        if features is not None:
            featured = np.flatnonzero(features.per_node(attrgetter("present"))).astype(np.int32)
            unite_all(sets, featured[:-1], featured[1:])
        return (Relation("", True, np.arange(n + 1), sets, np.ones(n), negative=True),)


def examples(rows: Distributed[EdgeList]) -> EdgeList:
    """A loop at node 0 for each type and sign that there is, and for each edge feature that it has."""
    return _examples(EdgeList.joined([*rows.gather(_examples)]))


def of_rows(rows: Distributed[EdgeList], known: EdgeList, info: Mapping[str, Any]) -> ClusterAttributes:
    """Each block has the rows with an end in it, and `known` are their `examples`."""
    n, repeats, own = rows.n_nodes, info.get("repeats"), rows.dealt(rows.nodes)
    # Rows are taken once only if all of their type are listed both ways, which no block can tell alone.
    one_way = set[str]().union(*rows.gather(_one_way, n, repeats))
    names = {part.name: part.negative for part in by_type(known)}
    built = rows.map(_relations, own, repeats, names, one_way)
    used = set[str]().union(*built.gather(_with_edges))
    relations = {name: built.map(itemgetter(name)) for name in names if name in used}
    summaries = rows.map(_summaries, own, known) if known.features else None
    negative = [relation for name, relation in relations.items() if names[name]]
    return ClusterAttributes([*relations.values()], negative, None, summaries)


def _examples(rows: EdgeList) -> EdgeList:
    parts = [rows.take(np.arange(0))]
    for part in by_type(rows):
        firsts = [np.isnan(values).argmin() for values in part.rows.features.values()]
        parts.append(part.rows.take(np.unique([0, *firsts])))
    found = EdgeList.joined(parts)
    return replace(found, source=np.zeros_like(found.source), target=np.zeros_like(found.target))


def _one_way(rows: EdgeList, n: int, repeats: Repeats) -> set[str]:
    return {part.name for part in by_type(rows) if not part.directed and not is_mirrored(part, n, repeats)}


def _relations(
    rows: EdgeList, own: slice, repeats: Repeats, names: Collection[str], one_way: Collection[str]
) -> dict[str, RelationRows]:
    parts = (part for part in by_type(rows, empty=True) if part.name in names)
    return {
        part.name: RelationRows.of(relation_of(part, own.stop, repeats, part.name in one_way), own) for part in parts
    }


def _with_edges(relations: Mapping[str, RelationRows]) -> set[str]:
    return {name for name, relation in relations.items() if relation.summary.entries}


def _summaries(rows: EdgeList, own: slice, known: EdgeList) -> FeatureMatrix:
    """Row 0 stands for the nodes of other blocks. It has the examples, so that all blocks get the same columns."""
    count, position = len(range(own.stop)[own]), np.zeros(own.stop, np.int32)
    position[own] = np.arange(1, count + 1)
    summaries = edge_summaries(EdgeList.joined([rows.renumbered(position), known]), count + 1)
    assert summaries is not None
    return take_rows(summaries, position[own])


def _excerpt(features: Distributed[FeatureMatrix], nodes: Ints) -> FeatureMatrix:
    """The rows of `nodes`, and then enough others to show which columns are filled elsewhere too."""
    place = np.full(features.n_nodes, -1, np.int32)
    place[nodes] = np.arange(len(nodes))
    parts, count = [], len(nodes)
    for rows, places in features.gather(_telling_rows, features.split(place)):
        others: Bools = places < 0
        parts.append((rows, np.where(others, count + np.cumsum(others) - 1, places)))
        count += int(others.sum())
    return overlaid(parts, count)


def _telling_rows(features: FeatureMatrix, place: Ints) -> tuple[FeatureMatrix, Array]:
    rows, others = np.flatnonzero(place >= 0), features.present & (place < 0)
    if others.any():
        filled = np.hstack([others[:, None], ~np.isnan(features.numbers), features.categories >= 0])
        rows = np.union1d(rows, (filled & others[:, None]).argmax(axis=0))
    return take_rows(features, rows), place[rows]
