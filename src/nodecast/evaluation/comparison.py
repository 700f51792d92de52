"""Several methods on the same splits and orders."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from nodecast.core.errors import InputError, whole_number
from nodecast.core.progress import listening, progress
from nodecast.core.streams import stream
from nodecast.evaluation import runs, settings
from nodecast.evaluation.report import check_report, write_report
from nodecast.evaluation.results import Comparison, Run
from nodecast.evaluation.truth import against_the_rest, check_classes, truth_task
from nodecast.methods import resolve
from nodecast.tables.coerce import graph_and_labels

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("auto", "harmonic", "wta", "vote")
ONLINE_METHODS = ("auto", "wta", "vote")  # harmonic takes a solve for many a label
REPEATS = 5
TRIALS = 2000


def compare(
    graph: Any,
    truth: Any,
    methods: Any = None,
    shares: Any = None,
    repeats: int = REPEATS,
    seed: int = 0,
    *,
    per_class: Any = None,
    split: Any = None,
    orders: Any = None,
    trials: int = TRIALS,
    one_vs_rest: bool = False,
    for_report: bool = False,
) -> Comparison:
    """The runs behind `evaluate`. A report needs both batch and online ones, and gets the usual where it lacks them."""
    in_batch, online = (
        list(dict.fromkeys(map(resolve, settings.listed(usual if methods is None else methods))))
        for usual in (METHODS, ONLINE_METHODS)
    )
    orders = list(dict.fromkeys(map(settings.order_name, settings.listed(orders))))
    repeats, trials = whole_number("repeats", repeats, 1), whole_number("trials", trials, 1)
    (graph, truth), seed = graph_and_labels(graph, truth), whole_number("seed", seed)
    check_classes(truth)
    if not in_batch:
        raise InputError("Name at least one method to evaluate.")
    task, splits = truth_task(graph, truth), settings.splits(truth, shares, per_class, split)
    if not splits and (for_report or not orders):
        splits = settings.splits(truth, settings.default_shares(truth), None, None)
    orders = orders or ["random"] * for_report
    targets = task.n_classes if one_vs_rest else 1

    def plays(repeat: int) -> Iterator[tuple[tuple[str, str, float | None], Callable[..., runs.Outcome]]]:
        rows = np.random.default_rng([seed, repeat]).permutation(len(truth))
        for each in splits:
            given, tested = each.divide(rows)
            yield (each.kind, each.name, each.share), partial(runs.in_batch, given=given, tested=tested)
        for order in orders:
            yield ("online", f"{order} order", None), partial(runs.online, rows=rows[:trials], order=order)

    done, total = [], repeats * (len(splits) * len(in_batch) + len(orders) * len(online)) * targets
    with progress("Evaluating", total) as advance, listening(None):
        for repeat in range(repeats):
            for setting, play in plays(repeat):
                for number in range(targets):
                    target = against_the_rest(task, number) if one_vs_rest else task
                    for method in online if setting[0] == "online" else in_batch:
                        outcome = play(method, target, seed=stream(seed, repeat, number))
                        done.append(Run(str(method), *setting, repeat, outcome))
                        advance(1)
    return Comparison(graph, truth, done, repeats, seed, one_vs_rest)


def evaluate(
    graph: Any,
    truth: Any,
    methods: Any = None,
    shares: Any = None,
    repeats: int = REPEATS,
    seed: int = 0,
    *,
    per_class: Any = None,
    split: Any = None,
    orders: Any = None,
    trials: int = TRIALS,
    one_vs_rest: bool = False,
    report: Any = None,
) -> pd.DataFrame:
    """Hide some of the labels of `truth`, have each method predict them, and return a row per setting and method.

    In batch, methods are given `shares` of the labels, `per_class` labels of each class, or a `split`: the training
    nodes, or a mapping of nodes to "train" and "test". Online, at most `trials` labels come in each of `orders`:
    "random", "breadth-first" or "adversarial". `one_vs_rest` averages over the two-class problem of each class.
    `report` names an HTML file to write as well.
    """
    if report is not None:
        check_report(report)
    options = {"per_class": per_class, "split": split, "orders": orders, "trials": trials, "one_vs_rest": one_vs_rest}
    comparison = compare(graph, truth, methods, shares, repeats, seed, **options, for_report=report is not None)
    if report is not None:
        write_report(comparison, report)
    return comparison.table
