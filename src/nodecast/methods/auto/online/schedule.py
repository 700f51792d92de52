"""When the online learner refits. It counts work and labels, never time, so answers depend on the history alone."""

from nodecast.base.revealed import Revealed
from nodecast.core.kernel import kernel

RETRACTION = 1000  # the changes that taking back a fitted label counts for: no local correction undoes its influence
_NEW_CLASS = 8  # a class's first label counts for so many times the usual size of a class
_REMOTE, _USUAL_GAP, _LOPSIDED = 8, 7, 32  # see `weight`; one random label in 140 has a wider gap

_OVERHEAD = 60_000  # the work of a fit on no graph
_ATTRIBUTES = 10  # times the work, with features, directions or types
_QUICK = 600_000  # work that nobody notices
_AT_ONCE = 6_000_000  # the work of a fit for each label, up to which each label gets one
_DOUBLING, _POWER = 25_000_000, 0.8  # the work at which labels double between fits; how growth rises with work
_GROWTH = 1 / 8, 4  # the least and the most


def work(revealed: Revealed) -> int:
    """Of one fit, in stored entries and nodes times classes."""
    graph = revealed.graph
    plain = _OVERHEAD + (len(graph.indices) + graph.n_nodes) * len(revealed.classes)
    return plain * _ATTRIBUTES if revealed.attributes else plain


def is_quick(revealed: Revealed) -> bool:
    return work(revealed) <= _QUICK


def interval(revealed: Revealed, labels: int) -> int:
    """The number of changes after which a fit of this many labels is replaced."""
    cost = work(revealed)
    growth = min(max((cost / _DOUBLING) ** _POWER, _GROWTH[0]), _GROWTH[1])
    return 1 if labels * cost <= _AT_ONCE else max(1, int(labels * growth))


def novelty(labels: int, classes: int) -> int:
    """The changes that a class's first label counts for."""
    return _NEW_CLASS * labels // classes


@kernel(allocates=False)
def weight(left: float, right: float) -> int:
    """The changes that a label counts for, from its distances to the next labels on a spanning tree's line.

    They are in units of the mean distance between labels. A label that opens a new region may decide more nodes than a
    correction reaches. The nearer side limits the region, or labels that come in the line's order would all count.
    """
    return 1 + int(_REMOTE * max(min(left + right, _LOPSIDED * min(left, right)) - _USUAL_GAP, 0))
