"""Small graphs for tests: written out by hand, or drawn from a seeded family of awkward ones."""

import numpy as np

import nodecast as nc
from nodecast.checks.graphs import SHAPES, WEIGHTS, awkward, some_labels

__all__ = ["SHAPES", "WEIGHTS", "awkward", "from_rows", "parse", "path", "some_labels"]


def parse(text, nodes=None):
    """`"0-1:2, 1-2"` is an edge of weight 2 and one of weight 1."""
    rows = [
        (*map(int, ends.split("-")), float(weight or 1))
        for ends, _, weight in (e.partition(":") for e in text.split(","))
    ]
    return from_rows(rows, nodes)


def from_rows(rows, nodes=None):
    """The graph on 0..n-1 with these (source, target, weight) rows."""
    source, target, weight = zip(*rows, strict=True) if rows else ((), (), ())
    count = max(source + target) + 1 if nodes is None else nodes
    return nc.Graph.from_edges(source, target, weight, nodes=range(count), repeats="sum")


def path(n):
    return nc.Graph.from_edges(np.arange(n - 1), np.arange(1, n), nodes=range(n))
