"""The known labels, of which an evaluation gives some and tests the others."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nodecast.api.interpolation import finite_numbers
from nodecast.api.prediction import class_code
from nodecast.base.metrics import rare_class
from nodecast.base.task import Task
from nodecast.core.arrays import Array, Floats
from nodecast.graph.attributes import Attributes
from nodecast.graph.columns import Column, select, to_list
from nodecast.graph.graph import Graph, changed, with_nodes
from nodecast.graph.labels import Labels
from nodecast.graph.leaks import checked_attributes
from nodecast.graph.matching import match
from nodecast.graph.node_features import with_isolated, without_columns

_DOMINANT = 0.75  # a share of the labels in one class, from which the error says little about a rare one


@dataclass(frozen=True, eq=False)
class Truth:
    """A row is a position in `labels`, and in the nodes and codes of `task`."""

    graph: Graph  # with the labelled nodes that the user's graph lacks, as isolated ones
    labels: Labels
    task: Task
    measure: str = "error"  # by which methods are ranked in batch
    positive: int | None = None  # the class whose average precision and AUC are measured
    values: Floats | None = None  # each row's number, in regression

    @classmethod
    def of(cls, graph: Graph, labels: Labels, find: Any = None, numeric: bool = False) -> Truth:
        """`find` names the positive class. By default it is a rare one, or the smaller of two."""
        positions = match(graph, labels.nodes).copy()
        lacking, attributes = positions < 0, checked_attributes(graph, labels, positions)
        positions[lacking] = graph.n_nodes + np.arange(count := int(lacking.sum()))
        graph = _for_learners(graph, attributes, select(labels.nodes.column, lacking))
        attributes = with_isolated(attributes, count)
        n_classes = len(labels.classes)
        task = Task(graph.adjacency, positions, labels.codes, n_classes, 0, attributes, graph.index, graph.first_kind)
        if numeric:
            return cls(graph, labels, task, "rmse", values=finite_numbers(labels))
        return cls(graph, labels, task, *_objective(labels, find))

    @property
    def classes(self) -> list[Any]:
        return to_list(self.labels.classes.column)

    @property
    def strata(self) -> Array:
        """What folds spread evenly."""
        return self.task.codes if self.values is None else np.zeros(len(self.labels), np.int32)

    def take(self, rows: Array) -> Labels:
        """The labels of these rows, in this order, with the graph's ids."""
        nodes = self.graph.index.take(self.task.nodes[rows])
        return Labels.from_columns(nodes, self.labels.classes.take(self.task.codes[rows]))

    def against_the_rest(self, code: int) -> Truth:
        """The two-class problem in which this class is 1 and the others are 0."""
        labels = Labels.from_columns(self.labels.nodes.column, (self.task.codes == code).astype(int))
        return Truth(self.graph, labels, replace(self.task, codes=labels.codes, n_classes=2), positive=1)


def _for_learners(graph: Graph, checked: Attributes, lacking: Column) -> Graph:
    """Without the features that leak the labels, and with the `lacking` nodes as isolated ones."""
    if (features := graph.node_features) is not None:
        leaks = set(features.columns) - set(checked.features.columns if checked.features else ())
        graph = changed(graph, node_features=without_columns(features, leaks)) if leaks else graph
    return with_nodes(graph, graph.index.extended(lacking)) if len(lacking) else graph


def _objective(labels: Labels, find: Any) -> tuple[str, int | None]:
    if find is not None:
        return "average_precision", class_code(to_list(labels.classes.column), find)
    sizes, rare = np.bincount(labels.codes), rare_class(labels.codes)
    if rare is None:
        return "error", 1 - int(sizes.argmax()) if len(sizes) == 2 else None
    return "average_precision" if sizes.max() >= _DOMINANT * len(labels) else "error", rare
