"""The batch answers at each kind of temperature."""

from typing import Any

import numpy as np

from nodecast.base.one_vs_rest import one_vs_rest
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Floats
from nodecast.core.errors import WorkLimitError
from nodecast.ising.clamp import Clamped, clamp
from nodecast.ising.engines import Engine, check_strength, solve
from nodecast.ising.fields import TIE, probabilities
from nodecast.ising.high_temperature import high_temperature_scores
from nodecast.ising.sampling import sample
from nodecast.ising.zero_temperature import MinimumCuts, multiway_shares


def solved_fit(task: Task, beta: float, engine: Engine) -> Fit:
    model = clamp(task.graph, task.code, task.n_classes)
    fields, info = solve(model, beta, engine)
    return Fit(_all_rows(task, model, fields[:, :-1]), _all_rows(task, model, probabilities(fields)), TIE, info)


def sampled_fit(task: Task, beta: float, samples: int | None) -> Fit:
    model = clamp(task.graph, task.code, task.n_classes)
    check_strength(beta, float(model.degree.sum()))
    excess, errors, taken = sample(model, beta, samples, task.seed)
    shares = excess + np.maximum(1 - excess.sum(axis=1, keepdims=True), 0) / task.n_classes
    error = float(errors.max(initial=0))
    note = f"The marginals are means of {taken:,} samples, with standard errors of up to {error:.2g}."
    info = {"exact": False, "engines": {"sample": len(excess)}, "samples": taken, "standard_error": error}
    return Fit(_all_rows(task, model, excess), _all_rows(task, model, shares), info=info | {"notes": [note]})


def high_temperature_fit(task: Task, exact: bool) -> Fit:
    model = clamp(task.graph, task.code, task.n_classes)
    scores, tied = high_temperature_scores(model)
    scores = _all_rows(task, model, scores)
    note = f"At {tied:,} nodes the leading terms tie and further ones cost too much, so the first class is taken."
    return Fit(scores, np.full_like(scores, 1 / task.n_classes), TIE, _info_or_refusal(exact, [note] if tied else []))


def zero_temperature_fit(task: Task, exact: bool) -> Fit:
    """Each class against the rest gives the true shares in the parts that touch no more than two classes."""
    uncounted = np.zeros(task.graph.n_nodes, bool)

    def margins(signs: Floats) -> Floats:
        cuts = MinimumCuts(task.graph, task.nodes, signs)
        odds = cuts.log_odds(exact)
        missing = np.isnan(odds)
        uncounted[missing] = True
        return np.where(missing, cuts.longest_path_margins(), np.tanh(odds / 2)) if missing.any() else np.tanh(odds / 2)

    shares, notes = (1 + one_vs_rest(task, margins)) / 2, []
    if task.n_classes > 2:
        model = clamp(task.graph, task.code, task.n_classes)
        touches = np.zeros((model.graph.n_components, task.n_classes), bool)
        np.logical_or.at(touches, model.graph.component, model.external > 0)
        multiway = (touches.sum(axis=1) > 2)[model.graph.component]
        if multiway.any():
            done, counted = multiway_shares(model, multiway)
            shares[model.nodes[done]], uncounted[model.nodes[done]] = counted, False
            if left := int((multiway & ~done).sum()):
                notes.append(f"Multiway cuts cost too much at {left:,} nodes, so each class was cut from the rest.")
    if uncounted.any():
        notes.append(f"Counting the minimum cuts costs too much at {uncounted.sum():,} nodes, so longest-path decides.")
    return Fit(shares, tie=1e-7, info=_info_or_refusal(exact, notes))


def _info_or_refusal(exact: bool, notes: list[str]) -> dict[str, Any]:
    """`info` for a limit, with a note for each shortcut taken, or a refusal of the first if none is allowed."""
    if exact and notes:
        raise WorkLimitError(f"{notes[0].rpartition(', so ')[0]}. engine=auto answers all the same, and says so.")
    return {"exact": not notes, "notes": notes}


def _all_rows(task: Task, model: Clamped, rows: Floats) -> Floats:
    whole = np.zeros((task.graph.n_nodes, task.n_classes))
    whole[model.nodes] = rows
    return whole
