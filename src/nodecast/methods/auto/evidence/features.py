"""Linear models of the node features: a node's own, smoothed over the graph, and beside its neighbours' means."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.partitioned import Matrix
from nodecast.methods.auto.ridge import ridge
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Term

Models = Iterator[tuple[str, Callable[[], Term]]]  # each term's name, and the work that makes it

_OWN_WEIGHT = 1.5  # of a node's own features, beside each mean of its neighbours'
_CONTRAST = 0.25  # a term is divided by this power of its variance, so that a faint one can still be trusted


def feature_models(runs: Runs, inputs: Inputs) -> Models:
    yield "sizes", partial(linear, runs, inputs.sizes, 3)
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


def linear(runs: Runs, matrix: Array | Matrix, penalty: float) -> Term:
    coefficients, intercepts = ridge(runs, matrix[runs.nodes], penalty)
    return as_term(runs, matrix @ coefficients, intercepts)


def as_term(runs: Runs, values: Array, intercepts: Array | float = 0) -> Term:
    """From predictions of the targets less their mean, which it overwrites."""
    values, slope = values.reshape(runs.shape), runs.family.slope(runs.shares, runs.n_classes)
    shift = np.broadcast_to(np.float32(intercepts), slope.size).reshape(slope.shape)
    variance = ((values[runs.sample, -1] + shift[-1]) * slope[-1])[:, : runs.n_classes].var()
    slope *= np.float32((variance + 1e-6) ** -_CONTRAST)
    runs.blocks(lambda rows: np.multiply(values[rows] + shift, slope, out=values[rows]))
    return values.__getitem__


def _joint(runs: Runs, inputs: Inputs) -> Term:
    """Only the labels' rows of the neighbours' means are needed: the mean of the scores is the score of the mean."""
    assert inputs.features is not None
    dense, plain = inputs.features.dense, inputs.plain
    matrices: list[Matrix] = [
        dense,
        *(kind.means(dense) for kind in inputs.neighbours),
        plain.means(plain.means(dense)),
    ]
    blocks = [matrix[runs.nodes] for matrix in matrices]
    own = float(np.square(blocks[0]).sum()) + 1e-9
    scales = [_OWN_WEIGHT, *((own / (float(np.square(block).sum()) + 0.02 * own)) ** 0.5 for block in blocks[1:])]
    coefficients, intercepts = ridge(
        runs, np.hstack([scale * block for scale, block in zip(scales, blocks, strict=True)]), 0.5
    )
    values = np.zeros((runs.shape[0], len(intercepts)), np.float32)
    for matrix, scale, part in zip(matrices, scales, np.split(coefficients, len(blocks)), strict=True):
        values += matrix @ (scale * part)
    return as_term(runs, values, intercepts)
