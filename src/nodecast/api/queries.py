"""Turn sets of ids into what `rank` works on: members and negatives as integers, and attributes that leak neither."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nodecast.core.errors import InputError
from nodecast.core.notes import is_warning
from nodecast.graph.attributes import Attributes
from nodecast.graph.graph import Graph
from nodecast.graph.index import Index
from nodecast.graph.labels import Labels
from nodecast.graph.leaks import checked_attributes, without_marks
from nodecast.methods.auto.ranking.scoring import NONE, Query
from nodecast.tables.sets import Sets

MOST_ATTRIBUTED = 200  # sets, for each of which the attributes cost as much as a prediction


def queries(graph: Graph, sets: Sets, negatives: Any) -> tuple[list[Query], list[str]]:
    """Each set on the graph's integers, and notes. Negatives without a label count for every set."""
    if not len(sets.nodes):
        raise InputError("There is no known member. Name at least one node of the graph.")
    members, notes = sets.locate(graph)
    if empty := [code for code, nodes in enumerate(members) if not len(nodes)]:
        if sets.labels is None or len(empty) == len(sets):
            raise InputError("None of the known members is in the graph.")
        notes.append(f"labels with no member in the graph: {len(empty):,}, such as {sets.labels[empty[0]]!r}")
    others = sets.opposed(negatives)
    if others is None:
        return [*map(Query, members)], notes
    found, remarks = others.locate(graph)
    if others.labels is None:
        opposed = found * len(sets)
    else:
        codes = np.full(len(others), -1) if sets.labels is None else sets.labels.find(others.labels.column)
        for code in np.flatnonzero(codes < 0)[:1]:
            raise InputError(
                f"The negatives have the label {others.labels[code]!r}, which no known member has. Use the members' "
                "labels, or give a plain list of nodes that are in no set."
            )
        by_code = dict(zip(codes.tolist(), found, strict=True))
        opposed = [by_code.get(code, NONE) for code in range(len(sets))]
    for code, pair in enumerate(zip(members, opposed, strict=True)):
        for node in np.intersect1d(*pair, assume_unique=True)[:1]:
            of = "" if sets.labels is None else f" of {sets.labels[code]!r}"
            raise InputError(f"{graph.index[node]!r} is both a known member and a known negative{of}. Keep one.")
    notes += [remark if is_warning(remark) else f"negatives {remark}" for remark in remarks]
    return [*map(Query, members, opposed)], notes


def usable_attributes(graph: Graph, sets: Sets, asked: Sequence[Query]) -> Attributes:
    """Without the features that give a set away, and with `notes` on them."""
    if len(asked) > MOST_ATTRIBUTED and graph.attributes:
        note = f"features, directions and types are used for up to {MOST_ATTRIBUTED} sets at a time, so not for these"
        return Attributes(notes=(note,))
    if graph.attributes.features is None:
        return graph.attributes
    groups = [*(query.members for query in asked), *(query.negatives for query in asked)]
    nodes, first = np.unique(np.concatenate(groups), return_index=True)
    codes = np.repeat(np.arange(len(groups)).clip(max=len(asked)), [*map(len, groups)])[first]
    names = ["1", "0"] if sets.labels is None else [*map(str, sets.labels.values), "(negatives)"]
    labels = Labels(Index(graph.index.take(nodes)), Index.of(names), codes.astype(np.int32), {"column": sets.column})
    return without_marks(checked_attributes(graph, labels, nodes), groups[: len(asked)])
