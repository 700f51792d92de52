import networkx as nx
import numpy as np
import pytest

import nodecast as nc
from nodecast.evaluation.ranking import evaluate_ranking
from nodecast.evaluation.ranking_trials import pagerank, try_ranking
from nodecast.methods.auto.ranking.scoring import Query
from tests.graphs import awkward, path


@pytest.mark.parametrize("seed", range(9))
def test_pagerank_is_that_of_networkx(seed):
    graph = awkward(seed)
    (visits,) = pagerank(graph.adjacency, [Query(np.array([0, 3]))])
    network = nx.from_scipy_sparse_array(graph.to_scipy())
    expected = nx.pagerank(network, personalization={0: 1, 3: 1}, tol=1e-10, max_iter=500)
    assert visits / visits.sum() == pytest.approx([*expected.values()], abs=1e-5)


def test_hidden_members_are_found_only_where_the_graph_tells(tmp_path):
    graph, _ = nc.generators.block_model([50] * 8, 0.4, 0.002)
    sets = {"<block>": range(50), "scattered": range(0, 400, 8), "tiny": [0, 1]}
    table = evaluate_ranking(graph, sets, report=tmp_path / "report.html")
    found = table.set_index(["label", "method"])
    assert found.loc[("<block>", "nodecast")].tolist() == pytest.approx([40, 10, 1, 1])
    assert found.loc[("<block>", "chance")].tolist() == pytest.approx([40, 10, 10 / 360, 10 / 360])
    assert found.loc[("scattered", "nodecast"), "average_precision"] < 0.15
    assert "under 5 members: 1" in table.attrs["notes"][0]
    page = (tmp_path / "report.html").read_text()
    assert 'alt="Precision and recall"' in page
    assert "&lt;block&gt;" in page


@pytest.mark.parametrize(("size", "share", "message"), [(4, 0.5, "at least 5 members"), (6, 1, "between 0 and 1")])
def test_refusals(size, share, message):
    with pytest.raises(nc.InputError, match=message):
        evaluate_ranking(path(9), range(size), share=share)


def test_known_negatives_confine_the_scoring_to_labelled_nodes():
    graph, _ = nc.generators.block_model([200, 200], 0.1, 0.005)
    found = evaluate_ranking(graph, range(20), range(200, 280), details=True).set_index("method")
    assert found.loc["chance", ["hidden", "hidden_negatives", "average_precision"]].tolist() == [4, 16, 0.2]
    assert found.average_precision["nodecast"] > 0.9
    assert evaluate_ranking(graph, range(20), [200, 201]).average_precision[2] == pytest.approx(4 / 382)


def test_the_interval_of_a_lead_holds_the_lead_of_many_draws():
    graph, _ = nc.generators.block_model([40] * 5, 0.15, 0.02)
    many, *few = (try_ranking(graph, range(29), None, 0.8, 5 if seed else 60, 10, seed) for seed in range(7))
    true, leads = many.lead("nodecast", "pagerank").size, [trials.lead("nodecast", "pagerank") for trials in few]
    assert sum(abs(lead.size - true) <= lead.margin for lead in leads) >= 5
    assert [trials.finding.endswith("may be noise.") for trials in few] == [abs(d.size) <= d.margin for d in leads]
    assert (many.table.given[0], many.table.hidden[0]) == (23, 6)
    assert many.table.average_precision_sd[0] > 0
