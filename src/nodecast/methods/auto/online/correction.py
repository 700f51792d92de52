"""Correct a batch answer around the labels that came after it, as in Correct and Smooth (Huang et al. 2021).

A label's residual is its class less what the fit expected there. A local push spreads it for a few steps. At each node
the residuals are divided by the mass that all labels, old and new, bring there, so a new label decides a region that
had none, and is one vote among many elsewhere. The step size is fitted on the new labels by least squares, and comes
out near 0, or negative, where neighbours are not alike.
"""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.diffusion.spmm import product
from nodecast.graph.adjacency import Adjacency

_STEPS, _DAMPING = 4, 0.8
_OWN = 0.5  # the mass that stays at a label's node
_PSEUDOCOUNT = 0.01  # of the mass that an even spread of the labels would bring a node
_SWEEPS = 4  # of the graph, by as many pushes as there are labels
_FEWEST_EDGES, _MOST_EDGES = 64, 16_384  # that one step of a push may follow
_STEP_SIZE, _PRECISION = 1.25, 2.0  # the prior of the step size
_NEGLIGIBLE = 1e-4  # of a residual
_LIGHTEST = 1e-12  # mass that is pushed


class Edges(NamedTuple):
    indptr: Offsets
    indices: Ints
    weights: Floats
    degree: Floats


class Correction(NamedTuple):
    fitted: Array  # float32 [node, code]: the batch answer. It may have spare columns
    residuals: Array  # the same shape: the new labels' residuals, each times the mass that it brought
    mass: Array  # float32: from all the labels
    is_fitted: Array  # whether a node has the label that the fit saw
    reach: float  # the edges that one step of a push may follow
    sums: Floats  # the step size is the first over the second
    waiting: Floats  # the mass that arrives at each node in the current step; 0 between pushes
    front: Ints  # [2, entry]: the nodes of the current step, and of the next
    carried: Floats  # the mass at each node of the current step


def no_correction(graph: Adjacency, fitted: Array, labelled: Array) -> Correction:
    """The state right after a fit on the `labelled` nodes."""
    n, count, degree = graph.n_nodes, int(labelled.sum()), np.where(graph.degree > 0, graph.degree, np.inf)
    walking = labelled.astype(float)
    mass = _OWN * walking
    for step in range(_STEPS):
        walking = product(*graph.arrays, walking / degree)
        mass += _DAMPING**step * walking
    mass += _PSEUDOCOUNT * mass.sum() * (graph.degree / (graph.degree.sum() or 1)) + 1e-6
    reach = float(min(_FEWEST_EDGES + _SWEEPS * len(graph.indices) / max(count, 1), _MOST_EDGES))
    sums, scratch = _PRECISION * np.array([_STEP_SIZE, 1]), (np.zeros(n), np.zeros((2, n), np.int32), np.zeros(n))
    return Correction(
        fitted, np.zeros(fitted.shape, np.float32), mass.astype(np.float32), labelled, reach, sums, *scratch
    )


