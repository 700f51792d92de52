from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from nodecast.cli import stores
from nodecast.cli.console import counted, say
from nodecast.cli.inputs import GraphFile, GraphPath
from nodecast.cli.keep import Keep, kept_columns
from nodecast.cli.label_options import LabelOptions
from nodecast.cli.options import AllNodes, Seed, check_pipes, refuse_given, switch, text
from nodecast.cli.output import Output, check_side_files
from nodecast.cli.tables import print_findings, print_table
from nodecast.core.errors import InputError
from nodecast.core.progress import progress

if TYPE_CHECKING:
    from nodecast import Graph
    from nodecast.tables.sets import Sets


@dataclass(frozen=True, kw_only=True)
class Members:
    """The argument POSITIVES, and its options."""

    graph: GraphPath
    positives: Annotated[
        str | None,
        Argument(
            metavar="POSITIVES",
            help="The known members: a plain list of ids, a table with a row per node and label, GMT, or a GO "
            "annotation file. A column of 1 and 0 gives members and non-members. Leave it out to use the labels of a "
            "store.",
        ),
    ] = None
    negatives: Annotated[str | None, text("FILE", "Known non-members, in any of those forms.", "--negatives")] = None
    separator: Annotated[
        str | None, text("CHAR", "What parts several labels in one cell, as in T2;T20.", "--label-separator")
    ] = None
    options: LabelOptions

    def __post_init__(self) -> None:
        if self.positives is None and not stores.is_store(self.graph):
            raise InputError(f"Name a file of the known members after {self.graph}: GRAPH POSITIVES.")

    def read(self, graph: "Graph") -> "tuple[Sets, Sets | None]":
        """The options that name columns, a sheet or a header are about POSITIVES alone."""
        from nodecast.io.sets import read_sets

        options = self.options
        arguments: dict[str, Any] = {**options.arguments, "graph": graph, "separator": self.separator}
        name = self.positives or self.graph
        with progress(f"Reading {name}"):
            if self.positives is None:
                positives = read_sets(stores.label_table(stores.contents(name)[1]), "node", "label", **arguments)
            else:
                positives = read_sets(name, options.node, options.label, **arguments)
        _describe(f"Positives {name}", positives)
        if self.negatives is None:
            return positives, positives.negatives
        label = "none" if positives.labels is None and options.label is not None else None
        arguments |= dict.fromkeys(["header", "format", "delimiter", "sheet", "first_node"])
        negatives = read_sets(self.negatives, None, label, **arguments)
        _describe(f"Negatives {self.negatives}", negatives)
        return positives, negatives


def command(
    output: Output,
    graph_file: GraphFile,
    members: Members,
    top: Annotated[int | None, text("K", "Keep the best K nodes of each label.", "--top")] = None,
    per_node: Annotated[int | None, text("K", "Keep the best K labels of each node instead.", "--per-node")] = None,
    significance: Annotated[
        bool, switch("--significance", "Add p_value and q_value, against random sets of like degree.")
    ] = False,
    plot: Annotated[
        str | None, text("FILE", "Also draw the members and their best candidates, as .png, .svg or .pdf.", "--plot")
    ] = None,
    keep: Keep = None,
    all_nodes: AllNodes = False,
    evaluate: Annotated[bool, switch("--evaluate", "Hide members, and measure how well they are found.")] = False,
    share: Annotated[float | None, text("X", "With --evaluate, the share given; by default 0.8.", "--share")] = None,
    report: Annotated[str | None, text("FILE", "With --evaluate, also write an HTML page.", "--report")] = None,
    seed: Seed = 0,
) -> None:
    """Find more nodes like the known members of a set, or of each of many.

    Writes the other nodes, best first, with the columns node, label (if sets have names), score, steps to the nearest
    known member, and the members that support the row. With --aliases, nodes get their names too. A .graphml file holds
    the members and their best candidates (--top, by default 25), for Cytoscape. With --evaluate it prints average
    precision and precision at --top (by default 10) beside personalised PageRank; -o or --format then gives a row for
    each label.
    """
    from nodecast.api.ranking import Ranking, check_limits
    from nodecast.api.subnetwork import CANDIDATES, Subnetwork
    from nodecast.io.writers import as_arrow

    check_limits(top, per_node)
    of_rows = {"--per-node": per_node, "--significance": significance or None, "--plot": plot, "--keep": keep or None}
    refuse_given(of_rows if evaluate else {"--share": share, "--report": report}, "--evaluate", evaluate)
    check_pipes(
        graph_file.graph, members.positives, members.negatives, members.options.aliases, *graph_file.options.files
    )
    as_data, output = output.format is not None or output.output is not None, output.check()
    check_side_files(plot, report)
    graph = graph_file.read()
    positives, negatives = members.read(graph)
    if not evaluate:
        kept = kept_columns(keep, graph, (graph_file.graph, members.positives), graph_file.options, members.options)
        shown = CANDIDATES if top is per_node is None else None
        top = top or (shown if output.format == "graphml" else None)
        ranked = Ranking(graph, positives, negatives, top, per_node, seed, all_nodes)
        table = ranked.table(significance)
        unreachable = int((table["score"] == 0).sum())
        details = [f"unreachable from every known member, so scored 0: {unreachable:,}"] * bool(unreachable)
        if significance:
            details.append(f"with a q_value of 0.05 or less: {int((table['q_value'] <= 0.05).sum()):,}")
        say(f"Ranking, seed {seed}: {counted(len(table), 'row')}", table.attrs["notes"] + details)
        if output.format == "graphml":
            subnetwork = Subnetwork.of(ranked, table)
            output.write(kept.add_to(as_arrow(subnetwork.nodes)), subnetwork.graph)
        else:
            output.write(kept.add_to(as_arrow(table)))
        if plot is not None:
            Subnetwork.of(ranked, table, shown).plot(plot, seed)
            say(f"Wrote {plot}")
        return
    from nodecast.evaluation import display  # only now, so that a plain ranking starts sooner
    from nodecast.evaluation import ranking_trials as ranking
    from nodecast.evaluation.report.page import file_names
    from nodecast.evaluation.report.ranking import write_ranking_report

    share = ranking.SHARE if share is None else share
    trials = ranking.try_ranking(graph, positives, negatives, share, ranking.REPEATS, top or ranking.K, seed)
    say("Evaluation", trials.notes)
    if as_data:
        say(trials.finding)
        output.write(trials.table)
    else:
        print_table(display.ranking(trials))
        print_findings([trials.finding], display.ranking_legend(trials))
    if report is not None:
        sources = file_names(graph=graph_file.graph, labels=members.positives, negatives=members.negatives)
        write_ranking_report(trials, report, sources)
        say(f"Wrote {report}")


def _describe(name: str, sets: "Sets") -> None:
    labels = "one set" if sets.labels is None else counted(len(sets), "label")
    say(f"{name}: {counted(len(sets.nodes), 'node')}, {labels}", sets.notes)
