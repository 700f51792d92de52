"""The summary that a notebook shows of an object."""

from collections.abc import Sequence
from html import escape

_ROWS, _CHARACTERS = 10, 400


def summary_html(
    title: str, notes: Sequence[str], header: Sequence[str] = (), rows: Sequence[Sequence[object]] = ()
) -> str:
    """A title, the first rows of a table, and notes. A row has a name and then counts. All text is escaped."""
    lines = [[f"<th>{_text(cell)}</th>" for cell in header]]
    lines += [[f"<td>{_text(name)}</td>", *(f"<td>{n:,}</td>" for n in counts)] for name, *counts in rows[:_ROWS]]
    table = "".join(f"<tr>{''.join(line)}</tr>" for line in lines)
    more = [f"and {len(rows) - _ROWS:,} more"] * (len(rows) > _ROWS)
    paragraphs = "".join(f"<p>{_text(note)}</p>" for note in (*more, *notes))
    table = f"<table>{table}</table>" if rows else ""
    # The classes keep MathJax from reading dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><strong>{_text(title)}</strong>{table}{paragraphs}</div>'


def _text(value: object) -> str:
    text = str(value)
    return escape(text[:_CHARACTERS] + "…" * (len(text) > _CHARACTERS))
