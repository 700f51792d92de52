"""A graph from a table with a row per edge."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Floats
from nodecast.core.errors import InputError
from nodecast.core.notes import warning
from nodecast.graph.assembly import Repeats, WeightError
from nodecast.graph.columns import Column, missing, to_arrow
from nodecast.graph.edge_list import EdgeList, without_light_edges
from nodecast.graph.graph import Graph, changed, graph_of_rows, noted
from nodecast.graph.index import Index
from nodecast.graph.spelling import one_spelling
from nodecast.tables import names
from nodecast.tables.edge_columns import NOT_A_WEIGHT, direction_column, settled_header, type_column, weight_column
from nodecast.tables.edge_ends import declares_direction, ends, names_two_kinds, shared_number
from nodecast.tables.numbers import numbers
from nodecast.tables.table import Choice, Table
from nodecast.tables.values import as_features, number_width


@dataclass(frozen=True)
class EdgeOptions:
    """What the user said about the edges: see `read_graph`."""

    source: Choice = None
    target: Choice = None
    weight: Choice = None
    header: bool | None = None
    repeats: Repeats = None
    distances: bool | None = None
    min_weight: float | None = None
    directed: bool | None = None
    type: Choice = None
    bipartite: bool | None = None
    signed: bool = False
    edge_features: Sequence[str | int] = ()
    second_kind: str | None = None  # the prefix of the second column's ids, if not that column's name
    partial: bool = False  # the rows are to be joined with others, so they are kept, light ones too

    @property
    def unweighted(self) -> bool:
        return self.weight is False or self.weight == "none"

    @property
    def merging(self) -> Repeats:
        return self.repeats or ("max" if self.distances else None)  # of two lengths, the shorter holds

    def check_weighted(self, name: str, weighted: bool) -> None:
        if self.signed and self.distances:
            raise InputError("--signed does not go with --distances: a length is never negative.")
        if weighted or self.partial:
            return
        if self.distances or (self.min_weight is not None and self.repeats != "sum"):
            raise InputError(f"{name} has no weights for --distances or --min-weight. Name them with --weight.")
        if self.signed:
            raise InputError(f"{name} has no weights for --signed. Name the column of signs with --weight.")

    def finish(self, graph: Graph, notes: Sequence[str]) -> Graph:
        """The graph without its light edges, and with `notes` in its `info`."""
        if self.min_weight is None or self.partial or not graph.n_edges:
            return changed(graph, info=graph.info | {"notes": [*graph.info.get("notes", []), *notes]})
        least, (lightest, heaviest) = self.min_weight, graph.adjacency.weight_range
        if least > heaviest:
            raise InputError(f"--min-weight {least:g} leaves no edge: the heaviest weighs {heaviest:g}.")
        adjacency = without_light_edges(graph.adjacency, least)
        notes = [*notes, f"edges lighter than {least:g} dropped: {graph.n_edges - adjacency.n_edges:,}"]
        if 0 < least < 1 <= lightest < heaviest:
            scale = 10 ** np.ceil(np.log10(heaviest))
            doubt = f"--min-weight {least:g} drops nothing: the weights run from {lightest:g} to {heaviest:g}"
            notes.append(warning(f"{doubt}. On that scale, did you mean --min-weight {least * scale:g}?"))
        least = max(least, graph.info.get("min_weight", least))
        return noted(changed(graph, adjacency=adjacency), notes, min_weight=least)


class EdgeRows(NamedTuple):
    table: Table  # with its header settled, and notes on how it was understood
    source: Column
    target: Column
    weight: Floats | None
    types: "Column | None"
    features: dict[str, Floats]
    settled: EdgeOptions  # with which another table is read as this one was


class NumberedEdges(NamedTuple):
    """All that a graph needs of a table. Whoever lets the table go before asking for the graph saves its memory."""

    nodes: Index
    rows: EdgeList
    origin: Table  # without its columns
    options: EdgeOptions

    @classmethod
    def of(cls, table: Table, options: EdgeOptions, nodes: Any = None) -> "NumberedEdges":
        table, source, target, weight, types, features, options = edge_rows(table, options)
        index, rows = EdgeList.of(source, target, weight, nodes, types, bool(options.directed))
        if nodes is None and (merged := one_spelling(index)):
            table = table.noting(f"merged with the same id in another Unicode form: {len(index) - len(merged[0]):,}")
            index, rows = merged[0], replace(rows, source=merged[1][rows.source], target=merged[1][rows.target])
        return cls(index, replace(rows, signed=options.signed, features=features), replace(table, columns=()), options)

    def graph(self) -> Graph:
        """Its `info["notes"]` says how the table was understood, and `info["reading"]` holds the settled options."""
        options = self.options
        with naming_the_row(self.origin):
            graph = graph_of_rows(self.nodes, self.rows, options.merging, options.partial)
        if options.min_weight is not None:
            graph = changed(graph, edge_list=self.rows)  # later rows may add up with light ones
        reading = {name: getattr(options, name) for name in READING} | {"edge_features": list(options.edge_features)}
        kinds = {"second_kinds": [options.second_kind]} if options.bipartite else {}
        return options.finish(noted(graph, [], reading={"": reading}, **kinds), self.origin.notes)


READING = ("source", "target", "weight", "distances", "directed", "type", "bipartite", "second_kind", "signed")


@contextmanager
def naming_the_row(table: Table) -> Iterator[None]:
    """Within the block, a refused weight is traced to its place in the table."""
    try:
        yield
    except WeightError as error:
        signed = " If negative edges join opposites, pass --signed." * ("the weight -" in str(error))
        raise table.error(error.row, f"{error}{signed} {NOT_A_WEIGHT}") from None


def edge_rows(table: Table, options: EdgeOptions) -> EdgeRows:
    """The table's columns, as `options` or else their names and contents say."""
    choices = options.source, options.target, options.weight, options.type, *options.edge_features
    table = settled_header(table, choices, options.header)
    source, target = ends(table, (options.source, options.target))
    others = [at for at in table.filled() if at not in (source, target)]
    described = [table.find(choice, "edge-feature") for choice in options.edge_features]
    features = {name: values for at in described for name, values in _edge_features(table, at)}
    gephi = direction_column(table, others)
    others = [at for at in others if not gephi or at != gephi[0]]
    kind = type_column(table, others) if options.type is None else _chosen(table, options.type, "type")
    others = [at for at in others if at != kind]
    weight = _weight(table, options, others, described)
    weights = None if weight is None else numbers(table, weight, NOT_A_WEIGHT)
    options.check_weighted(table.name, weights is not None)
    if weights is not None and options.distances:
        weights = _similarities(table, source, target, weights)
    declared = (options.directed, table.directed, gephi and gephi[1], declares_direction(table, source, target))
    directed = next(bool(said) for said in declared if said is not None)
    starts, targets = table.ids(source), table.ids(target)
    second_kind = _second_kind(table, options, (source, target), starts, targets)

    def name(position: int) -> str | int:
        return table.header[position] if table.header and table.header[position] else position + 1

    unused = [at for at in others if at != weight and at not in described]
    settled = replace(
        options,
        source=name(source),
        target=name(target),
        weight=name(weight) if weight is not None else "none" if others or options.unweighted else None,
        directed=directed,
        type="none" if kind is None else name(kind),
        bipartite=second_kind is not None,
        second_kind=second_kind,
        edge_features=list(map(name, described)),
    )
    table = table.noting(*_notes(table, settled, (source, target, weight, kind), unused, options.weight is None))
    if second_kind is not None:
        texts = (pa.scalar(text, pa.large_string()) for text in (second_kind, ":"))
        targets = pc.binary_join_element_wise(next(texts), to_arrow(targets).cast(pa.large_string()), next(texts))
    types = None if kind is None else _types(table, kind)
    return EdgeRows(table, starts, targets, weights, types, features, settled)


