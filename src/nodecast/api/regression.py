"""Node regression: a number for every node, with an interval."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from nodecast.api.interpolation import finite_numbers
from nodecast.api.prediction import GIVEN, PREDICTED, STATUSES, UNREACHABLE
from nodecast.core.errors import whole_number
from nodecast.core.numbers import checked_share
from nodecast.core.types import GraphLike, LabelsLike
from nodecast.graph.leaks import checked_attributes
from nodecast.graph.matching import match
from nodecast.methods.auto import numeric
from nodecast.tables.coerce import graph_and_labels, unseen_warnings

if TYPE_CHECKING:
    import pandas as pd


def regress(graph: GraphLike, values: LabelsLike, coverage: float = 0.9, seed: int = 0) -> pd.DataFrame:
    """Predict a number for every node from the few that are known: semi-supervised node regression.

    It is `auto` for numbers, so it uses the graph's features, directions and types, and needs no tuning.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, in any form that `predict` takes.
    values : mapping, Series, frame or array
        A finite number for some nodes.
    coverage : float, default 0.9
        How often the conformal prediction intervals should hold the true value.
    seed : int, default 0
        The same seed gives the same result.

    Returns
    -------
    pandas.DataFrame
        Indexed by node, with the columns ``value``, ``low``, ``high`` and ``status``. The numbers are NaN where no
        given value reaches a node, and an interval is infinite where too few values are given for that coverage.
        ``attrs`` holds the estimated ``rmse`` and ``r_squared``, and ``notes``.

    Examples
    --------
    >>> import nodecast as nc
    >>> table = nc.regress(nc.generators.path(100), {node: node / 10 for node in range(0, 100, 3)})
    >>> bool(abs(table.loc[50, "value"] - 5) < 0.2), table.loc[50, "status"]
    (True, 'predicted')
    """
    import pandas as pd

    coverage, seed = checked_share("coverage", coverage), whole_number("seed", seed)
    own, known = graph_and_labels(graph, values, numeric=True)
    numbers, positions = finite_numbers(known), match(own, known.nodes)
    inside, attributes = positions >= 0, checked_attributes(own, known, positions)
    given = positions[inside], numbers[inside]
    found = numeric.regress(own.adjacency, attributes, *given, coverage, seed, first_kind=own.first_kind)
    index = own.index.extended(known.nodes.take(np.flatnonzero(~inside)))
    columns = {name: np.append(getattr(found, name), numbers[~inside]) for name in ("value", "low", "high")}
    status = np.where(np.isnan(columns["value"]), UNREACHABLE, PREDICTED)
    status[positions[inside]] = status[own.n_nodes :] = GIVEN
    table = pd.DataFrame(columns, pd.Index(index.values, name="node", tupleize_cols=False))
    table["status"] = np.array(STATUSES, object)[status]
    unseen = unseen_warnings(own, graph) + unseen_warnings(known, values)
    table.attrs = found.info | {"notes": [*unseen, *attributes.notes, *found.info["notes"]]}
    return table
