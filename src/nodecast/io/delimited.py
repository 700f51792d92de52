"""Text with a row a line, as people save it, into a `Table` of text."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from nodecast.core.errors import InputError
from nodecast.core.threads import over_range, threaded
from nodecast.io import formulas, layout
from nodecast.tables.table import Table

LONGEST_LINE = 4 << 20  # bytes
MOST_COLUMNS = 100_000
_HEAD_LINES, _HEAD_BYTES = 200, 1 << 18
_QUOTED = rb'("(?:[^"]|"")*+")'
_LINE = re.compile(r'(?:(?:^|(?<=[\n\t ,;|]))"(?:[^"]|"")*+"(?![^\n\t ,;|])|[^\n])*')  # a quoted cell may go on below
_NETWORKX_START = re.compile(rb"(?:#.*\n)*+[^\s,;]+ [^\s,;]+ \{[}']")
_NETWORKX_WEIGHT = re.compile(rb" \{(?:'weight':( [^,}\n]+))?\}$", re.MULTILINE)


class RaggedError(InputError):
    """Rows differ in length. The reader of labels has other advice to add to the `cause` than that of graphs."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


def parse_table(
    name: str, text: bytes, delimiter: str | None = None, header: bool | None = None, verbatim: bool = False
) -> Table:
    """`text` is UTF-8 with line feeds. The table keeps its header, if any, as its first row."""
    _blocks(name, text)  # refuses a long line before anything works on it
    if not delimiter and _NETWORKX_START.match(text):
        text = _NETWORKX_WEIGHT.sub(rb"\1", text)
    offset, first_line, lines = _head(text)
    delimiter = named_delimiter(delimiter) if delimiter else layout.find_delimiter(lines)
    start = layout.first_row(name, lines, delimiter, header)
    if start == len(lines):
        raise InputError(f"{name} has no rows, only comments and empty lines.")
    titles = [line.strip() for line in lines[:start] if line.strip(" \t,;") and not line.startswith(layout.MARKS)]
    start, rewritten = (header is not False and layout.header_line(lines, start, delimiter)) or (start, "")
    text = text[offset + sum(len(line.encode()) + 1 for line in lines[:start]) :]
    if rewritten:
        text = rewritten.encode() + text[text.index(b"\n") :]
    body = _Body(
        name, _tidied(text, delimiter), delimiter, first_line + sum(line.count("\n") + 1 for line in lines[:start])
    )
    columns = body.columns()
    if not verbatim and b"'" in body.text:
        columns = [formulas.unescape(column) for column in columns]
    notes = [f"separated by {layout.DELIMITERS.get(delimiter, repr(delimiter))}"] * (len(columns) > 1)
    if skipped := body.first_line - 1 + body.count_lines(columns) - len(columns[0]):
        title = f", such as the title {titles[0][:60]!r}" if titles else ""
        notes.append(f"empty, comment or title lines skipped: {skipped:,}{title}")
    return Table(name, columns, None, body.place, tuple(notes), decimal_comma=delimiter == ";")


