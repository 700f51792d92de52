"""A prediction for every node, and the ways to act on it: queues, prediction sets and reasons."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from nodecast.api.explanation import Explanation
from nodecast.api.prediction import GIVEN, PREDICTED, UNREACHABLE, Prediction, class_code
from nodecast.base.calibration import platt_scaled, queue_length
from nodecast.base.conformal import prediction_sets
from nodecast.base.cross_validation import cross_validate
from nodecast.base.task import Fit, HeldOut, Task
from nodecast.core.arguments import listed
from nodecast.core.arrays import Bools, Floats, Ints
from nodecast.core.errors import whole_number
from nodecast.core.notebook import summary_html
from nodecast.core.numbers import checked_share
from nodecast.core.types import Label, MatrixLike, Node, PathLike, SupportsItems
from nodecast.graph.columns import key, to_numpy

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Result(Prediction):
    """A predicted label for every node, as `predict` returns it.

    ``result[node]`` is a node's label. The arrays are read-only, in the order of ``graph.nodes``, and then come the
    labelled nodes that the graph lacks.

    Attributes
    ----------
    classes : ndarray
        The classes, sorted: the columns of `probabilities`.
    codes : ndarray of int32
        Each node's position in `classes`, or -1 where it is unreachable.
    info : dict
        Facts about the run: at least ``method``, ``seed``, ``exact`` and ``notes``, a list of sentences.
    graph : Graph
        The graph.
    method : Method
        The method, with its options.
    task : Task
        What the method was given.
    fit : Fit
        What it returned.

    Examples
    --------
    >>> import nodecast as nc
    >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"}, "harmonic")
    >>> result["b"], result.status.tolist()
    ('x', ['given', 'predicted', 'predicted', 'given'])
    """

    def queue(
        self, label: Label, precision: float | None = None, top: int | None = None, *, all_nodes: bool = False
    ) -> pd.DataFrame:
        """A review queue: the unlabelled nodes that most likely have a class, with reasons.

        Parameters
        ----------
        label : hashable
            The class to find.
        precision : float, optional
            Cut the queue where the share of it that is expected to have the class falls below this. A method other than
            ``auto`` is cross-validated for that, and its probabilities are calibrated.
        top : int, optional
            The most rows to return.
        all_nodes : bool, default False
            Of a graph that was read as bipartite, whether to include the second kind of node.

        Returns
        -------
        pandas.DataFrame
            The columns ``node``, ``probability`` and ``reasons``, likeliest first. The mean probability is the expected
            precision. Only ``auto`` gives reasons.

        Examples
        --------
        >>> import nodecast as nc
        >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"})
        >>> result.queue("x", top=1)[["node", "reasons"]]
          node          reasons
        0    b  edge with a (x)
        """
        import pandas as pd

        code, top = self._code(label), None if top is None else whole_number("top", top, 1)
        wanted = self.status_codes == PREDICTED
        if not all_nodes and self.graph.first_kind is not None:
            wanted[: self.graph.n_nodes] &= self.graph.first_kind
        nodes = np.flatnonzero(wanted)
        nodes = nodes[np.argsort(-self.probabilities[nodes, code], kind="stable")[:top]]
        probability = self.probabilities[nodes, code]
        if precision is not None:
            precision = checked_share("precision", precision)
            if self.fit.held_out is None:
                held = self._held_out
                probability = platt_scaled(probability, held.probabilities[:, code], self.task.codes[held.rows] == code)
            probability = probability[: queue_length(probability, precision)]
            nodes = nodes[: len(probability)]
        explanation = self._explanation
        reasons = explanation.texts(nodes, code) if explanation.is_possible else [""] * len(nodes)
        columns = {"probability": probability, "reasons": pd.Series(reasons, dtype=object)}
        return pd.DataFrame({"node": to_numpy(self.index.take(nodes)), **columns})

    def sets(self, coverage: float = 0.9) -> Bools:
        """Conformal prediction sets: for each node, the classes among which the true one is with a given probability.

        They are calibrated on held-out labels. A method other than ``auto`` is run up to ten more times for that.

        Parameters
        ----------
        coverage : float, default 0.9
            The share of the predicted nodes whose set should hold their class.

        Returns
        -------
        ndarray of bool
            A row per node and a column per class. A set always holds the node's label. That of a given node holds
            nothing else, and that of an unreachable node holds every class, as do all where labels are too few.

        Examples
        --------
        >>> import nodecast as nc
        >>> result = nc.predict(nc.generators.path(100), {node: "xy"[node >= 50] for node in range(0, 100, 3)})
        >>> result.classes[result.sets(0.9)[10]].tolist()
        ['x']
        """
        coverage, held = checked_share("coverage", coverage), self._held_out
        sets = prediction_sets(self.probabilities, held, self.task.codes[held.rows], coverage)
        sets[self.status_codes == GIVEN], sets[self.status_codes == UNREACHABLE] = False, True
        sets[self.codes >= 0, self.codes[self.codes >= 0]] = True
        return sets

    def explain(self, node: Node, label: Label | None = None, count: int = 5) -> pd.DataFrame:
        """The labelled nodes, relations and features that spoke most for a class at a node.

        A given label is its own reason, and an unreachable node has none.

        Parameters
        ----------
        node : hashable
            The node's id.
        label : hashable, optional
            The class. By default, the predicted one.
        count : int, default 5
            The most rows to return.

        Returns
        -------
        pandas.DataFrame
            A row for each reason, heaviest first: a labelled ``node`` and its ``label``, or else a ``feature``; its
            ``weight``, a share of all that speaks for the class; and the ``reason`` in words.

        Raises
        ------
        InputError
            If the method does not explain its predictions. ``auto`` does.

        Examples
        --------
        >>> import nodecast as nc
        >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"})
        >>> result.explain("b", "y")
          node label  weight feature                              reason
        0    d     y     1.0    None  reaches d (y) in 2 steps through c
        """
        if isinstance(label, Integral) and not any(isinstance(key(name), int | float) for name in self._names):
            label, count = None, int(label)  # where no class is a number, this can only be the count
        position, count = self.position(node), whole_number("count", count, 1)
        code = self.codes[position] if label is None else self._code(label)
        return self._explanation.frame(position, int(code), count)

    def reasons(self, nodes: Iterable[Node] | None = None, label: Label | None = None) -> list[str]:
        """The three main reasons of `explain` in one text, for many nodes at once.

        Parameters
        ----------
        nodes : iterable, optional
            The nodes' ids, or one id. By default, all of `nodes`.
        label : hashable, optional
            The class. By default, each node's predicted one.

        Returns
        -------
        list of str
            A text for each node, which is empty unless its status is ``"predicted"``.

        Examples
        --------
        >>> import nodecast as nc
        >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"})
        >>> result.reasons()
        ['', 'edge with a (x)', 'edge with d (y)', '']
        """
        positions = np.arange(len(self)) if nodes is None else np.array([*map(self.position, listed(nodes))], int)
        codes = self.codes[positions] if label is None else self._code(label)
        return self._explanation.texts(positions, codes)

    def importances(self) -> dict[str, float]:
        """The columns of features that mattered, most important first.

        Returns
        -------
        dict
            By the column's name, how far it typically moves a node's log odds, also through its neighbours' values.

        Examples
        --------
        >>> import nodecast as nc
        >>> import pandas as pd
        >>> people = pd.DataFrame({"age": [node * 37 % 90 for node in range(300)], "floor": [1, 2, 3, 4] * 75})
        >>> labels = {node: "old" if age > 45 else "young" for node, age in people["age"][:70].items()}
        >>> list(nc.predict(nc.generators.path(300).with_features(people), labels).importances())
        ['age', 'floor']
        """
        return self._explanation.importances()

    def suspects(self, count: int | None = None) -> pd.DataFrame:
        """Label-noise detection: the given labels that the others contradict most.

        This cross-validates, so it runs the method again up to ten times.

        Parameters
        ----------
        count : int, optional
            The most rows to return. By default, one for each label.

        Returns
        -------
        pandas.DataFrame
            The columns ``node``, ``label``, the class ``predicted`` without that label, and ``suspicion``: the
            probability that the node then is of another class than given, highest first. A label that no other reaches
            has None and 0.

        Examples
        --------
        >>> import nodecast as nc
        >>> graph = nc.Graph.from_edges([0, 0, 0, 1, 1, 2], [1, 2, 3, 2, 3, 3])
        >>> nc.predict(graph, {0: "x", 1: "x", 2: "y", 3: "x"}, "harmonic").suspects(1)
           node label predicted  suspicion
        0     2     y         x        1.0
        """
        import pandas as pd

        count = None if count is None else whole_number("count", count, 1)
        predicted, probabilities = self._cross_validated
        suspicion = (1 - probabilities[np.arange(len(predicted)), self.task.codes]) * (predicted >= 0)
        rows = np.lexsort((self.task.nodes, -suspicion))[:count]
        codes = {"label": self.task.codes[rows], "predicted": predicted[rows]}
        labels = {name: pd.Series(self._names[own], dtype=object) for name, own in codes.items()}
        nodes = to_numpy(self.index.take(self.task.nodes[rows]))
        return pd.DataFrame({"node": nodes, **labels, "suspicion": suspicion[rows]})

    def plot(self, path: PathLike | None = None, positions: SupportsItems | MatrixLike | None = None) -> Figure:
        """Draw the graph, coloured by label. Of a large graph, a sample is drawn. This needs the extra ``plot``.

        Parameters
        ----------
        path : str or path, optional
            Where to save the picture, in the format of its extension.
        positions : mapping or array of shape (n_nodes, 2), optional
            Each node's x and y. By default, the graph's own points if they are in the plane, or a force-directed
            layout.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.

        Examples
        --------
        >>> import nodecast as nc
        >>> result = nc.predict(nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"]), {"a": "x", "d": "y"}, "harmonic")
        >>> figure = result.plot("labels.png")
        """
        from nodecast.api.picture import plot

        return plot(self, path, positions)

    @cached_property
    def _cross_validated(self) -> tuple[Ints, Floats]:
        return cross_validate(self.method, self.task)

    @property
    def _held_out(self) -> HeldOut:
        if self.fit.held_out is not None:
            return self.fit.held_out
        predicted, probabilities = self._cross_validated
        rows = np.flatnonzero(predicted >= 0)
        return HeldOut(rows, probabilities[rows], np.ones(len(rows)), True)

    @cached_property
    def _explanation(self) -> Explanation:
        return Explanation(self)

    def _code(self, label: Label) -> int:
        return class_code(self._names[:-1].tolist(), label)

    def _repr_html_(self) -> str:
        counts = [
            np.bincount(self.codes[self.status_codes == status], minlength=len(self.classes))
            for status in (GIVEN, PREDICTED)
        ]
        rows = [
            (self._names[code], counts[0][code], counts[1][code])
            for code in np.argsort(-np.add(*counts), kind="stable")
        ]
        return summary_html(repr(self)[1:-1], self.info["notes"], ("class", "given", "predicted"), rows)


def no_evidence(task: Task) -> Fit:
    """The fit of a task without labels, which no method is asked for."""
    return Fit(np.zeros((task.graph.n_nodes, task.n_classes), np.float32))
