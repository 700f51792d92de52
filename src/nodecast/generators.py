"""Synthetic graphs of the literature, on the nodes 0..n-1, and label noise."""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats
from nodecast.core.errors import InputError, WorkLimitError, whole_number
from nodecast.core.numbers import real_number
from nodecast.core.types import LabelsLike
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.tables.coerce import as_labels

MOST_EDGES = 200_000_000

Pairs = tuple[Array, Array]


class Labelled(NamedTuple):
    """A generated graph with its true labels.

    Attributes
    ----------
    graph : Graph
        The graph.
    truth : Labels
        The class of every node.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth = nc.generators.block_model([3, 3], 1, 0)
    >>> list(truth.values())
    [0, 0, 0, 1, 1, 1]
    """

    graph: Graph
    truth: Labels


class LabelledPoints(NamedTuple):
    """Generated points, with their neighbour graph and true labels.

    Attributes
    ----------
    graph : Graph
        The graph, in which node i is point i.
    truth : Labels
        The class of every node.
    points : ndarray of shape (n, dimensions)
        The coordinates.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth, points = nc.generators.cube(20, dimensions=3)
    >>> points.shape
    (20, 3)
    """

    graph: Graph
    truth: Labels
    points: Floats


def path(n: int) -> Graph:
    """A path: nodes in a row.

    Parameters
    ----------
    n : int
        The number of nodes.

    Returns
    -------
    Graph
        Unweighted, on the nodes from 0.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.path(4)
    >>> graph.n_nodes, graph.n_edges
    (4, 3)
    """
    return _graph(n, _path(0, _count("n", n)))


def star(leaves: int) -> Graph:
    """A star: node 0, joined to each leaf.

    Parameters
    ----------
    leaves : int
        The number of leaves.

    Returns
    -------
    Graph
        Unweighted, on the nodes from 0.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.star(4)
    >>> graph.n_nodes, graph.n_edges
    (5, 4)
    """
    return spider(np.ones(_count("leaves", leaves), int))


def spider(legs: Sequence[int] | Array) -> Graph:
    """A spider: paths that meet at node 0, numbered outwards leg by leg.

    Parameters
    ----------
    legs : sequence of int
        The edges of each path.

    Returns
    -------
    Graph
        Unweighted, on the nodes from 0.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.spider([2, 3, 5])
    >>> graph.n_nodes, graph.n_edges
    (11, 10)
    """
    lengths = _counts("legs", legs)
    inner, outer = _path(0, 1 + _within_limit(sum(lengths)))
    inner[np.cumsum(lengths) - lengths] = 0
    return _graph(len(outer) + 1, (inner, outer))


def octopus(arms: int, length: int) -> Graph:
    """An octopus: the body 0, the head 1, and equal arms, whose tips are 1 + length, 1 + 2 length, and so on.

    Parameters
    ----------
    arms : int
        The number of arms.
    length : int
        The edges of each arm.

    Returns
    -------
    Graph
        Unweighted, on the nodes from 0.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.octopus(8, 3)
    >>> graph.n_nodes, graph.n_edges
    (26, 25)
    """
    return spider([1, *[_count("length", length)] * _count("arms", arms)])


def clique(n: int) -> Graph:
    """A complete graph.

    Parameters
    ----------
    n : int
        The number of nodes.

    Returns
    -------
    Graph
        Unweighted, on the nodes from 0.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.clique(4)
    >>> graph.n_nodes, graph.n_edges
    (4, 6)
    """
    return _graph(n, _clique(0, _count("n", n)))


def barbell(size: int, bridges: int = 1) -> Graph:
    """A barbell: two cliques, joined by a few edges.

    Parameters
    ----------
    size : int
        The nodes of each clique.
    bridges : int, default 1
        How many of the first clique's nodes are joined to their twins in the second.

    Returns
    -------
    Graph
        Unweighted, on the nodes from 0.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.barbell(4)
    >>> graph.n_nodes, graph.n_edges
    (8, 13)
    """
    if _count("bridges", bridges) > _count("size", size):
        raise InputError(f"Cliques of {size} nodes have room for at most {size} bridges, not {bridges}.")
    return _graph(2 * size, _clique(0, size), _clique(size, size), (np.arange(bridges), size + np.arange(bridges)))


def lollipop(size: int, length: int) -> Graph:
    """A lollipop: a clique, and a path that hangs from its last node.

    Parameters
    ----------
    size : int
        The nodes of the clique.
    length : int
        The further nodes on the path.

    Returns
    -------
    Graph
        Unweighted, on the nodes from 0.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.lollipop(4, 3)
    >>> graph.n_nodes, graph.n_edges
    (7, 9)
    """
    n = _count("size", size) + _count("length", length)
    return _graph(n, _clique(0, size), _path(size - 1, length + 1))


