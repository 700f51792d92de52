"""The surrogate's terms for features: steps in each number, the levels of each category, and counts."""

from __future__ import annotations

import math
from collections.abc import Callable, Container

import numpy as np
from scipy.sparse import csr_array, hstack

from nodecast.base.task import Task
from nodecast.core.arrays import Array
from nodecast.graph.node_features import of_numbers
from nodecast.methods.auto.partitioned import Local
from nodecast.methods.auto.scaling import tf_idf
from nodecast.reasons.labelled import entries

_TERMS, _BINS = 600, (3, 12)  # for all the numbers together; and the fewest and the most for one
_AROUND, _NEIGHBOURS = 64, 50  # the most numbers of which the neighbours' mean is a term, and neighbours in it
_COUNT_SCALE = 3.0  # a row of counts weighs as much as several columns of a table
_TAIL = 0.25


class ColumnTerms:
    """Each term belongs to a subject, of which a reason can speak: a column, or one of the sparse counts."""

    def __init__(self, task: Task, counts: Callable[[Array], dict[str, Array]], sample: Array, usual: Array) -> None:
        """The bins are quantiles of the nodes `sample`. Values are described by their rank among the nodes `usual`."""
        self._graph, self._counts = task.graph, counts
        self._features = features = task.attributes.features or of_numbers(np.zeros((task.graph.n_nodes, 0)))
        self._has_means = len(features.number_names) <= _AROUND and task.graph.n_edges > 0
        means = [f"its neighbours' average {name}" for name in features.number_names * self._has_means]
        degrees = [f"number of neighbours by {name}".removesuffix(" by edges") for name in counts(sample[:0])]
        self._names = [*features.number_names, *means, *degrees, *features.category_names]
        sources = [*features.number_names * (1 + self._has_means), *degrees, *features.category_names]
        self.columns = dict(zip(self._names, sources, strict=True))  # the user's column behind each named subject
        subjects = {name: at for at, name in enumerate(self.columns)}
        self._subjects = list(subjects)
        self._only = {name: at for at, name in enumerate(self._names)}  # but for the components of a vector
        self._is_vector = np.bincount([subjects[name] for name in self._names]) > 1
        numbers = np.sort(self._numbers(sample), axis=0)
        self._bins = int(np.clip(_TERMS // numbers.shape[1], *_BINS))
        ranks = np.arange(1, self._bins)[:, None] * np.isfinite(numbers).sum(axis=0) // self._bins
        self._edges, self._usual = np.take_along_axis(numbers, ranks, axis=0), np.sort(self._numbers(usual), axis=0).T
        sizes = np.array([self._bins + 1] * numbers.shape[1] + [len(levels) + 1 for levels in features.levels])
        self._starts, self._n_dense = np.cumsum(sizes) - sizes, int(sizes.sum())
        self._weighted = None if features.sparse is None else tf_idf(Local(features.sparse)).first(csr_array)
        self.subject = np.repeat([subjects[name] for name in self._names], sizes)  # of each term but the counts'

    def matrix(self, nodes: Array) -> csr_array:
        terms = self.terms(nodes)
        starts = np.arange(len(nodes) + 1) * terms.shape[1]
        dense = csr_array((np.ones(terms.size), terms.ravel(), starts), (len(nodes), self._n_dense))
        return dense if self._weighted is None else hstack([dense, _COUNT_SCALE * self._weighted[nodes]], "csr")

    def terms(self, nodes: Array) -> Array:
        """[node, column]: the term that is 1. The first of each column is for a gap."""
        numbers = self._numbers(nodes)
        bins = np.isfinite(numbers).astype(np.int32)
        for edges in self._edges:
            bins += numbers > edges
        return np.hstack([bins, self._features.categories[nodes] + 1]) + self._starts

    def contributions(self, nodes: Array, coefficients: Array, means: Array) -> tuple[Array, Array, Array]:
        """The row, the subject and the amount of what each subject adds to a node's score, beyond the usual."""
        count, dense = len(self._subjects), slice(self._n_dense)
        terms = self.terms(nodes)
        cells = (np.arange(len(nodes))[:, None] * count + self.subject[terms]).ravel()
        amounts = np.bincount(cells, coefficients[terms].ravel(), len(nodes) * count).reshape(-1, count)
        amounts -= np.bincount(self.subject, coefficients[dense] * means[dense])
        row, subject = np.indices(amounts.shape).reshape(2, -1)
        if self._weighted is None:
            return row, subject, amounts.ravel()
        own = self._weighted[nodes].tocoo()
        added = _COUNT_SCALE * own.data * coefficients[self._n_dense + own.col]
        return np.append(row, own.row), np.append(subject, count + own.col), np.append(amounts, added)

    def name(self, subject: int) -> str:
        count = len(self._subjects)
        return self._subjects[subject] if subject < count else f"sparse column {subject - count}"

    def describe(self, nodes: Array, subjects: Array, dates: Container[str]) -> list[str]:
        """What each of `nodes` has in its subject, in words."""
        distinct, rows = np.unique(nodes, return_inverse=True)
        numbers, words = self._numbers(distinct), np.empty(len(nodes), object)
        order = np.argsort(subjects, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(subjects[order])) + 1)[: len(order)]:
            name = self.name(subject := subjects[own[0]])
            if subject >= len(self._subjects):
                words[own] = f"has {name}"
            elif self._is_vector[subject]:
                words[own] = f"{name} is like that of the class"
            elif (at := self._only[name]) < numbers.shape[1]:
                words[own] = _ranked(name, numbers[rows[own], at], self._usual[at], self.columns[name] in dates)
            else:
                at -= numbers.shape[1]
                levels = np.array([*map(repr, self._features.levels[at].to_pylist()), "missing"], object)
                words[own] = f"{name} is " + levels[self._features.categories[nodes[own], at]]
        return words.tolist()

    def _numbers(self, nodes: Array) -> Array:
        numbers = self._features.numbers
        blocks = [numbers[nodes]]
        if self._has_means and numbers.shape[1]:
            row, entry = entries(self._graph.indptr, nodes, _NEIGHBOURS)
            around = numbers[self._graph.indices[entry]]
            adding = csr_array((np.ones(len(row)), (row, np.arange(len(row)))), (len(nodes), len(row)))
            count = adding @ np.isfinite(around)
            blocks.append(adding @ np.nan_to_num(around) / np.where(count, count, np.nan))
        return np.column_stack([*blocks, *self._counts(nodes).values()])


def _ranked(name: str, values: Array, usual: Array, is_date: bool) -> list[str]:
    """Such as `amount is 950 (top 3%)`, where `usual` is sorted."""
    usual = usual[np.isfinite(usual)]
    count = max(len(usual), 1)
    lows, highs = np.searchsorted(usual, values, "right") / count, 1 - np.searchsorted(usual, values) / count
    words = []
    for value, low, high in zip(values.tolist(), lows.tolist(), highs.tolist(), strict=True):
        side, tail = ("bottom", low) if low < high else ("top", high)
        rank = f" ({side} {max(tail, 0.01):.0%})" * (tail <= _TAIL)
        words.append(f"{name} is missing" if math.isnan(value) else f"{name} is {_spelled(value, is_date)}{rank}")
    return words


def _spelled(value: float, is_date: bool) -> str:
    if is_date:
        return str(np.datetime64(math.floor(value), "D"))
    if 1e3 <= abs(value) < 1e15:
        return f"{value:.0f}" if abs(value) < 1e4 else f"{value:,.0f}"  # a year has no comma
    return f"{value:.4g}"
