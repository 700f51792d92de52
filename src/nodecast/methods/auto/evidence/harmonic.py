"""The harmonic interpolation of the labels, approached from each node's nearest label. It reaches any distance."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Ints
from nodecast.core.threads import in_parallel
from nodecast.graph.adjacency import Adjacency
from nodecast.methods.auto.rows import normalise
from nodecast.methods.auto.runs import Runs

FLOOR = 0.02  # under its logarithm
_SETTLED = 0.0005  # beyond a few thousand nodes, the steps end once four change at most this share of decisions


class Effort(NamedTuple):
    steps: int
    momentum: float


USUAL, ON_MAPS, THOROUGH = Effort(12, 0.75), Effort(18, 0.84), Effort(38, 0.75)


def nearest_labels(runs: Runs) -> list[Ints]:
    """For each run and node, the position of the nearest label that the run sees, or -1."""
    seen = [np.flatnonzero(trains).astype(np.int32) for trains in runs.trains.T]
    return in_parallel(lambda labels: runs.structure.operator.nearest(runs.nodes[labels], labels), seen)


def harmonic(runs: Runs, nearest: list[Ints], effort: Effort) -> Array:
    targets = np.pad(runs.targets, ((0, 1), (0, 0)))  # the last row is for nodes that no label reaches
    values = runs.evaluated(lambda rows: targets.take(np.column_stack([own[rows] for own in nearest]), axis=0))
    earlier = runs.empty()
    decisions = runs.decisions(values)
    for step in range(1, 1 + effort.steps):
        values, earlier = runs.clamp(runs.average(values, earlier, effort.momentum * (step > 1))), values
        if step % 4 == 0 and len(runs.probe) < len(runs.sample):
            before, decisions = decisions, runs.decisions(values)
            if np.mean(before != decisions) <= _SETTLED:
                break
    for _ in range(2):  # these damp what the momentum has left
        values, earlier = runs.clamp(runs.average(values, earlier)), values
    least = runs.targets.min()  # the sum of two steps, since one would show stripes on a bipartite graph
    return runs.evaluated(lambda rows: normalise(np.maximum(values[rows] + earlier[rows], 2 * least)), values)


def exact_harmonic(runs: Runs, graph: Adjacency) -> Array:
    """For numbers. Between distant labels, a few steps put a class's border in the right place, but not a slope."""
    from nodecast.laplacian.interpolation import minimiser  # classes need not load the solver

    values = runs.zeros()
    for run, trains in enumerate(runs.trains.T):
        upper = minimiser(graph, runs.nodes[trains], runs.targets[trains, 1].astype(float), 2, False)
        values[:, run] = np.nan_to_num(np.column_stack([1 - upper, upper]))
    return values
