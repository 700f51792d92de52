"""A graph from a table with a row per edge."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Floats
from nodecast.core.errors import InputError
from nodecast.graph.assembly import Repeats, WeightError, from_edges
from nodecast.graph.columns import Column
from nodecast.graph.graph import Graph, NumberedRows
from nodecast.tables.edge_columns import NOT_A_WEIGHT, edge_columns
from nodecast.tables.numbers import numbers
from nodecast.tables.table import Choice, Table


@dataclass(frozen=True)
class EdgeOptions:
    """What the user said about the edges: see `read_graph`."""

    source: Choice = None
    target: Choice = None
    weight: Choice = None
    header: bool | None = None
    repeats: Repeats = None
    distances: bool = False
    min_weight: float | None = None

    @property
    def unweighted(self) -> bool:
        return self.weight is False or self.weight == "none"

    @property
    def merging(self) -> Repeats:
        return self.repeats or ("max" if self.distances else None)  # of two lengths, the shorter holds

    def check_weighted(self, name: str, weighted: bool) -> None:
        if not weighted and (self.distances or (self.min_weight is not None and self.repeats != "sum")):
            raise InputError(f"{name} has no weights for --distances or --min-weight. Name them with --weight.")

    def finish(self, graph: Graph, notes: list[str]) -> Graph:
        """The graph without its weak edges, and with `notes` in its `info`."""
        adjacency = graph.adjacency
        if self.min_weight is not None and graph.n_edges:
            edges = adjacency.edges()
            strong = edges.weight >= self.min_weight
            if not strong.any():
                heaviest = edges.weight.max()
                raise InputError(f"--min-weight {self.min_weight:g} leaves no edge: the heaviest weighs {heaviest:g}.")
            adjacency = from_edges(graph.n_nodes, edges.take(strong))
            notes = [*notes, f"edges lighter than {self.min_weight:g} dropped: {(~strong).sum():,}"]
        return Graph(adjacency, graph.index, {**graph.info, "notes": notes})


class EdgeRows(NamedTuple):
    table: Table  # with its header settled, and notes on how it was understood
    columns: tuple[int, int, int | None]
    source: Column
    target: Column
    weight: Floats | None


class NumberedEdges(NamedTuple):
    """All that a graph needs of a table. Whoever lets the table go before asking for the graph saves its memory."""

    rows: NumberedRows
    origin: Table  # without its columns
    options: EdgeOptions

    @classmethod
    def of(cls, table: Table, options: EdgeOptions, nodes: Any = None) -> "NumberedEdges":
        table, _, source, target, weight = edge_rows(table, options)
        return cls(NumberedRows.of(source, target, weight, nodes), replace(table, columns=()), options)

    def graph(self) -> Graph:
        """Its `info["notes"]` says how the table was understood."""
        with naming_the_row(self.origin):
            graph = self.rows.graph(self.options.merging)
        return self.options.finish(graph, list(self.origin.notes))


@contextmanager
def naming_the_row(table: Table) -> Iterator[None]:
    """Within the block, a refused weight is traced to its place in the table."""
    try:
        yield
    except WeightError as error:
        raise table.error(error.row, f"{error} {NOT_A_WEIGHT}") from None


def edge_rows(table: Table, options: EdgeOptions) -> EdgeRows:
    chosen = options.source, options.target, False if options.unweighted else options.weight
    table, source, target, weight = edge_columns(table, chosen, options.header, options.distances)
    weights = None if weight is None else numbers(table, weight, NOT_A_WEIGHT)
    options.check_weighted(table.name, weights is not None)
    if weights is not None and options.distances:
        weights = _similarities(table, source, target, weights)
    meaning = "lengths" if options.distances else "weights"
    weighting = "unweighted" if weight is None else f"{meaning} from {table.title(weight)}"
    table = table.noting(f"edges from {table.title(source)} to {table.title(target)}, {weighting}")
    return EdgeRows(table, (source, target, weight), table.ids(source), table.ids(target), weights)


def _similarities(table: Table, source: int, target: int, lengths: Floats) -> Floats:
    for row in np.flatnonzero(lengths == 0):
        if table.columns[source][int(row)].as_py() != table.columns[target][int(row)].as_py():
            raise table.error(
                row, "A length of 0 would be an infinite weight. Merge the nodes, or give a small length."
            )
    with np.errstate(over="ignore"):
        return np.divide(1, lengths, out=lengths.copy(), where=lengths > 0)
