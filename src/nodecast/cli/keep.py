"""Copy columns of the input files into the output: `--keep`, and the names that `--aliases` gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from nodecast.cli.graph_options import GraphOptions
from nodecast.cli.label_options import LabelOptions
from nodecast.cli.options import text
from nodecast.core.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from nodecast import Graph
    from nodecast.graph.columns import Column
    from nodecast.graph.index import Index
    from nodecast.tables.table import Table

Keep = Annotated[
    list[str] | None,
    text("COLUMN", "Copy this column of the labels, features or aliases into the output. May be repeated.", "--keep"),
]


@dataclass(frozen=True)
class Kept:
    """Columns by name, each with the distinct nodes that its cells are for."""

    columns: dict[str, tuple[Index, Any]]

    def add_to(self, table: pa.Table) -> pa.Table:
        """To a table with the column `node`. A name that is taken gets the prefix `input_`."""
        import pyarrow as pa

        from nodecast.graph.columns import as_column

        for name, (nodes, cells) in self.columns.items():
            rows = nodes.find(as_column(table["node"], "node"))
            title = f"input_{name}" if name in table.column_names else name
            table = table.append_column(title, cells.take(pa.array(rows, mask=rows < 0)))
        return table


def kept_columns(
    wanted: list[str] | None, graph: Graph, files: tuple[str, str | None], edges: GraphOptions, labels: LabelOptions
) -> Kept:
    """`files` are GRAPH and LABELS. They are read again, and of a node's rows the first counts."""
    import numpy as np

    from nodecast.graph.columns import missing, select
    from nodecast.graph.index import factorize
    from nodecast.graph.spelling import Spelling
    from nodecast.tables.names import plain_name

    found, seen = dict[str, Any](), list[str]()
    if not wanted:
        return Kept(found)

    def offered(table: Table) -> list[str]:
        return [
            name for name in wanted if name in (table.header or ()) or plain_name(name) in filter(None, table.names)
        ]

    for table, header, ids_of in _tables(graph, files, edges, labels):
        table = table.with_header(header, lambda headed: bool(offered(headed)))
        seen.append(f"{table.name} has {', '.join(map(repr, (table.header or table.row(0))[:30]))}")
        if names := [name for name in offered(table) if name not in found]:
            ids = Spelling(graph.index).respell(ids_of(table))[0]
            nodes, (codes,) = factorize(select(ids, ~missing(ids)))
            rows = np.flatnonzero(~missing(ids))[np.unique(codes, return_index=True)[1]]
            found |= {name: (nodes, table.columns[table.find(name, "keep")].take(rows)) for name in names}
        if found.keys() == set(wanted):
            return Kept({name: found[name] for name in wanted})
    lacking = next(name for name in wanted if name not in found)
    raise InputError(
        f"There is no column {lacking!r} for --keep among the labels, features or aliases. "
        f"{'; '.join(seen) or 'None of them is a table'}. Pipes, stores and saved graphs are not searched: give "
        "the table as a file."
    )


def _tables(
    graph: Graph, files: tuple[str, str | None], edges: GraphOptions, labels: LabelOptions
) -> Iterator[tuple[Table, bool | None, Callable[[Table], Column]]]:
    """Each input table, whether it is said to have a header, and the way to the ids of its rows.

    The features come first, since they cover more nodes than the labels.
    """
    from nodecast.cli.stores import is_store
    from nodecast.io.aliases import Aliases
    from nodecast.io.arrays import is_numpy
    from nodecast.io.formats import Dialect, load, opened, read_table
    from nodecast.io.graph_tables import GraphTables
    from nodecast.io.labels import LabelReader, known_ids
    from nodecast.io.node_features import SHEETS
    from nodecast.io.source import Source
    from nodecast.tables.labelling import node_column
    from nodecast.tables.node_ids import id_column, row_numbers
    from nodecast.tables.table import Table

    def is_file(path: str | None) -> bool:
        return path is not None and ((own := Path(path).expanduser()).is_file() or own.is_dir()) and not is_store(path)

    def labelled_ids(node: str | int | None, table: Table) -> Column:
        known = known_ids(graph, labels.aliases, labels.dialect)
        at = node_column(table, known) if node is None else table.find(node, "node")
        return known.translate(table.cells(at))[0] if isinstance(known, Aliases) else table.cells(at)

    def own_ids(node: str | int | None, table: Table) -> Column:
        columns = list(range(table.width))
        at = id_column(table, columns, graph.index, graph.first_kind) if node is None else None
        at = at if node is None or node == "none" else table.find(node, "id")
        return row_numbers(len(table)) if at is None else table.cells(at)

    def alias_ids(table: Table) -> Column:
        columns = map(table.cells, range(table.width))
        return max(columns, key=lambda cells: len(set(graph.index.find(cells).tolist())))

    def loaded(path: str, *arguments: Any) -> Any:
        """Arrays have no columns to keep."""
        source = opened(path)
        return None if isinstance(source, Source) and is_numpy(source.data) else load(source, *arguments)

    file, reader = edges.file, LabelReader(header=labels.labels_header, dialect=labels.dialect)
    nodes, plain = edges.feature_options, Dialect(None, file.encoding, None, file.verbatim)
    if is_file(nodes.source) and isinstance(
        content := loaded(nodes.source, nodes.dialect, nodes.header, SHEETS), Table
    ):
        yield content, nodes.header, partial(own_ids, nodes.id)
    if is_file(files[1]):
        content = replace(reader, first_node=labels.first_node).load(opened(files[1]))
        if isinstance(content, GraphTables):
            yield content.nodes, None, partial(own_ids, 1 + content.id_column(labels.id))
        elif isinstance(content, Table):
            yield content, reader.header, partial(labelled_ids, labels.node if labels.first_node is None else -1)
    if is_file(labels.aliases):
        yield read_table(labels.aliases, plain), None, alias_ids
    if is_file(files[0]) and (edges.features or files[1] is None):
        dialect = replace(plain, delimiter=file.delimiter, sheet=file.sheet, format=edges.graph_format)
        if isinstance(content := loaded(files[0], dialect, file.header), GraphTables):
            yield content.nodes, None, partial(own_ids, 1 + content.id_column(file.id))
        elif isinstance(content, Table) and edges.features:
            yield content, file.header, partial(own_ids, file.id)
