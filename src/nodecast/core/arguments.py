"""Arguments that take one value or several."""

from collections.abc import Iterable
from typing import Any


def listed(values: Any) -> tuple[Any, ...]:
    """None, one value or several, as a tuple."""
    if values is None:
        return ()
    return tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else (values,)
