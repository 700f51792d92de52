"""Draw a labelled graph."""

from typing import Any, NamedTuple

import numpy as np
from rich.cells import cell_len

from nodecast.core.arrays import Array, Bools, Floats, Ints
from nodecast.graph.adjacency import Edges
from nodecast.plot.canvas import COLOURS, GREY, new_figure, palette, shortened

MOST_EDGES = 8_000

_NAMED_NODES = 40
_DISTINCT_COLOURS = 10  # beyond which the classes are also named where they lie
_LONGEST_TAG = 12  # beyond which they are numbered there


class Scene(NamedTuple):
    """An entry for each node that is drawn."""

    points: Floats
    names: list[Any]
    codes: Ints  # -1 where unreachable
    given: Bools
    confidence: Floats
    edges: Edges


def draw(scene: Scene, classes: list[Any], sizes: Ints, title: str, interactive: bool) -> Any:
    """`sizes` counts each class in the whole graph. The largest get colours of their own."""
    ranked = np.argsort(-sizes, kind="stable")
    coloured = np.sort(ranked if len(ranked) <= COLOURS else ranked[: COLOURS - 1])
    columns = 1 + (len(coloured) > 24)
    names = dict(zip(coloured, shortened([classes[code] for code in coloured]), strict=True))
    widest = max(map(cell_len, names.values()), default=0)
    with new_figure(7.5 + max(2.0, columns * (1.2 + 0.07 * widest)), 7.5, interactive) as figure:
        from matplotlib.colors import to_rgba_array

        colours = to_rgba_array([GREY] * (len(classes) + 1))
        colours[coloured] = to_rgba_array(palette(len(coloured)))
        axes = figure.add_subplot(aspect="equal", adjustable="datalim")
        axes.set_axis_off()
        axes.set_title(title, loc="left", fontsize=10)
        _graph(axes, scene, colours[scene.codes], np.argsort(-np.append(sizes, 0)[scene.codes], kind="stable"))
        if len(scene.names) <= _NAMED_NODES:
            for name, point in zip(shortened(scene.names, 16), scene.points, strict=True):
                _write(axes, name, point, (8, 6), ha="left")
        elif len(coloured) > _DISTINCT_COLOURS:
            tags = names
            if widest > _LONGEST_TAG:
                tags = {code: str(number) for number, code in enumerate(coloured, 1)}
                names = {code: f"{tags[code]}: {name}" for code, name in names.items()}
            _name_classes(axes, scene, {code: tags[code] for code in ranked[: len(coloured)]})
        entries = [(f"{names[code]} ({sizes[code]:,})", mark(colours[code])) for code in coloured]
        if others := len(classes) - len(coloured):
            entries.append((f"{others:,} other classes", mark(GREY)))
        legend(figure, entries, loc="outside right upper", ncols=columns, title="Label (nodes)", alignment="left")
        legend(figure, _key(scene), loc="outside lower left", ncols=5)
    return figure


def draw_edges(axes: Any, points: Floats, edges: Edges, most_opacity: float = 0.7) -> None:
    from matplotlib.collections import LineCollection

    opacity = float(np.clip(15 / np.sqrt(len(edges.source) + 1), 0.12, most_opacity))
    lines = np.stack([points[edges.source], points[edges.target]], axis=1)
    axes.add_collection(LineCollection(list(lines), colors=GREY, linewidths=0.3 + opacity, alpha=opacity, zorder=1))


def _graph(axes: Any, scene: Scene, colours: Floats, order: Array) -> None:
    """Nodes are drawn in this order, which leaves those of small classes on top."""
    draw_edges(axes, points := scene.points, scene.edges)
    area, unreachable = float(np.clip(25_000 / len(points), 24, 110)), scene.codes < 0
    given, predicted = order[scene.given[order]], order[(~scene.given & ~unreachable)[order]]
    confidence, shades = scene.confidence[predicted], colours[predicted]
    shades[:, 3] = _opacity(confidence)
    axes.scatter(*points[predicted].T, s=area * _size(confidence), c=shades, linewidths=0, zorder=2)
    axes.scatter(*points[unreachable].T, s=area / 2, c=GREY, marker="x", linewidths=0.7, zorder=2)
    emphasis = float(np.clip(12 / np.sqrt(len(given) + 1), 0.7, 2))
    outline = {"edgecolors": "black", "linewidths": 0.6 * emphasis, "marker": "D", "zorder": 3}
    axes.scatter(*points[given].T, s=area * emphasis, c=colours[given], **outline)


def _size(confidence: Any) -> Any:
    return 0.2 + 0.8 * confidence**1.5


def _opacity(confidence: Any) -> Any:
    return 0.45 + 0.55 * confidence


def _name_classes(axes: Any, scene: Scene, names: dict[int, str]) -> None:
    """Each where its nodes lie closest, unless an earlier name is in the way."""
    span = np.ptp(scene.points, axis=0).max()
    taken: list[tuple[Floats, Floats]] = []
    for code, text in names.items():
        points = scene.points[scene.codes == code][:300]
        if len(points):
            centre = points[np.sqrt(np.linalg.norm(points[:, None] - points, axis=2)).sum(axis=0).argmin()]
            reach = span * np.array([0.005 * (cell_len(text) + 1), 0.012])
            if all((abs(centre - other) > reach + its_reach).any() for other, its_reach in taken):
                taken.append((centre, reach))
                _write(axes, text, centre, (0, 0), ha="center")


def _write(axes: Any, text: str, point: Floats, offset: tuple[int, int], ha: str) -> None:
    box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.75, "linewidth": 0}
    axes.annotate(text, point, offset, textcoords="offset points", ha=ha, va="center", fontsize=8, bbox=box, zorder=4)


def _key(scene: Scene) -> list[tuple[str, Any]]:
    entries = [("given", mark(GREY, marker="D", markeredgewidth=1, markeredgecolor="black"))]
    for text, confidence in (("predicted, 100% confident", 1.0), ("60%", 0.6), ("30%", 0.3)):
        entries.append((text, mark("#444444", markersize=8 * _size(confidence) ** 0.5, alpha=_opacity(confidence))))
    return entries + [("unreachable", mark(GREY, marker="x", markeredgewidth=1))] * bool((scene.codes < 0).any())


def mark(colour: Any, **style: Any) -> Any:
    from matplotlib.lines import Line2D

    style = {"marker": "o", "markersize": 7, "markeredgewidth": 0, **style}
    return Line2D([], [], color=colour, linestyle="", **style)


def legend(figure: Any, entries: list[tuple[str, Any]], **style: Any) -> None:
    marks = [mark for _, mark in entries]
    legend = figure.legend(marks, ["."] * len(marks), fontsize=9, handletextpad=0.2, columnspacing=1, **style)
    for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(name)  # set afterwards, because a legend may leave out a name that starts with _
