"""The later stages of ranking: `auto` itself, with the members as one class and a background as the other.

The background is the known negatives, and a sample of the nodes that the plain graph shows to be unlike the members:
the "reliable negatives" of positive-unlabelled learning.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto import weighing
from nodecast.methods.auto.batch import CONSTANTS
from nodecast.methods.auto.evidence.shares import shares
from nodecast.methods.auto.glm import Categorical
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.ranking.presence import Folds
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.stages import Stages
from nodecast.methods.auto.structure import MOST_NODES
from nodecast.methods.auto.terms import Terms

_FOR_EACH_MEMBER, _FEWEST, _MOST = 10, 300, 3000  # sampled nodes, before those like the members are dropped
_LARGEST_SHARE = 0.25  # of the candidates
_TRUSTED = (0.1, 0.25)  # shares of the sample above the median member, between which trust falls. Chance is a half
_CONVINCING = (0, 4)  # log Bayes factors of the plain graph against chance, between which trust rises
_IMPORTANCE = 0.3  # of a held-out label where nodes were dropped, since the others are then no random sample
_PLAIN_WEIGHT = 0.25  # of the plain log odds beside the model's, which level off at both ends
_SIDES = np.array([-0.5, 0.5], np.float32)


class Background(NamedTuple):
    sample: Folds  # each is held out in some run
    trust: float  # how well the plain graph tells members from other nodes, from 0 to 1

    @classmethod
    def of(
        cls, candidates: Array, members: Folds, plain: Array, merit: float, rng: np.random.Generator
    ) -> "Background":
        """As far as `plain` is trusted, nodes that it puts above the median held-out member are dropped."""
        wanted = np.clip(_FOR_EACH_MEMBER * len(members.nodes), _FEWEST, _MOST)
        nodes = rng.choice(candidates, min(wanted, int(np.ceil(_LARGEST_SHARE * len(candidates)))), replace=False)
        sample = Folds.of(nodes, plain.shape[1] - 1, rng)
        above = plain[..., 0][sample] >= np.median(plain[members])
        trust = float(np.interp(above.mean(), _TRUSTED, (1, 0)) * np.interp(merit, _CONVINCING, (0, 1)))
        kept = rng.random(len(nodes)) >= trust * above
        return cls(Folds(sample.nodes[kept], sample.held_out_in[kept]), trust)

    def log_odds(self, probabilities: Array, plain: Array) -> Array:
        logs = np.log(probabilities[:, :2] + np.float32(1e-9))
        return logs[:, 1] - logs[:, 0] + np.float32(_PLAIN_WEIGHT * self.trust) * plain[:, -1, 0]


class Contrast(Stages):
    """`plain` is the log odds [node, run, 1] from the plain graph."""

    def __init__(self, inputs: Inputs, members: Folds, negatives: Folds, background: Background, plain: Array) -> None:
        nodes, held_out_in = map(np.concatenate, zip(members, negatives, background.sample, strict=True))
        is_member = np.arange(len(nodes)) < len(members.nodes)
        targets, (n, n_runs, _) = np.column_stack([~is_member, is_member]), plain.shape
        runs = Runs(inputs.structure, Categorical(), nodes, targets, held_out_in, n_runs, np.zeros(n, np.int32))
        super().__init__(inputs, runs, n <= MOST_NODES)
        self._importance = np.full(len(runs.held), _IMPORTANCE**background.trust, np.float32)
        self._presence = plain - np.float32(np.quantile(plain[nodes, held_out_in], 1 - is_member.mean()))

    def probabilities(self) -> Array:
        """A sampled node has those of the run that did not see it."""
        means, held_out = self.run()
        means[self.runs.nodes[self.runs.held]] = held_out
        return means

    def graph_terms(self) -> Callable[[], Terms]:
        sides = np.pad(_SIDES, (0, self.runs.shape[2] - 2))
        return lambda: {"presence": lambda rows: self._presence[rows] * sides, "shares": shares(self.runs)}

    def weigh(self, stage: str, terms: Terms) -> weighing.Weights:
        """A kind of evidence that has no usual weight for ranking yet has that for classes."""
        usual = weighing.prior(stage, {**CONSTANTS[stage], **CONSTANTS[f"rank {stage}"]}, [*terms])
        weights = weighing.weigh(self.runs, terms, usual, self._importance)
        return weights if stage == "graph" else weights._replace(shrinkage=0.0)  # it would only blur the final order
