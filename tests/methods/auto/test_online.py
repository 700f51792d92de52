import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from benchmarks import attributed_sets, communities, graphs
from nodecast.base.task import Task
from nodecast.methods.auto.online import correction, learner, schedule
from nodecast.methods.auto.online.trials import ALLOWANCE
from tests.graphs import from_rows


@pytest.fixture
def rarely(monkeypatch):
    """The schedule of a very large graph."""
    monkeypatch.setattr(schedule, "_OVERHEAD", 10**9)


@pytest.fixture
def fits(monkeypatch):
    """The number of labels in each fit so far."""
    sizes, classify = [], learner.classify
    monkeypatch.setattr(learner, "classify", lambda own, task: sizes.append(len(task.nodes)) or classify(own, task))
    return sizes


@pytest.fixture(scope="module")
def blocks():
    return graphs.social(2000, classes=3)


def labels_of(truth, nodes):
    return {int(node): int(truth[node]) for node in nodes}


def taught(graph, labels):
    model = nc.learner(graph)
    for node, label in labels.items():
        model.learn(node, label)
    return model


def rows(model):
    return np.array([[*model.probabilities(node).values()] for node in range(model.graph.n_nodes)])


def accuracy(model, truth, given):
    hidden = np.setdiff1d(np.arange(len(truth)), [*given])
    return np.mean([model.predict(node) == truth[node] for node in hidden[:: 1 + len(hidden) // 3000].tolist()])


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
def test_no_adversary_breaks_the_guarantee(answer, rarely):
    graph = nc.Graph.from_scipy(graphs.social(600)[0])
    ours, tree = duel(graph, graph.nodes.tolist(), lambda *trial: answer(*trial) or "a")
    assert ours[-1] > 2 * ALLOWANCE
    assert (ours <= 2 * tree + ALLOWANCE).all()


@pytest.mark.parametrize("at_once", [0, 10**12], ids=["corrected", "refitted"])
def test_the_guard_holds_even_if_every_fit_is_wrong(monkeypatch, at_once):
    def contrary(_, task):
        side = np.eye(2, dtype=np.float32)[(np.arange(401) <= 200).astype(int), : task.n_classes]
        return nc.Fit(side, info={"notes": []})

    monkeypatch.setattr(learner, "classify", contrary)
    monkeypatch.setattr(correction, "_STEP_SIZE", 0)
    monkeypatch.setattr(correction, "_PRECISION", 1e9)
    monkeypatch.setattr(schedule, "_AT_ONCE", at_once)
    order = np.random.default_rng(0).permutation(401).tolist()
    ours, tree = duel(octopus(20), order, lambda node, *_: node > 200)
    assert (ours - 2 * tree).max() == ALLOWANCE


def test_the_octopus_costs_few_mistakes(rarely):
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


def test_after_learn_many_it_answers_as_the_batch_does_from_one_fit(blocks, rarely, fits):
    adjacency, truth = blocks
    model, nodes = nc.learner(adjacency), graphs.reveal(truth, 0.015, 0)
    for part in np.split(nodes, [20, 28]):
        model.learn_many(labels_of(truth, part))
        assert [model.predict(node) for node in range(len(truth))] == model.predict_all().labels.tolist()
    assert fits == [20, 28, 30]
    np.testing.assert_allclose(rows(model), nc.predict(adjacency, labels_of(truth, nodes)).probabilities, atol=1e-6)


def test_fits_are_few_and_wait_until_somebody_asks(blocks, rarely, fits):
    adjacency, truth = blocks
    labels = labels_of(truth, graphs.reveal(truth, 1, 0))
    model = taught(adjacency, dict([*labels.items()][:-1]))
    assert not fits
    model.predict([*labels][-1])
    assert len(fits) == 1
    nc.replay(nc.learner(adjacency), labels)
    assert len(fits) < 12


@pytest.mark.parametrize("seed", range(3))
def test_answers_depend_on_the_labels_history_and_not_on_when_they_were_asked_for(blocks, rarely, monkeypatch, seed):
    monkeypatch.setattr(schedule, "RETRACTION", 5)
    (adjacency, truth), rng = blocks, np.random.default_rng(seed)
    asked, quiet = nc.learner(adjacency), nc.learner(adjacency)
    for node in rng.integers(400, size=300).tolist():
        label = rng.choice([truth[node], None, rng.integers(9)], p=[0.8, 0.17, 0.03])
        for model in (asked, quiet):
            model.learn(node, label)
        asked.probabilities(1999)
    np.testing.assert_array_equal(rows(asked), rows(quiet))


def test_a_replay_across_refits_equals_the_loop(blocks, rarely):
    adjacency, truth = blocks
    labels, model, guesses = labels_of(truth, graphs.reveal(truth, 0.4, 0)), nc.learner(adjacency), []
    for node, label in labels.items():
        guesses.append(model.predict(node))
        model.learn(node, label)
    assert nc.replay(nc.learner(adjacency), labels, [*labels]).predictions.tolist() == guesses


@given(st.integers(0, 999))
def test_the_correction_equals_its_dense_formula_and_is_undone_by_removal(seed):
    rng, size = np.random.default_rng(seed), 7
    weights = np.triu(rng.uniform(1, 2, (size, size)), 1)
    weights += weights.T
    graph, walk = nc.Graph.from_scipy(sp.csr_array(weights)).adjacency, weights / weights.sum(axis=1, keepdims=True)
    fitted, shift = rng.dirichlet(np.ones(3), size).astype(np.float32), np.zeros(3)
    edges, state = (
        correction.Edges(*graph.arrays, graph.degree),
        correction.no_correction(graph, fitted, np.arange(7) < 2),
    )
    correction.add(edges, state, 4, 1, shift)
    correction.smoothed(edges, state, 6, shift)

    brought = 0.5 * np.eye(size) + sum(0.8**step * np.linalg.matrix_power(walk, step + 1) for step in range(4))
    mass = brought[[0, 1, 4]].sum(axis=0) + 0.01 * brought[:2].sum() * graph.degree / graph.degree.sum()
    np.testing.assert_allclose(shift, walk[6] @ (brought[4] / mass) * (np.eye(3)[1] - fitted[4]), rtol=1e-4)
    correction.remove(edges, state, 4, 1, shift)
    np.testing.assert_allclose(state.residuals, 0, atol=1e-6)
    assert not state.waiting.any()


def test_labels_since_the_last_fit_count(rarely, fits):
    adjacency, truth = graphs.grid(3000)
    nodes, model = graphs.reveal(truth, 0.05, 0), nc.learner(adjacency)
    model.learn_many(labels_of(truth, nodes[:50]))
    before = accuracy(model, truth, nodes)
    for node in nodes[50:].tolist():
        model.learn(node, truth[node])
    assert 1 - accuracy(model, truth, nodes) < 0.85 * (1 - before)
    assert fits == [50]


def test_a_label_that_is_taken_back_leaves_no_trace(blocks, rarely):
    adjacency, truth = blocks
    labels, model = labels_of(truth, range(50)), nc.learner(adjacency)
    model.learn_many({**labels, 50: "slip"})
    model.predict(51)
    model.forget(50)
    np.testing.assert_allclose(rows(model), nc.predict(adjacency, labels).probabilities, atol=1e-6)


def test_it_learns_that_neighbours_differ():
    rng = np.random.default_rng(0)
    source = rng.integers(900, size=3000)
    graph = nc.Graph.from_edges(source, 3 * rng.integers(300, size=3000) + (source + 1) % 3, nodes=range(900))
    played = nc.replay(nc.learner(graph), {node: node % 3 for node in range(900)})
    assert played.wrong[450:].mean() < 0.15


def test_features_save_a_tenth_of_the_mistakes_on_cora(shared, monkeypatch):
    monkeypatch.setattr(schedule, "_GROWTH", (1, 1))  # fewer fits, for the test's sake
    monkeypatch.setattr(schedule, "_AT_ONCE", 0)
    cora = attributed_sets.load("cora")
    truth, plain = dict(enumerate(cora.truth.astype(int).tolist())), nc.Graph.from_scipy(cora.graph.to_scipy())
    assert nc.replay(nc.learner(cora.graph), truth).mistakes <= 0.9 * nc.replay(nc.learner(plain), truth).mistakes


def cliques(count, size):
    """In a ring."""
    inside = sp.block_diag([np.ones((size, size))] * count).tocoo()
    first = np.arange(count) * size
    ends = np.append(inside.row, first), np.append(inside.col, np.roll(first, 1) + 1)
    return graphs.undirected(*ends, count * size)


@pytest.mark.parametrize(("count", "size", "classes"), [(50, 20, 3), (30, 10, 2)])
def test_one_label_in_each_community_decides_it(count, size, classes):
    adjacency, truth = cliques(count, size), np.arange(count * size) // size % classes
    nodes = nc.learner(adjacency).suggest(count) if size == 20 else range(5, count * size, size)
    assert accuracy(taught(adjacency, labels_of(truth, nodes)), truth, nodes) >= 0.99


def test_blobs_that_were_labelled_as_suggested():
    rng, truth = np.random.default_rng(0), np.arange(1500) % 30
    graph = nc.Graph.from_features(4 * rng.normal(size=(30, 8))[truth] + rng.normal(size=(1500, 8)))
    labels = labels_of(truth, nc.learner(graph).suggest(30))
    best = communities.accuracy(nc.predict(graph, labels, "harmonic"), truth)
    assert accuracy(taught(graph, labels), truth, labels) >= best - 0.02 > 0.9


@pytest.mark.parametrize("normal", [32, 1001])
def test_one_label_claims_a_block_that_had_none(normal):
    rng, size = np.random.default_rng(0), 70_000
    source = np.repeat(np.arange(2 * size), 5)
    target = source // size * size + rng.integers(size, size=len(source))
    adjacency, truth = graphs.undirected(np.append(source, 0), np.append(target, size), 2 * size), np.arange(2 * size)
    labels = {**dict.fromkeys(range(1, normal + 1), "normal"), size + 9: "fraud"}
    assert accuracy(taught(adjacency, labels), np.where(truth < size, "normal", "fraud"), labels) >= 0.99


@pytest.mark.parametrize("choice", communities.CHOICES)
def test_where_harmonic_is_right_in_clear_communities_so_is_the_learner(choice):
    scores = []
    for seed in range(10):
        graph, labels, truth = communities.task(choice, seed, most_nodes=1500)
        if communities.accuracy(nc.predict(graph, labels, "harmonic"), truth) >= 0.99:
            scores.append(accuracy(taught(graph, labels), truth, labels))
    assert len(scores) >= 5
    assert min(scores) >= 0.95
