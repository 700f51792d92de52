"""How well `auto` expects to do, judged on the labels that it held out, and in plain words."""

from typing import Any

import numpy as np

from nodecast.base import metrics
from nodecast.base.intervals import wilson
from nodecast.base.task import HeldOut, Task
from nodecast.core.arrays import Array, Bools, Floats
from nodecast.core.notes import warning
from nodecast.methods.auto.points import STANDARDISED
from nodecast.methods.auto.shift import Shift

FEWEST = 10  # held-out labels that make an estimate
_FEWEST_TO_WARN, _FEWEST_RARE = 25, 5
_LITTLE = 0.1  # the share of the commonest class's errors that the graph must save; and half of it beyond doubt
_RANKS = 0.65  # the AUC from which scores are of use in finding a rare class
_DOMINANT, _TIMES, _ENOUGH_OF_ANOTHER, _GAP = 0.7, 8, 25, 0.1
_LOPSIDED = (
    "The accuracy cannot be estimated: nearly all labels are of one class, and the others are too few to show whether "
    "it is as common among the unlabelled nodes. More labels of nodes drawn at random would give an estimate."
)
_TOO_FEW = "There are too few labels to estimate the accuracy."
_UNLIKE = (
    "The accuracy cannot be estimated: the labelled nodes are unlike the others, as when they were chosen, or come "
    "from one region. Labels of nodes drawn at random would give an estimate."
)


def class_estimate(held: HeldOut, task: Task) -> dict[str, Any]:
    """The entries `accuracy`, `baseline` and `notes` of `info`, and for a rare class `average_precision` and `auc`."""
    counts, truth = np.bincount(task.codes, minlength=task.n_classes), task.codes[held.rows]
    info: dict[str, Any] = {"accuracy": None, "baseline": float(counts.max() / counts.sum())}
    if len(truth) < FEWEST or not held.is_comparable:
        return info | {"notes": [_TOO_FEW if len(truth) < FEWEST else _UNLIKE]}
    is_right = held.probabilities.argmax(axis=1) == truth
    accuracy = float(np.average(is_right, weights=held.weights))
    tried = round(_effective_count(held.weights))
    low, high = wilson(round(accuracy * tried), tried)
    notes = [
        f"Estimated accuracy: {accuracy:.0%} (likely {low:.0%} to {high:.0%}) over {_covered(task.labelled_kind)}, "
        f"from {len(truth):,} labels held out."
    ]
    if is_lopsided := _is_lopsided(counts, is_right[truth != counts.argmax()], accuracy):
        notes = [_LOPSIDED]
    rare = metrics.rare_class(task.codes) if np.count_nonzero(counts) == 2 else None
    if rare is not None and _FEWEST_RARE <= np.count_nonzero(truth == rare) < len(truth):
        scores, positive = held.probabilities[:, rare], truth == rare
        info |= {
            "average_precision": metrics.average_precision(scores, positive),
            "auc": metrics.roc_auc(scores, positive),
        }
        notes.append(
            f"For the rare class, which is {positive.mean():.1%} of the labels, the average precision is "
            f"{info['average_precision']:.0%} and the AUC {info['auc']:.2f}."
        )
    usual = float(np.average(truth == counts.argmax(), weights=held.weights))
    is_weak = min(accuracy - usual, 2 * (low - usual)) < _LITTLE * (1 - usual) and info.get("auc", 0) < _RANKS
    if tried >= _FEWEST_TO_WARN and is_weak:
        always = f"always answering the commonest class gets {usual:.0%} right"
        notes.append(warning(f"The graph says little about these labels: {always}."))
    return info | {"accuracy": None if is_lopsided else accuracy, "notes": notes}


def _is_lopsided(counts: Array, others_right: Bools, accuracy: float) -> bool:
    """Whether the accuracy rests on one class's share of the labels, which the few other labels cannot confirm."""
    second, first = np.sort(np.append(counts, 0))[-2:]
    if first < _DOMINANT * counts.sum() or first < _TIMES * second or second >= _ENOUGH_OF_ANOTHER:
        return False
    return not len(others_right) or bool(others_right.mean() < accuracy - _GAP)


def numeric_estimate(truth: Floats, predicted: Floats, shift: Shift, kind: Bools | None) -> dict[str, Any]:
    """The entries `rmse`, `r_squared` and `notes` of `info`."""
    if len(truth) < FEWEST or not shift.is_comparable:
        return {"rmse": None, "r_squared": None, "notes": [_TOO_FEW if len(truth) < FEWEST else _UNLIKE]}
    rmse, r_squared = metrics.rmse(truth, predicted), metrics.r_squared(truth, predicted)
    notes = [
        f"Estimated RMSE: {rmse:.3g} (R² {r_squared:.2f}) over {_covered(kind)}, from {len(truth):,} values held out."
    ]
    if len(truth) >= _FEWEST_TO_WARN and r_squared < _LITTLE / 2:
        notes.append(
            warning("The graph says little about these values: always answering their mean does about as well.")
        )
    return {"rmse": rmse, "r_squared": r_squared, "notes": notes}


def with_weighting(info: dict[str, Any], weighting: str | None) -> dict[str, Any]:
    """`info` with how the weights were read, unless as given."""
    if weighting is None:
        return info
    note = f"The weights are {weighting}, which predicts the held-out labels better."
    if weighting == STANDARDISED:
        note = "The columns seem to be in different units, so each point is joined to its nearest once all are scaled."
        info = info | {STANDARDISED: True}
    return info | {"weighting": weighting, "notes": [note, *info["notes"]]}


def _covered(kind: Bools | None) -> str:
    if kind is None:
        return "all predicted nodes"
    return f"all predicted nodes of the kind that is labelled (not the {np.count_nonzero(~kind):,} of other kinds)"


def _effective_count(weights: Array) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum())
