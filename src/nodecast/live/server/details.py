"""What the user knows about the nodes: a table to show and to search, and a folder of pictures."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodecast.core.errors import InputError
from nodecast.graph.columns import share_matching
from nodecast.graph.index import Index
from nodecast.tables.table import Table

# Not SVG, which can hold scripts.
PICTURE_TYPES = {f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")}
PICTURE_TYPES[".jpg"] = "image/jpeg"
_PICTURE_NAME = rf"(?i)\.({'|'.join(suffix[1:] for suffix in PICTURE_TYPES)})\s*$"
_TITLE_HEADERS = ("title", "name", "full name", "display name", "headline", "subject", "symbol")
_SAMPLE, _LONGEST_TITLE = 1000, 200


class Details:
    """A table with a row per node. `node` and `title` are positions of columns; `pictures` is a folder."""

    def __init__(self, table: Table, node: int, title: int | None = None, pictures: Path | None = None) -> None:
        self.index = Index.of(table.ids(node), table.name)
        self._headers = [table.header[at] if table.header else f"column {at + 1}" for at in range(table.width)]
        shown = [at for at in range(table.width) if at != node and not pa.types.is_nested(table.columns[at].type)]
        try:
            self._columns = {at: table.columns[at].cast(pa.large_string()) for at in shown}
        except pa.ArrowException as error:
            raise InputError(f"{table.name} has a column that cannot be shown as text: {error}") from None
        files = [at for at in shown if share_matching(self._filled(at), _PICTURE_NAME) > 0.5]
        self.title_column = self._likely_title([at for at in shown if at not in files]) if title is None else title
        self.picture_column = files[0] if files else None
        self._folder = pictures and pictures.resolve()
        if pictures is not None and not pictures.is_dir():
            raise InputError(f"There is no folder {pictures}. --pictures names the folder that holds the pictures.")
        if pictures is not None and not files:
            kinds = ", ".join(PICTURE_TYPES)
            raise InputError(f"No column of {table.name} names pictures. Add one with files in {pictures} ({kinds}).")

    def of(self, node: Any) -> list[tuple[str, str]]:
        """The cells that the title and the picture do not show already."""
        shown = [self.title_column] if self.title(node) == self._cell(node, self.title_column) else []
        shown += [self.picture_column] if self.picture(node) else []
        cells = [(self._headers[at], self._cell(node, at)) for at in self._columns if at not in shown]
        return [(header, cell) for header, cell in cells if cell]

    def title(self, node: Any) -> str | None:
        text = self._cell(node, self.title_column)
        return (f"{text[:_LONGEST_TITLE]}…" if len(text) > _LONGEST_TITLE else text) or None

    def picture(self, node: Any) -> Path | None:
        """A node's picture, if that is a file within the folder once links and `..` are followed."""
        if self._folder is not None and (name := self._cell(node, self.picture_column)):
            with suppress(OSError, ValueError, RuntimeError):  # too long, with a NUL, or a loop of links
                path = self._folder / name.replace("\\", "/")
                # Resolving a path elsewhere could already reach another machine's share.
                if path.is_relative_to(self._folder) and (path := path.resolve()).is_relative_to(self._folder):
                    return path if path.suffix.lower() in PICTURE_TYPES and path.is_file() else None
        return None

    def holding(self, text: str) -> Iterator[tuple[Any, str]]:
        """Each node with a cell that holds the text, titles first, and the start of any other such cell."""
        for at, column in sorted(self._columns.items(), key=lambda item: item[0] != self.title_column):
            for row in rows_holding(column, text):
                note = "" if at == self.title_column else f"{self._headers[at]}: {column[int(row)].as_py()[:200]}"
                yield self.index[row], note

    def _cell(self, node: Any, at: int | None) -> str:
        row = self.index.position(node)
        return (self._columns[at][row].as_py() or "").strip() if at in self._columns and row >= 0 else ""

    def _filled(self, at: int) -> pa.ChunkedArray:
        column = self._columns[at]
        return column.filter(pc.not_equal(column, ""))[:_SAMPLE]

    def _likely_title(self, columns: list[int]) -> int | None:
        """One that is headed as a title, or else the first whose cells are words, and mostly differ."""
        headers = {self._headers[at].strip().lower().replace("_", " "): at for at in reversed(columns)}
        named = [headers[header] for header in _TITLE_HEADERS if header in headers]
        worded = (at for at in columns if share_matching(self._filled(at), r"\pL\pL") > 0.5)
        distinct = (at for at in worded if 2 * len(self._filled(at).unique()) > len(self._filled(at)))
        return named[0] if named else next(distinct, None)


def rows_holding(column: pa.ChunkedArray, text: str) -> np.ndarray:
    return np.flatnonzero(pc.match_substring(column, text, ignore_case=True).fill_null(False).to_numpy())
