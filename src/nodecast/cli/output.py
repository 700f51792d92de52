"""The files that a command writes."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

import nodecast as nc
from nodecast.cli.console import counted, say
from nodecast.cli.options import Verbatim, text
from nodecast.core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Output:
    output: Annotated[str | None, text("FILE", "Write here, not to standard output.", "--output", "-o")] = None
    format: Annotated[
        str | None, text("NAME", "csv, tsv, jsonl, json, parquet or graphml; by default as FILE ends.", "--format")
    ] = None
    verbatim: Verbatim = False

    def check(self, formats: tuple[str, ...] | None = None) -> "Output":
        """Refuse at once a file that cannot be written, or that is a store or another file of the command."""
        from nodecast.io.atomic import check_writable
        from nodecast.io.writers import FORMATS, output_format

        if self.output not in (None, "-"):
            check_writable(str(self.output))
        return replace(self, format=output_format(self.output, self.format, formats or FORMATS))

    def write(self, table: Any, graph: "nc.Graph | None" = None) -> None:
        """Write a frame, an Arrow table or a mapping of columns. One with a row per node of `graph` may be GraphML."""
        from nodecast.io.graphml import write_graphml
        from nodecast.io.writers import write_table

        if self.format == "graphml" and graph is not None:
            write_graphml(graph, table, self.output)
            return self.describe()
        self.describe(write_table(table, self.output, self.format, self.verbatim))

    def write_nodes(self, table: Any, graph: "nc.Graph", all_nodes: bool) -> None:
        """Write an Arrow table with a row per node. Of a bipartite graph, only the first kind unless `all_nodes`."""
        from nodecast.api.export import first_kind_rows

        if not all_nodes and self.format != "graphml" and graph.info.get("second_kinds"):
            count, table = len(table), first_kind_rows(table, graph)
            say(f"Rows left out for nodes of the second kind (see --all-nodes): {count - len(table):,}")
        self.write(table, graph)

    def describe(self, escaped: int = 0) -> None:
        if escaped:
            say(f"{counted(escaped, 'cell')} got an apostrophe, so as not to run as a formula (see --verbatim)")
        if self.output not in (None, "-"):
            say(f"Wrote {self.output}")


def check_side_files(plot: str | None = None, report: str | None = None) -> None:
    """Refuse at once a picture or a report that cannot be made."""
    if "-" in (plot, report):
        raise InputError(f"{'--plot' if plot == '-' else '--report'} needs the name of a file.")
    if plot is not None:
        from nodecast.plot.canvas import check_picture

        check_picture(plot)
    if report is not None:
        from nodecast.evaluation.report.page import check_report

        check_report(report)
