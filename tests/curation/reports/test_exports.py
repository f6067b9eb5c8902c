"""Files as other tools write them."""

import io
import json
from datetime import date
from email.message import EmailMessage
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from curation import InputError, ReadingOptions
from curation.files.jira import wiki_text
from curation.files.sources import Upload
from curation.reports.reading import read_reports
from tests.curation.reports.test_reading import JAM, LEAK, read
from tests.files import ods, zipped

STRAY = f'id;text\nA1;"STOP was lit\nA2;{LEAK}\nA3;The gap is 2"\n'


def told(reading):
    return [(one.name, one.fields.get("date"), one.fields.get("title"), one.text) for one in reading.reports]


def texts(reading):
    return [report.text for report in reading.reports]


@pytest.mark.parametrize(
    "text",
    [
        "At noon, the seal leaked.\nLater, the door jammed.\nFinally, both were mended.",
        "Summary, causes and actions\nThe seal leaked, and was replaced.",
        f"Date:\t2024-03-25\nSite:\tNorth\nDescription:\t{LEAK}",
        f"Site\tNorth\nDate\t2024-03-25\nDescription\t{LEAK}",
        f"1.\t{LEAK}\n2.\t{JAM}",
        f"08:10\t{LEAK}\n08:40\t{JAM}",
        f"Night shift\n\t{LEAK}\n\t{JAM}",
        f"{LEAK} These parts were used.\n\nPart|Description\n101|seal\n102|ring",
        f"Parts\n\n| Part | Description |\n|---|---|\n| 101 | seal |\n| 102 | ring |\n\n{LEAK} {JAM}\n\n{LEAK}",
        f'{{"alarm": "low flow"}}\n{LEAK}',
        "Incident report, night shift\nAbout 1,000 litres were spilled.",
        LEAK,
    ],
)
def test_prose_in_a_text_file_stays_one_report(text):
    assert texts(read("a.txt", text)) == [text]


def test_a_text_file_that_may_be_a_table_is_asked_about():
    content = f"North\t{LEAK}\nSouth\t{JAM}"
    with pytest.raises(InputError, match=r"may be a table or one report. Choose --read-as table"):
        read("a.txt", content)
    with pytest.raises(InputError, match=r"a.zip/b.txt: it may be a table"):
        read("a.zip", zipped({"a.txt": LEAK, "b.txt": content}))
    assert texts(read("a.txt", content, read_as="report")) == [content]
    assert texts(read("a.txt", content, read_as="table")) == [LEAK, JAM]
    assert texts(read("a.txt", f"id~text\nW1~{LEAK}")) == [LEAK]
    assert texts(read("a.txt", f"W1\t{LEAK}\nW2\t{JAM}")) == [LEAK, JAM]


