"""Prediction on a Dask cluster. Edges and features stay on the workers; only arrays over the nodes are held whole."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from nodecast.api.result import Result
from nodecast.base.method import Method
from nodecast.cluster.loading import distribute_graph
from nodecast.cluster.methods import on_cluster, predict_distributed
from nodecast.cluster.sizes import register_sizes
from nodecast.core.arguments import listed
from nodecast.core.errors import InputError, whole_number
from nodecast.core.extras import require
from nodecast.core.types import Frame, LabelsLike, MatrixLike, PathLike
from nodecast.graph.assembly import Repeats
from nodecast.io.node_features import NodeFeatureOptions
from nodecast.methods import DEFAULT, resolve
from nodecast.tables.coerce import as_labels
from nodecast.tables.edges import EdgeOptions
from nodecast.tables.table import Choice

if TYPE_CHECKING:
    from dask.dataframe import DataFrame
    from distributed import Client

__all__ = ["predict"]

register_sizes()  # workers import this package too


def predict(
    edges: "PathLike | DataFrame | Mapping[str, PathLike | DataFrame]",
    labels: LabelsLike,
    method: str | Method = DEFAULT,
    client: "Client | None" = None,
    seed: int = 0,
    *,
    source: Choice = None,
    target: Choice = None,
    weight: Choice = None,
    repeats: Repeats = None,
    distances: bool | None = None,
    min_weight: float | None = None,
    directed: bool | None = None,
    type: Choice = None,
    bipartite: bool | None = None,
    signed: bool = False,
    edge_features: Sequence[str | int] = (),
    node_features: "PathLike | DataFrame | Frame | MatrixLike | None" = None,
    node_features_id: Choice = None,
    skip: Sequence[str | int] = (),
) -> Result:
    """`nodecast.predict` on a Dask cluster, for edges or features that do not fit on one machine.

    Parameters
    ----------
    edges : dask.dataframe.DataFrame, str, path or mapping
        A table of edges, or Parquet files that every worker can read. A mapping has one for each type.
    labels : mapping or pandas.Series
        A label for some nodes.
    method : str or Method, default "auto"
        ``auto``, ``harmonic``, or ``wta`` with ``kruskal`` or ``mst`` trees.
    client : distributed.Client, optional
        By default the current one.
    seed : int, default 0
        The seed of the random numbers.
    source, target, weight, repeats, distances, min_weight, directed, type, bipartite, signed, edge_features
        As in `nodecast.read_graph`.
    node_features : dask.dataframe.DataFrame, path, frame or array, optional
        The workers read a Dask DataFrame or Parquet files. Anything else is read here, and sent to them.
    node_features_id, skip
        As in `nodecast.read_graph`.

    Returns
    -------
    Result
        The prediction. What needs the edges, such as `Result.plot`, is refused.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> from distributed import Client
    >>> from nodecast import cluster
    >>> edges = dd.from_dict({"source": ["a", "b", "c"], "target": ["b", "c", "d"]}, npartitions=2)
    >>> with Client(processes=False, n_workers=1, dashboard_address="127.0.0.1:0") as client:
    ...     result = cluster.predict(edges, {"a": "x", "d": "y"}, "harmonic", client)
    >>> result["c"]
    'y'
    """
    method, seed = on_cluster(resolve(method)), whole_number("seed", seed)
    if client is None:
        try:
            client = require("distributed", "cluster", "A cluster").get_client()
        except ValueError:
            raise InputError("No Dask client is running. Pass client=dask.distributed.Client(ADDRESS).") from None
    kinds = directed, type, bipartite, signed, listed(edge_features)
    options = EdgeOptions(source, target, weight, None, repeats, distances, min_weight, *kinds)
    held = distribute_graph(client, edges, options, NodeFeatureOptions(node_features, listed(skip), node_features_id))
    return predict_distributed(held, as_labels(labels, held.graph), method, seed)
