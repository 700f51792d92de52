"""Draw known members with their best candidates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from rich.cells import cell_len

from nodecast.core.arrays import Array, Floats
from nodecast.graph.adjacency import Edges
from nodecast.plot.canvas import GREY, new_figure, palette, shortened
from nodecast.plot.drawing import MOST_EDGES, draw_edges, legend, mark

if TYPE_CHECKING:
    import pandas as pd

_COLOURS = 10  # labels that get one of their own
_MOST_NAMES = 150
_EDGE_OPACITY = 0.3  # at most, so that names can be read over a clique
_LETTER, _LINE = 0.0085, 0.016  # the width and height of a letter, as shares of the drawing's


def draw(points: Floats, edges: Edges, nodes: pd.DataFrame) -> Any:
    """`nodes` has the columns `node`, `role` and `score`, and perhaps `name`, `label` and `member_of`."""
    is_member, score = (nodes["role"] == "member").to_numpy(), nodes["score"].to_numpy(float, na_value=0)
    size = 30 + 130 * score / max(score.max(), 1e-300)
    with new_figure(9, 9) as figure:
        from matplotlib.colors import to_rgba_array

        entries = [("known member", mark("white", marker="D", markeredgewidth=1, markeredgecolor="black"))]
        entries.append(
            ("candidate; the larger, the higher its score", mark(GREY if "label" in nodes else palette(2)[1]))
        )
        colours = to_rgba_array([GREY if "label" in nodes else "white"] * len(nodes))
        if "label" in nodes:
            labels = nodes["member_of"].where(is_member, nodes["label"].astype(str))
            shown = labels.value_counts().index[:_COLOURS]
            for label, name, colour in zip(shown, shortened([*shown]), palette(len(shown)), strict=True):
                colours[labels == label] = to_rgba_array([colour])
                entries.append((name, mark(colour, marker="s")))
        else:
            colours[~is_member] = to_rgba_array(palette(2)[1])
        axes = figure.add_subplot(aspect="equal", adjustable="datalim")
        axes.set_axis_off()
        axes.set_title(
            f"Known members: {is_member.sum():,}. Candidates: {np.sum(~is_member):,}", loc="left", fontsize=10
        )
        draw_edges(axes, points, edges.take(np.argsort(-edges.weight)[:MOST_EDGES]), _EDGE_OPACITY)
        outline = {"edgecolors": "black", "linewidths": 0.8, "marker": "D"}
        axes.scatter(*points[is_member].T, s=36, c=colours[is_member], zorder=2, **outline)
        axes.scatter(*points[~is_member].T, s=size[~is_member], c=colours[~is_member], linewidths=0, zorder=3)
        order = np.argsort(-score, kind="stable")[:_MOST_NAMES]
        names = shortened(nodes["name" if "name" in nodes else "node"].iloc[order].tolist(), 16)
        _name(axes, points[order], names, is_member[order], np.ptp(points, axis=0).max() or 1)
        legend(figure, entries, loc="outside lower left", ncols=4)
    return figure


def _name(axes: Any, points: Floats, names: list[str], is_member: Array, span: float) -> None:
    """Each on the first side of its node where no earlier name is, or else not at all."""
    centres, reaches = np.empty((0, 2)), np.empty((0, 2))
    for point, name, member in zip(points, names, is_member, strict=True):
        reach = span * np.array([_LETTER * (cell_len(name) + 0.5), _LINE]) / 2
        for centre in point + (reach + span * _LINE / 2) * [(1, 0), (-1, 0), (0, 1), (0, -1)]:
            if (np.abs(centre - centres) > reach + reaches).any(axis=1).all():
                centres, reaches = np.vstack([centres, centre]), np.vstack([reaches, reach])
                weight = "normal" if member else "bold"
                axes.text(*centre, name, ha="center", va="center", fontsize=7, weight=weight, zorder=4)
                break
