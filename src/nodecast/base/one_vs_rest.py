"""One-vs-rest: a multi-class method from a binary one."""

from collections.abc import Callable

import numpy as np

from nodecast.base.task import Task
from nodecast.core.arrays import Array, Floats
from nodecast.core.progress import progress
from nodecast.core.threads import threaded


def one_vs_rest(task: Task, margins: Callable[[Floats], Array], rows: int | None = None) -> Floats:
    """A column for each class: what `margins` makes of it against all others, on threads.

    `margins` takes +1 or -1 for each of `task.nodes` and gives every node's evidence for +1. Flipping the signs must
    flip the evidence, so two classes take one call. A class without labels gets zeros, and a sole class ones.
    `rows` is for margins that cover only that many nodes.
    """
    columns = np.zeros((rows or task.graph.n_nodes, task.n_classes))
    given = np.unique(task.codes).tolist()
    if len(given) == 1:
        columns[:, given] = 1
    elif len(given) == 2:
        columns[:, given[0]] = margins(np.where(task.codes == given[0], 1.0, -1.0))
        columns[:, given[1]] = -columns[:, given[0]]
    else:
        with progress("Classes", len(given)) as advance:
            solved = threaded(lambda code: margins(np.where(task.codes == code, 1.0, -1.0)), given)
            for code, column in zip(given, solved, strict=True):
                columns[:, code] = column
                advance(1)
    return columns
