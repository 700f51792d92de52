"""What every built-in method promises. A method lists the further settings to check in its `variants`."""

import pytest
from scipy.sparse.csgraph import connected_components

import nodecast as nc
from nodecast.checks.contract import CHECKS, Case
from nodecast.methods import NAMES, as_text, method_class, resolve
from tests.graphs import awkward, parse, path

SPECS = [spec for name in NAMES for spec in (name, *(f"{name}:{options}" for options in method_class(name).variants))]
every_method = pytest.mark.parametrize("method", SPECS)


@every_method
@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_the_contract_is_kept(method, check):
    check(resolve(method))


def test_the_components_that_the_checks_rely_on_are_scipy_s():
    for graph in map(awkward, range(30)):
        assert graph.adjacency.component.tolist() == connected_components(graph.to_scipy())[1].tolist()


@every_method
def test_a_result_names_its_method(method):
    info = nc.predict(path(4), {0: "a", 3: "b"}, method).info
    assert resolve(info["method"]) == resolve(method)
    assert resolve(as_text(resolve(method))) == resolve(method)
    assert isinstance(info["exact"], bool)


@pytest.mark.parametrize("method", ["auto", "wta", "harmonic", "nearest"])
@pytest.mark.parametrize(
    ("graph", "labels", "expected"),
    [
        (lambda: path(6), {0: -1, 5: 1}, [-1, -1, -1, 1, 1, 1]),
        (lambda: path(10_000), {0: "a", 9999: "b"}, ["a"] * 5000 + ["b"] * 5000),
        (lambda: parse("0-1:1, 1-2:9"), {0: "a", 2: "b"}, ["a", "b", "b"]),
        (lambda: parse("0-1:1e-12, 1-2:9e-12"), {0: "a", 2: "b"}, ["a", "b", "b"]),
        (lambda: path(3), {0: "10", 2: "9"}, ["10", "9", "9"]),
    ],
)
def test_inputs_that_other_tools_get_wrong(method, graph, labels, expected):
    assert nc.predict(graph(), labels, method).labels.tolist() == expected
    model = Case(graph(), labels).taught(resolve(method))
    assert [model.predict(node) for node in model.graph.nodes] == expected
