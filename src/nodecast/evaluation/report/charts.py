"""The report's sections that are charts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from nodecast.evaluation.report.markup import Html, image, section
from nodecast.evaluation.results import Comparison
from nodecast.plot.canvas import GREY, new_figure, palette

_MARKERS = "os^Dv<>PX*"
_LEAST_BIN = 10  # predictions


def learning_curves(comparison: Comparison) -> Html:
    images: list[Html] = []
    for _, rows in comparison.table.query("kind != 'online'").groupby("kind", sort=False):
        for measure, name in (("error", "error"), ("balanced_error", "balanced error")):
            with chart(images, f"{name.capitalize()} on the hidden labels", "labels given", f"{name} %") as axes:
                _learning(axes, rows, measure, styles(comparison))
    explanation = (
        "A curve that still falls at its right end says that more labels would help. The balanced error counts every "
        "class equally, so it shows whether small classes are lost. Bars are one standard deviation."
    )
    return section("Learning curves", explanation, *images)


def _learning(axes: Any, rows: Any, measure: str, styles: dict[str, dict[str, Any]]) -> None:
    for number, (method, style) in enumerate(styles.items()):
        own, aside = (
            rows[rows["method"] == method],
            1.02 ** (number - (len(styles) - 1) / 2),
        )  # so that bars do not hide
        axes.errorbar(own["given"] * aside, 100 * own[measure], 100 * own[f"{measure}_sd"].fillna(0), **style)
    if measure == "error":
        axes.plot(own["given"], 100 * own["baseline_error"], "_--", color=GREY, markersize=14, label="guessing")
    axes.set(xscale="log", xlim=(own["given"].min() / 1.4, own["given"].max() * 1.4))
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    ticks = [f"{row.given:,}\n{row.setting.removesuffix(' given').replace(' per ', '/')}" for row in own.itertuples()]
    axes.set_xticks(own["given"], ticks, fontsize=8)
    axes.set_xticks([], minor=True)


def mistake_curves(comparison: Comparison) -> Html:
    images: list[Html] = []
    for setting, rows in comparison.table.query("kind == 'online'").groupby("setting", sort=False):
        with chart(images, f"Mistakes in {setting}", "labels revealed", "mistakes so far") as axes:
            for method in rows["method"]:
                style = styles(comparison)[method]
                curves = np.array([outcome.curve for outcome in comparison.select(method=method, setting=setting)])
                trials, mistakes = curves[0, 0], curves[:, 1]
                axes.plot(trials, mistakes.mean(axis=0), markevery=0.2, **style)
                axes.fill_between(
                    trials, mistakes.min(axis=0), mistakes.max(axis=0), color=style["color"], alpha=0.12, lw=0
                )
            axes.set(xlim=(0, None), ylim=(0, None))
    explanation = (
        "Each method starts with no labels, and predicts each node before it learns its label. The slope is the error "
        "at that point. Bands span all runs."
    )
    return section("Mistake curves", explanation, *images)


def calibration(comparison: Comparison) -> Html:
    rows = comparison.fullest
    images: list[Html] = []
    with chart(images, f"Calibration with {rows['setting'].iloc[0]}", "confidence %", "right %") as axes:
        axes.plot([0, 100], [0, 100], "--", color=GREY, label="calibrated")
        for row in rows.itertuples():
            outcomes = comparison.select(method=row.method, setting=row.setting)
            binned = np.array([outcome.calibration for outcome in outcomes]).sum(axis=0)
            count, confidence, right = binned[:, binned[0] >= min(_LEAST_BIN, max(binned[0].max(), 1))]
            style = styles(comparison)[row.method] | {
                "label": f"{row.method}, off by {100 * row.calibration_error:.1f}"
            }
            axes.plot(100 * confidence / count, 100 * right / count, clip_on=False, **style)
        axes.set(xlim=(0, 100), ylim=(0, 100))
    explanation = (
        "How often predictions of each confidence were right. Below the diagonal a method is too sure of itself. The "
        f"legend gives the mean gap in points, and bins of under {_LEAST_BIN} predictions are not drawn."
    )
    return section("Calibration", explanation, *images)


def styles(comparison: Comparison) -> dict[str, dict[str, Any]]:
    """Each method looks the same in every chart."""
    methods = comparison.table["method"].unique().tolist()
    looks = enumerate(zip(methods, palette(len(methods)), strict=True))
    return {
        method: {"label": method, "color": colour, "marker": _MARKERS[number % len(_MARKERS)], "markersize": 4}
        for number, (method, colour) in looks
    }


@contextmanager
def chart(images: list[Html], title: str, across: str, up: str) -> Iterator[Any]:
    """Axes to draw on. The finished picture, with its legend, is added to `images`."""
    with new_figure(5.4, 3.6) as figure:
        axes = figure.add_subplot(xlabel=across, ylabel=up)
        axes.set_title(title, loc="left", fontsize=11)
        axes.grid(True)
        yield axes
        names = axes.get_legend_handles_labels()[1]
        columns = max(1, min(5, 66 // (max(map(len, names)) + 5)))
        figure.set_figheight(3.6 + 0.2 * -(-len(names) // columns))
        figure.legend(loc="outside lower center", ncols=columns, fontsize=9, columnspacing=1)
    images.append(image(figure, title))
