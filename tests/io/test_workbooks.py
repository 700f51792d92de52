import pytest

import nodecast as nc
from nodecast.io import sheets
from nodecast.io.sheet_reader import Request
from tests.io.workbooks import EDGE, OVERSIZED, ods, xls, xlsb, xlsx

TABLE = [["source", "target"], ["a", "b"], ["b", "c"]]
PROSE = [["Friendships"], [], ["Each row of the next sheet is one pair of friends."]]


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_workbook_that_unpacks_too_far_is_refused(name, saved):
    with pytest.raises(nc.InputError, match="stray cell"):
        nc.read_graph(saved(OVERSIZED[name](), name))


def test_the_limit_holds_where_the_system_sets_none(monkeypatch, saved):
    monkeypatch.setattr(sheets, "_READER", f"import sys; sys.modules['resource'] = None; {sheets._READER}")
    monkeypatch.setattr(Request, "most_memory", 50 << 20)  # in this process, not in the reader
    with pytest.raises(nc.InputError, match="stray cell"):
        nc.read_graph(saved(xlsx({"Sheet": TABLE}, {"J1048576": " "})))


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (xls(EDGE), b"1\t2\n"),
        (xlsb(EDGE), b"1\t2\n"),
        (ods(2, 2), b"1\t1\n1\t1\n"),
        (xlsx({"Sheet": []}, {"B3": "a", "C3": 0.1, "B5": True, "C5": 0}), b"\n\n\ta\t0.1\n\n\tTRUE\t0\n"),
    ],
    ids=["xls", "xlsb", "ods", "xlsx"],
)
def test_cells_keep_their_rows_and_columns(data, text):
    assert sheets.sheet_text("book", data, None, ()) == ("Sheet", text)


def test_empty_rows_around_a_table_are_skipped(saved):
    book = xlsx({"Sheet": [[], *TABLE[:2], [], TABLE[2]]}, {"A9000": "c", "B9000": "d"})
    assert nc.read_graph(saved(book)).nodes.tolist() == ["a", "b", "c", "d"]


@pytest.mark.parametrize("notes", [{"Read me": [["source", "who asked"]]}, {"0_README": PROSE}, {"Sheet1": PROSE}])
def test_notes_beside_the_one_table_are_passed_over(notes, saved):
    assert nc.read_graph(saved(xlsx(notes | {"Friends": TABLE}))).nodes.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("other", [TABLE, [["gene"], ["TP53"]]])
def test_two_tables_are_a_question(other, saved):
    with pytest.raises(nc.InputError, match="'2024', 'Metadata'. Name one with --sheet"):  # noqa: RUF043
        nc.read_graph(saved(xlsx({"Read me": PROSE, "2024": TABLE, "Metadata": other})))


def test_a_damaged_workbook_is_refused(saved):
    with pytest.raises(nc.InputError, match="cannot be read as a workbook"):
        nc.read_graph(saved(xls(EDGE)[:1100]))
