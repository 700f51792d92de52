"""Find labelled nodes in a graph, and explain it when the two do not name nodes alike."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial

import numpy as np

from nodecast.core.arrays import Ints
from nodecast.core.errors import InputError
from nodecast.graph.columns import to_list
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.graph.spelling import hardly_any, located

_SAMPLE = 100_000  # ids of each side that the diagnosis looks at
_normal = partial(unicodedata.normalize, "NFKC")
_DIFFERENCES: dict[str, Callable[[str], str]] = {
    "letter case": str.casefold,
    "invisible details of Unicode": _normal,
    "leading zeros": lambda name: name.lstrip("0"),
    "a suffix": lambda name: name.rpartition(".")[0],
    "a prefix": lambda name: re.split("[.:/|_]", name)[-1],
}


def match(graph: Graph, nodes: Index) -> Ints:
    """The position in `graph` of each of `nodes`, or -1. Refuses if hardly any is there."""
    positions = located(graph.index, nodes).copy()
    if hardly_any(graph.index, positions):
        found = int((positions >= 0).sum())
        lacking = _texts(nodes, np.flatnonzero(positions < 0))
        own = _texts(graph.index, np.arange(graph.n_nodes))
        raise InputError(
            f"Only {found:,} of the {len(nodes):,} labelled nodes are in the graph. The labels name "
            f"{_examples(lacking)}; the graph names {_examples(own)}. {_diagnosis(lacking, own)}"
        )
    return positions


def codes_by_node(graph: Graph, nodes: Index, codes: Ints) -> Ints:
    """For each node of `graph`, its entry of `codes`, or -1. Those of `nodes` that it lacks are left out."""
    positions, code = match(graph, nodes), np.full(graph.n_nodes, -1, np.int32)
    code[positions[positions >= 0]] = codes[positions >= 0]
    return code


def _texts(index: Index, positions: np.ndarray) -> list[str]:
    return [str(name) for name in to_list(index.take(positions[:_SAMPLE]))]


def _examples(names: list[str]) -> str:
    return ", ".join(map(repr, names[:3]))


def near_misses(graph: Graph, nodes: Index, lacking: np.ndarray) -> str | None:
    """Why some of `nodes`, at the positions `lacking`, may be the graph's under another spelling."""
    names, size = _texts(nodes, lacking), graph.n_nodes
    if names in (["0"], [str(size)]) and (first := int(names == ["0"])) in graph and size - 1 + first in graph:
        return f"The graph's nodes are numbered from {first}. Are the labels' numbered from {1 - first}?"
    own = np.arange(size)
    if graph.first_kind is not None and all(name.isdecimal() for name in names):
        own = own[graph.first_kind]  # account 29 is no misspelling of device 29
    return _respelling(names, _texts(graph.index, own))


def lookalikes(names: Index) -> tuple[str, str] | None:
    """Two of the first names that differ only by letter case, a final `.0` or full stop, or their Unicode form."""
    first: dict[str, str] = {}
    for name in _texts(names, np.arange(min(len(names), _SAMPLE))):
        if (twin := first.setdefault(likeness(name), name)) != name:
            return twin, name
    return None


def likeness(name: str) -> str:
    """What `lookalikes` have in common."""
    return _normal(name).casefold().removesuffix(".0").removesuffix(".")


def _diagnosis(lacking: list[str], own: list[str]) -> str:
    return _respelling(lacking, own) or (
        "Name the nodes alike in both, or pair the two kinds of id in a table for --aliases. Check too that the graph "
        "is the first file, and that the right column (--node) or attribute (--id) holds the ids."
    )


def _respelling(lacking: list[str], own: list[str]) -> str | None:
    for difference, simplify in _DIFFERENCES.items():
        simple, whole = {simplify(name): name for name in own}, set(own)
        for name in lacking:
            # Only one side may lose its affix: a.1 and b.1 have nothing in common.
            twin = simplify(name) if simplify(name) in whole else simple.get(name)
            twin = twin or (simple.get(simplify(name)) if simplify is str.casefold else None)
            if twin:
                return (
                    f"The ids differ by {difference}, as {name!r} and {twin!r} do. Spell them alike in both files, "
                    "or pair them in a table for --aliases."
                )
    return None
