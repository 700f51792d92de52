"""Several people at one store, through the routes that the page uses."""

import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient
from scipy.stats import chisquare

import nodecast as nc
from nodecast.live import assignment
from nodecast.live.assignment import Assignments, Client
from nodecast.live.progress import learning_curve
from nodecast.live.server import app
from nodecast.live.server.details import Details
from nodecast.live.team import Mark, Step, Team
from nodecast.tables.table import Table


def path_store(path, nodes):
    return nc.Store.create(path, nc.Graph.from_edges(range(nodes - 1), range(1, nodes)), "nearest")


def client_of(store, details=None):
    return TestClient(app.build(store, details=details), "http://127.0.0.1:8000")


@pytest.fixture
def store(tmp_path):
    with path_store(tmp_path / "s", 8) as store:
        store.learn_many({0: "a", 7: "b"})
        yield store


@pytest.fixture
def team(store):
    return Team(store)


def test_eight_clients_never_get_the_same_node_and_lose_no_label(tmp_path, serving):
    """Four are pages, two are programs that name themselves, and two are programs that do not."""

    def work(number):
        name, labelled = f"client {number}", []
        with httpx.Client(base_url=address, timeout=300, trust_env=False, verify=False) as http:
            for turn in range(10):
                if number < 4:
                    node = http.post("/team/next", json={"client": name}).json()["node"]
                else:
                    node = http.get("/suggestions", params={"client": name} if number < 6 else {}).json()[
                        "suggestions"
                    ][0]
                body = {"labels": {node: number}, "expected": {node: None}, "by": name}
                path, body = ("/team/step", body | {"step": f"{number}-{turn}"}) if number < 4 else ("/labels", body)
                http.post(path, json=body).raise_for_status()
                labelled.append((node, number, name))
        return labelled

    with path_store(tmp_path / "s", 80) as store, serving(app.build(store)) as address, ThreadPoolExecutor(8) as pool:
        labelled = list(itertools.chain(*pool.map(work, range(8))))
    assert sorted(node for node, *_ in labelled) == list(range(80))
    with nc.Store.open(tmp_path / "s") as store:
        assert sorted(map(tuple, store.history()[["node", "label", "by"]].values)) == sorted(labelled)


def test_reservations_are_given_back_and_run_out(store, monkeypatch):
    client = client_of(store)

    def suggested(**query):
        return set(client.get("/suggestions", params={"count": 4, **query}).json()["suggestions"])

    first = suggested(client="al")
    assert suggested(client="al") == suggested(reserve=False) == first
    assert suggested() == suggested() == set(range(1, 7)) - first
    assert client.post("/team/next", json={"client": "bo"}).json() == {"node": None, "source": None, "held": 6}
    client.post("/team/release", json={"client": "al"})
    monkeypatch.setattr(assignment, "RESERVED_FOR", 0)
    assert suggested(client="bo") == suggested(client="cy") == first


def test_undo_goes_back_through_own_steps_and_leaves_what_others_wrote_since(store, team):
    team.take(Step({1: "a", 2: "a", 3: "a", 0: "b"}), "Al", "first")
    team.take(Step({"1": "b"}, skipped=[4]), "Al", "second")
    store.learn(2, "b", by="Bo")
    store.learn(2, "a", by="Bo")  # the same as Al's, but now it is Bo's
    for _ in range(2):
        assert (team.undo("second", "Al"), store.labels[1], team.skipped()) == ([], "a", [])
    for _ in range(2):
        assert [(event.node, event.by) for event in team.undo("first", "Al")] == [(2, "Bo")]
        assert dict(store.labels) == {0: "a", 2: "a", 7: "b"}


def test_a_step_that_arrives_again_or_after_its_undo_changes_nothing(store, team):
    team.undo("late", None)
    team.take(Step({1: "a"}), None, "late")
    team.take(Step({2: "a"}, {2: None}), None, "twice")
    store.forget(2)
    team.take(Step({2: "a"}, {2: None}), None, "twice")
    assert dict(store.labels) == {0: "a", 7: "b"}


def test_a_copy_is_another_store_and_keeps_skips_keys_and_colours(store, team, tmp_path):
    team.take(Step({1: "A"}, skipped=[5, 3]), None, "1")
    team.restyle("A", "1", "#000000", None)
    store.backup(tmp_path / "copy")
    with nc.Store.open(tmp_path / "copy") as copy, nc.Store.open(store.path) as again:
        assert Team(again).store_id == team.store_id != Team(copy).store_id
        assert (Team(copy).styles(), Team(copy).skipped()) == (team.styles(), [5, 3])
    assert [(style["label"], style["key"]) for style in team.styles()] == [("a", "3"), ("b", "2"), ("A", "1")]


