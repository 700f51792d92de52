"""The page, in Chromium and in Firefox."""

from contextlib import ExitStack
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from starlette.responses import HTMLResponse

import nodecast as nc
from nodecast.live.server import app
from nodecast.live.server.details import Details
from nodecast.tables.table import Table
from tests.live import browsing
from tests.live.browsing import PHONE, Tab, Unreliable, until

ENTER, ESCAPE = Keys.ENTER, Keys.ESCAPE
MARKUP = "<img src=x onerror=document.title=1>"
TOKEN = "0123456789abcdef"
ENDS = {"n0": "red", "n11": "blue"}


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=browsing.PROGRAMS)
def driver(request, downloads):
    with browsing.start(request.param, downloads) as driver:
        yield driver


@pytest.fixture
def tab(driver):
    errors = []
    handler = driver.script.add_javascript_error_handler(lambda error: errors.append(error.text))
    yield Tab(driver, driver.current_window_handle)
    driver.script.remove_javascript_error_handler(handler)
    assert errors == []


@pytest.fixture
def other(driver, tab):
    driver.switch_to.new_window("window")
    yield (other := Tab(driver, driver.current_window_handle))
    other.driver.close()
    driver.switch_to.window(driver.window_handles[0])


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def create(stack, tmp_path):
    """A store, by default on the path n0, n1, ... with a label at each end."""

    def create(labels=ENDS, nodes=12, name="s", graph=None, **options):
        ids = [f"n{node}" for node in range(nodes)]
        graph = graph or nc.Graph.from_edges(ids[:-1], ids[1:])
        (tmp_path / name).mkdir()
        return stack.enter_context(nc.Store.create(tmp_path / name / "s", graph, "harmonic", labels=labels, **options))

    return create


@pytest.fixture
def serve(stack, serving):
    return lambda application: stack.enter_context(serving(application))


def added(store):
    return {node: label for node, label in store.labels.items() if ENDS.get(node) != label}


def find(tab, text):
    tab.type("/", text, ENTER)
    tab.element("#matches .chosen")
    return tab.press(ENTER)


def sign(tab, name):
    tab.element("#by").clear()
    tab.element("#by").send_keys(name, ENTER)


def test_two_tabs_get_different_nodes_see_a_conflict_and_undo_only_their_own(tab, other, create, serve):
    address = serve(app.build(store := create()))
    first, second = tab.open(address), other.open(address)
    assert first != second
    sign(tab, "Al")
    sign(other, "Bo")
    assert find(other, first) == first
    assert "Also open" in other.text("#holders")
    tab.press("1")
    for _ in range(2):  # pressing on does not overwrite
        assert (other.press("2"), added(store)) == (first, {first: "blue"})
        assert f"Al has labelled {first} as blue" in other.problem()
    other.click("#problem button", "Use mine")
    assert (tab.press("u"), added(store)) == (first, {first: "red"})
    assert f"Bo has labelled {first} as red" in tab.problem()
    assert (other.press("u"), added(store)) == (first, {first: "blue"})
    assert store.history()["by"].tolist()[2:] == ["Al", "Bo", "Bo"]
    assert ["Al" in line for line in other.texts("#history .card")] == [False, False, True]


def test_an_undo_that_is_repeated_after_a_restart_takes_back_one_step(tab, create, serving):
    store = create()
    with serving(app.build(store)) as address:
        labelled = tab.open(address)
        skipped = tab.press("1")
        tab.press("s")
    tab.press("u")
    assert "try again" in tab.problem()
    with serving(app.build(store), urlsplit(address).port):
        assert (tab.press("u"), added(store)) == (skipped, {labelled: "blue"})
    assert not [name for name in store.state if "skip" in name]


def test_steps_that_were_saved_but_not_answered_are_safe_to_repeat(tab, create, serve):
    server = Unreliable(app.build(store := create()))
    first = tab.open(serve(server))
    second = tab.press("1")
    for key, labels in [("2", {first: "blue", second: "red"}), ("u", {first: "blue"})]:
        server.failing = "/team/open"
        tab.press(key)
        assert ("502" in tab.problem(), added(store)) == (True, labels)
        server.failing = None
        tab.press(key)
        assert (tab.problem(), added(store)) == ("", labels)


