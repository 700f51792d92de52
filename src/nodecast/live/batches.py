"""How a store recognises a request, or a batch of edges, that it has had before."""

import hashlib
import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from nodecast.graph.columns import to_list
from nodecast.graph.edge_list import EdgeList
from nodecast.graph.graph import Graph, changed
from nodecast.io.source import Source


def fingerprint(graph: Graph) -> str:
    """A hash of the edges. Nodes after the last with an edge, such as those of a features file, are left out."""
    rows, digest = graph.edge_list, hashlib.sha256()
    if rows is None or rows.is_plain:  # merged, so that it does not matter whether the graph has kept its rows
        whole = graph.adjacency if rows is None else rows.merged(graph.index, graph.info.get("repeats"))[0]
        rows = EdgeList(*whole.edges())
    used = max(rows.source.max(initial=-1), rows.target.max(initial=-1)) + 1
    digest.update(json.dumps([rows.types, *map(str, to_list(graph.index.column[:used]))]).encode())
    for column in (rows.source, rows.target, rows.weight, rows.type, *rows.features.values()):
        digest.update(b"" if column is None else np.ascontiguousarray(column).data)
    return digest.hexdigest()


def request_hash(asked: object) -> str:
    return hashlib.sha256(repr(asked).encode()).hexdigest()


def from_files(graph: Graph, source: object) -> Graph:
    """With a hash of its files. Two days' files are two batches, even if they differ only in a column of dates."""
    paths: list[Any] = list(source.values()) if isinstance(source, Mapping) else [source]
    if not all(isinstance(path, str | os.PathLike) and os.path.isfile(os.path.expanduser(path)) for path in paths):
        return graph
    digest = hashlib.sha256()
    for path in paths:
        digest.update(Source.open(path).data)
    return changed(graph, info=graph.info | {"file": digest.hexdigest()})


def batch_id(served: Mapping[str, object], mark: str, batch: Graph) -> str:
    """A request id for a batch with the fingerprint `mark`. Where one of two has no file, their edges decide."""
    if "file" in batch.info and mark not in served:
        return f"{mark} {batch.info['file']}"
    return next((known for known in served if known.startswith(mark)), mark)
