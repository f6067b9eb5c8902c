import os
import tracemalloc
import zlib
from zipfile import ZIP_BZIP2

import pytest

from curation import InputError
from curation.files import limits
from curation.files.sources import Upload
from curation.reports.reading import read_reports
from tests.files import column, docx, ods, paragraph, pdf, xls, xlsx, zipped

NOTE = {"a.txt": "A leak."}
SHEET = [["text"], ["A leak."], ["A crack."]]
FORWARDED = b"Content-Type: message/rfc822\n\n" * 2 + b"Subject: Pump\n\nA leak."


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else NOTE)


CASES = [
    ("FILE_BYTES", 20, "a.csv", b"text\n" + b"A leak.\n" * 2, "it is larger than"),
    ("FILE_BYTES", 999, "a.zip", zipped({"a.txt": "leak " * 200}), "a.zip/a.txt: it is larger than"),
    (
        "UNPACKED_BYTES",
        999,
        "a.zip",
        zipped({n: zipped({"a.txt": "leak " * 99}) for n in ("a.zip", "b.zip")}),
        "unpacks",
    ),
    ("UNPACKED_BYTES", 999, "a.xlsx", xlsx(a=SHEET), "it unpacks to more than"),
    ("WORD_MARKUP_BYTES", 99, "a.docx", docx(paragraph("A leak.")), "its text unpacks to more than"),
    ("FILES_IN_ARCHIVE", 1, "a.zip", zipped(NOTE | {"b.txt": "A crack."}), "it holds more than 1 files"),
    ("ARCHIVE_DEPTH", 2, "a.zip", nested(3), "nested more than 2 deep"),
    ("JSON_DEPTH", 2, "a.json", b'{"text": "A leak.", "a": [[1]]}', "nested more than 2 levels"),
    ("HTML_DEPTH", 3, "a.html", b"<div><p>A leak.", "nested more deeply"),
    ("ROWS", 2, "a.csv", b"text\nA leak.\nA crack.", "more than 2 rows"),
    ("ROWS", 2, "a.json", b'["A leak.", "A crack.", "A dent."]', "more than 2 rows"),
    ("ROWS", 2, "a.xlsx", xlsx(a=SHEET), "or 2 rows"),
    ("COLUMNS", 2, "a.csv", b"text,a,b\nA leak.,1,2", "more than 2 columns"),
    ("SHEET_CELLS", 2, "a.xlsx", xlsx(a=SHEET), "more than 2 cells"),
    ("READING_SECONDS", 0, "a.pdf", pdf(column("A leak.")), "more than 0 seconds"),
    ("READING_SECONDS", 0, "a.ods", ods(a=SHEET), "more than 0 seconds"),
    ("SHEET_CELLS", 2, "a.ods", ods(a=SHEET), "more than 2 cells"),
    ("MAIL_DEPTH", 1, "a.eml", FORWARDED, "nested more deeply"),
    ("MAIL_PARTS", 1, "a.eml", FORWARDED, "more than 1 parts"),
    ("MAIL_LINES", 3, "a.eml", FORWARDED, "more than 3 lines"),
    ("ROWS", 2, "a.txt", b"id|text\n1|A leak.\n2|A crack.", "more than 2 rows"),
    ("PDF_PAGES", 1, "a.pdf", pdf(column("A leak."), column("A crack.")), "more than 1 pages"),
    ("REPORT_CHARACTERS", 6, "a.pdf", pdf(column("A leak.")), "more than 6 characters"),
    ("REPORT_CHARACTERS", 6, "a.txt", b"A leak.", "more than 6 characters"),
    ("REPORT_CHARACTERS", 6, "a.csv", b"text\nA leak.", "row 2: it has more than 6 characters"),
]


@pytest.mark.parametrize(("limit", "value", "name", "content", "message"), CASES, ids=[f"{c[0]} {c[2]}" for c in CASES])
def test_a_file_is_read_within_a_limit_and_refused_past_it(monkeypatch, limit, value, name, content, message):
    assert read_reports([Upload(name, content)]).reports
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"{message}.*the limit"):
        read_reports([Upload(name, content)])


def understated(archive):
    """Its one member claims to have 10 bytes."""
    size = archive.rindex(b"PK\x01\x02") + 24
    return archive[:size] + (10).to_bytes(4, "little") + archive[size + 4 :]


def test_a_refusal_takes_little_memory(write):
    os.truncate(huge := write("huge.csv", ""), 10**11)
    bomb = {"a.txt": bytes(20 * limits.MEGABYTE)}
    cases = {
        huge: "larger than 250 MB",
        write("lying.zip", understated(zipped(bomb))): "damaged",
        write("other.zip", understated(zipped(NOTE, ZIP_BZIP2))): "not compressed with Deflate",
        write("deep.json", "[" * 100_000): "nested more than 50 levels",
    }
    for file, message in cases.items():
        tracemalloc.start()
        with pytest.raises(InputError, match=message):
            read_reports([file])
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < 5 * limits.MEGABYTE


def test_a_stream_in_a_pdf_is_not_unpacked_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "READING_BYTES", 80 * limits.MEGABYTE)
    packer = zlib.compressobj(1)
    stream = b"".join(packer.compress(b" " * limits.MEGABYTE) for _ in range(150)) + packer.flush()
    swollen = (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ) % (len(stream), stream)
    reading = read_reports([Upload("a.pdf", swollen), Upload("b.pdf", pdf(column("A leak.")))])
    assert [report.text for report in reading.reports] == ["A leak."]
    assert "it unpacks to more than 80 MB, the limit" in str(reading.remarks)


def test_a_small_workbook_that_spans_a_huge_sheet_does_not_take_the_memory(monkeypatch):
    monkeypatch.setattr(limits, "READING_BYTES", 100 * limits.MEGABYTE)
    repeated = ods(a=[["A leak. " * 100]], repeat=(2000, 2000))
    corners = xls([["text"]], {(65_535, 255): "A leak."})
    for name, content in {"a.ods": repeated, "a.xls": corners}.items():
        assert len(content) < 10_000
        with pytest.raises(InputError, match="it unpacks to more than 100 MB, the limit"):
            read_reports([Upload(name, content)])
