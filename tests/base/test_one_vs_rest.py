import numpy as np
import pytest

from nodecast.base.one_vs_rest import one_vs_rest
from nodecast.base.task import Task
from tests.graphs import path


@pytest.mark.parametrize(
    ("codes", "columns", "calls"),
    [
        ([2, 2, 2], [[0, 0, 0], [0, 0, 0], [1, 1, 1]], 0),
        ([2, 0, 2], [[-1, 2, -3], [0, 0, 0], [1, -2, 3]], 1),
        ([2, 0, 1], [[-1, 2, -3], [-1, -2, 3], [1, -2, -3]], 3),
    ],
)
def test_each_given_class_meets_the_rest_once(codes, columns, calls):
    asked = []

    def margins(signs):
        asked.append(signs)
        return signs * [1, 2, 3]

    task = Task(path(3).adjacency, np.arange(3, dtype=np.int32), np.array(codes, np.int32), 3)
    assert one_vs_rest(task, margins).T.tolist() == columns
    assert len(asked) == calls
