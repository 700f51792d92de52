"""HTML in which everything is escaped, unless it is markup already."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from nodecast.evaluation.display import BEST, TIED, Row, TextTable
from nodecast.plot.canvas import encode


class Html(str):
    """Text that is markup."""


def tag(name: str, /, *children: Any, **attributes: Any) -> Html:
    """An element. `class_` is the attribute class, and an attribute that is None is left out."""
    inside = "".join(child if isinstance(child, Html) else escape(str(child)) for child in children)
    listed = "".join(f' {key.rstrip("_")}="{escape(str(v))}"' for key, v in attributes.items() if v is not None)
    return Html(f"<{name}{listed}>" + ("" if name == "img" else f"{inside}</{name}>"))


def section(title: str, explanation: str, *parts: Html) -> Html:
    return tag("section", tag("h2", title), tag("p", explanation), *parts)


def image(figure: Any, description: str) -> Html:
    return tag("img", src=f"data:image/svg+xml;base64,{b64encode(encode(figure, 'svg')).decode()}", alt=description)


def definitions(entries: Mapping[str, str]) -> Html:
    return tag("dl", *(Html(tag("dt", term) + tag("dd", text)) for term, text in entries.items()))


def bullets(sentences: Iterable[str]) -> Html:
    return tag("ul", *(tag("li", sentence) for sentence in sentences))


def scrolling(*parts: Html, class_: str) -> Html:
    """A table in a box that scrolls under its headings, by keyboard too."""
    return tag("div", tag("table", *parts, class_=class_), class_="scroll", tabindex=0)


def table(text: TextTable) -> Html:
    bodies = []
    for title, rows in text.groups.items():
        heading = tag("th", tag("span", title), colspan=len(text.header), scope="rowgroup")
        bodies.append(tag("tbody", *[tag("tr", heading)] * bool(title), *map(_row, rows)))
    header = tag("tr", *(tag("th", name, scope="col") for name in text.header))
    return scrolling(tag("thead", header), *bodies, class_="results")


def _row(row: Row) -> Html:
    name, *numbers = row.cells
    parted = (number.partition(" ± ") for number in numbers)
    cells = (tag("td", mean, *[tag("small", sign, spread)] * bool(spread)) for mean, sign, spread in parted)
    heading = tag("th", tag("bdi", name), f" {TIED}" * (row.mark == TIED), scope="row")
    return tag("tr", heading, *cells, class_="best" if row.mark == BEST else None)
