"""Online learning: predict one node at a time, as labels arrive."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from nodecast.active.embedding import Embedding
from nodecast.active.suggestions import suggest
from nodecast.api.classes import Classes
from nodecast.api.prediction import STATUSES
from nodecast.api.result import Result, no_evidence
from nodecast.base.checked import start_online
from nodecast.base.decision import UNREACHABLE, decide_online, online_probabilities
from nodecast.base.method import Method, Online, Refit
from nodecast.base.nearby import first_met
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.core.arrays import Array, Bools, Ints
from nodecast.core.errors import InputError, whole_number
from nodecast.core.memory import check_memory
from nodecast.core.progress import listening, progress
from nodecast.core.types import ColumnLike, GraphLike, Info, Label, LabelsLike, Node
from nodecast.graph.attributes import Attributes
from nodecast.graph.columns import as_column, is_missing, key, to_list, to_numpy
from nodecast.graph.graph import Graph, left_out
from nodecast.graph.index import Index
from nodecast.graph.labels import Labels
from nodecast.graph.leaks import checked_attributes
from nodecast.graph.matching import match
from nodecast.methods import DEFAULT, resolve
from nodecast.tables.coerce import as_graph, as_labels

_CHUNK = 1 << 16  # trials between looks at Ctrl-C and the progress bar


class Replayable(ABC):
    """A learner that plays a whole `replay` at once, which is quicker than trial by trial."""

    @abstractmethod
    def trials(self, truth: Labels, rows: Ints) -> tuple[Array, Array]:
        """`replay` on these rows of `truth`: the predictions, and which of them were wrong."""


class LeakCheck:
    """A graph's attributes without the features that leak a learner's labels."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.names: list[Any] = []  # of the classes, by code
        self.column: str | None = None  # that the labels were read from

    def __call__(self, nodes: Ints, codes: Ints) -> Attributes:
        if self.graph.attributes.features is None:
            return self.graph.attributes
        classes = Index(as_column(self.names, "The classes"))
        labels = Labels(Index(self.graph.index.take(nodes)), classes, codes, {"column": self.column})
        return checked_attributes(self.graph, labels, nodes)


