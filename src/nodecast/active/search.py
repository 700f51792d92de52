"""Active search: choose the nodes most likely to be of one class (the greedy policy of Garnett et al. 2012)."""

import numpy as np

from nodecast.active.embedding import Embedding
from nodecast.base.decision import decide, probabilities
from nodecast.base.method import Online
from nodecast.core.arrays import Bools, Ints

_TIE_BREAK = 1e-4  # the weight of a node's likeness to the members, which decides where no other class is known


def search(embedding: Embedding, online: Online, code: int, count: int, free: Bools) -> Ints:
    """Up to `count` of the `free` nodes, likeliest first. The class `code` has a member."""
    revealed, task = online.revealed, online.revealed.task()
    fit = online.fit(task)
    chance = probabilities(task, fit, decide(task, fit))[:, revealed.classes.tolist().index(code)]
    chance += _TIE_BREAK * (embedding.direction @ embedding.direction[revealed.code == code].mean(axis=0))
    nodes = np.flatnonzero(free).astype(np.int32)
    return nodes[np.argsort(-chance[nodes], kind="stable")[:count]]
