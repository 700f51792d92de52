"""The weighted tree algorithm (Cesa-Bianchi, Gentile, Vitale and Zappella 2013)."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nodecast.base.committee import TreeMethod
from nodecast.base.decision import choose
from nodecast.base.footprint import Footprint
from nodecast.base.method import Online
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.budget import BUDGET_NODES, check_budget
from nodecast.core.kernel import kernel, prefetch
from nodecast.trees.forest import Forest, from_far_leaves
from nodecast.trees.line import linearise
from nodecast.trees.line_search import fetch, line_ballots, mark, mark_all, stack_lines, vote


@dataclass(frozen=True)
class WTA(TreeMethod):
    """The weighted tree algorithm: lay each spanning tree out as a line, and copy the nearest label on it.

    Parameters
    ----------
    trees : int, optional
        The number of spanning trees that vote. By default 17, or 1 for ``"mst"``.
    tree : str or callable, default "random"
        A kind that `spanning_tree` knows, or your own ``function(graph, seed)`` that returns a spanning forest as a
        `Graph`.
    weighted : bool, default True
        Whether an edge's length on the line is the inverse of its weight, and not 1.

    References
    ----------
    Cesa-Bianchi, Gentile, Vitale and Zappella (2013). Random spanning trees and the prediction of weighted graphs.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.WTA(trees=7)).labels.tolist()
    ['x', 'x', 'y', 'y']
    >>> own = nc.methods.WTA(trees=3, tree=lambda graph, seed: nc.spanning_tree(graph, "mst", seed))
    >>> nc.predict(graph, {"a": "x", "d": "y"}, own)["b"]
    'x'
    """

    name = "wta"
    footprint = Footprint(node=100, cell=10)
    variants: ClassVar[tuple[str, ...]] = (
        "trees=1",
        "tree=mst",
        "trees=4,tree=uniform,weighted=false",
        "trees=3,tree=kruskal",
        "trees=3,tree=shortest-path",
        "trees=3,tree=depth-first",
    )

    weighted: bool = True

    def fit(self, task: Task) -> Fit:
        code = task.code
        return self.committee.fit(task, lambda forest: line_ballots(*self.line(forest), code))

    def online(self, revealed: Revealed) -> Online:
        return _Lines(self, revealed)

    def bound(self, truth: Task) -> float:
        """From the learner's own lines, with ties counted as mistakes."""
        check_budget(truth.graph.n_nodes * self.committee.size > BUDGET_NODES)

        def on_line(forest: Forest) -> float:
            nodes, lengths = self.line(forest)
            return self.line_bound(lengths, truth.code[nodes])

        return self.committee.bound(truth, on_line)

    def line_bound(self, lengths: Floats, code: Ints) -> float:
        """The explicit form of the paper's Lemma 2.

        Each run of one label costs 1, and log2(1 + its resistance over the cut edge's) at either end.
        """
        starts = np.isinf(lengths)
        starts[1:] |= code[1:] != code[:-1]
        first = np.flatnonzero(starts)
        resistance = np.add.reduceat(np.where(starts, 0, lengths), first)
        cuts = np.append(lengths[first], np.inf)
        ends = np.concatenate([resistance / cuts[:-1], resistance / cuts[1:]])
        return len(first) + float(np.floor(np.log2(1 + ends) + 1e-9).sum())

    def line(self, forest: Forest) -> tuple[Ints, Floats]:
        """The nodes of the forest's line, and the distance from each to the one before."""
        line = linearise(from_far_leaves(forest))
        return line.nodes, line.lengths(self.weighted)


class _Lines(Online):
    def __init__(self, method: WTA, revealed: Revealed) -> None:
        super().__init__(method, revealed)
        lines, self.info = method.committee.build_online(revealed, method.line, node_bytes=28)
        self._lines = stack_lines(lines)

    def scores(self, node: int) -> Floats:
        votes = np.zeros(self.revealed.n_codes)
        vote(*self._lines, node, votes)
        return votes

    def learn(self, node: int, code: int) -> None:
        mark(*self._lines, node, code)

    def forget(self, node: int, code: int) -> None:
        mark(*self._lines, node, -1)

    def learn_many(self, nodes: Ints, codes: Ints) -> None:
        mark_all(*self._lines, nodes, codes)

    def trials(self, nodes: Ints, codes: Ints) -> Ints:
        predicted, votes = np.empty(len(nodes), np.int32), np.zeros(self.revealed.n_codes)
        _play(*self._lines, nodes, codes, self.revealed.classes, votes, predicted)
        return predicted


@kernel(allocates=False)
def _play(
    place: Ints,
    code: Ints,
    marks: Array,
    sums: Floats,
    levels: Offsets,
    nodes: Ints,
    codes: Ints,
    classes: Ints,
    votes: Floats,
    predicted: Ints,
) -> None:
    lines, last = len(code), len(nodes) - 1
    for trial in range(len(nodes)):
        prefetch(place, nodes[min(trial + 8, last)] * lines)
        fetch(place, code, sums, nodes[min(trial + 4, last)])
        node = nodes[trial]
        vote(place, code, marks, sums, levels, node, votes)
        predicted[trial] = choose(votes, votes, classes, 0.0)  # a class with votes is present in the component
        for label in range(len(votes)):
            votes[label] = 0
        mark(place, code, marks, sums, levels, node, codes[trial])