def test_a_double_click_or_a_double_press_gives_one_label(tab, create, serve):
    first = tab.open(serve(app.build(store := create())))
    ActionChains(tab.driver).double_click(tab.element("#classes button")).perform()
    second = tab.node()
    # A slow one, whose second click finds the next node there.
    tab.run("document.querySelector('#classes button').dispatchEvent(new MouseEvent('click', {detail: 2}))")
    assert (tab.node(), added(store)) == (second, {first: "blue"})
    tab.run("for (const delay of [0, 100]) setTimeout(() => document.querySelector('#classes button').click(), delay)")
    until(lambda: tab.node() != second)
    assert added(store) == {first: "blue", second: "blue"}


def test_typing_on_after_a_search_or_during_a_slow_save_goes_to_the_field(tab, create, serve):
    server = Unreliable(app.build(store := create()))
    first = tab.open(serve(server))
    second = tab.press("1")
    tab.type("/", "n1", ENTER)
    tab.element("#matches .chosen")
    assert (tab.press("xus12"), tab.text("#query"), added(store)) == (second, "n1xus12", {first: "blue"})

    server.held = "/team/step"
    tab.type(ESCAPE, "n", "green", ENTER, "sux")
    until(server.waiting.is_set)
    server.resume()
    third = tab.node()
    assert (tab.press("us12"), tab.text("#class-name")) == (third, "suxus12")
    assert added(store) == {first: "blue", second: "green"}


def test_keys_and_colours_are_the_same_in_every_tab(tab, other, create, serve):
    def styles(tab):
        script = "return [...document.querySelectorAll('#classes button')]"
        return tab.run(f"{script}.map(e => [e.title, e.dataset.key, e.style.getPropertyValue('--colour')])")

    tab.open(address := serve(app.build(create({}))))
    for name in ("zebra", "ant", "moth"):
        tab.press("n", name, ENTER)
    other.open(address)
    assert styles(other) == styles(tab)
    assert [style[:2] for style in styles(tab)] == [["zebra", "1"], ["ant", "2"], ["moth", "3"]]
    assert len({style[2] for style in styles(tab)}) == 3

    other.click("nav a", "Progress")
    other.element("input.key").send_keys(Keys.END, Keys.BACKSPACE, "3", Keys.TAB)
    other.node()
    tab.reload()
    assert [style[:2] for style in styles(tab)] == [["zebra", "3"], ["ant", "2"], ["moth", "1"]]


def test_a_tab_of_another_store_asks_for_a_reload(tab, create, serving):
    old, new = create(), create(name="twin")
    with serving(app.build(old)) as address:
        tab.open(address)
        tab.press("1")
    with serving(app.build(new), urlsplit(address).port):
        for key in "1su":
            tab.press(key)
            assert "Reload the page" in tab.problem()
        assert (len(added(old)), added(new), new.state) == (1, {}, {})
        tab.element("#problem button", "Reload").click()
        until(lambda: tab.run("return document.getElementById('problem')?.hidden"))
        node = tab.node()
        assert (tab.press("u"), tab.press("2") != node, added(new)) == (node, True, {node: "red"})


def test_a_wrong_token_is_said_to_be_and_spaces_round_the_right_one_do_not_matter(tab, create, serve):
    store = create({}, graph=nc.Graph.from_edges([2**60], [2**60 + 1]), classes=[1])
    tab.open(serve(app.build(store, TOKEN)))
    for wrong in ("wrong", "wröng tokeń"):
        assert (tab.press(wrong, ENTER), tab.problem()) == (None, "That token is wrong.")
    assert tab.press(f"{TOKEN} ", ENTER) in (str(2**60), str(2**60 + 1))

    tab.press("n", "other", ENTER)
    assert ("not one of the declared classes" in tab.problem(), tab.text("#class-name")) == (True, "other")
    tab.press(ESCAPE, "1")
    tab.press("1")
    assert (tab.sees("#done"), dict(store.labels)) == (True, {2**60: 1, 2**60 + 1: 1})


def test_on_a_phone_long_classes_failures_and_waits_are_in_view(tab, create, serve):
    long = "a" * 100
    server = Unreliable(app.build(store := create({"n0": long, "n11": "blue"})))
    tab.open(serve(server), PHONE)
    tab.click("#classes button", long)
    assert (store.n_labels, tab.run("return innerWidth")) == (3, 390)
    assert tab.run("return [...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= 390)")
    assert tab.box("footer")["height"] < 70
    assert tab.box("#classes .name")["width"] > 200
    assert all(map(tab.sees, ["#title", "#accept", "#skip", "#undo", "#classes button:last-child"]))

    server.failing = "/team/step"
    tab.run("document.querySelector('main').scrollTop = 9999")
    tab.press("2")
    assert (tab.sees("#problem"), tab.text("#last").startswith("Not yet saved")) == (True, True)
    server.failing, server.held = None, "/team/step"
    tab.element("#problem button", "Try again").click()
    until(lambda: tab.sees("#waiting"))
    server.resume()
    tab.node()
    assert (store.n_labels, tab.sees("#waiting"), tab.problem()) == (4, False, "")


