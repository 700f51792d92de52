"""Names by which people know nodes, beside their ids."""

from typing import NamedTuple

import numpy as np

from nodecast.graph.columns import Column, to_list
from nodecast.graph.index import Index


class NodeNames(NamedTuple):
    ids: Index
    names: Column  # one for each of `ids`

    def of(self, ids: Column) -> list[str]:
        """Each one's name, or else its id."""
        found, names = self.ids.find(ids), np.array(to_list(self.names), object)
        return [str(own if at < 0 else names[at]) for own, at in zip(to_list(ids), found.tolist(), strict=True)]
