"""The fitted constants. `python -m benchmarks.fit_auto` writes `constants.json`."""

import json
from collections.abc import Mapping
from importlib.resources import files

import numpy as np

from nodecast.base.logit import Prior
from nodecast.core.arrays import Floats

Stage = dict[str, float]
FILE = files(__package__).joinpath("constants.json")
STORED = json.loads(FILE.read_text(encoding="utf-8"))
FEATURES = tuple(STORED["batch"]["final"])

_SHARED_VARIANCE = 0.2


def recipe(situation: Floats) -> dict[str, Stage]:
    """The settings of each stage of a batch. Each is linear in the situation that `Evidence` describes."""
    return {
        stage: dict(zip(settings, (np.array([*settings.values()]) @ situation).tolist(), strict=True))
        for stage, settings in STORED["batch"].items()
    }


def prior(weights: Mapping[str, float], variance: float = 0.04) -> Prior:
    """From graph to graph each weight differs by `variance`, and all of them by a common factor."""
    mean = np.array([*weights.values()])
    return Prior(mean, variance * np.eye(len(mean)) + _SHARED_VARIANCE * np.outer(mean, mean))
