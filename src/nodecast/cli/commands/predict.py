from dataclasses import replace
from typing import Annotated, Any

import nodecast as nc
from nodecast.cli import summary
from nodecast.cli.console import say
from nodecast.cli.inputs import Inputs
from nodecast.cli.options import AllNodes, MethodChoice, refuse_given, switch, text
from nodecast.cli.output import Output, check_side_file
from nodecast.cli.scheduler import predict_on_cluster
from nodecast.core.errors import InputError, whole_number
from nodecast.methods import DEFAULT


def command(
    choice: MethodChoice,
    output: Output,
    inputs: Inputs,
    scores: Annotated[bool, switch("--scores", "Add a column with each class's probability.")] = False,
    all_nodes: AllNodes = False,
    explain: Annotated[str | None, text("NODE", "Print the labels that weighed most for it.", "--explain")] = None,
    suspects: Annotated[int | None, text("N", "Print the given labels that fit worst.", "--suspects")] = None,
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
    where no label is connected to the node. With --explain or --suspects, their table is printed instead, and the
    predictions go only to a file named with -o.
    """
    from nodecast.api.export import result_table

    on_edges = {"--explain": explain, "--suspects": suspects, "--plot": plot}
    for_classes = {"--scores": scores, "--method": choice.method != DEFAULT, "--scheduler": scheduler, **on_edges}
    refuse_given(for_classes if numeric else {"--p": p, "--lengths": lengths}, "--numeric", numeric)
    method, output = choice.resolve(), output.check()
    if scheduler is not None:
        refuse_given(on_edges | {"GraphML output": output.format == "graphml"}, "--scheduler", True)
    if numeric and p is None and not lengths:
        return _regress(inputs, output, choice.seed, all_nodes)
    if numeric:
        return _interpolate(inputs, output, 2 if p is None else p, lengths, all_nodes)
    if suspects is not None:
        whole_number("--suspects", suspects, 1)
        if explain is not None:
            raise InputError("--explain and --suspects each print a table. Ask for one at a time.")
    if plot is not None:
        from nodecast.plot.canvas import check_picture

        check_side_file("--plot", plot)
        check_picture(plot)
    if scheduler is not None:
        result = predict_on_cluster(scheduler, inputs, method, choice.seed)
    else:
        graph, labels = inputs.read()
        if explain is not None and explain not in labels:
            graph.position(explain)  # refuse a mistyped id before the work
        result = nc.predict(graph, labels, method, choice.seed)
    summary.describe_result(result)
    report = _reasons(result, explain) if explain is not None else result.suspects(suspects) if suspects else None
    to_file = output.output not in (None, "-")
    if report is None or to_file:
        output.write_nodes(result_table(result, scores), result.graph, all_nodes)
    if report is not None:
        replace(output, output=None, format="csv" if to_file else output.format).write(report)
    if plot is not None:
        result.plot(plot)
        say(f"Wrote {plot}")


def _reasons(result: "nc.Result", node: str) -> Any:
    reasons, position = result.explain(node), result.position(node)
    verdict = f"{result[node]!r}, {result.status[position]} with confidence {result.confidence[position]:.2f}"
    say(f"Node {node!r}: {'no label reaches it' if result[node] is None else verdict}")
    return reasons


def _regress(inputs: Inputs, output: Output, seed: int, all_nodes: bool) -> None:
    from nodecast.api.export import regression_table

    graph, values = inputs.read(numeric=True)
    found = nc.regress(graph, values, seed=seed)
    table, status_codes = regression_table(graph, values, found)
    summary.describe_method({"method": DEFAULT, "seed": seed, **found.attrs})
    summary.describe_statuses(status_codes)
    output.write_nodes(table, graph, all_nodes)


def _interpolate(inputs: Inputs, output: Output, p: float, lengths: bool, all_nodes: bool) -> None:
    from nodecast.api.export import values_table
    from nodecast.api.interpolation import interpolate
    from nodecast.graph.graph import left_out

    graph, values = inputs.read(numeric=True)
    table, status_codes = values_table(graph, values, interpolate(graph, values, p, lengths))
    say(f"Method interpolation, p = {p:g}", left_out(graph, "interpolation"))
    summary.describe_statuses(status_codes)
    output.write_nodes(table, graph, all_nodes)
