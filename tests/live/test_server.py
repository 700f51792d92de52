import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pandas as pd
import pytest
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import given
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

import nodecast as nc
from nodecast.live.server import app, guard, listening, messages
from nodecast.live.server.details import Details
from nodecast.live.server.guard import LARGEST_BODY
from nodecast.live.store import Store
from nodecast.tables.table import Table
from tests.graphs import parse
from tests.live.test_durability import half_sent

TOKEN = "0123456789abcdef"
JSON = {"Content-Type": "application/json"}
DETAILS = Details(Table.of(pd.DataFrame({"id": [1, 2, 99], "title": ["Straße", None, "straße"], "year": [7, 8, 9]})), 0)


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "s", parse("0-1:3, 1-2, 2-3, 4-5"), "harmonic", labels={0: "a", 3: 7}) as store:
        yield store


@pytest.fixture
def client(store):
    return TestClient(app.build(store, details=DETAILS), "http://127.0.0.1:8000")


def test_predictions_come_in_the_order_asked(client):
    assert client.post("/predict", json={"nodes": ["2", 0, 5]}).json()["predictions"] == [
        {"node": "2", "label": 7, "confidence": pytest.approx(4 / 7), "status": "predicted"},
        {"node": 0, "label": "a", "confidence": 1, "status": "given"},
        {"node": 5, "label": None, "confidence": 0, "status": "unreachable"},
    ]


def test_writes_reach_the_store(client, store):
    written = client.post("/labels", json={"labels": {"0": None, "3": "7", "4": 2**60, "far": "b"}})
    assert written.json() == {"changed": 3, "not_in_graph": ["far"]}
    edges = [{"source": "far", "target": 1}, {"source": 1, "target": "2", "weight": 0}]
    assert client.post("/edges", json={"edges": edges}).json() == {"nodes": 7, "edges": 4}
    assert client.post("/nodes", json={"nodes": ["alone", 0]}).json() == {"nodes": 8, "edges": 4}
    assert store.predict_all().labels.tolist() == ["b", "b", 7, 7, 2**60, 2**60, "b", None]
    assert client.get("/health").json()["classes"] == [str(2**60), 7, "b"]
    assert client.get("/suggestions", params={"count": 9, "exclude": [0, 1, 2, 5]}).json() == {"suggestions": ["alone"]}


def test_a_report_has_reasons_details_and_the_neighbourhood(client):
    report = client.get("/node?id=1").json()
    assert [(reason["node"], reason["share"]) for reason in report["reasons"]] == [
        (0, pytest.approx(6 / 7, abs=0.03)),
        (3, pytest.approx(1 / 7, abs=0.03)),
    ]
    assert (report["title"], report["details"]) == ("Straße", [["year", "7"]])
    assert ([other["node"] for other in report["neighbours"]], report["links"]) == ([0, 2], [[0, 1, 3], [0, 2, 1]])
    assert client.get("/search?text=sTRA").json() == {
        "matches": [{"node": 1, "title": "Straße", "picture": False, "text": ""}]
    }


