import json
import textwrap
from collections.abc import Iterator
from typing import Annotated, Any

from nodecast.cli.console import counted, printable, say
from nodecast.cli.inputs import Inputs
from nodecast.cli.options import Numeric, Seed, switch
from nodecast.cli.tables import WIDTH, print_paragraphs, print_table

_CLASSES_SHOWN, _ROWS_SHOWN = 8, 12


def command(
    inputs: Inputs,
    seed: Seed = 0,
    numeric: Numeric = False,
    as_json: Annotated[bool, switch("--json", "Print one object.")] = False,
) -> None:
    """Describe a graph, and say if it predicts the labels.

    Prints components, degrees and weights. With labels, it adds the classes' sizes, the nodes that no label reaches,
    how often neighbours agree, and how well held-out labels are predicted.
    """
    from nodecast.evaluation.inspection import inspect

    facts = inspect(*inputs.read_any(numeric), seed, numeric=numeric)
    if notes := facts.get("notes"):
        say("Features", notes)
    if as_json:
        return print(json.dumps(facts))
    for name, line in (*_of_graph(facts), *(_of_labels(facts) if "labels" in facts else ())):
        print(textwrap.fill(printable(line), WIDTH, initial_indent=f"{name:13}", subsequent_indent=" " * 13))
    if "prediction" in facts:
        print()
        _print_prediction(facts["prediction"])


def _of_graph(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    parts = facts["components"]
    yield "Size", f"{counted(facts['nodes'], 'node')}, {counted(facts['edges'], 'edge')}"
    sizes = f"; the largest has {counted(parts['largest'], 'node')}, and {parts['isolated']:,} have one"
    yield "Components", f"{parts['count']:,}" + sizes * (parts["count"] > 1)
    yield "Degrees", _spread(facts["degrees"])
    yield "Weights", _spread(facts["weights"])


def _of_labels(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    labels = facts["labels"]
    lacking = f" ({labels['not_in_graph']:,} on nodes that the graph lacks)" * bool(labels["not_in_graph"])
    yield "Labels", f"{labels['count']:,} given{lacking}, {labels['unlabelled']:,} to predict"
    yield "Unreachable", f"{labels['unreachable']:,}" + " (no label in their component)" * bool(labels["unreachable"])
    yield from [("Values", _spread(labels["values"]))] if "values" in labels else _of_classes(facts)


def _of_classes(facts: dict[str, Any]) -> Iterator[tuple[str, str]]:
    labels, alike, cut = facts["labels"], facts["homophily"], facts["cutsize"]
    sizes = [f"{name!r} {size:,} ({size / labels['count']:.1%})" for name, size in labels["classes"].items()]
    if len(sizes) > _CLASSES_SHOWN:
        sizes[_CLASSES_SHOWN - 2 : -1] = ["..."]
    yield "Classes", f"{len(labels['classes']):,}: {', '.join(sizes)}"
    if not alike["edges"]:
        yield "Homophily", "unknown, as is the cutsize: no edge has two labelled ends"
        return
    among = f"the {counted(alike['edges'], 'edge')} with two labelled ends"
    yield "Homophily", f"{alike['agreeing']:.1%} of {among} join equal labels; chance gives {alike['chance']:.1%}"
    error = f" ± {_number(cut['standard_error'], 2)} (sampled)" if cut["standard_error"] else ""
    size = f"{counted(cut['edges'], 'edge')} of weight {_number(cut['weight'])}"
    expected = f"{_number(cut['expected_in_tree'])}{error} expected in a random spanning tree"
    partial = ", counting only edges with two labelled ends" * (alike["edges"] < facts["edges"])
    yield "Cutsize", ". ".join([f"{size}; {expected}{partial}", *cut["notes"]])


def _print_prediction(prediction: dict[str, Any]) -> None:
    from nodecast.evaluation import display

    if classes := prediction.get("classes"):
        largest = sorted(classes, key=lambda name: -classes[name]["tested"])[:_ROWS_SHOWN]
        print_table(display.classes({"label": name, **classes[name]} for name in largest))
        others = f" --json has the {len(classes) - len(largest):,} smaller classes too." * (len(classes) > len(largest))
        print(f"The calibration error is {100 * prediction['calibration_error']:.1f} points.{others}")
    more = prediction.get("not_reached")
    unreached = f" Another {more:,} had no other label in their component." if more else ""
    print_paragraphs([prediction["sentence"] + unreached])


def _spread(spread: dict[str, float] | None) -> str:
    if spread is None:
        return "none"
    if spread["min"] == spread["max"]:
        return f"all {_number(spread['min'])}"
    return ", ".join(f"{name} {_number(value)}" for name, value in spread.items())


def _number(value: float, digits: int = 4) -> str:
    return f"{value:,.0f}" if 10 ** (digits - 1) <= value < 1e12 else f"{value:.{digits}g}"