def test_of_forty_classes_the_likeliest_is_first_and_in_view(tab, create, serve):
    address = serve(app.build(create({f"n{3 * n}": f"class {n}" for n in range(40)}, 120)))
    for size, node in [(browsing.DESKTOP, "n94"), (PHONE, "n97")]:
        tab.open(address, size)
        find(tab, node)
        near = int(node[1:]) // 3
        assert tab.texts("#classes .name")[:2] == [f"class {near}", f"class {near + 1}"]
        assert all(map(tab.sees, ["#verdict", "#accept", "#skip", "#classes button", "#classes button + button"]))


def test_a_class_in_other_letters_is_offered_and_an_emptied_class_stays(tab, create, serve):
    node = tab.open(serve(app.build(store := create({"n0": "liberal", "n11": "tory"}))))
    assert (tab.press("n", "Liberal", ENTER), tab.text("#offer button"), store.n_labels) == (
        node,
        "Use liberal Enter",
        2,
    )
    tab.press(ENTER)
    find(tab, "n11")
    tab.press("1")
    assert dict(store.labels) == {"n0": "liberal", node: "liberal", "n11": "liberal"}
    node = tab.reload()
    assert tab.texts("#classes .name") == ["liberal", "tory"]
    tab.press("2")
    assert store.labels[node] == "tory"


def test_details_name_every_node_as_text_and_back_works(tab, create, serve, tmp_path, downloads):
    ids = ["__proto__", MARKUP, "a&b=c #d", "3"]
    titles = [f"{MARKUP} {word}" for word in ("zero", "one", "two", "three")]
    Image.new("RGB", (7, 5)).save(tmp_path / "p.png")
    table = pd.DataFrame({"id": ids, "title": titles, MARKUP: MARKUP, "photo": "p.png"})
    store = create({"__proto__": MARKUP, "3": "=1+1"}, graph=nc.Graph.from_edges(ids[:-1], ids[1:]))
    address = serve(app.build(store, TOKEN, Details(Table.of(table), 0, pictures=tmp_path)))
    tab.open(f"{address}#node=3")
    assert tab.press(TOKEN, ENTER) == "3"

    tab.type("/", "> ONE", ENTER)
    assert tab.element("#matches .name").text.startswith(titles[1])
    assert (tab.press(ENTER), tab.text("#title"), tab.text("#details")) == (MARKUP, titles[1], MARKUP * 2)
    assert tab.texts("#neighbours .name") == [f"{titles[0]} __proto__", f"{titles[2]} a&b=c #d"]
    assert tab.texts("#reasons .name") == [f"{titles[0]} __proto__", f"{titles[3]} 3"]
    until(lambda: tab.run("return [...document.querySelectorAll('main img')].map(e => e.naturalWidth)") == [7] * 5)

    assert tab.click("#neighbours .card", "two") == "a&b=c #d" == tab.reload()
    assert (tab.back(), tab.back()) == (MARKUP, "3")
    assert (tab.press("x"), dict(store.labels)) == ("3", {"__proto__": MARKUP})
    assert (tab.press("u"), tab.driver.title) == ("3", "nodecast")

    tab.click("#export")
    until(lambda: [file for file in downloads.glob("*.csv") if "3,'=1+1,1,given" in file.read_text()])[0].unlink()
    origins = tab.run("return performance.getEntriesByType('resource').map(({name}) => new URL(name).origin + '/')")
    assert set(origins) == {address}


def test_skipped_nodes_are_remembered_and_offered_at_the_end(tab, create, serve):
    store = create({"n0": "red", "n5": "blue"}, 6)
    seen = [tab.open(serve(app.build(store))), *(tab.press("s") for _ in range(3))]
    assert tab.reload() == seen[3]
    assert tab.open(serve(app.build(store))) == seen[3]  # as after a restart
    assert [tab.press("1"), tab.press("s"), tab.press("1"), tab.press("1")] == [*seen[:3], seen[0]]
    assert "Only skipped nodes are left" in tab.text("#source")
    assert (tab.press("1"), tab.sees("#done"), store.n_labels) == (None, True, 6)


