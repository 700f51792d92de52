"""The evidence about one set, and how its own members say it should be weighed.

Each array has a row for each fold, made without that fold's members, and a last row made from all of them. One
that does not depend on the members has a single row.
"""

import json
from importlib.resources import files

import numpy as np

from nodecast.base.logit import Examples, Prior, fit_logit
from nodecast.core.arrays import Array, Ints
from nodecast.core.threads import over_range
from nodecast.methods.auto.terrain import Terrain

FOLDS = 3
ROWS = FOLDS + 1
BANDS = {"step_1": 1, "step_2": 2, "steps_3_4": 4, "steps_5_8": 8}  # the last step of each
POLLS = ("belief_1", "belief_2")
FILE = files(__package__).joinpath("constants.json")
PRIORS = {
    stage: (tuple(stored["mean"]), Prior(np.array([*stored["mean"].values()]), np.array(stored["covariance"])))
    for stage, stored in json.loads(FILE.read_text(encoding="utf-8")).items()
}
"""For the stages "first" and "final": the features, and how their weights vary from set to set."""

RIVALS = 16  # the nodes among which each member must stand out
_FEWEST_CONTESTS, _MOST_CONTESTS = 60, 600
_COUNTED = ("step_1", "step_2")  # bands that also come as sums over the neighbours, which favour hubs
_FLOOR, _COUNT_FLOOR = 0.1, 0.5  # under the logarithms, as shares of a typical value
_NEGLIGIBLE = 1e-3  # of the floor
_HUB_POWER = 0.25  # of the degree: a member speaks less by it, and the plain walk ranks a node higher
_FADING = 0.7  # of the plain walk, at each step
_WALK_WEIGHT = 0.1  # it orders the nodes at which every other feature is near its floor
_OPPOSITION, _OPPOSITION_VARIANCE = -0.2, 0.05  # the prior on the weight of the known negatives' own score
_OPPOSITION_RANGE = 8  # to be still farther from the negatives is no merit


