"""The change that a batch makes to a store's graph: its edges are set, added to, or joined on as rows of one list."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from nodecast.core.arrays import Ints
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Edges
from nodecast.graph.attributes import FeatureMatrix
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.graph import Graph, graph_of_rows, node_index, rows_of
from nodecast.graph.node_features import take_rows
from nodecast.graph.relations import strong_rows
from nodecast.live.attributes import both_ways, features_table, rows_table
from nodecast.live.batches import batch_id, fingerprint, request_hash
from nodecast.live.contents import Contents
from nodecast.live.encoding import Tables, graph_tables
from nodecast.live.growth import INFO, GrowingGraph
from nodecast.live.log import Change
from nodecast.live.merging import Mode, merged, merges_by_max, pairs_of_rows
from nodecast.live.pairs import checked_sum, last_of_each_pair
from nodecast.live.points import points_table


def first_change(graph: Graph) -> Change:
    nodes = np.arange(graph.n_nodes, dtype=np.int32)
    tables = graph_tables(graph.index.column, graph.adjacency.edges())
    tables |= rows_table(nodes, graph.edge_list) | features_table(nodes, graph.node_features)
    if graph.point_set is not None:
        tables["points"] = points_table(graph.point_set, nodes)
    mark = fingerprint(graph)
    return Change((), tables, {INFO: _lasting(graph.info)}, None, batch_id({}, mark, graph), request_hash(mark))


def change_of(now: Contents, batch: Graph, mode: Mode) -> Change:
    """With no tables if the store has it all."""
    growing = now.growing
    positions, names = growing.placed(batch.index.column)
    n, rows = growing.n_nodes + len(names), _conformed(growing, batch, mode)
    info = _info_with(now, batch, rows) if mode == "grow" else dict(growing.info)
    if kinds := batch.info.get("second_kinds"):
        info["second_kinds"] = list(dict.fromkeys([*info.get("second_kinds", ()), *kinds]))
    if not len(rows) or (mode != "grow" and rows.is_plain and growing.layout.is_plain):
        edges, extra = _plain(growing, batch, rows, positions, mode == "increment")
    else:
        edges, extra, merging = merged(growing, rows, positions, n, info, mode)
        info |= merging
    extra |= _new_features(growing, batch, positions, n)
    tables = graph_tables(names, edges) | extra if len(names) or len(edges.weight) or extra else {}
    return Change(tables=tables, state={INFO: info} if tables and info != growing.info else {})


def point_change(now: Contents, features: Any, names: Any) -> Change:
    """New points joined to their nearest. By default they are named by position."""
    growing = now.growing
    if (points := growing.carried().points) is None:
        raise InputError("This store's graph was not made from features, so it takes edges but not points.")
    point_set, nodes = points
    larger, edges = point_set.grown(features)
    count = larger.n_points - point_set.n_points
    index = node_index(range(growing.n_nodes, growing.n_nodes + count) if names is None else names, count)
    positions, new = growing.placed(index.column)
    for row in np.flatnonzero(np.isin(positions, nodes))[:1]:
        raise InputError(f"The store has a point named {index[row]!r} already. Give each new point a new id.")
    nodes = np.concatenate([nodes, positions])
    edges = last_of_each_pair(Edges(nodes[edges.source], nodes[edges.target], edges.weight))
    tables = graph_tables(new, edges) | _plain_rows(growing, edges, True)
    return Change(tables=tables | {"points": points_table(larger, positions)})


def edge_batch(growing: GrowingGraph, source: Any, target: Any, weight: Any, types: Any, summed: bool) -> Graph:
    """These rows as a graph, with the store's own direction and signs."""
    own = growing.layout
    index, rows = EdgeList.of(source, target, weight, None, types, any(own.directed))
    return graph_of_rows(index, replace(rows, signed=own.signed), "sum" if summed else None, keep_rows=True)


