"""`predict --scheduler`: read the graph into a cluster, and predict there."""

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

_OPTIONS = ("source", "target", "weight", "header", "repeats", "distances", "min_weight", "bipartite")
_PATIENCE = 10  # seconds


def predict_on_cluster(address: str, inputs: Inputs, method: "Method", seed: int) -> "nc.Result":
    from nodecast.cluster.loading import distribute_graph
    from nodecast.cluster.methods import on_cluster, predict_distributed
    from nodecast.tables.edges import EdgeOptions

    given, method = inputs.graph_options, on_cluster(method)
    refuse_given({"--features": given.features} | given.for_attributes, "--scheduler", True)
    if inputs.labels is None:
        raise InputError("With --scheduler, name a file of labels after the edges: GRAPH LABELS.")
    options = EdgeOptions(
        **{name: value for name, value in given.arguments.items() if value is not None and name in _OPTIONS}
    )
    distributed = require("distributed", "cluster", "A cluster")
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        graph, network = distribute_graph(client, inputs.graph, options)
        summary.describe_graph(inputs.graph, graph)
        labels = inputs.label_options.read(inputs.labels, graph)
        check_classes(inputs.labels, labels)
        return predict_distributed(graph, network, labels, method, seed)
