"""The methods, and their registry: `methods.WTA(trees=7)`, or the same as text, `"wta:trees=7"`.

Each module here holds one method and is named after it, so `longest_path.py` holds `LongestPath`, named
`longest-path`. The command line, the docs' table and the contract suite all read this folder.
"""

from __future__ import annotations

import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

from nodecast.core.errors import InputError

if TYPE_CHECKING:
    from nodecast.base.method import Method

DEFAULT = "auto"
NAMES = tuple(sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)))


def method_class(name: str) -> type[Method]:
    if name not in NAMES:
        raise InputError(f"There is no method {name!r}. The methods are {', '.join(NAMES)}.")
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    return next(item for item in vars(module).values() if isinstance(item, type) and vars(item).get("name") == name)


def resolve(method: str | Method) -> Method:
    """A method, from itself or from text such as `"wta:trees=7,tree=uniform"`."""
    from nodecast.base.method import Method
    from nodecast.base.options import parse_options

    if isinstance(method, Method):
        return method
    if not isinstance(method, str):
        raise InputError(f"The method must be text such as 'wta:trees=7', or methods.WTA(trees=7), not {method!r}.")
    name, _, options = method.lower().partition(":")
    kind = method_class(name.strip().replace("_", "-"))
    return kind(**parse_options(kind, options))


def __getattr__(attribute: str) -> Any:
    for name in NAMES:
        if attribute[:1].isupper() and attribute.lower() == name.replace("-", ""):
            return method_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")


def __dir__() -> list[str]:
    return [*globals(), *(method_class(name).__name__ for name in NAMES)]
