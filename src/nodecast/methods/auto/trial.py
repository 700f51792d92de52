"""One online trial: predict from a node's features, guarded by a spanning tree, and then learn its label."""

from typing import NamedTuple

import numpy as np

from nodecast.base.decision import choose
from nodecast.base.task import TIE
from nodecast.core.arrays import Floats, Ints, Offsets
from nodecast.core.kernel import kernel
from nodecast.methods.auto.traces import SHARE, TREE, Traces, reach_for, read, record
from nodecast.trees.line_search import Lines, mark, vote

ALLOWANCE = 20  # the mistakes allowed beyond twice the tree's
OURS, TREES = range(2)
_NEGLIGIBLE, _NOTICEABLE = 1e-3, 0.03


class Edges(NamedTuple):
    indptr: Offsets
    indices: Ints
    weights: Floats
    degree: Floats
    component: Ints


class Mixer(NamedTuple):
    """The weights of the features, and what the trials since their last update say about them."""

    weights: Floats
    gradient: Floats
    hessian: Floats  # its lower triangle
    quirks: Floats  # [class, class]: what a share of the walks of one class adds to the score of another
    surprise: Floats  # for each row of `quirks`, the sum of its squared gradients
    centred: Floats  # [2, feature], scratch
    mistakes: Offsets  # ours at most, and the tree's at least


@kernel(allocates=False)
def assess(edges: Edges, traces: Traces, lines: Lines, mixer: Mixer, node: int, features: Floats, row: Floats) -> None:
    """Fill `features`, and `row` with the probabilities that they give."""
    present, best, total = traces.present[edges.component[node]], -np.inf, 0.0
    for code in range(len(row)):
        features[TREE, code] = 0
    vote(lines.place, lines.code, lines.marks, lines.sums, lines.levels, node, features[TREE])
    read(edges.indptr, edges.indices, edges.weights, edges.degree, traces, node, features)
    for code in range(len(row)):
        row[code] = 0
        for feature in range(len(features)):
            row[code] += mixer.weights[feature] * features[feature, code]
    for seen in range(len(row)):
        if features[SHARE, seen] > _NOTICEABLE:
            for code in range(len(row)):
                row[code] += features[SHARE, seen] * mixer.quirks[seen, code]
    for code in range(len(row)):
        best = max(best, row[code]) if present[code] else best
    for code in range(len(row)):
        row[code] = np.exp(row[code] - best) if present[code] else 0.0
        total += row[code]
    for code in range(len(row)):
        row[code] /= max(total, 1.0)


@kernel(allocates=False)
def guard(mistakes: Offsets, votes: Floats, row: Floats) -> None:
    """Follow the tree, with half of the probability, whenever one more mistake of our own would break the guarantee."""
    if mistakes[OURS] >= 2 * mistakes[TREES] + ALLOWANCE:
        candidates = 0
        for code in range(len(row)):
            candidates += row[code] > 0 or votes[code] > 0
        for code in range(len(row)):
            if row[code] > 0 or votes[code] > 0:
                row[code] = (votes[code] + 1 / candidates) / 2


@kernel(allocates=False)
def play(
    edges: Edges,
    traces: Traces,
    lines: Lines,
    mixer: Mixer,
    nodes: Ints,
    codes: Ints,
    classes: Ints,
    bulk: int,
    features: Floats,
    row: Floats,
    predicted: Ints,
) -> None:
    """Predict and learn each node. Labels that come in `bulk`, to make that many in all, count no mistakes."""
    for trial in range(len(nodes)):
        node, code = nodes[trial], codes[trial]
        present, labels = traces.present[edges.component[node]], 0.0
        assess(edges, traces, lines, mixer, node, features, row)
        if present[code]:
            _note(mixer, features, row, code)
            _adapt(mixer, features[SHARE], row, code)
        guard(mixer.mistakes, features[TREE], row)
        predicted[trial] = choose(row, present, classes, TIE)
        # A tie counts against us and for the tree, since a new class can change how it was broken.
        unsure = row[code] == 0
        for other in range(len(row)):
            unsure |= other != code and row[other] >= row[code] * (1 - 2 * TIE)
            labels += traces.totals[0, other]
        if not bulk:
            mixer.mistakes[OURS] += unsure
            mixer.mistakes[TREES] += features[TREE, code] == 0
        present[code] += 1
        traces.reach[node] = reach_for(len(edges.indices), max(labels, bulk))
        record(edges.indptr, edges.indices, edges.weights, edges.degree, traces, node, code, 1)
        mark(lines.place, lines.code, lines.marks, lines.sums, lines.levels, node, code)


@kernel(allocates=False, fastmath=True)
def _note(mixer: Mixer, features: Floats, row: Floats, truth: int) -> None:
    """Add the derivatives of this trial's log loss."""
    mean, centred = mixer.centred[0], mixer.centred[1]
    for feature in range(len(features)):
        total = 0.0
        for code in range(len(row)):
            total += row[code] * features[feature, code]
        mean[feature] = total
        mixer.gradient[feature] += total - features[feature, truth]
    for code in range(len(row)):
        if row[code] > _NEGLIGIBLE:
            for feature in range(len(features)):
                centred[feature] = features[feature, code] - mean[feature]
                for other in range(feature + 1):
                    mixer.hessian[feature, other] += row[code] * centred[feature] * centred[other]


@kernel(allocates=False, fastmath=True)
def _adapt(mixer: Mixer, shares: Floats, row: Floats, truth: int) -> None:
    """An AdaGrad step on the quirks."""
    miss = 1 - 2 * row[truth]
    for code in range(len(row)):
        miss += row[code] ** 2
    for seen in range(len(row)):
        if shares[seen] > _NOTICEABLE:
            mixer.surprise[seen] += shares[seen] ** 2 * miss
            step = 0.5 * shares[seen] / np.sqrt(5 + mixer.surprise[seen])
            for code in range(len(row)):
                mixer.quirks[seen, code] -= step * (row[code] - (code == truth))
