from collections.abc import Iterable
from typing import Annotated, Any

from typer import Option

import nodecast as nc
from nodecast.cli.inputs import Inputs
from nodecast.cli.options import AllNodes, MethodChoice, text
from nodecast.cli.output import Output
from nodecast.cli.stores import describe, is_store, opened
from nodecast.core.errors import InputError


def command(
    choice: MethodChoice,
    output: Output,
    inputs: Inputs,
    count: Annotated[int, Option("--count", "-n", metavar="N", min=1, help="How many nodes.")] = 10,
    find: Annotated[
        str | None, text("CLASS", "Seek members of this class: the likeliest come first.", "--find")
    ] = None,
    all_nodes: AllNodes = False,
) -> None:
    """Suggest which nodes to label next, best first.

    GRAPH may be a store. LABELS may be left out: suggestions work from no labels at all. Writes the columns node and
    label, which is empty, to fill in.
    """
    from nodecast.graph.matching import match

    method, output = choice.resolve(), output.check()
    if is_store(inputs.graph):
        if inputs.has_labels or choice != MethodChoice():
            raise InputError(f"{inputs.graph} has its own labels, method and seed. Add labels with nodecast store add.")
        with opened(inputs.graph) as store, store.reading() as learner:
            describe(store)
            return _write(learner.suggest(count, (), _named(learner.classes, find), all_nodes=all_nodes), output)
    graph, labels = inputs.read_any()
    learner = nc.learner(graph, method, seed=choice.seed)
    if labels is not None:
        match(graph, labels.nodes)
        learner.learn_many(labels)
    _write(learner.suggest(count, (), _named(learner.classes, find), all_nodes=all_nodes), output)


def _named(classes: list[Any], name: str | None) -> Any:
    """The class that is spelled so, which in a store may be a number."""
    return name if name is None or name in classes else next((one for one in classes if str(one) == name), name)


def _write(suggested: Iterable[object], output: Output) -> None:
    import pyarrow as pa

    nodes = list(map(str, suggested))
    output.write({"node": pa.array(nodes, pa.string()), "label": pa.nulls(len(nodes), pa.string())})
