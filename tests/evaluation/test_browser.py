"""The reports in Chromium, on a desktop and on a phone."""

import pytest

import nodecast as nc

JAPANESE = [f"{city}{unit}部" for city in ("東京", "大阪", "札幌", "福岡", "京都", "那覇") for unit in "営研開総経人法"]
LONG = [
    *(f"positive regulation of transcription by RNA polymerase {kind} in response to heat" for kind in ("I", "II")),
    "x" * 80,
    "تنظيم إيجابي للنسخ",
]
IN_VIEW = """element => {
    const box = element.getBoundingClientRect(), frame = element.closest('.scroll').getBoundingClientRect();
    return box.left >= frame.left - 1 && box.right <= innerWidth && box.top >= frame.top - 1;
}"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for name, classes in (("japanese", JAPANESE), ("long", LONG)):
        graph, truth = nc.generators.block_model([12] * len(classes), 0.6, 0.005)
        truth = {node: classes[code] for node, code in truth.items()}
        nc.evaluate(graph, truth, {"vote": "vote", LONG[0]: "nearest"}, 0.5, 2, report=folder / f"{name}.html")
    sets = {name: range(12 * code, 12 * code + 8) for code, name in enumerate(LONG)}
    nc.evaluate_ranking(graph, sets, repeats=2, report=folder / "ranking.html")
    return folder


@pytest.fixture(params=[1280, 390])
def visit(browser, reports, request):
    with browser.new_page(viewport={"width": request.param, "height": 800}) as page:
        page.set_default_timeout(120_000)
        yield lambda name: page.goto((reports / f"{name}.html").as_uri()) and page


def test_names_wrap_and_the_first_figures_are_on_screen(visit):
    for name in ("japanese", "long", "ranking"):
        page = visit(name)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        cells = page.locator("tbody tr > td:nth-child(-n+3):visible")
        assert cells.evaluate_all(f"cells => cells.length > 0 && cells.every({IN_VIEW})")


def test_long_names_are_whole_in_the_confusion_matrix(visit):
    assert set(visit("long").locator("details[open] tbody bdi").all_inner_texts()) == set(LONG)


def test_japanese_headings_are_upright_and_stay_in_view(visit):
    box = visit("japanese").locator("details[open] .scroll")
    heading = box.locator("thead span").last
    assert heading.inner_text() in JAPANESE
    first, last = heading.evaluate("""span => [0, span.textContent.length - 1].map(at => {
        const range = new Range();
        range.setStart(span.firstChild, at);
        range.setEnd(span.firstChild, at + 1);
        return range.getBoundingClientRect().top;
    })""")
    assert first < last
    box.evaluate("box => box.scrollTo(box.scrollWidth, box.scrollHeight)")
    assert heading.evaluate(IN_VIEW)
    assert box.locator("tbody th").last.evaluate(IN_VIEW)
