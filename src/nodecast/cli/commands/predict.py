from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import nodecast as nc
from nodecast.cli import summary
from nodecast.cli.console import say
from nodecast.cli.inputs import Inputs
from nodecast.cli.keep import Keep, Kept, kept_columns
from nodecast.cli.options import AllNodes, MethodChoice, Scores, given, refuse_given, switch, text
from nodecast.cli.output import Output, check_side_files
from nodecast.cli.scheduler import predict_on_cluster
from nodecast.core.errors import InputError, whole_number
from nodecast.core.numbers import checked_share
from nodecast.methods import DEFAULT

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True, kw_only=True)
class Actions:
    """What to make of the predicted classes."""

    find: Annotated[str | None, text("CLASS", "Write a review queue: its likeliest nodes, with reasons.", "--find")] = (
        None
    )
    precision: Annotated[
        float | None, text("P", "Cut the queue where its expected precision falls below P, such as 0.8.", "--precision")
    ] = None
    top: Annotated[int | None, text("N", "Cut the queue after N nodes.", "--top")] = None
    coverage: Annotated[
        float | None, text("C", "Add sets of classes, or intervals, that hold the truth this often.", "--coverage")
    ] = None
    scores: Scores = False
    reasons: Annotated[bool, switch("--reasons", "Add a column with what spoke for each prediction.")] = False
    explain: Annotated[
        list[str] | None, text("NODE", "Print what spoke for its class. May be repeated.", "--explain")
    ] = None
    suspects: Annotated[int | None, text("N", "Print the given labels that fit worst.", "--suspects")] = None

    def __post_init__(self) -> None:
        if self.find is None:
            refuse_given({"--precision": self.precision, "--top": self.top}, "--find", False)
        else:
            refuse_given({"--scores": self.scores, "--coverage": self.coverage}, "--find", True)
        if self.explain and self.suspects is not None:
            raise InputError("--explain and --suspects each print a table. Ask for one at a time.")
        for name in given({"suspects": self.suspects, "top": self.top}):
            whole_number(f"--{name}", getattr(self, name), 1)
        for name in given({"precision": self.precision, "coverage": self.coverage}):
            checked_share(f"--{name}", getattr(self, name))


def command(
    choice: MethodChoice,
    output: Output,
    inputs: Inputs,
    actions: Actions,
    keep: Keep = None,
    all_nodes: AllNodes = False,
    plot: Annotated[str | None, text("FILE", "Also draw the graph, as .png, .svg or .pdf.", "--plot")] = None,
    scheduler: Annotated[
        str | None, text("ADDRESS", "Run on this Dask cluster; GRAPH is Parquet.", "--scheduler")
    ] = None,
    numeric: Annotated[bool, switch("--numeric", "The labels are measurements: predict numbers.")] = False,
    p: Annotated[float | None, text("P", "With --numeric, interpolate with this exponent: 1 to inf.", "--p")] = None,
    lengths: Annotated[bool, switch("--lengths", "With --numeric, interpolate; weights count at any P.")] = False,
) -> None:
    """Predict a label for every node.

    Writes a row per node, with the columns node, label, confidence and status: given, predicted, or unreachable
    where no label is connected to the node. With --find, it writes a queue of node, probability and reasons instead.
    With --explain or --suspects, their table is printed, and the other goes only to a file named with -o.
    """
    explaining = {"--explain": actions.explain, "--reasons": actions.reasons}
    on_edges = explaining | {"--suspects": actions.suspects, "--plot": plot}
    for_classes = {"--scores": actions.scores, "--find": actions.find, "--method": choice.method != DEFAULT, **on_edges}
    interpolating = {"--p": p, "--lengths": lengths}
    refuse_given(for_classes | {"--scheduler": scheduler} if numeric else interpolating, "--numeric", numeric)
    method, output = choice.resolve(), output.check()
    if actions.coverage is not None:
        refuse_given(interpolating, "--coverage", True)
    if actions.find is not None:
        refuse_given({"GraphML output": output.format == "graphml"}, "--find", True)
    if method.name != DEFAULT and given(explaining):
        raise InputError(f"The method {method} does not explain its predictions. The method auto does.")
    check_side_files(plot)
    if scheduler is not None:
        refuse_given(on_edges | {"GraphML output": output.format == "graphml"}, "--scheduler", True)
        result = predict_on_cluster(scheduler, inputs, method, choice.seed)
        return _write(result, actions, output, _kept(keep, inputs, result.graph, result), all_nodes)
    graph, labels = inputs.read(numeric)
    kept = _kept(keep, inputs, graph, labels)
    if numeric:
        if given(interpolating):
            table = _interpolate(graph, labels, 2 if p is None else p, lengths)
        else:
            table = _regress(graph, labels, actions.coverage or 0.9, choice.seed)
        return output.write_nodes(kept.add_to(table), graph, all_nodes)
    actions = _checked(actions, graph, labels)
    result = nc.predict(graph, labels, method, choice.seed)
    _write(result, actions, output, kept, all_nodes)
    if plot is not None:
        result.plot(plot)
        say(f"Wrote {plot}")


