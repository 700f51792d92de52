"""What the service says about nodes: predictions, neighbourhoods and search."""

from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.api.learner import Learner
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.graph import Graph
from nodecast.live.server.details import Details, rows_holding
from nodecast.live.server.messages import Card, Health, Match, Neighbour, Prediction, Reason, Report, Share, sent
from nodecast.live.store import Store

DRAWN = 20  # neighbours
FOUND = 20  # matches


def health(store: Store) -> Health:
    facts = store.summary()
    facts["classes"] = list(map(sent, facts["classes"]))
    name = store.path.name.encode(errors="replace").decode()
    return Health(**facts, status="ok", name=name, method=str(store.method), classes_fixed=store.classes_fixed)


def card(node: Any, label: Any, details: Details | None) -> Card:
    title, picture = (details.title(node), details.picture(node)) if details else (None, None)
    return Card(node=sent(node), label=sent(label), title=title, picture=picture is not None)


def prediction(learner: Learner, node: Any) -> Prediction:
    label, status = learner.predict(node), learner.status(node)
    confidence = learner.probabilities(node)[label] if status == "predicted" else float(status == "given")
    return Prediction(node=sent(node), label=sent(label), confidence=confidence, status=status)  # type: ignore[arg-type]


def report(learner: Learner, node: Any, details: Details | None) -> Report:
    graph, position = learner.graph, learner.graph.index.position(node)
    node = node if position < 0 else graph.index[position]
    around, degree = ([], 0) if position < 0 else _heaviest_neighbours(graph.adjacency, position)
    return Report(
        **dict(_described(learner, node, details)),
        probabilities=[Share(label=sent(name), share=share) for name, share in learner.probabilities(node).items()],
        reasons=[
            Reason(**dict(card(other, name, details)), share=share) for other, name, share in learner.nearby(node)
        ],
        details=details.of(node) if details else [],
        degree=degree,
        neighbours=[_described(learner, graph.index[other], details) for other in around],
        links=_links(graph.adjacency, [position, *around]) if around else [],
    )


def search(graph: Graph, details: Details | None, text: str) -> list[Match]:
    """The node with this id, then those whose id or details hold the text, in any letter case."""
    ids = graph.index.column
    ids = pa.chunked_array([map(str, ids)], pa.large_string()) if isinstance(ids, list) else ids.cast(pa.large_string())
    exact = [position for position in [graph.index.position(text)] if position >= 0]
    found = dict.fromkeys([*exact, *rows_holding(ids, text)[:FOUND].tolist()], "")
    for node, note in details.holding(text) if details else ():
        if len(found) >= FOUND:
            break
        if (position := graph.index.position(node)) >= 0:
            found.setdefault(position, note)
    return [Match(**dict(card(graph.index[at], None, details)), text=note) for at, note in list(found.items())[:FOUND]]


def _described(learner: Learner, node: Any, details: Details | None) -> Neighbour:
    predicted = prediction(learner, node)
    return Neighbour(**dict(card(node, None, details)) | dict(predicted))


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
