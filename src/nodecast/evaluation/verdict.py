"""Whether a graph can predict some labels, judged by hiding some and predicting them."""

import math
from typing import Any

import numpy as np

from nodecast.base.intervals import Z, wilson
from nodecast.base.task import Task
from nodecast.core.arrays import Bools
from nodecast.core.progress import listening, progress
from nodecast.core.streams import stream
from nodecast.evaluation.truth import Held
from nodecast.methods import DEFAULT, resolve

FOLDS, FEWER_FOLDS = 10, 4
LARGE = 1_000_000  # edges, and ten for each node, beyond which there are fewer folds
ENOUGH = 2000  # held-out labels, after which no further fold is run
FEWEST = 10

_SLIGHT, _MUCH = 0.15, 0.3  # shares of the errors of guessing


def held_out(truth: Task, seed: int) -> dict[str, Any]:
    """Accuracy beside that of always naming the commonest class, on the held-out labels that another label reaches."""
    rows = np.random.default_rng(seed).permutation(len(truth.nodes))
    folds = min(FOLDS if truth.graph.n_edges + 10 * truth.graph.n_nodes <= LARGE else FEWER_FOLDS, len(rows))
    run = min(folds, math.ceil(ENOUGH * folds / len(rows)))
    hidden, predicted = [rows[fold::folds] for fold in range(run)], []
    with progress("Predicting held-out labels", run) as advance, listening(None):
        for fold, tested in enumerate(hidden):
            held = Held(resolve(DEFAULT), truth, np.delete(rows, np.s_[fold::folds]), stream(seed, fold))
            predicted.append(held.codes(truth.nodes[tested]))
            advance(1)
    guesses, codes = np.concatenate(predicted), truth.codes[np.concatenate(hidden)]
    reached = guesses >= 0
    guesses, codes = guesses[reached], codes[reached]
    right, guessed = guesses == codes, codes == np.bincount(codes, minlength=1).argmax()
    return {"tested": len(codes), "not_reached": int((~reached).sum()), **judge(right, guessed)}


def judge(right: Bools, guessed: Bools) -> dict[str, Any]:
    """From whether the graph, and whether guessing, got each label right."""
    count = len(right)
    if count < FEWEST:
        sentence = f"Too few labels to tell: {count} can be checked against others in their components, not {FEWEST}."
        return {"verdict": "unclear", "sentence": sentence}
    (low, high), (least, most) = wilson(int(right.sum()), count), _gain(right, guessed)
    room = 1 - guessed.mean()
    if least > 0:
        verdict, opening = ("yes", "Yes, this graph can predict these labels")
        if most < _SLIGHT * room:
            verdict, opening = "slightly", "This graph predicts these labels only slightly better than guessing"
    elif most < _MUCH * room:
        verdict, opening = "no", "No, this graph predicts these labels little or no better than guessing"
    else:
        verdict, opening = "unclear", "There are too few labels to tell whether this graph can predict them"
    return {
        "accuracy": float(right.mean()),
        "interval": [low, high],
        "baseline": float(guessed.mean()),
        "gain_interval": [least, most],
        "verdict": verdict,
        "sentence": f"{opening}: {right.mean():.0%} of {count:,} held-out labels came out right (95% interval "
        f"{low:.0%} to {high:.0%}), against {guessed.mean():.0%} by always naming the commonest class.",
    }


def _gain(right: Bools, guessed: Bools) -> tuple[float, float]:
    """Agresti and Min's interval for the difference of two shares of the same cases."""
    won, lost, count = (right & ~guessed).sum() + 0.5, (guessed & ~right).sum() + 0.5, len(right) + 2
    half = Z * math.sqrt(won + lost - (won - lost) ** 2 / count)
    return float((won - lost - half) / count), float((won - lost + half) / count)
