"""How accurate `auto` expects to be, judged on the labels that it held out, and in plain words."""

from typing import Any

import numpy as np

from nodecast.base.intervals import wilson
from nodecast.core.arrays import Array, Ints

FEWEST = 10  # held-out labels that make an estimate
_FEWEST_TO_WARN = 25
_LITTLE = 0.1  # the share of the commonest class's errors that the graph must save; and half of it beyond doubt


def estimate(predicted: Array, truth: Ints, counts: Array) -> dict[str, Any]:
    """The entries `accuracy`, `baseline` and `notes` of `info`. `counts` are the labels of each class."""
    tried, baseline = len(truth), float(counts.max() / counts.sum())
    if tried < FEWEST:
        return {"accuracy": None, "baseline": baseline, "notes": ["There are too few labels to estimate the accuracy."]}
    accuracy = float(np.mean(predicted == truth))
    low, high = wilson(int(np.sum(predicted == truth)), tried)
    notes = [f"Estimated accuracy: {accuracy:.0%} (likely {low:.0%} to {high:.0%}), from {tried:,} labels held out."]
    usual = float(np.mean(truth == counts.argmax()))
    if tried >= _FEWEST_TO_WARN and min(accuracy - usual, 2 * (low - usual)) < _LITTLE * (1 - usual):
        notes.append(
            f"The graph says little about these labels: always answering the commonest class gets {usual:.0%} right."
        )
    return {"accuracy": accuracy, "baseline": baseline, "notes": notes}
