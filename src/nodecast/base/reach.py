"""Which nodes a label can say something about."""

import numpy as np

from nodecast.core.arrays import Ints
from nodecast.core.grouping import number_sets, singletons, unite_all
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.attributes import Attributes


def joined_components(graph: Adjacency, attributes: Attributes) -> Ints:
    """Each node's connected component, where negative edges connect too, and so does having features."""
    negative = [relation for relation in attributes.relations if relation.negative]
    if graph.n_components <= 1 or (attributes.features is None and not negative):
        return graph.component
    sets, component = singletons(graph.n_components), graph.component
    for relation in negative:
        unite_all(sets, np.repeat(component, np.diff(relation.indptr)), component[relation.indices])
    if attributes.features is not None:
        featured = component[attributes.features.present]
        unite_all(sets, featured[:-1], featured[1:])
    number_sets(sets)
    return sets[component]
