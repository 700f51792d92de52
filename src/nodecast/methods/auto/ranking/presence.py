"""The first stages of ranking, on the plain graph: evidence under which held-out members stand out from other nodes.

No label says who is not a member. So each held-out member is an example whose classes are itself and some nodes
drawn at random (negative sampling). A few of those are members too, which only weakens the weights.
"""

from typing import NamedTuple

import numpy as np

from nodecast.base.folds import fold_numbers
from nodecast.core.arrays import Array, Bools, Ints
from nodecast.methods.auto import glm, weighing
from nodecast.methods.auto.batch import CONSTANTS
from nodecast.methods.auto.evidence.proximity import HUB_POWER, Proximity, diffuse
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.structure import Structure
from nodecast.methods.auto.terms import Rows, Terms, stored

FOLDS = 3

_SAMPLED = 32  # random nodes for each example
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 30, 600
_WALK_WEIGHT = 0.2  # it orders the nodes at which every other term is near its floor
_NEGATIVE_RANGE = 1e-3  # of the negatives' walk, below its highest: to be still farther from them is no merit


class Folds(NamedTuple):
    """Nodes, and the run in which each is held out, or -1."""

    nodes: Ints
    held_out_in: Ints

    @classmethod
    def of(cls, nodes: Ints, n_held: int, rng: np.random.Generator) -> "Folds":
        """The first `n_held` folds are held out."""
        fold = fold_numbers(np.zeros(len(nodes), np.int32), FOLDS, rng)
        return cls(np.sort(nodes), np.where(fold < n_held, fold, -1))

    def runs(self, structure: Structure, n_runs: int) -> Runs:
        """With these nodes as the only class."""
        targets, everywhere = np.ones((len(self.nodes), 1)), np.zeros(structure.n_nodes, np.int32)
        return Runs(structure, glm.Categorical(), self.nodes, targets, self.held_out_in, n_runs, everywhere)


class Presence:
    """`runs` has the members, and `bands` their diffusion. `candidates` marks the nodes to be ranked."""

    def __init__(self, runs: Runs, bands: list[Array], negatives: Folds, candidates: Bools, seed: int) -> None:
        structure, n_runs = runs.structure, runs.shape[1]
        self._rng, self._pool = np.random.default_rng(seed), np.flatnonzero(candidates)
        component = structure.operator.component
        sizes = np.bincount(component).astype(np.float32)
        # Evidence piles up on an island that holds a member, which must not set the floors for the mainland.
        importance = candidates * (sizes / sizes.max())[component] if len(sizes) > 1 else candidates
        self.runs, self._negatives = runs, negatives
        self.proximity, self._against = Proximity(runs, bands, importance), Terms()
        if len(negatives.nodes):
            others = negatives.runs(structure, n_runs)
            walk = Proximity(others, diffuse([others])[0], importance).walk
            floor = _NEGATIVE_RANGE * float(walk[candidates, -1].max(initial=0)) + 1e-30
            self._against["negatives"] = stored(runs.family.link(walk, floor))
        shared = np.bincount(component[runs.nodes])[component[runs.nodes[runs.held]]] > 1
        self._held = self._rng.permutation(runs.held[shared])[:_MOST_EXAMPLES]
        self._learns = self.proximity.is_clustered and len(self._held) > 0 and len(self._pool) > 0
        self.weights, self.merit = self.weigh("diffusion", self.proximity.terms) if self._learns else ({}, -np.inf)

    def log_odds(self) -> Array:
        """[node, run, 1], up to a constant. If no member is near another, a plain walk does better than the prior."""
        runs, terms = self.runs, self._against
        if self._learns:
            terms = terms | self.proximity.terms | self.proximity.around(self._beliefs())
            weights = self.weigh("neighbours", terms)[0] | {"walk": _WALK_WEIGHT}
        else:
            weights = {"walk": 1.0, "negatives": CONSTANTS["rank neighbours"]["negatives"]}
        terms = self.proximity.terms | terms | {"walk": self._walk}
        weights["degree"] = weights.get("degree", 0) + weights["walk"] * float(HUB_POWER)
        return runs.evaluated(runs.combined(terms, weights, False))

    def weigh(self, stage: str, terms: Terms) -> tuple[dict[str, float], float]:
        """The weights, and their log Bayes factor against chance on the held-out members."""
        repeats = max(1, _FEWEST_EXAMPLES // len(self._held))  # with other samples; a member still counts once
        held = np.tile(self._held, repeats)
        examples = self.examples(terms, self.runs.nodes[held], self.runs.held_out_in[held], self._pool, 1 / repeats)
        posterior = glm.fit(self.runs.family, examples, weighing.prior(stage, CONSTANTS[f"rank {stage}"], [*terms]))
        chance = -len(self._held) * float(np.log(1 + _SAMPLED))
        return dict(zip(terms, posterior.weights.tolist(), strict=True)), posterior.log_marginal - chance

    def examples(self, terms: Terms, members: Ints, run: Ints, pool: Array, importance: float) -> glm.Examples:
        """Each of `members`, in its run, with nodes sampled from `pool`."""
        nodes = np.column_stack([members, pool[self._rng.integers(len(pool), size=(len(members), _SAMPLED))]])
        flat, runs = nodes.ravel(), np.repeat(run, 1 + _SAMPLED)
        table = np.hstack([self.runs.at(term, flat, runs) for term in terms.values()]).reshape(*nodes.shape, -1)
        offset, targets = np.zeros((2, *nodes.shape), np.float32)
        targets[:, 0] = 1
        return glm.Examples(table, offset, targets, np.full(len(members), importance, np.float32))

    def _walk(self, rows: Rows) -> Array:
        return self.runs.family.link(self.proximity.walk[rows], 1e-30)

    def _beliefs(self) -> Array:
        """That each node is a member: one half where it scores as the held-out members typically do."""
        runs, scores = self.runs, self.runs.combined(self.proximity.terms, self.weights, False)
        middle = np.median(runs.at(scores, runs.nodes[self._held], runs.held_out_in[self._held]))
        beliefs = runs.clamp(runs.evaluated(lambda rows: 1 / (1 + np.exp((middle - scores(rows)).clip(-30, 30)))))
        nodes, held_out_in = self._negatives
        beliefs[nodes, :, 0] *= held_out_in[:, None] == np.arange(runs.shape[1])
        return beliefs
