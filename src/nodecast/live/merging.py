"""Merge new rows with those that a store keeps behind its edges: directed, typed or repeated ones."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from nodecast.core.arrays import Ints
from nodecast.graph.adjacency import Edges
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.graph import changed, rows_of
from nodecast.graph.index import Index
from nodecast.live.attributes import both_ways, joined_rows, rows_table
from nodecast.live.encoding import Tables
from nodecast.live.growth import FEW, GrowingGraph
from nodecast.live.pairs import last_of_each_pair, pair_keys, unordered_keys

Mode = Literal["set", "increment", "grow"]

_COUNTS = ("merged_rows", "self_loops", "zero_weights", "negative_weights")


class _Merge(NamedTuple):
    old: EdgeList
    joined: EdgeList  # with the new rows
    edges: Edges  # of `joined`
    info: dict[str, Any]  # what was dropped or merged, in the whole store


def merged(
    growing: GrowingGraph, rows: EdgeList, positions: Ints, n: int, info: Mapping[str, Any], mode: Mode
) -> tuple[Edges, Tables, dict[str, Any]]:
    """The weights that change, the rows to log, and how they merged."""
    rows = both_ways(rows) if mode != "grow" and info.get("symmetric") else rows
    new, is_small = rows.renumbered(positions), growing.has_rows and len(rows) <= FEW
    merge = (is_small and _of_own_pairs(growing, new, info, mode)) or _of_all(growing, new, n, info, mode)
    listed = last_of_each_pair(pairs_of_rows(new))
    edges = Edges.joined([merge.edges, listed.take(~np.isin(pair_keys(listed), pair_keys(merge.edges)))])
    present = growing.weights(edges)
    strong = (edges.weight >= (info.get("min_weight") or 0)) | (present > 0)
    if mode != "grow":  # whoever sets a weight wants the edge
        strong |= np.isin(pair_keys(edges), pair_keys(listed))
    edges = edges.take(strong & (edges.weight != present))
    if mode == "set" and not len(edges.weight) and _same_rows(merge.old, merge.joined):
        return edges, {}, {}
    if growing.has_rows:
        return edges, rows_table(positions, rows, replacing=mode == "set"), merge.info
    kept = merge.joined.adds_to(_rule(growing, info) | merge.info) or info.get("min_weight") is not None
    return edges, rows_table(np.arange(n, dtype=np.int32), merge.joined if kept else None), merge.info


def merges_by_max(info: Mapping[str, Any]) -> bool:
    return info.get("repeats") == "max" or not info["weighted"]


def _rule(growing: GrowingGraph, info: Mapping[str, Any]) -> dict[str, Any]:
    were_set = growing.graph().info["weighted"] and not growing.info["weighted"]  # weights, in a store that had none
    return {**info, "weighted": True, "repeats": "max"} if were_set else dict(info)


def _of_all(growing: GrowingGraph, new: EdgeList, n: int, info: Mapping[str, Any], mode: Mode) -> _Merge:
    rule = _rule(growing, info)
    old = rows_of(changed(growing.graph(), info=rule))
    joined = joined_rows([(old, False), (new, mode == "set")])
    repeats: Any = rule.get("repeats") or ("max" if merges_by_max(rule) and len(old) else None)
    adjacency, merging = joined.merged(Index.of(range(n)), repeats)
    merging = {name: value for name, value in merging.items() if name not in ("repeats", "weighted")}
    return _Merge(old, joined, adjacency.edges(), merging)


def _of_own_pairs(growing: GrowingGraph, new: EdgeList, info: Mapping[str, Any], mode: Mode) -> _Merge | None:
    """Look at the new rows' pairs alone. None if the whole list may start or cease to be symmetric."""
    old = growing.rows_between(np.unique(unordered_keys(new)))
    joined = joined_rows([(old, False), (new, mode == "set")])
    if joined.weight is None:
        joined = replace(joined, weight=np.ones(len(joined)))
    repeats = "max" if not info["weighted"] else info.get("repeats")
    edges, after = _assembled(joined, repeats)
    before = _assembled(old, repeats)[1]
    counts = {name: info.get(name, 0) + after[name] - before.get(name, 0) for name in _COUNTS if name in after}
    is_symmetric = after["symmetric"] or not len(edges.weight)
    if repeats is None and is_symmetric != bool(info.get("symmetric")):
        if not is_symmetric or counts["merged_rows"] + len(new) >= growing.n_edges:
            return None
        edges = _assembled(joined, "sum")[0]
    return _Merge(old, joined, edges, counts)


def _assembled(rows: EdgeList, repeats: Any) -> tuple[Edges, dict[str, Any]]:
    """`rows.merged`, at a cost that does not depend on the number of nodes."""
    nodes, ends = np.unique(np.append(rows.source, rows.target), return_inverse=True)
    source, target = np.split(ends.astype(np.int32), 2)
    adjacency, info = replace(rows, source=source, target=target).merged(Index.of(nodes), repeats)
    source, target, weight = adjacency.edges()
    return Edges(nodes[source], nodes[target], weight), info


def pairs_of_rows(rows: EdgeList) -> Edges:
    return Edges(rows.source, rows.target, np.zeros(len(rows)))


def _same_rows(first: EdgeList, second: EdgeList) -> bool:
    """In any order."""
    if len(first) != len(second) or first.types != second.types or first.features.keys() != second.features.keys():
        return False

    def ordered(rows: EdgeList) -> Any:
        columns = rows.source, rows.target, rows.type, rows.weight, *map(rows.features.get, first.features)
        table = np.array([np.ones(len(rows)) if column is None else column for column in columns])
        return table[:, np.lexsort(table)]

    return np.array_equal(ordered(first), ordered(second), equal_nan=True)
