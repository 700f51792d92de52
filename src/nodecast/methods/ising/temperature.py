"""Choose the inverse temperature beta by stratified cross-validation on the given labels."""

import math

import numpy as np

from nodecast.base.folds import fold_numbers
from nodecast.core.arrays import Floats, Ints
from nodecast.core.progress import progress
from nodecast.core.threads import threaded
from nodecast.graph.adjacency import Adjacency
from nodecast.ising.clamp import clamp
from nodecast.ising.engines import propagation

_POWERS = np.array([-9, -7, -5, -3, -2, -1, 0, 1, 2, 3, 4])  # beta times the mean weight is 2 to one of these
_USUAL_POWER = 1.6
_PRIOR = 0.05  # the penalty for one power away from the usual, which decides where there are few labels
_BRIER = 0.2  # the weight of the Brier score, which tells apart betas that make about as many mistakes
_FOLDS = 5
_ENOUGH = 2000  # held-out labels
_SWEEPS, _FEWEST_SWEEPS = 8, 3
_SWEEP_WORK = 4e7  # entries of messages, beyond which there are fewer sweeps and folds


def fit_beta(graph: Adjacency, code: Ints, n_classes: int, seed: int) -> float:
    """`code` is each node's class, or -1. The order in which labels came does not matter."""
    heaviest = graph.weight_range[1]
    betas = 2.0**_POWERS / (heaviest * float(np.mean(graph.weights / heaviest)) if graph.n_edges else 1.0)
    nodes = np.flatnonzero(code >= 0)
    nodes = nodes[np.bincount(code[nodes])[code[nodes]] > 1]  # nothing can predict the only label of a class
    fold_of = fold_numbers(code[nodes], _FOLDS, np.random.default_rng(seed))
    size = (len(graph.indices) + 4 * graph.n_nodes) * n_classes
    sweeps = int(np.clip(_SWEEP_WORK / size, _FEWEST_SWEEPS, _SWEEPS))
    folds = min(
        len(nodes), _FOLDS, math.ceil(_FOLDS * _ENOUGH / (len(nodes) + 1)), 1 + int(_SWEEP_WORK / size / sweeps)
    )
    loss = _PRIOR * (_POWERS - _USUAL_POWER) ** 2

    def losses(fold: int) -> Floats:
        return _held_out_losses(graph, code, n_classes, nodes[fold_of == fold], betas, sweeps)

    for more in (threaded if size > 10_000 and folds > 1 else map)(losses, range(folds)):
        loss += more
    return float(betas[loss.argmin()])


def _held_out_losses(graph: Adjacency, code: Ints, n_classes: int, held: Ints, betas: Floats, sweeps: int) -> Floats:
    """At each beta, the mistakes of belief propagation on the held-out nodes plus its Brier score."""
    rest = code.copy()
    rest[held] = -1
    model = clamp(graph, rest, n_classes)
    rows = np.flatnonzero(code[model.nodes] >= 0)
    truth = code[model.nodes[rows], None] == np.arange(n_classes)
    losses = np.zeros(len(betas))
    if len(rows):
        beliefs = propagation(model.graph, model.external)
        with progress("Fitting beta", len(betas)) as advance:
            for place, beta in enumerate(betas):
                shares = beliefs.run(beta, beta * model.external, sweeps, 1e-3)[0][rows]
                best = shares >= shares.max(axis=1, keepdims=True) - 1e-12
                mistakes = 1 - best[truth] / best.sum(axis=1)
                losses[place] = mistakes.sum() + _BRIER * np.square(shares - truth).sum()
                advance(1)
    return losses
