"""Adversaries for online learning. Each plays any object with ``predict`` and ``learn``, which keeps what it learns."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from nodecast.api.learner import refuse_seen
from nodecast.api.trials import Player, Replay, replay
from nodecast.core.errors import InputError, whole_number
from nodecast.core.types import GraphLike, LabelsLike
from nodecast.graph.columns import key, to_numpy
from nodecast.graph.labels import Labels, label_pairs
from nodecast.tables.coerce import as_graph, as_labels

_GIVEN_AWAY = 8  # when the learner is right everywhere, one in so many of the nodes left is revealed


@dataclass(frozen=True, eq=False, repr=False)
class Game(Replay):
    """A `Replay`, and the labelling that the adversary played by.

    Attributes
    ----------
    order, predictions, wrong : ndarray
        As in `Replay`.
    truth : Labels
        The label of every node.

    Examples
    --------
    >>> import nodecast as nc
    >>> game = nc.adversaries.path(nc.learner(nc.generators.path(9), "wta"), 9)
    >>> nc.cutsize(nc.generators.path(9), game.truth).edges
    1
    """

    truth: Labels


def greedy(learner: Player, truth: LabelsLike, seed: int = 0) -> Game:
    """Reveal every label, at each step that of a node which the learner would get wrong, as long as there is one.

    Parameters
    ----------
    learner : Learner or object
        Any object with ``predict(node)`` and ``learn(node, label)``.
    truth : mapping or pandas.Series
        The label of every node.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Game
        The trials, and the labelling that was played.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth = nc.generators.path(20), {node: node < 10 for node in range(20)}
    >>> game = nc.adversaries.greedy(nc.learner(graph, "wta"), truth)
    >>> game.trials, game.mistakes <= nc.mistake_bound(graph, truth, "wta")
    (20, True)
    """
    truth = as_labels(truth)
    rows = np.random.default_rng(whole_number("seed", seed)).permutation(len(truth))
    waiting = label_pairs(truth, rows)
    refuse_seen(learner, (node for node, _ in waiting))
    transcript = _Transcript(learner)
    while waiting:
        right = []
        for node, label in waiting:
            guess = learner.predict(node)
            if key(guess) == key(label):
                right.append((node, label))
            else:
                transcript.reveal(node, guess, label)
        given = -(-len(right) // _GIVEN_AWAY) if len(right) == len(waiting) else 0
        for node, label in right[:given]:
            transcript.reveal(node, learner.predict(node), label)
        waiting = right[given:]
    return transcript.game(truth)


def lower_bound(learner: Player, graph: GraphLike, k: int, seed: int = 0) -> Game:
    """Make any learner expect k/2 mistakes, on labels +1 and -1 whose expected tree cutsize is below k.

    Fair coins label the k nodes of least expected degree in a random spanning tree, and they come first. The others all
    get the label that cuts less (Cesa-Bianchi, Gentile, Vitale and Zappella 2013, Theorem 1).

    Parameters
    ----------
    learner : Learner or object
        Any object with ``predict(node)`` and ``learn(node, label)``, on `graph`.
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    k : int
        The number of nodes with random labels.
    seed : int, default 0
        The seed of the random numbers.

    Returns
    -------
    Game
        The trials, and the labelling that was played.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.grid(6)
    >>> game = nc.adversaries.lower_bound(nc.learner(graph, "wta"), graph, k=10)
    >>> nc.cutsize(graph, game.truth).expected_in_tree < 10
    True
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
    """Hide changes between +1 and -1 on a path, and make the learner search for each by bisection.

    The ends of `cut` equal segments come first, with alternating labels. Then each midpoint gets the label that the
    learner did not predict. Where n - 1 is ``cut * 2**j``, any learner makes ``1 + cut * j`` mistakes, and Ising `cut`
    more.

    Parameters
    ----------
    learner : Learner or object
        Any object with ``predict(node)`` and ``learn(node, label)``, on ``generators.path(n)``.
    n : int
        The number of nodes.
    cut : int, default 1
        The number of cut edges.

    Returns
    -------
    Game
        The trials, and the labelling that was played.

    Examples
    --------
    >>> import nodecast as nc
    >>> nc.adversaries.path(nc.learner(nc.generators.path(17), "wta"), 17).mistakes
    6
    """
    if whole_number("cut", cut, 1) >= whole_number("n", n, 2):
        raise InputError(f"A path of {n} nodes has a cut of at most {n - 1}, not {cut}.")
    transcript, sign = _Transcript(learner), np.zeros(n, int)

    def contradict(node: int) -> None:
        guess = learner.predict(node)
        sign[node] = 1 if key(guess) == -1 else -1
        transcript.reveal(node, guess, int(sign[node]))

    stretches = list(pairwise((n - 1) * number // cut for number in range(cut + 1)))
    contradict(0)
    for low, high in stretches:
        sign[high] = -sign[low]
        transcript.reveal(high, learner.predict(high), int(sign[high]))
    for start, stop in stretches:
        low, high = start, stop
        while high - low > 1:
            middle = (low + high) // 2
            contradict(middle)
            low, high = (middle, high) if sign[middle] == sign[low] else (low, middle)
        sign[start:high], sign[high:stop] = sign[start], sign[stop]
    return transcript.game(Labels.from_columns(np.arange(n), sign))


def octopus(learner: Player, arms: int, length: int) -> Game:
    """On an octopus graph, reveal the head, which alone is +1, and then the tips of the arms.

    Label propagation errs again and again here, although only one edge is cut.

    Parameters
    ----------
    learner : Learner or object
        Any object with ``predict(node)`` and ``learn(node, label)``, on ``generators.octopus(arms, length)``.
    arms : int
        The number of arms.
    length : int
        The edges of each arm.

    Returns
    -------
    Game
        The trials, and the labelling that was played.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.generators.octopus(10, 10)
    >>> [nc.adversaries.octopus(nc.learner(graph, name), 10, 10).mistakes for name in ("harmonic", "mincut")]
    [11, 2]
    """
    nodes = np.arange(2 + whole_number("arms", arms, 1) * whole_number("length", length, 1))
    return _played(learner, Labels.from_columns(nodes, np.where(nodes == 1, 1, -1)), nodes[1::length])


def _played(learner: Player, truth: Labels, order: Any) -> Game:
    played = replay(learner, truth, order)
    return Game(played.order, played.predictions, played.wrong, truth)


class _Transcript:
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
