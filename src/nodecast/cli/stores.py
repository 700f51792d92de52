"""A store as a command's input."""

from typing import TYPE_CHECKING

from nodecast.cli.console import counted, say
from nodecast.core.progress import progress

if TYPE_CHECKING:
    import pyarrow as pa

    from nodecast import Graph, Labels
    from nodecast.live.store import Store


def is_store(path: str | None) -> bool:
    from nodecast.live import file

    return path is not None and file.is_store(path)


def opened(path: str) -> "Store":
    from nodecast.live.store import Store

    with progress(f"Opening {path}"):
        return Store.open(path)


def describe(store: "Store") -> None:
    sizes = store.summary()
    say(f"Store {store.path}: {', '.join(counted(sizes[f'{name}s'], name) for name in ('node', 'edge', 'label'))}")


def contents(path: str) -> "tuple[Graph, Labels]":
    with opened(path) as store:
        return store.graph, store.labels


def label_table(labels: "Labels") -> "pa.Table":
    """For the readers of numbers and of sets."""
    import pyarrow as pa

    from nodecast.graph.columns import to_arrow

    return pa.table({"node": to_arrow(labels.nodes.column), "label": to_arrow(labels.classes.take(labels.codes))})
