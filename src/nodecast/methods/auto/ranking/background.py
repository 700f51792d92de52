"""The later stages of ranking: `auto` itself, with the members as one class and a sample of all nodes as the other.

This is presence-background learning (Ward et al. 2009). Known negatives take the place of sampled nodes.
"""

from collections.abc import Callable

import numpy as np

from nodecast.core.arrays import Array, Ints
from nodecast.methods.auto import weighing
from nodecast.methods.auto.batch import CONSTANTS
from nodecast.methods.auto.evidence.shares import shares
from nodecast.methods.auto.glm import Categorical
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.model import Model
from nodecast.methods.auto.ranking.presence import Folds
from nodecast.methods.auto.runs import Runs, Terms

_FOR_EACH_MEMBER, _FEWEST, _MOST = 10, 300, 3000  # negatives and sampled nodes together
_LARGEST_SHARE = 0.25  # of the candidates
_SIDES = np.array([-0.5, 0.5], np.float32)


def sample(candidates: Array, n_members: int, n_negatives: int, rng: np.random.Generator) -> Ints:
    wanted = int(np.clip(_FOR_EACH_MEMBER * n_members, _FEWEST, _MOST)) - n_negatives
    return rng.choice(candidates, min(max(wanted, 0), int(np.ceil(_LARGEST_SHARE * len(candidates)))), replace=False)


class Background(Model):
    """`presence` is the log odds [node, run, 1] from the plain graph. Each of `others` is held out in some run."""

    harmonic = None  # it would take the sampled nodes for true negatives

    def __init__(self, inputs: Inputs, members: Folds, others: Folds, presence: Array) -> None:
        nodes, held_out_in = map(np.concatenate, zip(members, others, strict=True))
        targets = np.repeat([[0, 1], [1, 0]], [len(members.nodes), len(others.nodes)], axis=0)
        n, n_runs, _ = presence.shape
        runs = Runs(inputs.structure, Categorical(), nodes, targets, held_out_in, n_runs, np.zeros(n, np.int32))
        super().__init__(inputs, runs, CONSTANTS, False)
        self._presence = presence - np.quantile(presence[nodes, held_out_in], targets[:, 0].mean()).astype(np.float32)

    def log_odds(self) -> Array:
        """A sampled node is scored by the run that did not see it."""
        means, held_out = self.run()
        means[self.runs.nodes[self.runs.held]] = held_out
        return np.diff(np.log(means[:, :2] + np.float32(1e-30)))[:, 0]

    def graph_terms(self) -> Callable[[], Terms]:
        sides = np.pad(_SIDES, (0, self.runs.shape[2] - 2))
        return lambda: {"presence": lambda rows: self._presence[rows] * sides, "shares": shares(self.runs)}

    def weigh(self, stage: str, terms: Terms) -> weighing.Weights:
        """A kind of evidence that has no usual weight for ranking yet has that for classes."""
        usual = {**self.constants[stage], **self.constants[f"rank {stage}"]}
        return weighing.weigh(self.runs, terms, weighing.prior(stage, usual, [*terms]), self.shift.importance)
