"""Every unlabelled node's field at a finite temperature, by the engine that is asked for or that suits each part."""

from typing import Any, Literal

import numpy as np

from nodecast.core.arrays import Bools, Floats
from nodecast.core.errors import InputError, WorkLimitError
from nodecast.core.memory import check_memory
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.subgraphs import induced
from nodecast.ising.arbitrary_precision import STRONGEST
from nodecast.ising.belief_propagation import MAX_COUPLING, TOLERANCE, BeliefPropagation
from nodecast.ising.clamp import Clamped
from nodecast.ising.fields import add_all, as_fields, unscaled
from nodecast.ising.leaves import collect, distribute, peel
from nodecast.ising.planning import schedule, too_wide
from nodecast.ising.precision import refine_strong_couplings, refine_weak_fields
from nodecast.ising.series_parallel import series_fields
from nodecast.ising.variable_elimination import VariableElimination
from nodecast.trees.breadth_first import breadth_first

Engine = Literal["auto", "exact", "sample", "bp"]

STRONG_COUPLING = 1e7  # rounding a coupling this strong moves probabilities by 1e-9
_SWEEPS, _FEWEST_SWEEPS = 200, 30
_SWEEP_WORK = 3e8  # entries of messages, beyond which there are fewer sweeps
_MOST_MESSAGES = 2**30  # entries


def solve(model: Clamped, beta: float, engine: Engine) -> tuple[Floats, dict[str, Any]]:
    """The fields, and what `info` should say of them. Trees are exact with each of these engines."""
    degree = model.degree
    check_strength(beta, float(degree.sum()))
    fields, scratch = as_fields(beta * model.external), np.empty((2, model.n_classes + 1))
    forest, in_core = peel(model.graph)
    collect(*forest, beta, fields, scratch[0])
    rounded, approximate = np.zeros((2, len(fields)), bool)
    info: dict[str, Any] = {"notes": []}
    if in_core.any():
        core = _Core(induced(model.graph, in_core), beta, fields[in_core], degree[in_core])
        left = np.ones(core.graph.n_nodes, bool) if engine == "bp" else core.eliminate(engine, info)
        if left.any():
            core.propagate(left, info)
        fields[in_core], rounded[in_core], approximate[in_core] = core.whole, core.rounded, left
    distribute(*forest, beta, fields, scratch)
    if rounded.any():
        rounded, approximate = model.parts_with(rounded), model.parts_with(approximate)
        if lost := refine_weak_fields(model, beta, fields, rounded, ~approximate):
            info["notes"].append(
                f"At {lost:,} far nodes the classes are equal to rounding, so the nearest label decides."
            )
    strong = (beta * degree > STRONG_COUPLING) & ~approximate
    if unrefined := refine_strong_couplings(model, beta, fields, strong) if strong.any() else 0:
        error = beta * degree[strong].max() * 1e-15
        info["notes"].append(f"beta is so large that rounding may move {unrefined:,} nodes' log-odds by {error:.0e}.")
    counts = {"exact": int((~approximate).sum()), "bp": int(approximate.sum())}
    if counts["bp"]:
        info["notes"].insert(0, f"Belief propagation approximated {counts['bp']:,} of {len(fields):,} marginals.")
    return fields, info | {"exact": not (counts["bp"] or unrefined), "engines": {k: v for k, v in counts.items() if v}}


def check_strength(beta: float, total_weight: float) -> None:
    if beta * total_weight > STRONGEST:
        raise InputError(f"beta={beta:g} is too large for weights that add up to {total_weight:.3g}. Use beta=inf.")


def propagation(graph: Adjacency, fields: Floats) -> BeliefPropagation:
    """Belief propagation that starts at the nodes that have a field, of which each component holds one."""
    if graph.n_edges * fields.shape[1] > _MOST_MESSAGES:
        raise WorkLimitError(
            f"Belief propagation keeps a number for each of {graph.n_edges:,} edges and {fields.shape[1]:,} classes, "
            f"and the limit is {_MOST_MESSAGES:,}. Use engine=sample with a given beta, or another method."
        )
    check_memory(graph.n_edges * (24 + 8 * fields.shape[1]), "Belief propagation", "Use another method.")
    order, hops = breadth_first(graph, np.flatnonzero(fields.any(axis=1)).astype(np.int32))
    unmet = np.flatnonzero(hops < 0).astype(np.int32)  # whose fields underflowed
    return BeliefPropagation(graph, np.concatenate([order, unmet]), fields.shape[1])


class _Core:
    """The 2-core. The trees that hang off it have added their messages to the nodes' `own` fields."""

    def __init__(self, graph: Adjacency, beta: float, own: Floats, degree: Floats) -> None:
        self.graph, self.beta, self.own, self.degree = graph, beta, own, degree
        # `distribute` takes the trees' messages off again, which a common part as strong as they are leaves room for.
        self.whole = own.copy()
        self.whole[:, :-1] = own[:, :-1].max(axis=1, keepdims=True)
        self.rounded = np.zeros(graph.n_nodes, bool)  # whether a field is only good to a fixed number of places

    def eliminate(self, engine: Engine, info: dict[str, Any]) -> Bools:
        """Solve exactly what can be afforded. Returns the other nodes."""
        n_classes = self.own.shape[1] - 1
        chosen = schedule(self.graph, n_classes)
        if engine == "exact" and not chosen.keep.all():
            advice = "ising:engine=auto approximates such parts, and more labels would cut them apart."
            raise too_wide(induced(self.graph, ~chosen.keep), n_classes, advice)
        if chosen.keep.any():
            info["width"] = int(chosen.plan.width.max())
        narrow = (chosen.plan.width <= 2) & (n_classes == 2)
        if narrow.any():
            keep, graph, plan = chosen.take(narrow)
            self._add(keep, series_fields(graph, plan, self.beta, self.own[keep]))
        if not narrow.all():
            keep, graph, plan = chosen.take(~narrow)
            costs = self.beta * graph.weights
            self._add_logs(
                keep, VariableElimination(graph, plan, unscaled(self.own[keep]), costs, costs).log_marginals()
            )
        return ~chosen.keep

    def propagate(self, keep: Bools, info: dict[str, Any]) -> None:
        graph, own = induced(self.graph, keep), unscaled(self.own[keep])
        sweeps = int(np.clip(_SWEEP_WORK / (len(graph.indices) * own.shape[1]), _FEWEST_SWEEPS, _SWEEPS))
        beta = min(self.beta, MAX_COUPLING / graph.weight_range[0])  # fields must not outgrow all the couplings
        beliefs, change = propagation(graph, own).run(beta, own * (beta / self.beta), sweeps)
        logs = np.log(np.maximum(beliefs, 1e-300))
        self._add_logs(keep, logs - logs.min(axis=1, keepdims=True))
        if self.beta * graph.weight_range[1] > MAX_COUPLING:
            info["notes"].append(f"It held beta times each weight to {MAX_COUPLING:g} or less.")
        info["converged"] = change < TOLERANCE
        if not info["converged"]:
            info["notes"].append(f"After {sweeps} sweeps a probability still moved by {change:.2g} in a sweep.")

    def _add_logs(self, keep: Bools, logs: Floats) -> None:
        self.rounded |= keep
        self._add(keep, as_fields(logs + np.maximum(self.beta * self.degree[keep, None], 0.1)))

    def _add(self, keep: Bools, fields: Floats) -> None:
        add_all(fields, self.whole[keep])
        self.whole[keep] = fields
