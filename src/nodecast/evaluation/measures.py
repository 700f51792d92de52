"""One run's predictions, measured against the truth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nodecast.base import metrics
from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.evaluation.truth import Truth

BINS = 10
RECALLS = np.linspace(0.02, 1, 50)


@dataclass(frozen=True)
class Predictions:
    """An entry for each tested row."""

    predicted: Array  # codes, where -1 is always wrong; or numbers
    reached: Bools  # whether the method made a prediction
    confidence: Floats | None = None
    score: Floats | None = None  # the probability of the positive class
    covered: Bools | None = None  # whether the prediction interval holds the true number
    info: Mapping[str, Any] = field(default_factory=dict)  # the method's own

    @classmethod
    def joined(cls, parts: "list[Predictions]") -> "Predictions":
        arrays: dict[str, Any] = {key: np.concatenate([vars(part)[key] for part in parts]) for key in parts[0]._arrays}
        return replace(parts[0], **arrays)

    def take(self, kept: Bools) -> "Predictions":
        return replace(self, **{name: array[kept] for name, array in self._arrays.items()})

    @property
    def _arrays(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}


@dataclass(frozen=True)
class Outcome:
    """What is kept of a run. The arrays of several runs add up, but for the curves, which are averaged."""

    measures: dict[str, float]
    arrays: dict[str, Any] = field(default_factory=dict)


def outcome(truth: Truth, tested: Array, predictions: Predictions) -> Outcome:
    if truth.values is not None:
        return _of_numbers(truth.values[tested], predictions)
    codes, predicted = truth.task.codes[tested], predictions.predicted
    counts, reached = confusion(codes, predicted, truth.task.n_classes), predictions.reached
    found = Outcome(from_confusion(counts), {"confusion": counts})
    if predictions.confidence is not None:
        confidence = predictions.confidence[reached]
        found.arrays["calibration"] = binned = calibration(confidence, (predicted == codes)[reached])
        found.arrays["confidence"] = np.bincount(predicted[reached], confidence, truth.task.n_classes)
        found.measures["calibration_error"] = calibration_error(binned)
    if (score := predictions.score) is not None:
        positive = codes == truth.positive
        found.measures["average_precision"] = metrics.average_precision(score, positive)
        found.measures["auc"] = metrics.roc_auc(score, positive)
        found.arrays["positive_calibration"] = calibration(score, positive)
        if positive.any():
            found.arrays["precision_curve"] = metrics.precision_at_recalls(score, positive, RECALLS)
    return found


def on_subsets(truth: Truth, tested: Array, predictions: Predictions, measure: str) -> Callable[[Bools], float]:
    """`measure` as a function of which tested rows are kept."""
    predicted, score = predictions.predicted, predictions.score
    if truth.values is not None:
        values = truth.values[tested]
        return lambda kept: metrics.rmse(values[kept], predicted[kept])
    codes = truth.task.codes[tested]
    if measure == "error" or score is None:
        return lambda kept: float(np.mean((predicted != codes)[kept]))
    return lambda kept: metrics.average_precision(score[kept], codes[kept] == truth.positive)


def _of_numbers(values: Floats, predictions: Predictions) -> Outcome:
    predicted, covered = predictions.predicted, predictions.covered
    return Outcome(
        {
            "tested": len(values),
            "rmse": metrics.rmse(values, predicted),
            "r2": metrics.r_squared(values, predicted),
            "mae": float(np.mean(abs(values - predicted))),
            "coverage": np.nan if covered is None else float(covered.mean()),
            "unreachable": 1 - predictions.reached.mean(),
        }
    )


def confusion(truth: Ints, predicted: Ints, n_classes: int) -> Any:
    """A sparse matrix of counts: a row per true class, a column per predicted one, and a last column for none."""
    from scipy.sparse import csr_array

    cells = truth, predicted % (n_classes + 1)
    return csr_array((np.ones(len(truth), np.int64), cells), shape=(n_classes, n_classes + 1))


def from_confusion(counts: Any) -> dict[str, float]:
    """The balanced error averages over the true classes, and F1 over those true or predicted."""
    right, true, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    tested, either = true.sum(), true + predicted[:-1]
    return {
        "tested": tested,
        "mistakes": tested - right.sum(),
        "error": 1 - right.sum() / tested,
        "balanced_error": 1 - np.mean(right[true > 0] / true[true > 0]),
        "macro_f1": np.mean(2 * right[either > 0] / either[either > 0]),
        "unreachable": predicted[-1] / tested,
    }


def by_class(counts: Any, confidence: Floats | None, runs: int = 1) -> list[dict[str, float]]:
    """From the sums over `runs` of the confusion matrix and of each predicted class's confidence. NaN if undefined."""
    right, true, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)[:-1]
    with np.errstate(invalid="ignore"):
        columns = {
            "tested": true / runs,
            "precision": right / predicted,
            "recall": right / true,
            "f1": 2 * right / (true + predicted),
            "confidence": (np.nan if confidence is None else confidence) / predicted,
        }
    return [dict(zip(columns, row, strict=True)) for row in np.column_stack([*columns.values()]).tolist()]


def calibration(probability: Floats, happened: Bools) -> Floats:
    """Three rows over equal bins of probability: the predictions, their summed probability, and those come true."""
    bins = np.minimum(probability * BINS, BINS - 1).astype(int)
    return np.array([np.bincount(bins, weights, BINS) for weights in (None, probability, happened)], float)


def calibration_error(binned: Floats) -> float:
    """The expected calibration error: the gap between probability and frequency, over the bins by their sizes."""
    count, probability, happened = binned
    return float(abs(probability - happened).sum() / count.sum()) if count.any() else np.nan
