"""HTML in which everything is escaped, unless it is markup already."""

from base64 import b64encode
from html import escape
from typing import Any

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
