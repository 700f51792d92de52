from typing import TYPE_CHECKING, Annotated

from typer import Option

from nodecast.cli.commands.store import StorePath
from nodecast.cli.console import counted, say
from nodecast.cli.options import Encoding, text
from nodecast.cli.stores import describe, opened
from nodecast.core.extras import require

if TYPE_CHECKING:
    from nodecast import Graph
    from nodecast.live.server.views import Details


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
    encoding: Encoding = None,
) -> None:
    """Serve a store over HTTP, with a page for labelling.

    Prints the address once it is ready. The routes are described at /openapi.json.
    """
    for module in ("fastapi", "uvicorn"):
        require(module, "serve", "Serving")
    from nodecast.live.server import app, listening

    with listening.listen(host, port, token) as listener, opened(file) as store:
        describe(store)
        table = None if details is None else _read_details(details, node, encoding, store.graph)
        listening.prepare(store)
        say("Ready. Open this address to label nodes; Ctrl-C stops the server.")
        print(listening.address_of(listener), flush=True)
        listening.run(app.build(store, token, table), listener)


def _read_details(path: str, node: str | None, encoding: str | None, graph: "Graph") -> "Details":
    from nodecast.graph.matching import match
    from nodecast.io.formats import Dialect, read_table
    from nodecast.live.server.views import Details
    from nodecast.tables.labelling import node_column

    table = read_table(path, Dialect(encoding=encoding))
    table = table.with_header(None, lambda headed: not any(cell in graph for cell in headed.header or []))
    column = node_column(table, graph) if node is None else table.find(node, "node")
    details = Details(table, column)
    found = int((match(graph, details.index) >= 0).sum())
    say(f"Details {path}: {counted(found, 'node')} of the graph, with ids from {table.title(column)}")
    return details
