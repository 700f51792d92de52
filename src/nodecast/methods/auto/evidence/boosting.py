"""Gradient-boosted trees (LightGBM) on a node's features, its neighbours' means, and the labels next to it."""

from functools import partial

import numpy as np

from nodecast.core.arrays import Array
from nodecast.core.threads import in_parallel
from nodecast.methods.auto.evidence.features import Models
from nodecast.methods.auto.evidence.shares import lift
from nodecast.methods.auto.glm import Gaussian
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.runs import Runs, Term

_FEWEST_LABELS = 60
_MOST_ROUNDS, _FEWEST_ROUNDS = 60, 20
_MOST_EVALUATIONS = 60_000_000  # trees times nodes
_MOST_COLUMNS = 64  # of the features
_MOST_VOTES = 8  # classes whose labelled neighbours are counted
_TOTAL_RATE = 7  # the learning rate times the rounds
_FLOOR = 0.02


def boosted_trees(runs: Runs, inputs: Inputs) -> Models:
    """Only for tables: on a bag of words, trees cost much and add little to the linear models."""
    n, n_runs, _ = runs.shape
    rounds = min(_MOST_ROUNDS, _MOST_EVALUATIONS // (n * n_runs * _outputs(runs)))
    tabular = inputs.features is not None and inputs.features.blocks.keys() - {"counts"}
    if tabular and rounds >= _FEWEST_ROUNDS and len(runs.nodes) >= _FEWEST_LABELS:
        yield "trees", partial(_trees, runs, inputs, rounds)


def _outputs(runs: Runs) -> int:
    return 1 if runs.n_classes == 2 else runs.n_classes


def _trees(runs: Runs, inputs: Inputs, rounds: int) -> Term:
    columns, votes = [inputs.sizes], []
    if inputs.features is not None:
        own = inputs.features.dense[:, :_MOST_COLUMNS]
        columns += [own, *(average(own) for average in inputs.averages), inputs.average(inputs.average(own))]
    if runs.n_classes <= _MOST_VOTES:
        given = runs.clamp(runs.zeros())[..., : runs.n_classes]
        for near in (average(given) for average in inputs.averages):
            votes += [near, near[..., 1:] / (near.sum(axis=2, keepdims=True) + np.float32(0.05))]
    means = runs.zeros()

    def run(number: int) -> None:
        table = np.hstack([*columns, *(one[:, number] for one in votes)])
        means[:, number, : runs.n_classes] = _fit_predict(runs, table, np.flatnonzero(runs.trains[:, number]), rounds)

    in_parallel(run, range(runs.shape[1]))
    return lift(runs, means, _FLOOR)


def _fit_predict(runs: Runs, table: Array, labels: Array, rounds: int) -> Array:
    import lightgbm

    targets, outputs = runs.targets[labels], _outputs(runs)
    settings = {
        "objective": "l2" if isinstance(runs.family, Gaussian) else "binary" if outputs == 1 else "multiclass",
        "num_class": outputs,
        "learning_rate": _TOTAL_RATE / max(rounds, 30),
        "num_leaves": 15,
        "min_data_in_leaf": int(np.clip(len(labels) // 20, 3, 20)),
        "feature_fraction": 0.3,
        "lambda_l2": 1,
        "max_bin": 63,
        "num_threads": 1,
        "force_col_wise": True,
        "verbose": -1,
    }
    data = lightgbm.Dataset(table[runs.nodes[labels]], targets[:, 1].copy() if outputs == 1 else targets.argmax(axis=1))
    predicted = np.asarray(lightgbm.train(settings, data, rounds).predict(table, num_threads=1))
    return np.column_stack([1 - predicted, predicted]) if outputs == 1 else predicted
