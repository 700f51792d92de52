import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra
from scipy.stats import chisquare

import nodecast as nc
from nodecast.core.streams import stream
from nodecast.trees import spanning
from nodecast.trees.greedy import kruskal_edges
from nodecast.trees.skeleton import Skeleton, two_edge_components
from nodecast.trees.walk_cost import steps_along_layers, steps_past_weak_edges
from nodecast.trees.wilson import Walk
from tests.graphs import awkward, from_rows, parse, path

KINDS = ("random", "uniform", "kruskal", "mst", "shortest-path", "depth-first")
SMALL = [
    "0-1:1, 1-2:1, 0-2:8",
    "0-1:1e-200, 1-2:1e-200, 0-2:1e-200",
    "0-1:2, 0-2:1, 1-2:3, 1-3:1, 2-3:4",
    "0-1:1, 1-2:2, 2-3:3, 0-4:2, 4-3:1, 0-3:1, 3-5:0.01, 5-6:1, 6-7:2, 5-7:3",  # chains, a bridge and a cycle
    "0-1:1, 1-2:2, 0-2:3, 0-3:1, 3-4:2, 0-4:1, 5-6:1",  # two loops at one junction, and another component
]


def weights_of(graph):
    source, target, weight = graph.edges()
    return dict(zip(zip(source.tolist(), target.tolist(), strict=True), weight.tolist(), strict=True))


def pairs_of(forest):
    return frozenset(tuple(sorted(pair)) for pair in zip(*(ends.tolist() for ends in forest.edges()[:2]), strict=True))


def assert_exact(graph, draw, weighted):
    weights = weights_of(graph)
    top, size = max(weights.values()), graph.n_nodes - graph.adjacency.n_components
    trees = [frozenset(edges) for edges in itertools.combinations(weights, size) if nx.is_forest(nx.Graph(list(edges)))]
    mass = np.array([math.prod(weights[edge] / top for edge in tree) if weighted else 1 for tree in trees])
    seen = Counter(pairs_of(draw(stream(1, number))) for number in range(2000))
    assert set(seen) <= set(trees)
    assert chisquare([seen[tree] for tree in trees], 2000 * mass / mass.sum()).pvalue > 1e-3


@pytest.mark.parametrize("text", SMALL)
@pytest.mark.parametrize("kind", ["random", "uniform"])
def test_frequencies_match_enumeration(text, kind):
    graph = parse(text)
    assert_exact(graph, spanning.forest_sampler(graph.adjacency, kind), kind == "random")


@pytest.mark.parametrize("text", SMALL)
@pytest.mark.parametrize("weighted", [True, False])
def test_frequencies_on_the_skeleton_match_enumeration(text, weighted):
    graph = parse(text)
    skeleton = Skeleton(graph.adjacency, weighted, two_edge_components(graph.adjacency))
    assert_exact(graph, lambda number: skeleton.draw(number, 10**6), weighted)


def test_giving_up_on_long_walks_adds_no_bias(monkeypatch):
    monkeypatch.setattr(spanning, "DIRECT_BUDGET", (1, 0))
    graph = parse(SMALL[2])
    assert_exact(graph, spanning.forest_sampler(graph.adjacency, "random"), True)


def test_a_hub_takes_each_edge_by_its_weight():
    rows = [(0, node, node) for node in range(1, 41)] + [(node, 41, 1e4) for node in range(1, 41)]
    draw = spanning.forest_sampler(from_rows(rows).adjacency, "random")
    seen = np.bincount([draw(stream(0, number)).parent[0] for number in range(5000)], minlength=41)[1:]
    assert chisquare(seen, 5000 * np.arange(1, 41) / 820).pvalue > 1e-3


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_spans_each_component_with_the_graphs_weights(kind):
    for seed in range(30):
        graph = awkward(seed)
        tree = nc.spanning_tree(graph, kind, seed)
        assert weights_of(tree).items() <= weights_of(graph).items()
        assert tree.n_edges == graph.n_nodes - graph.adjacency.n_components
        assert tree.adjacency.component.tolist() == graph.adjacency.component.tolist()
    assert nc.spanning_tree(path(1), kind).n_edges == 0
    assert nc.spanning_tree(nc.Graph.from_edges([], []), kind).n_nodes == 0


def test_mst_is_the_heaviest_tree_and_the_seed_breaks_ties():
    for seed in range(30):
        graph = awkward(seed)
        heaviest = nx.maximum_spanning_tree(nx.Graph(graph.to_scipy())).size("weight")
        assert nc.spanning_tree(graph, "mst").edges()[2].sum() == pytest.approx(heaviest)
    assert len({frozenset(weights_of(nc.spanning_tree(parse(SMALL[1]), "mst", seed))) for seed in range(30)}) == 3


