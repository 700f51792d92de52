"""Minimum p-seminorm interpolation (Herbster and Lever 2009)."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nodecast.base.footprint import Footprint
from nodecast.base.method import Method, Online, Stateless
from nodecast.base.one_vs_rest import one_vs_rest
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Floats
from nodecast.core.errors import WorkLimitError
from nodecast.core.progress import listening, progress
from nodecast.laplacian.forward import Region, steepest_margins
from nodecast.laplacian.interpolation import exponent, minimiser
from nodecast.laplacian.power import TOLERANCE

MOST_FORWARD_WORK = 20_000_000  # unlabelled nodes x edges x the classes beyond the first
_FORWARD_TIE = 1e-13


@dataclass(frozen=True)
class PLaplace(Method):
    """The smoothest labelling in the p-norm: a minimum cut at p=1, harmonic at 2, the lex-minimiser at inf.

    Parameters
    ----------
    p : float, default 3
        The exponent of the p-Laplacian energy, from 1 to inf.
    rule : {"sign", "forward"}, default "sign"
        ``"sign"`` takes the sign of the minimiser. ``"forward"`` takes the label that would add the least energy, at
        the cost of solves for each node.
    lengths : bool, default False
        Whether an edge's energy is ``(w * |difference|) ** p``, and not ``w * |difference| ** p``, so that weights
        still count as p grows.

    References
    ----------
    Herbster and Lever (2009). Predicting the labelling of a graph via minimum p-seminorm interpolation.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.PLaplace(p=1.5)).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "plaplace"
    footprint = Footprint(node=500, edge=300)
    variants = ("p=1", "p=1.5", "p=inf,lengths=true", "p=inf,rule=forward")

    p: float = 3.0
    rule: Literal["sign", "forward"] = "sign"
    lengths: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        exponent(self.p)

    @property
    def by_node(self) -> bool:
        """Whether each node takes solves of its own. At p = 2 the two rules agree."""
        return self.rule == "forward" and self.p not in (2, math.inf)

    def fit(self, task: Task) -> Fit:
        if self.by_node:
            return self._fit_by_node(task)

        def margins(signs: Floats) -> Floats:
            if self.rule == "forward" and self.p == math.inf:
                return steepest_margins(task.graph, task.nodes, signs, self.lengths)
            return np.nan_to_num(minimiser(task.graph, task.nodes, signs, self.p, self.lengths))

        return Fit((1 + one_vs_rest(task, margins)) / 2, tie=10 * TOLERANCE)

    def online(self, revealed: Revealed) -> Online:
        return _Forward(self, revealed) if self.by_node else super().online(revealed)

    def bound(self, truth: Task) -> float:
        from nodecast.base.covering_bounds import interpolation_bound  # a prediction need not load the covers

        return interpolation_bound(self, truth, self.p, self.lengths, forward=self.by_node)

    def forward_scores(self, task: Task, node: int) -> Floats:
        """One node's scores. They are no evidence if rounding hides every difference of energy."""
        region = Region(task.graph, task.nodes, node)
        margins = one_vs_rest(task, lambda signs: np.array([region.margin(signs, self.p, self.lengths)]), 1)[0]
        return (1 + margins) / 2 if margins[task.present[task.graph.component[node]] > 0].any() else 0 * margins

    def _fit_by_node(self, task: Task) -> Fit:
        nodes = np.flatnonzero(task.contested[task.graph.component] & (task.code < 0)).tolist()
        work = len(nodes) * task.graph.n_edges * (len(np.unique(task.codes)) - 1)
        if work > MOST_FORWARD_WORK:
            raise WorkLimitError(
                f"rule=forward solves the graph anew for each of {len(nodes):,} nodes: nodes x edges x further classes "
                f"is {work:,}, and the limit is {MOST_FORWARD_WORK:,}. Use rule=sign, or ask a learner for one node."
            )
        scores = np.zeros((task.graph.n_nodes, task.n_classes))
        with progress("Forward prediction", len(nodes)) as advance, listening(None):
            for node in nodes:
                scores[node] = self.forward_scores(task, node)
                advance(1)
        hidden = int((~scores[nodes].any(axis=1)).sum())
        notes = [f"At {hidden:,} nodes the energies are equal to rounding, so the nearest label decided."]
        return Fit(scores, tie=_FORWARD_TIE, info={"notes": notes if hidden else []})


class _Forward(Stateless):
    """Solves only for the node that is asked about."""

    method: PLaplace
    tie = _FORWARD_TIE

    def scores(self, node: int) -> Floats:
        return self.revealed.by_code(self.method.forward_scores(self.revealed.task(), node))
