"""Neighbour aggregation: the beliefs one and two edges away, and which classes tend to adjoin which."""

from collections.abc import Callable

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.rows import normalise
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Rows, Scaled, Term, per_node

MOST_PAIRED = 64  # classes of which every pair is told apart, at a cost that grows as their square
_PSEUDOCOUNT = 2  # labels that shrink a class's neighbourhood towards the usual one


def aggregate(runs: Runs, beliefs: Array, hubs: float, labels: float, scratch: Array, out: Array) -> Array:
    """Each node's mean of its neighbours' beliefs, in which labelled nodes send their labels.

    A sender weighs its number of neighbours to the power `hubs`, and a labelled one exp(`labels`) times as much.
    """
    if not hubs:
        own = beliefs.take(runs.nodes, axis=0)
        runs.average(runs.clamp(beliefs, np.exp(labels)), out)
        beliefs[runs.nodes] = own
    else:
        weight = np.exp(np.float32(hubs) * runs.structure.log_neighbours)
        runs.blocks(lambda rows: np.multiply(beliefs[rows], per_node(weight[rows]), out=scratch[rows]))
        runs.average(runs.clamp(scratch, weight[runs.nodes] * np.float32(np.exp(labels))), out)
    if hubs or labels:
        runs.blocks(lambda rows: normalise(out[rows]))
    return out


def linked(runs: Runs, values: Array, floor: float, factor: float = 1) -> Term:
    return Scaled(lambda rows: runs.family.link(values[rows], floor), factor)


def compatibility(runs: Runs, around: Array, strength: Callable[[Rows], Array]) -> Term:
    """The mean, over a node's neighbours, of how much likelier than usual their class is beside each class."""
    if runs.n_classes > MOST_PAIRED:
        return _homophily(runs, around, strength)
    table = runs.given.transpose(1, 2, 0) @ around.take(runs.nodes, axis=0).transpose(1, 0, 2) + np.float32(1e-4)
    usual = normalise(table.sum(axis=1, keepdims=True))
    ratio = np.log((table + _PSEUDOCOUNT * usual) / (table.sum(axis=2, keepdims=True) + _PSEUDOCOUNT) / usual)
    sums = per_run(around, np.ascontiguousarray(ratio.transpose(0, 2, 1)))
    return Scaled(lambda rows: sums(rows) * per_node(strength(rows)))


def per_run(values: Array, matrices: Array) -> Term:
    """Each run's values times its matrix [class, class]."""
    return lambda rows: (values[rows].transpose(1, 0, 2) @ matrices).transpose(1, 0, 2)


def _homophily(runs: Runs, around: Array, strength: Callable[[Rows], Array]) -> Term:
    """`compatibility`, where a neighbour is only of the same class or of another."""
    near = around[runs.nodes] * runs.trains[:, :, None]
    usual = normalise(near.sum(axis=0) + np.float32(1e-4))
    same = (np.einsum("lrc,lrc->rc", near, runs.given) + _PSEUDOCOUNT * usual) / (runs.counts + _PSEUDOCOUNT)
    alike, unlike = np.log(same / usual), np.log((1.001 - same) / (1.001 - usual))
    return lambda rows: (unlike + around[rows] * (alike - unlike)) * per_node(strength(rows))