def test_the_grid_confirms_many_at_once_and_is_undone_at_once(tab, create, serve):
    store = create({"n0": "red", "n22": "blue"}, 23)
    tab.open(f"{serve(app.build(store))}#view=grid&class=red")
    assert tab.texts(".tile .name") == ["n1", "n2", "n3", "n4"]  # the probability of red at n is 1 - n / 22
    tab.click(".tile .name", "n4")
    store.learn("n2", "blue", by="Bo")
    tab.click("#confirm")
    assert ("Bo has labelled n2" in tab.problem(), store.n_labels) == (True, 3)
    tab.click("#problem button", "Keep theirs")
    assert dict(store.labels) == {"n0": "red", "n22": "blue", "n2": "blue", "n1": "red", "n3": "red"}
    tab.press("u")
    assert dict(store.labels) == {"n0": "red", "n22": "blue", "n2": "blue"}


def test_suspect_labels_are_changed_or_kept_once(tab, create, serve):
    ids = [f"n{node}" for node in range(8)]
    pairs = [(a + side, b + side) for side in "LR" for a in ids for b in ids if a < b]
    labels = {node + side: side for side in "LR" for node in ids} | {"n1L": "R", "n2R": "L"}
    store = create(labels, graph=nc.Graph.from_edges(*zip(*pairs, strict=True)))
    tab.open(f"{serve(app.build(store))}#view=suspects")
    first, second = tab.texts(".suspect .name")
    assert {first, second} == {"n1L", "n2R"}
    tab.click(".suspect button", "Change")
    tab.click(".suspect button", "Keep")
    tab.reload()
    assert (tab.texts(".suspect"), dict(store.labels)) == ([], labels | {first: first[-1]})


def test_random_nodes_give_the_estimate(tab, create, serve):
    tab.open(f"{serve(app.build(create({'n0': 'red', 'n19': 'blue'}, 20)))}#view=progress")
    assert "Too early" in tab.text("#answer")
    tab.click("a", "Label random nodes")
    for _ in range(4):
        tab.press(ENTER)
    assert "at random" in tab.text("#source")
    tab.press("n", "green", ENTER)
    tab.click("nav a", "Progress")
    assert tab.text("#answer").startswith("Not sure yet. Between 38% and 96% ")  # Wilson's interval for 4 of 5


def test_seeking_a_class_goes_on_from_node_to_node(tab, create, serve):
    tab.open(f"{serve(app.build(create({'n0': 'red', 'n39': 'blue'}, 40)))}#view=progress")
    tab.click("a[href$=red]", "Seek")
    found = [tab.node(), tab.press("2"), tab.press("2")]
    assert (max(int(node[1:]) for node in found) < 10, tab.text("#modes .faint")) == (True, "3 found")


def test_the_reasons_name_a_feature_that_decides(tab, serve, stack, tmp_path):
    graph = nc.Graph.from_edges(range(199), range(1, 200))
    heights = pd.DataFrame({"height": np.random.default_rng(0).normal(size=200)})
    labels = (heights["height"][:150] > 0).map({True: "tall", False: "short"})
    store = stack.enter_context(nc.Store.create(tmp_path / "s", graph.with_features(heights), labels=labels))
    tab.open(f"{serve(app.build(store))}#node={heights['height'][150:].idxmax()}")
    tab.click("#reasons summary")
    assert "height" in tab.element("#evidence .name").text


def test_a_page_of_another_origin_neither_reads_nor_writes(driver, create, serve):
    tab = Tab(driver, driver.current_window_handle)  # not the fixture, since the browser reports each refusal
    attempts = """const address = arguments[0]; return Promise.all([
        fetch(address + "health"),
        ...["cors", "no-cors"].map(mode => fetch(address + "labels", {
            mode, method: "POST", headers: {"Content-Type": "application/json"}, body: '{"labels": {"n3": "x"}}',
        })),
    ].map(attempt => attempt.then(response => response.text(), () => "refused")))"""
    address = serve(app.build(store := create()))
    tab.open(serve(HTMLResponse(f"<body onload=document.body.ariaBusy=false><iframe src={address}></iframe>")))
    assert (tab.run(attempts, address), added(store)) == (["refused"] * 3, {})
    tab.driver.switch_to.frame(0)
    assert tab.text("#undo") is None
    tab.driver.switch_to.default_content()
