"""From a table of node features, in parts, to the rows of each block, under the same rules as on one machine."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nodecast.cluster.distributed import Distributed, share
from nodecast.cluster.partitions import Parts, is_partitioned
from nodecast.core.arrays import Array, Ints
from nodecast.graph.attributes import FeatureMatrix
from nodecast.graph.columns import Column, concatenated, to_arrow
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.graph.node_features import overlaid, take_rows
from nodecast.io.node_features import NodeFeatureOptions
from nodecast.tables.node_features import IDS_OR_NOT, Placement
from nodecast.tables.node_ids import check_row_order, may_number_rows, row_numbers
from nodecast.tables.table import Table

_Piece = tuple[FeatureMatrix, Ints]  # some rows, and where they belong in their block


class NodeFeatures(NamedTuple):
    nodes: Index  # the graph's nodes, and then those that only the features name
    columns: FeatureMatrix  # without rows
    notes: list[str]
    deal: Callable[[Distributed[Any]], Distributed[FeatureMatrix]]  # to the same blocks as its argument


def read_node_features(client: Any, nodes: Graph, options: NodeFeatureOptions) -> NodeFeatures | None:
    """`nodes` has no edges. Features that workers cannot read are read here, and sent to them."""
    if is_partitioned(options.source):
        return _read_parts(Parts(client, options.source, "node features"), nodes, options)
    graph = options.added_to(nodes)
    if (features := graph.node_features) is None:
        return None

    def deal(blocks: Distributed[Any]) -> Distributed[FeatureMatrix]:
        return blocks.dealt(take_rows(features, np.arange(blocks.n_nodes)[own]) for own in blocks.nodes)

    return NodeFeatures(graph.index, take_rows(features, np.arange(0)), graph.info["notes"], deal)


def _read_parts(parts: Parts, nodes: Graph, options: NodeFeatureOptions) -> NodeFeatures:
    placement, head = Placement(nodes.index, nodes.first_kind, options.skip, options.id), parts.head
    node = placement.id_column(head, count := sum(parts.lengths))
    if node is None and options.id is None:
        offered = sorted({*range(head.width)} - {head.find(choice, "skip") for choice in options.skip})
        for at in may_number_rows(head, offered, count):
            column = _whole_column(parts, partial(Table.cells, position=at))
            check_row_order(Table(head.name, [to_arrow(column)], [head.title(at).strip("'")]), [0], IDS_OR_NOT)
    ids = None if node is None else _whole_column(parts, partial(Table.ids, position=node))
    index, positions, notes = placement.positions(ids, count, f"{head.name}: the features")
    own = row_numbers(len(head)) if node is None else head.ids(node)
    sample = Placement(Index.of(own), None, options.skip, None if node is None else node + 1).place(head, own)
    columns = take_rows(sample.features, np.arange(0))

    def deal(blocks: Distributed[Any]) -> Distributed[FeatureMatrix]:
        places = [share(parts.client, own) for own in np.split(positions, np.cumsum(parts.lengths)[:-1])]
        splits = parts.map(partial(_split, columns, len(blocks.futures)), places)
        return blocks.regrouped(splits).map(_block, blocks.dealt(blocks.nodes))

    return NodeFeatures(index, columns, [sample.notes[0], *notes, *sample.notes[1:]], deal)


def _whole_column(parts: Parts, read: Callable[[Table], Column]) -> Column:
    return concatenated(*parts.client.gather(parts.map(read)))


def _split(like: FeatureMatrix, count: int, table: Table, positions: Array) -> list[_Piece]:
    rows, table = row_numbers(len(table)), replace(table, columns=[*table.columns])  # placing takes its columns
    features = Placement(Index.of(rows), like=like).place(table, rows).features
    place, block = np.divmod(positions, count)
    return [(take_rows(features, np.flatnonzero(block == number)), place[block == number]) for number in range(count)]


def _block(pieces: list[_Piece], own: slice) -> FeatureMatrix:
    return overlaid(pieces, len(range(own.stop)[own]))
