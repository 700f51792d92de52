import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from tests.graphs import awkward, path

steps = st.lists(st.tuples(st.integers(2, 16), st.sampled_from([9, "10", "b", None]), st.booleans()), max_size=25)


@given(st.integers(0, 29), steps, st.sampled_from(["wta:trees=2", "nearest"]))
def test_any_history_ends_as_the_batch_on_its_last_labels(seed, steps, method):
    graph = awkward(seed)
    model, labels = nc.learner(graph, method), {0: 9, 1: 9}
    model.learn_many(labels)
    for node, label, in_bulk in steps:
        if label is not None:
            model.learn_many({node: label}) if in_bulk else model.learn(node, label)
            labels[node] = label
        elif labels.pop(node, None) is not None:
            model.forget(node)
    batch, online = nc.predict(graph, labels, method), model.predict_all()
    assert model.classes == batch.classes.tolist()
    for node, row in zip(batch, batch.probabilities, strict=True):
        assert model.predict(node) == online[node] == batch[node]
        assert list(model.probabilities(node).values()) == pytest.approx(row)


def test_declared_classes_refuse_others_and_nothing_of_the_batch_is_kept():
    model = nc.learner(path(3), classes=["b", "a"])
    with pytest.raises(nc.InputError, match="'c' is not one of the declared"):
        model.learn_many({0: "a", 1: "c"})
    assert (model.predict(0), model.predict_all().classes.tolist()) == (None, ["a", "b"])


def test_only_a_labelled_stranger_may_be_asked_about():
    model = nc.learner(path(3))
    model.learn(77, "a")
    assert (model.predict("77"), model.predict(0)) == ("a", None)
    model.forget("77")
    for ask in (model.predict, model.forget):
        with pytest.raises(nc.InputError, match="not in the graph"):
            ask(77)


def test_replay_counts_none_as_a_mistake_and_knows_what_was_revealed():
    truth = pd.Series(["a", "a", "b", "b"], index=[0, 1, 2, 9])
    played = nc.replay(nc.learner(path(3), "wta"), truth, order=[0, 1, 9, 2, 2, 9])
    assert played.predictions.tolist() == [None, "a", None, "a", "b", "b"]
    assert (played.trials, played.mistakes, played.order.tolist()) == (6, 3, [0, 1, 9, 2, 2, 9])


def test_replay_takes_any_player_and_shuffles_by_the_seed():
    class Echo:
        last = None

        def predict(self, node):
            return self.last

        def learn(self, node, label):
            self.last = label

    truth = {node: node // 10 for node in range(20)}
    assert nc.replay(Echo(), truth, order=range(20)).mistakes == 2
    first, again, other = (nc.replay(Echo(), truth, seed=seed).order.tolist() for seed in (0, 0, 1))
    assert first == again != other
    assert sorted(first) == list(truth)


@pytest.mark.parametrize(
    ("truth", "order", "cause"), [({0: "a"}, [1], "no label"), ({"x": "a", "y": "b"}, None, "are in the graph")]
)
def test_replay_refuses_what_does_not_match(truth, order, cause):
    with pytest.raises(nc.InputError, match=cause):
        nc.replay(nc.learner(path(3)), truth, order)


def test_the_mistake_curve_counts_mistakes_so_far():
    played = nc.replay(nc.learner(path(5), "nearest"), dict(enumerate("aabbb")), order=range(5))
    assert played.curve.tolist() == [1, 1, 2, 2, 2]


@pytest.mark.parametrize("play", [nc.replay, nc.adversaries.greedy])
@pytest.mark.parametrize("seen", [2, "elsewhere"])
def test_a_learner_that_has_seen_a_label_is_not_replayed_on_it(play, seen):
    model, others = nc.learner(nc.generators.path(4), "nearest"), {0: "a", 1: "a", 3: "b"}
    model.learn(seen, "b")
    with pytest.raises(nc.InputError, match=f"already has the label of {seen!r}"):
        play(model, others | {seen: "b"})
    assert (model.n_labels, play(model, others).trials) == (1, 3)


def test_a_learner_uses_features_as_the_batch_does_and_leaves_out_those_that_leak():
    side = np.arange(60) % 2
    frame = pd.DataFrame({"height": side + np.random.default_rng(0).normal(0, 0.2, 60), "copy": side})
    graph = nc.Graph.from_edges(range(49), range(1, 50), nodes=range(60)).with_features(frame)
    labels = {node: int(side[node]) for node in range(40)}
    model, batch = nc.learner(graph), nc.predict(graph, labels)
    model.learn_many(labels)
    result = model.predict_all()
    assert np.array_equal(result.probabilities, batch.probabilities)
    assert "'copy' is not used as a feature: it holds the labels" in result.info["notes"]
    assert (model.status(55), result[55]) == ("predicted", 1)
