import pytest

from curation.text.abbreviations import find_definitions
from curation.text.folding import WORD


def pairs(text):
    words = WORD.findall(text)
    return [(" ".join(words[a:b]), " ".join(words[c:d])) for a, b, c, d in find_definitions(words)]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("The failed emergency diesel generator (EDG) ran.", "EDG", "emergency diesel generator"),
        ("Both diesel generators [DGs] ran.", "DGs", "diesel generators"),
        ("It was low on the TDW [Tower Display Workstation].", "TDW", "Tower Display Workstation"),
        ("We lost the APU (auxiliary power unit) there.", "APU", "auxiliary power unit"),
        ("A loss of coolant accident (LOCA; see below) began.", "LOCA", "loss of coolant accident"),
        ("A second steam generator (SG) leaked.", "SG", "steam generator"),
        ("The turbine-driven auxiliary feedwater (TDAFW) pump", "TDAFW", "turbine-driven auxiliary feedwater"),
        ('The Financial Action Task Force ("FATF") met.', "FATF", "Financial Action Task Force"),
        ("Any structures, systems and components (SSCs) failed.", "SSCs", "structures , systems and components"),
        ("It was out of service (OOS).", "OOS", "out of service"),
        ("An information notice (IN) came.", "IN", "information notice"),
    ],
)
def test_a_definition_is_found(text, short, long):
    assert pairs(text) == [(short, long)]


@pytest.mark.parametrize(
    "text",
    [
        "The reactor coolant pump (Unit 2) tripped.",
        "The control room ventilation [VI] stopped.",
        "The EDG (the one in the east building) ran.",
        "The EDG fuel pump (EDG) ran.",
        "It was an alarm (a) or a bell (b).",
        "Emergency. Diesel generator (EDG) ran.",
        "(EDG) [] ( unclosed diesel generator (DG",
    ],
)
def test_other_brackets_define_nothing(text):
    assert pairs(text) == []
