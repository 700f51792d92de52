"""Fit `auto`'s constants, starting from the current ones, and write them into the package.

Every step draws fresh labels, with seeds that no benchmark uses, and the graphs of `baselines.UNSEEN` are never read.
"""

import argparse
import json
import re
from dataclasses import dataclass, field
from itertools import chain, count, islice

import numpy as np

import nodecast as nc
from benchmarks import graphs
from benchmarks.tape import Traced
from benchmarks.traced_rounds import final_features, weighted
from nodecast.base.logit import softmax
from nodecast.base.revealed import Revealed
from nodecast.diffusion.operator import LocalNetwork
from nodecast.methods.auto.constants import FEATURES, FILE, STORED
from nodecast.methods.auto.evidence import Evidence
from nodecast.methods.auto.online import AutoLearner
from nodecast.methods.auto.terrain import Terrain

GENERATED = (
    lambda: graphs.social(8000, seed=1),
    lambda: graphs.social(6000, seed=2, degree=10, classes=3, homophily=0.45),
    lambda: graphs.knn(8000, seed=3),
    lambda: graphs.knn(5000, seed=4, k=6, dims=2, classes=5),
)
FIRST_SEED = 1000
SHARPNESS = 2  # under the loss 1 - sqrt(p), which is close to the error, the best scores are twice the calibrated ones
SLOPES = np.array([0, 1, 1, 1])  # the parts of a constant that depend on the situation: they learn slowly, and decay


@dataclass
class Cell:
    """A graph at a share of labels. Its own temperature and weights stand in for the fit on held-out labels."""

    network: LocalNetwork
    truth: np.ndarray
    share: float
    generated: bool
    error: float | None = None
    heat: float = 0.0
    shift: np.ndarray = field(default_factory=lambda: np.zeros(len(FEATURES), np.float32))

    def gradient(self, constants: dict[tuple[str, str], np.ndarray], rng: np.random.Generator) -> np.ndarray:
        """Of the loss on one draw, relative to the cell's usual error: a row for each constant."""
        share = self.share * np.exp(rng.uniform(-0.6, 0.6))
        nodes = graphs.reveal(self.truth, share, int(rng.integers(FIRST_SEED, 2**31))).astype(np.int32)
        seen, codes = np.unique(self.truth[nodes], return_inverse=True)
        hidden = np.setdiff1d(np.flatnonzero(self.truth >= 0), nodes)
        thorough = not self.generated or rng.random() < 0.5  # as large graphs are not
        evidence = Evidence(Terrain(self.network, len(seen)), nodes, codes.astype(np.int32), thorough)
        stages: dict[str, dict[str, Traced]] = {}
        for (stage, name), constant in constants.items():
            stages.setdefault(stage, {})[name] = Traced(np.float32(constant @ evidence.situation))
        final = {name: stages["final"][name] + shift for name, shift in zip(FEATURES, self.shift, strict=True)}
        scores = weighted(final, final_features(evidence, stages))

        scale = np.float32(SHARPNESS * np.exp(self.heat))
        chances = softmax(scores.value[:, hidden] * scale)
        error = np.mean(seen[chances.argmax(axis=0)] != self.truth[hidden])
        self.error = error if self.error is None else 0.7 * self.error + 0.3 * error
        right = seen[:, None] == self.truth[hidden]
        pull = np.sqrt((chances * right).sum(axis=0)) * scale / len(hidden)
        slope = np.zeros_like(scores.value)
        slope[:, hidden] = (chances - right) * pull / np.float32(max(self.error, 0.1 if self.generated else 0.04))
        scores.backward(slope)

        self.heat -= np.clip(np.vdot(slope, scores.value) + 0.03 * self.heat, -0.3, 0.3)
        if len(nodes) > 25:
            own = np.array([weight.gradient or 0 for weight in final.values()])
            self.shift -= np.clip(0.3 * own + self.shift * 8 / len(nodes), -0.1, 0.1)
        return np.outer([stages[stage][name].gradient or 0 for stage, name in constants], evidence.situation)


def fit_batch(names: list[str], steps: int, rate: float) -> dict[str, dict[str, list[float]]]:
    """Adam, with a falling rate and clipped gradients."""
    cells, rng = [], np.random.default_rng(FIRST_SEED)
    for place, (adjacency, truth) in enumerate([*map(graphs.load, names), *(make() for make in GENERATED)]):
        network = LocalNetwork(nc.Graph.from_scipy(adjacency).adjacency)
        shares = (0.01, 0.1, 0.4) if place % 4 == 1 else (0.01, 0.1)
        cells += [Cell(network, truth, share, place >= len(names)) for share in shares]
    keys = [(stage, name) for stage, settings in STORED["batch"].items() for name in settings]
    values = np.array([STORED["batch"][stage][name] for stage, name in keys], float)
    mean, square, usual = np.zeros_like(values), np.zeros_like(values), 1.0
    for step, cell in enumerate(islice(chain.from_iterable(rng.permutation(cells) for _ in count()), steps), 1):
        gradient = cell.gradient(dict(zip(keys, values, strict=True)), rng)
        size = np.linalg.norm(gradient[:, 0]) + 1e-9
        usual += 0.05 * (size - usual)
        gradient *= min(1, 2.5 * usual / size)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        direction = mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) * (1 - 0.6 * SLOPES) + 0.15 * SLOPES * values
        values -= rate * min(1, step / 100) * (1 - step / steps) * direction
    fitted: dict[str, dict[str, list[float]]] = {}
    for (stage, name), value in zip(keys, values.round(2).tolist(), strict=True):
        fitted.setdefault(stage, {})[name] = value
    return fitted


def fit_online(names: list[str], trials: int = 500) -> dict[str, float]:
    """The mean of the weights that the learner has reached early on, when its starting point matters most."""
    reached = []
    for seed, (adjacency, truth) in enumerate(map(graphs.load, names), FIRST_SEED):
        revealed = Revealed(nc.Graph.from_scipy(adjacency).adjacency, seed)
        revealed.set_classes(np.arange(truth.max() + 1, dtype=np.int32))
        learner, order = AutoLearner(nc.methods.Auto(), revealed), graphs.reveal(truth, 1, seed)[:trials]
        learner.trials(order.astype(np.int32), truth[order].astype(np.int32))
        reached.append(learner.weights)
    return {name: round(float(np.mean([weights[name] for weights in reached])), 2) for name in reached[0]}


def write(constants: dict) -> None:
    text = re.sub(r"\[[^\]]*\]", lambda row: json.dumps(json.loads(row[0])), json.dumps(constants, indent=1))
    FILE.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["batch", "online"])
    parser.add_argument("--graphs", nargs="+", default=graphs.REAL, help="the real graphs to fit on")
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--rate", type=float, default=0.015)
    options = parser.parse_args()
    names = list(options.graphs)
    fitted = fit_batch(names, options.steps, options.rate) if options.part == "batch" else fit_online(names)
    write(STORED | {options.part: fitted})
