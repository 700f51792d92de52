"""Name parts to redo only those: `python -m benchmarks.papers octopus usps-10`."""

import re
import sys
from functools import partial

from benchmarks.graphs import ROOT
from benchmarks.papers import tables, thesis, trees
from nodecast.plot.canvas import new_figure, save

PAGE = ROOT / "docs" / "papers.md"
TABLES = {data: partial(tables.table, data) for data in tables.DRAWS} | {
    "covering": trees.covering,
    "robustness": trees.robustness,
    "added-edge": thesis.added_edge,
}
FIGURES = {
    "distances": thesis.distances,
    "transition": thesis.transition,
    "octopus": thesis.octopus,
    "connectivity": thesis.connectivity,
    "counterexample": thesis.counterexample,
    "halving": thesis.halving,
}


def rewrite_table(name: str) -> None:
    """The page has each table after a comment that names it."""
    header, *rows = (f"| {' | '.join(map(str, row))} |\n" for row in TABLES[name]())
    text = "".join([header, "|---" * (header.count(" | ") + 1) + "|\n", *rows])
    print(text)
    page = re.sub(rf"(<!-- {name} -->\n\n)(\|.*\n)+", lambda found: found[1] + text, PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")


def redraw(name: str) -> None:
    with new_figure(8.5, 3.2) as figure:
        FIGURES[name](figure)
    save(figure, PAGE.parent / "figures" / f"{name}.svg")


if __name__ == "__main__":
    parts = [*FIGURES, *TABLES]
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {unknown.pop()}. The parts are {', '.join(parts)}.")
    for part in sys.argv[1:] or parts:
        print(part, flush=True)
        (redraw if part in FIGURES else rewrite_table)(part)
