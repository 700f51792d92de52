"""Every public name has a NumPy-style docstring with its parameters, its result and an example that runs."""

import ast
import dataclasses
import doctest
import inspect
import re
import textwrap
from functools import cached_property

import pytest

import nodecast as nc
from nodecast import cluster

# Users get these from a function or a class method, and never call the class.
NOT_CONSTRUCTED = {"Graph", "Labels", "Learner", "Result", "Revealed", "Store"}
WITH_EXAMPLES_OF_METHODS = {"Graph", "Learner", "Result", "Store"}
SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)


def public(module, prefix=""):
    own = (name for name in dir(module) if getattr(getattr(module, name), "__module__", "") == module.__name__)
    for name in getattr(module, "__all__", None) or own:
        if name.startswith("_"):
            continue
        item = getattr(module, name)
        yield prefix + name, item
        if inspect.ismodule(item):
            yield from public(item, f"{name}.")
        elif name in WITH_EXAMPLES_OF_METHODS:
            for member, value in inspect.getmembers(item):
                if not member.startswith("_") and (
                    inspect.isroutine(value) or isinstance(value, property | cached_property)
                ):
                    yield f"{name}.{member}", value


PUBLIC = dict([*public(nc), *public(cluster, "cluster.")])


def sections(item):
    summary, *parts = SECTION.split(inspect.cleandoc(item.__doc__ or ""))
    return {"Summary": summary.strip(), **dict(zip(parts[::2], parts[1::2], strict=True))}


def described(section):
    """The names of the entries `name : type` or `a, b : type` that have a description below them."""
    heads = re.findall(r"^(\S.*?)(?: : .*)?\n +\S", section, re.MULTILINE)
    return {name.strip(" *\\") for head in heads for name in head.split(",")}


def annotations(function):
    """As written, since an alias such as `Array` has `Any` inside."""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    hints = [part.annotation for part in ast.walk(node.args) if isinstance(part, ast.arg)]
    return [ast.unparse(hint) for hint in [*hints, node.returns] if hint]


def faults(name, item):
    found, function = sections(item), None
    if not found["Summary"]:
        yield "no summary"
    if isinstance(item, property | cached_property):
        function = item.fget if isinstance(item, property) else item.func
    elif not inspect.ismodule(item) and not re.search("(import|from) nodecast", found.get("Examples", "")):
        yield "no example that imports nodecast"
    if inspect.isroutine(item) and not function:
        function, signature = item, inspect.signature(item)
        wanted, given = set(signature.parameters) - {"self"}, described(found.get("Parameters", ""))
        if wanted != given:
            yield f"Parameters lack or invent {sorted(wanted ^ given)}"
        if signature.return_annotation not in (None, "None") and not {"Returns", "Yields"} & set(found):
            yield "no Returns"
    elif inspect.isclass(item) and not issubclass(item, Exception) and name not in NOT_CONSTRUCTED:
        wanted = {part for part in inspect.signature(item).parameters if not part.startswith("_")}
        if lacking := wanted - described(found.get("Parameters", "") + found.get("Attributes", "")):
            yield f"Parameters and Attributes lack {sorted(lacking)}"
        function = None if dataclasses.is_dataclass(item) else vars(item).get("__init__")
    if function and any(re.search(r"\bAny\b", hint) for hint in annotations(function)):
        yield "Any in the signature"


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_is_complete(name):
    assert list(faults(name, PUBLIC[name])) == []


@pytest.mark.parametrize("name", [name for name, item in PUBLIC.items() if ">>>" in (item.__doc__ or "")])
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(example).failed


def test_each_kind_of_gap_is_noticed():
    def careless(graph: "Any", seed: int = 0) -> int:  # noqa: F821
        """
        Parameters
        ----------
        graph : Graph
            The graph.
        seed : int
        """

    assert list(faults("careless", careless)) == [
        "no summary",
        "no example that imports nodecast",
        "Parameters lack or invent ['seed']",
        "no Returns",
        "Any in the signature",
    ]
