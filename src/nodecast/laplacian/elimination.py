"""Exact and approximate Cholesky factors of a Laplacian, by Gaussian elimination on the graph.

There is no subtraction, so weights of any range keep their accuracy. Eliminating a node joins all its neighbours.
Beyond two neighbours, a random tree with the same expectation stands in for that clique (Kyng and Sachdeva 2016; Gao,
Kyng and Spielman 2023). The last nodes are eliminated exactly, as a dense matrix.
"""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.kernel import kernel, prefetch
from nodecast.core.streams import uniform
from nodecast.laplacian.system import LIGHTEST, System

CORE = 200  # nodes; up to here dense elimination takes under a millisecond
_STREAM = 0x5EED  # the answer does not depend on the draws beyond the tolerance, so they need no seed


class Factor(NamedTuple):
    """Step t removes the node `order[t]`, whose total weight was `pivot[t]`, and these were its neighbours' shares."""

    order: Ints
    pivot: Floats
    indptr: Offsets
    indices: Ints
    shares: Floats
    exact: bool


class _SchurComplement(NamedTuple):
    """The graph that is left. Edge e has the halves 2e and 2e + 1, each in the linked list of one of its ends."""

    head: Ints
    links: Ints  # for each half: the next half, and the node that it leads to
    weight: Floats  # 0 for an edge that is gone
    degree: Ints  # counts parallel edges; -1 for a node that is gone
    ground: Floats


class _Star(NamedTuple):
    """Scratch space for the neighbours of one node."""

    slot: Ints  # by node: where it stands here, or -1
    node: Ints
    half: Ints
    weight: Floats
    rank: Ints
    heavier: Floats
    waiting: Ints


