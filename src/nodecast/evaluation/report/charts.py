"""What the charts of all reports share."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from nodecast.core.arrays import Floats
from nodecast.evaluation.measures import RECALLS
from nodecast.evaluation.report.markup import Html, image
from nodecast.plot.canvas import GREY, new_figure, palette, shortened

Styles = dict[str, dict[str, Any]]

_MARKERS = "os^Dv<>PX*"


def styles(methods: Sequence[str], baseline: str) -> Styles:
    """Each method looks the same in every chart."""
    methods = [method for method in dict.fromkeys(methods) if method != baseline]
    looks = enumerate(zip(methods, shortened(methods, 36), palette(len(methods)), strict=True))
    return {
        # A legend leaves out a name that starts with _.
        method: {"label": name.lstrip("_"), "color": colour, "marker": _MARKERS[at % len(_MARKERS)], "markersize": 4}
        for at, (method, name, colour) in looks
    } | {baseline: {"label": baseline, "color": GREY, "linestyle": "--"}}


@contextmanager
def chart(images: list[Html], title: str, across: str, up: str) -> Iterator[Any]:
    """Axes to draw on. The finished picture, with its legend, is added to `images`."""
    with new_figure(4.9, 3.4) as figure:
        axes = figure.add_subplot(xlabel=across, ylabel=up)
        axes.set_title(title, loc="left", fontsize=11)
        axes.grid(True)
        yield axes
        names = axes.get_legend_handles_labels()[1]
        columns = max(1, min(5, 64 // (max(map(len, names)) + 5)))
        figure.set_figheight(3.4 + 0.2 * -(-len(names) // columns))
        figure.legend(loc="outside lower center", ncols=columns, fontsize=9, columnspacing=1)
    images.append(image(figure, title))


def precision_recall_chart(curves: Mapping[str, Floats], looks: Styles) -> Html:
    """From each method's precision at `RECALLS`."""
    images: list[Html] = []
    with chart(images, "Precision and recall", "recall %", "precision %") as axes:
        for method, curve in curves.items():
            axes.plot(100 * RECALLS, 100 * curve, markevery=0.2, **looks[method])
        axes.set(xlim=(0, 100), ylim=(0, None))
    return images[0]
