"""A small graph that has the shape of a large one."""

import numpy as np

from nodecast.base.folds import stratum_ranks
from nodecast.core.arrays import Bools, Ints
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import assemble
from nodecast.trees.shortest_paths import shortest_paths

_LINKS = 4  # that each sampled node keeps
_PER_STRATUM = 20


def sample(codes: Ints, given: Bools, count: int, rng: np.random.Generator) -> Ints:
    """A uniform sample, but for a few given and a few predicted nodes of every class, so that rare ones are seen."""
    order = rng.permutation(len(codes))
    classes = codes[order].astype(np.int64) + 1
    strata = 2 * classes + given[order]
    quota = np.clip(count // (4 * np.count_nonzero(np.bincount(strata))), 1, _PER_STRATUM)
    # If even those are too many, the largest classes go first, as in the legend.
    priority = np.where(stratum_ranks(strata) < quota, -np.bincount(classes)[classes], 0)
    return np.sort(order[np.argsort(priority, kind="stable")[:count]]).astype(np.int32)


def coarsened(graph: Adjacency, nodes: Ints) -> Adjacency:
    """A graph on `nodes`, each standing for those nearest to it, and joined to the few best connected to it.

    The graph that a sample induces would have hardly an edge.
    """
    count = len(nodes)
    region = shortest_paths(graph, nodes, np.arange(count, dtype=np.int32)).tag
    source, target, weight = graph.edges()
    between = Edges(region[source], region[target], weight / graph.weight_range[1])
    source, target, weight = between.take(between.source != between.target)
    cuts = np.bincount(source * count + target, weight, count * count).reshape(count, count)
    cuts = cuts + cuts.T
    affinity = cuts / np.sqrt(cuts.sum(axis=0).clip(np.finfo(float).tiny))  # or large regions get every link
    best = np.argpartition(-affinity, _LINKS, axis=1)[:, :_LINKS].astype(np.int32)
    rows, slots = np.nonzero(np.take_along_axis(cuts, best, axis=1))
    return assemble(count, rows.astype(np.int32), best[rows, slots])[0]
