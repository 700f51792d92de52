"""The online learner of `auto`.

A fit is of the labels that stood at the last checkpoint, and is made only when somebody asks. So `learn` is cheap, and
a long history costs one fit.
"""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from nodecast.base.method import Method, Online
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, HeldOut, Task
from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.threads import over_rows
from nodecast.methods.auto.classes import classify
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.online import schedule
from nodecast.methods.auto.online.correction import Correction, Edges, no_correction, widened
from nodecast.methods.auto.online.trials import OURS, Guard, answer, answer_all, catch_up, is_on, play, teach_tree
from nodecast.methods.wta import WTA
from nodecast.trees.line_search import mark, mark_all, stack_lines

GUARD = WTA(trees=1)


class AutoLearner(Online):
    cell_bytes = 12

    def __init__(self, method: Method, revealed: Revealed) -> None:
        super().__init__(method, revealed)
        lines, info = GUARD.committee.build_online(revealed, GUARD.line, node_bytes=70)
        self.info = {key: value for key, value in info.items() if key in ("exact", "notes")}
        self._guard = Guard(stack_lines(lines), np.zeros(2, np.int64))
        self._code, self._labels = revealed.code.copy(), 0  # `revealed` lags during `trials`
        self._inputs: dict[Any, Inputs] = {}  # by the columns that leak no label
        self.expire()

    @property
    def mistakes(self) -> Offsets:
        """Ours and the tree's, by which the guard decides."""
        return self._guard.mistakes

    def expire(self) -> None:
        """Make a checkpoint: the next answer comes from a fit of the labels as they are now."""
        self._fitted: tuple[Task, Ints, Fit] | None = None  # with the code of each class
        self._state: Correction | None = None
        self._changes: list[tuple[int, int, bool]] = []  # since the checkpoint, while there is no state to take them
        self._left = self._interval = schedule.interval(self.revealed, self._labels)
        self._version = -1  # of `revealed`, if the fit is of exactly that

    def scores(self, node: int) -> Floats:
        revealed, state = self.revealed, self._current()
        shift, row = np.empty((2, revealed.n_codes))
        answer(self._edges(), state, self._guard, revealed.present[revealed.component[node]], node, shift, row)
        return row

    def approximate(self) -> Array:
        return self._current().fitted[:, : self.revealed.n_codes]

    def learn(self, node: int, code: int) -> None:
        revealed = self.revealed
        present = revealed.present[revealed.component[node]][None].copy()
        present[0, code] -= 1
        is_new = not present[0, code]
        if self._state is None:  # nobody has asked, so only an answer that needs no fit can have been wrong
            self.mistakes[OURS] += is_new
            changes = teach_tree(self._guard, node, code, self._labels, np.empty(revealed.n_codes))
            self._changes.append((node, code, True))
        else:
            changes = self._play(present, *np.array([[0], [node], [code], [0]], np.int32))[1]
        if is_new and revealed.present[:, code].sum() == 1:
            changes += schedule.novelty(self._labels, len(revealed.classes))
        self._code[node], self._labels = code, self._labels + 1
        self._count(changes)

    def forget(self, node: int, code: int) -> None:
        mark(*self._guard.lines, node, -1)
        if self._state is None:
            is_fitted = not any(change[0] == node for change in reversed(self._changes))
            self._changes.append((node, code, False))
        else:
            is_fitted = self._state.is_fitted[node]
            self._catch_up(self._current(), [(node, code, False)])
        self._code[node], self._labels = -1, self._labels - 1
        self._count(schedule.RETRACTION if is_fitted else 1)

    def learn_many(self, nodes: Ints, codes: Ints) -> None:
        mark_all(*self._guard.lines, nodes, codes)
        self._code[nodes], self._labels = codes, self._labels + len(nodes)
        self.expire()

    def trials(self, nodes: Ints, codes: Ints) -> Ints:
        present, component = self.revealed.present.copy(), self.revealed.component[nodes]
        predicted, start = np.empty(len(nodes), np.int32), 0
        while start < len(nodes):
            count, changes = self._play(present, *(own[start:] for own in (component, nodes, codes, predicted)))
            block, start = slice(start, start + count), start + count
            self._code[nodes[block]], self._labels = codes[block], self._labels + count
            self._count(changes)
        return predicted

    def fit(self, task: Task) -> Fit:
        if self._left == self._interval:  # nothing has changed since the checkpoint
            self._current()
        return self._fitted[2] if self._fitted and self._version == self.revealed.version else self._classify(task)

    def answers(self, task: Task) -> Fit:
        """`scores` at every node, for ``revealed.task()``. Right after a checkpoint this is the batch answer."""
        if self._left == self._interval and not is_on(self.mistakes):
            return self.fit(task)
        revealed, state = self.revealed, self._current()
        rows = np.zeros((len(self._code), revealed.n_codes))
        known = self._edges(), state, self._guard, revealed.present, revealed.component, revealed.code, rows
        over_rows(lambda *block: answer_all(*known, np.empty(rows.shape[1]), *block), revealed.graph.indptr)
        rows = rows.take(revealed.classes, axis=1)
        assert self._fitted is not None
        earlier, classes, fit = self._fitted
        note = f"The last fit was of {len(earlier.nodes):,} labels, and later changes were applied locally."
        info = {**fit.info, "notes": [*fit.info["notes"], note]}
        held = fit.held_out and _still_held(fit.held_out, earlier, classes, revealed)
        return replace(fit, scores=rows, probabilities=rows, info=info, held_out=held)

    def detached(self) -> "AutoLearner":
        """A copy that may be read, though not taught, while this one learns on. Its scores follow newer labels too."""
        self._current()
        twin, lines = copy(self), self._guard.lines
        twin.revealed, twin._inputs = self.revealed.copy(), self._inputs
        twin._guard = Guard(lines._replace(code=lines.code.copy(), marks=lines.marks.copy()), self.mistakes.copy())
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_inputs": {}}

    def _count(self, changes: int) -> None:
        self._left -= changes
        if self._left <= 0:
            self.expire()

    def _play(self, present: Ints, component: Ints, nodes: Ints, codes: Ints, predicted: Ints) -> tuple[int, int]:
        state, scratch = (self._edges(), self._current(), self._guard), np.empty((2, self.revealed.n_codes))
        trials = present, component, nodes, codes, predicted
        return play(*state, *trials, self.revealed.classes, self.tie, self._labels, self._left, scratch)

    def _current(self) -> Correction:
        self._state = widened(self._refit() if self._state is None else self._state, self.revealed.n_codes)
        return self._state

    def _refit(self) -> Correction:
        revealed, code = self.revealed, self._code.copy()
        for node, label, came in reversed(self._changes):
            code[node] = -1 if came else label
        gone = np.setdiff1d([change[1] for change in self._changes], revealed.classes)
        classes = np.append(revealed.classes, gone).astype(np.int32)
        task = revealed.task_of(code, classes)
        fit = self._classify(task) if len(task.nodes) else Fit(np.zeros((len(code), len(classes))), info={"notes": []})
        fitted = np.zeros((len(code), revealed.n_codes), np.float32)
        fitted[:, classes] = fit.scores
        fitted[task.nodes] = code[task.nodes, None] == np.arange(revealed.n_codes)
        state = no_correction(revealed.graph, fitted, code >= 0)
        self._catch_up(state, self._changes)
        self._version = -1 if self._changes else revealed.version
        self._fitted, self._changes, self.tie = (task, classes, fit), [], fit.tie
        return state

    def _classify(self, task: Task) -> Fit:
        self.method.footprint.check(str(self.method), task)
        columns = task.attributes.features and task.attributes.features.columns
        if columns not in self._inputs:
            self._inputs = {columns: Inputs.of(task.graph, task.attributes)}
        return classify(self._inputs[columns], task)

    def _catch_up(self, state: Correction, changes: list[tuple[int, int, bool]]) -> None:
        catch_up(self._edges(), state, np.array(changes, np.int64).reshape(-1, 3), np.empty(self.revealed.n_codes))

    def _edges(self) -> Edges:
        return Edges(*self.revealed.graph.arrays, self.revealed.graph.degree)


def _still_held(held: HeldOut, earlier: Task, classes: Ints, revealed: Revealed) -> HeldOut:
    """The held-out labels of an earlier fit that still stand, in the rows and columns of ``revealed.task()``."""
    nodes, labelled = earlier.nodes[held.rows], revealed.nodes()
    kept = revealed.code[nodes] == classes[earlier.codes[held.rows]]
    row, by_code = np.zeros(len(revealed.code), int), np.zeros((kept.sum(), revealed.n_codes), np.float32)
    row[labelled], by_code[:, classes] = np.arange(len(labelled)), held.probabilities[kept]
    return held._replace(rows=row[nodes[kept]], probabilities=by_code[:, revealed.classes], weights=held.weights[kept])
