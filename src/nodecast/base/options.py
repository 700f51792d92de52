"""A method's options as text (`trees=7,tree=uniform`), parsed and checked by their annotations."""

import dataclasses
import math
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np

from nodecast.core.errors import InputError

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WANTED = {int: "a whole number", float: "a number", bool: "true or false"}


@cache
def option_types(method: Any) -> dict[str, Any]:
    """Each option's type, without its `| None`: int, float, bool or a Literal of texts."""
    hints = get_type_hints(method)
    optional = {name: get_args(hint)[0] for name, hint in hints.items() if type(None) in get_args(hint)}
    return {field.name: optional.get(field.name, hints[field.name]) for field in dataclasses.fields(method)}


def parse_options(method: Any, text: str) -> dict[str, Any]:
    types, options = option_types(method), {}
    for part in filter(str.strip, text.split(",")):
        name, _, value = (piece.strip() for piece in part.partition("="))
        name = name.replace("-", "_")
        if name not in types:
            known = f"Its options are {', '.join(types)}." if types else "It takes none."
            raise InputError(f"The method {method.name} has no option {name!r}. {known}")
        if name in options:
            raise InputError(f"The option {name} of {method.name} is given twice.")
        options[name] = _parse(value, types[name])
    return options


def check_options(method: Any) -> None:
    """Refuse an option of the wrong type, and store the others as plain Python values."""
    types = option_types(method.__class__)
    for field in dataclasses.fields(method):
        value, kind = getattr(method, field.name), types[field.name]
        if value is None and field.default is None:
            continue
        if not _is(value, kind):
            wanted = _WANTED.get(kind) or f"one of {', '.join(get_args(kind))}"
            raise InputError(f"The option {field.name} of {method.name} must be {wanted}, not {value!r}.")
        object.__setattr__(method, field.name, kind(value) if kind in _WANTED else value)


def spell_options(method: Any) -> str:
    """The options that differ from their defaults."""
    values = ((field, getattr(method, field.name)) for field in dataclasses.fields(method))
    return ",".join(f"{field.name}={spell(value)}" for field, value in values if value != field.default)


def spell(value: Any) -> str:
    return str(value).lower().removesuffix(".0")


def _parse(text: str, kind: Any) -> Any:
    """The value that `text` spells, or the text itself for `check_options` to judge."""
    try:
        return _TRUTH[text] if kind is bool else kind(text) if kind in _WANTED else text
    except (KeyError, ValueError):
        return text


def _is(value: Any, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return isinstance(value, str) and value in get_args(kind)
    if isinstance(value, bool | np.bool_):
        return kind is bool
    if kind is int:
        return isinstance(value, Integral)
    return kind is float and isinstance(value, Real) and not math.isnan(value)
