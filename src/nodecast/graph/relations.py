"""From the rows of an edge list to a relation for each type, and to summaries of the edges' features at each node."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.grouping import group
from nodecast.core.memory import check_memory
from nodecast.graph.adjacency import Adjacency, Edges
from nodecast.graph.assembly import Repeats, assemble, assemble_directed, clean_rows, is_adjacency
from nodecast.graph.attributes import FeatureMatrix, Relation
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.node_features import of_numbers

_STATISTICS = ("sum", "mean", "spread", "minimum", "maximum", "range")


class TypedRows(NamedTuple):
    """The rows of one type and sign."""

    name: str
    directed: bool
    negative: bool
    rows: EdgeList


def by_type(rows: EdgeList, empty: bool = False) -> Iterator[TypedRows]:
    """Negative weights are a type of their own. A type without rows is left out, unless `empty`."""
    starts, order = (None, None) if rows.type is None else group(rows.type, len(rows.types))
    for code, (name, directed) in enumerate(zip(rows.types, rows.directed, strict=True)):
        own = rows if starts is None or order is None else rows.take(order[starts[code] : starts[code + 1]])
        parts = [TypedRows(name, directed, False, own)]
        if rows.signed and own.weight is not None:
            parts = [
                TypedRows(name or "positive", directed, False, own.take(own.weight >= 0)),
                TypedRows(f"negative {name}".strip(), directed, True, own.take(own.weight < 0)),
            ]
        yield from (part for part in parts if empty or len(part.rows))


def strong_rows(rows: EdgeList, adjacency: Adjacency, min_weight: float | None) -> EdgeList:
    """The rows whose pair is still an edge after `min_weight`, and the negative ones of at least that size."""
    if min_weight is None:
        return rows
    keys = np.append(adjacency.rows().astype(np.int64) << 32 | adjacency.indices, np.iinfo(np.int64).max)
    wanted = rows.source.astype(np.int64) << 32 | rows.target
    kept = keys[np.searchsorted(keys, wanted)] == wanted
    return rows.take(kept if rows.weight is None else np.where(rows.weight < 0, rows.weight <= -min_weight, kept))


def relations(rows: EdgeList, n: int, info: Mapping[str, Any]) -> tuple[Relation, ...]:
    """Each type's rows, merged by the rule that made the plain graph, which has this `info`."""
    check_memory(16 * n * len(rows.types), f"Indexing {len(rows.types):,} types of edge", "Merge the rare types.")
    found = (relation_of(part, n, info.get("repeats")) for part in by_type(rows))
    return tuple(relation for relation in found if len(relation.indices))


def _edges(part: TypedRows) -> Edges:
    rows = part.rows
    weight = np.ones(len(rows)) if rows.weight is None else abs(rows.weight)
    return clean_rows(Edges(rows.source, rows.target, weight), int)[0]


def is_mirrored(part: TypedRows, n: int, repeats: Repeats) -> bool:
    """Whether every edge is listed both ways alike, so that `relation_of` takes the two for one row."""
    source, target, weight = _edges(part)
    weight = np.ones(len(weight)) if repeats == "max" else weight
    return not len(weight) or bool(assemble(n, source, target, weight)[1]["symmetric"])


def relation_of(part: TypedRows, n: int, repeats: Repeats, one_way: bool = False) -> Relation:
    """With `one_way`, these are some rows of a list that is not mirrored as a whole."""
    edges, weighted = _edges(part), part.rows.weight is not None
    ones = edges._replace(weight=np.ones(len(edges.weight)))
    repeats = repeats or ("max" if not weighted else "sum" if one_way else None)
    if part.directed:
        arrays = assemble_directed(n, edges, repeats == "max")
        counts = assemble_directed(n, ones, False)[2] if len(arrays[1]) < len(ones.weight) else None
    else:
        adjacency, info = assemble(n, *edges, repeats)
        # An edge that is only listed both ways is one row.
        counting: Repeats = "sum" if one_way or (repeats != "max" and not info["symmetric"]) else None
        arrays, counts = adjacency.arrays, assemble(n, *ones, counting)[0].weights if info["merged_rows"] else None
    counts = counts.astype(np.float32) if counts is not None and counts.max() > 1 else None
    directed = part.directed and (counts is not None or not is_adjacency(*arrays))
    return Relation(part.name, directed, *arrays, counts, part.negative)


def edge_summaries(rows: EdgeList, n: int) -> FeatureMatrix | None:
    """For each type and direction, how many rows a node has, and statistics of each edge feature over them."""
    if not rows.features:
        return None
    sides = list(_sides(rows))
    width = sum(1 + len(_STATISTICS) * len(features) for _, _, features in sides)
    check_memory(4 * n * width, f"Summarising the edge features in {width:,} columns", "Use fewer types or features.")
    numbers, names, present = np.empty((n, width), np.float32, "F"), list[str](), np.zeros(n, bool)
    for side, ends, features in sides:
        present[ends] = True
        columns = {f"number of {side}": np.bincount(ends, minlength=n)}
        for feature, values in features.items():
            titles = (f"{statistic} of {feature} over {side}" for statistic in _STATISTICS)
            columns |= dict(zip(titles, _statistics(ends, values, n), strict=True))
        for name, column in columns.items():
            numbers[:, len(names)] = np.clip(column, -np.finfo(np.float32).max, np.finfo(np.float32).max)
            names.append(name)
    return of_numbers(numbers, tuple(names), present)


def _sides(rows: EdgeList) -> Iterator[tuple[str, Ints, dict[str, Floats]]]:
    """A name such as "outgoing payment edges", the node at which each row counts, and the features that it has."""
    for name, directed, _, own in by_type(rows):
        edges = f"{name} edges".strip()
        features = {feature: values for feature, values in own.features.items() if not np.isnan(values).all()}
        if directed:
            yield f"outgoing {edges}", own.source, features
            yield f"incoming {edges}", own.target, features
        else:
            yield edges, np.append(own.source, own.target), {key: np.tile(v, 2) for key, v in features.items()}


def _statistics(ends: Ints, values: Floats, n: int) -> tuple[Array, ...]:
    """In the order of `_STATISTICS`. All but the sum are NaN at a node without values."""
    if (gaps := np.isnan(values)).any():
        ends, values = ends[~gaps], values[~gaps]
    count = np.bincount(ends, minlength=n).astype(float)
    count[count == 0] = np.nan
    total = np.bincount(ends, values, n)
    mean = total / count
    spread = np.sqrt(np.bincount(ends, np.square(values - mean[ends]), n) / count)
    low, high = count * np.inf, count * -np.inf
    np.minimum.at(low, ends, values)
    np.maximum.at(high, ends, values)
    spread[low == high] = 0  # or rounding would tell equal amounts apart
    return total, mean, spread, low, high, high - low