RULE, NAMES = "-" * 40, "|Notification|Notif.date|Description|"
FIRST, SECOND = f"101|2024-03-25|{LEAK}", f"102|2024-03-26|{JAM}"
PAGE = "25.03.2024    Dynamic List Display    {}\n" + f"{RULE}\n{NAMES}\n|{RULE}|\n" + "|{}|\n" + f"{RULE}\n\n"
EXPORTS = {
    "sap": PAGE.format(1, FIRST) + PAGE.format(2, SECOND),
    "psql": f" id | date | description\n----+------+---\n{FIRST}\n{SECOND}\n(2 rows)\n",
    "mysql": f"+----+---+\n| id | date | description |\n+----+---+\n|{FIRST}|\n|{SECOND}|\n+----+---+\n",
    "dollars": f"id|date|narrative\n{FIRST}\n{SECOND}".replace("|", "$"),
    "odata": json.dumps(
        [
            {"id": 101, "CreationDate": "/Date(1711324800000)/", "text": LEAK},
            {"id": 102, "CreationDate": "/Date(1711411200000+0000)/", "text": JAM},
        ]
    ),
    "nhtsa": "\n".join(
        json.dumps({"odiNumber": number, "dateOfIncident": day, "summary": text})
        for number, day, text in [(101, "03/25/2024", LEAK), (102, "03/26/2024", JAM)]
    ),
    "pages": "\n".join(
        json.dumps({"results": [{"mdr_report_key": key, "date_report": day, "mdr_text": [{"text": text}]}]})
        for key, day, text in (FIRST.split("|"), SECOND.split("|"))
    ),
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_in_a_text_file_is_a_table(tool):
    reading = read("a.txt", EXPORTS[tool])
    assert told(reading) == [("101", "2024-03-25", None, LEAK), ("102", "2024-03-26", None, JAM)]
    assert not reading.remarks


@pytest.mark.parametrize(
    "content",
    [
        f"Area,Problem,Crew\nNorth,{LEAK},A\nSouth,{JAM},B",
        f'"Area","Problem"\n"North","{LEAK}"\n"South","{JAM}"',
        f"text\n{LEAK}\n{JAM}",
    ],
)
def test_a_table_in_a_text_file_needs_no_ids(content):
    assert texts(read("a.txt", content)) == [LEAK, JAM]


def test_a_row_that_a_line_break_has_cut_is_put_together():
    reading = read("a.psv", f"id|narrative|site\nA1|It leaked\nat night.|North\nA2|{JAM}\nA3|{LEAK}|South")
    assert [one.name for one in reading.reports] == ["A1", "A2", "A3"]
    assert (texts(reading)[0], reading.reports[0].fields["site"]) == ("It leaked\nat night.", "North")
    content = f"id|site|text\nA1|North|The seal leaked\nat night.\nA2|North|{JAM}\nSouth plant\nA3|South|{LEAK}"
    assert texts(read("a.psv", content)) == ["The seal leaked\nat night.", JAM, LEAK]


def test_quotes_around_cells_come_off_though_those_within_are_not_doubled():
    content = 'ID|DATE|NARRATIVE\n"07"|"2024-03-25"|"He cut a 2" pipe."\n'
    assert told(read("a.txt", content)) == [("07", "2024-03-25", None, 'He cut a 2" pipe.')]


def test_a_workbook_with_a_far_stray_cell_is_read():
    book = Workbook()
    for row in (["id", "date", "text"], [7, date(2024, 3, 25), LEAK]):
        book.active.append(row)
    book.active["A2"].number_format, book.active["XFD20000"] = "000", "x"
    book.save(saved := io.BytesIO())
    assert told(read("a.xlsx", saved.getvalue())) == [("007", "2024-03-25", None, LEAK)]


def test_an_ods_file_keeps_leading_zeros():
    package = ZipFile(io.BytesIO(ods(a=[["id", "text"], ["007", "It leaked."]])))
    as_number = b'"string"><text:p>007', b'"float" office:value="7"><text:p>007'
    content = zipped({name: package.read(name).replace(*as_number) for name in package.namelist()})
    assert told(read("a.ods", content)) == [("007", None, None, "It leaked.")]


def test_the_header_row_can_be_given():
    assert texts(read("a.csv", "Leak\nJam\n", header_row=0)) == ["Leak", "Jam"]
    assert texts(read("a.csv", "Notes\nStory\nJam\n", header_row=2)) == ["Jam"]


@pytest.mark.parametrize("separator", [*",;|\t", ", "])
def test_a_stray_quotation_mark_swallows_no_rows_and_the_answer_is_remembered(separator):
    content = STRAY.replace(";", separator)
    with pytest.raises(InputError, match=r"a.csv, line 2: a quotation mark.*--quoting none"):
        read("a.csv", content)
    assert len(read("a.csv", content, quoting="csv").reports) == 1
    answered = read("a.csv", content, quoting="none")
    again = read_reports([Upload("b.csv", content.encode())], ReadingOptions(), answered.choices)
    assert texts(answered) == texts(again) == ['"STOP was lit', LEAK, 'The gap is 2"']


def test_a_quotation_mark_that_is_left_open_names_the_option():
    with pytest.raises(InputError, match=r"row 2: a quote is not closed.*--quoting none"):
        read("a.csv", 'id,text\nA1,"STOP was lit\n')


def test_quoting_that_is_plain_to_see_is_not_asked_about():
    assert texts(read("a.csv", 'id,text\nA1,"It leaked.\nThen, it jammed."\n')) == ["It leaked.\nThen, it jammed."]
    assert len(read("a.csv", 'id,text\nA1,"It leaked.\nParts: seal,ring"\n').reports) == 1
    assert texts(read("a.txt", 'id|text\nA1|"STOP" was lit\n')) == ['"STOP" was lit']


def test_rows_with_one_key_are_joined_when_asked():
    content = f"Case No,Line,Date,Text\nC7,1,2024-03-25,{LEAK}\nC8,1,,{JAM}\nC7,2,2024-03-26,{JAM}\n"
    assert "the same 'case no'" in read("a.csv", content).remarks[0].cause
    reading = read("a.csv", content, join_by="Case No")
    assert told(reading) == [("C7", "2024-03-25", None, f"{LEAK}\n\n{JAM}"), ("C8", None, None, JAM)]
    assert reading.reports[0].columns == {"line": ["1", "2"]}
    upload = Upload("b.csv", content.encode())
    assert told(read_reports([upload], ReadingOptions(), reading.choices)) == told(reading)
    assert len(read_reports([upload], ReadingOptions(join_by="none"), reading.choices).reports) == 3


def test_maude_has_no_quoting_and_several_rows_for_a_report():
    lines = [
        "MDR_REPORT_KEY|MDR_TEXT_KEY|TEXT_TYPE_CODE|PATIENT_SEQUENCE_NUMBER|DATE_REPORT|FOI_TEXT",
        '71|1|D|1|02/03/2021|"E4 WAS SHOWN.',
        "72|2|D|1||THE LINE KINKED",
        "AT ITS HUB.",
        '71|3|N|1||THE A|B VALVE WAS OFF BY 1"',
    ]
    reading = read("foitext2021.txt", "\r\n".join(lines))
    assert told(reading) == [
        ("71", "2021-02-03", None, '"E4 WAS SHOWN.\n\nTHE A|B VALVE WAS OFF BY 1"'),
        ("72", None, None, "THE LINE KINKED\nAT ITS HUB."),
    ]
    assert reading.reports[1].place == "foitext2021.txt, row 3"


@pytest.mark.parametrize("width", [47, 49, 51])
def test_nhtsa_complaints_have_no_header_and_a_row_for_each_component(width):
    def row(number, complaint, failed, component, text):
        cells = f"{number},{complaint},Acme,ACME,VAN,2019,N,{failed},N,0,0,{component},ERIE,PA,1X,20210607,20210606,,"
        return "\t".join([*cells.split(","), text, *["N"] * (width - 20)])

    rows = [row(1, 900, 20210501, "SEATS", LEAK), row(2, 900, 20210501, "DOORS", LEAK), row(3, 901, "", "DOORS", JAM)]
    reading = read("FLAT_CMPL.txt", "\n".join(rows))
    assert told(reading) == [("900", "2021-05-01", None, LEAK), ("901", "2021-06-06", None, JAM)]
    assert [report.date_is_of_event for report in reading.reports] == [True, False]
    assert reading.reports[0].columns["compdesc"] == ["SEATS", "DOORS"]


def test_openfda_gives_each_text_of_a_list_and_the_best_date():
    first = {"report_number": "9-1", "date_of_event": "20220101", "date_received": "20220301"}
    first |= {"mdr_text": [{"text": LEAK}, {"text": JAM}], "device": [{"openfda": {"device_name": "Pump"}}]}
    second = {"report_number": "9-2", "date_received": "20220302", "mdr_text": [{"text": JAM}]}
    reading = read("a.json", json.dumps({"meta": {}, "results": [first, second]}))
    assert told(reading) == [("9-1", "2022-01-01", None, f"{LEAK}\n\n{JAM}"), ("9-2", "2022-03-02", None, JAM)]
    assert reading.reports[0].columns["device.openfda.device_name"] == ["Pump"]
    assert told(read("a.json", json.dumps(first))) == told(reading)[:1]


def test_text_is_found_in_any_list_unless_a_description_stands_beside_it():
    row = {"id": "A1", "notes": [{"by": "Al", "body": LEAK}, {"by": "Bo", "body": JAM}]}
    assert texts(read("a.json", json.dumps([row]))) == [f"{LEAK}\n\n{JAM}"]
    makers = {"summary": JAM, "products": [{"maker": "Acme Pump and Valve Company"}]}
    assert texts(read("a.json", json.dumps([makers]))) == [JAM]
    assert texts(read("a.json", json.dumps([row | {"description": JAM}]))) == [JAM]


def test_jira_gives_the_same_reports_as_csv_and_through_either_api():
    def node(kind, *content):
        return {"type": kind, "content": [{"type": "text", "text": c} if isinstance(c, str) else c for c in content]}

    def issues(description):
        fields = {"summary": "Pump trip", "created": "2024-03-05T09:14:00.000+0100", "components": [{"name": "Pumps"}]}
        first = {"id": "1001", "key": "OPS-1", "fields": fields | {"description": description}}
        return [first, {"id": "1002", "key": "OPS-2", "fields": fields | {"summary": JAM, "description": None}}]

    markup = "h2. Cause\n* A *worn* seal[~al]"
    item = node("paragraph", "A ", "worn", " seal", {"type": "mention", "attrs": {"text": "@Al"}})
    document = node("doc", node("heading", "Cause"), node("bulletList", node("listItem", item)))
    expected = [("OPS-1", "2024-03-05", "Pump trip", "Cause\n\nA worn seal"), ("OPS-2", "2024-03-05", None, JAM)]
    table = "Summary,Issue key,Issue id,Created,Updated,Description\n"
    table += f'Pump trip,OPS-1,1001,05/Mar/24 9:14 AM,,"{markup}"\n{JAM},OPS-2,1002,05/Mar/24 9:14 AM,,\n'
    assert told(read("a.csv", table)) == expected
    for header in (
        "Summary,Key,Issue Type,Created,Updated,Description",
        "Zusammenfassung,Vorgangsschlüssel,Vorgangs-ID,Erstellt,Aktualisiert,Beschreibung",
    ):
        assert told(read("a.csv", header + table[table.index("\n") :])) == expected
    for description in (markup, document):
        assert told(read("a.json", json.dumps({"total": 2, "issues": issues(description)}))) == expected
    assert told(read("a.json", json.dumps(issues(document)[0]))) == expected[:1]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("*_worn_* +seal+ -old- ??cited?? {{P-101}} {*}hot{*}", "worn seal old cited P-101 hot"),
        ("{color:#ff0000}Stop{color} (!) [the log|http://a.example/x] [^a.pdf] !a b.png|width=3!", "Stop the log"),
        ("{panel:title=Cause|borderStyle=solid}wear{panel}bq. said", "Cause\n\nwear\n\nsaid"),
        ("||Part||State||\n|seal|worn|\n----\n# one\n## two", "Part\n\nState\n\nseal\n\nworn\n\none\n\ntwo"),
        ("{code:java}a *b* c{code}\\*kept\\*", "a *b* c\n\n*kept*"),
        ("Stop! The 2*3 pre- and post-test pump_id_2 read -5 to -3 [sic]!", None),
    ],
)
def test_wiki_markup_is_no_text(markup, text):
    assert wiki_text(markup) == (text or markup)


