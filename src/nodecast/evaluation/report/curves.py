"""The sections of a comparison's report that are charts."""

import math
from typing import Any

import numpy as np

from nodecast.evaluation.candidates import GUESSING
from nodecast.evaluation.findings import NAMES
from nodecast.evaluation.measures import calibration_error
from nodecast.evaluation.report.charts import Styles, chart, precision_recall_chart, styles
from nodecast.evaluation.report.markup import Html, section
from nodecast.evaluation.results import Comparison
from nodecast.plot.canvas import GREY

_LEAST_BIN = 10  # predictions
_MOST_TICKS = 7
_NAMES = NAMES | {"balanced_error": "balanced error", "r2": "R²"}


def learning(comparison: Comparison) -> Html:
    images: list[Html] = []
    numeric = comparison.plan.numeric
    for _, rows in comparison.summary.query("kind != 'online'").groupby("kind", sort=False):
        for measure in (comparison.truth.measure, "r2" if numeric else "balanced_error"):
            name = _NAMES[measure]
            title = f"{name[0].upper()}{name[1:]} on the held-out labels"
            with chart(images, title, "labels given", name + " %" * (not numeric)) as axes:
                _learning(axes, rows.sort_values("given"), measure, 1 if numeric else 100, _styles(comparison))
    explanation = "A curve that still improves at its right end says that more labels would help. "
    if not numeric:
        explanation += "The balanced error counts every class equally, so it shows whether small classes are lost. "
    return section("Learning curves", f"{explanation}Bars are one standard deviation.", *images)


def _learning(axes: Any, rows: Any, measure: str, scale: float, looks: Styles) -> None:
    given = rows.drop_duplicates("setting")
    left, right = given["given"].min() / 1.4, given["given"].max() * 1.4
    for number, (method, own) in enumerate(methods := rows.groupby("method", sort=False)):
        aside = (right / left) ** (0.005 * (number - len(methods) / 2))  # so that bars do not hide each other
        style = {"marker": "_", "markersize": 14} | looks[method]
        axes.errorbar(own["given"] * aside, scale * own[measure], scale * own[f"{measure}_sd"].fillna(0), **style)
    axes.set(xscale="log", xlim=(left, right))
    axes.set_ylim(min(0, axes.get_ylim()[0]) if measure == "r2" else 0, 1.05 * axes.get_ylim()[1])
    ticks: dict[int, str] = {}
    for row in given[::-1].itertuples():
        if math.log(min(ticks, default=math.inf) / row.given) >= math.log(right / left) / (_MOST_TICKS + 1):
            ticks[row.given] = f"{row.given:,}" + ("" if math.isnan(row.share) else f"\n{100 * row.share:g}%")
    axes.set_xticks(list(ticks), list(ticks.values()), fontsize=9)
    axes.set_xticks([], minor=True)


def precision_recall(comparison: Comparison) -> Html:
    setting = comparison.fullest
    runs = {method: comparison.arrays(setting, method, "precision_curve") for method in comparison.rows(setting).index}
    if not all(runs.values()):
        return Html()
    explanation = (
        f"With {setting.name}, the nodes are ranked by their probability of {comparison.positive}. Down to each rank, "
        "precision is the share of the nodes that have that class, and recall is the share of the class that is found."
    )
    curves = {method: np.mean(curves, axis=0) for method, curves in runs.items()}
    return section("Precision and recall", explanation, precision_recall_chart(curves, _styles(comparison)))


def mistakes(comparison: Comparison) -> Html:
    images: list[Html] = []
    for setting in (setting for setting in comparison.settings if setting.kind == "online"):
        with chart(images, f"Mistakes in {setting.name}", "labels revealed", "mistakes so far") as axes:
            for method, bound in comparison.rows(setting)["bound"].drop(GUESSING).items():
                curves = np.array(comparison.arrays(setting, method, "mistake_curve"))
                trials, counts, style = curves[0, 0], curves[:, 1], _styles(comparison)[method]
                style["label"] += f", bound {bound:,.0f}" if math.isfinite(bound) else ""
                axes.plot(trials, counts.mean(axis=0), markevery=0.2, **style)
                axes.fill_between(
                    trials, counts.min(axis=0), counts.max(axis=0), color=style["color"], alpha=0.12, lw=0
                )
                if bound < trials[-1]:
                    axes.axhline(bound, color=style["color"], linestyle=":")
            axes.set(xlim=(0, None), ylim=(0, None))
    explanation = (
        "Each method starts with no labels, and predicts each node before it learns its label. The slope is the error "
        "at that point, and bands span all runs. A mistake bound, averaged over the runs, is dotted if it is below "
        "the number of trials."
    )
    return section("Mistake curves", explanation, *images) if images else Html()


def calibration(comparison: Comparison) -> Html:
    images: list[Html] = []
    _reliability(images, comparison, "calibration", "Of the predicted class", "confidence %", "right %")
    if comparison.truth.measure == "average_precision":
        _reliability(
            images, comparison, "positive_calibration", "Of the class to find", "probability %", "share of that class %"
        )
    explanation = (
        f"With {comparison.fullest.name}: how often predictions of each probability came true. Below the diagonal a "
        f"method is overconfident. The legend gives the mean gap in points. Bins of under {_LEAST_BIN} are not drawn."
    )
    return section("Calibration", explanation, *images) if images else Html()


def _reliability(images: list[Html], comparison: Comparison, array: str, *texts: str) -> None:
    setting = comparison.fullest
    runs = {method: comparison.arrays(setting, method, array) for method in comparison.rows(setting).index[:-1]}
    if not any(runs.values()):
        return
    with chart(images, *texts) as axes:
        axes.plot([0, 100], [0, 100], "--", color=GREY, label="calibrated")
        for method in filter(runs.get, runs):
            binned, style = np.sum(runs[method], axis=0), _styles(comparison)[method]
            count, probability, happened = binned[:, binned[0] >= min(_LEAST_BIN, max(binned[0].max(), 1))]
            style["label"] += f", off by {100 * np.mean([*map(calibration_error, runs[method])]):.1f}"
            axes.plot(100 * probability / count, 100 * happened / count, clip_on=False, **style)
        axes.set(xlim=(0, 100), ylim=(0, 100))


def _styles(comparison: Comparison) -> Styles:
    return styles(comparison.summary["method"], GUESSING)
