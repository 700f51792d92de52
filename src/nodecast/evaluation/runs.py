"""One method, once, on one split or in one order."""

from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from nodecast import adversaries
from nodecast.api.learner import Learner
from nodecast.api.trials import replay
from nodecast.base.method import Method
from nodecast.base.task import Task
from nodecast.core.arrays import Array, Floats
from nodecast.evaluation import scores
from nodecast.evaluation.settings import by_hops
from nodecast.evaluation.truth import Held
from nodecast.graph.graph import Graph, node_index
from nodecast.graph.labels import Labels

CURVE_POINTS = 200


@dataclass(frozen=True)
class Outcome:
    measures: dict[str, float]
    info: Any  # the method's own
    confusion: Any
    calibration: Floats | None = None  # in batch
    curve: Array | None = None  # online: a row of trials, and one of the mistakes up to them


def in_batch(method: Method, truth: Task, given: Array, tested: Array, seed: int) -> Outcome:
    start = perf_counter()
    held = Held(method, truth, given, seed)
    seconds = perf_counter() - start
    nodes, codes = truth.nodes[tested], truth.codes[tested]
    predicted = held.codes(nodes)
    counts, reached = scores.confusion(codes, predicted, truth.n_classes), predicted >= 0
    binned = scores.calibration(held.confidence(nodes)[reached], (predicted == codes)[reached])
    measures = scores.measures(counts) | {
        "given": len(given),
        "baseline_error": np.mean(codes != np.bincount(truth.codes[given]).argmax()),
        "calibration_error": scores.calibration_error(binned),
        "seconds": seconds,
    }
    return Outcome(measures, held.fit.info, counts, calibration=binned)


def online(method: Method, truth: Task, rows: Array, order: str, seed: int) -> Outcome:
    """Reveal these shuffled rows of the truth. The time includes building the learner, and an adversary's questions."""
    rows = by_hops(truth, rows) if order == "breadth-first" else rows
    graph = Graph(truth.graph, node_index(None, truth.graph.n_nodes))
    labels = Labels.from_columns(truth.nodes[rows], truth.codes[rows])
    start = perf_counter()
    learner = Learner(graph, method, None, seed)
    if order == "adversarial":
        played: Any = adversaries.greedy(learner, labels, seed)
    else:
        played = replay(learner, labels, labels.nodes.column)
    seconds = perf_counter() - start
    codes = truth.code[played.order.astype(int)]
    predicted = np.array([-1 if code is None else code for code in played.predictions], np.int32)
    counts = scores.confusion(codes, predicted, truth.n_classes)
    trials = np.unique(np.linspace(0, len(rows), CURVE_POINTS + 1).astype(int))
    curve = np.array([trials, np.append(0, played.wrong.cumsum())[trials]])
    more = {"given": 0, "baseline_error": 1 - np.bincount(codes).max() / len(codes), "seconds": seconds}
    return Outcome(scores.measures(counts) | more, learner.info, counts, curve=curve)
