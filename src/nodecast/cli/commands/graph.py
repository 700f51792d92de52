from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Argument

from nodecast.cli.graph_options import GraphOptions
from nodecast.cli.options import given
from nodecast.cli.output import Output
from nodecast.cli.stores import is_store

InputPath = Annotated[
    str, Argument(metavar="INPUT", help="A graph as the other commands read it, or a row of numbers for each node.")
]
_GRAPH_FILES = {".ncg", ".graphml", ".gml", ".gexf", ".net"}


@dataclass(frozen=True, kw_only=True)
class InputOptions(GraphOptions):
    """Here --features may be left out."""

    def __post_init__(self) -> None:
        pass

    def settled(self, path: str, saving: bool) -> GraphOptions:
        suffixes = set(Path(path.lower()).suffixes[-2:])
        usually_points = ".npy" in suffixes or not (saving or suffixes & _GRAPH_FILES or is_store(path))
        features = self.features or bool(given(self.for_points)) or (usually_points and not given(self.for_edges))
        features |= bool(self.points.skip) and not (given(self.for_edges) or suffixes & _GRAPH_FILES)
        return GraphOptions(**vars(replace(self, points=replace(self.points, features=features))))


def command(path: InputPath, output: Output, options: InputOptions) -> None:
    """Save a graph, or join points into one.

    With -o FILE.ncg, INPUT lists edges, and is saved in a form that every command opens at once.

    With any other output, INPUT holds points. Each is joined to its nearest, and there is a row per edge with the
    columns source, target and weight. --features says that INPUT holds points, and --source that it lists edges.
    """
    from nodecast.io.graphs import GRAPH_FORMATS, write_graph

    output = output.check(formats=GRAPH_FORMATS)
    graph = options.settled(path, output.format == "ncg").read(path)
    output.describe(write_graph(graph, output.output, output.format, output.verbatim))
