"""Predict every node at once."""

from dataclasses import replace

import numpy as np

from nodecast.api.result import Result, no_evidence
from nodecast.base.method import Method
from nodecast.base.task import Task
from nodecast.core.arrays import Bools, Ints
from nodecast.core.errors import whole_number
from nodecast.core.types import GraphLike, LabelsLike
from nodecast.graph.columns import Column, select
from nodecast.graph.graph import Graph, left_out
from nodecast.graph.index import Index
from nodecast.graph.labels import Labels
from nodecast.graph.leaks import checked_attributes
from nodecast.graph.matching import match
from nodecast.methods import DEFAULT, resolve
from nodecast.tables.coerce import graph_and_labels, unseen_warnings


def predict(graph: GraphLike, labels: LabelsLike, method: str | Method = DEFAULT, seed: int = 0) -> Result:
    """Predict a label for every node from the few that are known: semi-supervised node classification.

    Parameters
    ----------
    graph : Graph or graph-like
        A `Graph`, a sparse adjacency matrix, a frame or an array of edges, or a graph of NetworkX, igraph, PyTorch
        Geometric, OGB or AnnData.
    labels : mapping, Series, frame or array
        The known classes, by node. Entry i of an array is for the node named i. None, NaN and masked entries are
        unlabelled, and so is -1 in an array or a Series, unless 1 is the only other class. For AnnData, this may be
        the name of a column of ``obs``.
    method : str or Method, default "auto"
        A method, or its name with any options, such as ``"wta:trees=7"``.
    seed : int, default 0
        The same seed gives the same result.

    Returns
    -------
    Result
        Each node's label, probabilities and status. Its ``info["notes"]`` holds any doubts.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges([0, 1, 2], [1, 2, 3])
    >>> nc.predict(graph, {0: "x", 3: "y"}).labels.tolist()
    ['x', 'x', 'y', 'y']
    >>> nc.predict(graph, [0, -1, -1, 1]).labels.tolist()
    [0, 0, 1, 1]
    """
    method, seed = resolve(method), whole_number("seed", seed)
    own, known = graph_and_labels(graph, labels)
    task, inside = matched_task(own, known, seed)
    if method.uses_attributes:
        task = replace(task, attributes=checked_attributes(own, known))
    fit = method.run(task) if inside.any() else no_evidence(task)
    result = Result(own, method, task, fit, known.classes.column, *_outside(own, known, inside))
    result.names = known.names
    unseen = unseen_warnings(own, graph) + unseen_warnings(known, labels)
    notes = task.attributes.notes if method.uses_attributes else left_out(own, method.name)
    result.info["notes"] = [*unseen, *notes, *result.info["notes"]]
    return result


def _outside(graph: Graph, labels: Labels, inside: Bools) -> tuple[Column, Ints]:
    """The nodes that only the labels list, and their codes: -1 for those listed without a label."""
    lacking, codes = select(labels.nodes.column, ~inside), labels.codes[~inside]
    if len(labels.unlabelled):
        lacking = Index(lacking).extended(select(labels.unlabelled, graph.index.find(labels.unlabelled) < 0)).column
    return lacking, np.pad(codes, (0, len(lacking) - len(codes)), constant_values=-1)


def matched_task(graph: Graph, labels: Labels, seed: int) -> tuple[Task, Bools]:
    """The labels that are in the graph, on integers, and which of `labels` those are."""
    positions = match(graph, labels.nodes)
    inside = positions >= 0
    task = Task(graph.adjacency, positions[inside], labels.codes[inside], len(labels.classes), seed, index=graph.index)
    return replace(task, first_kind=graph.first_kind), inside
