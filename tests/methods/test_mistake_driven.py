"""The Perceptron and Pounce against their definitions, with a dense pseudo-inverse."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from tests.graphs import awkward, path, some_labels


def pseudo_inverse(adjacency, unit):
    weights = adjacency.to_scipy().toarray() / unit
    return np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True, rtol=1e-12)


def connected(seed):
    return awkward(seed * 10 + seed % 9, 30, "mild")


def one_against_rest(machine, labels):
    return np.transpose(
        [
            machine({node: 1 if label == name else -1 for node, label in labels.items()})
            for name in sorted(set(labels.values()))
        ]
    )


@given(st.integers(0, 1000), st.sampled_from([None, "random", "depth-first"]))
def test_perceptron(seed, tree):
    graph = connected(seed)
    used = nc.spanning_tree(graph, tree, seed) if tree else graph
    kernel = pseudo_inverse(used.adjacency, graph.adjacency.weight_range[1]) + 1

    def perceptron(signs):
        f = np.zeros(graph.n_nodes)
        for node, sign in signs.items():
            f += sign * kernel[node] * (sign * f[node] <= 1e-9)
        return f

    labels = some_labels(graph, seed)
    margins, result = (
        one_against_rest(perceptron, labels),
        nc.predict(graph, labels, nc.methods.Perceptron(tree=tree), seed),
    )
    hidden = result.status == "predicted"
    np.testing.assert_allclose(margins[hidden, result.codes[hidden]], margins[hidden].max(axis=1), atol=1e-7)


@given(st.integers(0, 1000), st.booleans())
def test_pounce(seed, support_tree):
    graph, method = connected(seed), nc.methods.Pounce(support_tree)
    green = pseudo_inverse(method.augmented(graph.adjacency, seed).graph, 1)
    resistance = np.add.outer(np.diag(green), np.diag(green)) - 2 * green

    def pounce(signs):
        f, stored = np.zeros(len(green)), []

        def margin(node):
            nearest = next(
                other for other in stored if resistance[node, other] <= resistance[node, stored].min() + 1e-9
            )
            return signs[nearest] + f[node] - f[nearest], nearest

        for node, sign in signs.items():
            if stored:
                score, nearest = margin(node)
                if sign * score > 1e-8:
                    continue
                f += (sign - score) * (green[node] - green[nearest]) / resistance[node, nearest]
            stored.append(node)
        return [margin(node)[0] for node in range(graph.n_nodes)]

    labels = some_labels(graph, seed)
    np.testing.assert_allclose(
        nc.predict(graph, labels, method, seed).fit.scores, one_against_rest(pounce, labels), atol=1e-6
    )


def test_the_support_tree_is_balanced_over_the_spine():
    supported = nc.methods.Pounce(True).augmented(path(4).adjacency, 0)
    root, lower = supported.children[0], supported.children[1:]
    assert (root.tolist(), sorted(map(sorted, lower.tolist()))) == ([5, 6], [[0, 1], [2, 3]])
    weights = supported.graph.to_scipy()
    assert (weights[4, 5], weights[5, lower[0, 0]]) == pytest.approx((1 / 2, 1 / (3 * np.log2(3) ** 2)))


def test_trees_without_a_kind_of_tree_is_refused():
    with pytest.raises(nc.InputError, match="tree=random"):
        nc.methods.Perceptron(trees=3)
