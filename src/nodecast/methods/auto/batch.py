"""Run the model on all labels at once: choose the folds and the reading of the weights."""

import json
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from nodecast.base.folds import fold_numbers
from nodecast.base.footprint import Footprint
from nodecast.base.task import Task
from nodecast.core.arrays import Array, Bools, Ints
from nodecast.core.blas import one_blas_thread
from nodecast.methods.auto.glm import Categorical, Family
from nodecast.methods.auto.inputs import Inputs, PartitionedAttributes
from nodecast.methods.auto.model import Model
from nodecast.methods.auto.points import standardised, useful_inputs
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.shift import Shift
from nodecast.methods.auto.structure import MOST_NODES

FILE = files(__package__).joinpath("weights.json")
CONSTANTS = json.loads(FILE.read_text(encoding="utf-8"))
SMALL = 5_000_000  # stored entries and nodes, times classes, up to which every fold gets a run of its own
_FOLDS, _MORE_FOLDS, _FEW = 3, 5, 1500  # models of the features get more folds, while labels are few
_ENOUGH, _MOST = 1000, 6000  # held-out labels of a large graph, and of a small one
_MOST_CELLS = 400_000  # and held-out labels times classes
_PLENTY = 500  # labels of which a tenth can be kept out of the diffusion at little loss
_ODDS_ON_GIVEN = 4.0  # the log odds by which another reading of the weights must be likelier


class Problem(NamedTuple):
    """Labels, sorted by node, in the graph's order of the nodes."""

    family: Family
    nodes: Ints
    targets: Array  # [label, column]
    strata: Array  # groups that each fold has its share of
    component: Ints  # a node takes only the classes that are given in its component
    seed: int
    among: Bools | None = None  # the kind of node that is labelled, if there are others


class Prediction(NamedTuple):
    means: Array  # [node, column]: the expected targets
    held: Array  # the labels that were held out, and that another reaches
    held_out: Array  # [held, column]: what was expected of them
    shift: Shift  # its ratios are those of `held`
    weighting: str | None  # how the weights were read or the graph was remade, unless as given


def predict(inputs: Inputs, problem: Problem, kind: type[Model] = Model) -> Prediction:
    with one_blas_thread():
        if (place := inputs.structure.place) is not None:
            component = np.empty_like(problem.component)
            component[place] = problem.component
            problem = problem._replace(nodes=place[problem.nodes], component=component)
        model, weighting = _start(inputs, problem, kind), None
        rivals = readings(inputs, len(model.runs.held) > 0)
        folds, best = (model.runs.held_out_in, model.runs.shape[1]), model.graph.merit() if rivals else 0.0
        for name, other, log_odds in rivals:
            rival = kind(other, _runs(other, problem, *folds), CONSTANTS, model.thorough)
            if (merit := rival.graph.merit() + log_odds) > best:
                model, weighting, best = rival, name, merit
        model.inputs = useful_inputs(model)
        runs, columns = model.runs, slice(problem.targets.shape[1])
        reached = runs.reaches(runs.nodes[runs.held], runs.held_out_in[runs.held])
        means, held_out = model.run()
    means = (means if place is None else means.take(place, axis=0))[:, columns]
    shift = model.shift._replace(ratio=model.shift.ratio[reached], supported=model.shift.supported[reached])
    return Prediction(means, runs.held[reached], held_out[reached, columns], shift, weighting)


def readings(inputs: Inputs, can_compare: bool) -> list[tuple[str, Inputs, float]]:
    """Other graphs that the input may mean, each with its name and its prior log odds against the given one."""
    reweighted = inputs.reweighted if can_compare else {}
    return [*standardised(inputs), *((name, other, -_ODDS_ON_GIVEN) for name, other in reweighted.items())]


def _is_plain(attributes: PartitionedAttributes) -> bool:
    """A graph of points already says most of what its features do."""
    return not attributes or attributes.points is not None


def _is_small(n_nodes: int, n_entries: int, n_classes: int) -> bool:
    return (n_entries + n_nodes) * n_classes <= SMALL


def _runs(inputs: Inputs, problem: Problem, held_out_in: Ints, n_runs: int) -> Runs:
    labels = problem.family, problem.nodes, problem.targets
    return Runs(inputs.structure, *labels, held_out_in, n_runs, problem.component, problem.among)


def _start(inputs: Inputs, problem: Problem, kind: type[Model]) -> Model:
    (count, classes), structure = problem.targets.shape, inputs.structure
    is_plain, is_small = _is_plain(inputs.attributes), _is_small(structure.n_nodes, structure.n_entries, classes)

    def start(n_folds: int, held_folds: int, n_runs: int, thorough: bool) -> Model:
        n_folds = max(n_folds, count * held_folds // min(_MOST if thorough else _ENOUGH, _MOST_CELLS // classes))
        fold = fold_numbers(problem.strata, n_folds, np.random.default_rng(problem.seed))
        held_out_in = np.where(fold < held_folds, fold, -1)
        if not thorough:  # a label that no other reaches would tell nothing of the model, and be missed
            component = problem.component[problem.nodes]
            held_out_in[~np.isin(component, component[held_out_in < 0], kind="table")] = -1
        return kind(inputs, _runs(inputs, problem, held_out_in, n_runs), CONSTANTS, thorough)

    if count <= _FOLDS:
        return start(1, 0, 1, is_small)
    has_one_stage = is_plain and isinstance(problem.family, Categorical)  # and so few weights to fit
    tries_one_run = not is_small or (has_one_stage and structure.n_nodes > MOST_NODES)
    if tries_one_run and count >= _PLENTY and np.bincount(problem.strata).min() > _FOLDS:
        if _suffices(single := start(10, 1, 1, False)):
            return single
        del single
    if not is_small:
        return start(_FOLDS, 1, 2, False)
    folds = _MORE_FOLDS if not is_plain and count < _FEW else _FOLDS
    return start(folds, folds, folds + 1, True)


def _suffices(single: Model) -> bool:
    """One run serves if the labels are a random sample, so that few nodes depend on any one of them.

    The few that it holds out must also leave no doubt whether the graph says anything, where more could tell.
    """
    runs, graph = single.runs, single.graph
    if runs.representative < 1 or (graph.is_remote and not _is_plain(single.inputs.attributes)):
        return False
    return len(runs.nodes) >= 10 * _ENOUGH or runs.structure.is_fragmented or graph.is_informative


class AutoFootprint(Footprint):
    """`cell` is for each run, and the stages of a graph with attributes keep more terms."""

    def of(self, task: Task) -> int:
        n, few = task.graph.n_nodes, len(task.nodes) < _PLENTY
        small = _is_small(n, len(task.graph.indices), task.n_classes)
        runs = _FOLDS + 1 if small and (few or bool(task.attributes) or n <= MOST_NODES) else 1 + few
        return Footprint(self.node, self.cell * runs * (3 if task.attributes else 1), self.edge).of(task)
