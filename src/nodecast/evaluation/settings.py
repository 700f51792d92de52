"""What an evaluation gives and hides: splits of the known labels, and orders in which to reveal them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from nodecast.base.task import Task
from nodecast.core.arrays import Array, Ints
from nodecast.core.errors import InputError, whole_number
from nodecast.graph.columns import to_list
from nodecast.graph.index import Index
from nodecast.graph.labels import Labels
from nodecast.tables.coerce import as_labels
from nodecast.trees.breadth_first import breadth_first

SHARES = (0.01, 0.1, 0.5, 0.8)
ORDERS = ("random", "breadth-first", "adversarial")

_TRAIN, _TEST = ("train", "training"), ("test", "testing")


@dataclass(frozen=True)
class Split:
    name: str
    kind: str  # share, per_class or split
    divide: Callable[[Array], tuple[Array, Array]]  # from the truth's rows, shuffled, to the given and the tested
    share: float | None = None


def splits(truth: Labels, shares: Any, per_class: Any, split: Any) -> list[Split]:
    """Those asked for, in a fixed order."""
    found = [_by_share(len(truth), share) for share in sorted(set(map(_share, listed(shares))))]
    counts = sorted({whole_number("per_class", count, 1) for count in listed(per_class)})
    found += [_by_class(truth.codes, count) for count in counts]
    return found if split is None else [*found, _as_given(truth, split)]


def default_shares(truth: Labels) -> list[float]:
    """Those of `SHARES` that give as many labels as there are classes, and leave one to test."""
    return [share for share in SHARES if len(truth.classes) <= round(share * len(truth)) < len(truth)] or [0.5]


def listed(values: Any) -> list[Any]:
    """None, one value or several, as a list."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def order_name(order: Any) -> str:
    name = str(order).strip().lower().replace("_", "-")
    if name not in ORDERS:
        raise InputError(f"There is no order {order!r}. The orders are {', '.join(ORDERS)}.")
    return name


def by_hops(truth: Task, rows: Array) -> Array:
    """These rows of the truth by component, and by hops from the first of them in each."""
    graph, nodes = truth.graph, truth.nodes[rows]
    _, first, part = np.unique(graph.component[nodes], return_index=True, return_inverse=True)
    hops = breadth_first(graph, nodes[first]).hops
    return rows[np.lexsort((hops[nodes], first[part]))]


def _share(share: Any) -> float:
    if not isinstance(share, Real) or not 0 < float(share) < 1:
        raise InputError(f"A share of the labels lies between 0 and 1, such as 0.05 for 5%, not {share!r}.")
    return float(share)


def _by_share(total: int, share: float) -> Split:
    count = round(share * total)
    if not 0 < count < total:
        outcome = "leaves none to test" if count else "gives none"
        raise InputError(f"The share {share:g} of {total:,} labels {outcome}. Choose one nearer to a half.")
    return Split(f"{100 * share:g}% given", "share", lambda rows: (rows[:count], rows[count:]), share)


def _by_class(codes: Ints, count: int) -> Split:
    if count >= (largest := np.bincount(codes).max()):
        raise InputError(f"{count:,} labels a class leave none to test: the largest class has {largest:,}.")
    return Split(f"{count:,} per class", "per_class", partial(_first_of_each, codes, count))


def _first_of_each(codes: Ints, count: int, rows: Array) -> tuple[Array, Array]:
    by_class, sizes = np.argsort(codes[rows], kind="stable"), np.bincount(codes)
    given = np.empty(len(rows), bool)
    given[by_class] = np.arange(len(rows)) - np.repeat(sizes.cumsum() - sizes, sizes) < count
    return rows[given], rows[~given]


def _as_given(truth: Labels, split: Any) -> Split:
    """From a mapping of nodes to train, test or anything else, or from the training nodes alone."""
    if isinstance(split, Mapping) or hasattr(split, "iloc"):
        split = as_labels(split)
        names = [str(name).strip().lower() for name in to_list(split.classes.column)]
        marks, rows = np.array(names, object)[split.codes], truth.nodes.find(split.nodes.column)
        if not set(names) & set(_TRAIN):
            raise InputError(f"The split must mark nodes as 'train' and 'test', but has {str(names[:5])[1:-1]}.")
        given = rows[np.isin(marks, _TRAIN)]
        tested = rows[np.isin(marks, _TEST)] if set(names) & set(_TEST) else np.setdiff1d(range(len(truth)), rows)
    else:
        nodes = Index.of(split, "split")
        given = truth.nodes.find(nodes.column)
        for row in np.flatnonzero(given < 0)[:1]:
            raise InputError(f"The split names the node {nodes[row]!r}, which has no label.")
        tested = np.setdiff1d(range(len(truth)), given)
    given, tested = given[given >= 0], tested[tested >= 0]
    if not len(given) or not len(tested):
        raise InputError(f"The split has no labelled node to {'test' if len(given) else 'train'} on.")
    return Split("given split", "split", lambda _: (given, tested))
