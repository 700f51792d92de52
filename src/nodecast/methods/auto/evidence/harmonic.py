"""The harmonic interpolation of the labels, approached from each node's nearest label. It reaches any distance."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.graph.adjacency import Adjacency
from nodecast.methods.auto.rows import normalise
from nodecast.methods.auto.runs import Runs

FLOOR = 0.02  # under its logarithm
_STEPS, _THOROUGH_STEPS = 14, 40
_MOMENTUM = np.float32(0.75)


def harmonic(runs: Runs, thorough: bool) -> Array:
    steps = _THOROUGH_STEPS if thorough else _STEPS
    values, earlier, spare = runs.zeros(), runs.zeros(), runs.zeros()
    targets = np.pad(runs.targets, ((0, 1), (0, 0)))  # the last row is for nodes that no label reaches
    for run, trains in enumerate(runs.trains.T):
        labels = np.flatnonzero(trains).astype(np.int32)
        values[:, run] = targets[runs.structure.operator.nearest(runs.nodes[labels], labels)]
    for step in range(steps):
        runs.average(values, spare)
        if 0 < step < steps - 2:  # the last two damp what the momentum has left
            _overshoot(runs, spare, earlier)
        earlier, values, spare = values, runs.clamp(spare), earlier
    least = runs.targets.min()  # the sum of two steps, since one would show stripes on a bipartite graph
    return runs.evaluated(lambda rows: normalise(np.maximum(values[rows] + earlier[rows], 2 * least)), spare)


def exact_harmonic(runs: Runs, graph: Adjacency) -> Array:
    """For numbers. Between distant labels, a few steps put a class's border in the right place, but not a slope."""
    from nodecast.laplacian.interpolation import minimiser  # classes need not load the solver

    values = runs.zeros()
    for run, trains in enumerate(runs.trains.T):
        upper = minimiser(graph, runs.nodes[trains], runs.targets[trains, 1].astype(float), 2, False)
        values[:, run] = np.nan_to_num(np.column_stack([1 - upper, upper]))
    return values


def _overshoot(runs: Runs, values: Array, earlier: Array) -> None:
    runs.blocks(lambda rows: np.add(values[rows], _MOMENTUM * (values[rows] - earlier[rows]), out=values[rows]))
