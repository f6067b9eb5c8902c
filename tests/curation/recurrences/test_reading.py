import pytest

from curation.recurrences.citations import Register, find_references
from curation.recurrences.event_dates import EventDate, are_separate, clock_times
from curation.recurrences.marks import find_marks
from curation.text.sentences import sentence_spans


@pytest.mark.parametrize(
    ("sentence", "marks"),
    [
        ("The seal failed again on Monday.", ["repeated-failure"]),
        ("This is the third time that the relay has stuck.", ["repeated-failure"]),
        ("Nobody was hurt, but this has happened before.", ["repeated-failure"]),
        ("There have been no previous similar events.", []),
        ("Previous similar events: none.", []),
        ("A guard was fitted to prevent repeat failures.", []),
        ("A review of records for similar events reported this year is under way.", []),
        ("The surge also damaged two unrelated control systems.", ["crossing-systems"]),
        ("No other systems were affected.", []),
        ("The technician could not duplicate the fault.", ["unconfirmed"]),
        ("The cause of the trip could not be determined.", ["unconfirmed"]),
        ("It was not a random failure.", []),
        ("The waiver was renewed for another month.", ["repeated-waivers"]),
        ("A waiver was granted.", []),
        ("The crack was again accepted by engineering analysis.", ["by-analysis"]),
        ("The stress engineer disagreed with the vendor.", ["disagreement"]),
        ("The two airspeed gauges disagreed.", []),
    ],
)
def test_a_mark_has_its_sentence_as_evidence_unless_it_is_denied(sentence, marks):
    text = f"Work began at six. {sentence} Work ended."
    found = {
        mark: text[one.start : one.end] for mark, one in find_marks(text, sentence_spans(text)).items() if one.suffices
    }
    assert found == dict.fromkeys(marks, sentence)


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("See 417/19-003 for more.", [1]),
        ("It was reported in EVT 19-003-01.", [1]),
        ("It was reported in 502/2019-003.", [2]),
        ("The same as wo-77.", [3]),
        ("Compare report 12.", [4]),
        ("Pump RHR 12 was reported to leak.", []),
        ("Valve 19-003 leaked.", []),
        ("This is report 19-004.", []),
        ("See 999/19-003.", []),
    ],
)
def test_a_citation_may_shorten_the_id(text, cited):
    names = [("4172019003", "East"), ("5022019003", "West"), ("WO-77", None), ("12", None), ("4172019004", "East")]
    register = Register(*zip(*names, strict=True))
    found = [register.cited(4, reference) for reference in find_references(text, sentence_spans(text))]
    assert [row + 1 for row in found if row is not None] == cited


@pytest.mark.parametrize(
    ("first", "second", "separate"),
    [
        (("Unit 1", "2020-01-05", None), ("Unit 2", "2020-01-05", None), True),
        (("Unit 1, Unit 2", None, None), ("unit 2", None, None), False),
        (("Salem, Oregon", None, None), ("Bend, Oregon", None, None), True),
        ((None, "2020-01-05", None), (None, "2020-01-06", None), True),
        ((None, "2020-01", None), (None, "2020-01-06", None), False),
        ((None, "2020-02-01", "2020-01-05"), (None, "2020-06-01", "2020-01-05"), False),
        ((None, "2020-02-01", "2020-01-05"), (None, "2020-02-01", "2020-01-09"), True),
        ((None, None, None), ("Unit 1", "2020", None), False),
    ],
)
def test_occasions_are_separate_only_if_known_to_be(first, second, separate):
    assert are_separate(EventDate(*first), EventDate(*second)) is separate
    assert are_separate(EventDate(*second), EventDate(*first)) is separate


@pytest.mark.parametrize(
    ("first", "second", "separate"),
    [
        ("At 09:15 it tripped.", "At 14:40 it tripped.", True),
        ("At approximately 0335 EST", "It tripped at 1500 hours", True),
        ("It was 9 a.m.", "It was 9.05pm", True),
        ("At 2:30 it tripped.", "It tripped at 1432 CDT.", False),
        ("At 23:58 it tripped.", "At 00:03 it tripped.", False),
        ("At 0900 work began, and at 1130 EST it tripped.", "At 11:30 it tripped.", False),
        ("At 09:15 it tripped.", "At 1500 feet, after a flight of 2:59, with 1200 hours, at 10.30 bar", False),
    ],
)
def test_reports_with_different_clock_times_are_not_one_event(first, second, separate):
    assert are_separate(*(EventDate(None, None, None, clock_times(text)) for text in (first, second))) is separate
