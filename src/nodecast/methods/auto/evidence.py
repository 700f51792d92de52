"""The evidence that one set of labels gives about every node: named features, with a value for each class and node."""

from collections.abc import Iterable, Mapping

import numpy as np

from nodecast.base.logit import softmax
from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.core.kernel import kernel
from nodecast.methods.auto.constants import Stage, recipe
from nodecast.methods.auto.features import Feature, Nodes, by_class, logarithm, mixture, quick_log, scaled
from nodecast.methods.auto.terrain import Terrain

BANDS = {"close": (2, 0.3), "middle": (6, 0.01), "wide": (18, 0.01)}  # the last step, and the floor under the logarithm
FLOORS = {"one": 0.07, "two": 0.002}  # under the polls' logarithms
LAST_FLOORS = {"one": 0.3, "two": 0.07, "four": 0.004}
ROUNDS = ("first", "later", "later", "later")
_SETTLING_STEPS = 12
_REMOTE = np.float32(1e-3)  # the share of an even spread of the labels below which diffusion has not reached a node
BALLAST = 50  # nodes' worth of belief in the classes' shares, so that a tiny graph is not forced to match them
_USUAL, _SPREAD = np.array([3.5, -1.3, 1.8]), np.array([1.5, 1.5, 0.9])  # of the situation's traits, across graphs


