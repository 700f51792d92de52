"""Tell Dask how large our parts are. It would take them for a few bytes, move them freely and spill them late."""

from contextlib import suppress

from nodecast.graph.attributes import FeatureMatrix
from nodecast.graph.edge_list import EdgeList
from nodecast.methods.auto.partitioned import SparseRows
from nodecast.methods.auto.relations import RelationRows
from nodecast.tables.table import Table


def register_sizes() -> None:
    with suppress(ImportError):  # without the extra, `predict` says what to install
        from dask.sizeof import sizeof

        sizeof.register(
            (EdgeList, FeatureMatrix, RelationRows, SparseRows, Table),
            lambda part: sum(map(sizeof, vars(part).values())),
        )
