"""Active search: choose the nodes most likely to be of one class (the greedy policy of Garnett et al. 2012)."""

import numpy as np

from nodecast.active.embedding import Embedding
from nodecast.base.decision import decide, decide_online, online_probabilities, probabilities
from nodecast.base.method import Online
from nodecast.core.arrays import Array, Bools, Ints

_TIE_BREAK = 1e-4  # the weight of a node's likeness to the members, which decides where no other class is known
_SHORTLIST = 300  # nodes beyond those asked for, and as many neighbours of the latest members


def search(embedding: Embedding, online: Online, code: int, count: int, free: Bools) -> Ints:
    """Up to `count` of the `free` nodes, likeliest first. The class `code` has a member."""
    revealed, nodes = online.revealed, np.flatnonzero(free).astype(np.int32)
    members = (labelled := revealed.nodes())[revealed.code[labelled] == code]
    likeness = _TIE_BREAK * (embedding.direction @ embedding.direction[members].mean(axis=0)).astype(float)
    if (rough := online.approximate()) is None:
        fit = online.fit(task := revealed.task())
        chance = probabilities(task, fit, decide(task, fit))[nodes, revealed.classes.tolist().index(code)]
    else:
        # The rough answer may be older than the latest members, whose neighbours it would miss.
        starts, indices = revealed.graph.indptr, revealed.graph.indices
        near = np.concatenate([indices[starts[at] : starts[at + 1]] for at in members[::-1][:_SHORTLIST]])
        likely = _largest(nodes, (rough[:, code] + likeness)[nodes], count + _SHORTLIST)
        nodes = np.union1d(likely, near[free[near]][:_SHORTLIST])
        rows = (online_probabilities(online, node, decide_online(online, node)) for node in nodes.tolist())
        chance = np.array([row[code] for row in rows])
    return _largest(nodes, chance + likeness[nodes], count)


def _largest(nodes: Ints, values: Array, count: int) -> Ints:
    kept = np.sort(np.argpartition(-values, count)[:count]) if count < len(nodes) else np.arange(len(nodes))
    return nodes[kept[np.argsort(-values[kept], kind="stable")]]
