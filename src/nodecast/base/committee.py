"""Committees: ensembles of a method over several spanning forests, combined by plurality vote."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from nodecast.base.method import Method
from nodecast.base.options import spell
from nodecast.base.own_trees import TreeFunction, own_forest_sampler
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Ints
from nodecast.core.errors import WorkLimitError, whole_number
from nodecast.core.kernel import kernel
from nodecast.core.memory import check_memory
from nodecast.core.progress import progress
from nodecast.core.streams import stream
from nodecast.core.threads import threaded
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.index import Index
from nodecast.trees.forest import Forest
from nodecast.trees.spanning import Kind, forest_sampler

Member = TypeVar("Member")
Whole = TypeVar("Whole")

DEFAULT_TREES = 17
MOST_TREES = 100_000


@dataclass(frozen=True)
class Committee:
    """The trees of a method: the same ones for the same graph and seed, in batch and online."""

    kind: Kind | TreeFunction
    size: int

    def __post_init__(self) -> None:
        if whole_number("trees", self.size, 1) > MOST_TREES:
            raise WorkLimitError(f"trees must be at most {MOST_TREES:,}, not {self.size:,}.")

    def build(
        self,
        graph: Adjacency,
        seed: int,
        prepare: Callable[[Forest], Member],
        combine: Callable[[Iterator[Member]], Whole],
        index: Index | None = None,
    ) -> tuple[Whole, dict[str, Any]]:
        """Draw the forests, `prepare` a member from each on threads, and `combine` the members. Also returns `info`.

        If any exact tree runs out of budget, all start again as `kruskal` trees. `index` is for a user's function.
        """

        def members(kind: Kind | TreeFunction) -> Iterator[Member]:
            with progress("Spanning trees", self.size) as advance:
                draw = own_forest_sampler(graph, index, kind) if callable(kind) else forest_sampler(graph, kind)
                for member in threaded(lambda tree: prepare(draw(stream(seed, tree))), range(self.size)):
                    yield member
                    advance(1)

        try:
            info = {"trees": self.size, "tree": spell(self.kind), "exact": self.kind != "kruskal"}
            return combine(members(self.kind)), info
        except WorkLimitError:
            if callable(self.kind):
                raise
            note = f"Exact {self.kind} trees take too long on this graph, so inexact kruskal trees were used."
            return combine(members("kruskal")), {"trees": self.size, "tree": "kruskal", "exact": False, "notes": [note]}

    def build_online(
        self, revealed: Revealed, prepare: Callable[[Forest], Member], node_bytes: int
    ) -> tuple[list[Member], dict[str, Any]]:
        """`build` for an online learner, which keeps every member."""
        n = revealed.graph.n_nodes
        check_memory(n * self.size * node_bytes, f"Keeping {self.size:,} trees of {n:,} nodes", "Use fewer trees.")
        return self.build(revealed.graph, revealed.seed, prepare, list, revealed.index)

    def bound(self, truth: Task, member_bound: Callable[[Forest], float]) -> float:
        """The committee's mistake bound, from its members' bounds with ties counted as mistakes.

        A wrong winner has as many votes as the true class, so at least half of the members did not give it theirs.
        """
        total, _ = self.build(truth.graph, truth.seed, member_bound, math.fsum, truth.index)
        return total / ((self.size + 1) // 2)

    def fit(self, task: Task, ballots: Callable[[Forest], Ints]) -> Fit:
        """Count votes. `ballots` gives a row for each node, of codes that share the tree's vote equally, or of -1."""
        votes, info = self.build(task.graph, task.seed, ballots, lambda members: tally(task, members), task.index)
        return Fit(votes, info=info)


@dataclass(frozen=True)
class TreeMethod(Method):
    """A method with a committee: 17 trees by default, but one for `mst`, whose copies would hardly differ."""

    trees: int | None = None
    tree: Kind | TreeFunction = "random"

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "trees", self.committee.size)

    @property
    def committee(self) -> Committee:
        default = 1 if self.tree == "mst" else DEFAULT_TREES
        return Committee(self.tree, default if self.trees is None else self.trees)


def tally(task: Task, members: Iterator[Ints]) -> Array:
    votes = np.zeros((task.graph.n_nodes, task.n_classes), np.float32)
    for ballots in members:
        _count(ballots, votes)
    return votes


@kernel(allocates=False)
def _count(ballots: Ints, votes: Array) -> None:
    share = np.float32(1 / ballots.shape[1])
    for node in range(len(ballots)):
        for part in range(ballots.shape[1]):
            if ballots[node, part] >= 0:
                votes[node, ballots[node, part]] += share
