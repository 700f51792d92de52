"""Whether a node's degree, and its neighbours', lean the way that each class's labelled nodes do."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Outer, Term, Terms

_PSEUDOCOUNT = 20  # labels that shrink a class's mean towards that of all


def degree(runs: Runs) -> Terms:
    structure = runs.structure
    return {
        "degree": _trend(runs, structure.standard_degree),
        "neighbour degree": _trend(runs, structure.neighbour_degree),
    }


def _trend(runs: Runs, values: Array) -> Term:
    centred = runs.trains * values[runs.nodes, None]
    centred -= runs.trains * (centred.sum(axis=0) / np.maximum(runs.trains.sum(axis=0, dtype=np.float32), 1))
    slope = centred.T @ runs.targets / (np.maximum(runs.counts, 0) + _PSEUDOCOUNT)
    slope *= np.float32(runs.representative)
    return Outer(slope, values)