class Learner(Replayable):
    """An online node classifier: a method on a graph, with the labels that it has been given.

    Make one with `learner`. One thread at a time may use it, and it can be pickled.

    Attributes
    ----------
    graph : Graph
        The graph.
    method : Method
        The method, with its options.
    seed : int
        The seed of its random numbers.

    Examples
    --------
    >>> import nodecast as nc
    >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
    >>> model.learn_many({"a": "x", "d": "y"})
    >>> model
    <Learner harmonic: 2 labels on 4 nodes>
    """

    def __init__(self, graph: Graph, method: Method, classes: ColumnLike | None, seed: int) -> None:
        self.graph, self.method, self.seed = graph, method, seed
        self._leaks = LeakCheck(graph)
        attributes, check = (graph.attributes, self._leaks) if method.uses_attributes else (None, None)
        self._revealed = Revealed(graph.adjacency, seed, attributes, graph.index, check, graph.first_kind)
        self._classes = Classes(self._revealed, classes)
        self._leaks.names = self._classes.names
        self._lacking: dict[Any, tuple[Any, int]] = {}  # labelled nodes that the graph lacks: key -> (node, code)
        self._online = self._start()
        self._check_room(self._revealed.n_codes)

    @property
    def classes(self) -> list[Label]:
        """The classes that are declared or in use, sorted."""
        return self._classes.sorted()

    @property
    def info(self) -> Info:
        """As `Result.info`, for the predictions so far."""
        info = {"method": str(self.method), "exact": True, "notes": [], **self._online.info, "seed": self.seed}
        if not self.method.uses_attributes:
            info["notes"] = [*left_out(self.graph, self.method.name), *info["notes"]]
        return info | {"exact": info["exact"] and self.graph.info.get("exact", True)}

    @property
    def n_labels(self) -> int:
        """The number of labelled nodes."""
        return int(self._revealed.present.sum()) + len(self._lacking)

    def predict(self, node: Node) -> Label | None:
        """Predict a node's label from the labels so far. This changes nothing.

        Parameters
        ----------
        node : hashable
            The node's id.

        Returns
        -------
        hashable or None
            The node's own label if it has one, and None if no label is connected to it.

        Raises
        ------
        InputError
            If the node is neither in the graph nor labelled.

        Examples
        --------
        >>> import nodecast as nc
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> model.learn_many({"a": "x", "d": "y"})
        >>> model.predict("b")
        'x'
        """
        position = self.graph.index.position(node)
        code = decide_online(self._online, position) if position >= 0 else self._lacking_code(node)
        return None if code == UNREACHABLE else self._classes.names[code]

    def probabilities(self, node: Node) -> dict[Label, float]:
        """The probability of each class at a node, as in `Result.probabilities`.

        Parameters
        ----------
        node : hashable
            The node's id.

        Returns
        -------
        dict
            By class. They sum to 1, or are all 0 if the node is unreachable.

        Examples
        --------
        >>> import nodecast as nc
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> model.learn_many({"a": "x", "d": "y"})
        >>> round(model.probabilities("b")["x"], 2)
        0.67
        """
        position = self.graph.index.position(node)
        if position >= 0:
            row = online_probabilities(self._online, position, decide_online(self._online, position))
        else:
            row = (np.arange(self._revealed.n_codes) == self._lacking_code(node)).astype(float)
        return dict(zip(self.classes, row[self._revealed.classes].tolist(), strict=True))

    def status(self, node: Node) -> str:
        """Whether a node's label is given, can be predicted, or neither.

        Parameters
        ----------
        node : hashable
            The node's id.

        Returns
        -------
        str
            ``"given"``, ``"predicted"``, or ``"unreachable"`` if no label is connected to it.

        Examples
        --------
        >>> import nodecast as nc
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> model.learn_many({"a": "x", "d": "y"})
        >>> model.status("a"), model.status("b")
        ('given', 'predicted')
        """
        given, predicted, unreachable = STATUSES
        position, revealed = self.graph.index.position(node), self._revealed
        if (self._lacking_code(node) if position < 0 else revealed.code[position]) >= 0:
            return given
        return predicted if revealed.present[revealed.component[position]].any() else unreachable

    def nearby(self, node: Node, count: int = 5) -> list[tuple[Node, Label, float]]:
        """The labelled nodes that random walks from an unlabelled node reach first.

        Parameters
        ----------
        node : hashable
            The node's id.
        count : int, default 5
            The most nodes to return.

        Returns
        -------
        list of (node, label, float)
            Each with its share of the walks, largest first. Empty if the node is labelled or unreachable.

        Examples
        --------
        >>> import nodecast as nc
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> model.learn_many({"a": "x", "d": "y"})
        >>> [(node, label) for node, label, share in model.nearby("b")]
        [('a', 'x'), ('d', 'y')]
        """
        count = whole_number("count", count, 1)
        if self.status(node) != "predicted":
            return []
        met, shares = first_met(self._revealed, self.graph.position(node))
        met, shares = met[:count], shares[:count]
        labels = [self._classes.names[code] for code in self._revealed.code[met]]
        return list(zip(to_list(self.graph.index.take(met)), labels, shares.tolist(), strict=True))

    def suggest(
        self, count: int = 1, exclude: ColumnLike = (), label: Label | None = None, *, all_nodes: bool = False
    ) -> list[Node]:
        """Active learning: the unlabelled nodes most worth labelling next. This changes nothing.

        Parameters
        ----------
        count : int, default 1
            How many nodes. They are chosen as a batch, so they spread over the graph.
        exclude : iterable of nodes, optional
            Nodes not to suggest.
        label : hashable, optional
            Seek members of this class, such as a rare one: the nodes likeliest to have it come first.
        all_nodes : bool, default False
            In a graph read as bipartite, whether to suggest the second kind of node too.

        Returns
        -------
        list
            Node ids, best first. Fewer than `count` if no more are left.

        Examples
        --------
        >>> import nodecast as nc
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> model.learn_many({"a": "x", "d": "y"})
        >>> model.suggest(2, exclude=["b"])
        ['c']
        """
        excluded = [self.graph.index.position(node) for node in to_list(as_column(exclude, "exclude"))]
        if not all_nodes and self.graph.first_kind is not None:
            excluded += np.flatnonzero(~self.graph.first_kind).tolist()
        count, sought = whole_number("count", count), None if label is None else self._classes.known_code(label)
        chosen = suggest(self._embedding, self._online, count, [at for at in excluded if at >= 0], sought)
        return to_list(self.graph.index.take(chosen))

    def predict_all(self) -> Result:
        """Predict every node from the labels so far. This changes nothing.

        Returns
        -------
        Result
            What `nodecast.predict` gives for these labels.

        Examples
        --------
        >>> import nodecast as nc
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> model.learn_many({"a": "x", "d": "y"})
        >>> model.predict_all().labels.tolist()
        ['x', 'x', 'y', 'y']
        """
        task = self._revealed.task()
        fit = self._online.fit(task) if len(task.nodes) else no_evidence(task)
        return self._result(self.graph, task, fit, [*self._lacking.values()])

    def learn(self, node: Node, label: Label | None) -> None:
        """Give a node its label, or correct it.

        Parameters
        ----------
        node : hashable
            The node's id. A node that the graph lacks is kept as an isolated node.
        label : hashable or None
            Its class. None takes its label back, as `forget` does.

        Raises
        ------
        InputError
            If classes were declared and this is none of them.

        Examples
        --------
        >>> import nodecast as nc
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> model.learn("a", "x")
        >>> model.predict("d")
        'x'
        """
        if type(label) is not int and is_missing(label):
            return self.forget(node)
        code, position = self._classes.code(label), self.graph.index.position(node)
        if position < 0:
            return self._learn_lacking(node, code)
        self._learn(position, code)

    def learn_many(self, labels: LabelsLike) -> None:
        """Learn many labels at once. If one is refused, none is taken.

        Parameters
        ----------
        labels : mapping or pandas.Series
            A label by node. Entries that are None or NaN are skipped.

        Examples
        --------
        >>> import nodecast as nc
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> model.learn_many({"a": "x", "d": "y"})
        >>> model.n_labels
        2
        """
        labels = as_labels(labels, self.graph)
        codes, positions = self._codes(labels), self.graph.index.find(labels.nodes.column)
        for row in np.flatnonzero(positions < 0).tolist():
            self._learn_lacking(labels.nodes[row], int(codes[row]))
        positions, codes = positions[positions >= 0], codes[positions >= 0]
        changed = self._revealed.code[positions] != codes
        positions, codes = positions[changed], codes[changed]
        for position in positions[self._revealed.code[positions] >= 0].tolist():
            self._forget(position)
        if len(positions):
            self._record(positions, codes)
            self._online.learn_many(positions, codes)

    def forget(self, node: Node) -> None:
        """Take back a node's label, if it has one.

        Parameters
        ----------
        node : hashable
            The node's id.

        Examples
        --------
        >>> import nodecast as nc
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> model.learn_many({"a": "x", "d": "y"})
        >>> model.forget("a")
        >>> model.predict("a")
        'y'
        """
        position = self.graph.index.position(node)
        if position < 0:
            self._classes.count(self._lacking_code(node), -1)
            del self._lacking[key(node)]
        elif self._revealed.code[position] >= 0:
            self._forget(position)

    def trials(self, truth: Labels, rows: Ints) -> tuple[Array, Array]:
        """Predict and then learn many nodes in turn. `replay` calls this, and is simpler to use.

        Parameters
        ----------
        truth : Labels
            The true labels.
        rows : ndarray of int
            The entries of `truth` to play, in order.

        Returns
        -------
        predictions : ndarray
            Each trial's prediction, or None.
        wrong : ndarray of bool
            Which were mistakes.

        Examples
        --------
        >>> import nodecast as nc
        >>> import numpy as np
        >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
        >>> predictions, wrong = model.trials(nc.Labels.of({"a": "x", "b": "x"}), np.array([1, 0]))
        >>> predictions.tolist(), wrong.tolist()
        ([None, 'x'], [True, False])
        """
        positions = match(self.graph, truth.nodes)[rows]
        doubtful = np.append(self._revealed.code >= 0, bool(self._lacking))[positions]  # -1 is for nodes that it lacks
        refuse_seen(self, (truth.nodes[row] for row in rows[doubtful].tolist()))
        codes = self._codes(truth)[rows]
        # A compiled replay takes only unlabelled nodes of the graph, of classes already seen.
        special = (positions < 0) | _is_first(codes) | ~_is_first(rows)
        singles = np.flatnonzero(special)
        bounds = np.unique(np.concatenate([singles, singles + 1, np.arange(0, len(rows), _CHUNK), [len(rows)]]))
        predicted = np.empty(len(rows), np.int32)
        with progress("Replaying", len(rows)) as advance, listening(None):
            for start, stop in pairwise(bounds.tolist()):
                block = slice(start, stop)
                compiled = None if special[start] else self._online.trials(positions[block], codes[block])
                if compiled is not None:
                    predicted[block] = compiled
                    self._record(positions[block], codes[block])
                    advance(stop - start)
                    continue
                for trial in range(start, stop):
                    position, code = int(positions[trial]), int(codes[trial])
                    if position >= 0:
                        predicted[trial] = decide_online(self._online, position)
                        self._learn(position, code)
                    else:
                        node = truth.nodes[rows[trial]]
                        predicted[trial] = self._lacking.get(key(node), (node, UNREACHABLE))[1]
                        self._learn_lacking(node, code)
                    advance(1)
        return to_numpy([*self._classes.names, None])[predicted], predicted != codes

    def __repr__(self) -> str:
        return f"<Learner {self.method}: {self.n_labels:,} labels on {self.graph.n_nodes:,} nodes>"

    def _start(self) -> Online:
        return start_online(self.method, self._revealed)

    @cached_property
    def _embedding(self) -> Embedding:
        return Embedding(self.graph.adjacency, self.seed, self._revealed.attributes)

    def _result(self, graph: Graph, task: Task, fit: Fit, lacking: list[tuple[Any, int]]) -> Result:
        rank = {code: place for place, code in enumerate(self._revealed.classes.tolist())}
        nodes = as_column([node for node, _ in lacking], "The labelled nodes")
        codes = np.array([rank[code] for _, code in lacking], np.int32)
        result = Result(graph, self.method, task, fit, as_column(self.classes, "The classes"), nodes, codes)
        notes = task.attributes.notes if self.method.uses_attributes else left_out(graph, self.method.name)
        result.info["notes"] = [*notes, *result.info["notes"]]
        return result

    def _check_room(self, new_classes: int) -> None:
        n = self.graph.n_nodes
        work = f"A learner of {self.method}, on {n:,} nodes with {new_classes:,} new classes,"
        check_memory(n * new_classes * self._online.cell_bytes, work, "The methods wta and vote need less.")

    def _codes(self, labels: Labels) -> Ints:
        self._check_room(len(labels.classes) - self._revealed.n_codes)
        self._leaks.column = labels.info.get("column") or self._leaks.column
        return np.array([self._classes.code(name) for name in to_list(labels.classes.column)], np.int32)[labels.codes]

    def _learn(self, position: int, code: int) -> None:
        earlier = self._revealed.code[position]
        if earlier == code:
            return
        if earlier >= 0:
            self._forget(position)
        self._classes.count(code, 1)
        self._revealed.add(position, code)
        self._online.learn(position, code)

    def _record(self, positions: Ints, codes: Ints) -> None:
        self._classes.count_many(codes)
        self._revealed.add_many(positions, codes)

    def _forget(self, position: int) -> None:
        code = int(self._revealed.code[position])
        self._revealed.remove(position)
        self._classes.count(code, -1)
        self._online.forget(position, code)

    def _learn_lacking(self, node: Node, code: int) -> None:
        (node,) = to_list(as_column([node], "The node"))
        if node is None:
            raise InputError("A node's id cannot be None, NaN or empty.")
        if key(node) in self._lacking:
            self._classes.count(self._lacking_code(node), -1)
        self._lacking[key(node)] = node, code
        self._classes.count(code, 1)

    def _lacking_code(self, node: Node) -> int:
        try:
            return self._lacking[key(node)][1]
        except (KeyError, TypeError):
            raise InputError(f"Node {node!r} is not in the graph.") from None


