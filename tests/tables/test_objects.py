"""Graphs and labels as other libraries hold them.

The tests of PyTorch Geometric and AnnData run on stand-ins, and also on the real classes where those are installed.
"""

from pathlib import Path
from types import SimpleNamespace

import dask.dataframe as dd
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array, csr_matrix
from sklearn.metrics import accuracy_score

import nodecast as nc
from tests.edges import relations, weights

ENDS = np.array([[2, 0, 3], [0, 3, 1]])  # the path 2-0-3-1
PATH = nc.Graph.from_edges(*ENDS)
TRUTH = {2: 0, 0: 0, 3: 1, 1: 1}


def predicted(graph, labels):
    result = nc.predict(graph, labels, "nearest")
    return dict(zip(result.nodes.tolist(), result.labels.tolist(), strict=True))


class Tensor:
    """Like one with a gradient, which NumPy cannot take until it is detached."""

    def __init__(self, values):
        self._values = np.asarray(values)
        self.shape, self.ndim = self._values.shape, self._values.ndim

    def detach(self):
        return SimpleNamespace(cpu=lambda: self._values)

    def __array__(self, *_, **__):
        raise RuntimeError("Use tensor.detach().numpy() instead.")


class Store(dict):
    __setattr__ = dict.__setitem__

    def __getattr__(self, name):
        if name == "num_nodes" and "x" in self:
            return self["x"].shape[0]
        return self[name] if name in self else object.__getattribute__(self, name)


class HeteroData:
    def __init__(self):
        self._stores = {}

    def __getitem__(self, key):
        return self._stores.setdefault(key, Store())

    node_types = property(lambda self: [key for key in self._stores if isinstance(key, str)])
    edge_types = property(lambda self: [key for key in self._stores if isinstance(key, tuple)])


@pytest.fixture(params=["stand-in", "real"])
def pyg(request):
    if request.param == "stand-in":
        return SimpleNamespace(Data=SimpleNamespace, HeteroData=HeteroData, tensor=Tensor)
    data, torch = pytest.importorskip("torch_geometric.data"), pytest.importorskip("torch")
    return SimpleNamespace(Data=data.Data, HeteroData=data.HeteroData, tensor=torch.tensor)


def test_data_brings_its_features_and_directions(pyg):
    data = pyg.Data(edge_index=pyg.tensor(ENDS), x=pyg.tensor(np.arange(5.0)[:, None]), num_nodes=5)
    result = nc.predict(data, pyg.tensor([-1, 1, 0, -1, -1]), "nearest")
    assert result.labels.tolist() == [0, 1, 0, 1, None]
    assert (result.graph.directed, result.graph.features.numbers.ravel().tolist()) == (True, [0, 1, 2, 3, 4])
    both = pyg.Data(edge_index=pyg.tensor(np.hstack([ENDS, ENDS[::-1]])), edge_weight=pyg.tensor([1.0, 2, 3] * 2))
    assert weights(graph := nc.read_graph(both)) == {(0, 2): 1, (0, 3): 2, (1, 3): 3}
    assert not graph.attributes


def test_other_tensors():
    torch = pytest.importorskip("torch")
    adjacency = torch.sparse_coo_tensor(ENDS, torch.ones(3), (4, 4))
    assert predicted(adjacency, dict(zip(torch.tensor([2, 1]), torch.tensor([0, 1]), strict=True))) == TRUTH
    graph = nc.Graph.from_edges(*torch.tensor(ENDS), torch.ones(3, requires_grad=True), range(4))
    assert graph.with_features(torch.eye(4).bfloat16()).subgraph(torch.arange(4) > 0).features.shape == (3, 4)


def test_a_bag_of_words_in_a_dense_tensor_becomes_sparse(pyg):
    graph = nc.read_graph(pyg.Data(edge_index=pyg.tensor(ENDS), x=pyg.tensor(np.eye(4, 200))))
    assert graph.features.sparse.indices.tolist() == [0, 1, 2, 3]


def test_edge_attr_is_named_or_used(pyg):
    data = pyg.Data(edge_index=pyg.tensor(ENDS), edge_attr=pyg.tensor([[1.0, 2], [3, 4], [5, 6]]), num_nodes=4)
    assert "edge_attr is not used" in nc.predict(data, {2: "a"}, "nearest").info["notes"][0]
    graph = nc.read_graph(data, edge_features=["edge_attr"])
    assert ("sum of edge_attr[1] over incoming edges" in graph.features.columns, graph.info["notes"]) == (True, [])


