from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nodecast.cli import summary
from nodecast.cli.batches import read_batch
from nodecast.cli.console import counted, say
from nodecast.cli.graph_options import GraphOptions
from nodecast.cli.inputs import Inputs
from nodecast.cli.label_options import LabelOptions
from nodecast.cli.options import AllNodes, MethodChoice, Scores, refuse_given, switch, text
from nodecast.cli.output import Output
from nodecast.cli.running import runnable
from nodecast.cli.stores import describe, opened
from nodecast.core.errors import InputError
from nodecast.core.notes import warning

if TYPE_CHECKING:
    from nodecast import Labels

StorePath = Annotated[str, typer.Argument(metavar="FILE", help="The store.")]
By = Annotated[str | None, text("NAME", "Who makes the change, for the history.", "--by")]

command = typer.Typer(help="Keep a graph and its labels in a file, as they arrive.", no_args_is_help=True)


@command.command()
@runnable
def create(
    file: StorePath,
    choice: MethodChoice,
    inputs: Inputs,
    classes: Annotated[list[str] | None, text("NAME", "Allow only these. Repeat it for each class.", "--class")] = None,
    by: By = None,
) -> None:
    """Make a store of a graph, and of any labels that are known already."""
    from nodecast.graph.matching import match
    from nodecast.live.batches import from_files
    from nodecast.live.file import check_new
    from nodecast.live.store import Store

    method = choice.resolve()
    check_new(Path(file).expanduser())
    graph, labels = inputs.read_any()
    if labels is not None:
        match(graph, labels.nodes)
    graph = from_files(graph, inputs.graph_options.tables(inputs.graph))
    with Store.create(file, graph, method, classes or None, choice.seed, labels=labels, by=by) as store:
        describe(store)


@command.command()
@runnable
def add(
    file: StorePath,
    labels: Annotated[str, typer.Argument(metavar="LABELS", help="A table of nodes and their labels.")],
    options: LabelOptions,
    by: By = None,
) -> None:
    """Add labels, or correct them: all of the file's, or none."""
    from nodecast.graph.matching import match
    from nodecast.tables.classes import check_new_spellings

    with opened(file) as store:
        given = options.read(labels, store.graph)
        match(store.graph, given.nodes)
        if not options.as_classes:
            check_new_spellings(given.classes, store.classes, f"{labels}: ")
        corrected = _corrections(store.labels, given)
        changed = store.update(given, by=by)
        say(f"Labels: {changed - corrected:,} new, {corrected:,} corrected, {len(given) - changed:,} there already")
        describe(store)


@command.command()
@runnable
def retract(
    file: StorePath,
    nodes: Annotated[list[str] | None, typer.Argument(metavar="[NODE]...", help="Their ids.")] = None,
    listed: Annotated[str | None, text("LIST", "A file that lists the nodes.", "--from")] = None,
    by: By = None,
) -> None:
    """Take back the labels of nodes."""
    from nodecast.graph.columns import to_list
    from nodecast.io.labels import read_ids

    if not nodes and listed is None:
        raise InputError("Name the nodes whose labels to take back, or a file of them with --from.")
    with opened(file) as store:
        more = [] if listed is None else to_list(read_ids(listed, store.graph))
        say(f"Took back {counted(store.update(dict.fromkeys([*(nodes or []), *more]), by=by), 'label')}")
        describe(store)


@command.command()
@runnable
def grow(
    file: StorePath,
    options: GraphOptions,
    more: Annotated[str | None, typer.Argument(metavar="[GRAPH]", help="The new edges, or points.")] = None,
    replace: Annotated[bool, switch("--replace", "Set the edges' weights, and do not add them up.")] = False,
    request_id: Annotated[
        str | None, text("NAME", "A name for this batch, if not its contents.", "--request-id")
    ] = None,
    by: By = None,
) -> None:
    """Add edges and node features, or with --features new points.

    GRAPH is read as the first was, and the store then has the graph of the files joined. The same file again changes
    nothing. New points and node features need the same columns as the first.
    """
    has_edges = more is not None or bool(options.edges)
    if not has_edges and options.nodes.node_features is None:
        raise InputError("Name a file of edges or of points after the store, or one of --node-features.")
    if replace or options.features or not has_edges:
        refuse_given({"--request-id": request_id}, "--replace, --features or --node-features alone", True)
    with opened(file) as store:
        before, points, notes = store.summary(), options.points, []
        if options.features:
            refuse_given(options.for_points, "store grow", True)
            features = points.load(str(more))
            say(f"Points {more}: {counted(features.values.shape[0], 'row')}", features.notes)
            store.add_points(features.named_values(), features.nodes, by=by)
        elif replace or not has_edges:
            store.add_graph(read_batch(store.graph, options, more, True), by=by)
        elif not store.grow(read_batch(store.graph, options, more, False), by=by, request_id=request_id):
            notes.append(warning("The store has these edges already, and did not add them again."))
        nodes, edges = (store.summary()[name] - before[name] for name in ("nodes", "edges"))
        say(f"New: {counted(nodes, 'node')}, {counted(edges, 'edge')}", notes)
        describe(store)


@command.command()
@runnable
def backup(file: StorePath, copy: Annotated[str, typer.Argument(metavar="COPY", help="A new file.")]) -> None:
    """Write a checked and consistent copy, even while the store is in use."""
    with opened(file) as store:
        store.backup(copy)
        describe(store)
        say(f"Wrote {copy}")


@command.command()
@runnable
def check(file: StorePath) -> None:
    """Verify the file's structure and every checksum. The exit status is 2 if it is damaged."""
    with opened(file) as store:
        store.check()
        describe(store)
        say("No damage was found.")


@command.command()
@runnable
def export(
    file: StorePath,
    output: Output,
    scores: Scores = False,
    all_nodes: AllNodes = False,
) -> None:
    """Write a label for every node, as predict does."""
    from nodecast.api.export import result_table

    output = output.check()
    with opened(file) as store:
        describe(store)
        result = store.predict_all()
    summary.describe_result(result)
    output.write_nodes(result_table(result, scores), result.graph, all_nodes)


@command.command()
@runnable
def history(file: StorePath, output: Output) -> None:
    """Write every label given, corrected or retracted, with its time and who made the change."""
    output = output.check()
    with opened(file) as store:
        output.write(store.history())


def _corrections(standing: "Labels", given: "Labels") -> int:
    rows = standing.nodes.find(given.nodes.column)
    codes = standing.classes.find(given.classes.column)[given.codes]
    return int((standing.codes[rows[rows >= 0]] != codes[rows >= 0]).sum())
