"""Confusion matrices as tables."""

from typing import Any

import numpy as np

from nodecast.evaluation.report.markup import Html, scrolling, section, tag
from nodecast.evaluation.results import Comparison

MOST_CLASSES = 60

_FEW_CLASSES = 15
_LONGEST_HEADING = 14  # beyond which the classes are numbered, and the columns show the numbers
_LONGEST_HEADER = 70  # letters of all headings, beyond which they run downwards


def matrices(comparison: Comparison) -> Html:
    if comparison.plan.numeric:
        return Html()
    setting = comparison.fullest
    parts: list[Html] = []
    for method in comparison.ranked(setting):
        matrix = _matrix(sum(comparison.arrays(setting, method, "confusion")), comparison.classes)
        summary = tag("summary", f"{method}: {comparison.rows(setting)['error'][method]:.1%} wrong")
        parts.append(tag("details", summary, matrix, open=None if parts else ""))
    explanation = (
        f"With {setting.name}, over all repeats. Each row is a true class, and shows in percent what its tested nodes "
        "were predicted to be. Blue is right and red is wrong."
    )
    return section("Confusion matrix", explanation, *parts)


def _matrix(sparse: Any, classes: list[Any]) -> Html:
    counts, names = _largest_classes(sparse, list(map(str, classes)))
    longest, many, lacking = max(map(len, names)), len(names) > _FEW_CLASSES, ["(none)"] * bool(counts[:, -1].any())
    numbered, columns = longest > _LONGEST_HEADING, names + lacking
    headings = [str(number + 1) for number in range(len(names))] + lacking if numbered else columns
    vertical = not numbered and longest > 2 and (many or sum(map(len, headings)) > _LONGEST_HEADER)
    heads = (
        tag("th", tag("span", heading), title=name, scope="col", class_="vertical" if vertical else None)
        for heading, name in zip(headings, columns, strict=True)
    )
    header, lines = tag("tr", tag("th", "true ↓ predicted →"), *heads, tag("th", "tested")), []
    for number, (name, row) in enumerate(zip(names, counts.tolist(), strict=True)):
        total, own = sum(row), number if number < MOST_CLASSES else -1  # the pooled classes have no right cell
        cells = (_cell(row[at], total, at == own, f"{name} → {other}") for at, other in enumerate(columns))
        head = tag("th", *[tag("b", f"{number + 1} ")] * numbered, tag("bdi", name), scope="row")
        lines.append(tag("tr", head, *cells, tag("td", f"{total:,}", class_="total")))
    body = tag("tbody", *lines, style=f"--name-width:{longest + 1}em")
    return scrolling(tag("thead", header), body, class_="confusion" + " many" * many)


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
