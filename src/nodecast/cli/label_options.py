"""How a command reads its labels."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

import nodecast as nc
from nodecast.cli import summary
from nodecast.cli.options import Encoding, Id, Verbatim, switch, text
from nodecast.core.errors import InputError
from nodecast.core.progress import progress

if TYPE_CHECKING:
    from nodecast.io.formats import Dialect

LabelsPath = Annotated[
    str | None,
    Argument(metavar="LABELS", help="A table of nodes and their labels. Leave it out to use --label of GRAPH."),
]


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """How to read labels, for a command that names the file in its own way."""

    node: Annotated[str | None, text("COLUMN", "The labelled nodes' ids.", "--node")] = None
    label: Annotated[str | None, text("COLUMN", "The labels: a column, or a node attribute of GRAPH.", "--label")] = (
        None
    )
    unlabelled: Annotated[
        list[str] | None,
        text(
            "TEXT",
            "What means no label, in place of unknown, ?, N/A, ...; '' for nothing. May be repeated.",
            "--unlabelled",
            "--unlabeled",
        ),
    ] = None
    as_classes: Annotated[
        bool, switch("--as-classes", "Each different label is a class, however many or alike they are.")
    ] = False
    first_node: Annotated[
        int | None, text("N", "The labels have no ids: the first line is node N, usually 0 or 1.", "--first-node")
    ] = None
    aliases: Annotated[str | None, text("FILE", "A table of the graph's ids and the labels' ids.", "--aliases")] = None
    id: Id = None
    labels_header: Annotated[
        bool | None, switch("--labels-header/--no-labels-header", "Whether the labels have a header.")
    ] = None
    labels_format: Annotated[
        str | None, text("NAME", "Their format, if the name does not tell: groups, gmt, sets, ...", "--labels-format")
    ] = None
    labels_delimiter: Annotated[str | None, text("CHAR", "What separates their cells.", "--labels-delimiter")] = None
    labels_sheet: Annotated[str | None, text("NAME", "Their sheet, or MATLAB variable.", "--labels-sheet")] = None
    labels_encoding: Annotated[str | None, text("NAME", "Their encoding, if it differs.", "--labels-encoding")] = None
    encoding: Encoding = None
    verbatim: Verbatim = False

    @property
    def dialect(self) -> "Dialect":
        from nodecast.io.formats import Dialect

        encoding = self.labels_encoding or self.encoding
        return Dialect(self.labels_delimiter, encoding, self.labels_sheet, self.verbatim, self.labels_format)

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords that `read_labels` and `read_sets` share."""
        names = "aliases", "id", "unlabelled", "as_classes", "first_node"
        return {name: getattr(self, name) for name in names} | {"header": self.labels_header, **vars(self.dialect)}

    def read(self, path: str, graph: "nc.Graph | None", numeric: bool = False, content: Any = None) -> "nc.Labels":
        """Read the labels, and describe them in the summary. `content` is as for a graph."""
        with progress(f"Reading {path}"):
            location = path if content is None else content
            labels = nc.read_labels(location, self.node, self.label, graph=graph, numeric=numeric, **self.arguments)
        summary.describe_labels(path, labels, graph, numeric)
        return labels


def check_classes(name: str, labels: "nc.Labels") -> None:
    notes = [note for note in labels.info.get("notes", []) if "taken as unlabelled" in note]
    blanked = f" ({'; '.join(notes)}; --unlabelled '' keeps every spelling)" if notes else ""
    if not len(labels):
        raise InputError(f"{name} labels no node{blanked}. Give at least two nodes a class each.")
    if len(labels.classes) == 1:
        raise InputError(
            f"{name} has one class, {labels.classes[0]!r}, so every prediction would be that{blanked}. Label nodes "
            "of another class too, or use nodecast rank to find more members of one set."
        )
