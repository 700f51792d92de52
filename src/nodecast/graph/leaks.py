"""Keep the answer out of the features: the labels' own column, and columns that stand in for it."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nodecast.core.arrays import Array, Bools, Ints
from nodecast.core.notes import warning
from nodecast.graph.attributes import Attributes, FeatureMatrix
from nodecast.graph.columns import to_list
from nodecast.graph.graph import Graph
from nodecast.graph.labels import Labels
from nodecast.graph.node_features import without_columns

_ENOUGH = 20  # labels, below which a column may well match them by chance
_FEWEST = 5  # labels in a class or a category, for a column to be said to decide it
_DECISIVE = 0.9  # Matthews' correlation between a class and a rule on one column
_SAMPLE, _CLASSES, _COLUMNS = 4000, 30, 256  # the most of each that are searched for such a rule
_NEARLY, _RARE = 0.9, 0.1  # an earlier copy's share of agreeing cells; and how often it is filled at unlabelled nodes
_NO_VALUE = "its cells are empty or infinite"
_LABEL_NAMES = ("label", "labels", "class", "target", "y")


def checked_attributes(graph: Graph, labels: Labels, positions: Ints | None = None) -> Attributes:
    """`graph.attributes` without the columns that leak `labels`, and with `notes` on them.

    `positions` says where the labelled nodes are in the graph, with -1 for those that are not.
    """
    attributes = graph.attributes
    if attributes.features is None or (graph.node_features is None and graph.edge_list is None):
        return attributes
    positions = graph.index.find(labels.nodes.column) if positions is None else positions
    nodes, codes = positions[positions >= 0], labels.codes[positions >= 0]
    if not len(nodes):
        return attributes
    leaks = {} if graph.node_features is None else dict(_leaks(graph.node_features, labels, nodes, codes))
    features = without_columns(attributes.features, leaks)
    notes = [f"{name!r} is not used as a feature: {reason}" for name, reason in leaks.items()]
    if features is not None and (found := list(_deciding(features, nodes, codes).items())):
        others = f" (so do {', '.join(repr(name) for name, _ in found[1:4])})" * (len(found) > 1)
        (name, code), given = found[0], graph.node_features.columns if graph.node_features else ()
        advice = "with --skip" if name in given else "of --edge-feature"
        doubt = f"{name!r} alone all but decides the class {labels.classes[code]!r}{others}"
        notes.append(warning(f"{doubt}. If it is known only once the label is, leave it out {advice}."))
    return replace(attributes, features=features, notes=tuple(notes))


def without_marks(attributes: Attributes, sets: Sequence[Ints]) -> Attributes:
    """Without the columns in which the members of a set, and no other node, have one value."""
    if (features := attributes.features) is None:
        return attributes
    columns = [(name, features.numbers[:, at]) for at, name in _scalars(features.number_names)]
    marks = [
        name
        for name, column in (*columns, *zip(features.category_names, features.categories.T, strict=True))
        if any(_marks(column, members) for members in sets if len(members) >= _FEWEST)
    ]
    notes = (f"{name!r} is not used as a feature: it marks the known members" for name in marks)
    return replace(attributes, features=without_columns(features, marks), notes=(*attributes.notes, *notes))


def _marks(column: Array, members: Ints) -> bool:
    value = column[members[0]]
    return bool((column[members] == value).all() and np.count_nonzero(column == value) == len(members))


def _leaks(features: FeatureMatrix, labels: Labels, nodes: Ints, codes: Ints) -> Iterator[tuple[str, str]]:
    """The names of the columns that are no features, each with the reason."""
    unlabelled = features.present.copy()
    unlabelled[nodes] = False
    others, own = np.flatnonzero(unlabelled), str(labels.info.get("column") or "").casefold()
    texts = np.array(list(map(_folded, to_list(labels.classes.column))), object)
    values = np.array(list(map(_as_number, texts)), np.float32)

    some = others[:: len(others) // _SAMPLE + 1]

    def is_copy(name: str, cells: Array, given: Bools, classes: Array, chance: bool, elsewhere: Bools) -> bool:
        """A column that hardly any unlabelled node has is an earlier copy, though some labels have changed since."""
        enough = given.sum() >= _ENOUGH or not chance or name.casefold() in _LABEL_NAMES
        if not enough or len(np.unique(codes[given])) < 2:
            return False
        is_rare = len(some) and elsewhere.mean() < _RARE * given.mean()
        return bool(np.mean(cells[given] == classes[codes[given]]) >= (_NEARLY if is_rare else 1))

    for at, name in _scalars(features.number_names):
        column = features.numbers[:, at]
        cells = column[nodes]
        could_be = np.any(np.isnan(cells[:_ENOUGH]) | (cells[:_ENOUGH] == values[codes[:_ENOUGH]]))
        if name.casefold() == own or (
            could_be and is_copy(name, cells, ~np.isnan(cells), values, True, ~np.isnan(column[some]))
        ):
            yield name, "it holds the labels"
        elif len(others) and np.isnan(column[others[0]]) and np.isnan(column[others]).all():
            yield name, _NO_VALUE if np.isnan(cells).all() else "it is filled only where the label is"
    for at, name in enumerate(features.category_names):
        column, levels = features.categories[:, at], list(map(_folded, features.levels[at].to_pylist()))
        cells = np.array([*levels, ""], object)[column[nodes]]
        if name.casefold() == own or is_copy(name, cells, column[nodes] >= 0, texts, False, column[some] >= 0):
            yield name, "it holds the labels"
        elif len(others) and (column[others] < 0).all():
            yield name, "it is filled only where the label is"


def _folded(name: object) -> str:
    return unicodedata.normalize("NFKD", str(name)).casefold().replace("\u2019", "'").rstrip(".")


def _as_number(text: str) -> float:
    try:
        number = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return np.nan
    return number if abs(number) < 1e38 else np.nan


def _scalars(names: tuple[str, ...]) -> list[tuple[int, str]]:
    """The columns that are not components of a vector."""
    around = ("", *names, "")
    return [(at, name) for at, name in enumerate(names) if name not in (around[at], around[at + 2])]


def _deciding(features: FeatureMatrix, nodes: Ints, codes: Ints) -> dict[str, int]:
    """The columns in which an interval or some categories are nearly a class, or that only one class fills."""
    if len(nodes) > _SAMPLE:
        sample = np.random.default_rng(0).choice(len(nodes), _SAMPLE, replace=False)
        nodes, codes = nodes[sample], codes[sample]
    scalars, sizes, found = _scalars(features.number_names)[:_COLUMNS], np.bincount(codes), dict[str, int]()
    names = [name for _, name in scalars] + list(features.category_names)
    numbers = np.nan_to_num(features.numbers[np.ix_(nodes, np.array([at for at, _ in scalars], int))], nan=-np.inf)
    categories = features.categories[nodes].T + 1
    unusual = [_is_unusual(column) for column in (*numbers.T, *categories)]
    for code in np.argsort(-sizes, kind="stable")[:_CLASSES][::-1] if len(nodes) >= _ENOUGH else ():
        if min(sizes[code], len(nodes) - sizes[code]) < _FEWEST:
            continue
        member = codes == code
        low, high = np.quantile(numbers[member], [0.02, 0.98], axis=0, method="nearest")
        rules = [*((numbers >= low) & (numbers <= high)).T, *(_by_majority(own, member) for own in categories)]
        for name, rule, marked in zip(names, rules, unusual, strict=True):
            if _correlation(rule, member) >= _DECISIVE or _is_only_in(marked, member):
                found.setdefault(name, int(code))
    return found


def _by_majority(category: Ints, member: Bools) -> Bools:
    counts = np.bincount(category)
    return ((counts >= _FEWEST) & (2 * np.bincount(category, member) > counts))[category]


def _is_unusual(column: Array) -> Bools:
    """Where a column leaves its commonest value, as a date of closure leaves its gap or its -1."""
    values, counts = np.unique(column, return_counts=True)
    return column != values[counts.argmax()]


def _is_only_in(marked: Bools, member: Bools) -> bool:
    """Whether only members are marked: a good part of them, and more than chance would mark."""
    count, inside = np.count_nonzero(marked), np.count_nonzero(marked & member)
    return bool(inside >= 0.98 * count and 3 * inside >= member.sum() and member.mean() ** inside < 1e-6)


def _correlation(rule: Bools, member: Bools) -> float:
    n, picked, size = len(rule), np.count_nonzero(rule), np.count_nonzero(member)
    scale = (float(picked) * (n - picked) * size * (n - size)) ** 0.5
    return (n * np.count_nonzero(rule & member) - picked * size) / scale if scale else 0.0
