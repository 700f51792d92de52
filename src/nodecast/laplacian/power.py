"""Minimise the p-Laplacian energy, the sum of w |u_i - u_j|^p for 1 < p < inf, by a primal-dual Newton method.

At large p the flows span hundreds of orders of magnitude. So the nodes are solved in bands, from the strongest
flows down: what a weaker band does cannot move a stronger one.
"""

import math
from functools import partial

import numpy as np

from nodecast.core.arrays import Array, Bools, Floats, Ints, Offsets
from nodecast.core.errors import SolverError
from nodecast.core.grouping import find, singletons, unite
from nodecast.core.kernel import kernel
from nodecast.core.progress import Advance, progress
from nodecast.core.threads import over_rows
from nodecast.graph.adjacency import Adjacency
from nodecast.laplacian.elimination import approximate_factor
from nodecast.laplacian.lex import lex_minimiser
from nodecast.laplacian.secants import FLAT, LEAST_SLOPE, linearise_edges, update_flows
from nodecast.laplacian.substitution import substitute
from nodecast.laplacian.system import LIGHTEST, System

TOLERANCE = 1e-8  # on the last step, the balance of flows, and how far a drop is from the one that its flow implies
_MOST_STEPS, _MOST_STALLS = 200, 20  # for a band
_PATIENCE = 8  # steps within tolerance after which a band is accepted although rounding keeps its flows unbalanced
_FIXING_SLOPE = 1e-16  # a band is the nodes that slopes above this join to a fixed node
_CONVERGING_SLOPE = 1e-25  # all nodes that slopes above this join to one must converge
_ROUNDING = 1e-14  # relative
_NEARER_LEX = 4  # above this p, the minimiser for p = inf is a better first guess than that for p = 2


def power_minimiser(
    graph: Adjacency, nodes: Ints, values: Floats, p: float, lengths: bool = False
) -> tuple[Floats, Floats]:
    """The minimiser with `values`, from -1 to 1, at `nodes`, and the flow along each entry that has a free end.

    With `lengths`, each weight is raised to the power p, and the flows are in no particular unit.
    """
    u, free = np.zeros(graph.n_nodes), np.isin(graph.component, graph.component[nodes])
    u[nodes], free[nodes] = values, False
    rows, log_heaviest = graph.rows(), math.log(graph.weight_range[1])
    log_weights = (np.log(graph.weights) - log_heaviest) * (p if lengths else 1)
    flows, stalls = np.zeros(len(rows)), 0
    with progress(f"Solving at p={p:g}") as advance:
        while free.any():
            u = _guess(graph, log_weights, free, u, p)
            drop, live = u[rows] - u[graph.indices], free[rows] | free[graph.indices]
            sloped = np.flatnonzero(live & (abs(drop) > FLAT))
            if not len(sloped):
                break
            # Below p = 2 the flows start as the guess's own, which balance.
            log_flow = log_weights[sloped] + max(p - 1, 1) * np.log(abs(drop[sloped]))
            unit, flow = log_flow.max(), np.zeros(len(rows))
            flow[sloped] = np.copysign(np.exp(log_flow - unit), drop[sloped])
            solved = _solve_band(graph, log_weights - unit, free, u, flow, p, advance)
            stalls = 0 if solved.any() else stalls + 1  # a band of mere rounding errors flattens and solves no node
            if stalls > _MOST_STALLS:
                raise _failure(p)
            np.copyto(flows, flow * math.exp(min(unit + log_heaviest, 700)), where=solved[rows] | solved[graph.indices])
            free &= ~solved
    return u, flows


def _guess(graph: Adjacency, log_weights: Floats, free: Bools, u: Floats, p: float) -> Floats:
    if p > _NEARER_LEX:
        fixed = np.flatnonzero(~free).astype(np.int32)
        return lex_minimiser(graph.reweighted(np.exp(log_weights / (p - 1)) + LIGHTEST), fixed, u[fixed])
    rows, weights = graph.rows(), np.exp(log_weights) + LIGHTEST
    inflow: Array = np.bincount(rows, weights * (u[graph.indices] - u[rows]), graph.n_nodes)
    return np.clip(u + _step(graph.reweighted(weights), free, inflow, None)[0], -1, 1)


