"""The facts about a graph and its labels that decide whether to trust a prediction."""

import math
from typing import Any

import numpy as np

from nodecast.api.edges import QUICK_CORE, cutsize
from nodecast.base.committee import Committee
from nodecast.base.task import Task
from nodecast.core.arrays import Array
from nodecast.core.errors import whole_number
from nodecast.core.types import GraphLike, Info, LabelsLike
from nodecast.evaluation import verdict
from nodecast.evaluation.truth import Truth
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.tables.coerce import as_graph, graph_and_labels
from nodecast.trees.forest import Forest

_TREES = 10


def inspect(graph: GraphLike, labels: LabelsLike | None = None, seed: int = 0, *, numeric: bool = False) -> Info:
    """Describe a graph and its labels, and say by cross-validation whether it predicts them.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, with any features.
    labels : mapping, Series or array, optional
        The known labels. Without them only the graph is described.
    seed : int, default 0
        The same seed gives the same folds.
    numeric : bool, default False
        The labels are measurements.

    Returns
    -------
    dict
        Plain values, under ``nodes``, ``edges``, ``components``, ``degrees`` and ``weights``. Labels add ``labels``,
        ``prediction`` and ``notes`` on features that leak them. Classes add ``homophily`` and ``cutsize``.

        ``prediction`` has a ``verdict`` (``"yes"``, ``"slightly"``, ``"no"`` or ``"unclear"``) and a ``sentence``.
        With enough labels it has the ``accuracy``, its 95% ``interval``, the ``baseline`` of guessing, the
        ``calibration_error`` and the figures of each of the ``classes``. A rare class adds ``ranking``, with its
        ``average_precision`` and ``auc``. Numbers have ``rmse`` and ``r2`` instead.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth = nc.generators.block_model([50, 50], p_in=0.3, p_out=0.01)
    >>> facts = nc.inspect(graph, truth)
    >>> facts["nodes"], facts["prediction"]["verdict"]
    (100, 'yes')
    """
    seed = whole_number("seed", seed)
    graph, known = (as_graph(graph), None) if labels is None else graph_and_labels(graph, labels, numeric)
    adjacency = graph.adjacency
    sizes = np.bincount(adjacency.component)
    facts: dict[str, Any] = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "components": {"count": len(sizes), "largest": int(sizes.max(initial=0)), "isolated": int((sizes == 1).sum())},
        "degrees": _spread(np.diff(adjacency.indptr)),
        "weights": _spread(adjacency.edges().weight),
    }
    if known is None:
        return facts
    truth = Truth.of(graph, known, numeric=numeric)
    facts |= {"labels": _coverage(graph, truth.task), "notes": list(truth.task.attributes.notes)}
    if truth.values is not None:
        facts["labels"]["values"] = _spread(truth.values)
    else:
        facts["labels"]["classes"] = _class_sizes(known)
        facts |= {"homophily": _homophily(truth.task), "cutsize": _cut(graph, known, truth.task, seed)}
    if len(known.classes) < 2:
        sentence = "There is nothing to predict without two different labels. For the members of one set, use rank."
        return facts | {"prediction": {"verdict": "unclear", "sentence": sentence}}
    return facts | {"prediction": verdict.cross_validated(truth, seed)}


def _spread(values: Array) -> dict[str, float] | None:
    if not len(values):
        return None
    least, most = values.min().item(), values.max().item()
    return {"min": least, "median": float(np.median(values)), "mean": float(values.mean()), "max": most}


def _coverage(graph: Graph, truth: Task) -> dict[str, Any]:
    component = truth.component
    return {
        "count": len(truth.nodes),
        "not_in_graph": truth.graph.n_nodes - graph.n_nodes,
        "unlabelled": truth.graph.n_nodes - len(truth.nodes),
        "unreachable": int(np.count_nonzero(~np.isin(component, component[truth.nodes]))),
    }


def _class_sizes(labels: Labels) -> dict[Any, int]:
    sizes = np.bincount(labels.codes)
    return {labels.classes[code]: int(sizes[code]) for code in np.argsort(-sizes, kind="stable")}


def _homophily(truth: Task) -> dict[str, Any]:
    """Among the edges with two labelled ends. Chance pairs those same ends at random."""
    ends = np.array([truth.code[nodes] for nodes in truth.graph.edges()[:2]])
    ends = ends[:, (ends >= 0).all(axis=0)]
    if not ends.size:
        return {"edges": 0, "agreeing": None, "chance": None}
    counts = np.bincount(ends.ravel()).astype(float)
    chance = counts @ (counts - 1) / (ends.size * (ends.size - 1))
    return {"edges": ends.shape[1], "agreeing": float(np.mean(ends[0] == ends[1])), "chance": float(chance)}


def _cut(graph: Graph, labels: Labels, truth: Task, seed: int) -> dict[str, Any]:
    """On a large graph, counting in a few random trees is much quicker than estimating every edge's resistance."""
    cut = cutsize(graph, labels, seed)
    facts = {"edges": cut.edges, "weight": cut.weight}
    if graph.n_nodes <= QUICK_CORE or not cut.edges:
        return facts | {"expected_in_tree": cut.expected_in_tree, "standard_error": 0.0, "notes": []}

    def cut_edges(forest: Forest) -> int:
        above, below = (truth.code[nodes] for nodes in forest.edges()[:2])
        return int(np.count_nonzero((above != below) & (above >= 0) & (below >= 0)))

    trees = int(np.clip(2_000_000 // graph.n_nodes, _TREES, 200))
    counts, info = Committee("random", trees).build(graph.adjacency, seed, cut_edges, list)
    # Trees that all agree do not show that no tree differs.
    error = max(float(np.std(counts, ddof=1)) / math.sqrt(trees), 1 / trees)
    return facts | {"expected_in_tree": float(np.mean(counts)), "standard_error": error, "notes": info.get("notes", [])}
