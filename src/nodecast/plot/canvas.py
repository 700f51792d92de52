"""What all pictures share: the style, the colours, text that stays text, and saving."""

import io
import logging
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nodecast.core.errors import InputError
from nodecast.core.extras import require
from nodecast.io.atomic import check_writable, writing
from nodecast.plot.fonts import choose_fonts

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
        figure = make(figsize=(width, height), layout="constrained")
        yield figure
        if interactive:
            choose_fonts(figure)


def palette(count: int) -> list[Any]:
    """The first six are Okabe and Ito's, which suit colour-blind readers. After `COLOURS` they repeat."""
    maps = matplotlib().colormaps
    darker, lighter = maps["tab20b"].colors, maps["tab20"].colors[1::2]
    colours = [*_FIRST_COLOURS, "#e0112b", *darker[::2], *lighter[:7], "#000000", *lighter[8:], *darker[1::2]]
    return [colours[number % COLOURS] for number in range(count)]


def shortened(names: Sequence[Any], longest: int = 28) -> list[str]:
    """Each name on one line, without control characters. Long ones are cut, but keep the part that tells them apart."""
    texts = ["".join(letter if letter.isprintable() else " " for letter in str(name)) for name in names]
    short = [text if len(text) <= longest else f"{text[: longest - 9]}…{text[-8:]}" for text in texts]
    for cut in {cut for cut, count in Counter(short).items() if count > 1}:
        alike = [at for at, other in enumerate(short) if other == cut]
        start = max(len(os.path.commonprefix([texts[at] for at in alike])) - 4, 0)  # noqa: RUF071
        for at in alike if len(texts[alike[0]]) > longest else ():
            rest = texts[at][start:]
            short[at] = f"{texts[at][:8]}…{rest[: longest - 10]}" + "…" * (len(rest) > longest - 10)
    counts = Counter(short)
    return [f"{cut} #{at + 1}" if counts[cut] > 1 else cut for at, cut in enumerate(short)]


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
    with matplotlib().rc_context(_STYLE), warnings.catch_warnings(), io.BytesIO() as stream:
        if (lacking := choose_fonts(figure)) and format != "svg":
            logging.getLogger("nodecast").warning(
                "No installed font has letters such as %s, which the picture shows as boxes. Install a font for that "
                "script, or save as .svg.",
                lacking[:3],
            )
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")  # one a letter
        figure.savefig(stream, format=format, dpi=dpi, metadata=_UNDATED.get(format))
        return stream.getvalue()


def save(figure: Any, path: str | os.PathLike[str]) -> None:
    picture = encode(figure, check_picture(path))
    with writing(path) as stream:
        stream.write(picture)
