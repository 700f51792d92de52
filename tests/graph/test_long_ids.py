import numpy as np
import pyarrow as pa

import nodecast as nc
from nodecast.io.writers import write_table


def test_ids_of_more_than_2_gib_in_all(tmp_path):
    lengths = 1_000_000 + np.arange(2_200, dtype=np.int32).reshape(-1, 20)
    letters = pa.py_buffer(b"x" * int(lengths[-1].sum()))  # every chunk cuts the same bytes in other places
    offsets = (pa.py_buffer(np.r_[0, row.cumsum()].astype(np.int32)) for row in lengths)
    ids = pa.chunked_array([pa.StringArray.from_buffers(20, bounds, letters) for bounds in offsets])
    graph = nc.Graph.from_edges(ids[:1_100], ids[1_100:])
    assert (graph.n_nodes, graph.n_edges) == (2_200, 1_100)
    write_table({"node": graph.index.column[-2:]}, tmp_path / "last.csv")
    assert list(map(len, (tmp_path / "last.csv").read_text().split())) == [4, 1_001_099, 1_002_199]
