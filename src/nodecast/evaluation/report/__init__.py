"""A comparison as one HTML page that needs nothing else. Each section is a function from the comparison to markup."""

from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any

from nodecast.evaluation.report import charts, tables
from nodecast.evaluation.report.markup import Html, tag
from nodecast.evaluation.results import Comparison
from nodecast.io.atomic import check_writable, writing
from nodecast.plot.canvas import matplotlib

SECTIONS: tuple[Callable[[Comparison], Html], ...] = (
    tables.results,
    charts.learning_curves,
    charts.mistake_curves,
    charts.calibration,
    tables.confusion,
)


def check_report(path: Any) -> None:
    """Refuse, before any long work, a report that cannot be made."""
    matplotlib("The report")
    check_writable(path)


def write_report(comparison: Comparison, path: Any, name: str | None = None) -> None:
    """`name` is the graph's, for the title."""
    graph, truth = comparison.graph, comparison.truth
    facts = (
        f"{graph.n_nodes:,} nodes, {graph.n_edges:,} edges, {len(truth):,} labels of {len(truth.classes):,} classes. "
        f"Every method got the same labels and was tested on the same others. Seed {comparison.seed}."
    )
    title = f"Evaluation on {name}" if name else "Evaluation"
    write_page(path, title, [tag("p", facts), *(section(comparison) for section in SECTIONS)])


def write_page(path: Any, title: str, parts: Sequence[Html]) -> None:
    head = tag(
        "head",
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html('<link rel="icon" href="data:,">'),
        tag("title", title),
        tag("style", Html(files(__name__).joinpath("style.css").read_text(encoding="utf-8"))),
    )
    page = tag("html", head, tag("body", tag("main", tag("h1", title), *parts)), lang="en")
    with writing(path) as stream:
        stream.write(f"<!doctype html>\n{page}\n".encode(errors="replace"))