class _Batch(Learner):
    def _start(self) -> Online:
        return Refit(self.method, self._revealed)


def predict_batch(graph: Graph, labels: Labels, method: Method, classes: ColumnLike | None, seed: int) -> Result:
    """The `predict_all` of a learner with these labels, without preparing one to learn online."""
    model = _Batch(graph, method, classes, seed)
    model.learn_many(labels)
    return model.predict_all()


def refuse_seen(model: Any, nodes: Iterable[Any]) -> None:
    """A learner or store that is asked about its own labels makes no mistake, which measures nothing."""
    for node in nodes if hasattr(model, "status") and getattr(model, "n_labels", None) else ():
        try:
            status = model.status(node)
        except InputError:  # neither in the graph nor labelled
            continue
        if status == "given":
            raise InputError(
                f"The learner already has the label of {node!r}, so its mistakes would mean nothing. Start a new "
                "learner, or play only nodes that it has not seen."
            )


def _is_first(values: Ints) -> Bools:
    """Whether each value appears here for the first time."""
    places = np.arange(len(values), dtype=np.int32)
    first = np.full(values.max(initial=-1) + 1, len(values), np.int32)
    np.minimum.at(first, values, places)
    return first[values] == places


def learner(
    graph: GraphLike, method: str | Method = DEFAULT, classes: ColumnLike | None = None, seed: int = 0
) -> Learner:
    """Start an online node classifier, which predicts and learns one node at a time.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    method : str or Method, default "auto"
        A method, or its name with any options, such as ``"wta:trees=7"``.
    classes : iterable, optional
        The allowed labels. By default, classes are found as they come.
    seed : int, default 0
        The seed of the method's random numbers.

    Returns
    -------
    Learner
        A learner with no labels yet.

    Examples
    --------
    >>> import nodecast as nc
    >>> model = nc.learner(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), "harmonic")
    >>> model.learn_many({"a": "x", "d": "y"})
    >>> model.predict("c")
    'y'
    """
    return Learner(as_graph(graph), resolve(method), classes, whole_number("seed", seed))
