"""What the service says about nodes: predictions, neighbourhoods, details and search."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.api.learner import Learner
from nodecast.core.errors import InputError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.live.server.messages import Match, Prediction, Reason, Report, Share, sent
from nodecast.tables.table import Table

DRAWN = 20  # neighbours
FOUND = 20  # matches


class Details:
    """A table with a row per node, to show and to search."""

    def __init__(self, table: Table, node: int) -> None:
        self.index = Index.of(table.ids(node), table.name)
        shown = [at for at in range(table.width) if at != node and not pa.types.is_nested(table.columns[at].type)]
        titles = [table.header[at] if table.header else f"column {at + 1}" for at in shown]
        try:
            self.columns = list(zip(titles, (table.columns[at].cast(pa.large_string()) for at in shown), strict=True))
        except pa.ArrowException as error:
            raise InputError(f"{table.name} has a column that cannot be shown as text: {error}") from None

    def of(self, node: Any) -> list[tuple[str, str]]:
        row = self.index.position(node)
        cells = [(title, column[row].as_py()) for title, column in self.columns] if row >= 0 else []
        return [(title, cell) for title, cell in cells if cell]

    def holding(self, text: str) -> Iterator[tuple[Any, str]]:
        """Each node with a cell that holds the text, and the start of that cell."""
        for title, column in self.columns:
            for row in _holding(column, text):
                yield self.index[row], f"{title}: {column[int(row)].as_py()[:200]}"


def prediction(learner: Learner, node: Any) -> Prediction:
    label, status = learner.predict(node), learner.status(node)
    confidence = learner.probabilities(node)[label] if status == "predicted" else float(status == "given")
    return Prediction(node=sent(node), label=sent(label), confidence=confidence, status=status)  # type: ignore[arg-type]


def report(learner: Learner, node: Any, details: Details | None) -> Report:
    graph, position = learner.graph, learner.graph.index.position(node)
    node = node if position < 0 else graph.index[position]
    around, degree = ([], 0) if position < 0 else _heaviest_neighbours(graph.adjacency, position)
    return Report(
        **dict(prediction(learner, node)),
        probabilities=[Share(label=sent(name), share=share) for name, share in learner.probabilities(node).items()],
        reasons=[
            Reason(node=sent(other), label=sent(name), share=share) for other, name, share in learner.nearby(node)
        ],
        details=details.of(node) if details else [],
        degree=degree,
        neighbours=[prediction(learner, graph.index[other]) for other in around],
        links=_links(graph.adjacency, [position, *around]) if around else [],
    )


def search(graph: Graph, details: Details | None, text: str) -> list[Match]:
    """The node with this id, then those whose id or details hold the text, in any letter case."""
    ids = graph.index.column
    ids = pa.chunked_array([map(str, ids)], pa.large_string()) if isinstance(ids, list) else ids.cast(pa.large_string())
    exact = [position for position in [graph.index.position(text)] if position >= 0]
    found = dict.fromkeys([*exact, *_holding(ids, text)[:FOUND].tolist()], "")
    for node, note in details.holding(text) if details else ():
        if len(found) >= FOUND:
            break
        if (position := graph.index.position(node)) >= 0:
            found.setdefault(position, note)
    return [Match(node=sent(graph.index[position]), text=note) for position, note in list(found.items())[:FOUND]]


def _holding(column: pa.ChunkedArray, text: str) -> np.ndarray:
    return np.flatnonzero(pc.match_substring(column, text, ignore_case=True).fill_null(False).to_numpy())


def _heaviest_neighbours(graph: Adjacency, node: int) -> tuple[list[int], int]:
    row = slice(graph.indptr[node], graph.indptr[node + 1])
    return graph.indices[row][np.argsort(-graph.weights[row], kind="stable")[:DRAWN]].tolist(), len(graph.indices[row])


def _links(graph: Adjacency, nodes: list[int]) -> list[tuple[int, int, float]]:
    links = []
    for first, node in enumerate(nodes):
        row = slice(graph.indptr[node], graph.indptr[node + 1])
        _, seconds, entries = np.intersect1d(nodes, graph.indices[row], assume_unique=True, return_indices=True)
        pairs = zip(seconds.tolist(), graph.weights[row][entries].tolist(), strict=True)
        links += [(first, second, weight) for second, weight in pairs if second > first]
    return links
