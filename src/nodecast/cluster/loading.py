"""From parts of a table to blocks of an adjacency matrix, under the same rules and node order as on one machine."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from operator import getitem
from typing import Any, NamedTuple, cast

import numpy as np

from nodecast.cluster.distributed import Distributed, share
from nodecast.cluster.operator import ClusterOperator
from nodecast.cluster.partitions import partitions
from nodecast.core.errors import InputError
from nodecast.core.extras import require
from nodecast.core.progress import progress
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import Repeats, assemble, clean_rows, from_edges
from nodecast.graph.columns import Column
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index, factorize, in_order_of_rows
from nodecast.methods.auto.partitioned import SparseRows
from nodecast.tables.edges import EdgeOptions, edge_rows, naming_the_row
from nodecast.tables.table import Table

BLOCK_ROWS = 2_000_000  # about how many rows of the table go into a block


class _Part(NamedTuple):
    """A part's rows, on its own numbering of the nodes."""

    names: Column
    edges: Edges
    counts: dict[str, int]


class _RemoteAdjacency:
    """Stands in for the `Adjacency` of a result: it has what is known of the nodes, and refuses what needs edges."""

    def __init__(self, network: ClusterOperator) -> None:
        self.n_nodes, self.n_edges = len(network.degree), int(network.neighbours.sum()) // 2
        self.degree, self.component, self.n_components = network.degree, network.component, network.n_components

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise InputError("This needs the graph's edges, which stay on the cluster. Run it on one machine.")


def distribute_graph(client: Any, edges: Any, options: EdgeOptions) -> tuple[Graph, ClusterOperator]:
    """The graph's nodes, and its edges in blocks on the workers."""
    delayed = require("dask", "cluster", "A cluster").delayed
    tables = partitions(edges)
    options, notes = _with_columns(client, tables, options)
    parts = client.compute([delayed(_read_part)(table, options) for table in tables])
    counts: Counter[str] = Counter()
    index = _merged(_names(client, parts, counts))
    if not counts["rows"]:
        raise InputError("The table has no edges.")

    n, weighted, names = len(index), not options.unweighted, share(client, index)
    count = min(max(-(-2 * counts["rows"] // BLOCK_ROWS), sum(client.nthreads().values()), 1), n)
    # Taking a split apart comes first: once it has spilled to disk, it would be read back whole for every block.
    splits = (client.submit(_split, parts.pop(0), names, count, pure=False) for _ in tables)
    pieces = [client.map(getitem, [split] * count, range(count), priority=1, pure=False) for split in splits]

    def assembled(number: int, repeats: Repeats) -> Any:
        mine, own = [piece[number] for piece in pieces], slice(number, n, count)
        return delayed(_assemble, nout=2)(mine, own, repeats, options.min_weight)

    def build(repeats: Repeats) -> tuple[list[Any], list[dict[str, Any]]]:
        outputs = [assembled(number, repeats) for number in range(count)]
        futures = client.compute([output[side] for side in (0, 1) for output in outputs])
        return futures[:count], client.gather(futures[count:])

    with progress("Sorting the edges into blocks"):
        blocks, infos = build(options.merging or (None if weighted else "max"))
        # A list is taken once only if it is symmetric as a whole, which no block can tell alone.
        if len({info["symmetric"] for info in infos if info["pairs"]}) > 1:
            blocks, infos = build("sum")
        pieces.clear()
        network = ClusterOperator(Distributed(client, blocks, n))
    if options.min_weight is not None and not network.neighbours.any():
        raise InputError(f"--min-weight {options.min_weight:g} leaves no edge.")
    info = {
        **{name: counts[name] for name in ("self_loops", "zero_weights")},
        "weighted": weighted or options.repeats == "sum",
        "symmetric": any(info["symmetric"] for info in infos),
        "merged_rows": counts["rows"] - sum(info["pairs"] for info in infos) // 2,
        "notes": [*notes, f"held by the cluster in {count:,} blocks"],
    } | ({"second_kinds": [options.second_kind]} if options.bipartite else {})
    return Graph(cast(Adjacency, _RemoteAdjacency(network)), index, info), network


def _with_columns(client: Any, tables: list[Any], options: EdgeOptions) -> tuple[EdgeOptions, list[str]]:
    """The options with the columns that the first rows suggest, so that every part uses the same ones."""
    delayed = require("dask", "cluster", "A cluster").delayed
    for table in tables:
        if chosen := client.compute(delayed(_choose_columns)(table, options)).result():
            return chosen
    raise InputError("The table has no edges.")


def _choose_columns(table: Table, options: EdgeOptions) -> tuple[EdgeOptions, list[str]] | None:
    if not len(table):
        return None
    rows = edge_rows(table, replace(options, directed=False, type="none"))  # a cluster holds one undirected graph
    return replace(rows.settled, weight=rows.settled.weight or "none"), list(rows.table.notes)


def _read_part(table: Table, options: EdgeOptions) -> _Part | None:
    if not len(table):
        return None
    rows = edge_rows(table, options)
    index, (source, target) = factorize(rows.source, rows.target)
    index = in_order_of_rows(index, source, target, 0)
    weight = np.ones(len(source)) if rows.weight is None else rows.weight
    with naming_the_row(rows.table):
        edges, counts = clean_rows(Edges(source, target, weight), index.__getitem__)
    return _Part(index.column, edges, counts | {"rows": len(edges.source)})


def _names(client: Any, parts: list[Any], counts: Counter[str]) -> Iterator[Column]:
    with progress("Reading the edges", len(parts)) as advance:
        for part in parts:
            if found := client.submit(_without_edges, part).result():
                counts.update(found[1])
                yield found[0]
            advance(1)


def _without_edges(part: _Part | None) -> tuple[Column, dict[str, int]] | None:
    return part and (part.names, part.counts)


def _merged(columns: Iterator[Column]) -> Index:
    """Merging only once the waiting names outnumber the known ones keeps both time and memory linear."""
    waiting: list[Column] = []
    for column in columns:
        waiting.append(column)
        if sum(map(len, waiting)) > 2 * len(waiting[0]):
            waiting = [factorize(*waiting)[0].column]
    return factorize(*waiting)[0]


def _split(part: _Part | None, index: Index, count: int) -> list[Edges | None]:
    """For each block, the rows with an end in it."""
    if part is None:
        return [None] * count
    position = index.find(part.names)
    edges = Edges(position[part.edges.source], position[part.edges.target], part.edges.weight)
    first, second = edges.source % count, edges.target % count
    return [edges.take((first == number) | (second == number)) for number in range(count)]


def _assemble(
    pieces: list[Edges | None], own: slice, repeats: Repeats, least: float | None
) -> tuple[SparseRows, dict[str, Any]]:
    graph, info = assemble(own.stop, *Edges.joined(piece for piece in pieces if piece is not None), repeats)
    info["pairs"] = int(np.diff(graph.indptr)[own].sum())
    if least is not None:
        edges = graph.edges()
        graph = from_edges(own.stop, edges.take(edges.weight >= least))
    return SparseRows(range(own.stop), *graph.arrays).part(own), info
