from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nodecast.cli import summary
from nodecast.cli.console import counted, say
from nodecast.cli.inputs import GraphFile, Inputs
from nodecast.cli.label_options import LabelOptions
from nodecast.cli.options import MethodChoice, refuse_given, switch, text
from nodecast.cli.output import Output
from nodecast.cli.running import runnable
from nodecast.core.errors import InputError

if TYPE_CHECKING:
    from nodecast import Labels
    from nodecast.live.store import Store

StorePath = Annotated[str, typer.Argument(metavar="FILE", help="The store.")]

command = typer.Typer(help="Keep a graph and its labels in a file, as they arrive.", no_args_is_help=True)


@command.command()
@runnable
def create(
    file: StorePath,
    choice: MethodChoice,
    inputs: Inputs,
    classes: Annotated[list[str] | None, text("NAME", "Allow only these. Repeat it for each class.", "--class")] = None,
) -> None:
    """Make a store of a graph, and of any labels that are known already."""
    from nodecast.graph.matching import match
    from nodecast.live.file import check_new
    from nodecast.live.store import Store

    method = choice.resolve()
    check_new(Path(file).expanduser())
    graph, labels = inputs.read_any()
    if labels is not None:
        match(graph, labels.nodes)
    with Store.create(file, graph, method, classes or None, choice.seed, labels=labels) as store:
        describe(store)


@command.command()
@runnable
def add(
    file: StorePath,
    labels: Annotated[str, typer.Argument(metavar="LABELS", help="A table of nodes and their labels.")],
    options: LabelOptions,
) -> None:
    """Add labels, or correct them: all of the file's, or none."""
    from nodecast.graph.matching import match

    with opened(file) as store:
        given = options.read(labels, store.graph)
        match(store.graph, given.nodes)
        corrected = _corrections(store.labels, given)
        changed = store.update(given)
        say(f"Labels: {changed - corrected:,} new, {corrected:,} corrected, {len(given) - changed:,} there already")
        describe(store)


@command.command()
@runnable
def retract(
    file: StorePath,
    nodes: Annotated[list[str] | None, typer.Argument(metavar="[NODE]...", help="Their ids.")] = None,
    listed: Annotated[str | None, text("LIST", "A file that lists the nodes.", "--from")] = None,
) -> None:
    """Take back the labels of nodes."""
    from nodecast.graph.columns import to_list
    from nodecast.io.labels import read_ids

    if not nodes and listed is None:
        raise InputError("Name the nodes whose labels to take back, or a file of them with --from.")
    with opened(file) as store:
        more = [] if listed is None else to_list(read_ids(listed, graph=store.graph)[0])
        say(f"Took back {counted(store.update(dict.fromkeys([*(nodes or []), *more])), 'label')}")
        describe(store)


@command.command()
@runnable
def grow(file: StorePath, more: GraphFile) -> None:
    """Add nodes and edges, or with --features new points.

    An edge that the store has takes its weight from GRAPH. New points need the same features as the first.
    """
    with opened(file) as store:
        before, points = store.graph, more.options.points
        if more.options.features:
            fixed = {"-k": points.neighbours, "--metric": points.metric, "--exact": points.exact_search}
            refuse_given(fixed, "store grow", True)
            features = points.load(more.graph)
            say(f"Points {more.graph}: {counted(features.values.shape[0], 'row')}", features.notes)
            store.add_points(features.named_values(), features.nodes)
        else:
            store.add_graph(more.read())
        after = store.graph
        say(
            f"New: {counted(after.n_nodes - before.n_nodes, 'node')}, {counted(after.n_edges - before.n_edges, 'edge')}"
        )
        describe(store)


@command.command()
@runnable
def export(
    file: StorePath,
    output: Output,
    scores: Annotated[bool, switch("--scores", "Add a column with each class's probability.")] = False,
) -> None:
    """Write a label for every node, as predict does."""
    from nodecast.api.export import result_table

    output = output.check(file)
    with opened(file) as store:
        describe(store)
        result = store.predict_all()
    summary.describe_result(result)
    output.write(result_table(result, scores), result.graph)


@command.command()
@runnable
def history(file: StorePath, output: Output) -> None:
    """Write every label given, corrected or retracted, with its time."""
    output = output.check(file)
    with opened(file) as store:
        output.write(store.history())


def opened(file: str) -> "Store":
    from nodecast.core.progress import progress
    from nodecast.live.store import Store

    with progress(f"Opening {file}"):
        return Store.open(file)


def describe(store: "Store") -> None:
    graph = store.graph
    sizes = counted(graph.n_nodes, "node"), counted(graph.n_edges, "edge"), counted(store.n_labels, "label")
    say(f"Store {store.path}: {', '.join(sizes)}")


def _corrections(standing: "Labels", given: "Labels") -> int:
    rows = standing.nodes.find(given.nodes.column)
    codes = standing.classes.find(given.classes.column)[given.codes]
    return int((standing.codes[rows[rows >= 0]] != codes[rows >= 0]).sum())
