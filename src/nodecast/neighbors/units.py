"""Whether the columns of some points may be in different units, so that the widest would hide the others."""

import numpy as np

from nodecast.core.arrays import Array, Floats
from nodecast.neighbors.points import Matrix, is_sparse

_SAMPLE = 5000
_SORTED, _FEWEST_COMPONENTS = 1.1, 5  # principal components narrow in turn, up to this factor in a sample


def unevenness(points: Matrix) -> float:
    """The widest column's range over the lower quartile of the ranges: near 1 for pixels and embeddings.

    It is 1 for sparse counts and for principal components, whose spreads differ for a reason.
    """
    if is_sparse(points):
        return 1.0
    sample = points[:: 1 + len(points) // _SAMPLE].astype(float)
    ranges = np.sort(np.ptp(sample, axis=0))
    ranges = ranges[ranges > 0]
    ratio = float(ranges[-1] / ranges[(len(ranges) - 1) // 4]) if len(ranges) else 1.0
    return 1.0 if ratio > 2 and _are_components(sample) else ratio


def spreads(points: Array) -> Floats:
    """Each column's standard deviation. That of a constant column is infinite, so that it counts for nothing."""
    ranges = np.ptp(points, axis=0).astype(float)
    varies = ranges > 0
    ranges[varies] *= (points[:, varies] / ranges[varies]).std(axis=0)  # or squares might underflow
    return np.where(varies, ranges, np.inf)


def _are_components(sample: Array) -> bool:
    spread = sample.std(axis=0)
    centred = (np.abs(sample.mean(axis=0))[1:] <= spread[1:] / 2).all()  # a truncated SVD's first is not
    return bool(len(spread) >= _FEWEST_COMPONENTS and centred and (spread[2:] <= _SORTED * spread[1:-1]).all())
