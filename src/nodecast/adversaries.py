"""Opponents in the online game. Each plays any object with `predict` and `learn`, which keeps what it learns."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from nodecast.api.trials import Player, Replay, replay
from nodecast.core.errors import InputError, whole_number
from nodecast.graph.columns import key, to_list, to_numpy
from nodecast.graph.labels import Labels
from nodecast.tables.coerce import as_graph

_GIVEN_AWAY = 8  # when the learner is right everywhere, one in so many of the nodes left is revealed


@dataclass(frozen=True, eq=False, repr=False)
class Game(Replay):
    """A replay, and the labelling that the adversary played by."""

    truth: Labels


def greedy(learner: Player, truth: Any, seed: int = 0) -> Game:
    """Reveal all of `truth`, at each step a node that the learner would get wrong, as long as there is one."""
    truth = Labels.of(truth)
    rows = np.random.default_rng(whole_number("seed", seed)).permutation(len(truth))
    waiting = list(zip(to_list(truth.nodes.take(rows)), to_list(truth.classes.take(truth.codes[rows])), strict=True))
    table = _Table(learner)
    while waiting:
        right = []
        for node, label in waiting:
            guess = learner.predict(node)
            if key(guess) == key(label):
                right.append((node, label))
            else:
                table.reveal(node, guess, label)
        given = -(-len(right) // _GIVEN_AWAY) if len(right) == len(waiting) else 0
        for node, label in right[:given]:
            table.reveal(node, learner.predict(node), label)
        waiting = right[given:]
    return table.game(truth)


def lower_bound(learner: Player, graph: Any, k: int, seed: int = 0) -> Game:
    """Make any learner expect k/2 mistakes, on labels +1 and -1 whose expected tree cutsize is below `k`.

    Fair coins label the `k` nodes of least expected degree in a random spanning tree, and they come first. The others
    all get the label that cuts less (Cesa-Bianchi, Gentile, Vitale and Zappella 2013, Theorem 1).
    """
    from nodecast.api.edges import edge_resistances

    graph = as_graph(graph)
    if whole_number("k", k, 1) > graph.n_nodes:
        raise InputError(f"k must be at most the number of nodes, {graph.n_nodes:,}, not {k:,}.")
    source, target, weight = graph.adjacency.edges()
    inclusion = weight * edge_resistances(graph)
    load = np.bincount(source, inclusion, graph.n_nodes) + np.bincount(target, inclusion, graph.n_nodes)
    order = np.argsort(load.round(9), kind="stable")
    labellings = np.repeat([[-1], [1]], graph.n_nodes, axis=1)
    labellings[:, order[:k]] = np.random.default_rng(whole_number("seed", seed)).choice([-1, 1], k)
    best = min(labellings, key=lambda sign: inclusion[sign[source] != sign[target]].sum())
    return _played(learner, Labels.from_columns(graph.index.column, best), graph.index.take(order))


def path(learner: Player, n: int, cut: int = 1) -> Game:
    """Hide `cut` changes between +1 and -1 on `generators.path(n)`, and have the learner bisect for each.

    The ends of `cut` equal stretches come first, with alternating labels. Then each midpoint gets the label that the
    learner did not predict. Where n - 1 is cut 2^j, any learner makes 1 + cut j mistakes, and Ising `cut` more.
    """
    if whole_number("cut", cut, 1) >= whole_number("n", n, 2):
        raise InputError(f"A path of {n} nodes has a cut of at most {n - 1}, not {cut}.")
    table, sign = _Table(learner), np.zeros(n, int)

    def contradict(node: int) -> None:
        guess = learner.predict(node)
        sign[node] = 1 if key(guess) == -1 else -1
        table.reveal(node, guess, int(sign[node]))

    stretches = list(pairwise((n - 1) * number // cut for number in range(cut + 1)))
    contradict(0)
    for low, high in stretches:
        sign[high] = -sign[low]
        table.reveal(high, learner.predict(high), int(sign[high]))
    for start, stop in stretches:
        low, high = start, stop
        while high - low > 1:
            middle = (low + high) // 2
            contradict(middle)
            low, high = (middle, high) if sign[middle] == sign[low] else (low, middle)
        sign[start:high], sign[high:stop] = sign[start], sign[stop]
    return table.game(Labels.from_columns(np.arange(n), sign))


def octopus(learner: Player, arms: int, length: int) -> Game:
    """On `generators.octopus(arms, length)`, reveal the head, which alone is +1, and then the tips of the arms."""
    nodes = np.arange(2 + whole_number("arms", arms, 1) * whole_number("length", length, 1))
    return _played(learner, Labels.from_columns(nodes, np.where(nodes == 1, 1, -1)), nodes[1::length])


def _played(learner: Player, truth: Labels, order: Any) -> Game:
    played = replay(learner, truth, order)
    return Game(played.order, played.predictions, played.wrong, truth)


class _Table:
    """The record of a game whose moves depend on the learner's."""

    def __init__(self, learner: Player) -> None:
        self._learner = learner
        self._nodes: list[Any] = []
        self._guesses: list[Any] = []
        self._wrong: list[bool] = []

    def reveal(self, node: Any, guess: Any, label: Any) -> None:
        self._nodes.append(node)
        self._guesses.append(guess)
        self._wrong.append(key(guess) != key(label))
        self._learner.learn(node, label)

    def game(self, truth: Labels) -> Game:
        return Game(to_numpy(self._nodes), to_numpy(self._guesses), np.array(self._wrong, bool), truth)