def grid(rows: int, columns: int | None = None) -> Graph:
    """A two-dimensional lattice, numbered row by row.

    Parameters
    ----------
    rows : int
        The number of rows.
    columns : int, optional
        The number of columns. By default the grid is square.

    Returns
    -------
    Graph
        Unweighted, on the nodes from 0.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.grid(2, 3)
    >>> graph.n_nodes, graph.n_edges
    (6, 7)
    """
    rows, columns = _count("rows", rows), _count("columns", rows if columns is None else columns)
    nodes = np.arange(_within_limit(2 * rows * columns) // 2).reshape(rows, columns)
    return _graph(nodes.size, (nodes[:, :-1].ravel(), nodes[:, 1:].ravel()), (nodes[:-1].ravel(), nodes[1:].ravel()))


def random_tree(n: int, seed: int = 0) -> Graph:
    """A uniformly random labelled tree: each of the n^(n-2) is as likely (Aldous 1990).

    Parameters
    ----------
    n : int
        The number of nodes.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Graph
        Unweighted, on the nodes from 0.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.random_tree(10)
    >>> graph.n_nodes, graph.n_edges
    (10, 9)
    """
    (before, node), rng = _path(0, _count("n", n)), _generator(seed)
    name = rng.permutation(n)
    return _graph(n, (name[np.minimum(before, rng.integers(n, size=n - 1))], name[node]))


def block_model(sizes: Sequence[int], p_in: float, p_out: float, seed: int = 0) -> Labelled:
    """A stochastic block model, whose blocks are the classes 0, 1, ...

    Parameters
    ----------
    sizes : sequence of int
        The nodes of each block.
    p_in : float
        The probability of an edge between two nodes of one block.
    p_out : float
        The same for different blocks.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Labelled
        The graph and its truth.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth = nc.generators.block_model([50, 50], 0.2, 0.01)
    >>> graph.n_nodes, truth[99]
    (100, 1)
    """
    sizes, rng = _counts("sizes", sizes), _generator(seed)
    p_in, p_out = real_number("p_in", p_in, 0, 1), real_number("p_out", p_out, 0, 1)
    n, within = _within_limit(sum(sizes)), sum(math.comb(size, 2) for size in sizes)
    _within_limit(round(p_in * within + p_out * (math.comb(n, 2) - within)))
    first, parts = np.cumsum(sizes) - sizes, []
    for a, b in combinations_with_replacement(range(len(sizes)), 2):
        cells = sizes[a] * sizes[b]
        chosen = rng.choice(cells, rng.binomial(cells, p_in if a == b else p_out), replace=False, shuffle=False)
        source, target = first[a] + chosen // sizes[b], first[b] + chosen % sizes[b]
        parts.append((source[source < target], target[source < target]))
    return Labelled(_graph(n, *parts), _truth(np.repeat(np.arange(len(sizes)), sizes)))


def two_moons(
    n: int, noise: float = 0.05, *, k: int = 10, radius: float | None = None, seed: int = 0
) -> LabelledPoints:
    """Two interlocking half circles of radius 1, as a neighbour graph.

    Parameters
    ----------
    n : int
        The number of points.
    noise : float, default 0.05
        The standard deviation of the Gaussian noise.
    k : int, default 10
        Each point is joined to this many nearest neighbours.
    radius : float, optional
        If given, each point is instead joined to all within this distance.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    LabelledPoints
        The graph, its truth and the points.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth, points = nc.generators.two_moons(100)
    >>> points.shape, len(set(truth.values()))
    ((100, 2), 2)
    """
    label, rng = np.arange(_count("n", n)) % 2, _generator(seed)
    arc = np.exp(1j * math.pi * rng.random(n))
    return _point_graph(_with_noise(np.where(label, 1 + 0.5j - arc, arc), noise, rng), label, k, radius)


def circles(n: int, noise: float = 0.05, *, k: int = 10, radius: float | None = None, seed: int = 0) -> LabelledPoints:
    """A circle of radius 1 around one of radius 1/2, as a neighbour graph.

    Parameters
    ----------
    n : int
        The number of points.
    noise : float, default 0.05
        The standard deviation of the Gaussian noise.
    k : int, default 10
        Each point is joined to this many nearest neighbours.
    radius : float, optional
        If given, each point is instead joined to all within this distance.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    LabelledPoints
        The graph, its truth and the points.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth, points = nc.generators.circles(100)
    >>> points.shape, len(set(truth.values()))
    ((100, 2), 2)
    """
    label, rng = np.arange(_count("n", n)) % 2, _generator(seed)
    return _point_graph(_with_noise(np.exp(2j * math.pi * rng.random(n)) / (1 + label), noise, rng), label, k, radius)


def blobs(
    n: int,
    classes: int = 3,
    dimensions: int = 2,
    noise: float = 0.2,
    *,
    k: int = 10,
    radius: float | None = None,
    seed: int = 0,
) -> LabelledPoints:
    """Gaussian clusters around standard normal centres, as a neighbour graph.

    Parameters
    ----------
    n : int
        The number of points.
    classes : int, default 3
        The number of clusters.
    dimensions : int, default 2
        The coordinates of each point.
    noise : float, default 0.2
        The standard deviation of the Gaussian noise.
    k : int, default 10
        Each point is joined to this many nearest neighbours.
    radius : float, optional
        If given, each point is instead joined to all within this distance.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    LabelledPoints
        The graph, its truth and the points.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth, points = nc.generators.blobs(100)
    >>> points.shape, len(set(truth.values()))
    ((100, 2), 3)
    """
    label, rng = np.arange(_count("n", n)) % _count("classes", classes), _generator(seed)
    centres = rng.normal(size=(classes, _count("dimensions", dimensions)))
    return _point_graph(rng.normal(centres[label], real_number("noise", noise, 0)), label, k, radius)


def cube(n: int, dimensions: int = 2, *, k: int = 10, radius: float | None = None, seed: int = 0) -> LabelledPoints:
    """Uniform points in the unit cube, as a neighbour graph. The class is the half that the first coordinate lies in.

    Parameters
    ----------
    n : int
        The number of points.
    dimensions : int, default 2
        The coordinates of each point.
    k : int, default 10
        Each point is joined to this many nearest neighbours.
    radius : float, optional
        If given, each point is instead joined to all within this distance.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    LabelledPoints
        The graph, its truth and the points.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth, points = nc.generators.cube(100)
    >>> points.shape, len(set(truth.values()))
    ((100, 2), 2)
    """
    points = _generator(seed).random((_count("n", n), _count("dimensions", dimensions)))
    return _point_graph(points, (points[:, 0] > 0.5).astype(int), k, radius)


def label_noise(labels: LabelsLike, share: float, seed: int = 0) -> Labels:
    """Symmetric label noise: change a share of the labels to another of their classes, each as likely.

    Parameters
    ----------
    labels : mapping or pandas.Series
        A label by node.
    share : float
        The share to change, from 0 to 1.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Labels
        The noisy labels.

    Examples
    --------
    >>> import nodecast as nc
    >>> dict(nc.generators.label_noise({"a": "x", "b": "y"}, 1.0))
    {'a': 'y', 'b': 'x'}
    """
    labels, rng = as_labels(labels), _generator(seed)
    changed = rng.permutation(len(labels))[: round(real_number("share", share, 0, 1) * len(labels))]
    codes, count = labels.codes.copy(), len(labels.classes)
    if len(changed) and count < 2:
        raise InputError("The labels have one class, so there is no other to change them to.")
    codes[changed] = (codes[changed] + rng.integers(1, max(count, 2), len(changed))) % max(count, 1)
    return Labels.from_columns(labels.nodes.column, labels.classes.take(codes))


def _count(name: str, value: Any) -> int:
    return _within_limit(whole_number(name, value, 1))


def _counts(name: str, values: Any) -> list[int]:
    if np.ndim(values) != 1 or not len(values):
        raise InputError(f"{name} must be a list of whole numbers, such as [2, 3, 5], not {values!r}.")
    return [whole_number(f"Each of {name}", value, 1) for value in values]


def _within_limit(size: int) -> int:
    if size > MOST_EDGES:
        raise WorkLimitError(f"A generated graph has at most {MOST_EDGES:,} nodes and edges, not {size:,}.")
    return size


def _generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole_number("seed", seed))