class SetEvidence:
    def __init__(self, terrain: Terrain, members: Ints, negatives: Ints, seed: int) -> None:
        self.terrain, self.negatives, self._rng = terrain, negatives, np.random.default_rng(seed)
        self.members = members = self._rng.permutation(np.sort(members))
        self._sends = np.arange(len(members)) % FOLDS != np.arange(ROWS)[:, None]
        component = terrain.network.component
        sizes = np.bincount(component).astype(np.float32)
        counts = np.bincount(component[members], minlength=len(sizes))
        self.is_candidate = (counts > 0)[component]
        self.is_candidate[members] = self.is_candidate[negatives] = False
        self.candidates = np.flatnonzero(self.is_candidate)
        self._held = np.flatnonzero(counts[component[members]] > 1)[: _MOST_CONTESTS * bool(len(self.candidates))]
        self._degree = np.exp(terrain.log_degree)
        # Evidence piles up on an island that holds a member, which must not set the floors for the mainland.
        self._importance = self.is_candidate * (sizes / sizes.max())[component]
        self._walk = np.full(terrain.n_nodes, 1e-30, np.float32)
        self.features = {"degree": terrain.log_degree[None], "company": terrain.company[None]}

    def sources(self) -> tuple[Array, Ints, Array]:
        """The rows, nodes and values from which to diffuse."""
        rows, sent = np.nonzero(self._sends)
        nodes = self.members[sent]
        return rows, nodes, self._degree[nodes] ** -_HUB_POWER * len(self.members) / self._sends.sum(axis=1)[rows]

    def observe(self, name: str, values: Array) -> None:
        """Make features of a band or a poll, in place."""
        if name in BANDS:
            self._walk += np.float32(_FADING ** BANDS[name]) * values[-1]
        if name in _COUNTED:
            self._add(f"{name}_sum", values * self._degree, _COUNT_FLOOR, self._importance)
        floor = self._add(name, values, _FLOOR, self._importance * self._degree)
        if name == [*BANDS][-1]:
            self.is_remote = self.is_candidate & (self._walk < floor * _NEGLIGIBLE * _FADING ** BANDS[name])
            """Whether a candidate is too far from every member for diffusion to say anything of it."""
            self._teaches = bool((values[self._held % FOLDS, self.members[self._held]] >= np.log(2 * floor)).any())

    def beliefs(self) -> Array:
        """That each node is a member: one half where it scores as the held-out members typically do."""
        if not self._teaches:
            return np.zeros((ROWS, self.terrain.n_nodes), np.float32)
        scores = self._scores(self._weights(*PRIORS["first"]), ROWS)
        scores -= np.median(scores[self._held % FOLDS, self.members[self._held]])
        np.exp(np.negative(scores, out=scores).clip(-30, 30, out=scores), out=scores)
        np.reciprocal(np.add(scores, 1, out=scores), out=scores)
        rows, sent = np.nonzero(self._sends)
        scores[rows, self.members[sent]], scores[:, self.negatives] = 1, 0
        return scores

    def conclude(self, opposition: Array | None = None) -> Array:
        """Each node's log odds, up to a constant. `opposition` is the same for the set of the known negatives.

        Where no member is near another there is nothing to learn from, and a plain walk does better than the prior.
        """
        if opposition is not None:
            opposition = np.maximum(opposition, opposition.max() - _OPPOSITION_RANGE)
        walk = np.log(self._walk) + np.float32(_HUB_POWER) * self.terrain.log_degree
        if not self._teaches:
            return walk + (0 if opposition is None else np.float32(_OPPOSITION) * opposition)
        names, prior = PRIORS["final"]
        if opposition is not None:
            self.features["opposition"] = opposition[None]
            covariance = np.pad(prior.covariance, (0, 1))
            covariance[-1, -1] = _OPPOSITION_VARIANCE
            names, prior = (*names, "opposition"), Prior(np.append(prior.mean, _OPPOSITION), covariance)
        return self._scores(self._weights(names, prior), 1)[0] + np.float32(_WALK_WEIGHT) * walk

    def contests(self, names: tuple[str, ...], rows: Array, winners: Array, pool: Array) -> Examples:
        """Each of `winners` against rivals drawn from `pool`, as its row sees them."""
        nodes = np.vstack([winners, pool[self._rng.integers(len(pool), size=(RIVALS, len(winners)))]])
        cells = rows * self.terrain.n_nodes + nodes
        table = np.stack([self.features[name].take(cells if len(self.features[name]) > 1 else nodes) for name in names])
        return Examples(table, np.ones(nodes.shape, bool), np.zeros(len(winners), np.int32))

    def _add(self, name: str, values: Array, share: float, importance: Array) -> np.float32:
        def moments(start: int, stop: int) -> tuple[float, float]:
            mass = values[-1, start:stop] * importance[start:stop]
            return float(np.einsum("n,n", mass, values[-1, start:stop])), float(mass.sum())

        def logarithm(start: int, stop: int) -> None:
            part = values[:, start:stop]
            np.log(np.add(part, floor, out=part), out=part)

        squares, mass = map(sum, zip(*over_range(moments, self.terrain.n_nodes), strict=True))
        floor = np.float32(share * squares / max(mass, 1e-30) + 1e-30)
        over_range(logarithm, self.terrain.n_nodes, ROWS)
        self.features[name] = values
        return floor

    def _weights(self, names: tuple[str, ...], prior: Prior) -> dict[str, float]:
        """Those under which the held-out members stand out. Some rivals are members too, which only weakens them."""
        repeats = max(1, _FEWEST_CONTESTS // len(self._held))  # with other rivals; a member still counts once
        held = np.tile(self._held, repeats)
        examples = self.contests(names, held % FOLDS, self.members[held], self.candidates)
        weights = fit_logit(examples, Prior(prior.mean, prior.covariance / repeats))
        return dict(zip(names, weights.tolist(), strict=True))

    def _scores(self, weights: dict[str, float], rows: int) -> Array:
        """Those of the last `rows` rows."""
        total = np.zeros((rows, self.terrain.n_nodes), np.float32)

        def add(block: slice) -> None:
            for name, weight in weights.items():
                total[:, block] += np.float32(weight) * self.features[name][-rows:, block]

        over_range(lambda start, stop: add(slice(start, stop)), self.terrain.n_nodes, rows)
        return total
