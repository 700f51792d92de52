"""The high-temperature expansion: as beta goes to 0, the first Taylor coefficient that differs by class decides.

The leading one sums, over the paths with the fewest edges from a node to any label, the product of their weights.
"""

import math

import numpy as np

from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.ising.arbitrary_precision import MOST_WORK, SPARE_DIGITS, decimal_marginals, digits_context
from nodecast.ising.clamp import Clamped, outwards
from nodecast.ising.fields import TIE, add, as_fields, send

_WEAK = 1e-30  # a coupling that passes fields on in proportion to itself
_ORDERS = 30  # Taylor coefficients that a tie is followed through, at least


def high_temperature_scores(model: Clamped) -> tuple[Floats, int]:
    """Scores whose largest wins, and the number of nodes whose tie it costs too much to break."""
    (order, hops), (lightest, heaviest) = outwards(model), model.weight_range
    fields = as_fields(model.external / heaviest, -100.0)
    _sum_paths(*model.graph.arrays, _WEAK / heaviest, order, hops, fields, np.empty(model.n_classes + 1))
    scores = fields[:, :-1]
    level = scores >= (1 - TIE) * scores.max(axis=1, keepdims=True)
    part = model.graph.component
    # A tie that lasts for as many orders as its part has edges is taken to be exact.
    highest = np.bincount(part, np.diff(model.graph.indptr) / 2 + np.count_nonzero(model.external, axis=1))[part]
    tied = (level.sum(axis=1) > 1) & (np.diff(model.graph.indptr) > 0)
    if tied.any():
        # Higher coefficients are read from the marginals at a beta so small that each dwarfs the next.
        orders = min(highest[tied].max(), max(_ORDERS, hops[tied].max() + 8))
        weakest = 1e-8 * max(lightest / heaviest, 1e-50) ** 2 * lightest / model.degree.max()
        digits = int(-orders * math.log10(max(weakest, 1e-300))) + 2 * SPARE_DIGITS
        done, marginals = decimal_marginals(model, tied, weakest / lightest, digits, MOST_WORK)
        context = digits_context(digits)
        for node, row in zip(np.flatnonzero(done), marginals, strict=True):
            if tied[node]:
                least = context.subtract(row[level[node]].max(), context.scaleb(1, SPARE_DIGITS - digits))
                scores[node] = level[node] & (row >= least)
                tied[node] = scores[node].sum() > 1 and highest[node] > orders
    return scores, int(tied.sum())


@kernel(allocates=False)
def _sum_paths(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    beta: float,
    order: Ints,
    hops: Ints,
    fields: Floats,
    message: Floats,
) -> None:
    for node in order:
        for entry in range(indptr[node], indptr[node + 1]):
            if hops[indices[entry]] < hops[node]:
                send(fields[indices[entry]], beta * weights[entry], message)
                add(fields[node], message, 1.0)