def approximate_factor(system: System) -> Factor:
    """A factor of about twice the system's size. It is exact for small graphs, and for trees and chains."""
    factor = _eliminate(system, CORE if len(system.ground) <= CORE else CORE // 2, sample=True)
    assert factor is not None
    return factor


def exact_factor(system: System, core: int) -> Factor | None:
    """The exact factor, unless over `core` nodes are left once trees and chains are gone."""
    return _eliminate(system, core, sample=False)


def _eliminate(system: System, core: int, sample: bool) -> Factor | None:
    n, entries = len(system.ground), len(system.indices)
    steps = np.empty(n, np.int32), np.empty(n), np.zeros(n + 1, np.int64)
    factor = Factor(*steps, np.empty(entries + n, np.int32), np.empty(entries + n), True)
    if n <= CORE:
        rows = np.repeat(np.arange(n), np.diff(system.indptr))
        return _finish(factor, np.arange(n), rows, system.indices, system.weights, system.ground)
    head, links = np.full(n, -1, np.int32), np.zeros((entries // 2 * 2, 2), np.int32)
    schur = _SchurComplement(head, links, np.zeros(entries // 2), np.zeros(n, np.int32), system.ground.copy())
    _link(system.indptr, system.indices, system.weights, schur)
    node, half, rank, waiting = np.empty((4, n), np.int32)
    star = _Star(np.full(n, -1, np.int32), node, half, np.empty(n), rank, np.empty(n + 1), waiting)
    left, exact = np.arange(n, dtype=np.int32), True
    while len(left) > (core if sample else 0):
        degrees = schur.degree[left]
        thin = exact and degrees.min() <= 2
        if not (thin or sample):
            break
        if factor.indptr[n - len(left)] + n > len(factor.indices):
            factor = _with_capacity(factor, 2 * len(factor.indices))
        most = 2 if thin else int(np.partition(degrees, len(left) // 4)[len(left) // 4])
        exact &= _sweep(schur, star, factor, left, most, n - core if sample else n)
        left = left[schur.degree[left] >= 0]
    if len(left) > core:
        return None
    left = left[np.argsort(schur.degree[left], kind="stable")]  # for less fill
    star.slot[left] = np.arange(len(left))
    live = np.flatnonzero(schur.weight)
    ends, weights = star.slot[links[:, 1].reshape(-1, 2)[live]], np.repeat(schur.weight[live], 2)
    factor = _finish(factor, left, ends.ravel(), ends[:, ::-1].ravel(), weights, schur.ground[left])
    return factor._replace(exact=exact)


def _with_capacity(factor: Factor, room: int) -> Factor:
    indices, shares, kept = np.empty(room, np.int32), np.empty(room), int(factor.indptr.max())
    indices[:kept], shares[:kept] = factor.indices[:kept], factor.shares[:kept]
    return factor._replace(indices=indices, shares=shares)


def _finish(factor: Factor, left: Array, rows: Array, others: Array, weights: Floats, ground: Floats) -> Factor:
    """Eliminate the nodes that are `left`, whose edges are given by their places in it."""
    size, done = len(left), len(factor.order) - len(left)
    matrix = np.bincount(rows * size + others, weights, size * size).astype(np.float64, copy=False)
    room = int(factor.indptr[done]) + size * size // 2
    factor = _with_capacity(factor, room) if room > len(factor.indices) else factor
    factor.order[done:] = left
    ground = ground.copy()
    for start in range(0, size, CORE):  # in chunks, so that Ctrl-C is heard
        _eliminate_dense(matrix.reshape(size, size), ground, factor, start, min(start + CORE, size))
    return factor._replace(indices=factor.indices[: factor.indptr[-1]], shares=factor.shares[: factor.indptr[-1]])


@kernel(allocates=False, fastmath=True)
def _eliminate_dense(matrix: Floats, ground: Floats, factor: Factor, start: int, stop: int) -> None:
    size = len(ground)
    done = len(factor.order) - size
    for node in range(start, stop):
        row, pivot, entry = matrix[node], ground[node], factor.indptr[done + node]
        for other in range(node + 1, size):
            pivot += row[other]
        pivot = max(pivot, LIGHTEST)
        for other in range(node + 1, size):
            if row[other] > 0:
                share, target = row[other] / pivot, matrix[other]
                factor.indices[entry], factor.shares[entry] = factor.order[done + other], share
                entry += 1
                ground[other] += share * ground[node]
                for third in range(np.uint64(other + 1), np.uint64(size)):
                    target[third] += max(share * row[third], min(row[third], LIGHTEST))
        factor.pivot[done + node], factor.indptr[done + node + 1] = pivot, entry


@kernel(allocates=False)
def _link(indptr: Offsets, indices: Ints, weights: Floats, schur: _SchurComplement) -> None:
    head, links, weight, degree, _ = schur
    half = 0
    for node in range(len(head)):
        for entry in range(indptr[node], indptr[node + 1]):
            other = indices[entry]
            if other > node:
                weight[half >> 1] = weights[entry]
                links[half, 0], links[half, 1], head[node] = head[node], other, half
                links[half + 1, 0], links[half + 1, 1], head[other] = head[other], node, half + 1
                degree[node] += 1
                degree[other] += 1
                half += 2


@kernel(allocates=False)
def _sweep(schur: _SchurComplement, star: _Star, factor: Factor, left: Ints, most: int, enough: int) -> bool:
    """Eliminate the nodes with at most `most` edges, and those that this leaves with two. Was it all exact?"""
    n, degree, exact = len(schur.head), schur.degree, True
    step = n - len(left)
    for first in left:
        star.waiting[0], waiting = first, 1
        while waiting and step < enough and factor.indptr[step] + n <= len(factor.indices):
            waiting -= 1
            node = star.waiting[waiting]
            if not 0 <= degree[node] <= max(most, 2):
                continue
            count = _collect(schur, star, node)
            _remove(schur, star, factor, node, count, step)
            step, exact = step + 1, exact and count <= 2
            for place in range(count):
                if degree[star.node[place]] <= 2 and waiting < n:
                    star.waiting[waiting] = star.node[place]
                    waiting += 1
    return exact


@kernel(allocates=False)
def _collect(schur: _SchurComplement, star: _Star, node: int) -> int:
    """Gather the node's neighbours, merging parallel edges, and rank them from light to heavy."""
    head, links, weight, degree, _ = schur
    count, half = 0, head[node]
    while half >= 0:
        other = links[half, 1]
        if weight[half >> 1] > 0:
            if star.slot[other] < 0:
                prefetch(head, other)
                star.slot[other], star.node[count], star.half[count], star.weight[count] = count, other, half, 0.0
                star.rank[count] = count
                count += 1
            star.weight[star.slot[other]] += weight[half >> 1]
            weight[half >> 1] = 0
            degree[other] -= 1
        half = links[half, 0]
    gap = 1
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap:  # Shell's sort
        for place in range(gap, count):
            moved, hole = star.rank[place], place
            while hole >= gap and star.weight[star.rank[hole - gap]] > star.weight[moved]:
                star.rank[hole] = star.rank[hole - gap]
                hole -= gap
            star.rank[hole] = moved
        gap //= 3
    return count


@kernel(allocates=False)
def _remove(schur: _SchurComplement, star: _Star, factor: Factor, node: int, count: int, step: int) -> None:
    """Record the node's column, and join each neighbour to one heavier neighbour, drawn by weight."""
    head, links, weight, degree, ground = schur
    heavier, entry = star.heavier, factor.indptr[step]
    heavier[count] = 0
    for place in range(count - 1, -1, -1):
        heavier[place] = heavier[place + 1] + star.weight[star.rank[place]]
    pivot = max(heavier[0] + ground[node], LIGHTEST)
    for place in range(count):
        slot = star.rank[place]
        other, half, share = star.node[slot], star.half[slot], star.weight[slot] / pivot
        factor.indices[entry + place], factor.shares[entry + place] = other, share
        ground[other] += share * ground[node]
        star.slot[other] = -1
        if place + 1 < count:
            draw, low, high = uniform(_STREAM, entry + place) * heavier[place + 1], place + 1, count - 1
            while low < high:
                middle = (low + high + 1) >> 1
                low, high = (middle, high) if heavier[middle] > draw else (low, middle - 1)
            partner = star.node[star.rank[low]]
            weight[half >> 1] = max(share * heavier[place + 1], LIGHTEST)  # the old edge's halves serve the new one
            links[half ^ 1, 1] = partner
            links[half, 0], head[partner] = head[partner], half
            degree[other] += 1
            degree[partner] += 1
    degree[node] = -1
    factor.order[step], factor.pivot[step], factor.indptr[step + 1] = node, pivot, entry + count