def widened(state: Correction, n_codes: int) -> Correction:
    """With room for `n_codes` classes."""
    if (more := n_codes - state.fitted.shape[1]) <= 0:
        return state
    room = (0, 0), (0, more + n_codes // 4)
    return state._replace(fitted=np.pad(state.fitted, room), residuals=np.pad(state.residuals, room))


@kernel(allocates=False)
def smoothed(edges: Edges, state: Correction, node: int, row: Floats) -> None:
    """Fill `row` with the mean, over the node's neighbours, of the residuals for each unit of mass."""
    indices, residuals, mass = edges.indices, state.residuals, state.mass
    for entry in range(edges.indptr[node], edges.indptr[node + 1]):
        prefetch(mass, indices[entry])
        prefetch(residuals, indices[entry] * residuals.shape[1])
    for code in range(len(row)):
        row[code] = 0
    for entry in range(edges.indptr[node], edges.indptr[node + 1]):
        other = indices[entry]
        share = edges.weights[entry] / edges.degree[node] / mass[other]
        for code in range(len(row)):
            row[code] += share * residuals[other, code]


@kernel(allocates=False)
def correct(state: Correction, node: int, present: Ints, shift: Floats, row: Floats) -> bool:
    """Fill `row` with the node's probabilities, given its `smoothed` residuals. False if they are all 0."""
    step, total = state.sums[0] / state.sums[1], 0.0
    for code in range(len(row)):
        fitted = state.fitted[node, code]
        row[code] = max(fitted + step * shift[code], 0.1 * fitted) if present[code] else 0.0
        total += row[code]
    for code in range(len(row) if total > 0 else 0):
        row[code] /= total
    return total > 0


@kernel(allocates=False)
def add(edges: Edges, state: Correction, node: int, code: int, shift: Floats) -> None:
    """Take a new label, given its node's `smoothed` residuals, which this overwrites."""
    for other in range(len(shift)):
        residual = (other == code) - state.fitted[node, other]
        state.sums[0] += shift[other] * residual
        state.sums[1] += shift[other] ** 2
        shift[other] = residual
    _push(edges, state, node, shift, 1.0)


@kernel(allocates=False)
def remove(edges: Edges, state: Correction, node: int, code: int, scratch: Floats) -> None:
    """Take a label back."""
    fitted, was_fitted = state.fitted, state.is_fitted[node]
    if was_fitted and edges.degree[node] > 0:  # its own row only repeats its label
        for other in range(len(scratch)):
            fitted[node, other] = 0
            for entry in range(edges.indptr[node], edges.indptr[node + 1]):
                fitted[node, other] += edges.weights[entry] / edges.degree[node] * fitted[edges.indices[entry], other]
    for other in range(len(scratch)):
        scratch[other] = fitted[node, other] - (other == code)
    state.is_fitted[node] = False
    _push(edges, state, node, scratch, 0.0 if was_fitted else -1.0)


@kernel(allocates=False)
def _push(edges: Edges, state: Correction, node: int, residual: Floats, sign: float) -> None:
    """Spread `residual`, and `sign` times a label's mass."""
    indptr, waiting, front, carried = edges.indptr, state.waiting, state.front, state.carried
    matters = False
    for code in range(len(residual)):
        matters |= abs(residual[code]) > _NEGLIGIBLE
    front[1, 0], waiting[node], arrivals = node, 1.0, 1
    for step in range(_STEPS + 1):
        count = 0
        for place in range(arrivals):
            target = front[1, place]
            amount, waiting[target] = waiting[target], 0
            left, onward = (amount, _DAMPING * amount) if step else (_OWN, amount)
            state.mass[target] = max(state.mass[target] + sign * left, 1e-6)
            for code in range(len(residual) if matters else 0):
                state.residuals[target, code] += left * residual[code]
            if step == 0 or (step < _STEPS and onward * state.reach >= indptr[target + 1] - indptr[target]):
                front[0, count], carried[count], count = target, onward, count + 1
                prefetch(edges.indices, indptr[target])
                prefetch(edges.weights, indptr[target])
        arrivals = _step(edges, state, count)


@kernel(allocates=False)
def _step(edges: Edges, state: Correction, count: int) -> int:
    """Move the mass of the `count` current nodes along their edges. Gives the number of nodes where it waits."""
    waiting, front, arrivals = state.waiting, state.front, 0
    for place in range(count):
        source = front[0, place]
        for entry in range(edges.indptr[source], edges.indptr[source + 1]):
            target, amount = edges.indices[entry], state.carried[place] * (edges.weights[entry] / edges.degree[source])
            if amount >= _LIGHTEST:
                if waiting[target] == 0:
                    front[1, arrivals], arrivals = target, arrivals + 1
                    prefetch(state.residuals, target * state.residuals.shape[1])
                    prefetch(state.mass, target)
                    prefetch(edges.indptr, target)
                waiting[target] += amount
    return arrivals
