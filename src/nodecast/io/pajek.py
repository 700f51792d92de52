"""Pajek's .net: numbered vertices, then sections of edges as pairs, lists or a matrix.

NetworkX's reader fails on comments, and reads only one section of edges.
"""

import re

from nodecast.core.errors import InputError
from nodecast.io.graph_tables import GraphTables, Records, check_declared, declared_direction
from nodecast.tables.numbers import spells_number

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_SECTIONS = ("network", "vertices", "edges", "arcs", "edgeslist", "arcslist", "matrix")


def parse_pajek(name: str, text: str) -> GraphTables:
    reader = _Reader(name, len(text))
    for line in text.split("\n"):
        reader.line += 1
        words = [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()
        if not words or words[0].startswith(("%", "#")):
            continue
        if words[0].startswith("*"):
            reader.start(words[0][1:].lower(), words[1:])
        else:
            reader.row(words)
    return reader.network()


class _Reader:
    def __init__(self, name: str, size: int) -> None:
        self.name, self.size, self.line = name, size, 0
        self.edges = Records(name, "source", "target")
        self.vertices: dict[str, tuple[int, str]] = {}  # number -> line, name
        self.section, self.count, self.first_mode = "", -1, 0
        self.matrix_row, self.arcs, self.relation = 0, 0, ""

    def start(self, section: str, words: list[str]) -> None:
        if section not in _SECTIONS or (section == "vertices" and self.count >= 0):
            raise self.error(f"The section *{section} is not read here. Save the network alone, as a .net file.")
        self.section, self.matrix_row = section, 0
        self.relation = words[-1].lstrip(":") if words and words[0].startswith(":") else ""  # *Arcs :1 "likes"
        if section == "vertices":
            self.count = int(self.number(words[0] if words else ""))
            self.first_mode = int(self.number(words[1])) if len(words) > 1 and words[1].isdecimal() else 0
            check_declared(self.name, self.count, self.size)

    def row(self, words: list[str]) -> None:
        if self.section == "vertices":
            number = self.number(words[0])
            if number in self.vertices or not 1 <= int(number) <= self.count:
                raise self.error(f"Vertex {number} is repeated, or is not one of the {self.count:,} declared.")
            self.vertices[number] = self.line, (words[1] if len(words) > 1 else "") or number
        elif self.section in ("edges", "arcs"):
            if len(words) < 2:
                raise self.error("An edge needs the numbers of two vertices.")
            drawing = len(words) > 3 and words[2].isalpha() and not spells_number(words[2])  # such as `c Blue`
            self.edge(words[0], words[1], None if len(words) == 2 or drawing else words[2])
        elif self.section.endswith("list"):
            for other in words[1:]:
                self.edge(words[0], other.removeprefix("-"), None)  # igraph, too, ignores the sign here
        elif self.section == "matrix":
            self.matrix_row += 1
            if len(words) != self.count - self.first_mode:
                raise self.error(f"The row has {len(words):,} entries, not {self.count - self.first_mode:,}.")
            for column, weight in enumerate(words, self.first_mode + 1):
                if weight.strip("0."):
                    self.edge(str(self.matrix_row), str(column), weight)

    def edge(self, source: str, target: str, weight: str | None) -> None:
        row = self.edges.add(self.line, self.number(source), self.number(target))
        self.arcs += self.section.startswith("arcs")
        if self.relation:
            self.edges.set(row, "type", self.relation)
        if weight is not None:
            self.edges.set(row, "weight", weight)
            self.edges.defaults["weight"] = "1"

    def network(self) -> GraphTables:
        if self.count < 0:
            raise InputError(f"{self.name} is not Pajek: it has no *Vertices line.")
        nodes = Records(self.name, "number", "name")
        for number in map(str, range(1, self.count + 1)):
            line, name = self.vertices.get(number, (1, number))
            nodes.add(line, number, name)
        edges, directed = declared_direction(self.edges.table(), self.arcs)
        return GraphTables("Pajek", nodes.table(), edges, usual_id="name", directed=directed)

    def number(self, word: str) -> str:
        if not (word.isascii() and word.isdecimal() and len(word) < 20):
            raise self.error(f"{word!r} is not the number of a vertex.")
        return word.lstrip("0") or "0"

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.name}, line {self.line:,}: {cause}")
