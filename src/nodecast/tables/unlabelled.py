"""Cells of a label column that mean "no label", such as `unknown` and `NA`."""

import shlex
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.errors import InputError
from nodecast.core.notes import warning
from nodecast.graph.columns import missing, select, to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import factorize
from nodecast.graph.labels import Labels
from nodecast.tables.labelling import Pairs

Spellings = str | int | Sequence[str | int] | None  # None for the usual ones

_ALWAYS = frozenset({"unknown", "unlabelled", "unlabeled", "?", "n/a", "nan", "null", "#n/a", "<na>", r"\n"})
_MINUS_ONE, _ONE = frozenset({"-1", "-1.0"}), frozenset({"1", "+1", "1.0", "+1.0"})
_WORDS = frozenset({"na", "none", "-"})  # like -1, these can be real classes


def blank_unlabelled(pairs: Pairs, graph: Graph | None, spellings: Spellings = None, numeric: bool = False) -> Pairs:
    """`pairs` with the cells emptied that mean no label. `spellings` replaces the usual rules."""
    filled = ~missing(pairs.values)
    index, (codes,) = factorize(select(pairs.values, filled))
    texts = [str(name) for name in to_list(index.column)]

    def rows(chosen: list[str]) -> Any:
        mask, wanted = np.zeros(len(filled), bool), set(chosen)
        mask[filled] = np.array([text in wanted for text in texts], bool)[codes]
        return mask

    def counted(chosen: list[str]) -> str:
        return ", ".join(f"{text!r} ({rows([text]).sum():,})" for text in chosen)

    if spellings is not None:
        sure, doubtful = _named(texts, spellings), []
    else:
        sure = [text for text in texts if text.lower() in _ALWAYS or (numeric and text.lower() in _WORDS)]
        doubtful = [] if numeric else _doubtful([text for text in texts if text not in sure])
    notes = [f"taken as unlabelled: {counted(sure)}"] * bool(sure)
    if doubtful:
        if graph is None or not _covers(graph, pairs, filled & ~rows(sure)):
            raise InputError(
                f"{pairs.table.name}: Is {counted(doubtful)} in {pairs.table.title(pairs.label)} a class, or does it "
                f"mean that a node has no label? Pass {_options([*doubtful, *sure])} if it means no label, or "
                f"{_options(sure)} if it is a class. In Python, give read_labels unlabelled=[...]."
            )
        notes.append(
            warning(
                f"taken as unlabelled, since no other node is left to predict: {counted(doubtful)}. If that is a "
                f"class, pass {_options(sure)}"
            )
        )
    if not notes:
        return pairs
    column = pairs.table.columns[pairs.label]
    return pairs.with_column(
        pairs.label, column.take(pa.array(np.arange(len(column)), mask=rows(sure + doubtful))), notes
    )


def noting_words(labels: Labels) -> Labels:
    """In an array or a Series, None says "no label", so a word such as `unknown` is a class, with a warning."""
    for name in (name for name in to_list(labels.classes.column[:1000]) if str(name).lower() in _ALWAYS):
        note = warning(f"{name!r} is taken as a class. If it means no label, replace it with None")
        labels.info["notes"] = [*labels.info.get("notes", []), note]
    return labels


def _named(texts: list[str], spellings: Spellings) -> list[str]:
    """Those of `texts` that the user named. Letter case counts only where some cell is spelled exactly so."""
    wanted = set(map(str, [spellings] if isinstance(spellings, str | int) else spellings or ()))
    loose = {text.lower() for text in wanted.difference(texts)}
    return [text for text in texts if text in wanted or text.lower() in loose or text.removesuffix(".0") in loose]


def _doubtful(texts: list[str]) -> list[str]:
    others = {text for text in texts if text.lower() not in _WORDS | _MINUS_ONE}
    signs = bool(others) and others <= _ONE
    return [text for text in texts if text not in others and not (signs and text in _MINUS_ONE)]


def _covers(graph: Graph, pairs: Pairs, rows: Any) -> bool:
    positions = graph.index.find(select(pairs.nodes, rows))
    return len(np.unique(positions[positions >= 0])) == graph.n_nodes


def _options(texts: list[str]) -> str:
    return " ".join(f"--unlabelled {shlex.quote(text)}" for text in texts or [""])
