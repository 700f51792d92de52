"""The trials of a ranking as one HTML page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from nodecast.evaluation.ranking import METHODS, RECALLS
from nodecast.evaluation.report import write_page
from nodecast.evaluation.report.charts import chart
from nodecast.evaluation.report.markup import Html, section, tag
from nodecast.plot.canvas import GREY, palette

if TYPE_CHECKING:
    from nodecast.evaluation.ranking import Trials


def write_ranking_report(trials: Trials, path: Any, name: str | None = None) -> None:
    """`name` is the graph's, for the title."""
    facts = "; ".join([f"{trials.graph.n_nodes:,} nodes, {trials.graph.n_edges:,} edges", *trials.notes])
    parts = [tag("p", f"{facts}."), _results(trials), _curves(trials), _labels(trials)]
    write_page(path, f"Ranking on {name}" if name else "Ranking", parts)


def _results(trials: Trials) -> Html:
    rows = ((method, *(f"{100 * value:.1f}" for value in values)) for method, *values in trials.means.itertuples())
    explanation = (
        "Average precision is the share of hidden members among the nodes ranked down to each of them, averaged. "
        "Members that nobody knows of count as wrong, so the true figures may be higher. PageRank restarts at the "
        "given members, with a damping of 0.85."
    )
    return section(
        "Results", explanation, _table(("method", "average precision %", f"precision at {trials.k} %"), rows)
    )


def _curves(trials: Trials) -> Html:
    images: list[Html] = []
    with chart(images, "Precision and recall", "hidden members found %", "precision %") as axes:
        for (method, curve), colour in zip(trials.curves.items(), [*palette(2), GREY], strict=True):
            axes.plot(100 * RECALLS, 100 * curve, "--" if colour is GREY else "-", color=colour, label=method)
        axes.set(xlim=(0, 100), ylim=(0, None))
    explanation = "Going down the ranking: the share of hidden members among the nodes so far, over all sets and draws."
    return section("Precision and recall", explanation, *images)


def _labels(trials: Trials) -> Html:
    table = trials.table
    if len(table) == len(METHODS):
        return Html()
    labels = table.iloc[:: len(METHODS)].itertuples()
    precisions = table["average_precision"].to_numpy().reshape(-1, len(METHODS))
    ranked = sorted(zip(labels, precisions, strict=True), key=lambda pair: -pair[1][0])
    rows = ((row.label, row.given, row.hidden, *(f"{100 * value:.1f}" for value in values)) for row, values in ranked)
    explanation = "Average precision in percent. The graph says little about a label that is near chance."
    return section("Labels", explanation, _table(("label", "given", "hidden", *METHODS), rows))


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Html:
    def line(kind: str, cells: Sequence[Any]) -> Html:
        return tag("tr", *(tag(kind, cell, class_=None if at else "name") for at, cell in enumerate(cells)))

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", header)), body, class_="results"), class_="scroll")
