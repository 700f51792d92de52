"""Prediction on a Dask cluster. The edges stay in blocks on the workers; only arrays over the nodes are held whole."""

from typing import Any

from nodecast.api.result import Result
from nodecast.base.method import Method
from nodecast.cluster.loading import spread_graph
from nodecast.cluster.methods import on_cluster, predict_spread
from nodecast.core.errors import InputError, whole_number
from nodecast.core.extras import require
from nodecast.graph.assembly import Repeats
from nodecast.graph.labels import Labels
from nodecast.methods import DEFAULT, resolve
from nodecast.tables.edges import EdgeOptions
from nodecast.tables.table import Choice

__all__ = ["predict"]


def predict(
    edges: Any,
    labels: Any,
    method: str | Method = DEFAULT,
    client: Any = None,
    seed: int = 0,
    *,
    source: Choice = None,
    target: Choice = None,
    weight: Choice = None,
    repeats: Repeats = None,
    distances: bool = False,
    min_weight: float | None = None,
) -> Result:
    """`nodecast.predict` for a Dask DataFrame of edges, or Parquet files that every worker can read.

    The method is `auto`, `harmonic` or `wta`. `client` defaults to the current `dask.distributed.Client`. The other
    options are those of `read_graph`.
    """
    method, labels, seed = on_cluster(resolve(method)), Labels.of(labels), whole_number("seed", seed)
    if client is None:
        try:
            client = require("distributed", "cluster", "A cluster").get_client()
        except ValueError:
            raise InputError("No Dask client is running. Pass client=dask.distributed.Client(ADDRESS).") from None
    options = EdgeOptions(source, target, weight, None, repeats, distances, min_weight)
    return predict_spread(*spread_graph(client, edges, options), labels, method, seed)
