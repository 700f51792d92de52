import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from benchmarks import graphs
from nodecast.base.task import Task
from nodecast.methods.auto import online, traces
from nodecast.methods.auto.trial import ALLOWANCE
from tests.graphs import awkward, from_rows, some_labels


def octopus(arms):
    """Node 0 is the head. Each arm is a path of as many nodes as there are arms."""
    return from_rows([(0 if node % arms == 0 else node, node + 1, 1.0) for node in range(arms * arms)])


def duel(graph, order, answer):
    """The mistakes so far of auto and of its tree, after each trial. `answer` sees both of their predictions."""
    models, wrong = (nc.learner(graph, seed=3), nc.learner(graph, "wta:trees=1", seed=3)), []
    for node in order:
        guesses = [model.predict(node) for model in models]
        label = answer(node, *guesses)
        wrong.append([guess != label for guess in guesses])
        for model in models:
            model.learn(node, label)
    return np.cumsum(wrong, axis=0).T


@pytest.mark.parametrize(
    "answer",
    [
        lambda _, ours, tree: "b" if ours == "a" else "a",
        lambda node, ours, tree: tree if tree != ours else "ab"[node % 9 == 0],
    ],
    ids=["contradicts", "sides-with-the-tree"],
)
def test_no_adversary_breaks_the_guarantee(answer):
    graph = nc.Graph.from_scipy(graphs.social(600)[0])
    ours, tree = duel(graph, graph.nodes.tolist(), lambda *trial: answer(*trial) or "a")
    assert ours[-1] > 2 * ALLOWANCE
    assert (ours <= 2 * tree + ALLOWANCE).all()


def test_the_guard_holds_even_if_every_weight_is_wrong(monkeypatch):
    monkeypatch.setattr(online, "PRIOR", online.PRIOR._replace(mean=-99 * online.PRIOR.mean))
    monkeypatch.setattr(online.AutoLearner, "_update", lambda self: setattr(self, "_due", self._due + 8))
    order = np.random.default_rng(0).permutation(401).tolist()
    ours, tree = duel(octopus(20), order, lambda node, *_: node > 200)
    assert (ours - 2 * tree).max() == ALLOWANCE


def test_the_octopus_costs_few_mistakes():
    graph, arms = octopus(30), 30
    truth = {node: int(node > 0 and node <= arms) for node in range(graph.n_nodes)}  # one arm is cut off
    truth_by_tips = {node: int(node % arms != 1 or node == 0) for node in truth}
    tips = list(range(arms, graph.n_nodes, arms))
    for labels in (truth, truth_by_tips):
        order = [0, *tips, *(node for node in range(1, graph.n_nodes) if node % arms)]
        ours, tree = duel(graph, order, lambda node, *_, labels=labels: labels[node])
        task = Task(graph.adjacency, np.arange(len(labels), dtype=np.int32), np.int32([*labels.values()]), 2, 3)
        assert (ours <= 2 * tree + ALLOWANCE).all()
        assert ours[-1] <= nc.methods.Auto().bound(task) == 2 * nc.methods.WTA(trees=1).bound(task) + ALLOWANCE


@given(st.integers(0, 999))
def test_a_forgotten_label_leaves_no_trace(seed):
    graph = awkward(seed)
    *earlier, (node, label) = some_labels(graph, seed, count=min(5, graph.n_nodes)).items()
    model = nc.learner(graph, classes=list("abc"))
    model.learn_many(dict(earlier))
    before = [array.copy() for array in model._online._traces]
    model.learn(node, label)
    model.forget(node)
    for name, was, now in zip(model._online._traces._fields, before, model._online._traces, strict=True):
        if name in ("code", "waiting", "mass", "present", "totals", "pairs"):
            np.testing.assert_array_equal(now, was)


@given(st.integers(0, 999))
def test_the_canvass_equals_a_dense_walk(seed):
    rng, size = np.random.default_rng(seed), 7
    weights = np.triu(rng.uniform(1, 2, (size, size)), 1)
    weights += weights.T
    model = nc.learner(nc.Graph.from_scipy(sp.csr_array(weights)), classes=range(3))
    model.learn_many({node: int(rng.integers(3)) for node in range(1, 4)})
    state, heard = model._online._traces, np.empty(3)
    traces._canvass(*model._online._edges()[:4], state, 0, heard)

    leading = state.mass[:, :3] ** 4
    leading /= leading.sum(axis=1, keepdims=True) + (0.1 * 3 * state.traits[:, :1]) ** 4
    said, reach = state.code[:, None] == np.arange(3), traces.reach_for(size * (size - 1), 3.0) / 2
    walking, expected = np.eye(size)[0], np.zeros(3)
    for step in range(6):
        arrived = walking @ (weights / weights.sum(axis=1, keepdims=True))
        passed = arrived * np.where(said.any(axis=1), 0.7, 1)
        walking = 0.85 * passed * (passed * reach >= size - 1) * (step < 5)
        expected += (arrived - passed) @ said + (passed - walking) @ leading
    np.testing.assert_allclose(heard, expected)
    assert not state.waiting.any()


def test_it_learns_that_neighbours_differ():
    rng = np.random.default_rng(0)
    source = rng.integers(900, size=3000)
    graph = nc.Graph.from_edges(source, 3 * rng.integers(300, size=3000) + (source + 1) % 3, nodes=range(900))
    source, target, _ = graph.edges()
    assert (source % 3 != target % 3).all()
    played = nc.replay(nc.learner(graph), {node: node % 3 for node in range(900)})
    assert played.wrong[450:].mean() < 0.15


def test_labels_sorted_by_class_teach_the_same():
    adjacency, truth = graphs.social(2000, classes=3)
    nodes, rows = graphs.reveal(truth, 0.2, 0), []
    for order in (nodes, nodes[np.argsort(truth[nodes])]):
        model = nc.learner(adjacency, classes=range(3))
        model.learn_many({node: truth[node] for node in order.tolist()})
        rows.append([[*model.probabilities(node).values()] for node in range(len(truth))])
    np.testing.assert_allclose(*rows)
    assert np.mean(np.argmax(rows[0], axis=1) == truth) > 0.9
