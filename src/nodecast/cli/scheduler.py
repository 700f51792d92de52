"""`predict --scheduler`: read the graph into a cluster, and predict there."""

from dataclasses import fields
from typing import TYPE_CHECKING

import nodecast as nc
from nodecast.cli import summary
from nodecast.cli.inputs import Inputs
from nodecast.cli.label_options import check_classes
from nodecast.cli.options import refuse_given
from nodecast.core.errors import InputError
from nodecast.core.extras import require

if TYPE_CHECKING:
    from nodecast.base.method import Method

_PATIENCE = 10  # seconds


def predict_on_cluster(address: str, inputs: Inputs, method: "Method", seed: int) -> "nc.Result":
    from nodecast.cluster.loading import distribute_graph
    from nodecast.cluster.methods import on_cluster, predict_distributed
    from nodecast.graph.graph import edgeless
    from nodecast.tables.edges import EdgeOptions

    given, method, inputs = inputs.graph_options, on_cluster(method), inputs.shifted()
    refuse_given({"--features": given.features}, "--scheduler", True)
    if (path := inputs.labels_path) is None:
        raise InputError("With --scheduler, name a file of labels after the edges: GRAPH LABELS.")
    said = {name: value for name, value in given.arguments.items() if value is not None}
    options = EdgeOptions(**{field.name: said[field.name] for field in fields(EdgeOptions) if field.name in said})
    distributed = require("distributed", "cluster", "A cluster")
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        held = distribute_graph(client, given.tables(inputs.graph), options, given.feature_options)
        summary.describe_graph(", ".join(filter(None, [inputs.graph, *(given.edges or ())])), held.graph)
        labels = inputs.label_options.read(path, edgeless(held.graph.index, held.graph.info))
        check_classes(path, labels)
        return predict_distributed(held, labels, method, seed)
