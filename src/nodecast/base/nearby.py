"""Monte Carlo absorption probabilities: which labelled node a random walk from a node reaches first."""

import numpy as np

from nodecast.base.revealed import Revealed
from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.core.streams import stream, uniform

_WALKS, _STEPS = 2000, 64
_WORK = 20_000_000  # edges looked at, after which no walk starts


def first_met(revealed: Revealed, node: int) -> tuple[Ints, Floats]:
    """The labelled nodes that end walks from `node`, and the share of the walks that each ends, largest first."""
    graph, ends = revealed.graph, np.empty(_WALKS, np.int32)
    walks = _walk(*graph.arrays, graph.degree, graph.is_weighted, revealed.code, node, stream(revealed.seed), ends)
    met, counts = np.unique(ends[:walks], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    order = order[revealed.code[met[order]] >= 0]
    return met[order], counts[order] / walks


@kernel(allocates=False)
def _walk(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    degree: Floats,
    weighted: bool,
    code: Ints,
    start: int,
    stream: int,
    ends: Ints,
) -> int:
    work = 0
    for walk in range(len(ends)):
        node = start
        for step in range(_STEPS):
            first, last, chance = indptr[node], indptr[node + 1] - 1, uniform(stream, walk * _STEPS + step)
            if weighted:
                entry, rest = first, chance * degree[node]
                while entry < last and rest >= weights[entry]:
                    entry, rest = entry + 1, rest - weights[entry]
                work += entry - first
            else:
                entry = first + int(chance * (last + 1 - first))
            node = indices[entry]
            if code[node] >= 0:
                break
        ends[walk] = node
        if work > _WORK:
            return walk + 1
    return len(ends)
