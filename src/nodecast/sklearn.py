"""A scikit-learn classifier that takes the place of `LabelSpreading` and `LabelPropagation`."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np

from nodecast.api.batch import predict
from nodecast.core.arrays import Array, Bools, Floats
from nodecast.core.errors import InputError, whole_number
from nodecast.core.extras import require
from nodecast.graph.columns import is_missing
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.methods import DEFAULT, resolve
from nodecast.neighbors.point_set import PointSet
from nodecast.neighbors.points import as_points, like
from nodecast.tables.matrices import holds_distances

require("sklearn", "sklearn", "NodeClassifier")

from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.metrics import accuracy_score  # noqa: E402
from sklearn.utils import multiclass, validation  # noqa: E402

_UNLABELLED = (-1, "-1", "-1.0")  # NumPy turns -1 into text where the other labels are text
_METRICS = ("euclidean", "cosine", "precomputed")


class NodeClassifier(ClassifierMixin, BaseEstimator):
    """Semi-supervised classification on the graph of nearest neighbours. A label of -1, None or NaN is unknown.

    Where 1 is the only other label, -1 is a class.

    Parameters
    ----------
    method : str or Method, default="auto"
        Any of nodecast's methods.
    n_neighbors : int, default=10
        How many neighbours each point is joined to.
    metric : {"euclidean", "cosine", "precomputed"}, default="euclidean"
        With "precomputed", `fit` takes a square matrix of similarities (not distances), and `predict` the similarities
        of new points to the fitted ones. `fit` also takes a `Graph`, with any metric.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_, transduction_, label_distributions_
        The classes; each fitted point's class; and its probabilities.
    reached_
        Whether a label is connected to each fitted point. If not, it has the class of the nearest labelled point.
    graph_, info_
        The graph, and the `info` of its result. If ``info_["standardised"]`` is set, the columns seemed to be in
        different units, and the graph is that of the scaled points.
    """

    def __init__(
        self, method: Any = DEFAULT, n_neighbors: int = 10, metric: str = "euclidean", random_state: Any = 0
    ) -> None:
        self.method, self.n_neighbors, self.metric, self.random_state = method, n_neighbors, metric, random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Label every row of `X` from those that `y` labels."""
        method, seed = resolve(self.method), self._seed()
        if self.metric not in _METRICS:
            raise InputError(f"metric must be one of {', '.join(map(repr, _METRICS))}, not {self.metric!r}.")
        X = X if isinstance(X, Graph) else self._checked(X, reset=True)
        known, labels = _known_labels(y, X.n_nodes if isinstance(X, Graph) else X.shape[0])
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) == 1 and not known.all():
            message = f"y has one class, {classes.tolist()[0]!r}, so every point gets it. -1 means unlabelled here."
            warnings.warn(message, stacklevel=2)
        graph = X if isinstance(X, Graph) else self._graph(X, seed)
        given = Labels.from_columns(graph.index.take(np.flatnonzero(known)), codes)
        result = predict(graph, Labels.of(given, as_classes=True), method, seed)

        self._spread = None
        if graph.point_set is not None and result.info.get("standardised"):
            adjacency, point_set, self._spread = graph.point_set.standardised
            graph = Graph(adjacency, graph.index, graph.info, point_set)
        component = graph.adjacency.component
        self.classes_, self.graph_, self.info_ = classes, graph, result.info
        self.reached_ = np.isin(component, component[known], kind="table")
        self._prior = np.bincount(codes) / len(codes)
        self.label_distributions_, chosen = result.probabilities.copy(), result.codes.copy()
        if (unreached := chosen < 0 if graph.point_set is None else ~self.reached_).any():
            self.label_distributions_[unreached] = guesses = self._guess(unreached, known, codes)
            chosen[unreached] = guesses.argmax(axis=1)
        self.transduction_ = classes[chosen]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The weighted mean of the probabilities of each row's neighbours among the fitted points."""
        validation.check_is_fitted(self)
        X, point_set = self._checked(X, reset=False), self.graph_.point_set
        if self._spread is not None:
            X = like(as_points(X, "euclidean"), self._spread[None]) / self._spread
        totals = (
            _similarities(X, self.graph_) if point_set is None else _links(X, point_set)
        ) @ self.label_distributions_
        totals[~totals.any(axis=1)] = self._prior
        return totals / totals.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        """The most probable class of each row."""
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the rows that `y` labels."""
        predicted = self.predict(X)
        known, labels = _known_labels(y, len(predicted), -1 in self.classes_.tolist())
        validation.check_consistent_length(predicted, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(accuracy_score(labels, predicted[known], sample_weight=weights))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return whole_number("random_state", self.random_state)
        return int(validation.check_random_state(self.random_state).randint(2**31 - 1))

    def _checked(self, X: Any, reset: bool) -> Any:
        # Our own refusal of NaN names the row.
        return validation.validate_data(self, X, reset=reset, accept_sparse="csr", ensure_all_finite=False)

    def _graph(self, X: Any, seed: int) -> Graph:
        if self.metric != "precomputed":
            return Graph.from_features(
                X, whole_number("n_neighbors", self.n_neighbors, 1), metric=self.metric, seed=seed
            )
        graph = Graph.from_scipy(X)
        if holds_distances(X, graph):  # which is what "precomputed" means elsewhere in scikit-learn
            raise InputError(
                "X looks like distances, but a precomputed graph holds similarities: larger is closer. Pass the "
                "features, or a kernel of the distances. If these are similarities, pass Graph.from_scipy(X)."
            )
        return graph

    def _guess(self, unreached: Bools, known: Bools, codes: Array) -> Floats:
        """As wherever there is no evidence, half goes to the nearest label and half is shared."""
        point_set, count = self.graph_.point_set, len(self.classes_)
        guesses = np.tile(self._prior, (int(unreached.sum()), 1))
        found = np.zeros(len(guesses), bool)
        if point_set is not None:
            links = PointSet(point_set.points[known], point_set.width[known], 1, point_set.metric).links(
                point_set.points[unreached]
            )
            found = links.weight[:, 0] > 0
            guesses[found] = 0.5 / count + 0.5 * (codes[links.neighbour[found]] == np.arange(count))
        if not found.all():
            message = f"Points similar to no labelled one get the commonest class: {(~found).sum():,}. See reached_."
            warnings.warn(message, stacklevel=3)
        return guesses


def _known_labels(y: Any, count: int, signed: bool | None = None) -> tuple[Bools, Array]:
    """Which rows have a label, and those labels. -1 is a class if `signed`: by default, if 1 is the only other."""
    if y is None:
        raise InputError("NodeClassifier requires y to be passed, but the target y is None.")
    y = validation.column_or_1d(np.asarray(y, object if isinstance(y, list | tuple) else None), warn=True)
    if len(y) != count:
        raise InputError(f"X has {count:,} rows but y has {len(y):,}. Give every row a label, or -1 if it has none.")
    if y.dtype.kind in "biuf":
        given, marked = ~np.isnan(y), y == -1
    else:
        given = np.array([not is_missing(label) for label in y.tolist()])
        marked = np.array([there and label in _UNLABELLED for there, label in zip(given, y.tolist(), strict=True)])
    if signed is None:
        signed = y.dtype.kind != "U" and set(y[given & ~marked].tolist()) == {1}
    known = given if signed else given & ~marked
    if not known.any():
        raise InputError("y labels no row: every entry is -1, None or NaN.")
    labels = y[known]
    if y.dtype == object and not all(isinstance(label, str) for label in labels):
        labels = np.array(labels.tolist())
    if labels.dtype.kind not in "biuU":
        validation.assert_all_finite(labels, input_name="y")
        if (kind := multiclass.type_of_target(labels, "y")) not in ("binary", "multiclass"):
            raise InputError(f"Unknown label type: {kind}. y must hold classes; for real values, use interpolate.")
    return known, labels


def _links(X: Any, point_set: PointSet) -> Any:
    """The weights of the rows of `X` to the fitted points. A copy of a fitted point listens to its copies alone."""
    from scipy.sparse import csr_array

    neighbour, distance, weight = point_set.links(X)
    weight = np.where(distance[:, :1] == 0, distance == 0, weight)
    starts = np.arange(len(weight) + 1) * weight.shape[1]
    return csr_array((weight.ravel(), neighbour.clip(0).ravel(), starts), (len(weight), point_set.n_points))


def _similarities(X: Any, graph: Graph) -> Any:
    if X.shape[1] != graph.n_nodes:
        raise InputError(f"X needs a column for each of the {graph.n_nodes:,} fitted nodes, not {X.shape[1]:,}.")
    validation.assert_all_finite(X, input_name="X")
    validation.check_non_negative(X, "NodeClassifier")
    return X
