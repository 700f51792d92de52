"""From parts of a table to blocks of an adjacency matrix, under the same rules and node order as on one machine."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from nodecast.cluster import attributes
from nodecast.cluster.attributes import ClusterAttributes
from nodecast.cluster.distributed import Distributed, share
from nodecast.cluster.features import read_node_features
from nodecast.cluster.graph import remote_adjacency
from nodecast.cluster.operator import ClusterOperator
from nodecast.cluster.partitions import Parts
from nodecast.core.arrays import Ints
from nodecast.core.errors import InputError
from nodecast.core.progress import progress
from nodecast.graph.adjacency import Edges
from nodecast.graph.assembly import Repeats, assemble, clean_rows
from nodecast.graph.columns import Column
from nodecast.graph.edge_list import EdgeList, without_light_edges
from nodecast.graph.graph import Graph, edgeless
from nodecast.graph.index import Index, factorize
from nodecast.graph.joining import as_type
from nodecast.graph.relations import strong_rows
from nodecast.graph.spelling import one_spelling
from nodecast.io.edge_tables import options_by_table
from nodecast.io.node_features import NodeFeatureOptions
from nodecast.methods.auto.partitioned import SparseRows
from nodecast.tables.edges import EdgeOptions, NumberedEdges, edge_rows, naming_the_row
from nodecast.tables.table import Table

BLOCK_ROWS = 2_000_000  # about how many rows of the table go into a block


class ClusterGraph(NamedTuple):
    """The nodes are here, and the rest is in blocks on the workers."""

    graph: Graph
    operator: ClusterOperator
    attributes: ClusterAttributes


class _Part(NamedTuple):
    """A part's rows, on its own numbering of the nodes."""

    names: Column
    rows: EdgeList
    counts: dict[str, int]


