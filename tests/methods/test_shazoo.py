import itertools

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from tests.graphs import from_rows, some_labels


def by_the_definition(tree, labels, node):
    """The classes of the nearest connection nodes whose lightest cuts have one best class."""
    free, classes = [other for other in tree if other not in labels], sorted(set(labels.values()))
    cuts = {}
    for choice in itertools.product(classes, repeat=len(free)):
        whole = labels | dict(zip(free, choice, strict=True))
        cut = sum(weight for one, other, weight in tree.edges(data="weight") if whole[one] != whole[other])
        for pair in zip(free, choice, strict=True):
            cuts[pair] = min(cuts.get(pair, np.inf), cut)
    forks = {fork for fork in free if len({nx.shortest_path(tree, fork, other)[1] for other in labels}) >= 3}
    decided = dict(labels)
    for fork in forks:
        best = [name for name in classes if cuts[fork, name] == min(cuts[fork, other] for other in classes)]
        decided |= {fork: best[0]} if len(best) == 1 else {}
    away, paths = nx.single_source_dijkstra(tree, node, weight=lambda one, other, data: 1 / data["weight"])
    reached = [hinge for hinge in decided if not set(paths[hinge][:-1]) & (forks | set(labels))]
    return {decided[hinge] for hinge in reached if away[hinge] == min(away[other] for other in reached)}


@given(st.integers(0, 10_000), st.sampled_from(["ab", "abc"]))
def test_it_follows_the_definition_on_trees(seed, classes):
    rng = np.random.default_rng(seed)
    graph = from_rows([(int(rng.integers(min(node, 5))), node, 2 ** int(rng.integers(3))) for node in range(1, 11)])
    labels = dict(
        zip(rng.permutation(np.arange(3, 11))[:6].tolist(), rng.choice(list(classes), 6).tolist(), strict=True)
    )
    result, nearest = nc.predict(graph, labels, "shazoo:trees=1"), nc.predict(graph, labels, "nearest")
    for node in set(range(11)) - set(labels):
        assert result[node] == min(by_the_definition(nx.Graph(graph.to_scipy()), labels, node), default=nearest[node])


@given(st.integers(0, 10_000))
def test_it_equals_wta_on_a_weighted_line(seed):
    graph = from_rows([(node, node + 1, weight) for node, weight in enumerate(np.random.default_rng(seed).random(40))])
    labels = some_labels(graph, seed)
    assert (nc.predict(graph, labels, "shazoo:trees=1").labels == nc.predict(graph, labels, "wta:trees=1").labels).all()


def test_many_questions_between_labels_take_one_batch_and_get_the_same_answers(monkeypatch):
    batches, fit = [], nc.methods.Shazoo.fit
    graph = nc.generators.grid(12, 12)
    model, labels = nc.learner(graph, "shazoo:trees=3"), {}
    for node, label in [(0, "b"), (140, "a"), (70, "c"), (0, None)]:
        labels[node] = label
        model.learn(node, label)
        expected, batches[:] = nc.predict(graph, labels, "shazoo:trees=3").probabilities, []
        with monkeypatch.context() as patch:
            patch.setattr(nc.methods.Shazoo, "fit", lambda *given: batches.append(1) or fit(*given))
            model.probabilities(5)
            assert not batches
            np.testing.assert_allclose([[*model.probabilities(node).values()] for node in range(144)], expected)
            assert len(batches) == 1