def _chosen(table: Table, choice: str | int, option: str) -> int | None:
    return None if choice is False or choice == "none" else table.find(choice, option)


def _weight(table: Table, options: EdgeOptions, others: list[int], described: list[int]) -> int | None:
    """An edge feature is the weight if it would be without being named, and has no value that a weight cannot."""
    if options.weight is not None:
        return _chosen(table, options.weight, "weight")
    if described:
        with suppress(InputError):
            weight = weight_column(table, others, options.distances, options.signed)
            if weight not in described or options.signed or np.all(numbers(table, weight or 0) >= 0):
                return weight
        others = [at for at in others if at not in described]
    return weight_column(table, others, options.distances, options.signed)


def _edge_features(table: Table, position: int) -> list[tuple[str, Floats]]:
    title, column = table.title(position), table.columns[position]
    if not number_width(column) and column.null_count < len(column):
        raise InputError(
            f"{table.name}: {title} holds no numbers or dates for --edge-feature. For kinds of edge, use --type."
        )
    values = as_features(table, position, "Mend the cell, or leave it empty.", np.float64)
    name = title.strip("'")
    return [(name if len(values) == 1 else f"{name}[{at}]", np.ascontiguousarray(row)) for at, row in enumerate(values)]


def _types(table: Table, position: int) -> Column:
    types = table.cells(position)
    for row in np.flatnonzero(missing(types))[:1]:
        raise table.error(row, f"The type in {table.title(position)} is empty. Fill it in, or pass --type none.")
    return types


