"""A prediction's reasons, by the names of nodes and classes."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nodecast.api.prediction import GIVEN, PREDICTED, Prediction
from nodecast.core.arrays import Array
from nodecast.core.errors import InputError
from nodecast.core.progress import progress
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.columns import key, to_list, to_numpy
from nodecast.methods import DEFAULT

if TYPE_CHECKING:
    import pandas as pd

    from nodecast.reasons.surrogate import Reasons, Surrogate

_IN_TEXT = 3  # reasons
_MINOR = 0.1  # a reason with under this share of the first one's weight is left out of a text
_BLOCK = 4000  # nodes at a time


class Explanation:
    """It keeps the prediction's parts, and not the prediction, which would be a reference cycle."""

    def __init__(self, prediction: Prediction) -> None:
        self._task, self._fit, self._method = prediction.task, prediction.fit, prediction.method
        self._index, self._codes, self._status = prediction.index, prediction.codes, prediction.status_codes
        self._dates = prediction.graph.info.get("dates", [])
        self._classes, self._names = prediction.classes.tolist(), prediction.names

    @property
    def is_possible(self) -> bool:
        return self._method.name == DEFAULT and isinstance(self._task.graph, Adjacency)

    def frame(self, position: int, code: int, count: int) -> pd.DataFrame:
        import pandas as pd

        nodes = np.array([position])
        if self._status[position] == PREDICTED:
            found = self._surrogate.reasons(nodes, code, count)
            named, weights = found.node, found.weight
            features, words = self._surrogate.features(found), self._words(found, nodes)
        else:
            named = nodes[: int(self._status[position] == GIVEN and self._codes[position] == code)]
            weights, features, words = np.ones(len(named)), [None] * len(named), ["its label is given"] * len(named)
        ids: Any = to_numpy(self._index.take(np.maximum(named, 0)))
        if (named < 0).any():
            ids = pd.Series(np.where(named < 0, None, ids.astype(object)), dtype=object)
        labels = [self._classes[self._codes[node]] if node >= 0 else None for node in named.tolist()]
        label, feature, reason = (pd.Series(cells, dtype=object) for cells in (labels, features, words))
        return pd.DataFrame({"node": ids, "label": label, "weight": weights, "feature": feature, "reason": reason})

    def texts(self, positions: Array, codes: Array | int) -> list[str]:
        texts, codes = [""] * len(positions), np.where(self._status[positions] == PREDICTED, codes, -1)
        with progress("Giving reasons", int(np.count_nonzero(codes >= 0))) as advance:
            for code in np.unique(codes[codes >= 0]).tolist():
                own = np.flatnonzero(codes == code)
                for rows in np.split(own, range(_BLOCK, len(own), _BLOCK)):
                    found = self._surrogate.reasons(positions[rows], code, _IN_TEXT)
                    found = found.take(found.weight >= _MINOR * found.weight[np.searchsorted(found.row, found.row)])
                    phrases = self._words(found, positions[rows])
                    for row, phrase in zip(rows[found.row].tolist(), phrases, strict=True):
                        texts[row] += f"; {phrase}" if texts[row] else phrase
                    advance(len(rows))
        return texts

    def importances(self) -> dict[str, float]:
        features = self._task.attributes.features
        if features is None or not features.columns or not (self._status == PREDICTED).any():
            return {}
        columns = set(features.columns)
        return {name: size for name, size in self._surrogate.importances.items() if name in columns}

    @cached_property
    def _surrogate(self) -> Surrogate:
        from nodecast.reasons.surrogate import Surrogate  # a prediction need not load SciPy

        if self._method.name != DEFAULT:
            raise InputError(f"The method {self._method} does not explain its predictions. The method auto does.")
        return Surrogate(self._task, self._fit.scores, self._fit.info.get("weighting"))

    def _words(self, found: Reasons, nodes: Array) -> list[str]:
        classes = [f"class {name}" if isinstance(key(name), int | float) else str(name) for name in self._classes]
        return self._surrogate.words(found, nodes, self._called, classes, self._dates)

    def _called(self, positions: Array) -> list[str]:
        ids = self._index.take(positions)
        return list(map(str, to_list(ids))) if self._names is None else self._names.of(ids)
