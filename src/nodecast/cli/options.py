"""How options are declared. A command takes a whole group by naming its class as a parameter's type."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from nodecast.core.errors import InputError
from nodecast.methods import DEFAULT, NAMES, resolve

if TYPE_CHECKING:
    from nodecast.base.method import Method


def text(metavar: str, help: str, *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=help, show_default=False)


def switch(flags: str, help: str) -> Any:
    return Option(flags, help=help, show_default=False)


Seed = Annotated[int, Option("--seed", metavar="N", help="The same seed gives the same output.")]
Verbatim = Annotated[bool, switch("--verbatim", "Do not guard CSV cells such as =1+1 with an apostrophe.")]
Scores = Annotated[bool, switch("--scores", "Add a column with each class's probability.")]
Numeric = Annotated[bool, switch("--numeric", "The labels are measurements: report RMSE and R2.")]
AllNodes = Annotated[bool, switch("--all-nodes", "With --bipartite, write rows for both kinds of node.")]
Id = Annotated[str | None, text("NAME", "The attribute of a graph file, or column of features, with the ids.", "--id")]
Encoding = Annotated[str | None, text("NAME", "The encoding of text files, if not UTF-8: cp1252, ...", "--encoding")]


def given(options: dict[str, Any]) -> list[str]:
    return [option for option, value in options.items() if value is not None and value is not False]


def refuse_given(options: dict[str, Any], flag: str, flagged: bool) -> None:
    """Refuse any of `options` that was given, since it does not go with `flag`, or else needs it."""
    for option in given(options):
        raise InputError(f"{option} {'does not go with' if flagged else 'needs'} {flag}.")


def check_pipes(*paths: str | None) -> None:
    if paths.count("-") > 1:
        raise InputError("Only one file can be standard input (-).")


@dataclass(frozen=True, kw_only=True)
class MethodChoice:
    method: Annotated[
        str,
        Option(
            "--method",
            "-m",
            metavar="SPEC",
            help=f"One of {', '.join(NAMES)}, with any options: wta:trees=7. 'nodecast methods' lists them.",
        ),
    ] = DEFAULT
    seed: Seed = 0

    def resolve(self) -> "Method":
        """Call it before reading, so that a mistyped method is refused at once."""
        return resolve(self.method)
