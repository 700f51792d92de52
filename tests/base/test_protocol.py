"""Methods and trees from outside the package: what they may return, and what `check_method` catches."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pytest
from scipy import sparse

import nodecast as nc
from nodecast.base.options import parse_options
from tests.graphs import parse, path

LABELS = {0: "a", 3: "b"}
GOOD = np.array([[1, 0], [2, 1], [1, 2], [0, 1]])


def returning(answer):
    class Fixed(nc.Method):
        def fit(self, task):
            return answer

    return Fixed()


class Stateless(nc.Online):
    def learn(self, node, code):
        pass

    def forget(self, node, code):
        pass


def with_online(**members):
    class Own(nc.methods.Vote):
        def online(self, revealed):
            return type("Learner", (Stateless,), {"__module__": __name__, **members})(self, revealed)

    return Own()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (nc.Fit(GOOD[:2]), r"shape \(4, 2\).*not \(2, 2\)"),
        (nc.Fit(GOOD[:, :1]), "shape"),
        (nc.Fit(GOOD.ravel()), "shape"),
        (nc.Fit(GOOD.astype(str)), "real numbers"),
        (nc.Fit(np.where(GOOD == 2, np.nan, GOOD)), "finite, but row 1 has nan"),
        (nc.Fit(np.where(GOOD == 2, -np.inf, GOOD)), "finite"),
        (nc.Fit(GOOD, GOOD[:3]), "probabilities.*shape"),
        (nc.Fit(GOOD, GOOD), "sum to 1"),
        (nc.Fit(GOOD, np.tile([2, -1], (4, 1))), "0 or more"),
        (GOOD, "must return Fit"),
    ],
)
def test_a_bad_fit_is_refused_on_every_way_in(answer, message):
    model = nc.learner(path(4), returning(answer))
    model.learn_many(LABELS)
    for use in (lambda: nc.predict(path(4), LABELS, model.method), lambda: model.predict(1), model.predict_all):
        with pytest.raises(nc.InputError, match=message):
            use()


@pytest.mark.parametrize("form", [np.ndarray.tolist, np.asfortranarray, np.float16, sparse.csr_array, lambda x: x > 1])
def test_scores_may_be_any_array_of_numbers(form):
    assert nc.predict(path(4), LABELS, returning(nc.Fit(form(GOOD)))).labels.tolist() == list("aabb")


def test_rows_that_are_not_read_may_hold_anything():
    scores = np.array([[np.nan] * 2, [0.6, 0.4], [0.4, 0.6], [np.inf] * 2, [np.nan] * 2])
    for fit in (nc.Fit(scores), nc.Fit(scores, scores)):
        result = nc.predict(parse("0-1, 1-2, 2-3", nodes=5), LABELS, returning(fit))
        assert (result.labels.tolist(), result.confidence.tolist()) == ([*"aabb", None], [1, 0.6, 0.6, 1, 0])


@pytest.mark.parametrize(
    ("members", "use"),
    [
        ({"scores": lambda self, node: [1.0]}, lambda model: model.predict(1)),
        ({"scores": lambda self, node: [1.0, np.nan]}, lambda model: model.predict(1)),
        ({"probabilities": lambda self, node: [1.0]}, lambda model: model.probabilities(1)),
        ({"fit": lambda self, task: nc.Fit(GOOD[:1])}, lambda model: model.predict_all()),
        ({"trials": lambda self, nodes, codes: codes + 7}, lambda model: nc.replay(model, {1: "a", 2: "a"})),
    ],
)
def test_a_bad_answer_of_an_online_learner_is_refused(members, use):
    model = nc.learner(path(4), with_online(**{"scores": lambda self, node: [1, 0], **members}))
    model.learn_many(LABELS)
    with pytest.raises(nc.InputError, match="of the method own"):
        use(model)


class Unseeded(nc.Method):
    def fit(self, task):
        return nc.Fit(np.random.default_rng().random((task.graph.n_nodes, task.n_classes)))


class HeavyEdges(nc.Method):
    def fit(self, task):
        return nc.Fit((task.graph.to_scipy() > 1) @ (task.code[:, None] == np.arange(task.n_classes)))


class Overconfident(nc.methods.Vote):
    def bound(self, truth):
        return 1


class Unforgetting(Stateless):
    def __init__(self, method, revealed):
        super().__init__(method, revealed)
        self.code = revealed.code.copy()

    def learn(self, node, code):
        self.code[node] = code

    def scores(self, node):
        weights = self.revealed.graph.to_scipy()[[node]].toarray()[0]
        return np.bincount(self.code + 1, weights, self.revealed.n_codes + 1)[1:]


class NeverForgets(nc.methods.Vote):
    def online(self, revealed):
        return Unforgetting(self, revealed)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Unseeded, "same seed"),
        (HeavyEdges, "scale_free = False"),
        (with_online(scores=lambda self, node: np.ones(self.revealed.n_codes)), "predicts what fit does"),
        (NeverForgets, "leaves no trace"),
        (Overconfident, "its bound is 1"),
        (returning(None), "must return Fit"),
    ],
)
def test_check_method_names_the_broken_promise(method, message):
    with pytest.raises(AssertionError, match=f"(?s){message}.*Graph.from_edges"):
        nc.check_method(method)


def test_a_subclass_with_its_own_fit_does_not_answer_as_its_parent():
    class Contrary(nc.methods.WTA):
        def fit(self, task):
            return nc.Fit(-super().fit(task).scores)

    model = nc.learner(path(4), Contrary())
    model.learn_many(LABELS)
    assert (str(model.method), model.predict(1), model.predict(2)) == ("contrary:trees=17", "b", "a")
    with pytest.raises(nc.InputError, match="no mistake bound"):
        nc.mistake_bound(path(4), dict(enumerate("aabb")), Contrary())


def test_options_of_any_type():
    @dataclass(frozen=True)
    class ManyOptions(nc.methods.Vote):
        model: str = "a"
        C: float = 1.0
        norm: Literal["L1", "L2"] | None = None
        table: np.ndarray = field(default_factory=lambda: np.ones(2))

    options = parse_options(ManyOptions, "model=My Model,c=2,norm=l2")
    assert options == {"model": "My Model", "C": 2.0, "norm": "L2"}
    assert str(ManyOptions(**options)) == "many-options:model=My Model,C=2,norm=L2,table=<ndarray>"


SQUARE = nc.Graph.from_edges(list("dabc"), list("abcd"), nodes=list("dcbaz"))


@pytest.mark.parametrize("kind", ["WTA", "Spine", "Shazoo", "Perceptron"])
def test_a_committee_of_own_trees_is_the_method_on_that_tree(kind):
    tree, seeds = nc.Graph.from_edges(list("abc"), list("bcd")), []

    def own(graph, seed):
        assert graph.nodes.tolist() == list("dcbaz")
        seeds.append(seed)
        return tree

    method = getattr(nc.methods, kind)(trees=3, tree=own)
    result = nc.predict(SQUARE, {"a": "x", "b": "y"}, method)
    assert (result.labels.tolist(), result.info["tree"]) == (["y", "y", "y", "x", None], "<own>")
    assert len(set(seeds)) == 3
    model = nc.learner(SQUARE, method)
    model.learn_many({"a": "x", "b": "y"})
    assert (model.predict("d"), sorted(seeds[3:])) == ("y", sorted(seeds[:3]))
    assert result.suspects().predicted.tolist() == ["x", "y"]


def test_own_trees_keep_the_contract():
    nc.check_method(nc.methods.WTA(trees=2, tree=lambda graph, seed: nc.spanning_tree(graph, "kruskal", seed)))


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (SQUARE, "cycle"),
        (nc.Graph.from_edges(["a"], ["b"]), "with 3 edges, but it gave 1"),
        (nc.Graph.from_edges(list("aaa"), list("bcd")), "between 'a' and 'c'"),
        (path(4), "node 0"),
        (None, "must return a Graph"),
    ],
)
def test_what_is_no_spanning_forest_is_refused(tree, message):
    with pytest.raises(nc.InputError, match=message):
        nc.predict(SQUARE, {"a": "x", "b": "y"}, nc.methods.WTA(tree=lambda graph, seed: tree))


def test_a_search_starts_from_an_outside_learner_s_rough_probabilities():
    asked = []
    method = with_online(scores=lambda self, node: np.ones(2), approximate=lambda self: asked.append(1))
    model = nc.learner(nc.generators.path(5), method)
    model.learn_many({0: "a", 4: "b"})
    model.suggest(1, label="a")
    assert asked
