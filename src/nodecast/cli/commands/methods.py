import dataclasses
import inspect
import textwrap
from typing import get_args

from nodecast.methods import DEFAULT, NAMES, method_class


def command() -> None:
    """List the methods and their options."""
    from nodecast.base.options import option_types, spell

    for name in sorted(NAMES, key=lambda name: name != DEFAULT):
        kind = method_class(name)
        lines = textwrap.wrap(" ".join((inspect.getdoc(kind) or "").split("\n\n")[0].split()), 100)
        defaults = dataclasses.asdict(kind())
        for option, wanted in option_types(kind).items():
            values = "|".join(get_args(wanted)) or {bool: "true|false", int: "N", float: "X"}[wanted]
            lines.append(
                f"{option}={values}" + f" (default {spell(defaults[option])})" * (defaults[option] is not None)
            )
        lines += [f"Example: --method {name}:{variant}" for variant in kind.variants[:1]]
        print("\n    ".join([name + " (the default)" * (name == DEFAULT), *lines]))
