from datetime import UTC, datetime

import pytest
from sqlmodel import select

from curation import InputError
from curation.reports import dates as date_formats
from curation.reports.dates import event_date, iso_dates, order_shown_by, time_of_day
from curation.reports.options import ReadingOptions
from models.recurrences import Profile
from models.tables import Report
from models.vocabulary import DateOrder


def read(*values, **orders):
    dates, order = iso_dates({value: f"row {number}" for number, value in enumerate(values, 2)}, **orders)
    return list(dates.values()), order


@pytest.mark.parametrize(
    ("iso", "spellings"),
    [
        ("2024", ["2024", "2024.0"]),
        ("2024-03", ["2024-03", "202403", "202403.0", "2024/3", "03/2024", "March 2024", "Mar-24", "2024年3月"]),
        ("2024-03-05", ["2024-03-05", "2024/3/5", "20240305", "202403051430", "2024年3月5日", "２０２４-03-05"]),
        ("2024-03-05", ["2024-03-05T23:30:00-05:00", "2024-03-05 08:00", "45356", "45356.75", "1709640000000"]),
        ("2024-03-05", ["5 March 2024", "March 5th, 2024", "05-MAR-24", "Tue, 5 Mar 2024 10:00 EST", "05MAR2024"]),
        ("2024-03-25", ["25/03/2024", "3/25/24", "25.3.2024 14:30", "3/25/2024 2:30 PM"]),
        (
            "2024-03-05",
            ["Tue Mar 5 10:00:00 EST 2024", "05MAR2024:10:00:00", "05-MAR-24 10.00.00.000 AM", "2024-Mar-05"],
        ),
        ("2024-03-05", ["Tuesday the 5th of March, 2024 at 2 pm", "10:00 5 Mar. 2024", "5 March 24", "Mar-05-24"]),
        ("2024-03-05", ["5. March 2024 1430", "Mar 5 2024 10:00AM", "March 5,2024", "2024 March 5", "5 Mar '24"]),
        ("2024-03-05", ["5 mars 2024", "mar. 5 mars 2024 à 14h30", "le 5 mars 2024", "5. März 2024", "05. Mrz 24"]),
        ("2024-03-05", ["Dienstag, den 5. März 2024 um 14.30 Uhr", "di 5 mrt. 2024", "5 de marzo de 2024"]),
        ("2024-03-05", ["martedì 5 marzo 2024", "terça-feira, 5 de março de 2024", "5-mar-2024"]),
        ("2024-08-01", ["1er août 2024", "1 AOUT 2024", "1.º de agosto de 2024", "1° agosto 2024", "1 augustus 2024"]),
        ("2024-03-03", ["du 3 au 5 mars 2024", "vom 3. bis 5. März 2024", "del 3 al 5 de marzo de 2024"]),
        ("2024-01", ["janv.-24", "gen-24", "enero de 2024", "Januar 2024"]),
        (None, ["GEN-01", "OUT-12", "5 mars", "30 février 2024"]),
        ("2024-03-05", ["2024-03-05-14.15.00.000000", "approx. 5 March 2024", "5 Mar 2024 (nights)", "2024-03-05?"]),
        ("1988-03-03", ["3/3/88"]),
        ("1975-03-05", ["05-Mar-75", "5 March 75", "March 5, 75", "05MAR75"]),
        ("1962-03-25", ["25/03/62", "25-Mar-62"]),
        ("1975-03", ["Mar-75", "March 75", "March '75"]),
        (
            "2024-03-03",
            ["3-5 March 2024", "3 – 5 Mar 24", "3rd to 5th March 2024", "3/4 March 2024", "3 & 4 March 2024"],
        ),
        ("2024-03-03", ["March 3-15, 2024", "3 March - 5 April 2024", "March 3 to April 5, 2024", "3.-5.3.2024"]),
        ("2024-03-03", ["2024-03-03/2024-03-05", "2024-03-03 to 2024-03-05", "from 3 March 2024 until 5 March 2024"]),
        ("2024-03-05", ["05/03/2024 - 25/03/2024", "5/3-25/3/2024", "3/5-3/25/24", "5-7/3/2024", "3/5-25/2024"]),
        ("2023-12-30", ["30 Dec - 2 Jan 2024", "December 30, 2023 - January 2, 2024"]),
        ("2024-03", ["March-April 2024", "March 2024 to May 2024"]),
        ("2023", ["2023-2024", "2023/2024"]),
        (None, ["3-5 March", "March 3-15", "March 24", "5 March 10:00:00", "30-2 March 2024", "5 or 6 March 2024"]),
        (None, ["0 March 2024", "30 February 2024", "2024-03-00", "mark 5 2024", "5 ſep 2024 x"]),
        (
            None,
            ["", "n/a", "March 5", "maybe", "2024-13-01", "31/31/2024", "0000-00-00", "12", "9" * 5000, "9e9 may"],
        ),
    ],
)
def test_a_date_as_people_write_it(iso, spellings):
    assert {spelling: read(spelling)[0][0] for spelling in spellings} == dict.fromkeys(spellings, iso)


