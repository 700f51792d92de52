"""Local push (Gauss-Southwell) updates of a harmonic function whose fixed nodes have changed, with an error bound.

A free node's residual is the mean of its neighbours less its own value. The error at a node is the sum of the
residuals that a random walk from it expects to meet before it reaches a fixed node.
"""

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints, Offsets
from nodecast.core.kernel import kernel


@kernel(allocates=False)
def enqueue(queue: Ints, ends: Offsets, is_queued: Bools, node: int) -> None:
    """`queue` is a ring buffer of nodes, from `ends[0]` to before `ends[1]`, and has room for one more than all."""
    if not is_queued[node]:
        queue[ends[1]], is_queued[node] = node, True
        ends[1] = ends[1] + 1 if ends[1] + 1 < len(queue) else 0


@kernel(allocates=False, fastmath=True)
def relax(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    degree: Floats,
    code: Ints,
    values: Floats,
    residuals: Floats,
    queue: Ints,
    ends: Offsets,
    is_queued: Bools,
    level: float,
    budget: int,
) -> bool:
    """Push the queued nodes' residuals, until none exceeds `level`. False if over `budget` edges are visited.

    `code` is -1 at free nodes. The residuals of a newly fixed node are the change that it awaits.
    """
    while ends[0] != ends[1] and budget >= 0:
        node = queue[ends[0]]
        ends[0], is_queued[node] = ends[0] + 1 if ends[0] + 1 < len(queue) else 0, False
        budget -= indptr[node + 1] - indptr[node]
        change = residuals[node]
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            other = np.uint32(indices[entry])
            if code[other] < 0:
                share, large = weights[entry] / degree[other], False
                for column in range(len(change)):
                    residuals[other, column] += share * change[column]
                    large |= abs(residuals[other, column]) > level
                if large:
                    enqueue(queue, ends, is_queued, indices[entry])
        for column in range(len(change)):
            values[node, column] += change[column]
            change[column] = 0
    return budget >= 0


@kernel(allocates=False)
def read(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    degree: Floats,
    code: Ints,
    values: Floats,
    residuals: Floats,
    mass: Floats,
    reached: Ints,
    steps: Floats,
    level: float,
    budget: int,
    node: int,
    tolerance: float,
    lead: bool,
    row: Floats,
) -> bool:
    """Write a node's true values to `row`, within `tolerance` or, with `lead`, until the largest is certain.

    It spreads the walk from the node and adds up the residuals met. None exceeds `level`, and a walk from a node
    expects at most its `steps`, so what is left of the walk bounds the error. False if that would visit over `budget`
    edges. `mass` is -1 everywhere, before and after.
    """
    reached[0], mass[node], count = node, 1.0, 1
    for column in range(len(row)):
        row[column] = values[node, column]
    while budget >= 0:
        error, total, volume = 0.0, 0.0, 0.0
        for other in reached[:count]:
            error += mass[other] * min(level * steps[other], 1.0)
            total, volume = total + mass[other], volume + degree[other]
        if is_certain(row, error, tolerance, lead):
            break
        budget -= count
        for other in reached[:count]:
            if mass[other] * (volume / degree[other]) < 0.5 * total:
                continue
            for column in range(len(row)):
                row[column] += mass[other] * residuals[other, column]
            flow, mass[other] = mass[other], 0.0
            budget -= indptr[other + 1] - indptr[other]
            for entry in range(indptr[other], indptr[other + 1]):
                onward = indices[entry]
                if code[onward] < 0:
                    if mass[onward] < 0:
                        reached[count], mass[onward], count = onward, 0.0, count + 1
                    mass[onward] += flow * (weights[entry] / degree[other])
    for other in reached[:count]:
        mass[other] = -1.0
    return budget >= 0


@kernel(allocates=False)
def is_certain(row: Floats, error: float, tolerance: float, lead: bool) -> bool:
    """Whether `error` is within `tolerance` or, with `lead`, can neither change the largest entry nor make it a tie."""
    first, second = -np.inf, -np.inf
    for value in row:
        first, second = max(first, value), max(second, min(first, value))
    return error <= tolerance or (lead and 2 * error + 100 * tolerance < first - second)
