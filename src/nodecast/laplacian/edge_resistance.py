"""The effective resistance of every edge: exactly by elimination, or estimated from random potentials."""

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.errors import SolverError
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.progress import progress
from nodecast.core.streams import random_bits, stream
from nodecast.core.threads import over_range, over_rows
from nodecast.diffusion.spmm import laplacian_product
from nodecast.graph.adjacency import Adjacency
from nodecast.laplacian.conjugate_gradients import largest
from nodecast.laplacian.elimination import exact_factor
from nodecast.laplacian.solver import Solver
from nodecast.laplacian.system import System

_DRAWS = 15  # at a time
_CHUNK = 10_000_000  # factor entries read between looks at Ctrl-C


def exact_resistances(graph: Adjacency, core: int) -> Floats | None:
    """In the order of `graph.edges()`, or None if over `core` nodes are left once trees and chains are gone."""
    from scipy.sparse import csr_array

    n = graph.n_nodes
    nodes = np.arange(n, dtype=np.int32)
    factor = exact_factor(System.of(graph, nodes, nodes, None), core) if graph.n_edges else None
    if factor is None:
        return None if graph.n_edges else np.zeros(0)
    step = np.empty(n, np.int32)
    step[factor.order] = nodes
    later, between = step[factor.indices], np.zeros(len(factor.indices))
    slot, stop = np.full(n, -1, np.int64), n
    while stop:
        stop = _back_substitute(factor.pivot, factor.indptr, later, factor.shares, slot, between, stop)
    table = csr_array((between, later, factor.indptr), shape=(n, n))
    table.sort_indices()
    source, target, _ = graph.edges()
    first, second = np.minimum(step[source], step[target]), np.maximum(step[source], step[target])
    return table[first, second] / graph.weight_range[1]


@kernel(allocates=False)
def _back_substitute(
    pivot: Floats, indptr: Offsets, later: Ints, shares: Floats, slot: Offsets, between: Floats, stop: int
) -> int:
    """Put nodes back in reverse, finding each one's resistance to the neighbours that it had. Returns where it stopped.

    With shares p, r(v, t) = 1 / pivot + sum of p_j r(j, t) - sum over pairs of p_j p_k r(j, k). No term is much larger
    than the result, whereas L⁺ would lose a short resistance beside a long one.
    """
    work = 0
    while stop and work < _CHUNK:
        stop -= 1
        start, end, pairs = indptr[stop], indptr[stop + 1], 0.0
        for entry in range(start, end):
            slot[later[entry]] = entry
        for entry in range(start, end if end - start > 1 else start):
            other, share, total = later[entry], shares[entry], 0.0
            work += indptr[other + 1] - indptr[other]
            for onward in range(np.uint64(indptr[other]), np.uint64(indptr[other + 1])):
                third = slot[np.uint32(later[onward])]
                if third >= 0:
                    total += shares[third] * between[onward]
                    between[third] += share * between[onward]
            between[entry] += total
            pairs += share * total
        for entry in range(start, end):
            between[entry] += 1 / pivot[stop] - pairs
            slot[later[entry]] = -1
    return stop


def sampled_resistances(graph: Adjacency, error: float, seed: int) -> tuple[Floats, Floats]:
    """Unbiased estimates, and each one's relative standard error. Those average at most `error`.

    With random currents along the edges, an edge's mean squared voltage is its resistance (Spielman and Srivastava
    2011). Most of that voltage usually arises at the edge's own ends. That part is known exactly, and only the rest is
    sampled.
    """
    heaviest = graph.weight_range[1]
    source, target, weight = graph.edges()
    weight, degree = weight / heaviest, graph.degree / heaviest
    beyond_source, beyond_target = np.maximum(degree[source] - weight, 0), np.maximum(degree[target] - weight, 0)
    source_share = beyond_target / np.maximum(beyond_source + beyond_target, np.finfo(float).tiny)
    local = 1 / (weight + beyond_source * source_share)  # the resistance if all other nodes were one
    solver, far, draws = Solver(graph), np.zeros(len(weight)), 0
    with progress("Sampling resistances") as advance:
        while True:
            x = _random_potentials(solver, stream(seed, draws), float(np.sqrt(local.min())))
            outflow = laplacian_product(*graph.arrays, np.zeros(graph.n_nodes), x) / heaviest
            arrays = source, target, source_share, local, x, outflow, far
            over_range(lambda start, stop: _add_squares(*arrays, start, stop), len(far), _DRAWS)  # noqa: B023
            draws += _DRAWS
            advance(1)
            resistance = local + far / draws
            errors = (1 - local / resistance) * np.sqrt(2 / draws)
            if errors.mean() <= error:
                return resistance / heaviest, errors


def _random_potentials(solver: Solver, draws: int, smallest: float) -> Floats:
    """Potentials whose error is slight beside the `smallest` typical voltage."""
    graph = solver.graph
    currents = np.zeros((graph.n_nodes, _DRAWS))
    heaviest = graph.weight_range[1]
    over_rows(lambda start, stop: _draw_currents(*graph.arrays, heaviest, draws, currents, start, stop), graph.indptr)
    for x, error in solver.estimates(1e-3, sources=currents):
        if 1e-13 * largest(x) > smallest:
            raise SolverError(
                "The weights span too wide a range to estimate every resistance on a graph this large. Drop the edges "
                "that are over twenty orders of magnitude lighter than the rest."
            )
        if error <= 0.02 * smallest:
            break
    return x


@kernel(allocates=False)
def _draw_currents(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    heaviest: float,
    draws: int,
    currents: Floats,
    start: int,
    stop: int,
) -> None:
    for node in range(start, stop):
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            signs = random_bits(draws, min(node, other) * len(currents) + max(node, other))
            current = np.sqrt(weights[entry] / heaviest) * (heaviest if node < other else -heaviest)
            for draw in range(_DRAWS):
                currents[node, draw] += current * (2.0 * ((signs >> np.uint64(draw)) & np.uint64(1)) - 1)


@kernel(allocates=False, fastmath=True)
def _add_squares(
    source: Ints,
    target: Ints,
    source_share: Floats,
    local: Floats,
    x: Floats,
    outflow: Floats,
    far: Floats,
    start: int,
    stop: int,
) -> None:
    """Add the square of the voltage that each edge would have if no current entered at its own ends."""
    for edge in range(start, stop):
        soon = target[min(edge + 8, stop - 1)] * _DRAWS
        for line in (0, 8):
            prefetch(x, soon + line)
            prefetch(outflow, soon + line)
        s, t, total = source[edge], target[edge], 0.0
        for draw in range(_DRAWS):
            own = local[edge] * (source_share[edge] * outflow[s, draw] - (1 - source_share[edge]) * outflow[t, draw])
            total += (x[s, draw] - x[t, draw] - own) ** 2
        far[edge] += total
