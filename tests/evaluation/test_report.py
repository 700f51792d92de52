import re
from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd

import nodecast as nc
from nodecast import generators
from nodecast.evaluation.comparison import evaluate
from nodecast.evaluation.report import confusion


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


def test_the_report_is_whole_and_its_labels_stay_text(tmp_path):
    graph, numbers = generators.block_model([40, 30], 0.3, 0.05)
    truth = {node: ('"><b>', "$x$")[label] for node, label in numbers.items()}
    given = dict(list(truth.items())[::10])
    table = evaluate(graph, truth, ["vote"], repeats=1, split=list(given), report=tmp_path / "report.html")
    page, result = Page(tmp_path / "report.html"), nc.predict(graph, given, "vote")
    assert table.kind.tolist() == ["split", "online"]
    assert {"Results", "Learning curves", "Mistake curves", "Calibration", "Confusion matrix"} <= set(page.texts)
    assert {'"><b>', "$x$", f"{100 * table.error[0]:.2f}"} <= set(page.texts)
    assert not {"b", "script"} & {tag for tag, _ in page.tags}
    right = sum(result[node] == "$x$" for node in range(40, 70) if node not in given)
    assert f"$x$ → $x$: {right} of 27" in page.values("title")
    assert page.values("href") == ["data:,"]
    pictures = [b64decode(source.removeprefix("data:image/svg+xml;base64,")) for source in page.values("src")]
    assert ["vote" in "".join(ElementTree.fromstring(picture).itertext()) for picture in pictures] == [True] * 5


def test_the_default_report_plays_only_the_quick_methods_online(tmp_path):
    table = evaluate(*generators.block_model([20, 20], 0.4, 0.05), repeats=1, report=tmp_path / "report.html")
    assert set(table.method) - set(table.method[table.kind == "online"]) == {"harmonic"}
    assert "Mistakes in random order" in Page(tmp_path / "report.html").values("alt")


def test_classes_beyond_the_largest_are_pooled(monkeypatch):
    from scipy.sparse import csr_array

    monkeypatch.setattr(confusion, "MOST_CLASSES", 2)
    counts = np.array([[1, 0, 1, 0, 0], [0, 5, 1, 2, 1], [0, 0, 1, 0, 0], [1, 0, 0, 7, 0]])
    pooled, names = confusion._largest_classes(csr_array(counts), list("abcd"))
    assert (pooled.tolist(), names) == ([[5, 2, 1, 1], [0, 7, 1, 0], [0, 0, 3, 0]], ["b", "d", "(all others)"])


def test_many_shares_leave_the_ticks_apart_and_a_rare_class_gets_its_curve(tmp_path):
    shares = [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
    evaluate(*generators.block_model([180, 20], 0.1, 0.02), "vote", shares, 1, report=tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    pictures = dict(zip(page.values("alt"), page.values("src"), strict=True))
    assert "Precision and recall" in pictures
    svg = b64decode(pictures["Average precision on the held-out labels"].partition(",")[2]).decode()
    places = sorted(map(float, re.findall(r'translate\(([\d.]+) [\d.]+\)">\d+%<', svg)))
    assert len(places) >= 4
    assert np.diff(places).min() > 25  # points


def test_a_feature_that_gives_the_labels_away_is_named_before_the_results(tmp_path):
    graph, truth = generators.block_model([40, 40], 0.2, 0.02)
    graph = graph.with_features(pd.DataFrame({"closed": 5.0 + 100 * truth.codes}))
    evaluate(graph, truth, "vote", 0.5, 1, report=tmp_path / "report.html")
    texts = Page(tmp_path / "report.html").texts
    assert texts[texts.index("Results") + 1].startswith("Warning: 'closed' alone")