def test_an_export_holds_no_formula(client):
    client.post("/labels", json={"labels": {"4": "=1+1", "@x": "-1"}})
    assert client.get("/export").text.splitlines()[-3:] == ["4,'=1+1,1,given", "5,'=1+1,1,predicted", "'@x,-1,1,given"]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/predict", '{"nodes": [0, "nobody"]}', "'nobody' is not in the graph"),
        ("/predict", '{"nodes": [true]}', "body.nodes.0: Input should be text or a whole number"),
        ("/predict", "", "body: Field required"),
        ("/labels", '{"labels": {"1": "x", "nobody": null}}', "'nobody' is not in the graph"),
        ("/labels", '{"labels": {"1": "x", "2": ["y"]}}', "body.labels.2: Input should be text or"),
        ("/labels", '{"labels": {"1": "x", "1": "y"}}', "'1' is given twice"),
        ("/labels", '{"labels": {"1": "x", "": "y"}}', "no id"),
        ("/labels", '{"labels": {"1": "\\ud800"}}', "not valid JSON"),
        ("/labels", '{"labels": {"1": NaN}}', "not valid JSON"),
        ("/labels", '{"labels": ', "not valid JSON"),
        pytest.param("/labels", "[" * 100_000, "not valid JSON", id="deep"),
        ("/edges", '{"edges": [{"source": 1, "target": 9, "weight": -2}]}', "has the weight -2"),
        ("/edges", '{"edges": [{"source": 1, "target": 9, "weight": 1e999}]}', "not valid JSON"),
        ("/edges", '{"edges": [{"source": 1, "target": 9, "wieght": 2}]}', "wieght"),
        ("/edges", '{"edges": [{"source": 1, "target": 9}], "increment": true}', "needs a request_id"),
        ("/labels", '{"labels": {"1": "x"}, "by": ""}', "body.by"),
        ("/points", '{"points": [{"node": 9, "features": [1]}]}', "not made from features"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(client, store, path, body, cause):
    response = client.post(path, content=body, headers=JSON)
    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert (dict(store.labels), store.graph.n_nodes) == ({0: "a", 3: 7}, 6)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example:8000", "Origin": "http://rebound.example:8000", "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost.rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "[::1"},
    ],
)
def test_other_origins_neither_read_nor_write(client, store, headers):
    asked = (
        client.get("/export", headers=headers),
        client.options("/labels", headers=headers | {"Access-Control-Request-Method": "POST"}),
        client.post("/labels", json={"labels": {"1": "x"}}, headers=headers),
    )
    assert [(r.status_code, r.headers.get("access-control-allow-origin")) for r in asked] == [(403, None)] * 3
    assert store.n_labels == 2


