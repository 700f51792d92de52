"""Force-directed layout of a small graph, from its edges alone."""

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.core.progress import progress
from nodecast.graph.adjacency import Adjacency
from nodecast.trees.breadth_first import breadth_first

_PIVOTS = 30
_ROUNDS = 200
_GRAVITY = 0.1


def force_layout(graph: Adjacency, rng: np.random.Generator) -> Floats:
    """Edges attract and all nodes repel, as in ForceAtlas2 (Jacomy et al. 2014), starting from pivot MDS."""
    n, edges = graph.n_nodes, np.diff(graph.indptr)
    mass = (1 + edges).astype(np.float32)
    radius = np.sqrt(mass.sum())
    x, y = np.ascontiguousarray(radius * (_pivot_mds(graph, rng) + rng.normal(0, 0.01, (n, 2))).T, np.float32)
    relative = graph.weights / graph.degree[graph.rows()] * edges[graph.rows()]  # to the node's mean edge
    attraction = graph.to_scipy()
    attraction.data = relative + 1e-3
    attraction = (attraction + attraction.T) / 2
    gravity = _GRAVITY * mass * np.where(graph.n_components > 1, 1, 0.01)
    with progress("Placing nodes", _ROUNDS) as advance:
        for limit in radius * np.geomspace(0.2, 0.002, _ROUNDS):
            _move(graph.indptr, graph.indices, attraction.data, mass, gravity, limit, x, y)
            advance(1)
    return np.column_stack([x, y]).astype(float)


def _pivot_mds(graph: Adjacency, rng: np.random.Generator) -> Floats:
    """The largest component by classical scaling of the hops to a few pivots, and the others around it."""
    angles = rng.uniform(0, 2 * np.pi, graph.n_components)[graph.component]
    points = 3 * np.column_stack([np.cos(angles), np.sin(angles)])
    nodes = np.flatnonzero(graph.component == np.bincount(graph.component).argmax()).astype(np.int32)
    if len(nodes) > 2:
        pivots = rng.permutation(nodes)[:_PIVOTS, None]
        squares = np.column_stack([breadth_first(graph, pivot).hops[nodes] ** 2.0 for pivot in pivots])
        squares -= squares.mean(axis=0)
        vectors, values, _ = np.linalg.svd(squares - squares.mean(axis=1, keepdims=True), full_matrices=False)
        points[nodes] = vectors[:, :2] * np.sqrt(len(nodes) * values[:2] / values[0])
    return points


@kernel(allocates=False, fastmath=True)
def _move(
    indptr: Offsets,
    indices: Ints,
    attraction: Floats,
    mass: Array,
    gravity: Floats,
    limit: float,
    x: Array,
    y: Array,
) -> None:
    for node in range(len(x)):
        here_x, here_y = x[node], y[node]
        repulsion_x = repulsion_y = np.float32(0)
        for other in range(len(x)):
            dx, dy = here_x - x[other], here_y - y[other]
            repulsion = mass[other] / (dx * dx + dy * dy + np.float32(0.01))
            repulsion_x, repulsion_y = repulsion_x + repulsion * dx, repulsion_y + repulsion * dy
        stiffness = gravity[node] + 1e-9
        force_x, force_y = mass[node] * repulsion_x - stiffness * here_x, mass[node] * repulsion_y - stiffness * here_y
        for entry in range(indptr[node], indptr[node + 1]):
            force_x += attraction[entry] * (x[indices[entry]] - here_x)
            force_y += attraction[entry] * (y[indices[entry]] - here_y)
            stiffness += attraction[entry]
        step = min(1 / stiffness, limit / (np.sqrt(force_x * force_x + force_y * force_y) + 1e-9))
        x[node], y[node] = here_x + step * force_x, here_y + step * force_y
