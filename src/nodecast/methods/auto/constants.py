"""The fitted constants. `python -m benchmarks.fit_auto` writes `constants.json`."""

import json
from collections.abc import Mapping
from importlib.resources import files

import numpy as np

from nodecast.base.logit import Prior

FILE = files(__package__).joinpath("constants.json")
STORED = json.loads(FILE.read_text(encoding="utf-8"))

_SHARED_VARIANCE = 0.2


def prior(weights: Mapping[str, float], variance: float = 0.04) -> Prior:
    """From graph to graph each weight differs by `variance`, and all of them by a common factor."""
    mean = np.array([*weights.values()])
    return Prior(mean, variance * np.eye(len(mean)) + _SHARED_VARIANCE * np.outer(mean, mean))
