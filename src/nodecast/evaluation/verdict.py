"""Whether a graph can predict some labels, judged by cross-validation."""

import math
from typing import Any

import numpy as np

from nodecast.base import metrics
from nodecast.base.folds import fold_numbers
from nodecast.base.intervals import Z, wilson
from nodecast.core.arrays import Array, Bools, Floats
from nodecast.core.progress import listening, progress
from nodecast.core.streams import stream
from nodecast.evaluation import measures, uncertainty
from nodecast.evaluation.candidates import candidates
from nodecast.evaluation.measures import Predictions
from nodecast.evaluation.truth import Truth
from nodecast.methods import DEFAULT

FOLDS, FEWER_FOLDS = 10, 4
LARGE = 1_000_000  # edges, and ten for each node, beyond which there are fewer folds
ENOUGH, ENOUGH_RARE = 2000, 100  # held-out labels, and those of a rare class, after which no further fold is run
FEWEST = 10

_SLIGHT, _MUCH = 0.15, 0.3  # shares of the errors of guessing
_USEFUL_LIFT = 1.5  # average precision over that of chance
_OPENINGS = {
    "yes": "Yes, this graph can predict these labels",
    "slightly": "This graph predicts these labels only slightly better than guessing",
    "no": "No, this graph predicts these labels little or no better than guessing",
    "unclear": "There are too few labels to tell whether this graph can predict them",
}


def cross_validated(truth: Truth, seed: int) -> dict[str, Any]:
    """The default method beside guessing, on the held-out labels that get a prediction."""
    rows, found = _out_of_fold(truth, seed)
    reached = found.reached
    counts = {"tested": int(reached.sum()), "not_reached": int((~reached).sum())}
    if (count := counts["tested"]) < FEWEST:
        sentence = f"Too few labels to tell: {count} can be checked against others in their components, not {FEWEST}."
        return counts | {"verdict": "unclear", "sentence": sentence}
    rows, found = rows[reached], found.take(reached)
    if truth.values is not None:
        return counts | _judge_numbers(truth.values[rows], found.predicted, seed)
    codes, outcome = truth.task.codes[rows], measures.outcome(truth, rows, found)
    facts = counts | judge(found.predicted == codes, codes == np.bincount(codes).argmax())
    figures = measures.by_class(outcome.arrays["confusion"], outcome.arrays["confidence"])
    facts["calibration_error"] = outcome.measures["calibration_error"]
    facts["classes"] = {
        label: {name: _plain(value) for name, value in row.items()}
        for label, row in zip(truth.classes, figures, strict=True)
    }
    if found.score is not None and truth.positive == metrics.rare_class(truth.task.codes):
        facts |= _judge_ranking(truth, found.score, codes == truth.positive, facts)
    return facts


def _out_of_fold(truth: Truth, seed: int) -> tuple[Array, Predictions]:
    graph, total, (method,) = truth.task.graph, len(truth.labels), candidates(DEFAULT)
    n_folds = min(FOLDS if graph.n_edges + 10 * graph.n_nodes <= LARGE else FEWER_FOLDS, total)
    rare = total if truth.measure != "average_precision" else np.count_nonzero(truth.task.codes == truth.positive)
    run = min(n_folds, math.ceil(n_folds * max(ENOUGH / total, ENOUGH_RARE / rare)))
    folds = fold_numbers(truth.strata, n_folds, np.random.default_rng(seed))
    tested, parts = [np.flatnonzero(folds == fold) for fold in range(run)], []
    with progress("Predicting held-out labels", run) as advance, listening(None):
        for fold, rows in enumerate(tested):
            parts.append(method.predict(truth, np.flatnonzero(folds != fold), rows, stream(seed, fold)))
            advance(1)
    return np.concatenate(tested), Predictions.joined(parts)


def judge(right: Bools, guessed: Bools) -> dict[str, Any]:
    """From whether the graph, and whether guessing, got each label right."""
    count = len(right)
    (low, high), (least, most) = wilson(int(right.sum()), count), _gain(right, guessed)
    verdict = _verdict(least, most, 1 - guessed.mean())
    return {
        "accuracy": float(right.mean()),
        "interval": [low, high],
        "baseline": float(guessed.mean()),
        "gain_interval": [least, most],
        "verdict": verdict,
        "sentence": f"{_OPENINGS[verdict]}: {right.mean():.0%} of {count:,} held-out labels came out right (95% "
        f"interval {low:.0%} to {high:.0%}), against {guessed.mean():.0%} by always naming the commonest class.",
    }


