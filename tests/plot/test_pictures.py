from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from matplotlib.font_manager import fontManager
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

import nodecast as nc
from nodecast import generators
from nodecast.api import picture
from nodecast.plot.canvas import COLOURS, palette, shortened
from nodecast.plot.layout import force_layout
from nodecast.plot.sampling import coarsened, sample
from tests.graphs import parse


def texts(path):
    return [element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_statuses_and_confidence_are_told_apart(tmp_path):
    result = nc.predict(parse("0-1, 1-2, 2-3, 3-4, 5-6"), {0: "a", 4: "b"}, "harmonic")
    figure = picture.plot(result, tmp_path / "graph.png", {node: (node, 0) for node in range(7)})
    _, predicted, unreachable, known = figure.axes[0].collections
    assert [marks.get_offsets()[:, 0].tolist() for marks in (predicted, unreachable, known)] == [
        [1, 2, 3],
        [5, 6],
        [0, 4],
    ]
    assert predicted.get_sizes()[0] == pytest.approx(predicted.get_sizes()[2]) != predicted.get_sizes()[1]
    np.testing.assert_array_equal(predicted.get_facecolors()[[0, 2], :3], known.get_facecolors()[:, :3])
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")


def test_points_in_the_plane_keep_their_places_even_without_labels(tmp_path):
    graph, _, points = generators.two_moons(50)
    figure = nc.predict(graph, {}).plot(tmp_path / "graph.pdf")
    np.testing.assert_allclose(figure.axes[0].collections[2].get_offsets(), points, rtol=1e-6)


def test_labels_stay_text(tmp_path):
    labels = {0: "<b>", 2: "$x$", 4: r"$\frac$", 6: "_hidden", 8: "a\x00b"}
    picture.plot(nc.predict(generators.path(10), labels, "nearest"), tmp_path / "graph.svg")
    assert {text.rpartition(" (")[0] for text in texts(tmp_path / "graph.svg")} >= {*list(labels.values())[:4], "a b"}


def test_a_large_graph_is_sampled_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(picture, "MOST_NODES", 200)
    result = nc.predict(generators.grid(50), {50 * row: row for row in range(50)}, "nearest")
    figure = picture.plot(result, tmp_path / "graph.svg")
    assert sum(len(marks.get_offsets()) for marks in figure.axes[0].collections[1:]) == 200
    assert "A sample of 200 nodes" in figure.axes[0].get_title("left")
    assert "11 other classes" in texts(tmp_path / "graph.svg")


def test_a_sample_keeps_the_shape_of_the_graph():
    graph, truth, _ = generators.two_moons(2000)
    nodes = sample(truth.codes, np.arange(2000) < 3, 100, np.random.default_rng(0))
    assert {0, 1, 2} <= set(nodes)
    source, target, _ = (small := coarsened(graph.adjacency, nodes)).edges()
    assert (truth.codes[nodes[source]] == truth.codes[nodes[target]]).all()
    assert connected_components(small.to_scipy())[0] == 2


def test_a_grid_is_placed_without_folds():
    graph = generators.grid(12)
    points = force_layout(graph.adjacency, np.random.default_rng(0))
    assert spearmanr(pdist(points), squareform(shortest_path(graph.to_scipy()))).statistic > 0.9


def test_the_colours_differ():
    assert len(set(map(to_hex, palette(COLOURS)))) == COLOURS


@pytest.mark.parametrize(
    ("name", "positions", "message"),
    [("a.txt", None, "End it in .png"), ("a.png", [[0, 0]], "x and y for each"), ("a.png", {0: (0, 0)}, "the node 1")],
)
def test_refusals(name, positions, message, tmp_path):
    with pytest.raises(nc.InputError, match=message):
        picture.plot(nc.predict(generators.path(2), {0: "a"}, "nearest"), tmp_path / name, positions)
    assert not list(tmp_path.iterdir())


def test_every_class_in_the_legend_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(picture, "MOST_NODES", 200)
    labels = {node: "ab"[node // 5000] for node in range(0, 10_000, 2)} | dict.fromkeys(range(1, 11, 2), "fraud")
    figure = picture.plot(nc.predict(generators.grid(100), labels, "nearest"), tmp_path / "graph.svg")
    colours = [to_hex(colour) for colour in figure.axes[0].collections[3].get_facecolors()]
    assert colours[-5:] == [palette(3)[2]] * 5  # all of them, on top


@given(st.lists(st.text("ab", max_size=3), unique=True), st.text("xy", max_size=40), st.text("xy", max_size=40))
def test_shortened_names_stay_distinct(middles, before, after):
    short = shortened([before + middle + after for middle in middles])
    assert len(set(short)) == len(middles)
    assert all(len(name) <= 32 for name in short)


def test_a_shortened_name_keeps_what_differs():
    names = [f"positive regulation by polymerase {kind} in response to heat" for kind in ("alpha", "gamma")]
    first, second = shortened(names)
    assert ("alpha" in first, "gamma" in second) == (True, True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "format", "lines"), [("\U0001d49c", "png", 0), ("\U0001e900", "png", 1), ("\U0001e900", "svg", 0)]
)
def test_an_installed_font_is_found_or_one_line_says_that_there_is_none(
    name, format, lines, tmp_path, caplog, monkeypatch
):
    """Among Matplotlib's own fonts, only STIX has script capitals, and none has the Adlam script."""
    own = [font for font in fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(fontManager, "ttflist", own)
    figure = nc.predict(generators.path(3), {0: name, 2: "b"}, "nearest").plot(tmp_path / f"graph.{format}")
    assert len(caplog.records) == lines
    families = figure.legends[0].get_texts()[1].get_fontfamily()
    assert any("STIX" in family for family in families) == (name != "\U0001e900")
