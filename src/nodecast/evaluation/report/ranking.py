"""The trials of a ranking as one page."""

from nodecast.core.types import PathLike
from nodecast.evaluation import display
from nodecast.evaluation.ranking_trials import CHANCE, METHODS, Trials
from nodecast.evaluation.report.charts import precision_recall_chart, styles
from nodecast.evaluation.report.markup import Html, bullets, definitions, section, table, tag
from nodecast.evaluation.report.page import Sources, described, size, write_page

_DESCRIPTIONS = (
    "Diffusion from the given members and any given negatives, weighted as the members themselves bear out.",
    "Personalised PageRank, which restarts at the given members, with a damping of 0.85. It makes no use of negatives.",
    "The same score for every node.",
)


def write_ranking_report(trials: Trials, path: PathLike, sources: Sources | None = None) -> None:
    sets = "one set" if trials.n_sets == 1 else f"{trials.n_sets:,} sets"
    facts = {
        "Graph": described(sources, "graph", size(trials.graph)),
        "Members": described(sources, "labels", f"{trials.members:,} nodes in {sets}"),
        "Negatives": described(sources, "negatives", f"{trials.negatives:,} nodes") if trials.negatives else "none",
    }
    methods = tag("section", tag("h2", "Methods"), definitions(dict(zip(METHODS, _DESCRIPTIONS, strict=True))))
    parts = [definitions(facts), _results(trials), _curves(trials), _sets(trials), methods]
    write_page(path, "Ranking", sources, parts)


def _results(trials: Trials) -> Html:
    notes = (f"{note[0].upper()}{note[1:]}." for note in trials.notes)
    parts = bullets([trials.finding]), table(display.ranking(trials)), tag("p", display.ranking_legend(trials))
    return tag("section", tag("h2", "Results"), *parts, bullets(notes))


def _curves(trials: Trials) -> Html:
    explanation = (
        "Going down the ranking: the share of held-out members among the nodes so far, over all sets and draws."
    )
    return section("Precision and recall", explanation, precision_recall_chart(trials.curves, styles(METHODS, CHANCE)))


def _sets(trials: Trials) -> Html:
    if trials.n_sets == 1:
        return Html()
    records = trials.table.to_dict("records")
    sets = [records[at : at + len(METHODS)] for at in range(0, len(records), len(METHODS))]
    rows = []
    for own in sorted(sets, key=lambda own: -own[0]["average_precision"]):
        name, *counts = display.cells(own[0]["label"], own[0], ["given", "hidden"])
        rows.append(display.Row([name, *(display.cells("", row, ["average_precision"])[1] for row in own), *counts]))
    explanation = "Average precision in percent. The graph says little about a label that is near chance."
    return section("Labels", explanation, table(display.TextTable(["label", *METHODS, "given", "hidden"], {"": rows})))