def mail(text, **content):
    message = EmailMessage()
    message["Subject"], message["Date"] = "Café door", "Mon, 25 Mar 2024 23:30:00 -0500"
    message.set_content(text, **content)
    return message


@pytest.mark.parametrize(
    "message",
    [
        mail("The café door jammed.\n-- \nAl, night shift", cte="base64"),
        mail("The café door jammed.", charset="iso-8859-1", cte="quoted-printable"),
        mail("<style>p {}</style><p>The café <b>door</b> jammed.", subtype="html"),
        mail("The café door<https://a.example/b> jammed.\n[cid:image001.png@01DA]"),
        mail("> The café door \n> jammed.", params={"format": "flowed"}),
    ],
    ids=["signed", "latin-1", "html", "outlook", "flowed and quoted"],
)
def test_an_email_has_a_title_and_the_senders_date(message):
    assert told(read("a.eml", bytes(message))) == [("a", "2024-03-25", "Café door", "The café door jammed.")]


def test_an_email_is_read_once_with_what_it_forwards_and_its_attachments_are_named():
    message = mail(LEAK)
    message.add_alternative(f"<p>{LEAK}", subtype="html")
    message.add_attachment(mail(JAM))
    message.add_attachment("Readings", filename="log.txt")
    reading = read("a.eml", bytes(message))
    assert texts(reading) == [f"{LEAK}\n\n{JAM}"]
    assert reading.remarks[0].cause == "its attachments were not read: 'log.txt'."


def test_an_email_loses_no_text():
    earlier = "________________\nFrom: Bo\nSent: Monday, 4 March 2024\nTo: Al\nSubject: Door\n\n"
    assert texts(read("a.eml", bytes(mail(f"{LEAK}\n-- \nAl\n\n{earlier}{JAM}"))))[0].split() == [
        *f"{LEAK} Door {JAM}".split()
    ]
    stub = mail("See the HTML.")
    stub.add_alternative(f"<p>{LEAK} {JAM}", subtype="html")
    assert texts(read("a.eml", bytes(stub))) == [f"{LEAK} {JAM}"]
    assert texts(read("a.eml", f'Subject: Seal\nContent-Type: multipart/mixed; boundary="z"\n\n{LEAK}')) == [LEAK]


def test_an_email_may_have_old_line_ends_and_padded_soft_breaks():
    content = "Subject: Door\rContent-Transfer-Encoding: quoted-printable\r\rIt jam= \rmed."
    assert texts(read("a.eml", content)) == ["It jammed."]


def test_a_web_page_that_is_called_a_workbook_is_named():
    with pytest.raises(InputError, match="this is a web page or XML under a workbook's name"):
        read("a.xls", "<html><table><tr><td>text<tr><td>A leak.")