def hetero_expectations(graph):
    assert graph.nodes.tolist() == ["0", "1", "2", "author:0", "author:1"]
    assert graph.types == ("cites", "writes")
    assert relations(graph)["cites", "1", "0"] == relations(graph)["writes", "author:1", "2"] == 1
    assert graph.features.present.tolist() == [True] * 3 + [False] * 2


def test_hetero_data(pyg):
    data = pyg.HeteroData()
    data["author"].num_nodes = 2
    data["paper"].x, data["paper"].y = pyg.tensor([[1.0], [2.0], [3.0]]), pyg.tensor([0, -1, 1])
    data["paper", "cites", "paper"].edge_index = pyg.tensor([[1], [0]])
    data["author", "writes", "paper"].edge_index = pyg.tensor([[0, 1], [0, 2]])
    data["paper", "rev_writes", "author"].edge_index = pyg.tensor([[0, 2], [0, 1]])
    hetero_expectations(nc.read_graph(data))
    assert nc.predict(data, data["paper"].y, "nearest").labels.tolist() == [0, 0, 1, 0, 1]


def test_ogb_dictionaries():
    graph = {"edge_index": ENDS, "edge_feat": None, "node_feat": np.ones((4, 2)), "num_nodes": 4}
    assert predicted(graph, np.array([[np.nan], [1], [0], [np.nan]])) == TRUTH
    hetero = {
        "edge_index_dict": {
            ("author", "writes", "paper"): np.array([[0, 1], [0, 2]]),
            ("paper", "cites", "paper"): np.array([[1], [0]]),
        },
        "edge_feat_dict": None,
        "node_feat_dict": {"paper": np.ones((3, 2))},
        "num_nodes_dict": {"author": 2, "paper": 3},
    }
    hetero_expectations(nc.read_graph(hetero))
    assert predicted(hetero, {"paper": np.array([[0], [-1], [1]])})["1"] == 0


@pytest.mark.parametrize("real", [False, True])
def test_anndata_with_a_column_of_obs(real):
    obs = pd.DataFrame({"cell_type": pd.Categorical(["T", None, None, "B"])}, index=list("wxyz"))
    parts = {"obs": obs, "obsm": {"X_pca": np.eye(4, 2)}, "obsp": {"connectivities": csr_matrix(np.eye(4, k=1))}}
    data = pytest.importorskip("anndata").AnnData(**parts) if real else SimpleNamespace(**parts, obs_names=obs.index)
    for labels in ("cell_type", data.obs["cell_type"], data.obs):
        assert predicted(data, labels) == {"w": "T", "x": "T", "y": "B", "z": "B"}
    assert nc.read_graph(data).features.shape == (4, 2)
    with pytest.raises(nc.InputError, match="Its columns are 'cell_type'"):
        nc.predict(data, "type")


@pytest.mark.parametrize(
    "labels",
    [
        [None, 1, 0, None],
        np.array([-1, 1, 0, -1]),
        np.array([-1, 1, 0, -1], ">i4"),
        np.array([np.nan, 1, 0, -1]),
        np.ma.array([5, 1, 0, 5], mask=[True, False, False, True]),
        np.array([[0, 0], [0, 1], [1, 0], [0, 0]]),
        pd.Series([-1, 1, 0, -1]),
        pd.Categorical([None, 1, 0, None]),
        pl.Series([None, 1, 0, None], dtype=pl.Int128),
        pd.DataFrame({"label": [None, 1, 0, None]}),
        pd.DataFrame({"age": [2, 1, 1, 0], "label": [None, 1, 0, None]}),
        pd.DataFrame({"age": [0, 3], "label": [0, 1]}, index=pd.Index([2, 1], name="person")),
        pd.DataFrame({"age": [0, 3], "label": [0, 1]}, index=[2, 1]),
        pd.DataFrame({"county": [2, 1], "label": [0, 1]}),
        pl.LazyFrame({"node": [2, 1], "label": [0, 1]}),
        dd.from_pandas(pd.Series({1: 1, 2: 0}), npartitions=2),
    ],
    ids=lambda labels: type(labels).__name__,
)
def test_labels_go_to_the_nodes_that_they_name(labels):
    assert predicted(PATH, labels) == TRUTH


