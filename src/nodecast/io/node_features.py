"""Read node features from a file, and put them on a graph."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nodecast.core.errors import InputError
from nodecast.graph.attributes import FeatureMatrix
from nodecast.graph.graph import Graph, changed, featured, noted
from nodecast.graph.node_features import without_columns
from nodecast.io.delimited import RaggedError
from nodecast.io.features import from_numpy
from nodecast.io.formats import Dialect, as_table, load, opened
from nodecast.io.matrices import Matrix
from nodecast.io.source import Source
from nodecast.tables import names
from nodecast.tables.node_features import Placement, names_in_brief
from nodecast.tables.table import Choice

SHEETS = ("features", "nodes")


@dataclass(frozen=True)
class NodeFeatureOptions:
    """What the user said about the node features: see `read_graph`."""

    source: Any = None
    skip: Sequence[str | int] = ()
    id: Choice = None
    header: bool | None = None
    dialect: Dialect = Dialect()  # noqa: RUF009

    def added_to(self, graph: Graph, like: FeatureMatrix | None = None) -> Graph:
        """`like` are the features of earlier nodes, whose columns these must repeat."""
        if self.source is None:
            return self._skipped_in(graph) if self.skip else graph
        placement = Placement(graph.index, graph.first_kind, self.skip, self.id, self.header, like)
        if not isinstance(self.source, str | os.PathLike) and not hasattr(self.source, "read"):
            return featured(graph, *placement.place(self.source))
        source = opened(self.source)
        if isinstance(source, Source) and (points := from_numpy(source, self.id)) is not None:
            return featured(graph, *replace(placement, id=None).place(points.values, points.nodes))
        content = self._loaded(source)
        if isinstance(content, Matrix):
            # Matrix Market counts rows from 1, and so do the nodes of a graph read from it.
            return featured(graph, *placement.place(content.entries, content.nodes if 0 not in graph else None))
        return featured(graph, *placement.place(as_table(content)))

    def _loaded(self, source: Any) -> Any:
        try:
            return load(source, self.dialect, self.header, SHEETS)
        except InputError as error:
            message = error.cause if isinstance(error, RaggedError) else str(error)
            for option in ("delimiter", "sheet"):  # those without the prefix are the edges'
                message = message.replace(f"--{option}", f"--node-features-{option}")
            raise (InputError if isinstance(error, RaggedError) else type(error))(message) from None

    def _skipped_in(self, graph: Graph) -> Graph:
        """Leave out features that came with the graph."""
        if graph.node_features is None:
            raise InputError("--skip leaves out a column of features, so it needs --node-features or --features.")
        columns = graph.node_features.columns
        own = {names.plain_name(name): name for name in columns} | {name: name for name in columns}
        skipped = [own.get(str(name), own.get(names.plain_name(str(name)))) for name in self.skip]
        if None in skipped:
            lacking = self.skip[skipped.index(None)]
            raise InputError(f"The graph has no feature {lacking!r} for --skip. It has {names_in_brief(columns)}.")
        kept = without_columns(graph.node_features, list(map(str, skipped)))
        return noted(changed(graph, node_features=kept), [f"features skipped: {', '.join(map(repr, skipped))}"])
