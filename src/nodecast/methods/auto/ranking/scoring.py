"""Score every node for each of many sets, a few sets at a time."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.memory import check_memory
from nodecast.core.progress import progress
from nodecast.diffusion.operator import LocalOperator
from nodecast.diffusion.spmm import padded_zeros
from nodecast.graph.adjacency import Adjacency
from nodecast.methods.auto.ranking.evidence import BANDS, POLLS, ROWS, SetEvidence
from nodecast.methods.auto.terrain import Terrain
from nodecast.trees.breadth_first import breadth_first

GIVEN = -1.0  # the score of a known member or negative; that of an unreachable node is 0
NONE = np.empty(0, np.int32)

_TOGETHER, _MOST_CELLS = 8, 16_000_000  # the sets that share a pass over the edges, and the size of one feature of them
_NODE_BYTES = 400  # for each set in hand
_LEVELS = 4096  # in one unit of log odds. Finer differences are rounding errors, and become ties
_COARSE = 256  # levels that count as one in choosing the intercept
_LINEAR = 8  # log odds beyond this grow only logarithmically, so that scores stay apart from 0 and 1


class Query(NamedTuple):
    members: Ints
    negatives: Ints = NONE


def scores(graph: Adjacency, queries: Sequence[Query], seed: int) -> Iterator[Floats]:
    """For each query, a score for every node. It does not depend on the other queries."""
    together = max(1, min(len(queries), _TOGETHER, _MOST_CELLS // (ROWS * graph.n_nodes)))
    needed = _NODE_BYTES * together * graph.n_nodes + 4 * len(graph.indices)
    check_memory(needed, "Ranking", "Use a smaller graph: --min-weight drops light edges.")
    terrain = Terrain(LocalOperator(graph), ROWS * together)
    opposition: dict[bytes, Array] = {}
    with progress("Ranking", len(queries)) as advance:
        for start in range(0, len(queries), together):
            batch = queries[start : start + together]
            opposed = {query.negatives.tobytes(): query.negatives for query in batch if len(query.negatives)}
            if opposed.keys() - opposition.keys():  # often every set has the same negatives
                against = gather(terrain, [*map(Query, opposed.values())], seed)
                opposition = {key: evidence.conclude() for key, evidence in zip(opposed, against, strict=True)}
            for query, evidence in zip(batch, gather(terrain, batch, seed), strict=True):
                yield _finished(graph, evidence, evidence.conclude(opposition.get(query.negatives.tobytes())))
                advance(1)


def gather(terrain: Terrain, queries: Sequence[Query], seed: int) -> list[SetEvidence]:
    """Diffuse each set's members, form a belief about every node from that, and poll the neighbours' beliefs."""
    sets = {ROWS * at: SetEvidence(terrain, *query, seed) for at, query in enumerate(queries)}
    sources = [(first + rows, *rest) for first, evidence in sets.items() for rows, *rest in [evidence.sources()]]
    rows, nodes, values = map(np.concatenate, zip(*sources, strict=True))
    for name, band in zip(BANDS, terrain.diffuse(nodes, rows, values, [*BANDS.values()]), strict=True):
        for first, evidence in sets.items():
            evidence.observe(name, band[first : first + ROWS])
    beliefs, polled = (padded_zeros(terrain.n_nodes, terrain.n_classes, np.float32) for _ in range(2))
    for first, evidence in sets.items():
        beliefs[:, first : first + ROWS] = evidence.beliefs().T
    for name in POLLS:
        terrain.network.average(beliefs, polled)
        for first, evidence in sets.items():
            evidence.observe(name, polled[:, first : first + ROWS].T.copy())
        beliefs, polled = polled, beliefs
    return [*sets.values()]


def _finished(graph: Adjacency, evidence: SetEvidence, log_odds: Array) -> Floats:
    """Scores between 0 and 1 that add up to about the number of members. Remote nodes follow the rest, by distance."""
    result, candidates = np.zeros(graph.n_nodes), evidence.candidates
    result[evidence.members] = result[evidence.negatives] = GIVEN
    if len(candidates):
        level = np.rint((log_odds[candidates] - log_odds[candidates].max()) * _LEVELS).astype(np.int64)
        if (remote := evidence.is_remote[candidates]).any():
            steps = breadth_first(graph, evidence.members, evidence.is_remote).hops[candidates[remote]]
            level[remote] = level.min(where=~remote, initial=0) - steps
        wanted = min(len(evidence.members), len(candidates) / 2)
        counts = np.bincount(-level // _COARSE)
        bins = np.arange(len(counts)) * _COARSE + _COARSE // 2
        shifts = range(-_LINEAR * _LEVELS * 8, bins[-1] + _COARSE, _COARSE)
        shift = shifts[bisect_left(shifts, wanted, key=lambda shift: float(counts @ _chance(shift - bins))) - 1]
        result[candidates] = _chance(level + shift)
    return result


def _chance(level: Array) -> Floats:
    return 1 / (1 + np.exp(-_LINEAR * np.arcsinh(level / (_LINEAR * _LEVELS))))
