"""Tables of results on standard output."""

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from nodecast.cli.console import printable

if TYPE_CHECKING:
    from nodecast.evaluation.display import TextTable

WIDTH = 110


def print_table(table: "TextTable") -> None:
    from rich.cells import cell_len

    rows = [(table.header, ""), *(row for group in table.groups.values() for row in group)]
    widths = [max(cell_len(printable(cells[at])) for cells, _ in rows) for at in range(len(table.header))]

    def line(cells: list[str], mark: str = "") -> str:
        (name, gap), *numbers = (
            (cell, " " * (width - cell_len(cell))) for cell, width in zip(map(printable, cells), widths, strict=True)
        )
        return "  ".join(["", name + gap, *(gap + number for number, gap in numbers), mark]).rstrip()

    print(line(table.header))
    for title, group in table.groups.items():
        print(*[printable(title)] * bool(title), *(line(*row) for row in group), sep="\n")
    print()


def print_paragraphs(paragraphs: Iterable[str]) -> None:
    for paragraph in paragraphs:
        print(textwrap.fill(printable(paragraph), WIDTH))


def print_findings(findings: Iterable[str], legend: str) -> None:
    from nodecast.evaluation.display import BEST, TIED

    print_paragraphs([*findings, "", f"{BEST} The best. {TIED} Within noise of the best. {legend}"])