def test_only_a_class_without_nodes_can_be_removed(store, team):
    team.take(Step({1: "typo"}), None, "1")
    with pytest.raises(nc.InputError, match="in use"):
        team.remove_class("typo", None)
    with pytest.raises(nc.InputError, match="cannot have the key 'u'"):
        team.restyle("typo", "u", None, None)
    team.undo("1", None)
    team.remove_class("typo", None)
    assert [style["label"] for style in team.styles()] == ["a", "b"]


def test_every_fifth_node_is_drawn_evenly_from_the_free_ones(team):
    assignments, al = Assignments(team), Client("al")
    assignments._rng = np.random.default_rng(0)
    assert [assignments.next(al)[1] for _ in range(10)] == 2 * [*["suggested"] * 4, "random"]
    team.take(Step(skipped=[1]), None, "1")
    assignments.hold(Client("bo"), [2])
    counts = Counter(assignments.next(al, random=True)[0] for _ in range(400))
    assert (sorted(counts), chisquare(list(counts.values())).pvalue > 0.01) == ([3, 4, 5, 6], True)


def test_the_interval_holds_the_present_accuracy_although_it_was_low_at_first():
    rng, labels = np.random.default_rng(0), np.arange(5, 500, 5)
    accuracy = 0.9 - 0.5 * np.exp(-labels / 80)
    ends = [
        learning_curve([Mark(n, "a", "ab"[int(rng.random() > p)], n) for n, p in zip(labels, accuracy, strict=True)])[
            -1
        ]
        for _ in range(200)
    ]
    assert np.mean([end.low <= accuracy[-1] <= end.high for end in ends]) >= 0.9


def test_progress_counts_nodes_and_leaves_out_skipped_checks(tmp_path):
    graph = nc.Graph.from_edges([*range(11), 20], [*range(1, 12), 21])
    with nc.Store.create(tmp_path / "s", graph, "harmonic", labels={0: "a", 11: "b"}) as store:
        client = client_of(store)
        client.post("/team/step", json={"step": "1", "skipped": [3], "checked": {"3": "a"}})
        progress = client.get("/team/progress").json()
    counts = [progress[name] for name in ("confident", "doubtful", "unreachable", "checks", "checks_skipped")]
    assert (counts, progress["predicted"], progress["curve"]) == ([4, 6, 2, 0, 1], [["a", 5], ["b", 5]], [])


def test_only_the_first_kind_of_a_bipartite_graph_is_exported_and_offered(tmp_path):
    (edges := tmp_path / "edges.csv").write_text("user,film\nann,x\nbob,x\ncy,y\ndee,y\n")
    graph = nc.read_graph(edges, bipartite=True, header=True)
    with nc.Store.create(tmp_path / "s", graph, "nearest", labels={"ann": "a", "cy": "b"}) as store:
        client = client_of(store)
        rows = [client.get(f"/export?all_nodes={both}").text.splitlines()[1:] for both in (False, True)]
        assert (sorted(row.split(",")[0] for row in rows[0]), len(rows[1])) == (["ann", "bob", "cy", "dee"], 6)
        assert [tile["node"] for tile in client.post("/team/grid", json={"client": "a"}).json()["tiles"]] == ["bob"]
        drawn = [client.post("/team/next", json={"client": name, "random": True}).json()["node"] for name in "bc"]
        assert drawn == ["dee", None]


def test_pictures_come_only_from_the_named_folder(store, tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    for file in (folder / "in.PNG", folder / "notes.txt", tmp_path / "out.png"):
        file.write_text(file.name)
    (folder / "link.png").symlink_to(tmp_path / "out.png")
    names = ["in.PNG", "../out.png", str(tmp_path / "out.png"), "link.png", "notes.txt", "a\0.png", "a" * 999 + ".png"]
    table = Table.of(pd.DataFrame({"id": range(7), "file": names}))
    client = client_of(store, Details(table, 0, pictures=folder))
    answers = [client.get("/picture", params={"id": node}) for node in [*range(8), "in.PNG"]]
    assert [answer.status_code for answer in answers] == [200] + [404] * 8
    assert (answers[0].text, answers[0].headers["content-type"]) == ("in.PNG", "image/png")
    assert client_of(store, Details(table, 0)).get("/picture?id=0").status_code == 404


@pytest.mark.parametrize(
    ("columns", "title"),
    [
        ({"text": ["Once", "Twice", "Never"], "Name": ["Al", "Al", "Al"]}, "Al"),
        ({"year": [1, 2, 3], "town": "Leeds", "file": ["aa.png", "bb.png", "cc.png"], "t": ["Aa", "Bb", "Cc"]}, "Aa"),
        ({"year": [1, 2, 3], "town": "Leeds", "empty": ""}, None),
    ],
)
def test_the_title_is_a_column_so_headed_or_one_of_distinct_words(columns, title):
    assert Details(Table.of(pd.DataFrame({"id": range(3), **columns})), 0).title(0) == title
