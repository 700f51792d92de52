"""Symbolic elimination by the min-degree or min-fill heuristic, or in a given order, with its width and cost."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.core.streams import random_bits
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.assembly import shell_sort

GIVEN, MIN_DEGREE, MIN_FILL = range(3)  # rules for the next node
WIDEST = 40
_LAST = 1024  # the worst score


class Plan(NamedTuple):
    """Step i eliminates `order[i]`, whose remaining neighbours go at the steps `later[starts[i]:starts[i + 1]]`."""

    order: Ints
    starts: Offsets
    later: Ints  # rising within each step
    cost: Floats  # for each component, the entries of its tables; inf if it was given up, and its steps are void
    width: Ints  # for each component, the most neighbours at any step

    def step(self) -> Ints:
        """The step that eliminates each node."""
        step = np.empty(len(self.order), np.int32)
        step[self.order] = np.arange(len(self.order))
        return step


def eliminate(graph: Adjacency, n_classes: int, allowance: Floats, rule: int, order: Ints) -> Plan:
    """Follow `rule`, with ties broken by `order`. A component is given up once it costs more than its allowance."""
    n, arguments = graph.n_nodes, (graph.indptr, graph.indices, graph.component, n_classes, allowance, rule)
    room = graph.n_edges + n + min(n, 1 << 12) * 16  # for edges, old and new
    while True:
        cost, width = np.zeros(graph.n_components), np.zeros(graph.n_components, np.int32)
        plan = Plan(order.copy(), np.zeros(n + 1, np.int64), np.empty(room, np.int32), cost, width)
        table, links = np.full(1 << (3 * room // 2 + 1).bit_length(), -1, np.int64), np.empty((2 * room, 2), np.int32)
        edges = _Edges(table, np.full(n, -1, np.int32), links, np.zeros(n, np.int32), np.zeros(1, np.int64))
        queue, step = np.full((n + _LAST + 1, 2), -1, np.int32), np.full(n, -1, np.int32)
        if _eliminate(*arguments, plan, edges, queue, step, np.empty((2, WIDEST), np.int32)):
            return plan
        room *= 3


class _Edges(NamedTuple):
    table: Offsets  # a hash set of pairs of nodes
    first: Ints  # each node's first link
    links: Ints  # a neighbour, and the next link
    degree: Ints
    used: Offsets  # the number of links


@kernel(allocates=False)
def _eliminate(
    indptr: Offsets,
    indices: Ints,
    part: Ints,
    n_classes: int,
    allowance: Floats,
    rule: int,
    plan: Plan,
    edges: _Edges,
    queue: Ints,
    step: Ints,
    near: Ints,
) -> bool:
    """False if there was no room for the new edges."""
    order, starts, later, cost, width = plan
    table, first, links, degree, used = edges
    n, lowest = len(order), 0
    for node in range(n):
        for entry in range(indptr[node], indptr[node + 1]):
            if indices[entry] > node and allowance[part[node]] > 0:
                _join(table, first, links, degree, used, node, indices[entry])
    if rule != GIVEN:
        for place in range(n - 1, -1, -1):
            node = order[place]
            _enqueue(queue, node, n + _score(table, first, links, degree, step, rule, node, near[1]))
    for now in range(n):
        if rule != GIVEN:
            while queue[n + lowest, 1] < 0:
                lowest += 1
            order[now] = queue[n + lowest, 1]
            _dequeue(queue, order[now])
        node = order[now]
        own, count = part[node], degree[node]
        step[node], starts[now + 1] = now, starts[now]
        cost[own] += float(n_classes) ** (count + 1.0)
        if cost[own] > allowance[own] or count > WIDEST:
            cost[own] = np.inf
            continue
        width[own] = max(width[own], count)
        _neighbours(first, links, step, node, near[0])
        for one in range(count):
            later[starts[now] + one] = near[0, one]
            degree[near[0, one]] -= 1
            for other in range(one):
                if not _join(table, first, links, degree, used, near[0, one], near[0, other]):
                    return False
        starts[now + 1] += count
        for one in range(count if rule != GIVEN else 0):
            score = _score(table, first, links, degree, step, rule, near[0, one], near[1])
            _dequeue(queue, near[0, one])
            _enqueue(queue, near[0, one], n + score)
            lowest = min(lowest, score)
    for now in range(n):
        for entry in range(starts[now], starts[now + 1]):
            later[entry] = step[later[entry]]
        shell_sort(later, starts[now], starts[now + 1])
    return True


@kernel(allocates=False)
def _score(table: Offsets, first: Ints, links: Ints, degree: Ints, step: Ints, rule: int, node: int, near: Ints) -> int:
    if degree[node] > WIDEST:
        return _LAST
    if degree[node] <= 2:
        return 0
    if rule == MIN_DEGREE:
        return degree[node]
    _neighbours(first, links, step, node, near)
    missing = 0
    for one in range(degree[node]):
        for other in range(one):
            missing += table[_slot(table, near[one], near[other])] < 0
    return 1 + missing


@kernel(allocates=False)
def _neighbours(first: Ints, links: Ints, step: Ints, node: int, near: Ints) -> None:
    """List the neighbours that remain, and unlink the others."""
    link, count = first[node], 0
    first[node] = -1
    while link >= 0:
        following = links[link, 1]
        if step[links[link, 0]] < 0:
            near[count], links[link, 1], first[node] = links[link, 0], first[node], link
            count += 1
        link = following


@kernel(allocates=False)
def _slot(table: Offsets, one: int, other: int) -> int:
    """Where the pair is, or would go."""
    key, mask = min(one, other) << 32 | max(one, other), len(table) - 1
    slot = int(np.int64(random_bits(0, key))) & mask
    while table[slot] >= 0 and table[slot] != key:
        slot = (slot + 1) & mask
    return slot


@kernel(allocates=False)
def _join(table: Offsets, first: Ints, links: Ints, degree: Ints, used: Offsets, one: int, other: int) -> bool:
    """Add an edge if it is new. False if there is no room for it."""
    slot = _slot(table, one, other)
    if table[slot] < 0:
        if used[0] == len(links):
            return False
        table[slot] = min(one, other) << 32 | max(one, other)
        for _ in range(2):
            links[used[0], 0], links[used[0], 1], first[one] = other, first[one], used[0]
            degree[one] += 1
            used[0] += 1
            one, other = other, one
    return True


@kernel(allocates=False)
def _enqueue(queue: Ints, node: int, head: int) -> None:
    """`queue` holds a doubly linked list for each score: a row for each node, then one for each list's head."""
    following = queue[head, 1]
    queue[node, 0], queue[node, 1], queue[head, 1] = head, following, node
    if following >= 0:
        queue[following, 0] = node


@kernel(allocates=False)
def _dequeue(queue: Ints, node: int) -> None:
    before, following = queue[node, 0], queue[node, 1]
    queue[before, 1] = following
    if following >= 0:
        queue[following, 0] = before
