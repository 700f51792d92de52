"""A method's memory footprint, so that a job that cannot fit is refused before it starts."""

from typing import NamedTuple

from nodecast.base.task import Task
from nodecast.core.memory import check_memory


class Footprint(NamedTuple):
    """Bytes at the peak of a prediction, beyond the graph. On the low side, so that what fits is not refused."""

    node: int = 40
    cell: int = 12  # for each node and class; a result's own scores and probabilities take this much
    edge: int = 0

    def of(self, task: Task) -> int:
        return task.graph.n_nodes * (self.node + self.cell * task.n_classes) + task.graph.n_edges * self.edge

    def check(self, method: str, task: Task) -> None:
        graph, needed = task.graph, self.of(task)
        lighter = " The methods wta and vote need less." * (needed > 2 * Footprint().of(task))
        check_memory(
            needed,
            f"The method {method}, on {graph.n_nodes:,} nodes, {graph.n_edges:,} edges and {task.n_classes:,} classes,",
            f"The need grows with nodes times classes.{lighter}",
        )
