"""Labels that may be no classes: measurements, ids, lists of several, or one class spelled in two ways."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from nodecast.core.errors import InputError, WorkLimitError
from nodecast.graph.columns import key, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.graph.labels import Labels
from nodecast.graph.matching import likeness, lookalikes
from nodecast.graph.spelling import Spelling, one_spelling
from nodecast.tables.labelling import Pairs
from nodecast.tables.unlabelled import Spellings, blank_unlabelled

MOST_CLASSES = 10_000
_MANY_CLASSES = 500  # from here on, classes with hardly two labels each are asked about
_MANY_FRACTIONS, _MANY_INTEGERS = 20, 50
_YES = "pass --as-classes (in Python, as_classes=True to read_labels or Labels.of)"


def matched(pairs: Pairs, graph: Graph | None) -> Pairs:
    """`pairs` with the ids as `graph` spells them."""
    if graph is None:
        return pairs
    ids, notes = (spelling := Spelling(graph.index)).respell(pairs.nodes)
    if spelling.found is not None:
        return replace(pairs, in_graph=(graph.index, spelling.found))
    return pairs.with_column(pairs.node, ids, notes) if notes else pairs


def class_labels(pairs: Pairs, graph: Graph | None, unlabelled: Spellings = None, as_classes: bool = False) -> Labels:
    """A class for each node that has one. Unless `as_classes`, labels that may be something else are asked about."""
    pairs = with_one_spelling(blank_unlabelled(matched(pairs, graph), graph, unlabelled))
    labels, where = pairs.labels(), f"{pairs.table.name}, {pairs.table.title(pairs.label)}: "
    if as_classes:
        labels.info["as_classes"] = True
    else:
        check_spellings(labels.classes, where)
        if joined := joined_labels(labels.classes, shared=True):
            raise InputError(
                f"{where}A label such as {joined[0]!r} looks like several. For several labels a node, use rank with "
                f"--label-separator '{joined[1]}'. If each is one class, {_YES}."
            )
    check_class_count(labels, where)
    return labels


def with_one_spelling(pairs: Pairs) -> Pairs:
    """A label with composed accents is the same as with decomposed ones."""
    classes = pairs.classes()
    if (merged := one_spelling(classes)) is None:
        return pairs
    codes = classes.find(pairs.values)
    return pairs.with_column(pairs.label, merged[0].take(np.ma.array(merged[1][codes], mask=codes < 0)), [])


def check_class_count(labels: Labels, where: str = "") -> None:
    """Ask before time and memory go into classes that are really measurements or ids."""
    count = len(labels.classes)
    facts = f"{where}The {len(labels):,} labels have {count:,} different values"
    numeric = "For measurements, pass --numeric (in Python, use regress)."
    if count > MOST_CLASSES:
        raise WorkLimitError(f"{facts}, and the limit is {MOST_CLASSES:,} classes. {numeric}")
    if count <= _MANY_FRACTIONS or labels.info.get("as_classes"):
        return
    values = _as_numbers(to_list(labels.classes.column))
    measured = values and (
        any(value % 1 for value in values) or (count > _MANY_INTEGERS and max(values) - min(values) > 10 * count)
    )
    if measured or (count >= _MANY_CLASSES and count * (5 if values else 2) > len(labels)):
        examples = ", ".join(repr(labels.classes[code]) for code in (0, count // 2, count - 1))
        raise InputError(
            f"{facts}, such as {examples}. Are they classes? If so, {_YES}. "
            f"{numeric if values else 'If they are ids or titles, name another column with --label.'}"
        )


def check_spellings(classes: Index, where: str) -> None:
    if twins := lookalikes(classes):
        raise InputError(
            f"{where}Are {twins[0]!r} and {twins[1]!r} one class? If so, spell them alike. If they are two, {_YES}."
        )


def check_new_spellings(classes: Index, stored: list[Any], where: str) -> None:
    """Ask about a new class that looks like a stored one."""
    exact, alike = set(map(key, stored)), {likeness(str(name)): name for name in stored}
    for name in to_list(classes.column):
        if key(name) not in exact and (twin := alike.get(likeness(str(name)))) is not None:
            raise InputError(
                f"{where}Is {name!r} the store's class {twin!r}? If so, spell it alike. If they are two, {_YES}."
            )


def joined_labels(classes: Index, shared: bool) -> tuple[str, str] | None:
    """A label that seems to list several, and its separator.

    With `shared`, one of its parts must be a label of its own or recur at another place in a list, which the ranks
    of a taxonomy do not. Commas, slashes and spaces are common in names, so of those all parts must.
    """
    names = [name for name in to_list(classes.column[:100_000]) if isinstance(name, str)]
    for separator in ";|,/ ":
        lists = {name: parts for name in names if separator in name and len(parts := split_label(name, separator)) > 1}
        if not lists:
            continue
        places = Counter(part for part, _ in {(p, at) for parts in lists.values() for at, p in enumerate(parts)})
        alone = {part for name in names if name not in lists for part in split_label(name, separator)}
        for name, parts in lists.items():
            recurring = [part in alone or (places[part] > 1 and separator != " ") for part in parts]
            plausible = all(recurring) if separator in ",/ " else any(recurring) or not shared
            if plausible and not _as_numbers([name]):
                return name, separator
    return None


def split_label(cell: str, separator: str) -> list[str]:
    """The labels in `a;b`, or in a list as Python prints one."""
    listed = cell.startswith("[") and cell.endswith("]")
    parts = (part.strip().strip("'\"" * listed) for part in (cell[1:-1] if listed else cell).split(separator))
    return [part for part in parts if part]


def _as_numbers(names: list[Any]) -> list[float]:
    """Empty unless every name is a finite number, whichever its decimal mark."""
    try:
        values = [float(str(name).replace(",", "" if "." in str(name) else ".")) for name in names]
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []
