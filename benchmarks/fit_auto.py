"""Fit `auto`'s constants from scratch, and write them into the package.

Each step draws fresh labels, with seeds that no benchmark uses, and runs the model itself. The graphs of
`baselines.UNSEEN` and `attributed_sets.UNSEEN` are never read. A task adapts the usual weights to its own labels, so
the step is that of a hierarchical model: Newton's, on each task's loss after that adaptation.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

import nodecast as nc
from benchmarks import attributed_sets, fit_rank, graphs
from nodecast.base.task import Task
from nodecast.core.blas import one_blas_thread
from nodecast.graph.attributes import Attributes
from nodecast.methods.auto import glm, numeric, weighing
from nodecast.methods.auto.batch import CONSTANTS, FILE
from nodecast.methods.auto.classes import classify
from nodecast.methods.auto.evidence.self_training import EXPLAINING_AWAY
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.model import Model
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Terms

GENERATED = {
    "fit_blocks": lambda: graphs.social(8000, seed=1),
    "fit_faint_blocks": lambda: graphs.social(6000, seed=2, degree=10, classes=3, homophily=0.45),
    "fit_clouds": lambda: graphs.knn(8000, seed=3),
    "fit_plane": lambda: graphs.knn(5000, seed=4, k=6, dims=2, classes=5),
}
ROUNDS = ("start", "first", "later", "last")
STAGES = ("features", "refinement", "numeric graph", "numeric features", "numeric refinement")
START = {  # all other constants start at 0
    "start": {"far": 2, "shares": 2},
    "first": {"far": 1, "two hops": 1, "compatibility": 1, "excess": -1, "far labels": 2},
    "later": {"two hops": 1, "compatibility": 1, "excess": -1, "neighbours": 1},
    "last": {"far labels": -2},
    "graph": {"far": 0.5, "two hops": 0.5, "compatibility": 0.5, "shares": 0.5},
    "features": {"graph": 1, "shares": 1},
    "refinement": {"previous": 1},
}
# Kinds that harm many tasks keep a usual weight of 0, so that they count only where held-out labels show it.
UNUSUAL = {"refinement": EXPLAINING_AWAY, "numeric graph": ("near", "middle", "far")}
SHARPNESS = (
    1.8  # under the loss 1 - sqrt(p), which is close to the error, the best scores are about twice the calibrated
)
DIFFERENCE = 0.1  # of a constant, for its derivative
EFFECTIVE = 0.3  # the share of a task's labels that its true weights are taken to be learned from
CATEGORICAL, RNG = glm.Categorical(), np.random.default_rng(1000)


class Quadratic(NamedTuple):
    gradient: np.ndarray
    hessian: np.ndarray

    def adapted(self, covariance: np.ndarray, importance: float) -> "Quadratic":
        """The loss that is left when a task may shift the weights under this prior."""
        narrowing = importance * np.linalg.inv(np.eye(len(covariance)) + self.hessian @ covariance)
        return Quadratic(narrowing @ self.gradient, narrowing @ self.hessian)


def true_examples(runs: Runs, terms: Terms, nodes: np.ndarray, targets: np.ndarray) -> glm.Examples:
    """Unlabelled nodes with their truth, which together count as the task's own labels do."""
    importance = np.full(len(nodes), (1 + EFFECTIVE * min(len(runs.nodes), 1000)) / len(nodes), np.float32)
    targets = np.pad(targets, ((0, 0), (0, runs.shape[2] - targets.shape[1]))).astype(np.float32)
    return weighing.examples_at(runs, terms, nodes, runs.shape[1] - 1, targets, importance)


