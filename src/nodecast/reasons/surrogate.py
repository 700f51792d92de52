"""An additive surrogate of a prediction: each class's log odds, regressed on terms that a reviewer can check.

It is fitted to the probabilities of unlabelled nodes, so it needs nothing from inside the model.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import hstack

from nodecast.base.task import Task
from nodecast.core.arrays import Array, Floats
from nodecast.reasons.columns import ColumnTerms
from nodecast.reasons.labelled import LabelTerms
from nodecast.trees.shortest_paths import shortest_paths

Names = Callable[[Array], list[str]]  # what to call the nodes at some positions

_SAMPLE, _ENRICHED, _SCANNED = 1500, 1000, 200_000  # nodes drawn evenly; drawn for each class's sake; and from how many
_PENALTY = 20.0
_STEPS, _TOLERANCE = 60, 1e-6  # of conjugate gradients
_SURE = 1e-3  # probabilities are kept this far from 0 and 1
_LEAST_OWN = 0.05  # the least coefficient of a class's own walks
_NOTICEABLE = 0.05  # log odds, under which a feature, or a label of another class, is no reason
_PREPOSITIONS = {"outgoing": "to", "incoming": "from"}
_RANKED_CLASSES = 8  # the largest, by which the columns' importances are judged


class Reasons(NamedTuple):
    """An entry for each reason, by node and then heaviest first. It is a labelled node or else a subject."""

    row: Array  # which of the nodes that were asked about
    weight: Floats  # its share of all that speaks for the class there
    node: Array  # or -1
    steps: Array  # to that node; 0 if no walk found it
    detail: Array  # `Links.via`, or the subject of `ColumnTerms`

    def take(self, entries: Array) -> Reasons:
        return Reasons(*(array[entries] for array in self))


class Surrogate:
    """Each class's regression is solved when it is first needed."""

    def __init__(self, task: Task, probabilities: Array, weighting: str | None = None) -> None:
        """`probabilities` has a row for each node, and `weighting` is how the model read the edges' weights."""
        self._task, self._solved, self._nearest = task, dict[int, Floats](), dict[int, Array]()
        usual, sample = _samples(task, probabilities)
        self._labels = LabelTerms(task, weighting)
        self._columns = ColumnTerms(task, self._labels.counts, sample, usual)
        self._usual, self._probabilities = usual, probabilities[sample].astype(float).clip(_SURE, 1 - _SURE)
        self._terms = hstack([self._labels.matrix(sample), self._columns.matrix(sample)], "csr")
        self._means = self._terms[: len(usual)].mean(axis=0)[self._labels.width :]

    def coefficients(self, code: int) -> Floats:
        """Ridge regression, drawn towards a model of the class's own walks alone, which a small graph is left with."""
        if code not in self._solved:
            terms, own = self._terms, self._probabilities[:, code]
            solution = np.zeros(terms.shape[1])
            solution[code] = 1
            residual = terms.T @ _centred(np.log(own / (1 - own)) - terms @ solution)
            direction, size = residual.copy(), residual @ residual
            enough = _TOLERANCE * size
            for _ in range(_STEPS):
                if size <= enough:
                    break
                image = terms.T @ _centred(terms @ direction) + _PENALTY * direction
                rate = size / (direction @ image)
                solution, residual = solution + rate * direction, residual - rate * image
                size, before = residual @ residual, size
                direction = residual + size / before * direction
            solution[code] = max(solution[code], _LEAST_OWN)
            self._solved[code] = solution
        return self._solved[code]

    def reasons(self, nodes: Array, code: int, count: int) -> Reasons:
        """Up to `count` reasons that speak for the class `code` at each of `nodes`, which are unlabelled."""
        parts = [self._labelled(nodes, code)]
        if self._task.attributes:
            row, subject, amount = self._contributions(nodes, code)
            parts.append(Reasons(row, amount, 0 * row - 1, 0 * row, subject).take(amount > _NOTICEABLE))
        if len(row := np.setdiff1d(np.arange(len(nodes)), np.concatenate([part.row for part in parts]))):
            nearest = self._nearest_label(code)[nodes[row]]
            parts.append(Reasons(row, np.ones(len(row)), nearest, 0 * row, 0 * row).take(nearest >= 0))
        found = Reasons(*map(np.concatenate, zip(*parts, strict=True)))
        found = found._replace(weight=found.weight / np.bincount(found.row, found.weight)[found.row])
        found = found.take(np.lexsort((-found.weight, found.row)))
        return found.take(np.arange(len(found.row)) - np.searchsorted(found.row, found.row) < count)

    def features(self, reasons: Reasons) -> list[str | None]:
        """The feature that each reason names."""
        pairs = zip(reasons.node.tolist(), reasons.detail.tolist(), strict=True)
        return [self._columns.name(subject) if node < 0 else None for node, subject in pairs]

    def words(
        self, reasons: Reasons, nodes: Array, names: Names, classes: list[str], dates: Container[str]
    ) -> list[str]:
        """Each reason as a phrase. `nodes` are those that were asked about, and `dates` the columns of days."""
        words, is_label = np.empty(len(reasons.row), object), reasons.node >= 0
        words[~is_label] = self._columns.describe(nodes[reasons.row[~is_label]], reasons.detail[~is_label], dates)
        _, _, node, steps, via = reasons.take(is_label)
        edges = [*map(_edge_phrase, self._labels.relations), "edge with"]
        named = zip(names(node), self._task.code[node].tolist(), strict=True)
        paths = zip(steps.tolist(), via.tolist(), names(np.where(steps > 1, via, node)), strict=True)
        phrases = []
        for (name, code), (length, relation, first) in zip(named, paths, strict=True):
            label = f"{name} ({classes[code]})"
            if length > 1:
                phrases.append(f"reaches {label} in {length} steps through {first}")
            else:
                phrases.append(f"{edges[relation]} {label}" if length else f"nearest of its class is {label}")
        words[is_label] = phrases
        return words.tolist()

    @cached_property
    def importances(self) -> dict[str, float]:
        """How far each column moves the log odds, as the root mean square over the nodes and the largest classes."""
        columns, squares = self._columns, dict[str, float]()
        sizes = np.bincount(self._task.codes)
        codes = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _RANKED_CLASSES)].tolist()
        for code in codes[-1:] if len(codes) == 2 else codes:
            _, subject, amount = self._contributions(self._usual, code)
            totals = np.bincount(subject, np.square(amount)) / len(self._usual) / (1 if len(codes) == 2 else len(codes))
            for name, total in zip(columns.columns.values(), totals.tolist(), strict=False):
                squares[name] = squares.get(name, 0) + total
        return {name: squares[name] ** 0.5 for name in sorted(squares, key=squares.__getitem__, reverse=True)}

    def _contributions(self, nodes: Array, code: int) -> tuple[Array, Array, Array]:
        return self._columns.contributions(nodes, self.coefficients(code)[self._labels.width :], self._means)

    def _labelled(self, nodes: Array, code: int) -> Reasons:
        """A labelled node's links add up. It is described by a relation if any joins it, and of those the heaviest."""
        links = self._labels.links(nodes)
        amount, pair = self.coefficients(code)[links.column] * links.value, links.row << 32 | links.node
        order = np.lexsort((-amount, links.column < self._task.n_classes, pair))
        firsts = np.flatnonzero(np.diff(pair[order], prepend=-1))
        total, best = np.add.reduceat(amount[order], firsts), order[firsts]
        found = Reasons(links.row[best], total, links.node[best], links.steps[best], links.via[best])
        return found.take(total > _NOTICEABLE * (self._task.code[found.node] != code))

    def _nearest_label(self, code: int) -> Array:
        if code not in self._nearest:
            members = np.sort(self._task.nodes[self._task.codes == code])
            self._nearest[code] = shortest_paths(self._labels.graph, members, members).tag
        return self._nearest[code]


