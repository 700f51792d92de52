import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from benchmarks.papers.tables import PUBLISHED, method_of
from benchmarks.usps import binary_error, usps
from nodecast.methods import resolve
from tests.graphs import awkward, some_labels


def naive_votes(lines, known, node, classes):
    votes = np.zeros(len(classes))
    for nodes, lengths in lines:
        place = {other: at for at, other in enumerate(nodes.tolist())}
        spans = {other: sorted((place[node], place[other])) for other in known}
        away = {other: lengths[low + 1 : high + 1].sum() for other, (low, high) in spans.items()}
        nearest = [other for other in known if away[other] <= min(away.values()) * (1 + 1e-12) < np.inf]
        for other in nearest:
            votes[classes.index(known[other])] += 1 / len(nearest)
    return votes


@given(st.integers(0, 10_000), st.sampled_from(["wta:trees=1", "wta:trees=4", "wta:trees=3,weighted=false"]))
def test_online_equals_a_naive_search_on_its_lines(seed, spec):
    graph, method = awkward(seed, 40), resolve(spec)
    lines, _ = method.committee.build(graph.adjacency, seed, method.line, list)
    truth, known, expected = some_labels(graph, seed, count=graph.n_nodes), {}, []
    for node, label in truth.items():
        votes = naive_votes(lines, known, node, "abc")
        expected.append("abc"[votes.argmax()] if votes.any() else None)
        known[node] = label
    assert nc.replay(nc.learner(graph, method, seed=seed), truth, list(truth)).predictions.tolist() == expected


def test_mst_defaults_to_one_tree():
    assert [resolve(spec).trees for spec in ("wta", "wta:tree=mst", "wta:tree=mst,trees=3")] == [17, 1, 3]


@pytest.mark.parametrize("predictor", ["WTA+RST", "WTA+NWRST", "NWWTA+MST", "17*WTA+RST"])
def test_table_3_on_usps(shared, predictor):
    error = binary_error(*usps(), method_of(predictor), 0.1, draws=3)
    assert error == pytest.approx(PUBLISHED.loc[("usps-10", predictor), "10%"], abs=0.3)
