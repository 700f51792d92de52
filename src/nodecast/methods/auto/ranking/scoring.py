"""Score every node for each of many sets."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from nodecast.base.reach import joined_components
from nodecast.base.task import Task
from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.core.blas import one_blas_thread
from nodecast.core.memory import check_memory, release_freed
from nodecast.core.progress import listening, progress
from nodecast.core.threads import together
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes
from nodecast.methods.auto.batch import SMALL, readings
from nodecast.methods.auto.classes import classify
from nodecast.methods.auto.evidence.proximity import diffuse
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.ranking.contrast import Background, Contrast
from nodecast.methods.auto.ranking.presence import FOLDS, Folds, Presence
from nodecast.methods.auto.runs import Runs
from nodecast.trees.breadth_first import breadth_first

GIVEN = -1.0  # the score of a known member or negative; that of an unreachable node is 0
NONE = np.empty(0, np.int32)

_FEWEST = 5  # members from which directions, types or another reading of the weights can be learned
_ENOUGH_NEGATIVES = 50  # from which, if they are as many as the members, they need no sampled nodes beside them
_TOGETHER = 8  # sets of a small graph that share the passes over its edges
_NODE_BYTES = 400
_LEVELS = 4096  # in one unit of log odds. Finer differences are rounding errors, and become ties
_COARSE = 256  # levels that count as one in choosing the intercept
_LINEAR = 8  # log odds beyond this grow only logarithmically, so that scores stay apart from 0 and 1


class Query(NamedTuple):
    members: Ints
    negatives: Ints = NONE


def scores(graph: Adjacency, attributes: Attributes, queries: Sequence[Query], seed: int) -> Iterator[Floats]:
    """For each query, a score for every node. It does not depend on the other queries."""
    needed = _NODE_BYTES * graph.n_nodes + 4 * len(graph.indices)
    check_memory(needed, "Ranking", "Use a smaller graph: --min-weight drops light edges.")
    ranker, at_once = Ranker(graph, attributes), _TOGETHER if _is_small(graph) and not attributes else 1
    with progress("Ranking", len(queries)) as advance:
        for start in range(0, len(queries), at_once):
            with one_blas_thread(), listening(None):
                found = ranker.scores(queries[start : start + at_once], seed)
            yield from found
            advance(len(found))
    release_freed(needed)


class Ranker:
    presence, contrast = Presence, Contrast  # the script that fits the constants records their terms

    def __init__(self, graph: Adjacency, attributes: Attributes) -> None:
        self._inputs = Inputs.of(graph, attributes, reorder=False)  # it would cost more than so few steps save
        self._graph, self._attributes, self._component = graph, attributes, joined_components(graph, attributes)

    def scores(self, queries: Sequence[Query], seed: int) -> list[Floats]:
        """The queries share the passes over the edges, so there may be several only on a plain graph."""
        n_held = FOLDS if self._attributes or _is_small(self._graph) else 1
        folds = (Folds.of(query.members, n_held, np.random.default_rng(seed)) for query in queries)
        sets = [members.runs(self._inputs.structure, n_held + 1) for members in folds]
        return [self._scores(*job, seed) for job in zip(queries, sets, diffuse(sets), strict=True)]

    def _scores(self, query: Query, runs: Runs, bands: list[Array], seed: int) -> Floats:
        is_candidate = np.bincount(self._component[query.members], minlength=self._component.max() + 1) > 0
        is_candidate = is_candidate[self._component]
        is_candidate[query.members] = is_candidate[query.negatives] = False
        result, candidates = np.zeros(len(is_candidate)), np.flatnonzero(is_candidate)
        result[query.members] = result[query.negatives] = GIVEN
        if len(candidates):
            odds, hops = self._log_odds(query, runs, bands, is_candidate, seed)
            result[candidates] = _calibrated(odds[candidates], hops[candidates], len(query.members))
        return result

    def _log_odds(
        self, query: Query, runs: Runs, bands: list[Array], is_candidate: Bools, seed: int
    ) -> tuple[Array, Ints]:
        """Up to a constant; and the distance of the nodes of which nothing else is known, or else 0."""
        inputs, rng, enough = self._inputs, np.random.default_rng(seed), len(query.members) >= _FEWEST
        extended = inputs.features is not None or (enough and bool(inputs.attributes))
        members, n_runs = Folds(runs.nodes, runs.held_out_in), runs.shape[1]
        negatives = Folds.of(query.negatives, FOLDS * extended, rng)
        presence = self.presence(runs, bands, negatives, is_candidate, seed)
        best = presence.merit
        for _, other, prior in readings(inputs, True) if enough else ():
            runs = members.runs(other.structure, n_runs)
            rival = self.presence(runs, diffuse([runs])[0], negatives, is_candidate, seed)
            if rival.merit + prior > best:
                inputs, presence, best = other, rival, rival.merit + prior
        is_remote = presence.proximity.is_remote & is_candidate & (not extended)
        search = partial(breadth_first, self._graph, query.members, is_remote)
        plain, layers = together(presence.log_odds, search, entries=len(is_remote))
        hops = layers.hops * is_remote
        if not extended:
            return plain[:, -1, 0], hops
        background = Background.of(np.flatnonzero(is_candidate), members, plain, best, rng)
        if enough and len(query.negatives) >= max(len(query.members), _ENOUGH_NEGATIVES):
            probabilities = self._classified(query, seed)
        else:
            probabilities = self.contrast(inputs, members, negatives, background, plain).probabilities()
        return background.log_odds(probabilities, plain), hops

    def _classified(self, query: Query, seed: int) -> Array:
        codes = np.repeat(np.array([1, 0], np.int32), [*map(len, query)])
        task = Task(self._graph, np.concatenate(query), codes, 2, seed, self._attributes)
        return classify(self._inputs, task).scores


def _calibrated(odds: Array, hops: Ints, n_members: int) -> Floats:
    """Scores between 0 and 1 that add up to about the number of members. Remote nodes follow, by their `hops`."""
    depth = np.rint((odds.max() - odds) * _LEVELS).astype(np.int64)
    if hops.any():
        depth = np.where(hops > 0, (depth * (hops == 0)).max() + hops, depth)
    wanted, counts = min(n_members, len(odds) / 2), np.bincount(depth // _COARSE)
    bins = np.arange(len(counts)) * _COARSE + _COARSE // 2
    shifts = range(-_LINEAR * _LEVELS * 8, bins[-1] + _COARSE, _COARSE)
    shift = shifts[bisect_left(shifts, wanted, key=lambda shift: float(counts @ _chance(shift - bins))) - 1]
    depths = len(counts) * _COARSE
    return _chance(shift - np.arange(depths))[depth] if depths < len(depth) else _chance(shift - depth)


def _is_small(graph: Adjacency) -> bool:
    return len(graph.indices) + graph.n_nodes <= SMALL


def _chance(level: Array) -> Floats:
    return 1 / (1 + np.exp(-_LINEAR * np.arcsinh(level / (_LINEAR * _LEVELS))))
