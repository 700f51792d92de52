"""The page in Chromium. Without one on PATH these tests skip, except in CI."""

import pandas as pd
import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse

import nodecast as nc
from nodecast.live.server import app
from nodecast.live.server.views import Details
from nodecast.live.store import Store
from nodecast.tables.table import Table

MARKUP = "<img src=x onerror=document.title=1>"
NODES = ["__proto__", MARKUP, "a&b=c #d", "3", "4", "far", "farther"]
DETAILS = Details(Table.of(pd.DataFrame({"id": NODES, MARKUP: [f"{MARKUP} note {n}" for n in range(7)]})), 0)
expect.set_options(timeout=120_000)


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        yield page


@pytest.fixture
def store(tmp_path):
    graph = nc.Graph.from_edges([*NODES[:4], "far"], [*NODES[1:5], "farther"], nodes=NODES)
    with Store.create(tmp_path / "s", graph, "nearest") as store:
        yield store


def press(page, key, text=None):
    """A key, or a key and then a line of text; and the node that shows afterwards."""
    page.keyboard.press(key)
    if text:
        page.keyboard.insert_text(text)
        page.keyboard.press("Enter")
    return shown(page)


def shown(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page.text_content("#node")


def find(page, text):
    press(page, "/", text)
    return press(page, "Enter")


def test_a_sitting_by_keyboard(page, store, serving):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    with serving(app.build(store, details=DETAILS)) as address:
        page.goto(address)
        first = shown(page)
        assert first == store.suggest(1)[0]
        assert press(page, "s") != first
        assert press(page, "u") == first

        assert find(page, "NOTE 0") == "__proto__"
        assert press(page, "n", MARKUP) in ("far", "farther")
        find(page, "4")
        press(page, "n", "=1+1")
        assert dict(store.labels) == {"__proto__": MARKUP, "4": "=1+1"}
        expect(page.locator("#accuracy")).to_contain_text("0 of 1")

        assert find(page, "note 1") == MARKUP
        expect(page.locator("#verdict")).to_have_text(f"Predicted: {MARKUP} (100%)")
        expect(page.locator("#details")).to_have_text(f"{MARKUP}{MARKUP} note 1")
        expect(page.locator("#reasons .name")).to_have_text(["__proto__", "4"])
        expect(page.locator("#drawing text")).to_have_text(["__proto__", "a&b=c #d"])
        assert (page.locator("img").count(), page.title()) == (0, "nodecast")
        press(page, "Enter")
        expect(page.locator("#accuracy")).to_contain_text("1 of 2")

        page.reload()
        shown(page)
        find(page, "note 1")
        press(page, "2")
        assert store.predict(MARKUP) == "=1+1"
        assert (press(page, "u"), store.predict(MARKUP)) == (MARKUP, MARKUP)
        assert (press(page, "x"), store.status(MARKUP)) == (MARKUP, "predicted")
        page.locator("#drawing .neighbour circle").last.click()
        assert shown(page) == "a&b=c #d"

        with page.expect_download() as download:
            page.click("#export")
        assert "4,'=1+1,1,given" in download.value.path().read_text().splitlines()
    assert ([url for url in requests if not url.startswith(address)], errors) == ([], [])


def test_a_token_is_asked_for_and_a_refused_label_is_shown(page, tmp_path, serving):
    graph = nc.Graph.from_edges([2**60], [2**60 + 1])
    with Store.create(tmp_path / "s", graph, "nearest", [1]) as store, serving(app.build(store, "secret")) as address:
        page.goto(address)
        page.fill("#token", "secret")
        page.click("#unlock button")
        shown(page)
        press(page, "n", "other")
        expect(page.locator("#problem")).to_contain_text("not one of the declared classes")
        for key in ("Escape", "1", "1"):
            press(page, key)
        expect(page.locator("#done")).to_be_visible()
        assert dict(store.labels) == {2**60: 1, 2**60 + 1: 1}


def test_a_page_of_another_origin_neither_reads_nor_writes(page, store, serving):
    attempts = """address => Promise.all([
        fetch(address + "health"),
        ...["cors", "no-cors"].map(mode => fetch(address + "labels", {
            mode, method: "POST", headers: {"Content-Type": "application/json"}, body: '{"labels": {"3": "x"}}',
        })),
    ].map(attempt => attempt.then(response => response.text(), () => "refused")))"""
    with serving(app.build(store)) as address, serving(HTMLResponse(f"<iframe src={address}></iframe>")) as other:
        page.goto(other)
        assert page.evaluate(attempts, address) == ["refused"] * 3
        assert page.frames[1].locator("#work").count() == 0
    assert store.n_labels == 0
