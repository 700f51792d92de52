"""A result as a table, without a Python object for each node."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.api.prediction import GIVEN, PREDICTED, STATUSES, UNREACHABLE
from nodecast.api.result import Result
from nodecast.core.arrays import Array, Bools, Floats
from nodecast.core.types import Label, Node
from nodecast.graph.columns import to_arrow
from nodecast.graph.graph import Graph, first_kind
from nodecast.graph.index import Index
from nodecast.graph.labels import Labels

if TYPE_CHECKING:
    import pandas as pd


def result_table(result: Result, scores: bool = False) -> pa.Table:
    """The columns of `Result.to_frame`."""
    classes = to_arrow(result.classes.tolist())
    columns = {
        "node": to_arrow(result.index.column),
        "label": classes.take(pa.array(result.codes, mask=result.codes < 0)),
        "confidence": result.confidence,
        "status": _statuses(result.status_codes),
    }
    if scores:
        columns |= {f"score_{name}": result.probabilities[:, code] for code, name in enumerate(result.classes)}
    return pa.table(columns)


def first_kind_rows(table: pa.Table, graph: Graph) -> pa.Table:
    """A table with a row per node, without those of a bipartite graph's second kind."""
    return table.filter(first_kind(Index(table["node"]), graph.info)) if graph.info.get("second_kinds") else table


def set_texts(result: Result, sets: Bools) -> pa.Array:
    """Each node's prediction set, as its classes with semicolons between them."""
    node, code = np.nonzero(sets)
    members = text_column([str(name) for name in result.classes]).take(code)
    lists = pa.LargeListArray.from_arrays(np.searchsorted(node, np.arange(len(sets) + 1)), members)
    return pc.binary_join(lists, pa.scalar(";", members.type))


def text_column(texts: Sequence[str]) -> pa.Array:
    return pa.array(texts, pa.large_string())


def frame_table(frame: "pd.DataFrame") -> pa.Table:
    return pa.Table.from_pandas(frame, preserve_index=False)


def explanation_table(result: Result, nodes: Sequence[Node], label: Label | None) -> pa.Table:
    """`Result.explain` for each node. With several, a first column says whose reason each is."""
    import pandas as pd

    frames = {str(node): result.explain(node, label).astype({"node": object}) for node in nodes}
    joined = pd.concat(frames, names=["explained"]).reset_index("explained", drop=len(nodes) == 1)
    return frame_table(joined)


def values_table(graph: Graph, given: Labels, values: Floats) -> tuple[pa.Table, Array]:
    """What `interpolate` gave, then the given nodes that the graph lacks; and each row's position in `STATUSES`."""
    index = graph.index.extended(given.nodes.column)
    rows = index.find(given.nodes.column)
    values = np.append(values, np.zeros(len(index) - graph.n_nodes))
    values[rows] = given.classes.values.astype(float)[given.codes]
    status = np.where(np.isnan(values), UNREACHABLE, PREDICTED)
    status[rows] = GIVEN
    return pa.table({"node": to_arrow(index.column), "value": values, "status": _statuses(status)}), status


def regression_table(graph: Graph, given: Labels, found: "pd.DataFrame") -> tuple[pa.Table, Array]:
    """The same for what `regress` gave. The interval follows the status, which keeps its place."""
    table, status = values_table(graph, given, found["value"].to_numpy()[: graph.n_nodes])
    for name in ("low", "high"):
        table = table.append_column(name, pa.array(found[name].to_numpy()))
    return table, status


def _statuses(status_codes: Array) -> pa.Array:
    return pa.array(STATUSES).take(status_codes)
