from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from nodecast.cli.commands.store import StorePath
from nodecast.cli.console import counted, say
from nodecast.cli.options import Encoding, text
from nodecast.cli.stores import describe, opened
from nodecast.core.errors import InputError
from nodecast.core.extras import require

if TYPE_CHECKING:
    from nodecast import Graph
    from nodecast.live.server.details import Details


def command(
    file: StorePath,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None,
        Option(metavar="TEXT", envvar="NODECAST_TOKEN", help="Required of every request. Prefer the variable."),
    ] = None,
    details: Annotated[str | None, text("TABLE", "A header, and a row per node, to show.", "--details")] = None,
    node: Annotated[str | None, text("COLUMN", "The ids in that table.", "--node")] = None,
    title: Annotated[str | None, text("COLUMN", "The nodes' titles in that table.", "--title")] = None,
    pictures: Annotated[str | None, text("FOLDER", "Holds the pictures that the table names.", "--pictures")] = None,
    encoding: Encoding = None,
) -> None:
    """Serve a store over HTTP, with a page for labelling.

    Prints the address once it is ready. The routes are described at /openapi.json.
    """
    if details is None and (node, title, pictures) != (None, None, None):
        raise InputError("--node, --title and --pictures describe a table. Name it with --details.")
    for module in ("fastapi", "uvicorn"):
        require(module, "serve", "Serving")
    from nodecast.live.server import app, listening

    with listening.listen(host, port, token) as listener, opened(file) as store:
        describe(store)
        table = None if details is None else _read_details(details, node, title, pictures, encoding, store.graph)
        listening.prepare(store)
        say("Ready. Open this address to label nodes; Ctrl-C stops the server.")
        print(listening.address_of(listener), flush=True)
        listening.run(app.build(store, token, table), listener)


def _read_details(
    path: str, node: str | None, title: str | None, pictures: str | None, encoding: str | None, graph: "Graph"
) -> "Details":
    from nodecast.graph.columns import to_list
    from nodecast.graph.matching import match
    from nodecast.io.formats import Dialect, read_table
    from nodecast.live.server.details import Details
    from nodecast.tables.labelling import node_column

    table = read_table(path, Dialect(encoding=encoding))
    table = table.with_header(None, lambda headed: not any(cell in graph for cell in headed.header or []))
    column = node_column(table, graph) if node is None else table.find(node, "node")
    folder = None if pictures is None else Path(pictures).expanduser()
    details = Details(table, column, None if title is None else table.find(title, "title"), folder)
    found = int((match(graph, details.index) >= 0).sum())
    say(f"Details {path}: {counted(found, 'node')} of the graph, with ids from {table.title(column)}")
    if details.title_column is not None:
        say(f"Titles from {table.title(details.title_column)} (see --title)")
    if details.picture_column is not None and folder is None:
        say(f"To show the pictures in {table.title(details.picture_column)}, name their folder with --pictures")
    elif details.picture_column is not None:
        first = to_list(details.index.column[:1000])
        shown = sum(details.picture(node) is not None for node in first)
        say(f"Pictures from {table.title(details.picture_column)}: found {shown:,} of the first {len(first):,}")
    return details
