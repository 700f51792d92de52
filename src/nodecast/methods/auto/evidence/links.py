"""Who a node's neighbours are: a linear model of its row of the adjacency matrix (Zheleva and Getoor 2009)."""

from functools import partial

import numpy as np

from nodecast.methods.auto.evidence.features import Models, linear
from nodecast.methods.auto.inputs import Inputs
from nodecast.methods.auto.relations import Neighbours
from nodecast.methods.auto.runs import Runs, Term
from nodecast.methods.auto.scaling import tf_idf

_MOST_WORK = 50_000_000  # stored entries times columns
_PENALTY = 1.0


def link_models(runs: Runs, inputs: Inputs) -> Models:
    kinds = inputs.kinds or inputs.plain
    if sum(len(kind.indices) for kind in kinds) * runs.shape[1] * runs.shape[2] <= _MOST_WORK:
        for kind in kinds:
            yield f"links: {kind.name}", partial(_link_model, runs, kind)


def _link_model(runs: Runs, kind: Neighbours) -> Term:
    from scipy.sparse import csr_array

    matrix = csr_array((kind.shares, kind.indices, kind.indptr.astype(np.int32)), (len(kind.count),) * 2)
    return linear(runs, tf_idf(matrix), _PENALTY)
