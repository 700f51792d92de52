"""The report's sections that are tables."""

from itertools import groupby
from typing import Any

import numpy as np

from nodecast.evaluation import display
from nodecast.evaluation.report.markup import Html, section, tag
from nodecast.evaluation.results import Comparison
from nodecast.plot.canvas import shown

MOST_CLASSES = 60

_FEW_CLASSES = 15


def results(comparison: Comparison) -> Html:
    def align(column: int) -> str | None:
        return "name" if column < display.NAMES else None

    bodies = []
    for setting, group in groupby(display.cells(comparison.table), key=lambda row: row[0][0]):
        rows, lines = list(group), []
        for number, (row, best) in enumerate(rows):
            first = [tag("th", setting, rowspan=len(rows), scope="rowgroup", class_="name")] * (number == 0)
            others = (tag("td", cell, class_=align(column)) for column, cell in enumerate(row) if column)
            lines.append(tag("tr", *first, *others, class_="best" if best else None))
        bodies.append(tag("tbody", *lines))
    header = tag("tr", *(tag("th", name, class_=align(column)) for column, name in enumerate(display.HEADER)))
    return section(
        "Results",
        f"{display.legend(comparison.repeats, comparison.one_vs_rest)} The least error of each setting is in bold.",
        tag("div", tag("table", tag("thead", header), *bodies, class_="results"), class_="scroll"),
        *(tag("p", note) for note in comparison.notes),
    )


def confusion(comparison: Comparison) -> Html:
    rows = comparison.fullest.sort_values("error", kind="stable")
    parts: list[Html] = []
    for row in rows.itertuples():
        counts = sum(outcome.confusion for outcome in comparison.select(method=row.method, setting=row.setting))
        matrix = tag("div", _matrix(counts, comparison.classes), class_="scroll")
        summary = tag("summary", f"{row.method}: {row.error:.1%} wrong")
        parts.append(tag("details", summary, matrix, open=None if parts else ""))
    explanation = (
        f"With {rows['setting'].iloc[0]}, over all repeats. Each row is a true class, and shows in percent what its "
        "tested nodes were predicted to be. Blue is right and red is wrong."
    )
    return section("Confusion matrix", explanation, *parts)


def _matrix(sparse: Any, classes: list[Any]) -> Html:
    counts, names = _largest_classes(sparse, classes)
    columns = [*names, "(unreachable)"] if counts[:, -1].any() else names
    many = len(names) > _FEW_CLASSES
    turned = "up" if many or sum(max(len(shown(name)), 5) for name in columns) > 90 else "across"
    heads = (tag("th", tag("span", shown(name)), title=name, scope="col", class_=turned) for name in columns)
    header = tag("tr", tag("th", "true ↓ predicted →", class_="across"), *heads, tag("th", "tested", class_="across"))
    lines = []
    for number, (name, row) in enumerate(zip(names, counts.tolist(), strict=True)):
        total, own = sum(row), number if number < MOST_CLASSES else -1  # the pooled classes have no right cell
        cells = (_cell(row[at], total, at == own, f"{name} → {other}") for at, other in enumerate(columns))
        head = tag("th", shown(name), title=name, scope="row")
        lines.append(tag("tr", head, *cells, tag("td", f"{total:,}", class_="total")))
    return tag("table", tag("thead", header), tag("tbody", *lines), class_="confusion" + " many" * many)


def _largest_classes(sparse: Any, classes: list[Any]) -> tuple[Any, list[Any]]:
    """The counts as a dense matrix, with the classes beyond the largest pooled as one."""
    kept = np.sort(np.argsort(-sparse.sum(axis=1), kind="stable")[:MOST_CLASSES])
    names = [classes[code] for code in kept] + ["(all others)"] * (len(classes) > len(kept))
    place = np.full(len(classes) + 1, len(kept))
    place[kept], place[-1] = np.arange(len(kept)), len(names)
    cells, counts = sparse.tocoo(), np.zeros((len(names), len(names) + 1), int)
    np.add.at(counts, (place[cells.row], place[cells.col]), cells.data)
    return counts, names


def _cell(count: int, total: int, right: bool, meaning: str) -> Html:
    if not count:
        return tag("td")
    share = count / total
    depth = share**0.6
    return tag(
        "td",
        f"{100 * share:.0f}" if share > 0.005 else "·",
        style=f"background:rgb({'0 90 150' if right else '185 45 20'}/{depth:.2f})",
        class_="dark" if depth > 0.7 else None,
        title=f"{meaning}: {count:,} of {total:,}",
    )
