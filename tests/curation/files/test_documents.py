import pytest

from curation import InputError
from curation.files.documents import read_document
from curation.files.markup import cell_text
from curation.files.sources import Upload
from tests.files import column, docx, paragraph, pdf

HTML = """<html><head><title>Site</title><style>p {}</style></head><body><nav>Home</nav><h1>Pump trip</h1>
<p>The <b>seal</b> &amp; shaft
were worn.<script>count()</script><table><tr><td>Oil<td>Low</table>"""
MARKDOWN = "---\nauthor: x\n---\n# Pump trip\nThe **seal** & [shaft](a.html)\nwere worn.\n\n|Oil|Low|\n|-|-|\n"
SAVED_PAGE = """<a href="#report">Skip</a><header>Harbour Works</header><main><div role="navigation">Home</div>
<header><h1>Pump trip</h1></header><select><option>Print</select><p>The seal &amp; shaft were <del>new</del>worn.</p>
<iframe>No frames</iframe><ul><li>Oil<li>Low</ul></main><div>We use cookies</div><footer>Privacy</footer>"""
TRACKED = (
    '<w:p><w:r><w:t xml:space="preserve">The seal &amp; shaft were </w:t></w:r>'
    "<w:del><w:r><w:delText>new</w:delText></w:r></w:del><w:ins><w:r><w:t>worn.</w:t></w:r></w:ins></w:p>"
)
TABLE = f"<w:tbl><w:tr><w:tc>{paragraph('Oil')}</w:tc><w:tc>{paragraph('Low')}</w:tc></w:tr></w:tbl>"
PAGE = [*column("Pump trip"), *column("The seal & shaft", "were worn.", top=660), (72, 600, "Oil"), (300, 600, "Low")]


def read(name, content):
    return read_document(Upload(name, content.encode() if isinstance(content, str) else content))[:2]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.HTML", HTML),
        ("a.htm", SAVED_PAGE),
        ("a.md", MARKDOWN),
        ("a.docx", docx(paragraph("Pump trip") + TRACKED + TABLE)),
        ("a.pdf", pdf(PAGE)),
    ],
    ids=["html", "saved page", "markdown", "docx", "pdf"],
)
def test_each_kind_gives_the_same_paragraphs(name, content):
    assert read(name, content) == ("Pump trip\n\nThe seal & shaft were worn.\n\nOil\n\nLow", "")


@pytest.mark.parametrize(
    ("between", "text"),
    [
        ('<w:fldSimple w:instr="REF a"><w:r><w:t>-101 </w:t></w:r></w:fldSimple>', "Pump-101 leaked"),
        ('<w:r><w:br w:type="page"/></w:r>', "Pump\nleaked"),
        ("<w:r><w:cr/></w:r>", "Pump\nleaked"),
        (
            "<w:moveFrom><w:r><w:t>ed</w:t></w:r></w:moveFrom><w:moveTo><w:r><w:t>s </w:t></w:r></w:moveTo>",
            "Pumps leaked",
        ),
    ],
)
def test_word_fields_breaks_and_moves(between, text):
    assert (
        read("a.docx", docx(f"<w:p><w:r><w:t>Pump</w:t></w:r>{between}<w:r><w:t>leaked</w:t></w:r></w:p>"))[0] == text
    )


@pytest.mark.parametrize(
    ("of_paragraph", "of_run", "is_shown"),
    [
        ("", "<w:vanish/>", False),
        ("", '<w:vanish w:val="0"/>', True),
        ("", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>", True),
        ("<w:rPr><w:vanish/></w:rPr>", "", True),
        ('<w:pStyle w:val="Advice"/>', "", False),
        ('<w:pStyle w:val="Hint"/>', "", False),
        ('<w:pStyle w:val="Hint"/>', '<w:vanish w:val="false"/>', True),
        ("", '<w:rStyle w:val="Aside"/>', False),
        ('<w:pStyle w:val="Advice"/>', '<w:rStyle w:val="Aside"/>', True),
    ],
)
def test_what_word_hides_is_not_read(of_paragraph, of_run, is_shown):
    styles = (
        '<w:style w:type="paragraph" w:styleId="Hint"><w:basedOn w:val="Advice"/></w:style>'
        '<w:style w:type="paragraph" w:styleId="Advice"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:type="character" w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>'
    )
    run = f'<w:r><w:rPr>{of_run}</w:rPr><w:fldChar w:fldCharType="begin"/><w:t>Describe it.</w:t></w:r>'
    advice = f'<w:p><w:pPr>{of_paragraph}</w:pPr>{run}</w:p><w:p><w:r><w:fldChar w:fldCharType="end"/></w:r></w:p>'
    assert read("a.docx", docx(advice + paragraph("A leak."), styles))[0] == "Describe it.\n\n" * is_shown + "A leak."


def test_a_pdf_loses_its_headers_and_footers_and_its_sentences_go_on():
    opening = "During the night the operators of the unit found that the Emergency"
    bodies = [
        column(opening, "Diesel Generator lost its lube"),
        column("oil pres-", "sure.", "1. Check the filter", "2. Add oil"),
        column("The filter was", left=72) + column("clogged.", left=320, top=730),
    ]
    pages = [
        [(72, 810, "Harbour Works, Confidential"), *body, (280, 30, f"Page {n} of 3")]
        for n, body in enumerate(bodies, 1)
    ]
    assert read("a.pdf", pdf(*pages))[0].split("\n\n") == [
        f"{opening} Diesel Generator lost its lube oil pres-\nsure.",
        "1. Check the filter",
        "2. Add oil",
        "The filter was clogged.",
    ]


def test_scanned_pages_among_others_are_named():
    assert read("a.pdf", pdf(column("A leak."), None, [])) == (
        "A leak.",
        "these pages are scans, and were not read: 2.",
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", pdf(None, None), "it is a scan, with no text"),
        ("a.pdf", pdf(PAGE, password="secret"), "it is locked with a password"),
        ("a.pdf", pdf(PAGE)[:300], "not a PDF, or it is damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "not a Word document, or it is locked or damaged"),
        ("a.docx", docx("<w:p>"), "not a Word document, or it is damaged"),
        ("a.docx", docx("<w:ins>" * 2000 + "</w:ins>" * 2000), "nested more deeply than the limit"),
    ],
    ids=["scan", "locked", "cut short", "not a package", "bad markup", "deep"],
)
def test_a_document_that_cannot_be_read_says_why(name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(name, content)


def test_deep_html_is_read_to_its_end():
    assert read("a.html", "<div>" * 1000 + "A leak." + "</div>" * 1000 + "The end.")[0] == "A leak.\n\nThe end."


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<b>Trip</b><br /><i>Abstract:&nbsp;</i>It leaked.", "Trip\nAbstract: It leaked."),
        ("<p>Ask <name removed> if p <a bar.</p><p>Then\nstop.</p>", "Ask <name removed> if p <a bar.\n\nThen\nstop."),
        ("Level <b and flow >5, R&D &copy=1", "Level <b and flow >5, R&D &copy=1"),
        ("<p>Press <del> twice.</p>", "Press <del> twice."),
        ("Nuts &amp; bolts", "Nuts & bolts"),
    ],
)
def test_html_in_a_cell(cell, text):
    assert cell_text(cell) == text
