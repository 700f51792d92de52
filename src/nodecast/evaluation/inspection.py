"""The facts about a graph and its labels that decide whether to trust a prediction."""

import math
from typing import Any

import numpy as np

from nodecast.api.edges import QUICK_CORE, cutsize
from nodecast.base.committee import Committee
from nodecast.base.task import Task
from nodecast.core.arrays import Array
from nodecast.core.errors import whole_number
from nodecast.evaluation import verdict
from nodecast.evaluation.truth import truth_task
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.tables.coerce import as_graph, as_labels
from nodecast.trees.forest import Forest

_TREES = 10


def inspect(graph: Any, labels: Any = None, seed: int = 0) -> dict[str, Any]:
    """Plain values under nodes, edges, components, degrees and weights.

    With labels, also under labels, homophily, cutsize and prediction, whose `sentence` says if the graph predicts them.
    """
    graph, seed = as_graph(graph), whole_number("seed", seed)
    adjacency = graph.adjacency
    sizes = np.bincount(adjacency.component)
    facts: dict[str, Any] = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "components": {"count": len(sizes), "largest": int(sizes.max(initial=0)), "isolated": int((sizes == 1).sum())},
        "degrees": _spread(np.diff(adjacency.indptr)),
        "weights": _spread(adjacency.edges().weight),
    }
    if labels is None:
        return facts
    labels = as_labels(labels, graph)
    truth = truth_task(graph, labels)
    facts |= {"labels": _balance(graph, labels, truth), "homophily": _homophily(truth)}
    facts["cutsize"] = _cut(graph, labels, truth, seed)
    if len(labels.classes) < 2:
        sentence = "There is nothing to predict without labels of two classes. For the members of one set, use rank."
        return facts | {"prediction": {"verdict": "unclear", "sentence": sentence}}
    return facts | {"prediction": verdict.held_out(truth, seed)}


def _spread(values: Array) -> dict[str, float] | None:
    if not len(values):
        return None
    least, most = values.min().item(), values.max().item()
    return {"min": least, "median": float(np.median(values)), "mean": float(values.mean()), "max": most}


def _balance(graph: Graph, labels: Labels, truth: Task) -> dict[str, Any]:
    sizes, component = np.bincount(labels.codes), truth.graph.component
    return {
        "count": len(labels),
        "classes": {labels.classes[code]: int(sizes[code]) for code in np.argsort(-sizes, kind="stable")},
        "not_in_graph": truth.graph.n_nodes - graph.n_nodes,
        "unlabelled": truth.graph.n_nodes - len(labels),
        "unreachable": int(np.count_nonzero(~np.isin(component, component[truth.nodes]))),
    }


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