@dataclass(frozen=True)
class _Body:
    """The text from the first row on. Arrow reads it; Python's slower reader finds the line of a fault."""

    name: str
    text: bytes
    delimiter: str
    first_line: int

    @cached_property
    def quoted(self) -> bool:
        return b'"' in self.text

    def columns(self) -> list[pa.ChunkedArray]:
        width = len(next(self._records())[1])
        if width > MOST_COLUMNS:
            raise InputError(f"{self.name} has {width:,} columns; the limit is {MOST_COLUMNS:,}.")
        try:
            # A quoted cell may hold a line break, so only text without quotes can be cut at any.
            blocks = [pa.py_buffer(self.text)] if self.quoted else _blocks(self.name, self.text)
            columns = pa.concat_tables(threaded(lambda block: self._parse(block, width), blocks)).columns
        except pa.ArrowInvalid as error:
            self._check_rows(width)
            raise InputError(f"{self.name} cannot be read as a table: {error}") from None
        if self.quoted and any(pc.any(pc.match_substring(column, "\n")).as_py() for column in columns):
            self._check_rows(width)  # a quote that is never closed swallows the rows below it
        if not self.text.isascii() or any(s in self.text for s in (b" ", b"\t") if s != self.delimiter.encode()):
            columns = [_trimmed(column) for column in columns]
        if all(column.null_count for column in columns):
            filled = reduce(pc.or_, map(pc.is_valid, columns))
            columns = [column.filter(filled) for column in columns]
        return columns

    def count_lines(self, columns: list[pa.ChunkedArray]) -> int:
        """The lines, less those that continue a quoted cell."""
        inside = (pc.sum(pc.count_substring(column, "\n")).as_py() or 0 for column in columns if self.quoted)
        text = np.frombuffer(self.text, np.uint8)
        breaks = over_range(lambda start, stop: int(np.count_nonzero(text[start:stop] == ord("\n"))), len(text))
        return sum(breaks) - sum(inside)

    def place(self, row: int) -> str:
        return f"line {next(islice(self._records(), row, None))[0]:,}"

    def _parse(self, block: pa.Buffer, width: int) -> pa.Table:
        names = [str(at) for at in range(width)]
        return arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(column_names=names, block_size=LONGEST_LINE + 1, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=self.quoted, invalid_row_handler=self._judge
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )

    def _judge(self, row: Any) -> str:
        return "error" if row.text.replace(self.delimiter, "").replace('""', "").strip() else "skip"

    def _records(self, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, and its line."""
        stream = io.TextIOWrapper(io.BytesIO(self.text), "utf-8", newline="")
        reader, line = csv.reader(stream, delimiter=self.delimiter, strict=strict), self.first_line
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = self.first_line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {line:,}: A quote is not closed where its cell ends, or the cell is too long "
                f'({error}). Write a quote within a cell as "", and put the cell in quotes.'
            ) from None

    def _check_rows(self, width: int) -> None:
        for line, cells in self._records(strict=True):
            if len(cells) != width:
                advice = "Fill it in" if len(cells) < width else "Put a cell that holds the separator in quotes"
                separator = layout.DELIMITERS.get(self.delimiter, repr(self.delimiter))
                cause = (
                    f"{self.name}, line {line:,}: The row {self.delimiter.join(cells)[:80]!r} has {len(cells)} "
                    f"cell{'s' * (len(cells) > 1)}, separated by {separator}, but line {self.first_line:,} has "
                    f"{width}. {advice}, or start the line with '# ' if it is a comment."
                )
                lists = "Pass --graph-format adjlist if each line lists a node and its neighbours, or sif for SIF."
                raise RaggedError(f"{cause} {lists}", cause)


def _blocks(name: str, text: bytes) -> list[pa.Buffer]:
    """Runs of whole lines, none longer than a line may be."""
    bounds = [0]
    while len(text) - bounds[-1] > LONGEST_LINE + 1:
        end = text.rfind(b"\n", bounds[-1], bounds[-1] + LONGEST_LINE + 1)
        if end < 0:
            line = text.count(b"\n", 0, bounds[-1]) + 1
            raise InputError(f"{name}, line {line:,}: The line is longer than the limit, {LONGEST_LINE >> 20} MiB.")
        bounds.append(end + 1)
    return [pa.py_buffer(text)[start:stop] for start, stop in pairwise([*bounds, len(text)])]


def _head(text: bytes) -> tuple[int, int, list[str]]:
    """The first lines, with the offset and the number of the first. Of a long opening comment, only its last line."""
    opening = re.match(rb"(?:(?:[#%](?: [^\n]*)?)?\n(?=[#%] |\n))*+", text)
    offset = opening.end() if opening else 0
    end = text.find(b"\n", offset + _HEAD_BYTES)
    head, at = text[offset : end if end >= 0 else None].decode(), 0
    lines: list[str] = []
    while at <= len(head) and len(lines) < _HEAD_LINES:
        quoted = '"' in head and not head.startswith(layout.MARKS, at) and _LINE.match(head, at)
        stop = quoted.end() if quoted else found if (found := head.find("\n", at)) >= 0 else len(head)
        lines.append(head[at:stop])
        at = stop + 1
    return offset, text.count(b"\n", 0, offset) + 1, lines


def named_delimiter(delimiter: str) -> str:
    spelled = {name[:-1]: mark for mark, name in layout.DELIMITERS.items()} | {r"\t": "\t"}
    delimiter = spelled.get(delimiter.lower().removesuffix("s"), delimiter)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise InputError(f"--delimiter must be one character, 'tab' or 'space', not {delimiter!r}.")
    return delimiter


def _tidied(text: bytes, delimiter: str) -> bytes:
    """With comments emptied, and without the spaces that Arrow would take for cells or let hide a quote."""
    if b"#" in text or b"%" in text:
        comment = b"(?m)\n" + layout.comment_pattern(delimiter).encode()
        if b'"' not in text:
            text = re.sub(comment, b"\n", text)
        elif re.search(comment, text):  # a line within a quoted cell is none
            cell = rb"(?:^|(?<=%b)) *%b" % (re.escape(delimiter.encode()), _QUOTED)
            text = re.sub(comment + b"|" + cell, lambda found: found[0] if found[1] else b"\n", text)
    if delimiter == " ":
        if text[:1] == b" " or text[-1:] == b" " or any(odd in text for odd in (b"\t", b"  ", b" \n", b"\n ")):
            text = re.sub(rb"(?m)%b|^[ \t]+|[ \t]+$|[ \t]+(?=[ \t])" % _QUOTED, rb"\1", text).replace(b"\t", b" ")
    elif b'"' in text and (b' "' in text or b'" ' in text):
        edge = re.escape(delimiter.encode())
        text = re.sub(rb"(?m)(?:^|(?<=%b)) *%b *(?=%b|$)" % (edge, _QUOTED, edge), rb"\1", text)
    return text if text.endswith(b"\n") else text + b"\n"


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    column = pc.utf8_trim_whitespace(column)
    empty = pc.equal(column, "")
    return pc.if_else(empty, None, column) if pc.any(empty).as_py() else column