class Evidence:
    """Diffuses the labels when made. `reason` then refines it, in rounds of `consult` and `believe`.

    Unless `thorough`, the nearest label is looked for only if diffusion leaves some node untouched.
    """

    def __init__(self, terrain: Terrain, nodes: Ints, codes: Ints, thorough: bool) -> None:
        self.terrain = terrain
        self.features: dict[str, Feature] = {}
        self.relabel(nodes, codes)
        self.remoteness, unevenness = self._diffuse()
        traits = np.log([len(nodes) / terrain.n_classes, unevenness + 0.01, terrain.n_classes])
        self.situation = np.array([1, *((traits - _USUAL) / _SPREAD).clip(-2.5, 2.5)])
        """How many labels a class has, how slowly they diffuse, and how many classes there are; after a 1."""
        self.stages = recipe(self.situation)
        self.is_remote = bool((self.remoteness * self.reached).max() > 0.1)
        if thorough or self.is_remote:
            self.settled = terrain.settle(nodes, codes, _SETTLING_STEPS)
            self.features["settled"] = logarithm(self.settled, 0.02)
        self._beliefs, self._one, self._two, self._four = (terrain.empty() for _ in range(4))

    def relabel(self, nodes: Ints, codes: Ints) -> None:
        """Go on with these labels. What has diffused stays as it is."""
        terrain, classes = self.terrain, self.terrain.n_classes
        self.nodes, self.codes, self.counts = nodes, codes, np.bincount(codes, minlength=classes)
        self.code = np.full(terrain.n_nodes, -1, np.int32)
        self.code[nodes] = codes
        component = terrain.network.component
        self._present = np.zeros((classes, component.max() + 1), bool)
        self._present[codes, component[nodes]] = True
        self.reached = np.isin(component, component[nodes], kind="table").astype(np.float32)
        padded = self.counts + 1 + 10 / classes
        self.shares = (padded / padded.sum()).astype(np.float32)[:, None]
        self.features |= {"common": by_class(np.log(self.shares)), "size": self._trend(terrain.size)}
        self.features["company"] = self._trend(terrain.company)

    def allowed(self, at: Nodes) -> Bools:
        """For each class and node, whether the class was given in the node's component."""
        return self._present[:, self.terrain.network.component[at]]

    def table(self, names: Iterable[str], nodes: Ints) -> Array:
        """[feature, class, node]. A feature that was not needed is 0."""
        return np.stack([self.scores({name: 1}, nodes) for name in names])

    def scores(self, weights: Mapping[str, float], at: Nodes) -> Array:
        total = np.zeros((self.terrain.n_classes, len(self.code[at])), np.float32)
        for name, weight in weights.items():
            if name in self.features:
                self.features[name](total, weight, at)
        return total

    def believe(self, stage: Stage) -> None:
        """Turn the features, weighted as `stage` says, into a belief about each node."""

        def update(block: slice) -> Array:
            self._beliefs[:, block] = beliefs = softmax(self.scores(stage, block))
            return np.einsum("cn,n->c", beliefs, self.reached[block])

        believed = np.sum(self.terrain.blocks(update), axis=0)[:, None] + BALLAST * self.shares
        excess = np.log((believed / believed.sum() + np.float32(1e-4)) / self.shares)
        self.features["excess"] = by_class(excess)

    def consult(self, stage: Stage, last: bool = False) -> None:
        """Make features of the beliefs one and two edges away. The `last` time, also four."""
        terrain = self.terrain
        one = terrain.poll(self._beliefs, self.code, self._voice(stage["hubs_1"], stage["labels_1"]), self._one)
        voice = self._voice(stage["hubs_2"], stage["labels_2"])
        two = terrain.poll(one, self.code, voice, self._two)
        self.affinity = affinity = self._affinity(one)
        strength = np.exp(np.float32(stage["crowd"]) * terrain.log_neighbours)
        self.features["affinity"] = mixture(affinity, one, strength)
        polls = {"one": one, "two": two}
        if last:
            three = terrain.poll(two, self.code, voice, self._four)
            polls["four"] = terrain.poll(three, self.code, voice, three)
        self.features |= {
            name: logarithm(polls[name], floor) for name, floor in (LAST_FLOORS if last else FLOORS).items()
        }

    def reason(self) -> None:
        """Run the rounds, after which there is every feature."""
        self.believe(self.stages["start"])
        for name in ROUNDS:
            self.consult(self.stages[name])
            self.believe(self.stages[name])
        self.consult(self.stages["last"], last=True)

    def _diffuse(self) -> tuple[Array, float]:
        """Add the bands. Gives how nearly all of them miss each node, and the variance of the widest."""
        terrain, degree = self.terrain, np.exp(self.terrain.log_degree)
        # So scaled, each class's evidence tends to 1 everywhere.
        values = np.sum(degree * self.reached) / (degree[self.nodes] * self.counts[self.codes])
        ends = [end for end, _ in BANDS.values()]
        totals, strength = terrain.diffuse(self.nodes, self.codes, values, ends), np.zeros(terrain.n_nodes, np.float32)
        for (name, (_, floor)), steps, total in zip(BANDS.items(), np.diff([0, *ends]), totals, strict=True):
            self.features[name], variance = self._band(total, int(steps), floor, strength)
        return _REMOTE / (_REMOTE + strength), variance

    def _band(self, total: Array, steps: int, floor: float, strength: Array) -> tuple[Feature, float]:
        """Logarithms, relative to the node's mean and partly to their variance. `strength` gains the plain mean."""
        terrain = self.terrain

        def centre(block: slice) -> float:
            means = np.zeros((2, block.stop - block.start), np.float32)
            squares = _centre_logs(total, np.float32(floor * steps), block.start, means)
            strength[block] += means[0] / steps
            return squares

        variance = sum(terrain.blocks(centre)) / float(self.reached.sum() * terrain.n_classes) + 1e-6
        return scaled(total, variance**-0.3), variance

    def _trend(self, trait: Array) -> Feature:
        """How far a node's trait leans the way that each class's labelled nodes do."""
        values = trait[self.nodes] - trait[self.nodes].mean()
        slope = (np.bincount(self.codes, values, len(self.counts)) / (self.counts + 20)).astype(np.float32)[:, None]
        return mixture(slope, np.ones((1, len(trait)), np.float32), trait)

    def _voice(self, hubs: float, labels: float) -> Array:
        voice = np.exp(np.float32(hubs) * self.terrain.log_neighbours)
        voice[self.nodes] *= np.float32(np.exp(labels))
        return voice

    def _affinity(self, around: Array) -> Array:
        """The log of how much likelier than usual a neighbour of each class (column) is, given the node's (row)."""
        table = np.full((len(around), len(around)), 1e-4)
        _sum_by_class(around, self.nodes, self.codes, table)
        usual = table.sum(axis=0) / table.sum()
        return np.log((table + 2 * usual) / (table.sum(axis=1, keepdims=True) + 2) / usual).astype(np.float32)


@kernel(allocates=False, fastmath=True)
def _centre_logs(values: Array, floor: np.float32, start: int, means: Array) -> float:
    """From `start` on, take the logarithms of as many columns as `means` has, less their means. Sums their squares.

    `means` gains each column's mean before and after the logarithm.
    """
    plain, logs, share, squares = means[0], means[1], np.float32(1 / len(values)), 0.0
    for code in range(len(values)):
        row = values[code, start:]
        for node in range(len(plain)):
            plain[node] += share * row[node]
            row[node] = quick_log(row[node] + floor)
            logs[node] += share * row[node]
    for code in range(len(values)):
        row, total = values[code, start:], np.float32(0)
        for node in range(len(plain)):
            row[node] -= logs[node]
            total += row[node] * row[node]
        squares += float(total)
    return squares


@kernel(allocates=False)
def _sum_by_class(values: Array, nodes: Ints, codes: Ints, table: Floats) -> None:
    for column in range(len(values)):
        for label in range(len(nodes)):
            table[codes[label], column] += values[column, nodes[label]]
