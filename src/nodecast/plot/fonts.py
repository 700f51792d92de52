"""Fonts for scripts that Matplotlib's default lacks. It falls back only on the families that it is given."""

from functools import cache
from typing import Any


def choose_fonts(figure: Any) -> str:
    """Give the figure's texts installed fonts that have their letters. Returns the letters that none has."""
    from matplotlib.font_manager import findfont, fontManager
    from matplotlib.text import Text

    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    if not texts:
        return ""
    lacking = {letter for text in texts for letter in text.get_text() if not letter.isspace()}
    lacking -= _letters(findfont(texts[0].get_fontproperties()))
    regular = [font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400]
    families = ["sans-serif"]
    for font in sorted(regular, key=lambda font: ("Sans" not in font.name, "Mono" in font.name, font.name)):
        # Last Resort has a box for every letter.
        if lacking and not font.name.startswith("Last") and (covered := lacking & _letters(font.fname)):
            families.append(font.name)
            lacking -= covered
    for text in texts:
        text.set_fontfamily(families)
    return "".join(sorted(lacking))


@cache
def _letters(path: str) -> frozenset[str]:
    from matplotlib.font_manager import get_font

    try:
        return frozenset(map(chr, get_font(path).get_charmap()))
    except (OSError, RuntimeError):  # Matplotlib's list of fonts outlives their files
        return frozenset()
