"""Notes say what was read or chosen. A warning is a note that casts doubt on the result."""

_MARK = "Warning: "  # part of the text, so that it outlasts JSON and any list that the note is copied to


def warning(note: str) -> str:
    """`note`, marked so that commands print it even under `--quiet`. Put it in `info["notes"]` like any other."""
    return _MARK + note


def is_warning(note: str) -> bool:
    return note.startswith(_MARK)
