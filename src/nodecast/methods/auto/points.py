"""A graph that was made from its features: it may be remade in other units, and may already say all that they do."""

from collections.abc import Iterator
from copy import copy
from operator import attrgetter

import numpy as np

from nodecast.methods.auto.inputs import Inputs, PartitionedAttributes
from nodecast.methods.auto.model import Model
from nodecast.methods.auto.ridge import ridge

STANDARDISED = "standardised"
_UNEVEN = 4  # the unevenness of the columns from which standardising them is the likelier reading
_CLEARLY_WORSE = 1.25  # the ratio of held-out mistakes, beyond a standard error


def standardised(inputs: Inputs) -> Iterator[tuple[str, Inputs, float]]:
    """The graph of the standardised points and its prior log odds, if the columns may be in different units."""
    points = inputs.attributes.points
    if points is not None and points.unevenness > _UNEVEN and (graph := points.standardised) is not None:
        yield STANDARDISED, inputs.on(graph), np.log(points.unevenness / _UNEVEN)


def useful_inputs(model: Model) -> Inputs:
    """The model's inputs, without the points if a linear model of them is clearly worse than their graph.

    Then the classes are curved, as with images, and models of the features would take most of the time for nothing.
    """
    inputs, runs = model.inputs, model.runs
    features = inputs.attributes.features
    if inputs.attributes.points is None or features is None or not runs.is_classes:
        return inputs
    if not len(runs.held) or features.first(attrgetter("sparse")) is not None:
        return inputs
    rows = features.map(attrgetter("numbers"))[runs.nodes].astype(float)
    rows -= rows.mean(axis=0)
    rows = (rows / np.maximum(np.abs(rows).mean(axis=0), 1e-300)).astype(np.float32).clip(-4, 4)
    run, truth = runs.held_out_in[runs.held], runs.targets[runs.held].argmax(axis=1)
    coefficients, intercepts = ridge(runs, rows, 1)
    linear = (rows[runs.held] @ coefficients + intercepts).reshape(-1, *runs.shape[1:]) + runs.shares
    graph = runs.at(model.graph.diffusion.terms["far"], runs.nodes[runs.held], run)
    ours, theirs = (scores.argmax(axis=1) != truth for scores in (linear[np.arange(len(run)), run], graph))
    if ours.sum() <= _CLEARLY_WORSE * theirs.sum() + np.sqrt(np.count_nonzero(ours != theirs)) / 2:
        return inputs
    plain = copy(inputs)
    plain.attributes = PartitionedAttributes()
    return plain
