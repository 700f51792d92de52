"""The process that reads a workbook for `sheets`. It imports nothing heavy, so that it starts at once."""

import csv
import io
import pickle
import re
import sys
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from nodecast.core.errors import InputError, WorkLimitError

_NOTES = re.compile(r"[\W\d_]*(read[\W_]*me.*|notes?|about|instructions|legend|licen[cs]e|contents|cover)\W*", re.I)
_SENTENCE = 6  # words


class Request(NamedTuple):
    """A workbook and the sheet to read. Its limits grow with its size, several times as fast as real ones need."""

    name: str
    data: bytes
    sheet: str | None
    usual: tuple[str, ...]

    @property
    def most_memory(self) -> int:
        return (512 << 20) + 100 * len(self.data)

    @property
    def most_seconds(self) -> float:
        """Of processor time, so that a busy machine refuses no more than an idle one."""
        return 3 + 2e-6 * len(self.data)

    @property
    def most_cells(self) -> int:
        return 4_000_000 + 4 * len(self.data)

    @property
    def most_text(self) -> int:
        return (64 << 20) + 20 * len(self.data)

    def too_large(self) -> WorkLimitError:
        return WorkLimitError(
            f"{self.name} unpacks to far more than a workbook of its size should, which is over the limit. A stray "
            "cell far from the table does that: Ctrl+End finds it. Delete it, or save the table as CSV."
        )


def main() -> None:
    """Answer the `Request` on standard input with the sheet's name and text, or with an `InputError`."""
    import python_calamine

    request = pickle.load(sys.stdin.buffer)
    with suppress(ImportError, ValueError, OSError):  # the system has no such limits, or lower ones
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (request.most_memory, request.most_memory))
    answer: tuple[str, bytes] | InputError
    try:
        sheet = _choose(request, python_calamine.load_workbook(io.BytesIO(request.data)))
        answer = sheet.name, _text(request, sheet)
    except InputError as error:
        answer = error
    except MemoryError:
        answer = request.too_large()
    except BaseException as error:  # a panic in Rust is no Exception
        answer = InputError(f"{request.name} cannot be read as a workbook: {error}.")
    pickle.dump(answer, sys.stdout.buffer)


def _choose(request: Request, book: Any) -> Any:
    """The sheet that was named, or one with a usual name, or the only one that holds a table."""
    titles = _candidates(request, book.sheet_names)
    sheets = [book.get_sheet_by_name(title, load_merged_cells=False) for title in titles]
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if not _holds_notes(sheet)] or filled
    if not tables:
        raise InputError(f"{request.name} has no cells in {_listed(titles)}.")
    if len(tables) > 1:
        raise InputError(
            f"{request.name} has the sheets {_listed([sheet.name for sheet in filled])}. Name one with --sheet (for "
            "labels, --labels-sheet)."
        )
    return tables[0]


def _candidates(request: Request, titles: list[str]) -> list[str]:
    folded = {title.strip().lower(): title for title in titles}
    if request.sheet is None:
        return [folded[title] for title in request.usual if title in folded][:1] or titles
    if (asked := request.sheet.strip().lower()) not in folded:
        raise InputError(f"{request.name} has no sheet {request.sheet!r}. Its sheets are {_listed(titles)}.")
    return [folded[asked]]


def _holds_notes(sheet: Any) -> bool:
    """By its title, or because it is one column, mostly of sentences."""
    if _NOTES.fullmatch(sheet.name):
        return True
    lines = [str(row[0]) for row in islice(sheet.iter_rows(), 100) if row[0] != ""] if sheet.width == 1 else []
    return 2 * sum(len(line.split()) >= _SENTENCE for line in lines) >= len(lines) > 0


def _text(request: Request, sheet: Any) -> bytes:
    """Rows and columns keep their numbers, for messages and for options such as --source 2."""
    text, cells, most_cells, most_text = io.StringIO(), 0, request.most_cells, request.most_text
    write = csv.writer(text, delimiter="\t", lineterminator="\n").writerow
    margin, blank, size = [""] * sheet.start[1], [""] * sheet.width, 0
    for row in sheet.iter_rows():
        if row == blank:
            size += text.write("\n")
        else:
            size += write(margin + [cell if type(cell) is str else _spelled(cell) for cell in row])
            cells += len(margin) + len(row)
        if cells > most_cells or size > most_text:
            raise request.too_large()
    return text.getvalue().encode()


def _spelled(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _listed(titles: list[str]) -> str:
    return ", ".join(map(repr, titles))
