"""`auto` for numbers."""

from typing import Any, NamedTuple

import numpy as np

from nodecast.base.conformal import half_widths
from nodecast.base.kinds import labelled_kind
from nodecast.base.reach import joined_components
from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.core.memory import release_freed
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes
from nodecast.laplacian.interpolation import minimiser
from nodecast.methods.auto import batch
from nodecast.methods.auto.estimate import numeric_estimate, with_weighting
from nodecast.methods.auto.glm import Gaussian
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.model import Model
from nodecast.methods.auto.structure import log_degrees

_ENOUGH = 15  # held-out values from which the model stands alone, without the harmonic interpolation
_NODE_BYTES = 200
_STRATUM = 10  # neighbouring values that are spread over the folds


class Regression(NamedTuple):
    """For every node; NaN where no value reaches. An interval is infinite where too few values were held out."""

    value: Floats
    low: Floats
    high: Floats
    info: dict[str, Any]


def regress(
    graph: Adjacency,
    attributes: Attributes,
    nodes: Ints,
    values: Floats,
    coverage: float = 0.9,
    seed: int = 0,
    kind: type[Model] = Model,
    first_kind: Bools | None = None,
) -> Regression:
    component, value = joined_components(graph, attributes), np.full(graph.n_nodes, np.nan)
    if not len(nodes):
        return Regression(value, value.copy(), value.copy(), {"notes": []})
    rows, unit = np.argsort(nodes), float(np.abs(values).max()) or 1.0
    nodes, values = nodes[rows], values[rows]
    centre, spread = float((values / unit).mean()) * unit, float((values / unit).std()) * unit
    standard = (values - centre) / (spread or 1)
    strata = np.minimum(np.argsort(np.argsort(standard, kind="stable")), max(len(nodes) - _STRATUM, 0)) // _STRATUM
    targets, among = np.column_stack([1 - standard, 1 + standard]) / 2, labelled_kind(graph, nodes, first_kind)
    problem = batch.Problem(Gaussian(), nodes, targets, strata, component, seed, among)
    found = batch.predict(Inputs.of(graph, attributes, reorder=False), problem, kind)
    release_freed(_NODE_BYTES * graph.n_nodes)
    predicted, held_out = (
        centre + spread * np.diff(means.astype(float))[:, 0] for means in (found.means, found.held_out)
    )
    # The usual weights shrink values to their mean. Too few held-out ones, or isolated ones, cannot correct that.
    needed = max(_ENOUGH, len(found.held) * (found.shift.representative < 1))
    if (share := 1 - float(found.shift.supported.sum()) / needed) > 0 and attributes.features is None:
        harmonic = minimiser(graph, nodes, values, 2)
        predicted = np.where(np.isnan(harmonic), predicted, share * harmonic + (1 - share) * predicted)
    reached = np.isin(component, component[nodes], kind="table")
    value[reached] = predicted[reached]
    log_degree, errors = log_degrees(graph.degree), np.abs(held_out - values[found.held])

    def covariates(values: Floats, log_degree: Array) -> Floats:
        standard = (values - centre) / (spread or 1)
        return np.column_stack([standard, np.abs(standard), log_degree])

    held = covariates(held_out, log_degree[nodes[found.held]])
    width = half_widths(errors, found.shift.ratio, held, covariates(predicted, log_degree), coverage)
    value[nodes], width[nodes] = values, 0
    info = with_weighting(numeric_estimate(values[found.held], held_out, found.shift, among), found.weighting)
    return Regression(value, value - width, value + width, info)
