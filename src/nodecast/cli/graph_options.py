"""How a command reads its graph: from edges, with any node features, or from points."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import nodecast as nc
from nodecast.cli import stores, summary
from nodecast.cli.options import Encoding, Id, Seed, Verbatim, refuse_given, switch, text
from nodecast.core.errors import InputError
from nodecast.core.progress import progress

if TYPE_CHECKING:
    from nodecast.io.node_features import NodeFeatureOptions
    from nodecast.tables.features import Features
    from nodecast.tables.table import Table

Skip = Annotated[list[str] | None, text("COLUMN", "A column that is no feature. May be repeated.", "--skip")]


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How a file of edges or of points is saved. Both readers take these, by these names."""

    id: Id = None
    header: Annotated[bool | None, switch("--header/--no-header", "Whether the edges or points have a header.")] = None
    delimiter: Annotated[str | None, text("CHAR", "What separates their cells.", "--delimiter")] = None
    sheet: Annotated[str | None, text("NAME", "Their sheet in a workbook.", "--sheet")] = None
    encoding: Encoding = None
    verbatim: Verbatim = False


@dataclass(frozen=True, kw_only=True)
class NodeFeatureFile:
    """The file of node features, by the names of `read_graph`."""

    node_features: Annotated[
        str | None, text("FILE", "A row for each node: numbers, categories, dates or vectors.", "--node-features")
    ] = None
    skip: Skip = None
    node_features_id: Annotated[str | None, text("COLUMN", "Their ids, or 'none'.", "--node-features-id")] = None
    node_features_header: Annotated[
        bool | None, switch("--node-features-header/--no-node-features-header", "Whether they have a header.")
    ] = None
    node_features_delimiter: Annotated[
        str | None, text("CHAR", "What separates their cells.", "--node-features-delimiter")
    ] = None
    node_features_sheet: Annotated[str | None, text("NAME", "Their sheet.", "--node-features-sheet")] = None


@dataclass(frozen=True, kw_only=True)
class FeatureOptions:
    """How to read points, and join them into a graph."""

    features: Annotated[bool, switch("--features", "GRAPH holds a row of numbers for each node: join them.")] = False
    neighbours: Annotated[
        int | None, text("K", "Join each point to its K nearest; by default 10.", "-k", "--neighbours", "--neighbors")
    ] = None
    metric: Annotated[str | None, text("NAME", "euclidean, the default, or cosine.", "--metric")] = None
    exact_search: Annotated[bool, switch("--exact", "Find the true neighbours, however long it takes.")] = False
    skip: Skip = None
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
    directed: Annotated[
        bool | None, switch("--directed/--no-directed", "Whether edges have a direction; by default as the file says.")
    ] = None
    type: Annotated[str | None, text("COLUMN", "Each edge's type, or 'none'.", "--type")] = None
    edges: Annotated[
        list[str] | None,
        text("FILE", "Edges of another type, named after the file or as TYPE=FILE. May be repeated.", "--edges"),
    ] = None
    bipartite: Annotated[
        bool | None, switch("--bipartite/--no-bipartite", "Whether the two columns name different kinds of node.")
    ] = None
    signed: Annotated[bool, switch("--signed", "Negative weights are a type of their own.")] = False
    edge_features: Annotated[
        list[str] | None, text("COLUMN", "Amounts or times, to summarise at nodes. May be repeated.", "--edge-feature")
    ] = None
    distances: Annotated[
        bool | None, switch("--distances/--no-distances", "Whether the weights are lengths: larger is farther.")
    ] = None
    min_weight: Annotated[float | None, text("W", "Drop edges lighter than this.", "--min-weight")] = None
    repeats: Annotated[str | None, text("sum|max", "How to merge the rows of one pair.", "--repeats")] = None
    graph_format: Annotated[
        str | None,
        text("NAME", "GRAPH's format, if its name does not tell: adjlist, sif, table, ...", "--graph-format"),
    ] = None
    nodes: NodeFeatureFile = NodeFeatureFile()
    file: FileOptions = FileOptions()
    points: FeatureOptions = FeatureOptions()

    def __post_init__(self) -> None:
        refuse_given(self.for_edges if self.features else self.for_points, "--features", self.features)

    @property
    def features(self) -> bool:
        return self.points.features

    @property
    def files(self) -> list[str | None]:
        """Those that the options name."""
        return [self.nodes.node_features, *(self.edges or ())]

    @property
    def for_points(self) -> dict[str, Any]:
        return {"-k": self.points.neighbours, "--metric": self.points.metric, "--exact": self.points.exact_search}

    @property
    def for_edges(self) -> dict[str, Any]:
        columns = {"--source": self.source, "--target": self.target, "--weight": self.weight}
        weights = {"--distances": self.distances, "--min-weight": self.min_weight, "--repeats": self.repeats}
        kinds = {"--directed": self.directed, "--type": self.type, "--edges": self.edges, "--signed": self.signed}
        features = {"--edge-feature": self.edge_features, "--node-features": self.nodes.node_features}
        return columns | weights | {"--bipartite": self.bipartite} | kinds | features

    @property
    def arguments(self) -> dict[str, Any]:
        """Those of `read_graph`."""
        own = {name: value for name, value in vars(self).items() if name not in ("edges", "nodes", "file", "points")}
        return {"format": own.pop("graph_format")} | own | vars(self.nodes) | vars(self.file)

    @property
    def feature_options(self) -> "NodeFeatureOptions":
        from nodecast.io.formats import Dialect
        from nodecast.io.node_features import NodeFeatureOptions

        own, file = self.nodes, self.file
        dialect = Dialect(own.node_features_delimiter, file.encoding, own.node_features_sheet, file.verbatim)
        return NodeFeatureOptions(
            own.node_features, own.skip or (), own.node_features_id, own.node_features_header, dialect
        )

    def tables(self, path: str | None, content: Any = None) -> Any:
        """The file of edges, or with --edges a mapping from each type to its file. `content` stands for `path`."""
        if not self.edges:
            return path if content is None else content
        tables: dict[str, Any] = {}
        for word in [*filter(None, [path]), *self.edges]:
            name, _, file = (
                word.partition("=") if "=" in word and not Path(word).expanduser().exists() else ("", "", word)
            )
            name = name or Path(file).name.partition(".")[0]
            if name in tables:
                raise InputError(f"Two tables of edges would be the type {name!r}. Name one, as in --edges TYPE=FILE.")
            tables[name] = content if word is path and content is not None else file
        return tables

    def read(self, path: str | None, content: Any = None, like: "nc.Graph | None" = None) -> "nc.Graph":
        """Read the graph, and describe it in the summary. `content` is that of the file, if it is loaded already."""
        name = ", ".join(filter(None, [path, *(self.edges or ())]))
        if self.features:
            return self.points.read(name)[0]
        if content is None and stores.is_store(path):
            content = stores.contents(str(path))[0]
        with progress(f"Reading {name}"):
            graph = nc.read_graph(self.tables(path, content), **self.arguments, like=like)
        summary.describe_graph(name, graph)
        return graph