def _judge_ranking(truth: Truth, score: Floats, positive: Bools, facts: dict[str, Any]) -> dict[str, Any]:
    """Scores can put a rare class first though it is hardly ever the likeliest, which accuracy does not see."""
    label, count, others = truth.classes[truth.positive or 0], int(positive.sum()), int((~positive).sum())
    if min(count, others) < 2:
        return {}
    precision, auc = metrics.average_precision(score, positive), metrics.roc_auc(score, positive)
    (low, high), chance = wilson(precision * count, count), float(positive.mean())  # a mean over the positives
    figures = (
        f"{label!r} is found with an average precision of {precision:.1%} (95% interval {low:.1%} to {high:.1%}) "
        f"against {chance:.1%} by chance, and an AUC of {auc:.2f}, on {count:,} held-out members"
    )
    ranking = {"label": label, "average_precision": precision, "interval": [low, high], "chance": chance, "auc": auc}
    verdict, sentence = facts["verdict"], f"{facts['sentence']} The rare class {figures}."
    accuracy = f"Accuracy says little here: it is {facts['accuracy']:.0%}, and {facts['baseline']:.0%} by guessing."
    # The Mann-Whitney test: with few positives it has more power than the interval.
    better = auc - 0.5 > Z * math.sqrt((count + others + 1) / (12 * count * others))
    if truth.measure == "average_precision" and facts["gain_interval"][0] < _SLIGHT * (1 - facts["baseline"]):
        if better and precision >= _USEFUL_LIFT * chance:
            verdict, sentence = "yes", f"Yes, for ranking: {figures}. {accuracy}"
        elif verdict in ("no", "unclear") and (better or count < 2 * FEWEST):
            verdict = "slightly" if better else "unclear"
            sentence = f"{_OPENINGS[verdict]}: {figures}. {accuracy}"
    return {"ranking": ranking, "verdict": verdict, "sentence": sentence}


def _judge_numbers(values: Floats, predicted: Floats, seed: int) -> dict[str, Any]:
    """R² is the gain over guessing, as a share of its squared error."""
    rmse, r2, baseline = metrics.rmse(values, predicted), metrics.r_squared(values, predicted), float(values.std())
    blocks = fold_numbers(np.zeros(len(values), int), uncertainty.BLOCKS, np.random.default_rng(seed))
    replicates = uncertainty.jackknife(lambda kept: metrics.r_squared(values[kept], predicted[kept]), blocks)
    half = uncertainty.margin([uncertainty.over_labels(replicates)])
    low, high = r2 - half, float(np.minimum(r2 + half, 1))
    verdict = _verdict(low, high, 1)
    interval = "" if math.isnan(half) else f" (95% interval {low:.2f} to {high:.2f})"
    return {
        "rmse": rmse,
        "r2": _plain(r2),
        "interval": [_plain(low), _plain(high)],
        "baseline": baseline,
        "verdict": verdict,
        "sentence": f"{_OPENINGS[verdict]}: on {len(values):,} held-out numbers R² is {r2:.2f}{interval}, and the "
        f"RMSE is {rmse:.3g}, against {baseline:.3g} by always naming the mean.",
    }


def _verdict(least: float, most: float, guessing_error: float) -> str:
    """From the interval of the gain over guessing."""
    if least > 0:
        return "slightly" if most < _SLIGHT * guessing_error else "yes"
    return "no" if most < _MUCH * guessing_error else "unclear"


def _gain(right: Bools, guessed: Bools) -> tuple[float, float]:
    """Agresti and Min's interval for the difference of two shares of the same cases."""
    won, lost, count = (right & ~guessed).sum() + 0.5, (guessed & ~right).sum() + 0.5, len(right) + 2
    half = Z * math.sqrt(won + lost - (won - lost) ** 2 / count)
    return float((won - lost - half) / count), float((won - lost + half) / count)


def _plain(value: float) -> float | None:
    """As JSON can hold it."""
    return None if math.isnan(value) else value
