"""Tell the user what was read, chosen and found."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from nodecast.cli.console import counted, is_quiet, say
from nodecast.core.notes import warning
from nodecast.methods import DEFAULT

if TYPE_CHECKING:
    from nodecast import Graph, Labels, Result
    from nodecast.graph.index import Index

_DROPPED = {
    "self_loops": "self-loops ignored",
    "zero_weights": "zero weights ignored",
    "negative_weights": "negative edges, kept as a type of their own",
}
_SHOWN = 6
_MOST_COLUMNS = 200  # more are the components of an embedding, which mean nothing singly
_COLUMNS, _MINOR, _NOTICEABLE = 5, 0.25, 0.1  # the most that are named; of the first one's importance; and in log odds
_MANY_LACKING = 0.25  # share of the labelled nodes, from which the files may not belong together


def describe_graph(name: str, graph: Graph) -> None:
    from nodecast.graph.graph import extras

    info = graph.info
    details = [*info.get("notes", []), *(f"{what}: {info[key]:,}" for key, what in _DROPPED.items() if info.get(key))]
    if info.get("merged_rows"):
        reason = " (every edge is listed both ways, and taken once)" if info.get("symmetric") else ""
        details.append(f"repeated rows merged: {info['merged_rows']:,}{reason}")
    details += _lookalikes(graph.index)
    sizes = counted(graph.n_nodes, "node"), counted(graph.n_edges, "edge"), *extras(graph)
    say(f"Graph {name}: {', '.join(sizes)}", details)


def describe_labels(name: str, labels: Labels, graph: Graph | None, numeric: bool = False) -> None:
    from nodecast.graph.matching import match, near_misses

    details = list(labels.info.get("notes", []))
    if graph is not None and len(lacking := (match(graph, labels.nodes) < 0).nonzero()[0]):
        example = labels.nodes[lacking[0]]
        note = f"not in the graph, so taken as isolated: {counted(len(lacking), 'node')}, such as {example!r}"
        cause = near_misses(graph, labels.nodes, lacking)
        doubtful = cause or len(lacking) > max(1, _MANY_LACKING * len(labels))
        details.append(warning(". ".join(filter(None, [note, cause]))) if doubtful else note)
    classes = [repr(labels.classes[code]) for code in range(min(len(labels.classes), _SHOWN))]
    listed = f"{counted(len(labels.classes), 'class')} ({', '.join(classes)}{', ...' * (len(labels.classes) > _SHOWN)})"
    say(f"Labels {name}: {counted(len(labels), 'node')}, {'numeric' if numeric else listed}", details)


def _lookalikes(names: Index) -> list[str]:
    from nodecast.graph.matching import lookalikes

    twins = lookalikes(names)
    return [warning(f"{twins[0]!a} and {twins[1]!a} look alike, but are different nodes")] if twins else []


def describe_method(info: Mapping[str, Any]) -> None:
    """`info` is that of a result or a learner."""
    inexact = "" if info.get("exact", True) else ", approximate"
    say(f"Method {info['method']}, seed {info.get('seed', 0)}{inexact}", info.get("notes", []))


def describe_result(result: Result) -> None:
    describe_method(result.info | {"notes": [*result.info["notes"], *_columns_that_mattered(result)]})
    describe_statuses(result.status_codes)


def _columns_that_mattered(result: Result) -> list[str]:
    if is_quiet() or result.method.name != DEFAULT or result.task.attributes.features is None:
        return []
    if len(result.task.attributes.features.columns) > _MOST_COLUMNS:
        return []
    sizes = result.importances()
    names = [repr(name) for name, size in sizes.items() if size >= max(_NOTICEABLE, _MINOR * max(sizes.values()))]
    return [f"Columns that mattered most: {', '.join(names[:_COLUMNS]) or 'none mattered much'}."] * bool(sizes)


def describe_node(result: Result, node: str, label: str | None) -> None:
    position = result.position(node)
    verdict = f"{result[node]!r}, {result.status[position]} with confidence {result.confidence[position]:.2f}"
    asked = "" if label is None else f"; the reasons are those for {label!r}"
    say(f"Node {node!r}: {'no label reaches it' if result[node] is None else verdict + asked}")


def describe_queue(result: Result, label: str, probabilities: Any, precision: float | None) -> None:
    size, hits = len(probabilities), probabilities.sum()
    is_calibrated = result.fit.held_out is not None or precision is not None
    expected = f", of which about {hits:,.0f} ({hits / size:.0%}) should be {label!r}" if size and is_calibrated else ""
    details = _doubts(result, "The queue's precision") if is_calibrated else []
    if not size and precision is not None:
        details = [warning(f"No node is that likely to be {label!r}. Lower --precision, or use --top instead.")]
    say(f"Queue: {counted(size, 'node')}{expected}", details)


def describe_sets(result: Result, sets: Any, coverage: float) -> None:
    from nodecast.api.prediction import PREDICTED

    if len(sizes := sets[result.status_codes == PREDICTED].sum(axis=1)):
        sized = f"{sizes.mean():.2f} classes on average; {(sizes == 1).mean():.0%} have just one"
        say(f"Sets for {100 * coverage:g}% coverage: {sized}", _doubts(result, "The sets' coverage"))


def _doubts(result: Result, what: str) -> list[str]:
    doubt = f"{what} cannot be checked on these labels, and may be lower. Label more nodes, drawn at random."
    return [warning(doubt)] * (result.info.get("accuracy", 0) is None)


def describe_statuses(status_codes: Any) -> None:
    given, predicted, unreachable = (int((status_codes == code).sum()) for code in range(3))
    reason = " (no label in their component)" if unreachable else ""
    say(f"Result: {given:,} given, {predicted:,} predicted, {unreachable:,} unreachable{reason}")
