"""The stages of `auto`. Each gathers terms of evidence, and weighs them on the held-out labels.

1. `graph`: what the labels say along the plain graph. On most plain graphs, that is all.
2. `features`: that, beside models of the features and of who the neighbours are.
3. `refinement`, in rounds: what the neighbours of each kind, and the features, make of the beliefs so far.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from nodecast.core.arrays import Array
from nodecast.core.progress import progress
from nodecast.core.threads import in_parallel
from nodecast.methods.auto import weighing
from nodecast.methods.auto.evidence import harmonic
from nodecast.methods.auto.evidence.boosting import boosted_trees
from nodecast.methods.auto.evidence.degree import degree
from nodecast.methods.auto.evidence.diffusion import Diffusion
from nodecast.methods.auto.evidence.features import feature_models
from nodecast.methods.auto.evidence.links import link_models
from nodecast.methods.auto.evidence.neighbours import linked
from nodecast.methods.auto.evidence.propagation import Constants, Propagation
from nodecast.methods.auto.evidence.refinement import Refinement
from nodecast.methods.auto.evidence.shares import lift, shares
from nodecast.methods.auto.glm import Categorical
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.rows import normalise
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.shift import Shift, covariate_shift, support
from nodecast.methods.auto.terms import Rows, Terms
from nodecast.methods.auto.weighing import Weights

Conclusion = Callable[[Array, Rows, float], Array]  # from scores, their nodes and the shrinkage to expected targets

MODELS = (boosted_trees, feature_models, link_models)  # the evidence of the stage `features`, the slowest first
_MOST_ROUNDS, _GAIN = 6, 0.004  # refinement goes on while each held-out label gains this much in log likelihood
_FEWEST_LABELS, _MOST_NODES = 200, 50_000  # for which the later stages pay on a plain graph
_FEWEST_TO_INTERPOLATE = 80  # labels; fewer may miss many nodes by chance
_HARMONIC_ALONE = 1.3  # its usual weight then, which sets only the confidence
_COMPARED = 2000  # unlabelled nodes with which the held-out labels are compared
_MASS_FLOORS = {"near": 0.1, "middle": 0.02, "far": 0.01}  # under the logarithms by which they are compared
_LEAST_IMPORTANCE = np.float32(0.1)  # any label can tell whether the features are of use
_OF_FEATURES = (
    "own",
    "numbers",
    "sparse",
    "counts",
    "smoothed",
    "joint",
    "trees",
    "self-trained",
    "self-trained smoothed",
)
_IF_IDLE = 0.25  # of their usual weights
_GRAPH_FLOOR = 0.02
_TRUST_IN_NEAREST = 0.8
# The harmonic interpolation's least part in every answer: if walks miss some nodes, and if labels are no random sample.
_IF_REMOTE, _IF_UNLIKE = 0.25, 0.6


class Model:
    """Diffuses the labels when made, which shows whether the held-out ones are like the other nodes.

    Unless `thorough`, walks are short, and the harmonic interpolation is made only if they miss some node.
    """

    def __init__(self, inputs: Inputs, runs: Runs, constants: Constants, thorough: bool) -> None:
        self.inputs, self.runs, self.constants, self._thorough = inputs, runs, constants, thorough
        self._is_classes = isinstance(runs.family, Categorical)
        self._features_seem_idle = False
        self._optimism: Array = np.zeros(1, np.float32)
        self.diffusion = Diffusion(runs, thorough)
        self.shift = self._shift()
        runs.representative = self.shift.representative
        component = inputs.structure.operator.component
        connected = runs.sample[np.isin(component[runs.sample], component[runs.nodes], kind="table")]
        remoteness = self.diffusion.remoteness(connected)[:, -1]
        self.is_remote = bool(
            remoteness.max(initial=0) > 0.9 or np.count_nonzero(remoteness > 0.1) > len(connected) // 1000
        )

    @property
    def interpolates(self) -> bool:
        """Where random labels lie far apart, the harmonic interpolation says more than propagation, for less work."""
        is_random = self.runs.representative == 1 and len(self.runs.nodes) >= _FEWEST_TO_INTERPOLATE
        return self._is_classes and is_random and self.diffusion.misses_many

    @cached_property
    def harmonic(self) -> Array | None:
        is_slow = self.is_remote or self.diffusion.is_slow
        if is_slow and not self._is_classes and self.inputs.adjacency is not None:
            return harmonic.exact_harmonic(self.runs, self.inputs.adjacency)
        if self._thorough and self.diffusion.is_slow:
            return harmonic.harmonic(self.runs, harmonic.THOROUGH)
        if self.interpolates:  # a rough one is enough to be weighed, before the held-out labels rejoin
            return harmonic.harmonic(self.runs, harmonic.LONG if self.runs.trains[:, -1].all() else harmonic.ROUGH)
        needed = self._thorough or self.is_remote or self.runs.representative < 1
        return harmonic.harmonic(self.runs, harmonic.USUAL) if needed else None

    def run(self) -> tuple[Array, Array]:
        """The expected targets [node, class], and those of the held-out labels without them."""
        runs = self.runs
        with progress("Weighing evidence", 4) as advance:
            advance(1)
            gather, conclude = self.graph_terms(), self._conclude_graph
            weights = self.weigh("graph", terms := gather())
            advance(1)
            if self._goes_on(weights):
                # Features that told of classes which follow the edges would follow the edges themselves.
                has_features = self.inputs.features is not None and self.inputs.structure.n_entries > 0
                self._features_seem_idle = (
                    has_features and weights.shrinkage < 0.5 and not self.inputs.features_follow_edges
                )
                means = self._means(terms, weights, conclude)
                del gather, terms
                terms, conclude = self._feature_terms(means), self._conclude
                weights, refinement = self.weigh("features", terms), Refinement(runs, self.inputs)
                fewest = 2 if self._thorough and self.inputs.attributes else 1
                advance(1)
                for done in range(1, 1 + _MOST_ROUNDS):
                    gather = partial(refinement.terms, runs.evaluated(runs.combined(terms, weights.weights, False)))
                    del terms
                    before, weights = weights.log_marginal, self.weigh("refinement", terms := gather())
                    if done >= fewest and weights.log_marginal - before < _GAIN * len(runs.held) + 2:
                        break
            nodes, left_out = runs.nodes[runs.held], np.repeat(weights.left_out[:, None], runs.shape[1], axis=1)
            held_out = conclude(left_out, nodes, weights.shrinkage)[np.arange(len(nodes)), runs.held_out_in[runs.held]]
            if not runs.trains[:, -1].all():  # the only run: its held-out labels rejoin it for the last step
                runs.train_on(np.ones_like(runs.trains))
                del terms
                vars(self).pop("harmonic", None)
                terms = gather()
            return self._means(terms, weights, conclude)[:, -1], held_out

    def graph_terms(self) -> Callable[[], Terms]:
        """Runs all but the last step, and gives the function that takes it."""
        if self.interpolates:
            return self._harmonic_terms
        runs, terms = self.runs, self._diffusion_terms()
        if not self._is_classes:
            return lambda: terms | self._harmonic_terms()
        propagation = Propagation(runs, terms | self._harmonic_terms(), self.constants, self._thorough)
        return lambda: terms | self._harmonic_terms() | propagation.terms()

    def merit(self) -> float:
        """The log likelihood of the held-out labels under diffusion alone, by which graphs are compared."""
        terms = self._diffusion_terms()
        prior = weighing.prior("graph", dict.fromkeys(("far", "shares", "degree"), 1.0), [*terms])
        return weighing.weigh(self.runs, terms, prior, np.ones(len(self.runs.held), np.float32)).log_marginal

    def weigh(self, stage: str, terms: Terms) -> Weights:
        usual = self.constants[stage if self._is_classes else f"numeric {stage}"]
        if stage == "graph" and self.interpolates:
            usual = {"harmonic": _HARMONIC_ALONE}
        if self._features_seem_idle:
            usual = {kind: weight * _IF_IDLE ** (kind in _OF_FEATURES) for kind, weight in usual.items()}
        trust, importance = self.shift.trust_in_walks, self.shift.importance
        if not self._is_classes:  # a number held out is further from the others than usual, but still tells of them
            trust, importance = 1, np.maximum(importance, self.shift.supported, dtype=np.float32)
        if stage == "graph":
            weights = weighing.weigh(self.runs, terms, weighing.prior(stage, usual, [*terms]), trust * importance)
        else:
            prior = weighing.prior(stage, usual, [*terms], trust)
            weights = weighing.weigh(self.runs, terms, prior, np.maximum(importance, _LEAST_IMPORTANCE))
        # The stage before was fitted to the held-out labels too, so its optimism is carried on.
        runs, carried = self.runs, weights.weights.get("previous", weights.weights.get("graph", 0)) * self._optimism
        fitted = runs.at(runs.combined(terms, weights.weights), runs.nodes[runs.held], runs.held_out_in[runs.held])
        self._optimism = weights.left_out + carried - fitted
        return weights._replace(shrinkage=weights.shrinkage * runs.representative, left_out=weights.left_out + carried)

    def _goes_on(self, weights: Weights) -> bool:
        """Whether there are stages after `graph`."""
        runs = self.runs
        is_worthwhile = runs.representative == 1 and len(runs.held) >= _FEWEST_LABELS and runs.shape[0] <= _MOST_NODES
        return (
            bool(self.inputs.attributes)
            or not self._is_classes
            or (self._thorough and is_worthwhile and weights.shrinkage < 0.9)
        )

    def _diffusion_terms(self) -> Terms:
        return self.diffusion.terms | degree(self.runs) | {"shares": shares(self.runs)}

    def _harmonic_terms(self) -> Terms:
        return {} if self.harmonic is None else {"harmonic": linked(self.runs, self.harmonic, harmonic.FLOOR)}

    def _feature_terms(self, means: Array) -> Terms:
        jobs = dict(job for models in MODELS for job in models(self.runs, self.inputs))
        terms = dict(zip(jobs, in_parallel(lambda job: job(), jobs.values()), strict=True))
        return terms | {"shares": shares(self.runs), "graph": lift(self.runs, means, _GRAPH_FLOOR)}

    def _means(self, terms: Terms, weights: Weights, conclude: Conclusion) -> Array:
        scores = self.runs.combined(terms, weights.weights)
        return self.runs.evaluated(lambda rows: conclude(scores(rows), rows, weights.shrinkage))

    def _conclude(self, scores: Array, rows: Rows, shrinkage: float) -> Array:
        runs, means = self.runs, self.runs.family.mean(scores)
        if shrinkage:
            means += np.float32(shrinkage) * (normalise(runs.shares * (runs.offset(rows) == 0)) - means)
        return means

    def _conclude_graph(self, scores: Array, rows: Rows, shrinkage: float) -> Array:
        """Where no walk arrives, or no held-out label is like a node, the harmonic interpolation is what is known."""
        runs, means = self.runs, self._conclude(scores, rows, shrinkage)
        if self.harmonic is None or self.interpolates:
            return means
        allowed = (runs.offset(rows) == 0).astype(np.float32)
        near, remoteness = self.harmonic[rows] * allowed, self.diffusion.remoteness(rows)[..., None]
        near = normalise(near * np.sqrt(near.clip(0)) if self._is_classes else near)
        connected = np.einsum("nrc->nr", near)[..., None] > 0.5
        least = np.float32(max(_IF_REMOTE * self.is_remote, _IF_UNLIKE * (1 - runs.representative)))
        means += connected * np.maximum(remoteness, least) * (near - means)
        if self._is_classes:
            means += connected * np.float32(1 - _TRUST_IN_NEAREST) * remoteness * (normalise(allowed) - near)
        return means

    def _shift(self) -> Shift:
        """Nodes are compared by their degree, and by how much the labels' walks bring them."""
        runs = self.runs
        others, run = runs.sample[~np.isin(runs.sample, runs.nodes, kind="table")], runs.held_out_in[runs.held]
        others = others[:: 1 + len(others) // _COMPARED]
        nodes, run = np.append(runs.nodes[runs.held], others), np.append(run, np.resize(run, len(others)))
        masses, count = [self.diffusion.mass(band, nodes).clip(0) for band in _MASS_FLOORS], len(runs.held)
        own = [mass[np.arange(len(nodes)), run] for mass in masses]
        logs = [np.log(mass + floor) for mass, floor in zip(own, _MASS_FLOORS.values(), strict=True)]
        if self._is_classes:  # it shows where labels are lopsided
            logs.append(np.log(self.diffusion.balanced_mass(nodes)[np.arange(len(nodes)), run] + _MASS_FLOORS["near"]))
        rows, reached = np.column_stack([runs.structure.log_neighbours[nodes], *logs]), runs.reaches(nodes, run)
        shift, ratio = covariate_shift(rows[:count][reached[:count]], rows[count:][reached[count:]]), np.zeros(count)
        ratio[reached[:count]] = shift.ratio
        supported = support(np.sum(own, axis=0)[:count], np.sum(masses, axis=0)[count:, -1])
        return shift._replace(ratio=ratio, held_share=float(np.mean(runs.held_out_in == 0)), supported=supported)