def distribute_graph(client: Any, edges: Any, options: EdgeOptions, features: NodeFeatureOptions) -> ClusterGraph:
    """`edges` is a table in parts, or a mapping from each type to one."""
    parts, info = _read(client, edges, options)
    counts: Counter[str] = Counter()
    names = _merged(_names(client, parts, counts))
    if not counts["given"]:
        raise InputError("The table has no edges.")
    index, respelled = one_spelling(names) or (names, None)
    if found := read_node_features(client, edgeless(index, info | {"notes": []}), features):
        index, info["notes"] = found.nodes, [*info["notes"], *found.notes]

    count = min(max(-(-2 * counts["given"] // BLOCK_ROWS), sum(client.nthreads().values()), 1), len(index))
    numbering = share(client, (names, respelled))
    splits = (client.submit(_split, parts.pop(0), numbering, count, pure=False) for _ in range(len(parts)))
    with progress("Sorting the edges into blocks"):
        rows = Distributed[Any](client, [None] * count, len(index)).regrouped(splits).map(EdgeList.joined)
        operator, merging = _plain_graph(rows, options, counts["kept"])
        info |= merging | {name: counts[name] for name in counts.keys() - {"given", "kept"}}
        info["notes"].append(f"held by the cluster in {count:,} blocks")
        if options.min_weight is not None:
            rows = rows.map(_strong, operator.weights, options.min_weight)
        known = attributes.examples(rows)
        carried = attributes.of_rows(rows, known, info) if known.adds_to(info, counts["given"]) else ClusterAttributes()
    edge_list = None if known.is_plain else known
    graph = Graph(remote_adjacency(operator), index, info, None, edge_list, found.columns if found else None)
    return ClusterGraph(graph, operator, carried._replace(node_features=found.deal(rows) if found else None))


def _read(client: Any, edges: Any, given: EdgeOptions) -> tuple[list[Any], dict[str, Any]]:
    """A future `_Part` for each part. All of a table's are read with the columns that a sample of its rows suggests."""
    several = isinstance(edges, Mapping)
    tables = {str(name): Parts(client, own, "edges") for name, own in (edges if several else {"": edges}).items()}
    options = options_by_table(given, {name: table.head for name, table in tables.items()}) if several else {"": given}
    parts, notes, kinds, weighted = [], list[str](), [], False
    for name, table in tables.items():
        rows = edge_rows(table.head, options[name])
        parts += table.map(partial(_read_part, replace(rows.settled, weight=rows.settled.weight or "none"), name))
        notes += [f"{name}: {note}" if several else note for note in rows.table.notes]
        kinds += [rows.settled.second_kind] if rows.settled.bipartite else []
        weighted |= rows.weight is not None
    given.check_weighted("The graph", weighted)
    return parts, {"notes": notes} | ({"second_kinds": [*dict.fromkeys(kinds)]} if kinds else {})


def _read_part(options: EdgeOptions, name: str, table: Table) -> _Part:
    index, rows, origin, _ = NumberedEdges.of(table, options)
    weight, negative = rows.unsigned()
    with naming_the_row(origin):
        edges = Edges(rows.source, rows.target, np.ones(len(rows)) if weight is None else weight)
        kept, counts = clean_rows(edges, index.__getitem__)
    counts["zero_weights"] -= negative.get("negative_weights", 0)
    counts |= negative | {"given": len(rows), "kept": len(kept.source)}
    return _Part(index.column, as_type(rows, name) if name else rows, counts)


def _names(client: Any, parts: list[Any], counts: Counter[str]) -> Iterator[Column]:
    with progress("Reading the edges", len(parts)) as advance:
        for part in parts:
            names, own = client.submit(itemgetter(0, 2), part).result()
            counts.update(own)
            yield names
            advance(1)


def _merged(columns: Iterator[Column]) -> Index:
    """Merging only once the waiting names outnumber the known ones keeps both time and memory linear."""
    waiting: list[Column] = []
    for column in columns:
        waiting.append(column)
        if sum(map(len, waiting)) > 2 * len(waiting[0]):
            waiting = [factorize(*waiting)[0].column]
    return factorize(*waiting)[0]


def _split(part: _Part, numbering: tuple[Index, Ints | None], count: int) -> list[EdgeList]:
    """For each block, the rows with an end in it."""
    names, respelled = numbering
    position = names.find(part.names)
    rows = part.rows.renumbered(position if respelled is None else respelled[position])
    first, second = rows.source % count, rows.target % count
    return [rows.take((first == number) | (second == number)) for number in range(count)]


def _plain_graph(
    rows: Distributed[EdgeList], options: EdgeOptions, kept: int
) -> tuple[ClusterOperator, dict[str, Any]]:
    own = rows.dealt(rows.nodes)
    built = rows.map(_assemble, own, options.merging, options.min_weight)
    infos = [*built.gather(itemgetter(1))]
    # A list is taken once only if it is symmetric as a whole, which no block can tell alone.
    if len({info["symmetric"] for info in infos if info["pairs"]}) > 1:
        built = rows.map(_assemble, own, "sum", options.min_weight)
        infos = [*built.gather(itemgetter(1))]
    operator = ClusterOperator(built.map(itemgetter(0)))
    if options.min_weight is not None and not operator.neighbours.any():
        raise InputError(f"--min-weight {options.min_weight:g} leaves no edge.")
    merging: dict[str, Any] = {name: any(info[name] for info in infos) for name in ("weighted", "symmetric")}
    merging["merged_rows"] = kept - sum(info["pairs"] for info in infos) // 2
    return operator, merging | ({"repeats": options.merging} if options.merging else {})


def _assemble(rows: EdgeList, own: slice, repeats: Repeats, least: float | None) -> tuple[SparseRows, dict[str, Any]]:
    graph, info = assemble(own.stop, rows.source, rows.target, rows.unsigned()[0], repeats)
    info["pairs"] = int(np.diff(graph.indptr)[own].sum())
    graph = graph if least is None else without_light_edges(graph, least)
    return SparseRows(range(own.stop), *graph.arrays).part(own), info


def _strong(rows: EdgeList, block: SparseRows, least: float) -> EdgeList:
    ends = block.node_numbers.repeat(block.counts)
    return strong_rows(rows, assemble(block.nodes.stop, ends, block.indices)[0], least)
