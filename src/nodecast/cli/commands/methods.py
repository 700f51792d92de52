import contextlib
import dataclasses
import inspect
import textwrap
from collections.abc import Iterator
from typing import get_args

from nodecast.core.errors import InputError
from nodecast.methods import DEFAULT, NAMES, method_class, registered


def command() -> None:
    """List the methods and their options."""
    for name in [*sorted(NAMES, key=lambda name: name != DEFAULT), *registered()]:
        print("\n    ".join([name + " (the default)" * (name == DEFAULT), *_description(name)]))


def _description(name: str) -> Iterator[str]:
    from nodecast.base.options import option_types, spell

    try:
        kind = method_class(name)
    except InputError as error:  # one broken package must not hide the other methods
        yield str(error)
        return
    yield from textwrap.wrap(" ".join(inspect.cleandoc(kind.__doc__ or "").split("\n\n")[0].split()), 100)
    defaults = {field.name: field.default for field in dataclasses.fields(kind)}
    with contextlib.suppress(TypeError):  # an option has no default
        defaults = vars(kind())  # some are set from others, such as the number of trees
    for option, wanted in option_types(kind).items():
        values = "|".join(get_args(wanted)) or {bool: "true|false", int: "N", float: "X", str: "TEXT"}[wanted]
        has_default = defaults[option] not in (None, dataclasses.MISSING)
        yield f"{option}={values}" + f" (default {spell(defaults[option])})" * has_default
    for variant in kind.variants[:1]:
        yield f"Example: --method {name}:{variant}"
