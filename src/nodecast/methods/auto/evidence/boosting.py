"""Gradient-boosted trees (LightGBM) on a node's features, its neighbours' means, and the labels next to it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from nodecast.core.arrays import Array
from nodecast.core.threads import in_parallel
from nodecast.methods.auto.evidence.features import Models
from nodecast.methods.auto.evidence.shares import lift
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.partitioned import Matrix
from nodecast.methods.auto.ridge import DenseRidge
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.structure import MOST_NODES
from nodecast.methods.auto.terms import Rows, Term

_FEWEST_LABELS = 60
_MOST_ROUNDS, _FEWEST_ROUNDS = 60, 20
_MOST_EVALUATIONS = 60_000_000  # trees times nodes
_MOST_COLUMNS = 64  # of the features
_ON_WORDS = 1 / 3
_MOST_VOTES = 8  # classes whose labelled neighbours are counted
_TOTAL_RATE = 7  # the learning rate times the rounds
_FEW_OUTPUTS = 3  # a round has a tree for each
_TRIAL_LABELS, _TRIAL_PENALTY = 2500, 3  # the most labels, and a penalty as in `ridge`
_CHANCE, _CLEARLY_WORSE = 3, 0.92  # standard errors of a correlation with held-out labels, and a ratio of two
_FLOOR = 0.02
_BLOCK = 30_000  # rows of the table that are held at once


def boosted_trees(runs: Runs, inputs: Inputs) -> Models:
    """On a bag of words, trees add less to the linear models than on a table, so they get fewer rounds and columns."""
    if inputs.features is None or runs.n_classes < 2:
        return
    (n, n_runs, _), effort = runs.shape, 1 if inputs.features.blocks.keys() - {"counts"} else _ON_WORDS
    rounds = min(round(_MOST_ROUNDS * effort), _MOST_EVALUATIONS // (n * n_runs * _outputs(runs)))
    is_possible = rounds >= _FEWEST_ROUNDS and len(runs.nodes) * effort >= _FEWEST_LABELS
    is_cheap = n <= MOST_NODES and (_outputs(runs) <= _FEW_OUTPUTS or effort < 1)
    if is_possible and (is_cheap or _are_promising(runs, inputs)):
        yield "trees", partial(_trees, runs, inputs, rounds, round(_MOST_COLUMNS * effort))


def _are_promising(runs: Runs, inputs: Inputs) -> bool:
    """A trial, since for many nodes or classes trees take longer than all other evidence together.

    A few trees and a ridge regression tell half of the classes from the rest. The trees must not clearly lose, and for
    many classes on a large graph they must win.
    """
    assert inputs.features is not None
    labels = np.arange(0, len(runs.nodes), 1 + len(runs.nodes) // _TRIAL_LABELS)
    dense, nodes, trains = inputs.features.dense, runs.nodes[labels], np.arange(len(labels)) % 3 > 0
    table = np.hstack([matrix[nodes][:, :_MOST_COLUMNS] for matrix in (dense, inputs.plain.means(dense))])
    target = runs.targets[labels][:, np.argsort(-runs.counts[-1], kind="stable")[::2]].sum(axis=1)
    table, target = table - table[trains].mean(axis=0), target - target[trains].mean()
    linear = table[~trains] @ DenseRidge(table[trains], _TRIAL_PENALTY).fit(target[trains])[0].ravel()
    trees = _train(table[trains], target[trains], "l2", 1, _FEWEST_ROUNDS).predict(table[~trains], num_threads=1)
    truth = target[~trains] / (np.linalg.norm(target[~trains]) + 1e-30)
    ours, theirs = (float(own @ truth / (np.linalg.norm(own) + 1e-30)) for own in (trees, linear))  # correlations
    chance = _CHANCE / np.sqrt(len(truth))
    if runs.shape[0] > MOST_NODES and _outputs(runs) > _FEW_OUTPUTS:
        return ours > max(theirs, chance)
    return theirs < chance or ours > _CLEARLY_WORSE * theirs


def _outputs(runs: Runs) -> int:
    return 1 if runs.n_classes == 2 else runs.n_classes


def _trees(runs: Runs, inputs: Inputs, rounds: int, width: int) -> Term:
    """The table is made a block of rows at a time, for all runs."""
    assert inputs.features is not None
    own, votes, means = inputs.features.dense.map(_first_columns, width), [], runs.zeros()
    near = inputs.plain.means(own).stored()
    around = [kind.means(own) for kind in inputs.kinds] or [near]
    columns: list[Array | Matrix] = [inputs.sizes, own, *around, inputs.plain.means(near)]
    if runs.n_classes <= _MOST_VOTES:
        given = runs.clamp(runs.zeros())[..., : runs.n_classes]
        for vote in (kind.average(given) for kind in inputs.neighbours):
            votes += [vote, vote[..., 1:] / (vote.sum(axis=2, keepdims=True) + np.float32(0.05))]

    def tables(nodes: Rows) -> Callable[[int], Array]:
        shared = [column[nodes] for column in columns]
        return lambda run: np.hstack([*shared, *(vote[nodes, run] for vote in votes)])

    def predict(nodes: slice, table: Callable[[int], Array], run: int) -> None:
        predicted = np.asarray(models[run].predict(table(run), num_threads=1))
        means[nodes, run, : runs.n_classes] = np.c_[1 - predicted, predicted] if predicted.ndim == 1 else predicted

    def predict_block(start: int) -> None:
        nodes = slice(start, start + _BLOCK)
        in_parallel(partial(predict, nodes, tables(nodes)), range(runs.shape[1]))

    labelled = tables(runs.nodes)
    models = in_parallel(lambda run: _fit(runs, labelled(run), runs.trains[:, run], rounds), range(runs.shape[1]))
    in_parallel(predict_block, range(0, len(means), _BLOCK))
    return lift(runs, means, _FLOOR)


def _first_columns(dense: Array, width: int) -> Array:
    return np.ascontiguousarray(dense[:, :width])


def _fit(runs: Runs, table: Array, trains: Array, rounds: int) -> Any:
    targets, outputs = runs.targets[trains], _outputs(runs)
    objective = "l2" if not runs.is_classes else "binary" if outputs == 1 else "multiclass"
    answers = targets[:, 1].copy() if outputs == 1 else targets.argmax(axis=1)
    return _train(table[trains], answers, objective, outputs, rounds)


def _train(table: Array, answers: Array, objective: str, outputs: int, rounds: int) -> Any:
    import lightgbm

    settings = {
        "objective": objective,
        "num_class": outputs,
        "learning_rate": _TOTAL_RATE / max(rounds, 30),
        "num_leaves": 15,
        "min_data_in_leaf": int(np.clip(len(answers) // 20, 3, 20)),
        "feature_fraction": 0.3,
        "lambda_l2": 1,
        "max_bin": 63,
        "num_threads": 1,
        "force_col_wise": True,
        "verbose": -1,
    }
    return lightgbm.train(settings, lightgbm.Dataset(table, answers), rounds)