def _lasting(info: Mapping[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in info.items() if name not in ("notes", "file")}
    return json.loads(json.dumps({"weighted": True, "exact": True} | kept, default=np.generic.item))


def _conformed(growing: GrowingGraph, batch: Graph, mode: Mode) -> EdgeList:
    """The batch's rows, with the store's names and directions for their types; or a refusal."""
    rows, own = rows_of(batch), growing.layout
    if mode == "set":
        rows = strong_rows(rows, batch.adjacency, batch.info.get("min_weight"))
    if not len(rows) or (not growing.n_edges and own.is_plain):
        return rows
    if rows.types == ("",) and "" not in own.types:
        if len(own.types) > 1:
            raise InputError(f"The store's edges have the types {', '.join(own.types)}. Give the new ones a type too.")
        rows = replace(rows, types=own.types)
    known = dict(zip(own.types, own.directed, strict=True))
    directed = tuple(known.get(name, flag) for name, flag in zip(rows.types, rows.directed, strict=True))
    if any(wanted and not given for wanted, given in zip(directed, rows.directed, strict=True)):
        raise InputError("The store's edges are directed, and the new ones are not. Make them with directed=True.")
    if mode == "increment" and not (own.is_plain and rows.is_plain) and merges_by_max(growing.info):
        raise InputError("This store keeps the largest weight of repeated edges, and no sum. Set the weights instead.")
    return replace(rows, directed=directed)


def _info_with(now: Contents, batch: Graph, rows: EdgeList) -> dict[str, Any]:
    """How the store's rows merge, or a refusal of a batch whose weights mean something else."""
    info, theirs = dict(now.growing.info), _lasting(batch.info)
    if not len(rows):
        return info
    if not now.growing.n_edges and not now.growing.has_rows:
        return info | theirs | {"exact": info["exact"] and theirs["exact"]}
    if INFO not in now.state:  # version 1 did not keep it
        info = {name: theirs[name] for name in ("repeats", "min_weight", "reading", "dialect") if name in theirs} | info
    if not (theirs["weighted"] or "repeats" in info) and now.growing.graph().adjacency.weight_range == (1, 1):
        info["weighted"] = False  # as in a matrix of ones
    old, new = (own.get("reading", {}) for own in (info, theirs))
    # Each of several tables may have weights or lack them, so those are compared type by type.
    pairs = [(_meaning(old[name]), _meaning(new[name])) for name in old.keys() & new.keys() if old[name] and new[name]]
    for before, after in [*pairs, *[(_weighting(info), _weighting(theirs))] * (list(new) in ([], [""]))]:
        if before != after:
            raise InputError(
                f"The store's edges {before}, but the new ones {after}. Read them as the first were. To set their "
                "weights as they are, use --replace, or add_graph in Python."
            )
    info |= {"reading": new | old} if old else {}
    return {"symmetric": theirs.get("symmetric", False)} | info


def _meaning(reading: Mapping[str, Any]) -> str:
    if reading.get("weight") in (None, "none"):
        return "have no weights"
    return "have lengths" if reading.get("distances") else "have weights"


def _weighting(info: Mapping[str, Any]) -> str:
    if not info["weighted"]:
        return "have no weights"
    return f"merge their repeats by {info['repeats']}" if info.get("repeats") else "have weights"


def _plain(growing: GrowingGraph, batch: Graph, rows: EdgeList, positions: Ints, add: bool) -> tuple[Edges, Tables]:
    """Setting or adding to undirected weights looks at those pairs alone."""
    # Each listed pair is cut and then set, so that those whose weight is 0 stay cut.
    source, target, weight = Edges.joined([pairs_of_rows(rows), batch.adjacency.edges()])
    edges = last_of_each_pair(Edges(positions[source], positions[target], weight))
    present = growing.weights(edges)
    total = edges._replace(weight=checked_sum(present, edges.weight)) if add else edges
    total, edges = total.take(total.weight != present), edges.take(total.weight != present)
    appending = add and not merges_by_max(growing.info)
    return total, _plain_rows(growing, edges if appending else total, not appending)


def _plain_rows(growing: GrowingGraph, edges: Edges, replacing: bool) -> Tables:
    """These edges as rows too, if the store keeps its rows."""
    if not (growing.has_rows and len(edges.weight)):
        return {}
    nodes, ends = np.unique(np.concatenate(edges[:2]), return_inverse=True)
    source, target = np.split(ends.astype(np.int32), 2)
    rows = EdgeList(source, target, edges.weight)
    return rows_table(nodes, both_ways(rows) if growing.info.get("symmetric") else rows, replacing=replacing)


def _new_features(growing: GrowingGraph, batch: Graph, positions: Ints, n: int) -> Tables:
    if batch.node_features is None:
        return {}
    carried, nodes = growing.carried(), np.arange(n, dtype=np.int32)
    before, after = (carried.features_with(parts, n) for parts in ([], [(batch.node_features, positions)]))
    if before is not None and _bytes(nodes, before) == _bytes(nodes, after):
        return {}
    present = np.flatnonzero(batch.node_features.present)
    return features_table(positions[present], take_rows(batch.node_features, present))


def _bytes(nodes: Ints, features: FeatureMatrix | None) -> list[Any]:
    """For comparing, since Arrow takes no NaN for another."""
    return [batch.serialize() for table in features_table(nodes, features).values() for batch in table.to_batches()]
