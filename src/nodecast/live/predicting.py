"""The part of `Store` that predicts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from nodecast.api.learner import Learner, predict_batch
from nodecast.api.result import Result
from nodecast.base.method import Method
from nodecast.core.types import ColumnLike, Info, Label, Node
from nodecast.live.learner import StoreLearner
from nodecast.live.replay import Moment
from nodecast.live.session import Session
from nodecast.methods.auto import Auto


class Predicting(Session):
    @property
    def method(self) -> Method:
        """The method that was chosen at creation."""
        return self._method

    @property
    def info(self) -> Info:
        """As `Result.info`, for the predictions so far."""
        with self.reading() as learner:
            return learner.info

    @contextmanager
    def reading(self) -> Iterator[Learner]:
        """Ask several questions about one state of the store, whatever is written meanwhile.

        Yields
        ------
        Learner
            The store's own learner. Do not teach it.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     with store.reading() as learner:
        ...         print(learner.predict("bob"), learner.predict("cy"))
        chess chess
        """
        with self._file.learning:
            with self._lock:
                moment = Moment.of(self._current())
            learner = self._follower.learner(moment, self._new_learner)
            yield learner
            self._exact = learner.info["exact"]

    def predict(self, node: Node) -> Label | None:
        """Predict one node's label.

        Parameters
        ----------
        node : hashable
            The node's id.

        Returns
        -------
        hashable or None
            The label, or None if no label reaches the node.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.predict("cy")
        'chess'
        """
        with self.reading() as learner:
            return learner.predict(node)

    def probabilities(self, node: Node) -> dict[Label, float]:
        """Estimate the probability of each class at one node.

        Parameters
        ----------
        node : hashable
            The node's id.

        Returns
        -------
        dict
            The probabilities, by class.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.probabilities("cy")
        {'chess': 1.0}
        """
        with self.reading() as learner:
            return learner.probabilities(node)

    def status(self, node: Node) -> str:
        """Say where a node's label comes from.

        Parameters
        ----------
        node : hashable
            The node's id.

        Returns
        -------
        str
            ``"given"``, ``"predicted"`` or ``"unreachable"``.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.status("ann"), store.status("cy")
        ('given', 'predicted')
        """
        with self.reading() as learner:
            return learner.status(node)

    def nearby(self, node: Node, count: int = 5) -> list[tuple[Node, Label, float]]:
        """Find the labelled nodes that random walks from an unlabelled node meet first.

        Parameters
        ----------
        node : hashable
            The node's id.
        count : int, default 5
            The most nodes to return.

        Returns
        -------
        list of tuple
            Each labelled node, its label and its share of the walks, largest first.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.nearby("bob")
        [('ann', 'chess', ...)]
        """
        with self.reading() as learner:
            return learner.nearby(node, count)

    def suggest(self, count: int = 1, exclude: ColumnLike = (), label: Label | None = None) -> list[Node]:
        """Choose the unlabelled nodes that are most worth labelling (active learning).

        Parameters
        ----------
        count : int, default 1
            How many nodes.
        exclude : sequence, optional
            Nodes not to suggest.
        label : hashable, optional
            Seek members of this class, such as a rare one: the nodes likeliest to have it come first.

        Returns
        -------
        list
            Their ids, best first.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.suggest(exclude=["bob"])
        ['cy']
        """
        with self._file.suggesting:
            with self.reading() as learner:
                if (twin := cast(StoreLearner, learner).detached()) is None:
                    return learner.suggest(count, exclude, label)
            return twin.suggest(count, exclude, label)  # predictions need not wait for it

    def predict_all(self) -> Result:
        """Predict every node's label.

        Returns
        -------
        Result
            At each node, the answer of `predict`.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
        >>> with nc.Store.create("clubs.db", graph, "nearest", labels={"ann": "chess"}) as store:
        ...     store.predict_all().labels.tolist()
        ['chess', 'chess', 'chess']
        """
        with self._lock:
            contents = self._current()
            version, labels = contents.growing.latest, None if isinstance(self._method, Auto) else contents.labels()
        graph = version.graph  # assembled here, where no other thread waits for it
        if labels is not None:
            return predict_batch(graph, labels, self._method, self._declared, self.seed)
        with self.reading() as learner:
            return learner.predict_all()
