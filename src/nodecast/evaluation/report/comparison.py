"""A comparison of methods as one page."""

from collections.abc import Callable
from itertools import filterfalse

import numpy as np

from nodecast.core.notes import is_warning
from nodecast.core.types import PathLike
from nodecast.evaluation import display
from nodecast.evaluation.report import confusion, curves
from nodecast.evaluation.report.markup import Html, bullets, definitions, section, table, tag
from nodecast.evaluation.report.page import Sources, described, size, write_page
from nodecast.evaluation.results import Comparison
from nodecast.plot.canvas import shortened

_CLASSES_NAMED, _CLASSES_LISTED = 6, 200


def write_report(comparison: Comparison, path: PathLike, sources: Sources | None = None) -> None:
    facts = {
        "Graph": described(sources, "graph", size(comparison.graph)),
        "Labels": described(sources, "labels", _labels(comparison)),
        "Draws": f"Every method got the same labels and was tested on the same others. Seed {comparison.plan.seed}.",
    }
    write_page(path, "Evaluation", sources, [definitions(facts), *(part(comparison) for part in _SECTIONS)])


def _labels(comparison: Comparison) -> str:
    truth = comparison.truth
    if truth.values is not None:
        return f"{len(truth.values):,} numbers, from {truth.values.min():.4g} to {truth.values.max():.4g}"
    sizes = np.bincount(truth.labels.codes)
    largest = np.argsort(-sizes, kind="stable")[:_CLASSES_NAMED]
    names = shortened([truth.labels.classes[code] for code in largest], 100)
    named = ", ".join(f"{name} ({sizes[code]:,})" for name, code in zip(names, largest, strict=True))
    return f"{len(truth.labels):,} nodes in {len(sizes):,} classes: {named}" + ", …" * (len(sizes) > len(largest))


def _results(comparison: Comparison) -> Html:
    marks = f"The best of each setting is in bold, and {display.TIED} marks those within noise of it."
    return tag(
        "section",
        tag("h2", "Results"),
        bullets([*filter(is_warning, comparison.notes), *comparison.findings]),
        *map(table, display.results(comparison)),
        *(
            tag("p", text)
            for text in (f"{display.legend(comparison)} {marks}", *filterfalse(is_warning, comparison.notes))
        ),
    )


def _ablation(comparison: Comparison) -> Html:
    parts = []
    for names in comparison.ablations:
        parts += [table(display.ablation(comparison, *names)), tag("p", comparison.contributions(*names))]
    title = display.COLUMNS[comparison.truth.measure][0]
    explanation = f"What the graph, the features and both together each achieve, in {title}."
    return section("Graph and features", explanation, *parts) if parts else Html()


def _classes(comparison: Comparison) -> Html:
    if comparison.plan.numeric:
        return Html()
    setting = comparison.fullest
    figures = comparison.of_classes(setting, best := comparison.ranked(setting)[0])
    kept = sorted(figures, key=lambda row: -row["tested"])[:_CLASSES_LISTED]
    explanation = (
        f"Of {best}, with {setting.name}. Precision is the share of a class's predictions that are right, and recall "
        "the share of its nodes that are found. Where the method is calibrated, mean confidence equals precision."
    ) + f" These are the {len(kept)} largest classes." * (len(kept) < len(figures))
    return section("Classes", explanation, table(display.classes(kept)))


def _methods(comparison: Comparison) -> Html:
    candidates = {run.candidate.name: run.candidate.description.replace("`", "") for run in comparison.runs}
    return tag("section", tag("h2", "Methods"), definitions(candidates))


_SECTIONS: tuple[Callable[[Comparison], Html], ...] = (
    _results,
    _ablation,
    curves.precision_recall,
    curves.learning,
    _classes,
    curves.calibration,
    confusion.matrices,
    curves.mistakes,
    _methods,
)
