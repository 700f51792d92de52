"""Small workbooks that stand for far more cells than any memory holds."""

import io
import struct
import zipfile

import openpyxl

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def xlsx(sheets, cells=()):
    """`sheets` maps titles to rows. `cells` maps addresses in the last sheet to values."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for address, value in dict(cells).items():
        sheet[address] = value
    book.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def one_string_reused(rows, length=32_000):
    archive = zipfile.ZipFile(io.BytesIO(xlsx({"Sheet": [["a"]]})))
    members = {name: archive.read(name) for name in archive.namelist()}
    row = '<row><c t="s"><v>0</v></c><c t="s"><v>0</v></c></row>'
    members["xl/sharedStrings.xml"] = f"<sst><si><t>{'x' * length}</t></si></sst>"
    members["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{row * rows}</sheetData></worksheet>"
    return zipped(members)


def ods(rows, columns):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" office:value="1"/>'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
    content = f'<office:document-content><table:table table:name="Sheet">{row}</table:table></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def xlsb(cells):
    """`cells` maps (row, column), from 0, to numbers."""

    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    sheet = record(129) + record(148, bytes(16)) + record(145)
    for (row, column), value in cells.items():
        sheet += record(0, struct.pack("<I", row) + bytes(13)) + record(5, struct.pack("<IId", column, 0, value))
    link = f'<Relationship Id="rId1" Type="{_RELATIONS}/worksheet" Target="worksheets/sheet1.bin"/>'
    book = f'<Relationship Id="rId1" Type="{_RELATIONS}/officeDocument" Target="xl/workbook.bin"/>'
    listing = record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Sheet")) + record(144)
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": f"<Relationships>{book}</Relationships>",
            "xl/_rels/workbook.bin.rels": f"<Relationships>{link}</Relationships>",
            "xl/workbook.bin": listing + record(157) + record(132),
            "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
        }
    )


def xls(cells):
    """As `xlsb`, in BIFF8: one stream of eight sectors in a compound file."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    def entry(name, kind, child, first, size):
        title = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", title, len(title), kind, 1, -1, -1, child, first, size)

    head = start(5) + record(0x85, struct.pack("<IHBB", 41, 0, 5, 0) + b"Sheet") + record(10)
    numbers = b"".join(record(0x203, struct.pack("<HHHd", *place, 0, value)) for place, value in cells.items())
    stream = (head + start(16) + numbers + record(10)).ljust(4096, b"\0")
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10i", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    table = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + folder.ljust(512, b"\0") + stream


EDGE = {(0, 0): 1, (0, 1): 2}
OVERSIZED = {
    "stray.xlsx": lambda: xlsx({"Sheet": [["a", "b"]]}, {"BZ1048576": "x"}),
    "stray.xlsb": lambda: xlsb(EDGE | {(1_048_575, 77): 3}),
    "stray.xls": lambda: xls(EDGE | {(65_535, 255): 3}),
    "repeated.ods": lambda: ods(1_048_576, 90),
    "narrow.ods": lambda: ods(1_048_576, 8),
    "reused.xlsx": lambda: one_string_reused(300_000),
    "reused_less.xlsx": lambda: one_string_reused(4_000),
}
