"""Forward prediction: the label that, if a node had it, would leave the smaller least energy."""

import numpy as np

from nodecast.core.arrays import Floats, Ints
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.assembly import from_edges
from nodecast.graph.subgraphs import induced
from nodecast.laplacian.interpolation import minimiser
from nodecast.trees.shortest_paths import shortest_paths


class Region:
    """The unlabelled nodes that `node` reaches without passing a label, and the labels around them."""

    def __init__(self, graph: Adjacency, nodes: Ints, node: int) -> None:
        edges, free = graph.edges(), np.ones(graph.n_nodes, bool)
        free[nodes] = False
        part = np.full(graph.n_nodes, -1)
        part[free] = induced(graph, free).component
        inside = part == part[node]
        edges = edges.take(inside[edges.source] | inside[edges.target])
        inside[edges.source] = inside[edges.target] = True
        self._graph, self._around = induced(from_edges(graph.n_nodes, edges), inside), inside[nodes]
        self._fixed = (np.cumsum(inside, dtype=np.int32) - 1)[np.append(nodes[self._around], node)]

    def margin(self, signs: Floats, p: float, lengths: bool) -> float:
        """The least energy with -1 at the node less that with +1, over the larger; 0 if that is within rounding."""
        signs = signs[self._around]
        if (signs == signs[:1]).all():
            return float(signs[:1].sum())
        minus, plus = (self._log_energy(np.append(signs, sign), p, lengths) for sign in (-1.0, 1.0))
        margin = -np.expm1(-abs(minus - plus))
        return float(np.sign(minus - plus) * margin) if margin > (1e-12 if p >= 2 else 1e-8) else 0.0

    def _log_energy(self, values: Floats, p: float, lengths: bool) -> float:
        source, target, weight = self._graph.edges()
        u = minimiser(self._graph, self._fixed, values, p, lengths)
        sloped = u[source] != u[target]
        log_weight = (np.log(weight) - np.log(weight.max())) * (p if lengths else 1)
        terms = log_weight[sloped] + p * np.log(abs(u[source] - u[target])[sloped])
        return float(terms.max() + np.log(np.exp(terms - terms.max()).sum()))


def steepest_margins(graph: Adjacency, nodes: Ints, signs: Floats, lengths: bool) -> Floats:
    """Every node's margin at p = inf, where a label costs the steepest slope from it to the other class."""
    graph = graph if lengths else graph.reweighted(np.ones_like(graph.weights))
    to_plus, to_minus = (shortest_paths(graph, ends, ends).distance for ends in (nodes[signs > 0], nodes[signs < 0]))
    nearer, farther = np.minimum(to_plus, to_minus), np.maximum(to_plus, to_minus)
    ratio = np.divide(nearer, farther, out=np.ones_like(nearer), where=np.isfinite(nearer))
    return np.where(to_plus < to_minus, 1 - ratio, ratio - 1)
