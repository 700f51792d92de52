"""The first stage of `auto`: which evidence along the plain graph is worth gathering, and what to say without any."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nodecast.core.arrays import Array
from nodecast.methods.auto import weighing
from nodecast.methods.auto.evidence import harmonic
from nodecast.methods.auto.evidence.degree import degree
from nodecast.methods.auto.evidence.diffusion import Diffusion
from nodecast.methods.auto.evidence.neighbours import linked
from nodecast.methods.auto.evidence.propagation import Constants, Propagation
from nodecast.methods.auto.evidence.shares import shares
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.rows import normalise
from nodecast.methods.auto.runs import Runs, thinned
from nodecast.methods.auto.shift import Shift, covariate_shift, support
from nodecast.methods.auto.terms import Rows, Terms

_FEWEST_TO_INTERPOLATE = 80  # labels; fewer say too little of the graph's shape
_COMPARED = 2000  # unlabelled nodes with which the held-out labels are compared
_MASS_FLOORS = {"near": 0.1, "middle": 0.02, "far": 0.01}  # under the logarithms by which they are compared
_FEW = 1000  # one node in so many may be faintly reached without the harmonic interpolation
_DOUBT = 0.1  # the probability that the walks say nothing, up to which they count as informative
_GAP = 2.5, 4  # times the median number of nodes to which a label is the nearest
_TRUST_IN_NEAREST = 0.8
# The harmonic interpolation's least part in every answer: if walks miss some nodes, and if labels are no random sample.
_IF_REMOTE, _IF_UNLIKE = 0.25, 0.6


class GraphStage:
    """Diffuses the labels when made, which shows whether the held-out ones are like the other nodes.

    Unless `thorough`, walks are short, and the harmonic interpolation is made only if they miss some node.
    """

    def __init__(self, inputs: Inputs, runs: Runs, thorough: bool) -> None:
        self._adjacency, self._runs, self._thorough = inputs.adjacency, runs, thorough
        self._harmonic: Array | None = None
        self._in_gap: Array  # [node, run], on a map
        self.diffusion = Diffusion(runs, thorough)
        self.shift = self._shift()
        runs.representative = self.shift.representative
        component = inputs.structure.operator.component
        connected = runs.sample[np.isin(component[runs.sample], component[runs.nodes], kind="table")]
        remoteness = self.diffusion.remoteness(connected)[:, -1]
        self.is_remote = bool((remoteness > 0.9).any() or np.count_nonzero(remoteness > 0.1) > len(connected) // _FEW)

    @cached_property
    def is_informative(self) -> bool:
        """Whether the held-out labels leave little doubt that the walks say something."""
        return self._weigh({"far": self.diffusion.terms["far"], "shares": shares(self._runs)}).shrinkage <= _DOUBT

    @property
    def interpolates(self) -> bool:
        """With random labels on a map, the harmonic interpolation says more than propagation, for less work."""
        is_random = self._runs.representative == 1 and len(self._runs.nodes) >= _FEWEST_TO_INTERPOLATE
        return self._runs.is_classes and is_random and self.diffusion.is_map and self.is_informative

    def terms(self, constants: Constants) -> Callable[[], Terms]:
        """Runs all but the last step, and gives the function that takes it, with the labels that the runs see then."""
        runs, trains = self._runs, self._runs.trains
        first, fixed = self._harmonic_terms(), {} if self.interpolates else self._diffusion_terms()
        propagates = runs.is_classes and not self.interpolates
        propagation = Propagation(runs, fixed | first, constants, self._thorough).terms if propagates else dict
        return lambda: fixed | (first if runs.trains is trains else self._harmonic_terms()) | propagation()

    def merit(self) -> float:
        """The log likelihood of the held-out labels under diffusion alone, by which graphs are compared."""
        return self._weigh(self._diffusion_terms()).log_marginal

    def hedged(self, means: Array, rows: Rows) -> Array:
        """Where no walk arrives, or no held-out label is like a node, the harmonic interpolation is what is known."""
        runs = self._runs
        if self._harmonic is None:
            return means
        if self.interpolates:  # held-out labels say nothing of a region that has none
            doubt = (1 - _TRUST_IN_NEAREST) * self._in_gap[rows]
            at = np.flatnonzero(doubt.any(axis=1))
            even = normalise((np.broadcast_to(runs.offset(rows), means.shape)[at] == 0).astype(np.float32))
            means[at] += doubt[at, :, None] * (even - means[at])
            return means
        allowed = (runs.offset(rows) == 0).astype(np.float32)
        near, remoteness = self._harmonic[rows] * allowed, self.diffusion.remoteness(rows)[..., None]
        near = normalise(near * np.sqrt(near.clip(0)) if runs.is_classes else near)
        connected = np.einsum("nrc->nr", near)[..., None] > 0.5
        least = np.float32(max(_IF_REMOTE * self.is_remote, _IF_UNLIKE * (1 - runs.representative)))
        means += connected * np.maximum(remoteness, least) * (near - means)
        if runs.is_classes:
            means += connected * np.float32(1 - _TRUST_IN_NEAREST) * remoteness * (normalise(allowed) - near)
        return means

    def _weigh(self, terms: Terms) -> weighing.Weights:
        prior = weighing.prior("graph", dict.fromkeys(("far", "shares", "degree"), 1.0), [*terms])
        return weighing.weigh(self._runs, terms, prior, np.ones(len(self._runs.held), np.float32))

    def _diffusion_terms(self) -> Terms:
        return self.diffusion.terms | degree(self._runs) | {"shares": shares(self._runs)}

    def _harmonic_terms(self) -> Terms:
        self._harmonic = self._interpolation()
        return {} if self._harmonic is None else {"harmonic": linked(self._runs, self._harmonic, harmonic.FLOOR)}

    def _interpolation(self) -> Array | None:
        runs, is_slow = self._runs, self.diffusion.is_slow
        if (self.is_remote or is_slow) and not runs.is_classes and self._adjacency is not None:
            return harmonic.exact_harmonic(runs, self._adjacency)
        if not (self.interpolates or self._thorough or self.is_remote or runs.representative < 1):
            return None
        nearest = harmonic.nearest_labels(runs)
        if self.interpolates:
            self._in_gap = np.column_stack([_in_gap(own) for own in nearest])
            self.shift = self.shift._replace(in_gaps=float(np.mean(self._in_gap[runs.probe, -1] == 1)))
            return harmonic.harmonic(runs, nearest, harmonic.ON_MAPS)
        return harmonic.harmonic(runs, nearest, harmonic.THOROUGH if self._thorough and is_slow else harmonic.USUAL)

    def _shift(self) -> Shift:
        """Nodes are compared by their degree, and by how much the labels' walks bring them."""
        runs = self._runs
        others, run = runs.sample[~np.isin(runs.sample, runs.nodes, kind="table")], runs.held_out_in[runs.held]
        others = thinned(others, _COMPARED)
        nodes, run = np.r_[runs.nodes[runs.held], others], np.r_[run, np.resize(run, len(others))]
        masses, count = [self.diffusion.mass(band, nodes).clip(0) for band in _MASS_FLOORS], len(runs.held)
        own = [mass[np.arange(len(nodes)), run] for mass in masses]
        logs = [np.log(mass + floor) for mass, floor in zip(own, _MASS_FLOORS.values(), strict=True)]
        if runs.is_classes:  # it shows where labels are lopsided
            logs.append(np.log(self.diffusion.balanced_mass(nodes)[np.arange(len(nodes)), run] + _MASS_FLOORS["near"]))
        rows, reached = np.column_stack([runs.structure.log_neighbours[nodes], *logs]), runs.reaches(nodes, run)
        shift, ratio = covariate_shift(rows[:count][reached[:count]], rows[count:][reached[count:]]), np.zeros(count)
        ratio[reached[:count]] = shift.ratio
        supported = support(np.sum(own, axis=0)[:count], np.sum(masses, axis=0)[count:, -1])
        return shift._replace(ratio=ratio, held_share=float(np.mean(runs.held_out_in == 0)), supported=supported)


def _in_gap(nearest: Array) -> Array:
    """From 0 to 1 for each node: whether its nearest label is that of far more nodes than random labels would be."""
    cells = np.bincount(nearest + 1)[1:]
    return np.append(np.interp(cells / np.median(cells[cells > 0]), _GAP, (0, 1)), 0).astype(np.float32)[nearest]
