import pytest

from curation import InputError
from curation.reports.dates import iso_dates
from curation.reports.options import DateOrder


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
        ("1988-03-03", ["3/3/88"]),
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
    assert read("24/02/01", order=DateOrder.YEAR_FIRST)[0] == ["2024-02-01"]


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
