"""The graph and the labels that a command reads, with their options."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

import nodecast as nc
from nodecast.cli import summary
from nodecast.cli.label_options import LabelOptions, LabelsPath, check_classes
from nodecast.cli.options import Encoding, Id, Seed, Verbatim, refuse_given, switch, text
from nodecast.core.errors import InputError
from nodecast.core.progress import progress

if TYPE_CHECKING:
    from nodecast.tables.features import Features
    from nodecast.tables.table import Table


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How a file of edges or of features is saved. Both readers take these, by these names."""

    id: Id = None
    header: Annotated[bool | None, switch("--header/--no-header", "Whether the edges or features have a header.")] = (
        None
    )
    delimiter: Annotated[str | None, text("CHAR", "What separates their cells.", "--delimiter")] = None
    sheet: Annotated[str | None, text("NAME", "Their sheet in a workbook.", "--sheet")] = None
    encoding: Encoding = None
    verbatim: Verbatim = False


@dataclass(frozen=True, kw_only=True)
class FeatureOptions:
    """How to read points, and join them into a graph."""

    neighbours: Annotated[
        int | None, text("K", "Join each point to its K nearest; by default 10.", "-k", "--neighbours", "--neighbors")
    ] = None
    metric: Annotated[str | None, text("NAME", "euclidean, the default, or cosine.", "--metric")] = None
    exact_search: Annotated[bool, switch("--exact", "Find the true neighbours, however long it takes.")] = False
    skip: Annotated[list[str] | None, text("COLUMN", "A column that is no feature. May be repeated.", "--skip")] = None
    file: FileOptions = FileOptions()
    seed: Seed = 0

    def load(self, path: str, label: str | None = None) -> "Features":
        from nodecast.io.features import read_features

        with progress(f"Reading {path}"):
            return read_features(path, label=label, skip=self.skip or (), **vars(self.file))

    def read(self, path: str, label: str | None = None) -> "tuple[nc.Graph, Table | None]":
        """The graph, described in the summary; and the labels, if `label` names their column."""
        features = self.load(path, label)
        k, metric = 10 if self.neighbours is None else self.neighbours, (self.metric or "euclidean").lower()
        graph = features.graph(k, metric=metric, exact=self.exact_search or None, seed=self.seed)
        summary.describe_graph(path, graph)
        return graph, features.labelling


@dataclass(frozen=True, kw_only=True)
class GraphOptions:
    """How to read a graph, for a command that names the file in its own way."""

    source: Annotated[str | None, text("COLUMN", "One end of each edge: a name, or a number from 1.", "--source")] = (
        None
    )
    target: Annotated[str | None, text("COLUMN", "The other end.", "--target")] = None
    weight: Annotated[str | None, text("COLUMN", "The edges' similarities, or 'none'.", "--weight")] = None
    distances: Annotated[bool, switch("--distances", "The weights are lengths: larger is farther.")] = False
    min_weight: Annotated[float | None, text("W", "Drop edges lighter than this.", "--min-weight")] = None
    repeats: Annotated[str | None, text("sum|max", "How to merge the rows of one pair.", "--repeats")] = None
    graph_format: Annotated[
        str | None,
        text("NAME", "GRAPH's format, if its name does not tell: adjlist, sif, table, ...", "--graph-format"),
    ] = None
    file: FileOptions = FileOptions()
    features: Annotated[bool, switch("--features", "GRAPH holds a row of numbers for each node: join them.")] = False
    points: FeatureOptions = FeatureOptions()

    def __post_init__(self) -> None:
        refuse_given(self.for_edges if self.features else self.for_points, "--features", self.features)

    @property
    def for_points(self) -> dict[str, Any]:
        points = self.points
        return {
            "-k": points.neighbours,
            "--metric": points.metric,
            "--exact": points.exact_search,
            "--skip": points.skip,
        }

    @property
    def for_edges(self) -> dict[str, Any]:
        columns = {"--source": self.source, "--target": self.target, "--weight": self.weight}
        return columns | {"--distances": self.distances, "--min-weight": self.min_weight, "--repeats": self.repeats}

    @property
    def arguments(self) -> dict[str, Any]:
        """Those of `read_graph`."""
        own = {name: value for name, value in vars(self).items() if name not in ("file", "features", "points")}
        return {"format": own.pop("graph_format")} | own | vars(self.file)

    def read(self, path: str, content: Any = None) -> "nc.Graph":
        """Read the graph, and describe it in the summary. `content` is that of the file, if it is loaded already."""
        if self.features:
            return self.points.read(path)[0]
        with progress(f"Reading {path}"):
            graph = nc.read_graph(path if content is None else content, **self.arguments)
        summary.describe_graph(path, graph)
        return graph


GraphPath = Annotated[
    str,
    Argument(
        metavar="GRAPH",
        help="Edges as text, Excel or Parquet; a graph as GraphML, GML, GEXF, Pajek, SIF, .adjlist, JSON or .ncg; or a "
        "matrix as Matrix Market, .npy, .npz or .mat. It may be gzipped; - is standard input.",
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
    def paths(self) -> list[str | None]:
        return [self.graph, self.labels, self.label_options.aliases]

    def read_any(self, numeric: bool = False) -> "tuple[nc.Graph, nc.Labels | None]":
        """The graph, and labels if any were named, of any number of classes."""
        if self.paths.count("-") > 1:
            raise InputError("Only one file can be standard input (-).")
        if self.labels is None and self.has_labels:
            return self._read_attributed(numeric)
        graph = self.graph_options.read(self.graph)
        return graph, None if self.labels is None else self.label_options.read(self.labels, graph, numeric)

    def read(self, numeric: bool = False) -> "tuple[nc.Graph, nc.Labels]":
        """The graph, and labels of two classes or more, or else numbers."""
        graph, labels = self.read_any(numeric) if self.has_labels else self._read_attributed(numeric)
        assert labels is not None
        if not (numeric and len(labels)):
            check_classes(self.labels or self.graph, labels)
        return graph, labels

    def _read_attributed(self, numeric: bool) -> "tuple[nc.Graph, nc.Labels]":
        """Both from one file, which is read once: it may be a pipe."""
        from nodecast.io.formats import Dialect, load
        from nodecast.io.graph_tables import Network
        from nodecast.io.sheets import EDGE_SHEETS

        if self.graph_options.features:
            return self._read_labelled_points(numeric)
        dialect = Dialect(encoding=self.graph_options.file.encoding, format=self.graph_options.graph_format)
        with progress(f"Reading {self.graph}"):
            content = load(self.graph, dialect, None, EDGE_SHEETS)
        if not isinstance(content, Network):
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