def _solve_band(
    graph: Adjacency, log_weights: Floats, free: Bools, u: Floats, flow: Floats, p: float, advance: Advance
) -> Bools:
    """Iterate on `u` and `flow` in place. Returns the strongest band of the free nodes."""
    indptr, indices, _ = graph.arrays
    base, slope, gap = flow.copy(), np.full(len(flow), LEAST_SLOPE), np.zeros(len(flow))
    step, inflow, peak_flow = np.zeros((3, len(u)))
    update = partial(update_flows, indptr, indices, free, base, slope, step, flow, peak_flow)
    linearise = partial(
        linearise_edges, indptr, indices, log_weights, p, free, u, peak_flow, flow, base, slope, gap, inflow
    )
    moved, still = math.inf, 0
    for count in range(_MOST_STEPS):
        balanced = max(over_rows(update, indptr)) < TOLERANCE * max(peak_flow.max(), 1)
        over_rows(linearise, indptr, 8)
        still = still + 1 if gap.max(where=slope > _CONVERGING_SLOPE, initial=moved) < TOLERANCE else 0
        if still >= (1 if balanced else _PATIENCE):
            return _anchored(graph, slope, free, _FIXING_SLOPE)
        leak = _ROUNDING * np.add.reduceat(np.append(abs(base), 0), indptr[:-1])
        step[:], error = _step(graph.reweighted(slope.view()), free, inflow, leak)
        moved = (abs(step) + abs(error)).max(where=_anchored(graph, slope, free, _CONVERGING_SLOPE), initial=0)
        reach = max(2 * 0.9**count, 0.01)  # a limit that tightens breaks the cycles that can arise near p = 1
        np.clip(u + step * (reach / max(moved / 2, reach)), -1, 1, out=u)
        advance(1)
    raise _failure(p)


def _failure(p: float) -> SolverError:
    return SolverError(f"The p-Laplacian did not converge at p={p:g}. Use a p nearer to 2, or p=1 or p=inf.")


def _step(network: Adjacency, free: Bools, inflow: Floats, leak: Floats | None) -> tuple[Floats, Floats]:
    """Roughly, the change of potentials that cancels `inflow` at the free nodes; and a cruder guess at it.

    Conjugate gradients would see only the heaviest edges. GMRES on the factor's answers weighs all nodes alike.
    `leak` ties each node to where it is, so that rounding in `inflow` cannot move a weakly joined cluster far.
    """
    nodes = np.flatnonzero(free).astype(np.int32)
    place = np.where(free, np.cumsum(free, dtype=np.int32) - 1, np.int32(-1))
    system = System.of(network, nodes, place, leak)
    factor = approximate_factor(system)

    def solve(right: Floats) -> Floats:
        x = np.empty((len(nodes), 1))
        substitute(factor, right.reshape(-1, 1), x)
        return x[:, 0]

    step, guess = np.zeros(len(free)), np.zeros(len(free))
    step[nodes] = guess[nodes] = solve(inflow[nodes] / network.weight_range[1])
    if not factor.exact:
        from scipy.sparse.linalg import LinearOperator, gmres

        operator = LinearOperator((len(nodes), len(nodes)), lambda x: solve(system.apply(x)), dtype=float)
        step[nodes] = gmres(operator, guess[nodes], rtol=1e-3, restart=40, maxiter=1)[0]
    return step, guess


def _anchored(graph: Adjacency, slope: Floats, free: Bools, least: float) -> Bools:
    """The free nodes that edges with at least this slope join to a fixed one."""
    sets = np.where(np.append(False, free), singletons(len(free) + 1), np.int32(0))  # the fixed nodes are in set 0
    _join(graph.indptr, graph.indices, slope, least, sets)
    return free & (sets[1:] == 0)


@kernel(allocates=False)
def _join(indptr: Offsets, indices: Ints, slope: Floats, least: float, sets: Ints) -> None:
    for node in range(len(indptr) - 1):
        for entry in range(indptr[node], indptr[node + 1]):
            if slope[entry] >= least and indices[entry] < node:
                unite(sets, node + 1, indices[entry] + 1)
    for item in range(len(sets)):
        sets[item] = find(sets, item)
