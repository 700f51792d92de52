"""What all pictures share: the style, the colours, text that stays text, and saving."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nodecast.core.errors import InputError
from nodecast.core.extras import require
from nodecast.io.atomic import check_writable, writing

FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "webp")
COLOURS = 40
GREY = "#8a8a8a"

_STYLE = {
    "text.parse_math": False,  # a label such as $x$ is text
    "text.usetex": False,
    "font.family": "sans-serif",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "grid.color": "#e6e6e6",
    "svg.fonttype": "none",
    "svg.hashsalt": "nodecast",  # the same picture is the same bytes
}
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_FIRST_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a3fb0", "#6b4a2b", "#b5b800")


def matplotlib(purpose: str = "Plotting") -> Any:
    return require("matplotlib", "plot", purpose)


@contextmanager
def new_figure(width: float, height: float, interactive: bool = False) -> Iterator[Any]:
    """A figure of this size in inches, to draw on within the block. Only an `interactive` one is known to pyplot."""
    with matplotlib().rc_context(_STYLE):
        if interactive:
            from matplotlib.pyplot import figure as make
        else:
            from matplotlib.figure import Figure as make  # type: ignore[assignment]
        yield make(figsize=(width, height), layout="constrained")


def palette(count: int) -> list[Any]:
    """The first six are Okabe and Ito's, which suit colour-blind readers. After `COLOURS` they repeat."""
    maps = matplotlib().colormaps
    darker, lighter = maps["tab20b"].colors, maps["tab20"].colors[1::2]
    colours = [*_FIRST_COLOURS, "#e0112b", *darker[::2], *lighter[:7], "#000000", *lighter[8:], *darker[1::2]]
    return [colours[number % COLOURS] for number in range(count)]


def shown(name: Any, longest: int = 28) -> str:
    """A name on one line, without control characters, and cut in the middle if it is long."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= longest else f"{text[: longest - 9]}…{text[-8:]}"


def check_picture(path: str | os.PathLike[str]) -> str:
    """The format that `path` asks for. Refuses, before any long work, a picture that cannot be made."""
    matplotlib()
    if (format := Path(path).suffix[1:].lower()) not in FORMATS:
        raise InputError(
            f"Cannot tell the picture's format from {os.fspath(path)!r}. End it in .{', .'.join(FORMATS)}."
        )
    check_writable(path)
    return format


def encode(figure: Any, format: str, dpi: int = 130) -> bytes:
    with matplotlib().rc_context(_STYLE), io.BytesIO() as stream:
        figure.savefig(stream, format=format, dpi=dpi, metadata=_UNDATED.get(format))
        return stream.getvalue()


def save(figure: Any, path: str | os.PathLike[str]) -> None:
    picture = encode(figure, check_picture(path))
    with writing(path) as stream:
        stream.write(picture)
