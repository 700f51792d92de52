"""A graph's edges in a form that compares with ==."""


def weights(graph):
    return {tuple(sorted((source, target))): weight for source, target, weight in zip(*graph.edges(), strict=True)}


def relations(graph):
    """The weight of each stored entry, by type, source and target."""
    return {
        (relation.name, graph.index[node], graph.index[relation.indices[entry]]): relation.weights[entry]
        for relation in graph.attributes.relations
        for node in range(graph.n_nodes)
        for entry in range(relation.indptr[node], relation.indptr[node + 1])
    }


def carried(graph):
    """All that a graph tells a method. Arrays are bytes, so that gaps compare equal."""
    parts = [(graph.directed, graph.types), graph.nodes.tolist(), [array.tobytes() for array in graph.adjacency.arrays]]
    for own in graph.attributes.relations:
        arrays = own.indptr, own.indices, own.weights, own.counts
        parts.append((own.name, own.directed, own.negative, [a is None or a.tobytes() for a in arrays]))
    if (features := graph.features) is not None:
        sparse = [] if features.sparse is None else [features.sparse.data, *features.sparse.nonzero()]
        arrays = features.numbers + 0, features.categories, features.present, *(a.astype(float) for a in sparse)
        parts.append((features.columns, [own.to_pylist() for own in features.levels], [a.tobytes() for a in arrays]))
    return parts