@pytest.mark.parametrize("host", ["localhost:9", "LOCALHOST", "[::1]:9", "127.0.0.1"])
def test_loopback_names_are_served(client, host):
    assert client.get("/health", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_a_form_cannot_write(client):
    assert client.post("/labels", content='{"labels": {}}', headers={"Content-Type": "text/plain"}).status_code == 415


def test_a_token_guards_all_but_the_pages_own_files(store):
    client = TestClient(app.build(store, TOKEN), "http://named.example")
    paths = client.get("/openapi.json", headers={"Authorization": f"Bearer {TOKEN}"}).json()["paths"]
    for given_ in (b"", b"Bearer ", b"Bearer \xe9", f"Basic {TOKEN}".encode(), f"Bearer {TOKEN}0".encode()):
        for path, (method,) in paths.items():
            assert client.request(method, path, headers={"Authorization": given_}).status_code == 401
    assert client.get("/health", headers={"Authorization": f"Bearer {TOKEN}"}).json()["labels"] == 2
    assert client.get("/").status_code == 200


@pytest.mark.parametrize(
    ("host", "token", "cause"),
    [("0.0.0.0", None, "Set a token"), ("::", None, "Set a token"), ("", None, "Set a token"), ("0.0.0.0", "", "16")],
)
def test_it_does_not_listen_elsewhere_without_a_good_token(monkeypatch, host, token, cause):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would have listened"))
    with pytest.raises(nc.InputError, match=cause):
        listening.listen(host, 0, token)


def test_large_bodies_are_refused_whether_or_not_their_size_is_declared(client):
    for content in (b" " * (LARGEST_BODY + 1), iter([b" " * LARGEST_BODY, b" "])):
        response = client.post("/predict", content=content, headers=JSON)
        assert (response.status_code, "16 MiB" in response.text) == (413, True)
    assert "at most 100000" in client.post("/predict", json={"nodes": [0] * 100_001}).text


def test_eight_clients_at_once(store, serving):
    def work(client):
        with httpx.Client(base_url=address, timeout=300, trust_env=False, verify=False) as http:
            for turn in range(4):
                http.post("/edges", json={"edges": [{"source": f"{client} {turn}", "target": 1}]}).raise_for_status()
                http.post("/labels", json={"labels": {f"{client} {turn}": client}}).raise_for_status()
                http.post("/predict", json={"nodes": [1]}).raise_for_status()
                http.get("/suggestions").raise_for_status()

    with serving(app.build(store)) as address, ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert (store.n_labels, store.graph.n_edges) == (2 + 32, 4 + 32)


def test_requests_generated_from_the_description_get_answers_that_it_describes(tmp_path, serving):
    with (
        Store.create(tmp_path / "s", nc.Graph.from_features([[0], [1], [3], [7]], 1)) as store,
        serving(application := app.build(store, details=DETAILS)) as address,
    ):
        operations = [
            found.ok() for found in schemathesis.openapi.from_dict(application.openapi()).get_all_operations()
        ]
        assert len(operations) == 22
        for operation in operations:

            @given(operation.as_strategy())
            def ask(case):
                response = case.call(address, timeout=300)
                case.validate_response(
                    response, [not_a_server_error, status_code_conformance, response_schema_conformance]
                )

            ask()


def test_a_label_that_is_not_as_expected_is_a_conflict_and_history_shows_who(client, store):
    first = {"labels": {"1": "x"}, "expected": {"1": None}, "by": "Al", "request_id": "1"}
    assert [client.post("/labels", json=first).json()["changed"] for _ in range(2)] == [1, 1]
    second = client.post("/labels", json={"labels": {"1": "y", "2": "y"}, "expected": {"1": None}, "by": "Bo"})
    assert (second.status_code, second.json()["current"]) == (409, {"1": "x"})
    assert store.history()[["node", "label", "by"]].values.tolist()[2:] == [[1, "x", "Al"]]


def test_adding_to_a_weight_is_safe_to_retry(client, store):
    for request_id in "aab":
        body = {"edges": [{"source": 1, "target": 0, "weight": 2}], "increment": True, "request_id": request_id}
        assert client.post("/edges", json=body).json() == {"nodes": 6, "edges": 4}
    assert store.graph.to_scipy()[0, 1] == 3 + 2 + 2


def test_health_and_labels_do_not_wait_for_predictions(store, serving):
    with (
        serving(app.build(store)) as address,
        httpx.Client(base_url=address, timeout=120, trust_env=False, verify=False) as http,
        ThreadPoolExecutor(1) as pool,
    ):
        with store.reading():  # as a long prediction does
            waiting = pool.submit(http.post, "/predict", json={"nodes": [1]})
            assert http.post("/labels", json={"labels": {"1": "x"}}).status_code == 200
            assert (http.get("/health").json()["labels"], waiting.done()) == (3, False)
        assert waiting.result().json()["predictions"][0]["label"] == "x"


def many_keys(count, value="0"):
    return ",".join(f'"{key}":{value}' for key in range(count))


@pytest.mark.parametrize(
    ("path", "make"),
    [
        ("/predict", lambda n: f'{{"nodes":[],{many_keys(n)}}}'),
        ("/predict", lambda n: f'{{"nodes":[{",".join(["null"] * n)}]}}'),
        ("/labels", lambda n: f'{{"labels":{{{many_keys(n, "[]")}}}}}'),
        ("/edges", lambda n: f'{{"edges":[{{"source":1,"target":2,{many_keys(n)}}}]}}'),
        ("/edges", lambda n: f'{{"edges":[{",".join(["{}"] * n)}]}}'),
        ("/points", lambda n: f'{{"points":[{{"node":1,"features":[{",".join(["null"] * n)}]}}]}}'),
    ],
)
def test_a_body_of_many_faults_is_not_described_fault_by_fault(client, monkeypatch, path, make):
    monkeypatch.setattr(messages, "describe", len)
    response = client.post(path, content=make(1000), headers=JSON)
    assert (response.status_code, response.json()["detail"] <= 4) == (422, True)


def test_a_body_of_too_many_containers_or_labels_is_refused(client):
    assert "opening brackets" in client.post("/predict", json={"nodes": [[]] * messages.MOST_CONTAINERS}).text
    assert "at most 100000" in client.post("/labels", json={"labels": dict.fromkeys(range(100_001))}).text


def test_a_body_that_stops_arriving_is_given_up(store, serving, monkeypatch):
    monkeypatch.setattr(guard, "LONGEST_PAUSE", 0.05)
    with serving(app.build(store)) as address, half_sent(address) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 408")
