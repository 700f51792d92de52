"""Match ids that another file spells a little differently from the graph."""

import re
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.arrays import Ints
from nodecast.core.notes import warning
from nodecast.graph.columns import Column, is_text, to_numpy
from nodecast.graph.index import Index, factorize
from nodecast.graph.labels import Labels

LEAST_MATCH = 0.1
_LOCATED: WeakKeyDictionary[Index, tuple[ref[Index], Ints]] = WeakKeyDictionary()


class Spelling:
    """A graph's ids, with or without the species that STRING puts before every one: `4932.Q0045` or `Q0045`."""

    def __init__(self, nodes: Index) -> None:
        self._nodes, self._ids = nodes, nodes.column
        self.found: Ints | None = None  # where the ids are, if `respell` found each as it was

    @cached_property
    def _prefix(self) -> str:
        species = re.match(r"[1-9][0-9]*\.", self._nodes[0]) if _has_text(self._ids) else None
        return species[0] if species and pc.all(pc.starts_with(self._ids, species[0])).as_py() else ""

    def __contains__(self, name: Any) -> bool:
        spellings = (name, self._prefix + name) if isinstance(name, str) else (name,)
        return any(self._nodes.position(spelling) >= 0 for spelling in spellings)

    def respell(self, ids: Any, alike: bool = False) -> tuple[Column, list[str]]:
        """`ids` as the graph spells them, where two may become one, and a note on each kind of change.

        `alike` says that other ids of the same file are known to match.
        """
        if not (_has_text(ids) and _has_text(self._ids)):
            return ids, []
        positions = self._nodes.find(ids)
        self.found = positions if positions.min() >= 0 else None
        if self.found is not None:
            return ids, []
        notes: list[str] = []

        def adopt(found: Ints, how: str) -> None:
            if len(rows := np.flatnonzero((positions < 0) & (found >= 0))):
                positions[rows] = found[rows]
                example = f"{ids[rows[0]].as_py()!a} to {self._nodes[found[rows[0]]]!a}"
                notes.append(f"{how}: {len(np.unique(found[rows])):,}, such as {example}")

        if self._prefix:  # a number gets none: 1.5 is no spelling of 5
            words = pc.if_else(pc.utf8_is_decimal(ids), None, pc.utf8_replace_slice(ids, 0, 0, self._prefix))
            adopt(
                self._nodes.find(words),
                f"matched by adding the prefix {self._prefix!r} that every id of the graph has",
            )
        if not pc.all(pc.string_is_ascii(ids)).as_py():
            adopt(self._only_node(decomposed(self._ids), decomposed(ids)), "matched despite how Unicode spells them")
        # If all ids differ by case, they may be another species' genes. If a file has both spellings, it means two.
        if positions.min() < 0 and (alike or not hardly_any(self._nodes, positions)):
            keys = _folded(self._ids)
            found = self._only_node(keys, _folded(ids))
            if self._prefix:
                found = np.maximum(found, self._only_node(keys, _folded(words)))
            adopt(np.where(np.isin(found, positions), -1, found), warning("matched despite their letter case"))
        if not notes:
            return ids, []
        own = self._nodes.take(np.maximum(positions, 0)).cast(ids.type)  # type: ignore[union-attr]
        return pc.if_else(positions >= 0, own, ids), notes

    @staticmethod
    def _only_node(own: Column, keys: Column) -> Ints:
        """For each of `keys`, the position of the one node that has it, or -1."""
        index, (codes,) = factorize(own)
        node = np.full(len(index) + 1, -1, np.int32)
        node[codes] = np.arange(len(codes))
        node[:-1][np.bincount(codes) > 1] = -1
        return node[index.find(keys)]


class AnyCase(Spelling):
    """Also holds a name that differs from a node's by letter case."""

    @cached_property
    def _keys(self) -> Column:
        return _folded(self._ids)

    def __contains__(self, name: Any) -> bool:
        if (exact := super().__contains__(name)) or not (isinstance(name, str) and _has_text(self._ids)):
            return exact
        return bool(to_numpy(pc.equal(self._keys, _folded(pa.array([name]))[0])).any())


def located(index: Index, names: Index, known: Ints | None = None) -> Ints:
    """`index.find`, unless it is `known`. It is remembered: spelling, the summary and the task each ask for it."""
    if names not in _LOCATED or _LOCATED[names][0]() is not index:
        _LOCATED[names] = ref(index), index.find(names.column) if known is None else known
    return _LOCATED[names][1]


def hardly_any(nodes: Index, positions: Ints) -> bool:
    """Whether too few ids were found among `nodes`, at these positions or -1, for both to name the same nodes."""
    return bool((positions >= 0).sum() < LEAST_MATCH * min(len(positions), len(nodes)))


def respelled(labels: Labels, index: Index) -> Labels:
    """`labels` with their nodes as `index` spells them."""
    if located(index, labels.nodes).min(initial=0) >= 0:
        return labels
    nodes, notes = Spelling(index).respell(labels.nodes.column)
    if not notes:
        return labels
    matched = Labels.from_columns(nodes, labels.classes.take(labels.codes))
    matched.info = labels.info | {"notes": [*labels.info.get("notes", []), *notes]}
    matched.unlabelled = Spelling(index).respell(labels.unlabelled)[0]
    return matched


def decomposed(names: Any) -> Any:
    """Text in which an accented letter has one spelling."""
    return names if pc.all(pc.string_is_ascii(names)).as_py() else pc.utf8_normalize(names, "NFD")


def one_spelling(names: Index) -> tuple[Index, Ints] | None:
    """If some names differ only by composed and decomposed accents: the first of each, and every name's position."""
    if not _has_text(names.column) or (keys := decomposed(names.column)) is names.column:
        return None
    index, (codes,) = factorize(keys)
    return None if len(index) == len(names) else (Index(names.take(np.unique(codes, return_index=True)[1])), codes)


def _folded(names: Any) -> Any:
    return pc.utf8_lower(decomposed(names))


def _has_text(column: Column) -> bool:
    return isinstance(column, pa.ChunkedArray) and len(column) > 0 and is_text(column)
