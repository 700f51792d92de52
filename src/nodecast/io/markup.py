"""GraphML and GEXF, in one pass of Expat.

NetworkX's readers leave out nested graphs and the attributes' defaults without a word, and cannot name a line.
"""

from xml.parsers import expat

from nodecast.core.errors import InputError
from nodecast.io.graph_tables import Network, Records, check_depth

_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}


def parse_markup(name: str, data: bytes, encoding: str | None = None) -> Network:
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
    return Network(_FORMATS[reader.root], reader.records["node"].table(), reader.records["edge"].table())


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
        self._key = ""
        self._graphs = 0
        self._text: list[str] = []
        self.parser.CharacterDataHandler = self._text.append

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, line, row = tag.rpartition(":")[2], self.parser.CurrentLineNumber, -1
        check_depth(self.name, line, len(self._open) + 1)
        self._text.clear()
        if not self.root:
            self.root = tag
            if tag not in _FORMATS:
                self._refuse(f"The XML starts with <{tag}>, so it is neither GraphML nor GEXF.")
        elif records := self.records.get(tag):
            row = records.add(line, *map(attributes.get, records.keys))
            for name in ("label", "weight") if self.root == "gexf" else ("weight",):
                if name in attributes:
                    records.set(row, name, attributes[name])
                    if name == "weight":
                        records.defaults.setdefault(name, "1")  # GEXF leaves out a weight of 1
        elif tag == "data":
            self._key = attributes.get("key", "")
        elif tag == "attvalue":
            self._key = attributes.get("for") or attributes.get("id", "")
            self._set(attributes.get("value", ""))
        elif tag == "graph" and len(self._open) == 1:
            self._graphs += 1
            if self._graphs > 1:
                self._refuse("A second graph starts here. Save one graph a file.")
        elif tag == "hyperedge":
            self._refuse("A hyperedge joins more than two nodes. Save it as edges.")
        else:
            self._declare(tag, attributes)
        self._open.append((tag, row))

    def _declare(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("key", "attributes"):
            scope = attributes.get("for") or attributes.get("class", "all")
            self._scope = tuple(kind for kind in self.records if scope in (kind, "all"))
        if tag in ("key", "attribute"):
            self._key = attributes.get("id", "")
            title = attributes.get("attr.name") or attributes.get("title") or self._key
            self._titles |= {(kind, self._key): title for kind in self._scope}

    def _end(self, _: str) -> None:
        tag, text = self._open.pop()[0], "".join(self._text).strip()
        self._text.clear()
        if tag == "data":
            self._set(text)
        elif tag == "NodeLabel" and text:  # yEd's
            self._set(text, "label")
        elif tag == "default":
            for kind in self._scope:
                self.records[kind].defaults[self._titles.get((kind, self._key), self._key)] = text

    def _set(self, value: str, name: str | None = None) -> None:
        """Give the innermost node or edge an attribute, unless it belongs to a graph within that."""
        for tag, row in reversed(self._open):
            if row >= 0:
                self.records[tag].set(row, name or self._titles.get((tag, self._key), self._key), value)
            if row >= 0 or tag == "graph":
                return

    def _refuse(self, cause: str) -> None:
        raise InputError(f"{self.name}, line {self.parser.CurrentLineNumber:,}: {cause}")
