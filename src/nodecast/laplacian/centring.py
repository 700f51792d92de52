"""Subtract each component's mean: the projection that removes a Laplacian's null space."""

import numpy as np

from nodecast.core.arrays import Floats, Ints
from nodecast.core.kernel import kernel


def centre(columns: Floats, component: Ints, mass: Floats) -> Floats:
    """Subtract, in place, each column's mean by `mass` over each component. One without mass stays as it is."""
    totals = np.bincount(component, mass)
    share = mass / np.where(totals > 0, totals, 1)[component]
    _centre(columns, component, share, np.zeros((len(totals), columns.shape[1])))
    return columns


@kernel(allocates=False)
def _centre(columns: Floats, component: Ints, share: Floats, means: Floats) -> None:
    for node in range(len(columns)):
        for column in range(columns.shape[1]):
            means[component[node], column] += share[node] * columns[node, column]
    for node in range(len(columns)):
        for column in range(columns.shape[1]):
            columns[node, column] -= means[component[node], column]
