"""GraphML and GEXF, in one pass of Expat.

NetworkX's readers leave out nested graphs and the attributes' defaults without a word, and cannot name a line.
"""

from xml.parsers import expat

from nodecast.core.errors import InputError
from nodecast.core.notes import warning
from nodecast.io.graph_tables import GraphTables, Records, check_depth, declared_direction

_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}


def parse_markup(name: str, data: bytes, encoding: str | None = None) -> GraphTables:
    """`encoding` overrides the one that the file declares."""
    reader = _Reader(name, encoding)
    try:
        reader.parser.Parse(data, True)
    except expat.ExpatError as error:
        raise InputError(
            f"{name}, line {error.lineno:,}: The XML is faulty or cut short: {expat.ErrorString(error.code)}."
        ) from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"{name} cannot be read as it declares: {error}. Name its encoding with --encoding.") from None
    nodes, edges = (reader.records[kind].table() for kind in ("node", "edge"))
    if reader.changing:
        note = warning(f"of values that change over time, the last is taken: {', '.join(sorted(reader.changing))}")
        nodes, edges = nodes.noting(note), edges.noting(note)
    edges, directed = declared_direction(edges, reader.arcs)
    return GraphTables(_FORMATS[reader.root], nodes, edges, directed=directed)


class _Reader:
    def __init__(self, name: str, encoding: str | None) -> None:
        self.name, self.root = name, ""
        self.records = {"node": Records(name, "id"), "edge": Records(name, "source", "target")}
        self.parser = expat.ParserCreate(encoding)
        self.parser.buffer_text = True
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.EntityDeclHandler = lambda *_: self._refuse("XML entities are not read. Save the file without.")
        self._open: list[tuple[str, int]] = []  # each open element's tag, and its row if it is a node or an edge
        self._titles: dict[tuple[str, str], str] = {}  # (node or edge, key) -> the attribute's name
        self._scope: tuple[str, ...] = ()  # whether nodes or edges have the attribute that is being declared
        self._labelled: set[str] = set()  # whether nodes or edges have a declared attribute "label"
        self._key = ""
        self._graphs, self._directed = 0, False
        self.arcs = 0  # directed edges
        self.changing: set[str] = set()  # attributes to which a dynamic GEXF gives several values
        self._values: dict[str, str] = {}  # of the current node or edge, by key
        self._text: list[str] = []
        self.parser.CharacterDataHandler = self._text.append

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, line, row = tag.rpartition(":")[2], self.parser.CurrentLineNumber, -1
        check_depth(self.name, line, len(self._open) + 1)
        if self._open and self._open[-1][0] == "NodeLabel":  # yEd puts its settings after the text
            self._set_drawn("".join(self._text))
        self._text.clear()
        if not self.root:
            self.root = tag
            if tag not in _FORMATS:
                self._refuse(f"The XML starts with <{tag}>, so it is neither GraphML nor GEXF.")
        elif records := self.records.get(tag):
            row = records.add(line, *map(attributes.get, records.keys))
            self._own_attributes(records, row, tag, attributes)
        elif tag == "data":
            self._key = attributes.get("key", "")
        elif tag == "attvalue":
            self._key = attributes.get("for") or attributes.get("id", "")
            value = attributes.get("value", "")
            if self._values.setdefault(self._key, value) != value:
                self.changing.add(repr(self._titles.get((self._owner()[0], self._key), self._key)))
            self._set(value)
        elif tag == "graph" and len(self._open) == 1:
            self._graphs += 1
            self._directed = attributes.get("edgedefault", attributes.get("defaultedgetype")) == "directed"
            if self._graphs > 1:
                self._refuse("A second graph starts here. Save one graph a file.")
        elif tag == "hyperedge":
            self._refuse("A hyperedge joins more than two nodes. Save it as edges.")
        else:
            self._declare(tag, attributes)
        self._open.append((tag, row))

    def _own_attributes(self, records: Records, row: int, tag: str, attributes: dict[str, str]) -> None:
        self._values = {}
        if tag == "edge":
            way = attributes.get("directed", attributes.get("type", "").lower())
            self.arcs += way in ("true", "1", "directed") if way else self._directed
        if "weight" in attributes:
            records.set(row, "weight", attributes["weight"])
            records.defaults.setdefault("weight", "1")  # GEXF leaves out a weight of 1
        if self.root == "gexf" and "kind" in attributes:
            records.set(row, "type", attributes["kind"])
        if self.root == "gexf" and "label" in attributes:
            records.set(row, self._drawn(tag), attributes["label"])

    def _drawn(self, kind: str) -> str:
        """The attribute for the title in a drawing. It gives way to one that the user declared."""
        return "drawn label" if kind in self._labelled else "label"

    def _set_drawn(self, text: str) -> None:
        if text.strip() and self._values.setdefault("", text) == text:  # of several, the first
            self._set(text, self._drawn("node"))

    def _declare(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("key", "attributes"):
            scope = attributes.get("for") or attributes.get("class", "all")
            self._scope = tuple(kind for kind in self.records if scope in (kind, "all"))
        if tag in ("key", "attribute"):
            self._key = attributes.get("id", "")
            title = attributes.get("attr.name") or attributes.get("title") or self._key
            if self.root == "gexf" and self._scope == ("edge",) and self._key == "weight":
                title = "weight"  # it overrides the static one
                self.records["edge"].defaults.setdefault(title, "1")
            self._labelled.update(self._scope * (title.lower() == "label"))
            self._titles |= {(kind, self._key): title for kind in self._scope}

    def _end(self, _: str) -> None:
        tag, text = self._open.pop()[0], "".join(self._text).strip()
        self._text.clear()
        if tag == "data":
            self._set(text)
        elif tag == "NodeLabel":
            self._set_drawn(text)
        elif tag == "default":
            for kind in self._scope:
                self.records[kind].defaults[self._titles.get((kind, self._key), self._key)] = text

    def _owner(self) -> tuple[str, int]:
        """The innermost node or edge and its row, or else a graph or a port within that, and -1."""
        return next((open for open in reversed(self._open) if open[1] >= 0 or open[0] in ("graph", "port")), ("", -1))

    def _set(self, value: str, name: str | None = None) -> None:
        tag, row = self._owner()
        if row >= 0:
            self.records[tag].set(row, name or self._titles.get((tag, self._key), self._key), value)

    def _refuse(self, cause: str) -> None:
        raise InputError(f"{self.name}, line {self.parser.CurrentLineNumber:,}: {cause}")
