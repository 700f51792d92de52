"""How a text table is laid out, judged by its first lines: the separator, and where titles end and rows begin."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from nodecast.core.errors import InputError
from nodecast.tables.names import is_usual_header
from nodecast.tables.numbers import spells_number

DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}  # in order of preference
MARKS = ("#", "%")
ONE_COLUMN = "\x1f"  # a separator that text does not hold
_MOST_TITLES = 30
_MOST_KEYS = 3  # lines such as `Exported,2024-05-01`, which an empty line sets apart from a header
_NOT_DELIMITERS = {
    ",": re.compile(r"\s*[^\s,]+\s+[^\s,]+\s+\d+(,\d+)?\s*"),  # a decimal comma after spaces
    "|": re.compile(r"\s*\S+\|\S+\s+\S+\|\S+(\s.*)?"),  # ids such as sp|P12345
}


def split(line: str, delimiter: str) -> list[str]:
    line = line.replace("\n", " ")  # within a quoted cell
    line = line.replace("\t", " ").strip() if delimiter == " " else line
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def find_delimiter(lines: Sequence[str]) -> str:
    """The separator that splits the most lines alike."""
    lines = [line for line in lines if line.strip(" \t,;")]
    lines = [line for line in lines if not line.startswith(MARKS)] or lines

    def agreement(delimiter: str) -> tuple[bool, int]:
        rows = [split(line, delimiter) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        unlike = _NOT_DELIMITERS.get(delimiter)
        if unlike and all(map(unlike.fullmatch, lines)):
            return False, 0
        start = next((at for at, row in enumerate(rows[:_MOST_TITLES]) if _is_plain_header(row)), None)
        if start is not None:
            return True, widths[len(rows[start])]
        if 2 * widths.total() < len(rows):
            return False, 0
        # Any other separator that is on a line is meant, even if the line is faulty; spaces may be part of names.
        return False, max(widths.values(), default=0) if delimiter == " " else widths.total()

    scores = {delimiter: agreement(delimiter) for delimiter in DELIMITERS}
    if any(count and 2 * count >= len(lines) for mark, (_, count) in scores.items() if mark not in " \t"):
        del scores[" "]
    best = max(scores, key=scores.__getitem__)
    return best if scores[best][1] else ONE_COLUMN


def first_row(name: str, lines: Sequence[str], delimiter: str, header: bool | None) -> int:
    """Which of `lines` starts the table. Those above it are empty, comments or titles."""
    rows = {at: split(line, delimiter) for at, line in enumerate(lines) if not is_comment(line, delimiter)}
    rows = {at: row for at, row in rows.items() if any(row)}
    if not rows:
        return len(lines)
    widths = Counter(len(row) for at, row in rows.items() if not lines[at].startswith(MARKS))
    width = max(widths, key=lambda size: (widths[size], size), default=len(next(iter(rows.values()))))
    seen = Counter(cell for row in rows.values() for cell in row[:2])

    def is_title(at: int) -> bool:
        """A faulty row must not pass for one: a title is words that are no ids, in another shape than the rows."""
        row, cells, apart = rows[at], [cell for cell in rows[at] if cell], at + 1 not in rows
        if width == 1 or spells_number(cells[0]) or (len(row) >= width - 1 and _is_plain_header(row)):
            return False
        if len(row) == width:  # a spreadsheet pads a title with empty cells
            shaped = len(cells) == 1 and (width > 2 or cells[0] == "sep=" or (apart and _is_worded(cells[0])))
        elif delimiter == " ":
            shaped = len(cells) == 1 or len(row) > width or apart or lines[at].startswith(MARKS)
        else:
            shaped = len(cells) == 1 or apart or lines[at].startswith(MARKS) or (", " in lines[at] and " " in row[1])
        return shaped and all(seen[cell] <= 1 for cell in cells[:2])

    leading = list(rows)[:_MOST_TITLES]
    start = next((at for at in leading if not is_title(at)), leading[0])
    if header is False or _is_plain_header(rows[start]):
        return start
    for at in leading:
        row = rows[at]
        if at > start and len(row) == width and _is_plain_header(row) and all(seen[cell] == 1 for cell in row[:2]):
            data = [other for other in leading if start <= other < at and _may_be_data(rows[other], width)]
            if data and any(map(str.isdecimal, "".join(row))):
                break  # ids such as node1 and node2
            if len(data) > _MOST_KEYS or (data and at - 1 in rows):
                raise InputError(
                    f"{name}: {lines[at].strip()!r} looks like a header, but {lines[data[0]].strip()!r} above it looks "
                    "like data. Remove what is above the header, or start it with '# '. If both are data, pass "
                    "--no-header (for labels, --no-labels-header)."
                )
            return at
    return start


def header_line(lines: Sequence[str], start: int, delimiter: str) -> tuple[int, str] | None:
    """Where a header stands that has to be rewritten to fit its rows, and how it should read."""
    first = split(lines[start], delimiter)
    if start and is_comment(lines[start - 1], delimiter):  # as SNAP and NumPy write it
        uncommented = lines[start - 1].lstrip("#% \t")
        above = split(uncommented, delimiter)
        if len(above) == len(first) and is_usual_header(above) and not is_usual_header(first):
            return start - 1, uncommented
    below = lines[start + 1] if start + 1 < len(lines) else ""
    second = split(below, delimiter)
    if len(first) == len(second) or not any(second):
        return None
    if len(second) == len(first) + 1 and below.startswith(f'"1"{delimiter}'):  # R leaves its row numbers unnamed
        return start, f'""{delimiter}{lines[start]}'
    if not any(second[len(first) :]) and not any(first[len(second) :]):  # only one of them ends with a separator
        bare = lines[start].rstrip(f"{delimiter} ")
        return start, bare + delimiter * (len(second) - len(split(bare, delimiter)))
    return None


def is_comment(line: str, delimiter: str) -> bool:
    return bool(re.match(comment_pattern(delimiter), line))


def comment_pattern(delimiter: str) -> str:
    """Marks, then a space, or else no separator on the whole line. `#metoo,x` is a row."""
    spaces = " " if delimiter == "\t" else r" \t"
    unseparated = "" if delimiter == ONE_COLUMN else rf"[^\n\t{re.escape(delimiter)}]*"
    return rf" *[#%]+(?:[{spaces}][^\n]*|{unseparated}$)"


def _is_plain_header(row: list[str]) -> bool:
    """Usual names, and not a sentence that happens to hold some."""
    return is_usual_header(row) and not any(len(cell.split()) > 4 or spells_number(cell) for cell in row[:20])


def _may_be_data(row: list[str], width: int) -> bool:
    return len(row) == width and all(row[:2]) and not _is_worded(row[0])


def _is_worded(cell: str) -> bool:
    return cell.startswith(MARKS) or cell.endswith(":") or " " in cell
