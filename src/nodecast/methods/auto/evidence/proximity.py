"""Proximity to the labels of a single class, which has no other to be compared with: short walks, and degrees."""

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto.runs import Runs, Term, Terms, per_node

BANDS = {"step 1": 1, "step 2": 2, "steps 3 to 4": 4, "steps 5 to 8": 8}  # the last step of each
HUB_POWER = np.float32(0.25)  # of the degree: a label sends less by it, and the plain walk ranks a node higher
FADING = 0.7  # of the plain walk, at each step

_SUMMED = ("step 1", "step 2")  # bands that also come as sums over the neighbours, which favour hubs
_FLOOR, _SUM_FLOOR = 0.1, 0.5  # under the logarithms, as shares of a typical value
_NEGLIGIBLE = 1e-3  # of the last band's floor


class Proximity:
    """`runs` has one column. Typical values are those of the nodes that have some `importance`."""

    def __init__(self, runs: Runs, importance: Array) -> None:
        structure = runs.structure
        self._runs, self._importance = runs, importance * structure.degree
        self.terms: Terms = {
            "degree": lambda rows: per_node(structure.log_degree[rows]),
            "neighbour degree": lambda rows: per_node(structure.neighbour_degree[rows]),
        }
        values, self.walk, done = runs.zeros(), runs.zeros(), 0
        sent = runs.given * len(runs.nodes) / np.maximum(runs.counts, 1)
        values[runs.nodes] = sent * per_node(structure.degree[runs.nodes] ** -HUB_POWER)
        for name, last in BANDS.items():
            total, values = self._band(values, last - done)
            self._fade(total, np.float32(FADING**last))
            floor, done = self._floor(total), last
            if name in _SUMMED:
                sums = runs.evaluated(lambda rows, total=total: total[rows] * per_node(structure.degree[rows]))  # type: ignore[misc]
                self.terms[f"sum of {name}"] = self._logarithm(sums, _SUM_FLOOR * _typical(sums, importance))
            self.terms[name] = self._logarithm(total, floor)
        held = runs.at(self.terms[name], runs.nodes[runs.held], runs.held_out_in[runs.held])
        self.is_clustered = bool((held >= np.log(2 * floor)).any())
        """Whether any held-out label is near the others."""
        self.is_remote = self.walk[:, -1, 0] < floor * _NEGLIGIBLE * FADING**done
        """Whether a node is too far from every label for diffusion to say anything of it."""

    def around(self, beliefs: Array) -> Terms:
        """The mean belief one and two edges away."""
        one = self._runs.average(beliefs, self._runs.zeros())
        means = {"one hop": one, "two hops": self._runs.average(one, beliefs)}
        return {name: self._logarithm(values, self._floor(values)) for name, values in means.items()}

    def _band(self, values: Array, steps: int) -> tuple[Array, Array]:
        """The sum of some further steps, and the last of them."""
        runs, total, spare = self._runs, self._runs.zeros(), self._runs.zeros()
        for _ in range(steps):
            values, spare = runs.average(values, spare), values
            runs.blocks(lambda rows, values=values: np.add(total[rows], values[rows], out=total[rows]))  # type: ignore[misc]
        return total, values

    def _fade(self, total: Array, factor: np.float32) -> None:
        self._runs.blocks(lambda rows: np.add(self.walk[rows], factor * total[rows], out=self.walk[rows]))

    def _floor(self, values: Array) -> float:
        return _FLOOR * _typical(values, self._importance)

    def _logarithm(self, values: Array, floor: float) -> Term:
        return self._runs.evaluated(lambda rows: self._runs.family.link(values[rows], floor), values).__getitem__


def _typical(values: Array, importance: Array) -> float:
    """The last run's mean, weighted by its own values, so that the nodes that no walk reaches do not count."""
    mass = values[:, -1, 0] * importance
    return float(np.einsum("n,n", mass, values[:, -1, 0])) / max(float(mass.sum()), 1e-30) + 1e-29
