from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from nodecast.cli.console import printable, say
from nodecast.cli.inputs import Inputs
from nodecast.cli.options import Seed, switch, text
from nodecast.cli.output import Output, check_side_file
from nodecast.core.errors import InputError
from nodecast.methods import resolve

if TYPE_CHECKING:
    from nodecast.evaluation.results import Comparison

Several = list[str] | None


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What to run. A list is an option given several times, or with commas."""

    method: Annotated[
        Several, text("SPEC,...", "By default auto,harmonic,wta,vote.", "--methods", "--method", "-m")
    ] = None
    shares: Annotated[Several, text("X,...", "Give these shares of the labels: 0.01,10%.", "--shares")] = None
    per_class: Annotated[Several, text("N,...", "Give this many labels of each class.", "--per-class")] = None
    split: Annotated[str | None, text("FILE", "A table that marks nodes as train or test.", "--split")] = None
    orders: Annotated[
        Several, text("NAME,...", "Play online: random, breadth-first, adversarial or all.", "--orders", "--order")
    ] = None
    trials: Annotated[int | None, text("N", "Online, play at most this many labels (default 2000).", "--trials")] = None
    one_vs_rest: Annotated[bool, switch("--one-vs-rest", "Average over each class against the rest.")] = False
    repeats: Annotated[
        Several, text("N|sum|max", "Draws of each setting (default 5), or how to merge repeated edges.", "--repeats")
    ] = None
    seed: Seed = 0

    def arguments(self) -> dict[str, Any]:
        """For `compare`, but for the split."""
        from nodecast.evaluation.settings import ORDERS, order_name

        draws = [_number("--repeats", word, int) for word in _words(self.repeats) if word not in _MERGES]
        orders = _words(self.orders)
        arguments = {
            "methods": [resolve(spec) for spec in _specs(_words(self.method))] or None,
            "shares": [_number("--shares", word, float) for word in _words(self.shares)],
            "per_class": [_number("--per-class", word, int) for word in _words(self.per_class)],
            "orders": ORDERS if "all" in orders else [order_name(order) for order in orders],
            "repeats": draws[-1] if draws else None,
            "trials": self.trials,
        }
        given = {name: value for name, value in arguments.items() if value is not None}
        return given | {"one_vs_rest": self.one_vs_rest, "seed": self.seed}

    @property
    def merge(self) -> str | None:
        """What --repeats means to every other command."""
        return next((word for word in _words(self.repeats) if word in _MERGES), None)


_MERGES = ("sum", "max")


def command(
    output: Output,
    inputs: Inputs,
    plan: Plan,
    report: Annotated[str | None, text("FILE", "Also write an HTML page with charts.", "--report")] = None,
    as_json: Annotated[bool, switch("--json", "The same as --format json.")] = False,
) -> None:
    """Compare methods on your own graph.

    Hides some of the labels, has each method predict them from the rest, and prints errors and times. By default it
    gives 1%, 10%, 50% and 80% of the labels. With -o or --format, the table has all its columns and digits.
    """
    from nodecast.evaluation.comparison import compare
    from nodecast.evaluation.report import check_report, write_report
    from nodecast.io.labels import read_labels

    arguments, paths = plan.arguments(), [*inputs.paths, plan.split]
    as_data = as_json or output.format is not None or output.output == "-"
    output = replace(output, format="json" if as_json else output.format).check(*paths)
    if report is not None:
        check_side_file("--report", report, *paths, output.output)
        check_report(report)
    graph, truth = replace(inputs, graph_options=replace(inputs.graph_options, repeats=plan.merge)).read()
    if plan.split is not None:
        options = inputs.label_options
        arguments["split"] = read_labels(plan.split, graph=graph, aliases=options.aliases, encoding=options.encoding)
    comparison = compare(graph, truth, **arguments, for_report=report is not None)
    for note in comparison.notes:
        say(note)
    if as_data or output.output is not None:
        output.write(comparison.table)
    if not as_data:
        _print_table(comparison)
    if report is not None:
        write_report(comparison, report, None if inputs.graph == "-" else Path(inputs.graph).name)
        say(f"Wrote {report}")


def _words(values: Several) -> list[str]:
    return [word.strip().lower() for value in values or [] for word in value.split(",") if word.strip()]


def _specs(words: list[str]) -> list[str]:
    """Commas part both methods and one method's options."""
    specs: list[str] = []
    for word in words:
        if specs and "=" in word and ":" not in word:
            specs[-1] += f",{word}"
        else:
            specs.append(word)
    return specs


def _number(option: str, word: str, kind: type[int] | type[float]) -> float:
    try:
        return float(word[:-1]) / 100 if kind is float and word.endswith("%") else kind(word)
    except ValueError:
        wanted = "a whole number" if kind is int else "numbers such as 0.05 or 5%"
        raise InputError(f"{option} takes {wanted}, not {word!r}.") from None


def _print_table(comparison: "Comparison") -> None:
    from nodecast.evaluation import display

    rows = [(list(display.HEADER), False), *display.cells(comparison.table)]
    widths, setting = [max(len(row[column]) for row, _ in rows) for column in range(len(display.HEADER))], None
    for row, best in rows:
        if setting not in (None, row[0]):
            print()
        cells, setting = [row[0] * (row[0] != setting), *row[1:]], row[0]
        aligned = ((str.ljust if at < display.NAMES else str.rjust)(cell, widths[at]) for at, cell in enumerate(cells))
        print(printable("  ".join(aligned) + " *" * best))
    print(f"\n* The least error of its setting.\n{display.legend(comparison.repeats, comparison.one_vs_rest)}")
