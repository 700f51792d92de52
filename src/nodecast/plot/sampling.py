"""A small graph that has the shape of a large one."""

import numpy as np

from nodecast.core.arrays import Bools, Ints
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import assemble
from nodecast.trees.shortest_paths import shortest_paths

_LINKS = 4  # that each sampled node keeps


def sample(given: Bools, count: int, rng: np.random.Generator) -> Ints:
    """Nodes drawn evenly, except that the given ones get at least a twentieth of the room, so that some are seen."""
    wanted = max(round(count * given.mean()), min(count // 20, int(given.sum())))
    groups = zip((given, ~given), (wanted, count - wanted), strict=True)
    chosen = [rng.permutation(np.flatnonzero(group))[:size] for group, size in groups]
    return np.sort(np.concatenate(chosen)).astype(np.int32)


def coarsened(graph: Adjacency, nodes: Ints) -> Adjacency:
    """A graph on `nodes`, each standing for those nearest to it, and joined to the few that it is best tied to.

    The graph that a sample induces would have hardly an edge.
    """
    count = len(nodes)
    region = shortest_paths(graph, nodes, np.arange(count, dtype=np.int32)).tag
    source, target, weight = graph.edges()
    between = Edges(region[source], region[target], weight / graph.weight_range[1])
    source, target, weight = between.take(between.source != between.target)
    ties = np.bincount(source * count + target, weight, count * count).reshape(count, count)
    ties = ties + ties.T
    pull = ties / np.sqrt(ties.sum(axis=0).clip(np.finfo(float).tiny))  # or the largest regions would win every link
    best = np.argpartition(-pull, _LINKS, axis=1)[:, :_LINKS].astype(np.int32)
    rows, slots = np.nonzero(np.take_along_axis(ties, best, axis=1))
    return assemble(count, rows.astype(np.int32), best[rows, slots])[0]