def test_one_date_settles_the_order_of_its_column():
    assert read("01/02/2024", "25/02/2024") == (["2024-02-01", "2024-02-25"], DateOrder.DAY_FIRST)
    assert read("01/02/2024", "02/25/2024", usual=DateOrder.DAY_FIRST)[0] == ["2024-01-02", "2024-02-25"]


def test_the_order_that_is_asked_for_or_usual_settles_the_rest():
    assert read("01/02/2024", order=DateOrder.MONTH_FIRST)[0] == ["2024-01-02"]
    assert read("01/02/2024", usual=DateOrder.DAY_FIRST)[0] == ["2024-02-01"]
    assert read("24/02/01", "24-Feb-01", order=DateOrder.YEAR_FIRST)[0] == ["2024-02-01"] * 2


def test_a_year_of_two_digits_is_next_year_at_the_latest(monkeypatch):
    monkeypatch.setattr(date_formats, "now", lambda: datetime(2030, 6, 1, tzinfo=UTC))
    assert read("5-Mar-31", "5-Mar-32", "25/3/32", "Mar-00")[0] == ["2031-03-05", "1932-03-05", "1932-03-25", "2000-03"]


@pytest.mark.parametrize(
    ("values", "order", "message"),
    [
        (["1/1/2024", "01/02/2024"], None, "row 3: .* may be 2024-02-01 or 2024-01-02. .*--date-order day-first"),
        (["24-02-15"], None, "may be 2015-02-24 or 2024-02-15"),
        (["25/02/2024", "02/25/2024"], None, "row 3: .* is month-first, unlike the dates above it"),
        (["02/25/2024"], DateOrder.DAY_FIRST, "row 2: .* is not day-first"),
    ],
)
def test_an_order_is_never_guessed(values, order, message):
    with pytest.raises(InputError, match=message):
        read(*values, order=order)


@pytest.mark.parametrize(
    ("text", "date", "order", "day"),
    [
        ("On March 4, 2020 a part made on 1 May 1999 broke.", None, None, "2020-03-04"),
        ("On the 4th of Sept. 2020", None, None, "2020-09-04"),
        ("On February 30, 2020, or 2020-02-03", None, None, "2020-02-03"),
        ("It broke on 05-Mar-75.", None, None, "1975-03-05"),
        ("It broke on 25.03.2024.", None, None, "2024-03-25"),
        ("The outage of 3-5 March 2024", None, None, "2024-03-03"),
        ("It leaked from 3 to 5 March 2024.", None, None, "2024-03-03"),
        ("On March 3-5, 2024", None, None, "2024-03-03"),
        ("On 25/03/2024-27/03/2024", None, None, "2024-03-25"),
        ("Unit 2 - 5 March 2024", None, None, "2024-03-05"),
        ("Unit 2 March 15, 2024", None, None, "2024-03-15"),
        ("Valves 1/2/3 were shut in March 2020, under section 3.4.12.", None, None, None),
        ("On 5 March 24 workers left, and output decreased 5, 2024 being slow.", None, None, None),
        ("On 03/04/2024", None, DateOrder.DAY_FIRST, "2024-04-03"),
        ("On 03/04/2024", None, DateOrder.MONTH_FIRST, "2024-03-04"),
        ("On 03/04/2024, and until 25/04/2024", None, DateOrder.MONTH_FIRST, "2024-04-03"),
        ("On 03/04/2024", "2024-04-03", None, "2024-04-03"),
        ("On 03/04/2024", "2024-04", None, "2024-04-03"),
        ("On 03/04/2024", "2024-03-10", None, "2024-03-04"),
        ("On 03/04/2024", "2024-06-01", None, None),
        ("On 03/04/2024, and again on 5 May 2024", None, None, None),
        ("A follow-up on the fire of 5 March 2023.", "2024-01-10", None, "2023-03-05"),
        ("The seal leaks, and will be changed on 5 June 2024.", "2024-03-05", None, None),
        ("The drawing of 5 June 1998 is wrong.", "2024-03-05", None, None),
        ("The pump, last tested on 2 January 2024, failed on 4 March 2024.", "2024-03-05", None, "2024-03-04"),
        ("The seal, installed on 2 January 2024, leaks.", "2024-03-05", None, None),
    ],
)
def test_the_day_that_a_text_gives_for_its_event(text, date, order, day):
    assert event_date(text, date, order) == day


