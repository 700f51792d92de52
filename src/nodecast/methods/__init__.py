"""The methods as classes: ``methods.WTA(trees=7)`` is the same as the text ``"wta:trees=7"``.

Each module here holds one method and is named after it, so ``longest_path.py`` holds ``LongestPath``, named
``longest-path``. Other packages register theirs under the entry point ``nodecast.methods``.
"""

from __future__ import annotations

import contextlib
import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

from nodecast.core.errors import InputError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from nodecast.base.method import Method

DEFAULT = "auto"
NAMES = tuple(sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)))
ENTRY_POINT = "nodecast.methods"


def registered() -> dict[str, list[EntryPoint]]:
    """The methods of other installed packages, by name. None replaces a built-in one."""
    from importlib.metadata import entry_points  # slow, so only a name that is not built in pays for it

    found: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=ENTRY_POINT):
        found.setdefault(_normalised(entry.name), []).append(entry)
    return {name: found[name] for name in sorted(found) if name not in NAMES}


def method_class(name: str) -> type[Method]:
    if name in NAMES:
        module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
        return next(kind for kind in vars(module).values() if isinstance(kind, type) and vars(kind).get("name") == name)
    others = registered()
    if name not in others:
        raise InputError(f"There is no method {name!r}. The methods are {', '.join([*NAMES, *others])}.")
    return _load(name, others[name])


def resolve(method: str | Method) -> Method:
    """A method, from itself or from text such as `"wta:trees=7,tree=uniform"`."""
    from nodecast.base.method import Method
    from nodecast.base.options import parse_options

    if isinstance(method, Method):
        return method
    if isinstance(method, type) and issubclass(method, Method):
        raise InputError(f"The method must be an instance, {method.__name__}(), not the class itself.")
    if not isinstance(method, str):
        raise InputError(f"The method must be text such as 'wta:trees=7', or methods.WTA(trees=7), not {method!r}.")
    name, _, options = method.partition(":")
    kind = method_class(_normalised(name))
    return kind(**parse_options(kind, options))


def as_text(method: Method) -> str:
    """The text from which `resolve` makes this very method in another process, or a refusal if there is none.

    Defaults are spelled out too, so that the method stays the same if a release changes them.
    """
    from nodecast.base.options import spell_options

    kind, options = type(method), spell_options(method, defaults=True)
    for name in (method.name,) if kind.__module__.startswith(f"{__name__}.") else registered():
        with contextlib.suppress(InputError):
            if method_class(name) is kind:
                break
    else:
        raise InputError(
            f"The method {method} cannot be saved, since no name leads to its class. Install it in a package with the "
            f'entry point {method.name} = "{kind.__module__}:{kind.__qualname__}" in the group {ENTRY_POINT}.'
        )
    text = f"{name}:{options}" if options else name
    with contextlib.suppress(ValueError):
        if vars(resolve(text)) == vars(method):
            return text
    raise InputError(f"The method {method} cannot be saved, since its options cannot be written as text.")


def _normalised(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def _load(name: str, entries: list[EntryPoint]) -> type[Method]:
    from nodecast.base.method import Method

    targets = sorted({entry.value for entry in entries})
    if len(targets) > 1:
        raise InputError(f"Several packages register the method {name}: {', '.join(targets)}. Uninstall all but one.")
    try:
        kind = entries[0].load()
    except Exception as error:  # another package's import may raise anything
        raise InputError(f"The method {name} could not be loaded from {targets[0]}: {error!r}.") from error
    if not (isinstance(kind, type) and issubclass(kind, Method)):
        raise InputError(f"The entry point of the method {name}, {targets[0]}, is not a subclass of nodecast.Method.")
    return kind


def __getattr__(attribute: str) -> Any:
    if attribute == "__all__":
        return [method_class(name).__name__ for name in NAMES]
    for name in NAMES:
        if attribute[:1].isupper() and attribute.lower() == name.replace("-", ""):
            return method_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")


def __dir__() -> list[str]:
    return [*globals(), *__getattr__("__all__")]