def _second_kind(
    table: Table, options: EdgeOptions, columns: tuple[int, int], source: Column, target: Column
) -> str | None:
    """The prefix for the second column's ids, if they are another kind of node than the first's."""
    bipartite = table.bipartite if options.bipartite is None else options.bipartite
    if bipartite is None and names_two_kinds(table, *columns) and (shared := shared_number(source, target)):
        one, other = map(table.title, columns)
        raise InputError(
            f"{table.name}: is {shared} under {one} the same node as {shared} under {other}? Pass --bipartite if the "
            "columns name two kinds of node, or --no-bipartite if they name one."
        )
    own = (table.header[columns[1]] if table.header else "") or str(columns[1] + 1)
    return (options.second_kind or own) if bipartite else None


def _notes(
    table: Table, options: EdgeOptions, columns: tuple[int, int, int | None, int | None], unused: list[int], guess: bool
) -> Iterator[str]:
    source, target, weight, kind = (None if at is None else table.title(at) for at in columns)
    unused = [at for at in unused if table.names[at] not in names.NODE[:2]]
    if unused and (guess or weight):
        options_for = "--edge-feature" if weight else "--weight"
        yield f"not used{' as weights' * (not weight)} (see {options_for}): {', '.join(map(table.title, unused[:8]))}"
    if options.bipartite:
        yield f"two kinds of node: the ids in {target} become {options.second_kind}:ID"
    if kind:
        yield f"types from {kind}"
    if options.edge_features:
        yield f"edge features from {', '.join(map(repr, options.edge_features))}"
    weighting = f"{'lengths' if options.distances else 'weights'} from {weight}" if weight else "unweighted"
    yield f"{'directed ' * bool(options.directed)}edges from {source} to {target}, {weighting}"


def _similarities(table: Table, source: int, target: int, lengths: Floats) -> Floats:
    for row in np.flatnonzero(lengths == 0):
        if table.columns[source][int(row)].as_py() != table.columns[target][int(row)].as_py():
            raise table.error(
                row, "A length of 0 would be an infinite weight. Merge the nodes, or give a small length."
            )
    with np.errstate(over="ignore"):
        return np.divide(1, lengths, out=lengths.copy(), where=lengths > 0)
