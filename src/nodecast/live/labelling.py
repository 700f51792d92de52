"""The part of `Store` that keeps labels."""

from __future__ import annotations

import copy
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from nodecast.api.learner import Replayable
from nodecast.core.arrays import Array, Ints
from nodecast.core.errors import InputError
from nodecast.core.types import Label, LabelsLike, Node, SupportsItems
from nodecast.graph.columns import key
from nodecast.graph.labels import Labels, label_pairs
from nodecast.live import log
from nodecast.live.contents import Contents, Pairs, pairs_of
from nodecast.live.log import Change
from nodecast.live.replay import Moment
from nodecast.live.session import Session
from nodecast.tables.coerce import as_labels
from nodecast.tables.frames import is_frame

if TYPE_CHECKING:
    import pandas as pd


class Labelling(Session, Replayable):
    @property
    def labels(self) -> Labels:
        """The labels that stand, in order of arrival."""
        with self._lock:
            return self._current().labels()

    @property
    def n_labels(self) -> int:
        """How many nodes have a label."""
        with self._lock:
            return len(self._current().given)

    @property
    def classes(self) -> list[Label]:
        """The classes that are declared or in use, sorted."""
        with self._lock:
            return self._current().classes()

    @property
    def state(self) -> dict[str, object]:
        """A copy of the values that `update` was given as its ``state``."""
        with self._lock:
            return copy.deepcopy({name: value for name, value in self._current().state.items() if name[0] != "_"})

    def learn(self, node: Node, label: Label | None, *, by: str | None = None) -> None:
        """Give a node its label, or correct it.

        Parameters
        ----------
        node : hashable
            The node's id. One that the graph lacks is isolated until its edges come.
        label : hashable or None
            Its class. None takes the label back.
        by : str, optional
            Who makes the change, for the history.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.learn("cy", "go")
        ...     store.classes
        ['chess', 'go']
        """
        self._update(pairs_of([(node, label)]), by=by)

    def learn_many(self, labels: LabelsLike, *, by: str | None = None) -> None:
        """Give or correct many labels: all of them, or none.

        Parameters
        ----------
        labels : mapping, Series, frame or array
            Labels by node, as for `predict`. Entries without a label are left out.
        by : str, optional
            Who makes the change, for the history.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.learn_many({"bob": "go", "cy": "go"})
        ...     store.n_labels
        3
        """
        with self._lock:  # only an array or a frame needs the graph
            graph = None if isinstance(labels, Mapping) else self._current().growing.graph()
        self.update(as_labels(labels, graph), by=by)

    def forget(self, node: Node, *, by: str | None = None) -> None:
        """Take back a node's label, if it has one.

        Parameters
        ----------
        node : hashable
            The node's id.
        by : str, optional
            Who makes the change, for the history.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.forget("ann")
        ...     store.n_labels
        0
        """
        self.learn(node, None, by=by)

    def update(
        self,
        labels: SupportsItems,
        *,
        expected: SupportsItems | None = None,
        by: str | None = None,
        request_id: str | None = None,
        state: Mapping[str, object] | None = None,
    ) -> int:
        """Give, correct and take back labels in one write: all of them, or none.

        Parameters
        ----------
        labels : mapping or Series
            Labels by node. None takes a label back.
        expected : mapping, optional
            The label, or None, that each of some nodes must have now.
        by : str, optional
            Who makes the change, for the history.
        request_id : str, optional
            A name that the caller gives this write. If the store has served it before, nothing happens.
        state : mapping, optional
            JSON values to keep by name in `state`, such as the classes' colours. None removes one.

        Returns
        -------
        int
            How many nodes changed. A repeated request gets its first answer again.

        Raises
        ------
        StaleWriteError
            If a label is not as expected.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.update({"ann": None, "cy": "go"}, expected={"ann": "chess", "cy": None}, by="Dee")
        2
        """
        if is_frame(labels):
            raise InputError("update takes a mapping or a Series, by node. For a frame, use learn_many.")
        pairs = label_pairs(labels) if isinstance(labels, Labels) else pairs_of(labels.items())
        return self._update(pairs, pairs_of(() if expected is None else expected.items()), by, request_id, state)

    def history(self) -> pd.DataFrame:
        """List every label that was given, corrected or retracted, oldest first.

        Returns
        -------
        DataFrame
            The columns ``change`` (the write's number), ``time``, ``action``, ``node``, ``label`` and ``by``.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.learn("ann", "go", by="Dee")
        ...     store.history()[["action", "label", "by"]].values.tolist()
        [['given', 'chess', None], ['corrected', 'go', 'Dee']]
        """
        import pandas as pd

        with self._lock, self._file.transaction() as database, self._file.reading_log():
            changes = log.read(database, log.start(database), tables=False)[0]
        rows, standing = [], set[Any]()
        for change in changes:
            for node, label in change.labels:
                action = "retracted" if label is None else "corrected" if key(node) in standing else "given"
                (standing.discard if label is None else standing.add)(key(node))
                rows.append((change.number, change.time, action, node, label, change.by))
        columns = ["change", "time", "action", "node", "label", "by"]
        return pd.DataFrame(rows, columns=columns, dtype=object).astype({"change": int})

    def trials(self, truth: Labels, rows: Ints) -> tuple[Array, Array]:
        """Predict and then learn each of some nodes, as `replay` asks. All of the labels are kept, or none.

        Parameters
        ----------
        truth : Labels
            The true labels.
        rows : array of int
            Which of them to reveal, in order.

        Returns
        -------
        tuple of arrays
            The predictions, and which of them were wrong.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     nc.replay(store, {"cy": "go"}).predictions.tolist()
        ['chess']
        """
        with self._file.learning, self._writing() as (contents, database):
            news = contents.news(list(dict.fromkeys(label_pairs(truth, rows))))
            outcome = self._follower.lend(Moment.of(contents).rebuilt(), self._new_learner).trials(truth, rows)
            for pair in news:
                log.append(database, Change([pair]))
        return outcome

    def _update(
        self,
        pairs: Pairs,
        expected: Pairs = (),
        by: str | None = None,
        request_id: str | None = None,
        state: Any = None,
    ) -> int:
        try:
            state = json.loads(json.dumps(dict(state), allow_nan=False)) if state else {}
        except (TypeError, ValueError) as error:
            raise InputError(f"The state is not JSON: {error}.") from None
        if any(name[:1] in ("", "_") for name in state):
            raise InputError("The names in state must be text that does not start with an underscore.")

        def decide(contents: Contents) -> Change:
            contents.check_expected(expected)
            return Change(contents.news(pairs), state={k: v for k, v in state.items() if v != contents.state.get(k)})

        changed = self._write(decide, (pairs, expected, state), by, request_id)
        return self._current().requests[request_id or ""][1] if changed is None else changed
