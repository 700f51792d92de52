"""Predict every node at once."""

from typing import Any

from nodecast.api.result import Result, no_evidence
from nodecast.base.method import Method
from nodecast.base.task import Task
from nodecast.core.arrays import Bools
from nodecast.core.errors import whole_number
from nodecast.graph.columns import select
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.graph.matching import match
from nodecast.methods import DEFAULT, resolve
from nodecast.tables.coerce import as_graph


def predict(graph: Any, labels: Any, method: str | Method = DEFAULT, seed: int = 0) -> Result:
    """A label for every node of `graph` that one of `labels`, a mapping or a pandas Series, can reach."""
    method, seed = resolve(method), whole_number("seed", seed)
    graph, labels = as_graph(graph), Labels.of(labels)
    task, inside = matched_task(graph, labels, seed)
    fit = method.run(task) if inside.any() else no_evidence(task)
    lacking = select(labels.nodes.column, ~inside)
    return Result(graph, method, task, fit, labels.classes.column, lacking, labels.codes[~inside])


def matched_task(graph: Graph, labels: Labels, seed: int) -> tuple[Task, Bools]:
    """The labels that are in the graph, on integers, and which of `labels` those are."""
    positions = match(graph, labels.nodes)
    inside = positions >= 0
    task = Task(graph.adjacency, positions[inside], labels.codes[inside], len(labels.classes), seed, index=graph.index)
    return task, inside
