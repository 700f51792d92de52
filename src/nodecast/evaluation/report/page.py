"""The page around a report's sections."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from nodecast.core.types import PathLike
from nodecast.evaluation.report.markup import Html, tag
from nodecast.graph.graph import Graph, extras
from nodecast.io.atomic import check_writable, writing
from nodecast.plot.canvas import matplotlib

Sources = Mapping[str, str | None]  # the names of the files behind "graph", "labels" and "negatives"


def check_report(path: PathLike) -> None:
    """Refuse, before any long work, a report that cannot be made."""
    matplotlib("The report")
    check_writable(path)


def file_names(**paths: str | None) -> Sources:
    return {name: None if path in (None, "-") else Path(str(path)).name for name, path in paths.items()}


def described(sources: Sources | None, name: str, facts: str) -> str:
    """`facts` about an input, after its file's name if it has one."""
    return f"{source}: {facts}" if (source := (sources or {}).get(name)) else facts


def size(graph: Graph) -> str:
    return ", ".join([f"{graph.n_nodes:,} nodes", f"{graph.n_edges:,} edges", *extras(graph)])


def write_page(path: PathLike, title: str, sources: Sources | None, parts: Sequence[Html]) -> None:
    title += f" on {name}" if (name := (sources or {}).get("graph")) else ""
    head = tag(
        "head",
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html('<link rel="icon" href="data:,">'),
        tag("title", title),
        tag("style", Html(files(__package__).joinpath("style.css").read_text(encoding="utf-8"))),
    )
    page = tag("html", head, tag("body", tag("main", tag("h1", title), *parts)), lang="en")
    with writing(path) as stream:
        stream.write(f"<!doctype html>\n{page}\n".encode(errors="replace"))
