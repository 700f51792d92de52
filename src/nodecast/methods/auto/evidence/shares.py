"""The classes' shares of the labels, and how far the current beliefs exceed them."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Outer, Scaled, Term

_PSEUDOCOUNT = 50  # nodes' worth of belief in the shares, so that a tiny graph is not forced to match them


def shares(runs: Runs) -> Term:
    return Outer(runs.family.link(runs.shares, 0))


def excess(runs: Runs, beliefs: Array) -> Term:
    """From the beliefs at the probe."""
    reached, link = np.count_nonzero(runs.reached), runs.family.link
    believed = np.einsum("nrc->rc", beliefs) * (reached / len(runs.probe)) + _PSEUDOCOUNT * runs.shares
    believed /= believed.sum(axis=1, keepdims=True)
    return Outer(((link(believed, 1e-4) - link(runs.shares, 1e-4)) * runs.representative).astype(np.float32))


def lift(runs: Runs, means: Array, floor: float) -> Term:
    """How far expected targets exceed the shares. `floor` times the shares is added, so that none is ruled out."""
    usual, link = runs.shares, runs.family.link
    padding = runs.tiled(np.float32(floor) * usual)
    return Scaled(lambda rows: link(means[rows] + padding(rows), 0), 1, -link(usual, 0))
