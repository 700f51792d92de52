"""Approximate nearest neighbours with an inverted-file index: cluster by k-means, and probe only the nearest cells.

The number of probes is tuned on a sample with known neighbours, and a second sample measures the recall.
"""

import math

import numpy as np

from nodecast.core.arrays import Array, Ints
from nodecast.core.grouping import group
from nodecast.core.threads import thread_count
from nodecast.neighbors.brute_force import BLOCK, Neighbours, Search, Space, run, search_all, spans
from nodecast.neighbors.points import is_sparse

RECALL = 0.98  # the share of true neighbours aimed at
SAMPLE = 500
MOST_PROBED = 0.25  # with more of the cells than this, comparing all pairs is about as quick
_ROUNDS, _TRAINING = 4, 30  # of k-means; points for each cell
_CHUNK = 50_000  # queries of one task


def inverted_file_search(space: Space, k: int, seed: int) -> tuple[Neighbours, float] | None:
    """Each point's neighbours, and the recall. None if the points do not cluster enough to gain."""
    random, n = np.random.default_rng(seed), len(space)
    count = math.isqrt(n)
    most = int(MOST_PROBED * count)
    if not most:
        return None
    centres = _k_means(space.take(random.choice(n, min(n, _TRAINING * count), replace=False)), count)
    sample = random.choice(n, min(n, 2 * SAMPLE), replace=False)
    truth = without_self(search_all(space.take(sample), space, k + 1).finish(), sample)
    tuning, checking = slice(0, None, 2), slice(1, None, 2)
    probes = _probes_needed(space, centres, sample[tuning], truth.neighbour[tuning], most)
    if probes > most:
        return None
    found = _search(space, search_all(space, centres, probes).neighbour, len(centres), k)
    true = truth.distance[checking]
    right = found.distance[sample[checking]] <= np.where(true < np.inf, true, 0).max(axis=1, keepdims=True)
    return found, float(right.sum() / max((true < np.inf).sum(), 1))


def without_self(found: Neighbours, ids: Array) -> Neighbours:
    """Drop each point from its own list, or the list's last entry where copies of the point crowded it out."""
    drop = found.neighbour == ids[:, None]
    drop[:, -1] |= ~drop.any(axis=1)
    return Neighbours(*(column[~drop].reshape(len(ids), -1) for column in found))


def _k_means(training: Space, count: int) -> Space:
    from scipy.sparse import csr_array

    centres = training.take(np.arange(count))
    for _ in range(_ROUNDS):
        _, cell, sizes = np.unique(search_all(training, centres, 1).neighbour[:, 0], False, True, True)
        means = csr_array((1 / sizes[cell], (cell, np.arange(len(cell))))) @ training.points
        centres = training.beside(means.sorted_indices() if is_sparse(means) else means)
    return centres


def _probes_needed(space: Space, centres: Space, sample: Array, neighbour: Ints, most: int) -> int:
    probed = search_all(space.take(sample), centres, most).neighbour
    real = neighbour >= 0
    if not real.any():
        return most + 1
    home = search_all(space.take(neighbour[real]), centres, 1).neighbour
    found = (probed[np.nonzero(real)[0]] == home).mean(axis=0).cumsum()
    # Two at least, or the graph would fall apart into its cells.
    return max(2, 1 + int(np.searchsorted(found, RECALL)))


def _search(space: Space, probed: Ints, count: int, k: int) -> Neighbours:
    search, (starts, members) = Search(space, space, k), group(probed[:, 0].copy(), count)

    def visit(queries: Ints) -> None:
        # Each query's own cell goes first, as it holds most neighbours.
        for cells in (probed[queries, :1], probed[queries, 1:]):
            ranks = cells[:, cells[0] >= 0]
            firsts, visits = group(ranks.ravel(), count)
            for cell in np.flatnonzero(np.diff(firsts)):
                probing = queries[visits[firsts[cell] : firsts[cell + 1]] // ranks.shape[1]]
                listed = members[starts[cell] : starts[cell + 1]]
                for part in spans(len(listed), 4 * BLOCK):
                    block = space.block(listed[part])
                    for span in spans(len(probing), BLOCK):
                        search.compare(space.block(probing[span]), block)

    size = min(_CHUNK, 1 + len(members) // (4 * thread_count()))
    run(visit, [members[span] for span in spans(len(members), size)])
    return search.finish()
