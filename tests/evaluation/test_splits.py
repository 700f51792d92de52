from datetime import date
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodecast as nc
from nodecast.evaluation.plan import Plan
from nodecast.evaluation.truth import Truth

# Neither the graph's nodes nor the labels are in the order of their names.
GRAPH = nc.Graph.from_edges([7, 5, 3, 1, 6, 4, 2], [5, 3, 1, 6, 4, 2, 0])
LABELS = nc.Labels.of({node: node % 2 for node in (3, 2, 1, 0, 4, 5, 6)})
TRAIN, TEST = np.arange(8) < 3, np.arange(8) >= 5


def divided(seed=0, **options):
    """The given and the tested nodes of each split."""
    rows = np.random.default_rng(seed).permutation(len(LABELS))
    parts = (split.divide(rows) for split in Plan(**options).splits(Truth.of(GRAPH, LABELS)))
    return [[sorted(LABELS.nodes.values[side].tolist()) for side in sides] for sides in parts]


@pytest.mark.parametrize(
    "split", [TRAIN, TRAIN.tolist(), 1 * TRAIN, pd.Series(TRAIN)[::-1], dict(enumerate(TRAIN)), (0, 1, 2)]
)
def test_a_mask_names_the_training_nodes(split):
    assert divided(split=split) == [[[0, 1, 2], [3, 4, 5, 6]]]


@pytest.mark.parametrize(
    "split",
    [
        (TRAIN, TEST),
        (TRAIN, ~TRAIN & ~TEST, TEST),
        {"train": np.arange(3), "valid": np.array([3, 4]), "test": np.array([5, 6, 7])},
        {"train": TRAIN, "valid": [3, 4]},
        SimpleNamespace(train_mask=TRAIN, test_mask=TEST),
        np.array(["train"] * 3 + ["val"] * 2 + ["test"] * 3),
    ],
)
def test_a_split_in_parts_leaves_out_the_validation_nodes(split):
    assert divided(split=split) == [[[0, 1, 2], [5, 6]]]


@pytest.mark.parametrize(
    ("times", "until"),
    [
        ([8, 9, 9, 9, 10, 11, 100, 1], 9),
        (["8", "9", "9", "9.0", "10", "11", "100", "1"], "9.5"),
        ([f"2024/03/{day:02}" for day in (8, 9, 9, 9, 10, 11, 30, 1)], "2024-03-09"),
        ([f"2024-03-{day:02} 15:00" for day in (8, 9, 9, 9, 10, 11, 30, 1)], "2024-03-09"),
        ([f"2024-{month:02}" for month in (2, 3, 3, 3, 10, 11, 12, 1)], "2024-03"),
        (["2024-01-09", *["2024-02-29 23:00"] * 3, "2024-03-01", *["2024-04-02"] * 3], "2024-02"),
        (pd.Series(pd.to_datetime([f"2024-03-{day}" for day in (8, 9, 9, 9, 10, 11, 30, 1)])), date(2024, 3, 9)),
    ],
)
def test_the_earlier_labels_are_given_and_ties_stay_together(times, until):
    assert divided(time=times, shares=0.45, until=until) == [[[0, 1, 2, 3], [4, 5, 6]]] * 2


@given(st.lists(st.sampled_from("abcd"), min_size=5, max_size=5), st.integers(0, 99))
def test_no_group_is_both_given_and_tested(others, seed):
    groups = dict(enumerate(["a", "b", *others]))
    for train, test in divided(seed, groups=groups):
        assert sorted(train + test) == list(range(7))
        assert min(len(train), len(test)) > 0
        assert not {groups[node] for node in train} & {groups[node] for node in test}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": TRAIN[:7]}, "row i is for the node named i"),
        ({"split": np.column_stack([TRAIN, TEST])}, r"mask\[:, 0\]"),
        ({"split": (TRAIN, TRAIN)}, "both to train on and to test"),
        ({"split": np.zeros(8, bool)}, "no labelled node to train on"),
        ({"time": {0: 1, 1: 2}}, "5 of the 7 labelled nodes have no time"),
        ({"time": ["03/04/2024"] * 4 + ["04/03/2024"] * 4}, "day or the month"),
        ({"time": range(8), "until": 6}, "No label has a time after 6"),
        ({"time": [1] * 8}, "the same time"),
        ({"split": {"train": TRAIN, "test_idx": TEST}}, "not 'test_idx'"),
        ({"until": 3}, "needs the time"),
        ({"groups": ["a"] * 8}, "one group"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(nc.InputError, match=message):
        divided(**options)
