"""Group a command's options in its help, by job."""

import dataclasses
import inspect
from typing import Any

from typer.core import TyperCommand

_OWN = "Options"
_HEADINGS = {  # by the class that declares the options, in the order shown
    "Actions": "Queues, sets and reasons",
    "Output": "Output",
    "LabelOptions": "Reading labels",
    "GraphOptions": "Reading edges",
    "NodeFeatureFile": "Node features",
    "FeatureOptions": "Joining points into a graph",
    "FileOptions": "How the graph's file is saved",
}


class GroupedCommand(TyperCommand):
    """A command made by `runnable`, whose parameters of a dataclass's type stand for that class's fields."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        headings = _headings(inspect.unwrap(self.callback), _OWN) if self.callback else {}
        sections: dict[str, list[Any]] = {heading: [] for heading in ("Arguments", _OWN, *_HEADINGS.values())}
        for parameter in self.get_params(ctx):
            if (record := parameter.get_help_record(ctx)) is not None:
                is_argument = parameter.param_type_name == "argument"
                sections["Arguments" if is_argument else headings.get(parameter.name or "", _OWN)].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def _headings(group: Any, heading: str) -> dict[str, str]:
    """The heading of each option of a function or a dataclass. One that several declare goes under the first."""
    own = (_HEADINGS[kind.__name__] for kind in getattr(group, "__mro__", ()) if kind.__name__ in _HEADINGS)
    heading, found = next(own, heading), dict[str, str]()
    for name, parameter in inspect.signature(group, eval_str=True).parameters.items():
        nested = dataclasses.is_dataclass(parameter.annotation)
        found = (_headings(parameter.annotation, heading) if nested else {name: heading}) | found
    return found
