"""Compare methods on held-out labels."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any, TypeAlias

from nodecast.api.trials import Player
from nodecast.base.method import Method
from nodecast.core.errors import InputError
from nodecast.core.types import ColumnLike, GeometricData, GraphLike, Label, LabelsLike, PathLike
from nodecast.evaluation.plan import REPEATS, TRIALS, Plan
from nodecast.evaluation.report.comparison import write_report
from nodecast.evaluation.report.page import check_report
from nodecast.evaluation.results import compare
from nodecast.tables.coerce import as_graph, graph_and_labels
from nodecast.tables.frames import is_frame
from nodecast.tables.label_arrays import labels_and_columns

if TYPE_CHECKING:
    import pandas as pd

MethodOrFactory: TypeAlias = str | Method | Callable[..., Player]
Time: TypeAlias = float | str | date


def evaluate(
    graph: GraphLike,
    truth: LabelsLike,
    methods: MethodOrFactory | Iterable[MethodOrFactory] | Mapping[str, MethodOrFactory] | None = None,
    shares: float | Iterable[float] | None = None,
    repeats: int = REPEATS,
    seed: int = 0,
    *,
    per_class: int | Iterable[int] | None = None,
    split: LabelsLike | tuple[ColumnLike, ...] | GeometricData | str | None = None,
    time: LabelsLike | str | None = None,
    until: Time | Iterable[Time] | None = None,
    groups: LabelsLike | str | None = None,
    orders: str | Iterable[str] | None = None,
    trials: int = TRIALS,
    bound: bool | None = None,
    one_vs_rest: bool = False,
    find: Label | None = None,
    numeric: bool = False,
    ablation: bool | None = None,
    by_class: bool = False,
    report: PathLike | None = None,
) -> pd.DataFrame:
    """Compare node classification or regression methods on held-out labels, in batch or online.

    All methods are given the same labels, and are tested on the same others.

    Parameters
    ----------
    graph : Graph or graph-like
        The graph, with any features.
    truth : mapping, Series, frame or array
        The known labels. They need not cover the graph. Each of `split`, `time` and `groups` may be the name of
        another column of this frame.
    methods : str, Method or callable, or a list or mapping of them, optional
        By default ``auto``, ``harmonic``, ``wta`` and ``vote``. A callable is a factory: ``factory(graph)`` or
        ``factory(graph, seed)`` returns a new object with ``predict(node)`` and ``learn(node, label)``, and perhaps
        ``probabilities(node)``. A mapping's keys name the rows.
    shares : float or list of float, optional
        Shares of the labels to give, drawn uniformly. With no setting at all: 1%, 10%, 50% and 80%.
    repeats : int, default 5
        Draws of each setting.
    seed : int, default 0
        The same seed gives the same draws.
    per_class : int or list of int, optional
        Stratified splits that give so many labels of each class.
    split : mapping, Series, array, tuple or Data, optional
        A fixed split: nodes marked ``"train"`` and ``"test"``; the training nodes, as ids or a boolean mask;
        ``(train, test)`` or ``{"train": ..., "test": ...}`` of those; or an object with ``train_mask``.
    time : mapping, Series or array, optional
        Each label's time, as a number or a date. The earliest `shares` are given, by default 50% and 80%.
    until : number, date or str, or a list of them, optional
        With `time`, give the labels up to and including this time.
    groups : mapping, Series or array, optional
        Each label's group, such as a region. The `shares` are then drawn as whole groups.
    orders : str or list of str, optional
        Play online in ``"random"``, ``"breadth-first"`` or ``"adversarial"`` order.
    trials : int, default 2000
        Online, play a sample of at most so many labels.
    bound : bool, optional
        Whether to compute mistake bounds online. By default only those that are quick.
    one_vs_rest : bool, default False
        Average over the two-class problem of each class.
    find : label, optional
        Rank the methods by their average precision for this class. By default that is done for a rare class
        beside a dominant one.
    numeric : bool, default False
        The labels are measurements: evaluate regression.
    ablation : bool, optional
        Whether a method that uses features also runs on the graph alone and on the features alone. By default it does
        in a report, and where no methods are named.
    by_class : bool, default False
        Return each class's figures instead.
    report : path, optional
        Also write a self-contained HTML page.

    Returns
    -------
    pandas.DataFrame
        A row for each ``setting`` and ``method``, with the counts ``given`` and ``tested``, and ``seconds``.

        - For classes: ``error``, ``balanced_error``, ``macro_f1``, ``mistakes``, ``average_precision`` and ``auc``,
          each with a standard deviation ``..._sd``; ``calibration_error``; and online the mistake ``bound``.
        - For numbers: ``rmse``, ``r2``, ``mae`` and the ``coverage`` of 90% intervals.
        - ``baseline_...`` is the figure of the best constant answer.
        - ``gap`` is how far the method is behind the best in the setting's ``measure``. One below ``gap_margin``,
          half its 95% interval, may be noise.

        ``attrs["notes"]`` says that in words. With `by_class` there is a row for each ``label`` too, with
        ``precision``, ``recall``, ``f1`` and the mean ``confidence`` of its predictions.

    Examples
    --------
    >>> import nodecast as nc
    >>> graph, truth = nc.generators.block_model([50, 50], p_in=0.3, p_out=0.01)
    >>> class Last:
    ...     label = None
    ...     def predict(self, node): return self.label
    ...     def learn(self, node, label): self.label = label
    >>> table = nc.evaluate(graph, truth, {"harmonic": "harmonic", "last": lambda graph: Last()}, shares=0.2)
    >>> table[["method", "given", "tested", "error"]].round(1)
         method  given  tested  error
    0  harmonic     20      80    0.0
    1      last     20      80    0.5
    """
    options: dict[str, Any] = {"split": split, "time": time, "groups": groups}
    if named := {option: name for option, name in options.items() if isinstance(name, str)}:
        graph, truth, columns = _with_columns(graph, truth, named, numeric)
        options |= columns
    plan = Plan(
        methods=methods,
        shares=shares,
        repeats=repeats,
        seed=seed,
        per_class=per_class,
        until=until,
        orders=orders,
        trials=trials,
        bound=bound,
        one_vs_rest=one_vs_rest,
        find=find,
        numeric=numeric,
        ablation=ablation,
        by_class=by_class,
        for_report=report is not None,
        **options,
    )
    if report is not None:
        check_report(report)
    comparison = compare(*graph_and_labels(graph, truth, numeric), plan)
    if report is not None:
        write_report(comparison, report)
    return comparison.by_class if by_class else comparison.table


def _with_columns(graph: Any, frame: Any, named: dict[str, str], numeric: bool) -> tuple[Any, Any, dict[str, Any]]:
    """The graph, the labels, and for each option the column of `frame` that it names."""
    if not is_frame(frame):
        option, name = next(iter(named.items()))
        raise InputError(
            f"{option}={name!r} names a column, but the labels are not in a frame. Pass a frame that has both, or as "
            f"{option} the column itself, indexed by node."
        )
    graph = as_graph(graph)
    return graph, *labels_and_columns(frame, graph, named, numeric)