def _kept(keep: Keep, inputs: Inputs, graph: "nc.Graph", named: "nc.Labels | nc.Result") -> Kept:
    from nodecast.graph.columns import to_arrow

    files = inputs.shifted()
    kept = kept_columns(keep, graph, (files.graph, files.labels), inputs.graph_options, inputs.label_options)
    names = named.names
    return kept if names is None else Kept({"name": (names.ids, to_arrow(names.names))} | kept.columns)


def _checked(actions: Actions, graph: "nc.Graph", labels: "nc.Labels") -> Actions:
    """Refuse a mistyped class or id before the work. A node may be called by its name in the aliases."""
    from nodecast.api.prediction import class_code
    from nodecast.graph.columns import to_list

    if actions.find is not None:
        class_code(to_list(labels.classes.column), actions.find)
    names, nodes = labels.names, []
    ids = dict(zip(to_list(names.names), to_list(names.ids.column), strict=True)) if names and actions.explain else {}
    for node in actions.explain or ():
        if node not in labels and node not in graph:
            graph.position(node := ids.get(node, node))
        nodes.append(node)
    return replace(actions, explain=nodes)


def _write(result: "nc.Result", actions: Actions, output: Output, kept: Kept, all_nodes: bool) -> None:
    from nodecast.api import export

    summary.describe_result(result)
    report = export.frame_table(result.suspects(actions.suspects)) if actions.suspects else None
    if actions.explain:
        for node in actions.explain:
            summary.describe_node(result, node, actions.find)
        report = export.explanation_table(result, actions.explain, actions.find)
    to_file = output.output not in (None, "-")
    if (report is None or to_file) and actions.find is not None:
        queue = result.queue(actions.find, actions.precision, actions.top, all_nodes=all_nodes)
        summary.describe_queue(result, actions.find, queue["probability"].to_numpy(), actions.precision)
        output.write(kept.add_to(export.frame_table(queue)))
    elif report is None or to_file:
        table = export.result_table(result, actions.scores)
        if actions.coverage is not None:
            sets = result.sets(actions.coverage)
            summary.describe_sets(result, sets, actions.coverage)
            table = table.append_column("set", export.set_texts(result, sets))
        if actions.reasons:
            table = table.append_column("reasons", export.text_column(result.reasons()))
        output.write_nodes(kept.add_to(table), result.graph, all_nodes)
    if report is not None:
        replace(output, output=None, format="csv" if to_file else output.format).write(kept.add_to(report))


def _regress(graph: "nc.Graph", values: "nc.Labels", coverage: float, seed: int) -> "pa.Table":
    from nodecast.api.export import regression_table

    found = nc.regress(graph, values, coverage, seed)
    table, status_codes = regression_table(graph, values, found)
    summary.describe_method({"method": DEFAULT, "seed": seed, **found.attrs})
    summary.describe_statuses(status_codes)
    return table


def _interpolate(graph: "nc.Graph", values: "nc.Labels", p: float, lengths: bool) -> "pa.Table":
    from nodecast.api.export import values_table
    from nodecast.api.interpolation import interpolate
    from nodecast.graph.graph import left_out

    table, status_codes = values_table(graph, values, interpolate(graph, values, p, lengths))
    say(f"Method interpolation, p = {p:g}", left_out(graph, "interpolation"))
    summary.describe_statuses(status_codes)
    return table
