"""Proximity to the labels of a single class, which has no other to be compared with: short walks, and degrees."""

from collections.abc import Sequence

import numpy as np

from nodecast.core.arrays import Array
from nodecast.diffusion.spmm import padded_zeros
from nodecast.methods.auto.rows import add
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.terms import Outer, Term, Terms, per_node, stored

BANDS = {"step 1": 1, "step 2": 2, "steps 3 to 4": 4, "steps 5 to 8": 8}  # the last step of each
HUB_POWER = np.float32(0.25)  # of the degree: a label sends less by it, and the plain walk ranks a node higher
FADING = 0.7  # of the plain walk, at each step

_SUMMED = ("step 1", "step 2")  # bands that also come as sums over the neighbours, which favour hubs
_FLOOR, _SUM_FLOOR = 0.1, 0.5  # under the logarithms, as shares of a typical value
_NEGLIGIBLE = 1e-3  # of the last band's floor


def diffuse(sets: Sequence[Runs]) -> list[list[Array]]:
    """Each set's sum of the steps of each band. The sets have one column, and share the passes over the edges."""
    structure, (n, n_runs, _) = sets[0].structure, sets[0].shape
    columns = [slice(at * n_runs, (at + 1) * n_runs) for at in range(len(sets))]
    values, spare = (padded_zeros(n, len(sets) * n_runs, np.float32) for _ in range(2))
    for runs, own in zip(sets, columns, strict=True):
        sent = runs.given * len(runs.nodes) / np.maximum(runs.counts, 1)
        values[runs.nodes, own] = sent[..., 0] * structure.degree[runs.nodes, None] ** -HUB_POWER
    totals = []
    for step in range(max(BANDS.values())):
        structure.operator.average(values, spare)
        values, spare = spare, values
        if step == 0 or step in BANDS.values():
            totals.append(padded_zeros(n, values.shape[1], np.float32))
        add(totals[-1], values)
    return [[np.ascontiguousarray(total[:, own])[..., None] for total in totals] for own in columns]


class Proximity:
    """`bands` are from `diffuse`, and are overwritten. Typical values are those of the nodes of some `importance`."""

    def __init__(self, runs: Runs, bands: Sequence[Array], importance: Array) -> None:
        structure = runs.structure
        self._runs, self._importance = runs, importance * structure.degree
        ones = np.ones(runs.shape[1:], np.float32)
        self.terms: Terms = {
            "degree": Outer(ones, structure.log_degree),
            "neighbour degree": Outer(ones, structure.neighbour_degree),
        }
        self.walk = runs.zeros()
        for (name, last), total in zip(BANDS.items(), bands, strict=True):
            self._fade(total, np.float32(FADING**last))
            floor = self._floor(total)
            if name in _SUMMED:
                sums = runs.evaluated(lambda rows, total=total: total[rows] * per_node(structure.degree[rows]))  # type: ignore[misc]
                self.terms[f"sum of {name}"] = self._logarithm(sums, _SUM_FLOOR * _typical(sums, importance))
            self.terms[name] = self._logarithm(total, floor)
        held = runs.at(self.terms[name], runs.nodes[runs.held], runs.held_out_in[runs.held])
        self.is_clustered = bool((held >= np.log(2 * floor)).any())
        """Whether any held-out label is near the others."""
        self.is_remote = self.walk[:, -1, 0] < floor * _NEGLIGIBLE * FADING**last
        """Whether a node is too far from every label for diffusion to say anything of it."""

    def around(self, beliefs: Array) -> Terms:
        """The mean belief one and two edges away."""
        one = self._runs.average(beliefs, self._runs.empty())
        means = {"one hop": one, "two hops": self._runs.average(one, beliefs)}
        return {name: self._logarithm(values, self._floor(values)) for name, values in means.items()}

    def _fade(self, total: Array, factor: np.float32) -> None:
        self._runs.blocks(lambda rows: np.add(self.walk[rows], factor * total[rows], out=self.walk[rows]))

    def _floor(self, values: Array) -> float:
        return _FLOOR * _typical(values, self._importance)

    def _logarithm(self, values: Array, floor: float) -> Term:
        return stored(self._runs.evaluated(lambda rows: self._runs.family.link(values[rows], floor), values))


def _typical(values: Array, importance: Array) -> float:
    """The last run's mean, weighted by its own values, so that the nodes that no walk reaches do not count."""
    mass = values[:, -1, 0] * importance
    return float(np.einsum("n,n", mass, values[:, -1, 0])) / max(float(mass.sum()), 1e-30) + 1e-29
