import numpy as np
import pandas as pd
import pytest

from tests.cli.test_commands import rows, run


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """A ring whose halves are two classes, with every third node labelled."""
    monkeypatch.chdir(tmp_path)
    ids = [f"n{node}" for node in range(120)]
    pairs = [(ids[node], ids[(node + step) % 120]) for node in range(120) for step in (1, 2)]
    pd.DataFrame(pairs, columns=["source", "target"]).to_csv("edges.csv", index=False)
    nodes = pd.DataFrame(
        {"node": ids, "label": ["=east"] * 60 + ["west"] * 60, "ticket": [f"00{n}" for n in range(120)]}
    )
    nodes[::3].to_csv("labels.csv", index=False)
    nodes[::3].assign(node=lambda table: "gene" + table["node"]).to_csv("genes.csv", index=False)
    nodes[::3].assign(label=np.arange(40) / 4).to_csv("values.csv", index=False)
    pd.DataFrame({"id": ids, "symbol": [f"gene{n}" for n in ids], "about": "x"}).to_csv("aliases.csv", index=False)
    status = [f"s{n % 2}" for n in range(120)]
    table = pd.DataFrame({"age": np.arange(120) * 7 % 11, "id": ids, "status": status})
    table[::-1].to_csv("people.csv", index=False)


def table(line):
    header, *cells = rows(run(f"predict edges.csv {line}"))
    return pd.DataFrame(cells, columns=header)


def test_find_writes_a_queue():
    finished = run("predict edges.csv labels.csv --find west --precision 0.9 --top 30")
    header, *cells = rows(finished)
    assert header == ["node", "probability", "reasons"]
    assert len(cells) == 30
    assert all(int(node[1:]) > 60 and int(node[1:]) % 3 and "(west)" in reasons for node, _, reasons in cells)
    assert "Queue: 30 nodes, of which about" in finished.stderr


def test_an_empty_queue_says_what_to_do():
    finished = run("predict edges.csv labels.csv --find west --precision 0.9999999 --keep ticket -q")
    assert rows(finished) == [["node", "probability", "reasons", "ticket"]]
    assert "Lower --precision" in finished.stderr


def test_sets_and_reasons_are_columns():
    found = table("labels.csv --coverage 0.9 --reasons").set_index("node")
    assert found.loc["n30", ["set", "reasons"]].tolist() == ["'=east", ""]
    assert found.loc["n91", "reasons"].startswith("edge with n90 (west)")
    assert table("labels.csv --coverage 0.99").set_index("node").loc["n91", "set"] == "'=east;west"


def test_coverage_sets_the_width_of_intervals():
    narrow, wide = (table(f"values.csv --numeric --label label --coverage {c}").loc[1] for c in (0.5, 0.95))
    assert float(wide["low"]) < float(narrow["low"]) < float(narrow["high"]) < float(wide["high"])


def test_explain_may_be_repeated():
    found = table("labels.csv --explain n31 --explain n91")
    assert found.groupby("explained")["node"].first().to_dict() == {"n31": "n30", "n91": "n90"}


def test_keep_copies_cells_as_they_are():
    found = table("labels.csv --node-features people.csv --keep ticket --keep Age --keep status").set_index("node")
    assert found.loc["n3", ["ticket", "Age", "input_status"]].tolist() == ["003", "10", "s1"]
    assert found.loc["n4", ["ticket", "Age", "status"]].tolist() == ["", "6", "predicted"]


def test_names_come_from_the_aliases():
    found = table("genes.csv --aliases aliases.csv --reasons --keep about --keep ticket").set_index("node")
    assert found.loc["n90", ["name", "about", "ticket"]].tolist() == ["genen90", "x", "0090"]
    assert found.loc["n91", "reasons"].startswith("edge with genen90 (west)")
    explained = table("genes.csv --aliases aliases.csv --explain genen91")
    assert explained.loc[0, ["node", "name"]].tolist() == ["n90", "genen90"]


def test_the_summary_names_the_columns_that_mattered():
    people = pd.read_csv("people.csv")
    people.assign(label=np.where(people["age"] > 5, "old", "young"))[["id", "label"]][:70].to_csv(
        "ages.csv", index=False
    )
    assert "Columns that mattered most: 'age'" in run("predict edges.csv ages.csv --node-features people.csv").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--find north", "no class 'north'. The classes are '=east', 'west'"),
        ("--top 3", "--top needs --find"),
        ("--find west --precision 80", "--precision is a share between 0 and 1"),
        ("--coverage 1", "--coverage is a share between 0 and 1"),
        ("--find west -o out.graphml", "does not go with --find"),
        ("--keep tiket", "labels.csv has 'node', 'label', 'ticket'"),
        ("--reasons -m harmonic", "does not explain"),
        ("--numeric --p 3 --coverage 0.9", "--p does not go with --coverage"),
    ],
)
def test_refusals(line, message):
    finished = run(f"predict edges.csv labels.csv {line}")
    assert (finished.exit_code, finished.stdout) == (2, "")
    assert message in finished.stderr


def test_keep_passes_over_features_that_are_arrays():
    np.savez("vectors.npz", embeddings=np.eye(120, 3), ids=[f"n{node}" for node in range(120)])
    assert table("labels.csv --node-features vectors.npz --keep ticket").set_index("node").loc["n3", "ticket"] == "003"


def test_a_named_table_of_edges_may_have_an_equals_sign_in_its_path():
    pd.DataFrame({"source": ["n0"], "target": ["new"]}).to_csv("day=1.csv", index=False)
    assert "new" in set(table("labels.csv --edges wire=day=1.csv")["node"])
