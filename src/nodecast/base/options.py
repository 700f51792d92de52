"""A method's options as text (`trees=7,tree=uniform`), parsed and checked by their annotations."""

import dataclasses
import math
from collections.abc import Callable
from functools import cache
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from nodecast.core.errors import InputError

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WANTED = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


def option_types(method: Any) -> dict[str, Any]:
    """The options that text can give, each with its type: int, float, bool, str or a Literal of texts."""
    first = {name: next(filter(_has_text, kinds), None) for name, kinds in _alternatives(method).items()}
    return {name: kind for name, kind in first.items() if kind}


def parse_options(method: Any, text: str) -> dict[str, Any]:
    types, options = option_types(method), {}
    for part in filter(str.strip, text.split(",")):
        typed, _, value = (piece.strip() for piece in part.partition("="))
        name = next((name for name in types if name.lower() == typed.lower().replace("-", "_")), None)
        if name is None:
            known = f"Its options are {', '.join(types)}." if types else "It takes none."
            raise InputError(f"The method {method.name} has no option {typed!r}. {known}")
        if name in options:
            raise InputError(f"The option {name} of {method.name} is given twice.")
        options[name] = _parse(value, types[name])
    for field in dataclasses.fields(method):
        if field.init and field.name not in options and field.default is field.default_factory is dataclasses.MISSING:
            raise InputError(f"The method {method.name} needs its option {field.name}: {method.name}:{field.name}=...")
    return options


def check_options(method: Any) -> None:
    """Refuse an option of the wrong type, and store the others as plain Python values."""
    for name, kinds in _alternatives(method.__class__).items():
        value = getattr(method, name)
        kind = next((kind for kind in kinds if _is(value, kind)), None)
        if kind is None:
            wanted = ", or ".join(_wanted(kind) for kind in kinds if kind is not type(None))
            raise InputError(f"The option {name} of {method.name} must be {wanted}, not {value!r}.")
        if kind in _WANTED:
            object.__setattr__(method, name, kind(value))


def spell_options(method: Any, defaults: bool = False) -> str:
    """The options that differ from their defaults, and with `defaults` also the others that text can give."""
    always = [name for name in option_types(method.__class__) if defaults and getattr(method, name) is not None]
    values = ((field, spell(getattr(method, field.name))) for field in dataclasses.fields(method) if field.init)
    return ",".join(
        f"{field.name}={text}" for field, text in values if field.name in always or text != spell(field.default)
    )


def spell(value: Any) -> str:
    """The text that `parse_options` reads as `value`. What text cannot give is named in angle brackets."""
    if value is None or isinstance(value, Real):
        return str(value).lower().removesuffix(".0")
    return value if isinstance(value, str) else f"<{getattr(value, '__name__', type(value).__name__)}>"


@cache
def _alternatives(method: Any) -> dict[str, tuple[Any, ...]]:
    """The types that each option's annotation allows."""
    hints = get_type_hints(method)
    hints = {field.name: hints[field.name] for field in dataclasses.fields(method) if field.init}
    return {name: get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,) for name, hint in hints.items()}


def _has_text(kind: Any) -> bool:
    return kind in _WANTED or (get_origin(kind) is Literal and all(isinstance(one, str) for one in get_args(kind)))


def _wanted(kind: Any) -> str:
    return _WANTED.get(kind) or (f"one of {', '.join(get_args(kind))}" if _has_text(kind) else "a function")


def _parse(text: str, kind: Any) -> Any:
    """The value that `text` spells, or the text itself for `check_options` to judge."""
    if get_origin(kind) is Literal:
        return next((choice for choice in get_args(kind) if choice.lower() == text.lower()), text)
    try:
        return _TRUTH[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        return text


def _is(value: Any, kind: Any) -> bool:
    """Whether `value` is of this type. Types that are not known here are left to the method."""
    if kind is type(None):
        return value is None
    if (get_origin(kind) or kind) is Callable:
        return callable(value)
    if not _has_text(kind):
        return True
    if kind is str or get_origin(kind) is Literal:
        return isinstance(value, str) and (kind is str or value in get_args(kind))
    if isinstance(value, bool | np.bool_):
        return kind is bool
    if kind is int:
        return isinstance(value, Integral)
    return kind is float and isinstance(value, Real) and not math.isnan(value)