def _path(first: int, n: int) -> Pairs:
    return np.arange(first, first + n - 1), np.arange(first + 1, first + n)


def _clique(first: int, n: int) -> Pairs:
    _within_limit(math.comb(n, 2))
    source, target = np.triu_indices(n, 1)
    return first + source, first + target


def _graph(n: int, *parts: Pairs) -> Graph:
    source, target = map(np.concatenate, zip(*parts, strict=True))
    return Graph.from_edges(source, target, nodes=np.arange(n))


def _truth(label: Array) -> Labels:
    return Labels.from_columns(np.arange(len(label)), label)


def _with_noise(plane: Array, noise: float, rng: np.random.Generator) -> Floats:
    return rng.normal(np.column_stack([plane.real, plane.imag]), real_number("noise", noise, 0))


def _point_graph(points: Floats, label: Array, k: int, radius: float | None) -> LabelledPoints:
    if radius is None:
        return LabelledPoints(Graph.from_features(points, k), _truth(label), points)
    from scipy.spatial import KDTree

    tree, radius = KDTree(points), real_number("radius", radius, 0)
    _within_limit(int(tree.count_neighbors(tree, radius)) // 2)
    source, target = tree.query_pairs(radius, output_type="ndarray").T
    return LabelledPoints(_graph(len(points), (source, target)), _truth(label), points)