def test_a_shortest_path_tree_keeps_the_distances_from_some_root():
    for seed in range(9):
        graph = awkward(seed)
        whole, tree = (dijkstra(g.to_scipy().power(-1.0)) for g in (graph, nc.spanning_tree(graph, "shortest-path")))
        assert np.isclose(whole, tree).all(axis=1).any()


def test_a_depth_first_tree_leaves_only_edges_to_ancestors():
    for seed in range(30):
        graph = awkward(seed)
        forest, ancestors = spanning.forest_sampler(graph.adjacency, "depth-first")(seed), {-1: set()}
        for node in forest.order:
            ancestors[node] = ancestors[forest.parent[node]] | {forest.parent[node]}
        assert all(one in ancestors[other] or other in ancestors[one] for one, other in weights_of(graph))


def test_a_depth_first_walk_draws_neighbours_by_weight():
    draw = spanning.forest_sampler(parse("0-1:1, 0-2:2, 0-3:3, 0-4:4").adjacency, "depth-first")
    orders = [draw(stream(0, number)).order for number in range(3000)]
    orders, turns = [tuple(order[1:]) for order in orders if order[0] == 0], list(itertools.permutations([1, 2, 3, 4]))
    chances = np.array([np.prod([turn[at] / sum(turn[at:]) for at in range(4)]) for turn in turns])
    assert chisquare([orders.count(turn) for turn in turns], len(orders) * chances).pvalue > 1e-3


def test_kruskal_forests_of_parts_merge_to_the_forest_of_the_whole():
    graph = awkward(4, weights="mild").adjacency
    n, edges = graph.n_nodes, graph.edges()
    parts = [kruskal_edges(n, edges.take(np.arange(start, graph.n_edges, 2)), 7) for start in (0, 1)]
    merged = kruskal_edges(n, edges.joined(parts), 7)
    assert sorted(zip(*merged, strict=True)) == sorted(zip(*kruskal_edges(n, edges, 7), strict=True))


def test_the_cost_bounds_are_below_the_expected_steps():
    for seed in range(30):
        graph = awkward(seed).adjacency
        walk = Walk(*graph.arrays, True, graph.component)
        free = np.setdiff1d(np.arange(graph.n_nodes), walk.roots)
        laplacian = np.diag(graph.degree) - graph.to_scipy().toarray()
        expected = graph.degree[free] @ np.diag(np.linalg.inv(laplacian[np.ix_(free, free)]))
        assert max(steps_past_weak_edges(walk), steps_along_layers(walk)) <= expected * (1 + 1e-6)


def two_cliques(*joins):
    clique = list(itertools.combinations(range(8), 2))
    return from_rows([*((a + shift, b + shift, 1) for a, b in clique for shift in (0, 8)), *joins])


@pytest.mark.parametrize("weight", [0.05, 5e-3, 1e-9])
def test_weak_joins_are_foreseen(weight):
    graph = two_cliques((0, 8, weight), (7, 15, weight)).adjacency
    steps = steps_past_weak_edges(Walk(*graph.arrays, True, graph.component))
    assert steps == pytest.approx((8 * 7 + 2 * weight) / (2 * weight))


@pytest.mark.parametrize("graph", [lambda: two_cliques((0, 8, 1e-15)), lambda: nx.cycle_graph(30_000)])
def test_weak_bridges_and_long_cycles_are_exact(graph):
    info = nc.predict(graph(), {0: "a", 9: "b"}, "wta:trees=3").info
    assert (info["exact"], info["tree"]) == (True, "random")


@pytest.mark.parametrize("graph", [lambda: two_cliques((0, 8, 1e-15), (1, 9, 1e-15)), lambda: nx.ladder_graph(30_000)])
def test_past_the_budget_a_tree_is_refused_and_a_method_says_what_it_used(graph):
    graph = graph()
    with pytest.raises(nc.WorkLimitError, match="kruskal"):
        nc.spanning_tree(graph)
    result = nc.predict(graph, {0: "a", 9: "b"}, "wta:trees=3")
    assert (result.info["exact"], result.info["tree"]) == (False, "kruskal")
    assert "kruskal" in result.info["notes"][0]
    assert (result.labels == nc.predict(graph, {0: "a", 9: "b"}, "wta:trees=3,tree=kruskal").labels).all()


def test_an_unknown_kind_lists_the_known_ones():
    with pytest.raises(nc.InputError, match="depth-first"):
        nc.spanning_tree(path(3), "bfs")
