"""Columns that remember where they came from, so that a refusal can name the file and the line."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.errors import InputError
from nodecast.graph.columns import Column, as_column, missing, to_numpy
from nodecast.tables.frames import frame_columns
from nodecast.tables.names import plain_name

Choice = str | int | None  # a column's name, its number from 1 or from -1 at the end, or None to have it found

_UNIT = re.compile(r":?[-\u2013\u2014]+:?|\[[^\[\]]*\]|\([^(),]*\)")
_DIGITS = re.compile(r"[-+]?[\d.][\d., ]*([eE][-+]?\d+)?")
_TOTALS = ("total", "totals", "grand total", "sum")


def _row_number(row: int) -> str:
    return f"row {row + 1:,}"


@dataclass(frozen=True, eq=False)
class Table:
    """Columns in which an empty cell is null. Those of a text file are text, and start with its header if any."""

    name: str
    columns: Sequence[pa.ChunkedArray]
    header: Sequence[str] | None = None
    place: Callable[[int], str] = _row_number  # "line 7" for a row counted from 0; it may be slow
    notes: tuple[str, ...] = ()  # what was skipped or chosen, for the summary
    decimal_comma: bool = False  # whether 1,234 is known to be a fraction
    directed: bool | None = None  # of edges, where the format declares it
    bipartite: bool | None = None  # likewise
    index: tuple[int, ...] = ()  # the positions of a frame's index, after its columns
    categorical: tuple[int, ...] = ()  # the columns that a frame declares to be categories

    @classmethod
    def of(cls, frame: Any, name: str = "The table") -> Table:
        """From an Arrow table, or a pandas, Polars or Dask frame."""
        columns, header, index, categorical = frame_columns(frame)
        return cls(name, columns, header, index=index, categorical=categorical)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def names(self) -> list[str]:
        """The header in the spelling of `names`, or empty texts."""
        return [plain_name(name) for name in self.header] if self.header else [""] * self.width

    def row(self, row: int) -> list[str]:
        return ["" if (cell := column[row].as_py()) is None else str(cell) for column in self.columns]

    def with_header(self, wanted: bool | None, likely: Callable[[Table], bool], option: str = "header") -> Table:
        """Take the first row as the header if that is `wanted`, or else `likely` of the table that would result."""
        if self.header is not None or not len(self):
            return self
        rest, place = [column[1:] for column in self.columns], self.place  # `self` would keep the columns alive
        headed = replace(self, columns=rest, header=self.row(0), place=lambda row: place(row + 1))
        guess = "" if wanted is not None else " (--{}{} if it is not)"
        if wanted or (wanted is None and likely(headed)):
            headed = headed.noting(f"{self.place(0)} is a header{guess.format('no-', option)}")
            return headed._without_repeated_header()._without_units()._without_totals()
        return self._without_totals().noting(f"no header: {self.place(0)} is data{guess.format('', option)}")

    def noting(self, *notes: str) -> Table:
        return replace(self, notes=(*self.notes, *notes))

    def find(self, choice: str | int, option: str) -> int:
        """The position of the column that the user chose with `option`."""
        text = str(choice)
        if text in (self.header or []) and text:
            return list(self.header or []).index(text)
        if text[:1] == "-" and text[1:].isdecimal():  # counted from the end
            text = str(self.width + 1 + int(text)) if 0 < -int(text) <= self.width else text
        elif plain_name(text) and plain_name(text) in self.names:
            return self.names.index(plain_name(text))
        if text.isdecimal() and 1 <= int(text) <= self.width:
            return int(text) - 1
        raise InputError(f"{self.name} has no column {text!r} for --{option}. {self.listing()}")

    def listing(self) -> str:
        if self.header is None:
            return f"It has no header, and its columns are numbered 1 to {self.width}."
        return f"Its columns are {', '.join(map(repr, self.header[:30]))}{', ...' * (self.width > 30)}."

    def title(self, position: int) -> str:
        """How messages name a column."""
        return repr(self.header[position]) if self.header and self.header[position] else f"column {position + 1}"

    def cells(self, position: int) -> Column:
        return as_column(self.columns[position], f"{self.name}: {self.title(position)}")

    def ids(self, position: int) -> Column:
        """A column that must have no empty cell."""
        column = self.cells(position)
        for row in np.flatnonzero(missing(column))[:1]:
            raise self.error(row, f"The id in {self.title(position)} is empty. Fill it in, or remove the row.")
        return column

    def holds(self, position: int, cells: Sequence[str]) -> bool:
        """Whether a column of text holds any of `cells`."""
        return any(pc.any(pc.equal(self.columns[position], cell)).as_py() for cell in cells)

    def filled(self) -> list[int]:
        """The positions of the columns that hold data: not empty ones, an index, or row numbers without a name."""
        width = self.width - len(self.index)
        numbered = self.header is not None and width > 2 and self.names[0] in ("", "unnamed 0", "index")
        used = [at for at, column in enumerate(self.columns[:width]) if column.null_count < len(self) or self.names[at]]
        return used[numbered:]

    def without(self, positions: Collection[int]) -> Table:
        """With these columns empty and nameless, so that they are not `filled` and the others keep their numbers."""
        empty = pa.chunked_array([pa.nulls(len(self), pa.string())])
        columns = [empty if at in positions else column for at, column in enumerate(self.columns)]
        header = self.header and ["" if at in positions else name for at, name in enumerate(self.header)]
        return replace(self, columns=columns, header=header)

    def where(self, keep: Any) -> Table:
        """The rows for which `keep` is true."""
        if np.all(keep):
            return self
        rows, place = np.flatnonzero(keep), self.place
        columns = [column.filter(keep) for column in self.columns]
        return replace(self, columns=columns, place=lambda row: place(int(rows[row])))

    def error(self, row: Any, message: str) -> InputError:
        return InputError(f"{self.name}, {self.place(int(row))}: {message}")

    def _without_repeated_header(self) -> Table:
        """Files that were joined, or printed in pages, repeat their header."""
        named = [(column, name) for column, name in zip(self.columns, self.header or [], strict=True) if name]
        if len(named) < 2 or not pc.any(pc.equal(*named[0])).as_py():
            return self
        repeats = to_numpy(reduce(pc.and_, (pc.equal(*pair) for pair in named)).fill_null(False))
        return self.where(~repeats).noting(f"repeated headers skipped: {repeats.sum():,}") if repeats.any() else self

    def _without_units(self) -> Table:
        """A row such as `-,-,kg` below the header."""
        if len(self) < 2 or self.width < 2:
            return self
        pairs = list(zip(self.row(0), self.row(1), strict=True))
        marks = [not cell or bool(_UNIT.fullmatch(cell) and not _UNIT.fullmatch(below)) for cell, below in pairs]
        units = [bool(_DIGITS.fullmatch(below) and not _DIGITS.fullmatch(cell)) for cell, below in pairs]
        if not all(map(or_, marks, units)) or not marks[0]:
            return self
        return self.where(np.arange(len(self)) > 0).noting(f"{self.place(0)} is a row of units, and skipped")

    def _without_totals(self) -> Table:
        """A last row such as `Total,,17`, whose numbers are the sums of their columns."""
        last = self.row(len(self) - 1) if len(self) > 2 else [""]
        if plain_name(last[0]) not in _TOTALS or not any(last[1:]):
            return self
        try:
            filled = (column for column, cell in zip(self.columns[1:], last[1:], strict=True) if cell)
            values = [to_numpy(pc.replace_substring(column, ",", ".").cast(pa.float64())) for column in filled]
        except pa.ArrowInvalid:
            return self
        if not all(np.isclose(np.nansum(column[:-1]), column[-1], rtol=1e-3) for column in values):
            return self
        return self.where(np.arange(len(self)) < len(self) - 1).noting("the last row has the totals, and is skipped")
