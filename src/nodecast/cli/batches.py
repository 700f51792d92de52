"""Read what `store grow` adds."""

import nodecast as nc
from nodecast.cli.console import say
from nodecast.cli.graph_options import GraphOptions
from nodecast.core.errors import InputError
from nodecast.core.notes import warning


def read_batch(graph: "nc.Graph", options: GraphOptions, path: str | None, replacing: bool) -> "nc.Graph":
    """The edges and node features that `options` and `path` name, read as those of `graph` were."""
    from nodecast.graph.graph import changed, edgeless
    from nodecast.live.batches import from_files
    from nodecast.tables.edges import EdgeOptions

    if path is None and not options.edges:
        nodes = edgeless(graph.index)
        return options.read(options.nodes.node_features, nodes, changed(nodes, node_features=graph.node_features))
    info, given = graph.info, {"repeats": options.repeats, "min_weight": options.min_weight}
    given = {name: value for name, value in given.items() if value is not None}
    if replacing:  # these weights need not be like the first, nor be there at all
        info["reading"] = {
            kind: own if own.get("weight", "none") == "none" else own | {"weight": None}
            for kind, own in info.get("reading", {}).items()
        }
        batch = options.read(path, None, changed(graph, info=info | given))
        return EdgeOptions(min_weight=options.min_weight).finish(batch, [])
    if "reading" not in info:  # made by nodecast 0.1, or not from a table: the options have to be given
        if graph.adjacency.is_weighted and not (given or options.weight):
            doubt = "The store does not know how its first graph was read. This one is read with the default options."
            say("Options", [warning(doubt)])
        batch = options.read(path, None, changed(graph, info=given | info))
        batch = changed(batch, info=batch.info | given)
    else:
        for name in (name for name, value in given.items() if value != info.get(name)):
            option = f"--{name.replace('_', '-')}"
            made = f"with {option} {info[name]}" if name in info else f"without {option}"
            raise InputError(f"The store was made {made}, which holds for all its edges. Leave the option out.")
        batch = options.read(path, None, graph)
    return from_files(batch, options.tables(path))
