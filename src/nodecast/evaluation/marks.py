"""What users say about each labelled node, in the forms that they hold it: train or test, a time, a group."""

import re
from calendar import monthrange
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from nodecast.core.arrays import Array, Floats, Ints
from nodecast.core.errors import InputError
from nodecast.evaluation.splits import Split
from nodecast.evaluation.truth import Truth
from nodecast.graph.columns import as_array, as_column, to_list
from nodecast.graph.index import Index
from nodecast.graph.labels import Labels
from nodecast.tables.coerce import as_labels
from nodecast.tables.dates import days, is_dates
from nodecast.tables.table import Table

_TRAIN, _TEST, _VALIDATION = ("train", "training"), ("test", "testing"), ("val", "valid", "validation", "dev")
_MONTH = re.compile(r"^(\d{4})-(0[1-9]|1[0-2])$")


def fixed_split(truth: Truth, split: Any) -> Split:
    """Unless the split names the nodes to test, they are all that it does not mention."""
    if hasattr(split, "train_mask"):  # PyTorch Geometric's Data
        split = {"train": split.train_mask, "test": getattr(split, "test_mask", None)}
    elif isinstance(split, tuple) and len(split) in (2, 3) and all(_is_several(truth, part) for part in split):
        split = dict(zip(("train", "test", "validation"), (split[0], split[-1], split[1]), strict=True))
    if isinstance(split, Mapping) and any(_is_several(truth, split.get(name)) for name in _TRAIN):
        parts = {name: _rows(truth, nodes) for name, nodes in split.items() if nodes is not None}
        for name in set(parts) - {*_TRAIN, *_TEST, *_VALIDATION}:
            raise InputError(f"The parts of a split are 'train', 'valid' and 'test', not {name!r}.")
    elif isinstance(split, Mapping) or hasattr(split, "iloc") or _holds_marks(truth, split):
        parts = _marked(truth, split)
    else:
        parts = {"train": _rows(truth, split, must_exist=True)}
    given, tested = ([rows for name, rows in parts.items() if name in names] for names in (_TRAIN, _TEST))
    rest = np.setdiff1d(range(len(truth.labels)), np.concatenate([*parts.values()]))
    return _checked(truth, np.concatenate(given), np.concatenate(tested) if tested else rest)


def codes_of(truth: Truth, values: Any, what: str) -> tuple[Index, Ints]:
    """The distinct values, and each row's position among them. Every labelled node needs one."""
    values = _by_node(truth, values)
    positions = values.nodes.find(truth.labels.nodes.column)
    if len(lacking := np.flatnonzero(positions < 0)):
        raise InputError(
            f"{len(lacking):,} of the {len(positions):,} labelled nodes have no {what}, such as "
            f"{truth.labels.nodes[lacking[0]]!r}. Give each one, or leave its label out."
        )
    return values.classes, values.codes[positions]


def times_of(truth: Truth, values: Any, limits: list[Any]) -> tuple[Array, Array]:
    """Each row's time and the `limits`, as numbers. Dates count in days."""
    distinct, codes = codes_of(truth, values, "time")
    known = to_list(distinct.column)
    try:
        times = np.array(known, float)
    except (TypeError, ValueError):
        return _days(known, "time")[codes], np.array([_end(str(limit).strip()) for limit in limits])
    try:
        return times[codes], np.array(limits, float)
    except (TypeError, ValueError):
        raise InputError(f"The times are numbers, such as {known[0]}, so until must be a number too.") from None


def _end(limit: str) -> float:
    """Up to a day or a month includes all of it."""
    length = monthrange(int(month[1]), int(month[2]))[1] if (month := _MONTH.match(limit)) else 1
    return _days([limit], "until")[0] + (0 if ":" in limit else length - 1e-10)


def _days(cells: list[Any], what: str) -> Floats:
    texts = [_MONTH.sub(r"\g<0>-01", str(cell).strip()) for cell in cells]  # a month counts from its start
    table = Table(what, [pa.chunked_array([texts])], [what], lambda _: "one value")
    if not is_dates(table.columns[0]):
        raise InputError(f"{what} needs a date such as 2024-03-31, or numbers throughout, not {cells[0]!r}.")
    return days(table, 0)


def _by_node(truth: Truth, values: Any) -> Labels:
    """Entry i of an array belongs to the node named i. A group or a time of -1 is a value like any other."""
    return as_labels(list(values) if isinstance(values, range) else _plain(values), truth.graph, numeric=True)


def _marked(truth: Truth, split: Any) -> dict[str, Array]:
    """The labelled rows under each mark."""
    marks = _by_node(truth, split)
    names = [str(name).strip().lower() for name in to_list(marks.classes.column)]
    is_mask = set(names) <= {"true", "false"}
    if not is_mask and not set(names) & set(_TRAIN):
        raise InputError(
            f"The split must mark nodes as 'train' and 'test', but has {str(names[:5])[1:-1]}. To split by other "
            "values, use --group or --time."
        )
    mark, rows = np.array(names, object)[marks.codes], truth.labels.nodes.find(marks.nodes.column)
    parts = {name: rows[(mark == name) & (rows >= 0)] for name in dict.fromkeys(names)}
    return {"train": parts.get("true", rows[:0])} if is_mask else parts


def _rows(truth: Truth, nodes: Any, must_exist: bool = False) -> Array:
    """The labelled rows among a list of nodes, or those of a mask."""
    cells = to_list(as_column(_plain(nodes), "The split"))
    # Zeros and ones cannot be a list of ids if there are more than two.
    if cells and set(cells) <= {0, 1} and (len(cells) > 2 or isinstance(cells[0], bool)):
        return _marked(truth, np.array(cells, bool))["train"]
    index = Index.of(cells, "split")
    rows = truth.labels.nodes.find(index.column)
    for at in np.flatnonzero(rows < 0).tolist():
        if must_exist or index[at] not in truth.graph:
            raise InputError(f"The split names the node {index[at]!r}, which has no label.")
    return rows[rows >= 0]


def _plain(values: Any) -> Any:
    values = as_array(values) if hasattr(values, "detach") else values
    if isinstance(values, np.ndarray) and values.dtype == bool and values.ndim == 2:
        raise InputError(f"The mask has the shape {values.shape}, a split in each column. Pass one, as mask[:, 0].")
    return values


def _holds_marks(truth: Truth, split: Any) -> bool:
    """Whether an array has a word such as train for each node, and is no list of ids."""
    return isinstance(split, list | np.ndarray) and "train" in list(map(str, split)) and "train" not in truth.graph


def _is_several(truth: Truth, value: Any) -> bool:
    """A tuple may be one node's id."""
    is_id = isinstance(value, str) or (isinstance(value, tuple) and value in truth.graph)
    return hasattr(value, "__len__") and not is_id


def _checked(truth: Truth, given: Array, tested: Array) -> Split:
    if not len(given) or not len(tested):
        raise InputError(f"The split has no labelled node to {'test' if len(given) else 'train'} on.")
    for row in np.intersect1d(given, tested)[:1]:
        raise InputError(f"The split has the node {truth.labels.nodes[row]!r} both to train on and to test.")
    return Split("given split", "split", lambda _: (given, tested))
