import json
import math
from typing import Annotated, Literal

from typer import Option

import nodecast as nc
from nodecast.cli import summary
from nodecast.cli.console import counted, say
from nodecast.cli.inputs import Inputs
from nodecast.cli.options import MethodChoice, switch, text
from nodecast.cli.output import Output


def command(
    choice: MethodChoice,
    inputs: Inputs,
    order: Annotated[
        Literal["random", "file", "breadth-first", "adversarial"],
        Option(help="Shuffled by the seed, as in LABELS, outwards from one node, or as a greedy adversary chooses."),
    ] = "random",
    as_json: Annotated[bool, switch("--json", "Print an object with trials, mistakes and bound.")] = False,
    output: Annotated[str | None, text("FILE", "Also write a row for each trial here.", "--output", "-o")] = None,
    bound: Annotated[
        bool | None, switch("--bound/--no-bound", "Compute the mistake bound; by default only if it is quick.")
    ] = None,
) -> None:
    """Count mistakes as labels are revealed one by one.

    Starting with no labels, predicts each labelled node and then learns its label. A node that no label reaches yet
    is a mistake. If every node is labelled and the method has a bound, that is printed too: no order exceeds it.
    """
    import numpy as np

    from nodecast.evaluation import online
    from nodecast.evaluation.truth import Truth
    from nodecast.graph.columns import as_column

    method = choice.resolve()
    trials = Output(output=output, verbatim=inputs.graph_options.file.verbatim).check()
    graph, truth = inputs.read()
    if order in ("random", "file"):
        learner = nc.learner(graph, method, seed=choice.seed)
        played = nc.replay(learner, truth, truth.nodes.column if order == "file" else None, choice.seed)
    else:
        known, rows = Truth.of(graph, truth), np.random.default_rng(choice.seed).permutation(len(truth))
        learner = nc.learner(known.graph, method, seed=choice.seed)
        played = online.play(learner, known, rows, order, choice.seed)
    info, rate = learner.info, played.mistakes / played.trials
    summary.describe_method(info)
    most = None if bound is False else online.optional_bound(learner.graph, truth, method, choice.seed, bound)
    if isinstance(most, str):
        say(most)
        most = None
    if output:
        labels = truth.classes.take(truth.codes[truth.nodes.find(as_column(played.order, "order"))])
        trials.write({"node": played.order, "label": labels, "prediction": played.predictions, "wrong": played.wrong})
    if as_json:
        counts = {"trials": played.trials, "mistakes": played.mistakes, "error": rate, "bound": most}
        print(json.dumps(counts | {key: info[key] for key in ("method", "seed", "exact")}))
    else:
        line = f"{counted(played.mistakes, 'mistake')} in {counted(played.trials, 'trial')} ({rate:.1%})"
        if most is not None:
            line += f"; the bound is {math.floor(most + 1e-9):,}" + ", which is no limit here" * (most >= played.trials)
        print(line)