def linearised(
    inputs: Inputs, truth: np.ndarray, share: float, thorough: bool
) -> tuple[Quadratic, glm.Examples] | None:
    """One draw's loss in the constants of the rounds, by finite differences."""
    drawn = graphs.reveal(truth, share * np.exp(RNG.uniform(-0.5, 0.5)), RNG.integers(1000, 2**31))
    nodes = np.sort(drawn).astype(np.int32)
    seen, codes = np.unique(truth[nodes], return_inverse=True)
    if len(seen) < 2:
        return None
    component = inputs.structure.operator.component
    runs = Runs(inputs.structure, CATEGORICAL, nodes, np.eye(len(seen))[codes], np.full(len(nodes), -1), 1, component)
    model, names = Model(inputs, runs, CONSTANTS, thorough), [*CONSTANTS["graph"]]
    runs.representative = 1
    if model.graph.interpolates:
        return None
    hidden = RNG.permutation(np.setdiff1d(np.flatnonzero(np.isin(truth, seen)), nodes))[
        : min(2000, 20_000 // len(seen))
    ]

    def gather() -> glm.Examples:
        terms = model.graph_terms()()
        terms = {name: terms.get(name, lambda rows: np.float32(0)) for name in names}
        return true_examples(runs, terms, hidden, truth[hidden, None] == seen)

    examples, prior = gather(), weighing.prior("graph", CONSTANTS["graph"], names)
    weights = glm.fit(CATEGORICAL, examples, prior).weights
    scores, slopes = examples.scores(weights), []
    for stage in ROUNDS:
        for name in CONSTANTS[stage]:
            CONSTANTS[stage][name] += DIFFERENCE
            slopes.append((gather().scores(weights) - scores) / DIFFERENCE)
            CONSTANTS[stage][name] -= DIFFERENCE
    # The last column is the task's own temperature, which is free.
    table = SHARPNESS * np.concatenate([examples.terms, np.stack([*slopes, scores], axis=-1)], axis=-1)
    chances = CATEGORICAL.mean(SHARPNESS * scores)
    importance = np.sqrt((chances * examples.targets).sum(axis=1)) * examples.importance
    gradients, roots = CATEGORICAL.derivatives(table, chances, examples.targets)
    roots = (roots * np.sqrt(importance)[:, None, None]).reshape(-1, table.shape[-1]).astype(float)
    hessian, covariance = roots.T @ roots, np.zeros((table.shape[-1],) * 2)
    covariance[: len(names), : len(names)], covariance[-1, -1] = prior.covariance, 100
    gradient = importance @ gradients + hessian[:, : len(names)] @ (prior.mean - weights)
    error = (
        1 - np.mean(chances.argmax(axis=1) == examples.targets.argmax(axis=1)) * np.isin(truth[truth >= 0], seen).mean()
    )
    rounds = slice(len(names), -1)
    loss = Quadratic(gradient, hessian).adapted(covariance, 1 / examples.importance.sum() / max(error, 0.1))
    return Quadratic(loss.gradient[rounds], loss.hessian[rounds, rounds]), examples


def fit_graph(steps: int) -> None:
    loaded = {name: graphs.load(name, GENERATED.get(name)) for name in (*graphs.REAL, *GENERATED)}
    prepared = {name: Inputs.of(nc.Graph.from_scipy(one).adjacency, Attributes()) for name, (one, _) in loaded.items()}
    keys, hessian = [(stage, name) for stage in ROUNDS for name in CONSTANTS[stage]], None
    history = []
    for step in range(steps):
        draws = []
        for name, inputs in prepared.items():
            truth, structure = loaded[name][1], inputs.structure
            cost = (structure.n_entries / 8 + structure.n_nodes) * (truth.max() + 5)
            for share, usual in ((0.01, 2), (0.1, 1)):  # costly graphs are drawn less often, and weigh more
                rate = min(usual, 1.5e5 * usual / cost) ** 0.8
                for _ in range(int(rate + RNG.random())):
                    if found := linearised(inputs, truth, share, name in graphs.REAL or RNG.random() < 0.5):
                        draws.append((*found, 1 / rate))
        gradient, latest = (sum(weight * loss[part] for loss, _, weight in draws) for part in range(2))
        hessian = latest if hessian is None else 0.6 * hessian + 0.4 * latest
        change = np.linalg.solve(hessian + 0.15 * np.eye(len(keys)), gradient) / (1 + max(step - steps / 3, 0) / 3)
        for (stage, name), amount in zip(keys, change.clip(-0.6, 0.6), strict=True):
            CONSTANTS[stage][name] -= amount
        history = [*history[-2:], [([*CONSTANTS["graph"]], examples, weight) for _, examples, weight in draws]]
        fit_stage("graph", [record for records in history for record in records], steps=1)


def recorded(name: str, share: float) -> Iterator[tuple[str, list[str], glm.Examples]]:
    """The terms of each stage of one draw, at unlabelled nodes."""
    problem, found = attributed_sets.load(name), []
    given, graph = problem.reveal(share, RNG.integers(1000, 2**31)).astype(np.int32), problem.graph
    hidden, labels = RNG.permutation(problem.hidden(given))[:2000], problem.truth[given]
    if problem.task == "numeric":
        standard = (problem.truth[hidden] - labels.mean()) / labels.std()
        targets = np.column_stack([1 - standard, 1 + standard]) / 2
    else:
        hidden = hidden[np.isin(problem.truth[hidden], labels)]
        targets = problem.truth[hidden, None] == np.array([*dict.fromkeys(labels)])

    class Recorder(Model):
        def weigh(self, stage: str, terms: Terms) -> weighing.Weights:
            full = f"numeric {stage}" if problem.task == "numeric" else stage
            found.append((full, [*terms], true_examples(self.runs, terms, hidden, targets)))
            return super().weigh(stage, terms)

    if problem.task == "numeric":
        numeric.regress(graph.adjacency, graph.attributes, given, labels, kind=Recorder)
    else:
        task = Task(graph.adjacency, given, labels.astype(np.int32), int(labels.max()) + 1, 0, graph.attributes)
        classify(prepared_inputs(name), task, Recorder)
    return iter(found)


@cache
def prepared_inputs(name: str) -> Inputs:
    graph = attributed_sets.load(name).graph
    return Inputs.of(graph.adjacency, graph.attributes)


def fit_stage(stage: str, records: list[tuple[list[str], glm.Examples, float]], steps: int = 3) -> None:
    kinds = [*dict.fromkeys(weighing.kind(name) for names, *_ in records for name in names)]
    unusual = UNUSUAL.get(stage, UNUSUAL.get(stage.split()[-1], ()))
    kinds = [kind for kind in kinds if kind not in unusual]
    usual, rest = (
        np.array([known.get(kind, 0) for kind in kinds], float) for known in (CONSTANTS[stage], {"previous": 1})
    )
    for _ in range(steps):
        gradient, hessian = 0.05 * (usual - rest), 0.05 * np.eye(len(kinds))
        for names, examples, weight in records:
            prior = weighing.prior(stage.split()[-1], dict(zip(kinds, usual, strict=True)), names)
            family, posterior = weighing.fit(glm.Gaussian() if "numeric" in stage else CATEGORICAL, examples, prior)
            loss = family.loss(family.mean(examples.scores(posterior.weights)), examples.targets).mean()
            slope = np.linalg.solve(prior.covariance, prior.mean - posterior.weights)
            own = Quadratic(slope + posterior.hessian @ (prior.mean - posterior.weights), posterior.hessian)
            own = own.adapted(
                prior.covariance, weight / examples.importance.sum() / (1 if "numeric" in stage else max(loss, 0.3))
            )
            shared = np.array([[weighing.kind(name) == kind for kind in kinds] for name in names], float)
            shared /= np.maximum(shared.sum(axis=0), 1)
            gradient, hessian = gradient + own.gradient @ shared, hessian + shared.T @ own.hessian @ shared
        # Models of the features overlap. A negative weight would suit these tasks, but not one that lacks the others.
        least = 0 if stage.endswith("features") else -np.inf
        free = (usual > least) | (gradient < 0)
        usual[free] = np.maximum(
            usual[free] - 0.7 * np.linalg.solve(hessian[np.ix_(free, free)], gradient[free]), least
        )
    CONSTANTS[stage] = dict(zip(kinds, usual.tolist(), strict=True))


def fit_stages(steps: int) -> None:
    """The records of the last two steps are pooled, since those before came from poorer earlier stages."""
    history = []
    for _ in range(steps):
        records = defaultdict(list)
        for name in (*attributed_sets.DESIGN, *attributed_sets.DERIVED):
            is_costly = attributed_sets.load(name).graph.n_edges > 500_000
            for share, draws in ((0.01, 1),) if is_costly else ((0.01, 3), (0.04, 1), (0.15, 1)):
                for stage, names, examples in (found for _ in range(draws) for found in recorded(name, share)):
                    records[stage].append((names, examples, 2 if is_costly else draws**-0.5))
        history = [*history[-1:], records]
        for stage in STAGES:
            fit_stage(stage, [record for step in history for record in step[stage]])


def fit_ranking(steps: int) -> None:
    """The plain stages are settled first, since the others build on them."""
    for source in (fit_rank.plain_records, fit_rank.attributed_records):
        history = []
        for _ in range(steps):
            history = [*history[-1:], [*source()]]
            for stage in dict.fromkeys(stage for stage, *_ in history[-1]):
                fit_stage(stage, [(*record, 1) for step in history for own, *record in step if own == stage])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {"graph": (fit_graph, ("graph", *ROUNDS), 21), "stages": (fit_stages, STAGES, 4)}
    parts["rank"] = fit_ranking, (*fit_rank.PLAIN_STAGES, *fit_rank.ATTRIBUTED_STAGES), 4
    parser.add_argument("parts", nargs="*", default=[*parts], help="graph, stages, rank, or by default all")
    parser.add_argument("--resume", type=int, metavar="STEPS", help="go on from the current constants")
    options = parser.parse_args()
    for fit, stages, steps in (parts[part] for part in options.parts):
        for stage in () if options.resume else stages:
            CONSTANTS[stage] = {name: START.get(stage.split()[-1], {}).get(name, 0.0) for name in CONSTANTS[stage]}
        with one_blas_thread():
            fit(options.resume or steps)
        rounded = {
            stage: {name: round(value, 2) + 0.0 for name, value in own.items()} for stage, own in CONSTANTS.items()
        }
        FILE.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")
