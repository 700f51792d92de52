"""The key and the colour of each class on the page. A class keeps both, whichever others come and go."""

import colorsys
from collections.abc import Sequence
from typing import Any, TypedDict

from nodecast.core.errors import InputError
from nodecast.graph.columns import key

KEYS = "1234567890abcdefghijklmopqrtvwyz"  # all but the page's own n, s, u and x
_COLOURS = ["#3b6fd4", "#e5822a", "#2f9e6e", "#d1477a", "#8a5cd0", "#17a2b8", "#b59b0e", "#9c6644"]
_GOLDEN_ANGLE = 0.381966  # of a turn: each new hue falls far from the earlier ones


class Style(TypedDict):
    label: Any
    key: str
    colour: str


def extended(styles: Sequence[Style], classes: Sequence[Any]) -> list[Style]:
    """`styles`, and one for each of `classes` that has none."""
    found = {key(style["label"]): style for style in styles}
    taken = {value for style in styles for value in (style["key"], style["colour"])}
    for label in classes:
        if key(label) not in found:
            free = next((letter for letter in KEYS if letter not in taken), "")
            colour = next((colour for colour in _COLOURS if colour not in taken), None) or _hue(len(found))
            found[key(label)] = Style(label=label, key=free, colour=colour)
            taken |= {free, colour}
    return list(found.values())


def restyled(styles: Sequence[Style], label: Any, shortcut: str | None, colour: str | None) -> list[Style]:
    """A class that had the key gets this one's in exchange."""
    own = next((style for style in styles if key(style["label"]) == key(label)), None)
    if own is None:
        raise InputError(f"There is no class {label!r}.")
    if shortcut is not None and shortcut not in ("", *KEYS):
        raise InputError(f"A class cannot have the key {shortcut!r}. Choose a digit, or a letter but n, s, u and x.")
    new = Style(label=own["label"], key=own["key"] if shortcut is None else shortcut, colour=colour or own["colour"])
    return [
        new if style is own else {**style, "key": own["key"]} if style["key"] == new["key"] != "" else style
        for style in styles
    ]


def _hue(place: int) -> str:
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(place * _GOLDEN_ANGLE % 1, 0.5, 0.55)).hex()
