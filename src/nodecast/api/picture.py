"""A result as a picture."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from nodecast.base.task import Task
from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError
from nodecast.graph.columns import as_column, to_list
from nodecast.graph.graph import Graph
from nodecast.plot import canvas
from nodecast.plot.drawing import MOST_EDGES, Scene, draw
from nodecast.plot.layout import force_layout
from nodecast.plot.sampling import coarsened, sample

MOST_NODES = 3000


class Prediction(Protocol):
    """What a picture needs of a `Result`."""

    graph: Graph
    task: Task
    classes: Array
    codes: Ints
    info: dict[str, Any]

    @property
    def confidence(self) -> Floats: ...


def plot(result: Prediction, path: Any = None, positions: Any = None) -> Any:
    """See `Result.plot`."""
    canvas.matplotlib() if path is None else canvas.check_picture(path)
    graph, rng = result.graph, np.random.default_rng(result.task.seed)
    n, adjacency, given = graph.n_nodes, graph.adjacency, result.task.code >= 0
    if not n:
        raise InputError("The graph has no node to draw.")
    if positions is None and graph.point_set is not None and graph.point_set.points.shape == (n, 2):
        positions = graph.point_set.points if isinstance(graph.point_set.points, np.ndarray) else None
    points = None if positions is None else _points(graph, positions)
    nodes, title = np.arange(n, dtype=np.int32), f"{result.info['method']}: {n:,} nodes, {given.sum():,} given"
    if n > MOST_NODES:
        nodes = sample(result.codes[:n], given, MOST_NODES, rng)
        adjacency = coarsened(adjacency, nodes)
        title += f"\nA sample of {len(nodes):,} nodes. Lines join those whose surroundings are best connected."
    edges = adjacency.edges()
    if adjacency.n_edges > MOST_EDGES:
        edges = edges.take(rng.permutation(adjacency.n_edges)[:MOST_EDGES])
        title += f"\nA sample of {MOST_EDGES:,} of the {adjacency.n_edges:,} edges."
    points = force_layout(adjacency, rng) if points is None else points[nodes]
    names = to_list(graph.index.take(nodes))
    scene = Scene(points, names, result.codes[nodes], given[nodes], result.confidence[nodes], edges)
    sizes = np.bincount(result.codes[:n] + 1, minlength=len(result.classes) + 1)[1:].astype(np.int32)
    figure = draw(scene, result.classes.tolist(), sizes, title, interactive=path is None)
    if path is not None:
        canvas.save(figure, path)
    return figure


def _points(graph: Graph, positions: Any) -> Floats:
    rows = None
    if isinstance(positions, Mapping):
        rows, positions = graph.index.find(as_column(list(positions), "positions")), list(positions.values())
    try:
        points = np.array(positions, float)
    except (TypeError, ValueError):
        points = np.zeros(0)
    if points.shape != (graph.n_nodes if rows is None else len(rows), 2):
        raise InputError("positions must give x and y for each node: a mapping, or a row for each of graph.nodes.")
    if rows is not None:
        listed, points = points, np.full((graph.n_nodes, 2), np.nan)
        points[rows[rows >= 0]] = listed[rows >= 0]
    for position in np.flatnonzero(~np.isfinite(points).all(axis=1))[:1]:
        raise InputError(f"positions has no finite x and y for the node {graph.index[position]!r}.")
    return points
