"""The graph and the labels that a command reads, with their options."""

from dataclasses import dataclass, replace
from typing import Annotated

from typer import Argument

import nodecast as nc
from nodecast.cli import stores, summary
from nodecast.cli.graph_options import GraphOptions
from nodecast.cli.label_options import LabelOptions, LabelsPath, check_classes
from nodecast.cli.options import check_pipes
from nodecast.core.errors import InputError
from nodecast.core.progress import progress

GraphPath = Annotated[
    str,
    Argument(
        metavar="GRAPH",
        help="Edges as text, Excel or Parquet; a graph as GraphML, GML, GEXF, Pajek, SIF, .adjlist, JSON or .ncg; or a "
        "matrix as Matrix Market, .npy, .npz or .mat. It may be gzipped; - is standard input. A store gives "
        "its graph and labels.",
    ),
]


@dataclass(frozen=True, kw_only=True)
class GraphFile:
    """The argument GRAPH, and its options."""

    graph: GraphPath
    options: GraphOptions

    def read(self) -> "nc.Graph":
        return self.options.read(self.graph)


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """The arguments GRAPH and LABELS, and their options."""

    graph: GraphPath
    labels: LabelsPath = None
    graph_options: GraphOptions
    label_options: LabelOptions

    @property
    def has_labels(self) -> bool:
        return self.labels is not None or self.label_options.label is not None

    @property
    def labels_path(self) -> str | None:
        """With --label, the file of node features may hold the labels."""
        return self.labels or (self.graph_options.nodes.node_features if self.has_labels else None)

    def shifted(self) -> "Inputs":
        """Where --edges stands for GRAPH, the one argument is LABELS."""
        alone = self.graph_options.edges and self.labels_path is None
        return replace(self, graph="", labels=self.graph) if alone else self

    def read_any(self, numeric: bool = False) -> "tuple[nc.Graph, nc.Labels | None]":
        """The graph, and labels if any were named, of any number of classes."""
        check_pipes(self.graph, self.labels, self.label_options.aliases, *self.graph_options.files)
        if not self.has_labels and stores.is_store(self.graph):
            graph, stored = self._read_stored(numeric)
            return graph, stored if len(stored) else None
        labels = self.labels_path
        if labels is None and self.has_labels:
            return self._read_attributed(numeric)
        graph = self.graph_options.read(self.graph)
        return graph, None if labels is None else self.label_options.read(labels, graph, numeric)

    def read(self, numeric: bool = False) -> "tuple[nc.Graph, nc.Labels]":
        """The graph, and labels of two classes or more, or else numbers."""
        stored = not self.has_labels and stores.is_store(self.graph)
        if not stored and (shifted := self.shifted()) is not self:
            return shifted.read(numeric)
        read = self._read_stored if stored else self.read_any if self.has_labels else self._read_attributed
        graph, labels = read(numeric)
        assert labels is not None
        if not (numeric and len(labels)):
            check_classes(self.labels_path or self.graph, labels)
        return graph, labels

    def _read_stored(self, numeric: bool) -> "tuple[nc.Graph, nc.Labels]":
        graph, labels = stores.contents(self.graph)
        graph = self.graph_options.read(self.graph, graph)
        if numeric and len(labels):
            options = replace(self.label_options, node="node", label="label")
            return graph, options.read(self.graph, graph, numeric, stores.label_table(labels))
        summary.describe_labels(self.graph, labels, graph)
        return graph, labels

    def _read_attributed(self, numeric: bool) -> "tuple[nc.Graph, nc.Labels]":
        """Both from one file, which is read once: it may be a pipe."""
        from nodecast.io.formats import Dialect, load
        from nodecast.io.graph_tables import GraphTables
        from nodecast.io.sheets import EDGE_SHEETS

        if self.graph_options.features:
            return self._read_labelled_points(numeric)
        dialect = Dialect(encoding=self.graph_options.file.encoding, format=self.graph_options.graph_format)
        with progress(f"Reading {self.graph}"):
            content = load(self.graph, dialect, None, EDGE_SHEETS)
        if not isinstance(content, GraphTables):
            raise InputError(f"{content.name} holds no labels. Name a file of labels after it: GRAPH LABELS.")
        if not self.has_labels:
            raise InputError(
                f"Name a file of labels after {self.graph}, or one of its node attributes with --label. "
                f"{content.nodes.listing()}"
            )
        graph = self.graph_options.read(self.graph, content)
        return graph, self.label_options.read(self.graph, graph, numeric, content)

    def _read_labelled_points(self, numeric: bool) -> "tuple[nc.Graph, nc.Labels]":
        if not self.has_labels:
            raise InputError(f"Name a file of labels after {self.graph}, or its column of labels with --label.")
        graph, table = self.graph_options.points.read(self.graph, self.label_options.label)
        return graph, replace(self.label_options, node="1", label="2").read(self.graph, graph, numeric, table)