@pytest.mark.parametrize(
    ("language", "text", "day"),
    [
        ("fr", "La pompe, installée le 2 janvier 2024, a fui le 1er février 2024.", "2024-02-01"),
        ("fr", "Fuite depuis le 3 décembre 2023.", None),
        ("fr", "Arrêt du 3 au 5 juin 2024.", "2024-06-03"),
        ("fr", "Le 03/04/2024 la pompe a fui.", "2024-04-03"),
        ("de", "Seit dem 1. Oktober 2023 überfällig, am 10. Mai 2024 geprüft.", "2024-05-10"),
        ("nl", "Op 3 mei 2024 lekte pomp 2.", "2024-05-03"),
        ("es", "La bomba 2 falló el 5 de enero de 2024.", "2024-01-05"),
        ("it", "Il guasto dell'8 giugno 2024.", "2024-06-08"),
        ("pt", "Parada de 3 a 5 de outubro de 2024.", "2024-10-03"),
        ("en", "It was 5 out 2024 times.", None),
    ],
)
def test_the_day_of_an_event_in_its_reports_language(language, text, day):
    assert event_date(text, language=language) == day


def test_texts_show_an_order_only_if_they_agree():
    day_first, month_first = "On 25/03/2024.", "On 03/25/2024."
    assert order_shown_by([day_first] * 5 + [month_first, "On 1/2/2024"]) is DateOrder.DAY_FIRST
    assert order_shown_by([day_first, month_first]) is order_shown_by(["On 1/2/2024"]) is None


def test_a_date_in_a_text_follows_its_file_and_yields_to_the_events_column(empty, write):
    text = "On 03/04/2024 the {} leaked.".format
    files = {
        "by-column.csv": [{"id": "a", "date": "25/06/2024", "text": text("seal")}],
        "by-texts.csv": [{"id": "b", "text": text("pump")}, {"id": "c", "text": "On 03/25/2024 it rained."}],
        "unknown.csv": [{"id": "d", "date": "2024-06-25", "site": "East", "text": text("tank")}],
        "event.csv": [{"id": "e", "Event date": "25/06/2024", "text": text("roof")}],
    }
    empty.ingest([write(name, rows) for name, rows in files.items()])
    empty.ingest([write("f.txt", text("hose"))], options=ReadingOptions(date_order="day-first"))
    with empty.database.read() as session:
        days = dict(session.exec(select(Report.name, Profile.event_date).join(Profile)).all())
    assert days == {
        "a": "2024-04-03",
        "b": "2024-03-04",
        "c": "2024-03-25",
        "d": None,
        "e": "2024-06-25",
        "f": "2024-04-03",
    }


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("05-MAR-24 02.15.00.000000000 PM +01:00", "14:15"),
        ("05-MAR-24 02:15:00.123 PM", "14:15"),
        ("2024-03-05-14.15.00.000000", "14:15"),
        ("05MAR2024:14:15:00", "14:15"),
        ("05.03.24", None),
        ("05.03.24-07.03.24", None),
    ],
)
def test_the_time_in_a_timestamp_of_a_database(cell, time):
    assert time_of_day(cell) == time
