"""Solve within one component, at a cost that does not depend on the others."""

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.subgraphs import Components
from nodecast.laplacian.solver import Solver


class LocalSolver:
    """Columns of L⁺, in the unit of the whole graph's heaviest edge. A component is prepared when first needed."""

    def __init__(self, graph: Adjacency) -> None:
        self.graph, self._components = graph, Components(graph)
        self.place = self._components.place
        self._prepared: dict[int, tuple[Ints, Solver]] = {}

    def potentials(self, source: int, sinks: Array) -> tuple[Ints, Floats]:
        """The nodes of the source's component, and a column on them for a unit flow to each of `sinks`.

        The sink -1 stands for all nodes alike, which gives the source's own column of L⁺.
        """
        part = int(self.graph.component[source])
        if part not in self._prepared:
            nodes, graph = self._components[part]
            self._prepared[part] = nodes, Solver(graph)
        nodes, solver = self._prepared[part]
        flows, unit = np.zeros((len(nodes), len(sinks))), self.graph.weight_range[1]
        flows[self.place[source]] = unit
        flows[self.place[sinks[sinks >= 0]], np.flatnonzero(sinks >= 0)] -= unit
        return nodes, solver.solve(flows)
