import numpy as np
import pandas as pd
import pytest

import nodecast as nc
from nodecast.graph.leaks import checked_attributes
from nodecast.tables.coerce import as_labels

N = 600
RANDOM = np.random.default_rng(0)
FRAUD = RANDOM.random(N) < 0.15
KNOWN = np.arange(N) % 3 == 0
NOISE = {"balance": RANDOM.normal(size=N), "town": RANDOM.choice(list("abcd"), N), "flag": RANDOM.random(N) < 0.1}


def checked(labels=None, **columns):
    graph = nc.generators.path(N).with_features(pd.DataFrame(NOISE | columns))
    labels = dict(pd.Series(FRAUD.astype(int))[KNOWN]) if labels is None else labels
    attributes = checked_attributes(graph, as_labels(labels, graph))
    return set(attributes.features.columns) - set(NOISE), " ".join(attributes.notes)


def test_harmless_columns_stay_without_a_word():
    assert checked(score=FRAUD + RANDOM.normal(size=N)) == ({"score"}, "")


@pytest.mark.parametrize("column", [FRAUD, FRAUD * 1, np.where(FRAUD, "1", "0"), pd.Categorical(FRAUD * 1)])
def test_a_copy_of_the_labels_is_no_feature(column):
    assert checked(copy=column) == (set(), "'copy' is not used as a feature: it holds the labels")


def test_the_labels_own_column_is_no_feature_though_they_were_recoded():
    labels = pd.Series(np.where(FRAUD, "fraud", "fine"), name="Status")[KNOWN]
    assert checked(labels, status=RANDOM.integers(2, size=N))[0] == set()
    assert checked(dict(labels), verdict=np.where(FRAUD, "Fraud", "Fine"))[0] == set()


@pytest.mark.parametrize("values", [RANDOM.random(N), RANDOM.choice(["ann", "bob"], N)])
def test_a_column_filled_only_where_the_label_is(values):
    columns, notes = checked(reviewed=pd.Series(values).where(KNOWN))
    assert (columns, "filled only where the label is" in notes) == (set(), True)


@pytest.mark.parametrize(
    "column",
    [
        FRAUD * 9 + RANDOM.random(N),
        np.where(FRAUD, "closed", RANDOM.choice(["open", "new"], N)),
        np.where(FRAUD & (RANDOM.random(N) < 0.6), RANDOM.integers(100, size=N), -1),
        np.where(FRAUD & (RANDOM.random(N) < 0.6), RANDOM.integers(100, size=N), np.nan),
    ],
)
def test_a_column_that_decides_a_class_is_named(column):
    columns, notes = checked(step=column)
    assert (columns, notes.startswith("Warning: 'step' alone all but decides the class")) == ({"step"}, True)


def test_ids_are_no_features():
    columns = {"node": np.arange(N), "customer_id": np.arange(N) * 7, "Unnamed: 0": np.arange(N)}
    assert checked(**columns, email=[f"{row}@x" for row in range(N)], branch_id=np.arange(N) % 5)[0] == {"branch_id"}


@pytest.mark.parametrize("as_text", [False, True])
def test_an_earlier_copy_of_the_labels_is_no_feature_though_some_were_corrected_or_taken_back(as_text):
    old = pd.Series(np.where(FRAUD, "fraud", "fine") if as_text else FRAUD * 1).where(KNOWN)
    labels = dict(old.dropna())
    del labels[3]
    labels[0] = next(label for label in labels.values() if label != labels[0])
    assert checked(labels, old=old) == (set(), "'old' is not used as a feature: it holds the labels")


def test_another_model_s_good_answers_for_every_node_stay():
    assert checked(guess=FRAUD ^ (np.arange(N) % 50 == 0))[0] == {"guess"}


def test_a_column_without_a_usable_number_is_not_called_a_leak():
    assert "infinite" in checked(huge=np.full(N, np.inf))[1]
