"""`auto` as labels arrive. A node's features, read just before its label comes, are held out already."""

import numpy as np

from nodecast.base.method import Method, Online
from nodecast.base.revealed import Revealed
from nodecast.core.arrays import Floats, Ints
from nodecast.methods.auto.constants import STORED, prior
from nodecast.methods.auto.traces import FEATURES, TREE, no_traces, record, update_affinity, widened
from nodecast.methods.auto.trial import Edges, Mixer, assess, guard, play
from nodecast.methods.wta import WTA
from nodecast.trees.line_search import mark, stack_lines

PRIOR = prior({name: STORED["online"][name] for name in FEATURES}, variance=0.15)
GUARD = WTA(trees=1)
_GROWTH, _LONGEST_WAIT = 8, 1024  # the weights are updated when the trials have grown by an eighth, or by this many
_MEMORY = 2  # times the trials so far: what is best changes as labels accumulate, so older ones fade


class AutoLearner(Online):
    cell_bytes = 8

    def __init__(self, method: Method, revealed: Revealed) -> None:
        super().__init__(method, revealed)
        lines, info = GUARD.committee.build_online(revealed, GUARD.line, node_bytes=70)
        self.info = {key: value for key, value in info.items() if key in ("exact", "notes")}
        self._lines, self._traces, size = stack_lines(lines), no_traces(revealed.graph), len(FEATURES)
        sums = np.zeros(size), np.zeros((size, size)), np.zeros((0, 0)), np.zeros(0), np.zeros((2, size))
        self._mixer = Mixer(PRIOR.mean.copy(), *sums, np.zeros(2, np.int64))
        self._precision = np.linalg.inv(PRIOR.covariance)
        self._trials, self._due = 0, _GROWTH

    @property
    def weights(self) -> dict[str, float]:
        """How far each feature is trusted now."""
        return dict(zip(FEATURES, self._mixer.weights.tolist(), strict=True))

    def scores(self, node: int) -> Floats:
        features, row = self._workspace()
        assess(self._edges(), self._traces, self._lines, self._mixer, node, features, row)
        guard(self._mixer.mistakes, features[TREE], row)
        return row

    def learn(self, node: int, code: int) -> None:
        self.trials(np.array([node], np.int32), np.array([code], np.int32))

    def forget(self, node: int, code: int) -> None:
        edges = self._edges()
        record(*edges[:4], self._traces, node, code, -1)
        self._traces.present[edges.component[node], code] -= 1
        mark(*self._lines, node, -1)
        update_affinity(self._traces)

    def learn_many(self, nodes: Ints, codes: Ints) -> None:
        # Shuffled, because labels that come sorted by class would teach the wrong weights.
        order = np.argsort(nodes)[np.random.default_rng(self.revealed.seed).permutation(len(nodes))]
        self._play(nodes[order], codes[order], int(self._traces.totals[0].sum()) + len(nodes))

    def trials(self, nodes: Ints, codes: Ints) -> Ints:
        return self._play(nodes, codes, 0)

    def _play(self, nodes: Ints, codes: Ints, bulk: int) -> Ints:
        predicted, workspace, start = np.empty(len(nodes), np.int32), self._workspace(), 0
        state = self._edges(), self._traces, self._lines, self._mixer
        while start < len(nodes):
            block = slice(start, min(len(nodes), start + self._due - self._trials))
            play(*state, nodes[block], codes[block], self.revealed.classes, bulk, *workspace, predicted[block])
            self._trials, start = self._trials + block.stop - start, block.stop
            if self._trials == self._due:
                self._update()
        return predicted

    def _update(self) -> None:
        """One Newton step on the trials since the last."""
        weights, gradient, hessian = self._mixer[:3]
        wait = min(self._trials // _GROWTH, _LONGEST_WAIT)
        fading = wait / (_MEMORY * self._trials)
        gradient += fading * self._precision @ (weights - PRIOR.mean)
        weights -= np.linalg.solve(hessian + hessian.T - np.diag(hessian.diagonal()) + self._precision, gradient)
        gradient[:] = 0
        hessian *= 1 - fading
        update_affinity(self._traces)
        self._due += wait

    def _workspace(self) -> tuple[Floats, Floats]:
        n_codes, room = self.revealed.n_codes, len(self._traces.pairs)
        if n_codes > room:
            more = max(n_codes - room, room)
            self._traces = widened(self._traces, room + more)
            quirks, surprise = np.pad(self._mixer.quirks, (0, more)), np.pad(self._mixer.surprise, (0, more))
            self._mixer = self._mixer._replace(quirks=quirks, surprise=surprise)
        return np.empty((len(FEATURES), n_codes)), np.empty(n_codes)

    def _edges(self) -> Edges:
        graph = self.revealed.graph
        return Edges(*graph.arrays, graph.degree, self.revealed.component)
