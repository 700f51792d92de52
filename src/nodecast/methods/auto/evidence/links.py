"""Who a node's neighbours are: a linear model of its row of the adjacency matrix (Zheleva and Getoor 2009)."""

from functools import partial
from typing import Any

import numpy as np

from nodecast.methods.auto.evidence.features import Models, linear
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.partitioned import SparseRows
from nodecast.methods.auto.relations import Neighbours
from nodecast.methods.auto.runs import Runs
from nodecast.methods.auto.scaling import tf_idf
from nodecast.methods.auto.terms import Term

_MOST_WORK = 50_000_000  # stored entries times columns
_PENALTY = 1.0


def link_models(runs: Runs, inputs: Inputs) -> Models:
    if 0 < sum(kind.count.sum() for kind in inputs.neighbours) * runs.shape[1] * runs.shape[2] <= _MOST_WORK:
        for kind in inputs.neighbours:
            yield f"links: {kind.name}", partial(_link_model, runs, kind)


def _link_model(runs: Runs, kind: Neighbours) -> Term:
    return linear(runs, tf_idf(kind.shares.map(_to_scipy)), _PENALTY)


def _to_scipy(rows: SparseRows) -> Any:
    from scipy.sparse import csr_array

    return csr_array((rows.weights, rows.indices, rows.indptr.astype(np.int32)), (len(rows.nodes), rows.nodes.stop))
