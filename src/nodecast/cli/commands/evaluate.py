from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import nodecast as nc
from nodecast.cli.console import say
from nodecast.cli.inputs import Inputs
from nodecast.cli.options import Numeric, Seed, switch, text
from nodecast.cli.output import Output, check_side_files
from nodecast.cli.tables import print_findings, print_table
from nodecast.core.errors import InputError
from nodecast.methods import resolve

if TYPE_CHECKING:
    from nodecast.evaluation.results import Comparison

Several = list[str] | None


@dataclass(frozen=True, kw_only=True)
class Options:
    """What to run. A list is an option given several times, or with commas."""

    method: Annotated[
        Several, text("SPEC,...", "By default auto,harmonic,wta,vote.", "--methods", "--method", "-m")
    ] = None
    shares: Annotated[Several, text("X,...", "Give these shares of the labels: 0.01,10%.", "--shares")] = None
    per_class: Annotated[Several, text("N,...", "Give this many labels of each class.", "--per-class")] = None
    split: Annotated[str | None, text("FILE|COLUMN", "What marks nodes as train or test.", "--split")] = None
    time: Annotated[str | None, text("FILE|COLUMN", "Give the earliest labels, and test the later.", "--time")] = None
    until: Annotated[Several, text("TIME", "With --time, give the labels up to this one.", "--until")] = None
    group: Annotated[str | None, text("FILE|COLUMN", "Give whole groups, and test the others.", "--group")] = None
    orders: Annotated[
        Several, text("NAME,...", "Play online: random, breadth-first, adversarial or all.", "--orders", "--order")
    ] = None
    trials: Annotated[int | None, text("N", "Online, play at most this many labels (default 2000).", "--trials")] = None
    bound: Annotated[
        bool | None, switch("--bound/--no-bound", "Online, compute mistake bounds; by default only quick ones.")
    ] = None
    find: Annotated[str | None, text("CLASS", "Rank methods by average precision for this class.", "--find")] = None
    numeric: Numeric = False
    ablation: Annotated[
        bool | None, switch("--ablation/--no-ablation", "Also run on the graph alone, and on the features alone.")
    ] = None
    by_class: Annotated[bool, switch("--by-class", "Give each class's precision, recall and F1.")] = False
    one_vs_rest: Annotated[bool, switch("--one-vs-rest", "Average over each class against the rest.")] = False
    repeats: Annotated[
        Several, text("N|sum|max", "Draws of each setting (default 5), or how to merge repeated edges.", "--repeats")
    ] = None
    seed: Seed = 0

    def arguments(self) -> dict[str, Any]:
        """Those of a `Plan`, but for what `columns` names."""
        from nodecast.evaluation.online import ORDERS, order_name

        draws = [_number("--repeats", word, int) for word in _words(self.repeats) if word not in _MERGES]
        orders = _words(self.orders)
        arguments = {
            "methods": [resolve(spec) for spec in _specs(self.method)] or None,
            "shares": [_number("--shares", word, float) for word in _words(self.shares)],
            "per_class": [_number("--per-class", word, int) for word in _words(self.per_class)],
            "orders": ORDERS if "all" in orders else [order_name(order) for order in orders],
            "repeats": draws[-1] if draws else None,
            "trials": self.trials,
        }
        plain = ("until", "bound", "find", "numeric", "ablation", "by_class", "one_vs_rest", "seed")
        arguments |= {name: getattr(self, name) for name in plain}
        return {name: value for name, value in arguments.items() if value is not None}

    @property
    def columns(self) -> dict[str, tuple[str, str]]:
        """By the argument of a `Plan`: the option that was given, and the file or column that it names."""
        named = {"split": ("split", self.split), "time": ("time", self.time), "groups": ("group", self.group)}
        return {argument: (option, name) for argument, (option, name) in named.items() if name is not None}

    @property
    def merge(self) -> str | None:
        """What --repeats means to every other command."""
        return next((word for word in _words(self.repeats) if word in _MERGES), None)


_MERGES = ("sum", "max")


def command(
    output: Output,
    inputs: Inputs,
    options: Options,
    report: Annotated[str | None, text("FILE", "Also write an HTML page with charts.", "--report")] = None,
    as_json: Annotated[bool, switch("--json", "The same as --format json.")] = False,
) -> None:
    """Compare methods on your own graph.

    Hides some of the labels, has each method predict them from the rest, and prints errors and times. By default it
    gives 1%, 10%, 50% and 80% of the labels. A COLUMN is one of LABELS or of --node-features. With -o or --format, the
    table has all its columns and digits.
    """
    from nodecast.evaluation.plan import Plan
    from nodecast.evaluation.report.comparison import write_report
    from nodecast.evaluation.report.page import file_names
    from nodecast.evaluation.results import compare

    plan = Plan(**options.arguments(), **options.columns, for_report=report is not None)  # type: ignore[arg-type]
    as_data = as_json or output.format is not None or output.output == "-"
    output = replace(output, format="json" if as_json else output.format).check()
    check_side_files(report=report)
    inputs = replace(inputs, graph_options=replace(inputs.graph_options, repeats=options.merge))
    graph, truth = inputs.read(options.numeric)
    columns: dict[str, Any] = {key: _column(inputs, graph, *named) for key, named in options.columns.items()}
    comparison = compare(graph, truth, replace(plan, **columns))
    if notes := comparison.notes + comparison.findings * as_data:
        say("Evaluation", notes)
    if as_data or output.output is not None:
        output.write(comparison.by_class if options.by_class else comparison.table)
    if not as_data:
        _print(comparison)
    if report is not None:
        write_report(comparison, report, file_names(graph=inputs.graph, labels=inputs.labels_path or inputs.graph))
        say(f"Wrote {report}")


def _column(inputs: Inputs, graph: "nc.Graph", option: str, name: str) -> "nc.Labels":
    """A value for each node, from a file of its own, or from a column of the labels or of the node features."""
    options, features = inputs.label_options, inputs.graph_options.nodes
    as_written: dict[str, Any] = {"graph": graph, "as_classes": True, "unlabelled": []}
    if name == "-" or Path(name).expanduser().exists():
        return nc.read_labels(name, aliases=options.aliases, encoding=options.encoding, **as_written)
    saved = {key: getattr(features, f"node_features_{key}") for key in ("header", "delimiter", "sheet")}
    sources = [
        (inputs.labels_path or inputs.graph, options.node, options.arguments),
        (features.node_features, features.node_features_id, saved | {"encoding": options.encoding}),
    ]
    reasons = []
    for path, node, arguments in sources:
        if path is not None and (Path(path).expanduser().is_file() or Path(path).expanduser().is_dir()):
            try:
                return nc.read_labels(path, node, name, **arguments | as_written)
            except InputError as error:
                reasons.append(str(error).replace("for --label", f"for --{option}"))
    reason = " ".join(dict.fromkeys(reasons)) or "A column can be named only in a file, not in a pipe."
    raise InputError(f"There is no file {name!r}. {reason}")


def _words(values: Several) -> list[str]:
    return [word.strip().lower() for value in values or [] for word in value.split(",") if word.strip()]


def _specs(values: Several) -> list[str]:
    """Commas part both methods and one method's options, whose text keeps its letter case."""
    specs: list[str] = []
    for word in filter(str.strip, ",".join(values or ()).split(",")):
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


def _print(comparison: "Comparison") -> None:
    from nodecast.evaluation import display

    for table in display.results(comparison):
        print_table(table)
    if comparison.plan.by_class:
        print_table(display.by_class(comparison))
    print_findings(comparison.findings, display.legend(comparison))
