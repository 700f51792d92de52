"""Results as tables of text for people, in the terminal and in the report."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from nodecast.evaluation.candidates import COVERAGE, GUESSING
from nodecast.evaluation.findings import Lead
from nodecast.evaluation.ranking_trials import MEASURES, Trials
from nodecast.evaluation.results import Comparison
from nodecast.evaluation.runs import Setting
from nodecast.graph.columns import is_missing

BEST, TIED = "*", "~"


class Row(NamedTuple):
    cells: list[str]  # a name, and then numbers
    mark: str = ""  # `BEST`, or `TIED` within noise of the best


class TextTable(NamedTuple):
    header: list[str]
    groups: dict[str, list[Row]]  # by title, which is empty if there is one group


_PERCENT, _COUNT, _FRACTION = (100, 2), (1, 0), (1, 3)  # a scale, and decimals
_MEASUREMENT = (1, None)  # four digits of the mean

COLUMNS: dict[str, tuple[str, tuple[int, int | None]]] = {
    "error": ("error %", _PERCENT),
    "balanced_error": ("balanced error %", _PERCENT),
    "macro_f1": ("macro F1 %", _PERCENT),
    "average_precision": ("AP %", _PERCENT),
    "auc": ("AUC %", _PERCENT),
    "precision_at_k": ("precision at k %", _PERCENT),
    "rmse": ("RMSE", _MEASUREMENT),
    "r2": ("R²", _FRACTION),
    "mae": ("MAE", _MEASUREMENT),
    "coverage": (f"in the {COVERAGE:.0%} interval %", _PERCENT),
    "mistakes": ("mistakes", _COUNT),
    "bound": ("bound", _COUNT),
    "precision": ("precision %", _PERCENT),
    "recall": ("recall %", _PERCENT),
    "f1": ("F1 %", _PERCENT),
    "confidence": ("mean confidence %", _PERCENT),
    "given": ("given", _COUNT),
    "hidden": ("hidden", _COUNT),
    "hidden_negatives": ("hidden negatives", _COUNT),
    "tested": ("tested", _COUNT),
    "seconds": ("seconds", _FRACTION),
}
_BATCH = ("error", "balanced_error", "macro_f1", "average_precision", "auc", "rmse", "r2", "mae", "coverage")
_OF_A_CLASS = ("precision", "recall", "f1", "confidence", "tested")
_ONLINE = ("mistakes", "bound", "error", "balanced_error")


def header(first: str, columns: Sequence[str]) -> list[str]:
    return [first, *(COLUMNS[name][0] for name in columns)]


def cells(name: Any, values: Mapping[str, float], columns: Sequence[str]) -> list[str]:
    """Each with its standard deviation, where `values` has one."""
    return [str(name), *(_cell(values[key], values.get(f"{key}_sd"), *COLUMNS[key][1]) for key in columns)]


def _cell(mean: float, deviation: float | None, scale: int, decimals: int | None) -> str:
    if is_missing(mean):
        return ""
    if decimals is None:
        decimals = max(0, 3 - math.floor(math.log10(abs(mean) or 1)))
    style = f",.{decimals}f" if abs(mean) < 1e12 and decimals < 10 else ".3g"
    return " ± ".join(format(scale * x, style) for x in (mean, deviation) if x is not None and not math.isnan(x))


def results(comparison: Comparison) -> Iterator[TextTable]:
    """One table of the batch settings and one of the online ones. The measure that ranks the methods comes first."""
    for is_online in (False, True):
        if settings := [setting for setting in comparison.settings if (setting.kind == "online") == is_online]:
            wanted = _ONLINE if is_online else _BATCH
            if settings[0].measure == "average_precision":
                wanted = ("average_precision", "auc", "error", "balanced_error")
            methods = comparison.table[comparison.table["setting"].isin([setting.name for setting in settings])]
            columns = [name for name in (*wanted, "tested", "seconds") if name in methods and methods[name].count()]
            groups = {setting.name: list(_rows(comparison, setting, columns)) for setting in settings}
            yield TextTable(header("method", columns), groups)


def _rows(comparison: Comparison, setting: Setting, columns: Sequence[str]) -> Iterator[Row]:
    best = comparison.ranked(setting)[0]
    for method, values in comparison.rows(setting).iterrows():
        if method == GUESSING:
            yield Row(cells(method, {**values, "seconds": math.nan}, columns))
        else:
            mark = _mark(comparison.lead(setting, best, method))
            yield Row(cells(method + " (approximate)" * (not values["exact"]), values, columns), mark)


def _mark(lead: Lead) -> str:
    return BEST if lead.size == 0 else "" if lead.is_clear else TIED


def ablation(comparison: Comparison, both: str, graph: str, features: str) -> TextTable:
    """A row for each batch setting."""
    rows = []
    for setting in (setting for setting in comparison.settings if setting.kind != "online"):
        figures = (comparison.rows(setting).loc[name] for name in (graph, features, both, GUESSING))
        rows.append(Row([setting.name, *(cells("", values, [setting.measure])[1] for values in figures)]))
    return TextTable([both, "graph alone", "features alone", "both", GUESSING], {"": rows})


def ranking(trials: Trials) -> TextTable:
    columns = [*MEASURES, "given", "hidden", *["hidden_negatives"] * bool(trials.means["hidden_negatives"].any())]
    names = [name.replace("at k", f"at {trials.k}") for name in header("method", columns)]
    marks = {method: _mark(trials.lead(trials.ranked[0], method)) for method in trials.ranked}
    rows = [Row(cells(method, values, columns), marks.get(method, "")) for method, values in trials.means.iterrows()]
    return TextTable(names, {"": rows})


def ranking_legend(trials: Trials) -> str:
    return (
        f"Mean ± standard deviation over the draws{', averaged over the labels' * (trials.n_sets > 1)}. AP is the "
        "average precision, and AUC the area under the ROC curve. After a lead, ± gives its 95% interval."
    )


def classes(rows: Iterable[Mapping[str, Any]]) -> TextTable:
    """From each class's label, and its figures of `measures.by_class`."""
    return TextTable(header("class", _OF_A_CLASS), {"": [Row(cells(row["label"], row, _OF_A_CLASS)) for row in rows]})


def by_class(comparison: Comparison) -> TextTable:
    """Of the best method in each setting."""
    best = {setting: comparison.ranked(setting)[0] for setting in comparison.settings}
    tables = {f"{s.name}, {method}": classes(comparison.of_classes(s, method)) for s, method in best.items()}
    return TextTable(header("class", _OF_A_CLASS), {title: table.groups[""] for title, table in tables.items()})


def legend(comparison: Comparison) -> str:
    repeats = comparison.plan.repeats
    over = "One repeat" if repeats == 1 else f"Mean ± standard deviation over {repeats} repeats"
    text = over + ", averaged over each class against the rest" * comparison.plan.one_vs_rest
    text += f". Guessing always names the {'mean' if comparison.plan.numeric else 'commonest class'} of those tested."
    if comparison.positive is not None:
        text += f" AP is the average precision, and AUC the area under the ROC curve, of finding {comparison.positive}."
    return f"{text} After a lead, ± gives its 95% interval."
