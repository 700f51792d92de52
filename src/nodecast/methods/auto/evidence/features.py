"""Linear models of the node features: a node's own, smoothed over the graph, and beside its neighbours' means."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.partitioned import Local, Matrix, Partitioned
from nodecast.methods.auto.ridge import ridge
from nodecast.methods.auto.rows import add
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Scaled, Term, stored

Models = Iterator[tuple[str, Callable[[], Term]]]  # each term's name, and the work that makes it

_OWN_WEIGHT = 1.5  # of a node's own features, beside each mean of its neighbours'
_CONTRAST = 0.25  # a term is divided by this power of its variance, so that a faint one can still be trusted


def feature_models(runs: Runs, inputs: Inputs) -> Models:
    yield "sizes", partial(linear, runs, Local(inputs.sizes), 3)
    if (features := inputs.features) is None:
        return
    if features.blocks.keys() != {"numbers"}:
        yield "own", partial(linear, runs, features.dense, 1)
    for name, block in features.blocks.items():
        yield "numbers" if name == "numbers" else f"sparse: {name}", partial(linear, runs, block, 1)
    if features.counts is not None:  # rows of length 1 forget how much each node has
        yield "counts", partial(linear, runs, features.counts, 1)
    if inputs.structure.n_entries:
        yield "smoothed", lambda: linear(runs, inputs.smoothed, 0.5)
    yield "joint", partial(_joint, runs, inputs)


def linear(runs: Runs, matrix: Partitioned[Any], penalty: float) -> Term:
    return projection(runs, matrix, *ridge(runs, matrix[runs.nodes], penalty))


def projection(runs: Runs, matrix: Partitioned[Any], coefficients: Array, intercepts: Array) -> Term:
    """From a linear model of the targets less their mean."""
    slope = _slope(runs, matrix[runs.probe] @ coefficients + intercepts)
    values = matrix.projected(coefficients * slope.ravel())
    return Scaled(lambda rows: values(rows).reshape(-1, *slope.shape), 1, intercepts.reshape(slope.shape) * slope)


def as_term(runs: Runs, values: Term, intercepts: Array | float = 0) -> Term:
    """From predictions of the targets less their mean."""
    slope = _slope(runs, values(runs.probe) + intercepts)
    slopes = runs.tiled(slope)
    return Scaled(lambda rows: values(rows) * slopes(rows), 1, slope * intercepts)


def _slope(runs: Runs, predictions: Array) -> Array:
    """[run, class]: what turns such predictions, here at the probe, into scores."""
    slope = runs.family.slope(runs.shares, runs.n_classes)
    variance = (predictions.reshape(-1, *slope.shape)[:, -1] * slope[-1])[:, : runs.n_classes].var()
    return slope * np.float32((variance + 1e-6) ** -_CONTRAST)


def _joint(runs: Runs, inputs: Inputs) -> Term:
    """Only the labels' rows of the neighbours' means are needed: the mean of the scores is the score of the mean."""
    assert inputs.features is not None
    dense, plain = inputs.features.dense, inputs.plain
    matrices: list[Matrix] = [
        dense,
        plain.means(plain.means(dense)),
        *(kind.means(dense) for kind in inputs.neighbours),
    ]
    blocks = [matrix[runs.nodes] for matrix in matrices]
    size = float(np.square(blocks[0]).sum()) + 1e-9
    scales = [_OWN_WEIGHT, *((size / (float(np.square(block).sum()) + 0.02 * size)) ** 0.5 for block in blocks[1:])]
    coefficients, intercepts = ridge(
        runs, np.hstack([scale * block for scale, block in zip(scales, blocks, strict=True)]), 0.5
    )
    own, far, *near = (scale * part for scale, part in zip(scales, np.split(coefficients, len(blocks)), strict=True))
    values = plain.average(dense @ far)
    if not inputs.kinds:  # one product then serves both distances
        _add(runs, values, dense.projected(near.pop()))
    values = plain.average(values)
    for kind, part in zip(inputs.kinds, near, strict=True):
        add(values, kind.average(dense @ part))
    _add(runs, values, dense.projected(own))
    return as_term(runs, stored(values.reshape(runs.shape)), intercepts.reshape(runs.shape[1:]))


def _add(runs: Runs, total: Array, values: Term) -> None:
    runs.blocks(lambda rows: np.add(total[rows], values(rows), out=total[rows]))