def test_minus_one_can_be_a_class_or_a_value():
    assert predicted(PATH, np.array([-1, 1, -1, 1])) == {2: -1, 0: -1, 3: 1, 1: 1}
    assert predicted(PATH, {2: -1, 1: 0})[0] == -1
    assert nc.interpolate(PATH, [None, 2, -1, None]).tolist() == pytest.approx([-1, 0, 1, 2])


def test_an_array_needs_numbered_nodes_and_the_advice_is_right():
    graph, labels = nc.Graph.from_edges([30, 10], [10, 20]), ["x", "y", None]
    with pytest.raises(nc.InputError, match=r"pandas\.Series\(labels, index=ids\)"):
        nc.predict(graph, labels)
    assert predicted(graph, pd.Series(labels, index=[10, 20, 30])) == {30: "x", 10: "x", 20: "y"}


def test_an_index_saved_in_parquet_names_the_nodes():
    path = Path(__file__).parents[1] / "io" / "samples" / "indexed.parquet"
    assert dict(nc.read_labels(path)) == {0: "x", 1: "y", 2: "x"}


def test_intervals_are_classes():
    bands = pd.cut(pd.Series({2: 1.0, 1: 9.0}), [0, 5, 10])
    for labels in (bands, bands.to_frame("label")):
        assert str(predicted(PATH, labels)[3]) == "(5, 10]"


def test_scikit_learn_scores_the_labels():
    truth = np.array([0, 1, 0, 1])
    assert accuracy_score(truth, nc.predict(ENDS, [-1, 1, 0, -1], "nearest").labels) == 1
    assert accuracy_score(truth > 0, nc.predict(ENDS, {1: True, 2: False}, "nearest").labels) == 1


@pytest.mark.parametrize(
    "graph",
    [
        ENDS.T,
        ENDS.T.astype(float),
        ENDS.astype(">i8"),
        list(map(tuple, ENDS.T.tolist())),
        csr_array((np.ones(3), tuple(ENDS)), (4, 4)).astype(np.float32),
        pd.DataFrame(ENDS.T.astype(">i4"), columns=["source", "target"]),
        pd.DataFrame({"source": ENDS[0], "target": ENDS[1], "weight": 1}).set_index(["source", "target"]),
        pd.DataFrame(ENDS.T, index=pd.Index([7, 8, 9], name="id")),
        pl.LazyFrame({"source": ENDS[0], "target": ENDS[1]}).cast(pl.Int128),
        dd.from_pandas(pd.DataFrame(ENDS.T, columns=["source", "target"]), npartitions=2),
    ],
    ids=lambda graph: type(graph).__name__,
)
def test_more_forms_of_edges(graph):
    assert {int(node): label for node, label in predicted(graph, [None, 1, 0, None]).items()} == TRUTH


def test_two_columns_of_ids():
    assert nc.read_graph(np.array([[30, 10], [10, 20], [20, 90]])).nodes.tolist() == [10, 20, 30, 90]
    assert nc.read_graph(np.array([["a", "b"], ["b", "c"], ["c", "d"]])).nodes.tolist() == list("abcd")


@pytest.mark.parametrize(
    "make",
    [
        lambda: nc.Graph.from_edges([0, 1], [1, 2], [[1, 2], [3]]),
        lambda: nc.read_graph(pd.DataFrame({"source": [0], "target": [1], "weight": [[1, 2]]})),
        lambda: nc.read_graph(pd.DataFrame({"source": [[0]], "target": [1]})),
        lambda: nc.read_graph(nx.Graph([(0, 1, {"weight": [1, 2]})])),
        lambda: nc.predict(PATH, np.ones((4, 2))),
        lambda: nc.predict(PATH, "label"),
        lambda: PATH.with_features("nodes.csv"),
        lambda: PATH.with_features(np.ones((4, 2, 2))),
    ],
)
def test_what_cannot_be_read_is_an_input_error(make):
    with pytest.raises(nc.InputError):
        make()


@pytest.mark.parametrize("convert", [lambda graph: graph, igraph.Graph.from_networkx])
def test_an_unused_edge_attribute_is_named_and_can_be_used(convert):
    graph = convert(nx.DiGraph([(0, 1, {"amount": 5, "kind": "x"}), (2, 1, {"amount": 7, "kind": "y"})]))
    assert "edge attributes not used: 'amount'" in nc.predict(graph, {0: "a"}, "nearest").info["notes"][0]
    read = nc.read_graph(graph, weight="amount", type="kind")
    assert (relations(read), read.info["notes"]) == ({("x", 0, 1): 5, ("y", 2, 1): 7}, [])
