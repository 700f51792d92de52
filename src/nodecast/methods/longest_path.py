"""The longest-path rule for the Ising model at zero temperature (Herbster, Pasteris and Ghosh 2015)."""

from dataclasses import dataclass

import numpy as np

from nodecast.base.footprint import Footprint
from nodecast.base.method import Method, Online, Refit
from nodecast.base.one_vs_rest import one_vs_rest
from nodecast.base.revealed import Revealed
from nodecast.base.task import Fit, Task
from nodecast.ising.zero_temperature import MinimumCuts


@dataclass(frozen=True)
class LongestPath(Method):
    """The label that all minimum cuts agree on, or else the one with the shorter longest path along the flow.

    References
    ----------
    Herbster, Pasteris and Ghosh (2015). Online prediction at the limit of zero temperature.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph = nc.Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2.0, 1.0, 2.0])
    >>> nc.predict(graph, {"a": "x", "d": "y"}, nc.methods.LongestPath()).labels.tolist()
    ['x', 'x', 'y', 'y']
    """

    name = "longest-path"
    footprint = Footprint(edge=60)

    def fit(self, task: Task) -> Fit:
        margins = one_vs_rest(task, lambda signs: MinimumCuts(task.graph, task.nodes, signs).longest_path_margins())
        return Fit((1 + margins) / 2 * task.present.any(axis=0))

    def online(self, revealed: Revealed) -> Online:
        return _Conservative(self, revealed)


class _Conservative(Refit):
    """A label on which all minimum cuts already agree changes none of them, and needs no new flow."""

    def learn(self, node: int, code: int) -> None:
        if self._version == self.revealed.version - 1:
            row = self.revealed.by_code(self._fit.scores[node])
            if row[code] == 1 and np.count_nonzero(row) == 1:
                self._version += 1