def _samples(task: Task, probabilities: Array) -> tuple[Array, Array]:
    """Unlabelled nodes drawn evenly; and those, followed by others among which every class is as likely."""
    open_nodes, rng = (task.code < 0) & task.reached, np.random.default_rng(0)
    if task.labelled_kind is not None and (open_nodes & task.labelled_kind).any():
        open_nodes &= task.labelled_kind
    nodes = np.flatnonzero(open_nodes)
    nodes = rng.choice(nodes, min(len(nodes), max(_SCANNED // task.n_classes, _SAMPLE + _ENRICHED)), replace=False)
    usual, rest = nodes[:_SAMPLE], nodes[_SAMPLE:]
    squares = np.square(probabilities[rest].astype(float))
    chances = squares @ (1 / (squares.sum(axis=0) + 1e-12))
    return usual, np.append(usual, rest[np.argsort(-chances / rng.exponential(size=len(rest)))[:_ENRICHED]])


def _centred(values: Floats) -> Floats:
    return values - values.mean()


def _edge_phrase(kind: str) -> str:
    """From `outgoing payment edges` to `payment edge to`."""
    side, _, rest = kind.partition(" ")
    return f"{rest[:-1]} {_PREPOSITIONS[side]}" if side in _PREPOSITIONS else f"{kind[:-1]} with"
