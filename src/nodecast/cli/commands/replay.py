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
from nodecast.core.budget import OverBudgetError, work_budget
from nodecast.core.errors import NodecastError


def command(
    choice: MethodChoice,
    inputs: Inputs,
    order: Annotated[Literal["random", "file"], Option(help="Shuffle by the seed, or keep LABELS' order.")] = "random",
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
    from nodecast.graph.columns import as_column

    method = choice.resolve()
    trials = Output(output=output, verbatim=inputs.graph_options.file.verbatim).check(*inputs.paths)
    graph, truth = inputs.read()
    learner = nc.learner(graph, method, seed=choice.seed)
    played = nc.replay(learner, truth, truth.nodes.column if order == "file" else None, choice.seed)
    info, rate = learner.info, played.mistakes / played.trials
    summary.describe_method(info)
    most = None if bound is False else _bound(learner, truth, budgeted=bound is None)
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


def _bound(learner: "nc.Learner", truth: "nc.Labels", budgeted: bool) -> float | None:
    """Where there is none, the replay's result still stands, and the summary says why."""
    from nodecast.api.bounds import mistake_bound

    try:
        with work_budget(budgeted):
            return mistake_bound(learner.graph, truth, learner.method, learner.seed)
    except OverBudgetError:
        say("The mistake bound is slow to compute here, and was skipped. Ask for it with --bound.")
    except NodecastError as error:
        say(str(error))
    return None
