"""A user's features as a clean matrix: a C-contiguous array or a canonical CSR array, in float32 or float64."""

from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints, Offsets
from nodecast.core.errors import InputError
from nodecast.graph.columns import as_array

Matrix = Any
Metric = Literal["euclidean", "cosine"]

LARGEST = 1e150  # so that squares stay finite


class Rows(NamedTuple):
    """A matrix as kernels read it. A dense one has no `indices`."""

    values: Array
    indices: Ints
    starts: Offsets


def as_points(features: Any, metric: str) -> Matrix:
    """A checked copy of `features`. For the cosine metric its rows have length 1, or 0."""
    if metric not in get_args(Metric):
        raise InputError(f"metric must be 'euclidean' or 'cosine', not {metric!r}.")
    points = as_matrix(features)
    values = stored(points)
    if not extent(points) <= LARGEST:
        entry = int(np.argmin(abs(values) <= np.float64(LARGEST)))
        row = int(np.searchsorted(offsets(points), entry, "right")) - 1
        column = points.indices[entry] if is_sparse(points) else entry % points.shape[1]
        raise InputError(
            f"Row {row} of the features holds {'NaN' if np.isnan(values[entry]) else values[entry]} in column "
            f"{column}, counting from 0. Fill in a finite number below {LARGEST:g}, or drop the row."
        )
    if metric == "cosine":
        _divide_rows(points, _reduce_rows(np.maximum, abs(values), points))  # or squares might underflow
        _divide_rows(points, np.sqrt(squared_norms(points)))
    return points


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def stored(points: Matrix) -> Array:
    """A flat view of the stored values."""
    return points.data if is_sparse(points) else points.reshape(-1)


def offsets(points: Matrix) -> Array:
    """Where each row starts in `stored`."""
    return points.indptr.astype(np.int64) if is_sparse(points) else np.arange(len(points) + 1) * points.shape[1]


def as_rows(points: Matrix) -> Rows:
    return Rows(stored(points), np.asarray(points.indices if is_sparse(points) else (), np.int32), offsets(points))


def extent(points: Matrix) -> float:
    """The largest magnitude, or NaN."""
    return max(-float(stored(points).min(initial=0)), float(stored(points).max(initial=0)))


def squared_norms(points: Matrix) -> Floats:
    if is_sparse(points):
        return _reduce_rows(np.add, np.square(points.data, dtype=np.float64), points)
    return np.einsum("ij,ij->i", points, points, dtype=np.float64)


def like(points: Matrix, model: Matrix) -> Matrix:
    """`points`, dense or sparse as `model` is."""
    if points.shape[1] != model.shape[1]:
        raise InputError(f"The new points have {points.shape[1]:,} features, but the graph's have {model.shape[1]:,}.")
    if is_sparse(points) == is_sparse(model):
        return points
    return type(model)(points) if is_sparse(model) else points.toarray()


def stacked(top: Matrix, bottom: Matrix) -> Matrix:
    if is_sparse(top):
        from scipy.sparse import vstack

        return vstack([top, bottom], "csr")
    return np.concatenate([top, bottom])


def as_matrix(features: Any, dtype: Any = None, vector: bool = False) -> Matrix:
    """A copy, in `dtype` or else the narrowest float that holds it. `vector` takes one dimension for one column."""
    try:
        features = from_sparse_tensor(features)
        if not is_sparse(features):
            features = as_array(features) if hasattr(features, "detach") else features
            features = np.ma.filled(features.astype(float), np.nan) if np.ma.isMA(features) else np.asarray(features)
        if features.dtype.kind not in "biufOU":
            raise TypeError(f"they are {features.dtype}")
        # Float32 halves the memory, where it loses nothing.
        dtype = dtype or (np.float32 if np.can_cast(features.dtype, np.float32) else np.float64)
        if is_sparse(features):
            from scipy.sparse import csr_array

            points = csr_array(features, dtype=dtype, copy=True)
            points.sum_duplicates()
        else:
            with np.errstate(over="ignore"):
                points = np.array(features[:, None] if vector and features.ndim == 1 else features, dtype, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"The features are not a table of real numbers: {error}.") from error
    if points.ndim != 2 or 0 in points.shape:
        raise InputError(f"The features need a row per point and a column per feature, not the shape {points.shape}.")
    return points


def from_sparse_tensor(tensor: Any) -> Matrix:
    """A sparse tensor of PyTorch as a SciPy array. Anything else is left alone."""
    if not str(getattr(tensor, "layout", "")).startswith("torch.sparse"):
        return tensor
    from scipy.sparse import coo_array

    entries = tensor.detach().cpu().to_sparse_coo().coalesce()
    return coo_array((entries.values().numpy(), tuple(entries.indices().numpy())), tuple(entries.shape))


def _reduce_rows(operation: np.ufunc, values: Array, points: Matrix) -> Floats:
    starts = offsets(points)
    filled, totals = np.diff(starts) > 0, np.zeros(points.shape[0])
    totals[filled] = operation.reduceat(values, starts[:-1][filled])
    return totals


def _divide_rows(points: Matrix, divisors: Floats) -> None:
    divisors = np.where(divisors > 0, divisors, 1)
    if is_sparse(points):
        points.data /= np.repeat(divisors, np.diff(points.indptr))
    else:
        points /= divisors[:, None]
