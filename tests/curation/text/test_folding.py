import pytest

from curation.text.folding import fold
from curation.text.normalising import normalise


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("fuel pump", "Fuel Pumps"),
        ("fuel pump", "FUEL  PUMP"),
        ("fuel-oil pump", "fuel oil pump"),
        ("fuel\u2011oil pump", "fuel-oil pump"),
        ("battery", "batteries"),
        ("analysis", "analyses"),
        ("bus", "buses"),
        ("criterion", "criteria"),
        ("switchyard", "switchyards"),
        ("handswitch", "handswitches"),
        ("EDG", "EDGs"),
        ("EDG", "edg"),
        ("LED", "LEDs"),
        ("facade", "façade"),
        ("operator's license", "operator’s licenses"),
    ],
)
def test_spellings_of_one_term(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("IN", "in"), ("LED", "led"), ("RCS", "RC"), ("bearing", "bear"), ("cooling water", "cool water"), ("C++", "C")],
)
def test_different_terms(one, other):
    assert fold(one) != fold(other)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FAILURE TO TEST THE EDG FUEL PUMP", "failure to test the EDG fuel pump"),
        ("The LED on the RCS panel was lit.", "The LED on the RCS panel was lit."),
        ("non\u2011cited\tviolation", "non-cited violation"),
        ("İSTANBUL PUMPING STATION", "İSTANBUL pumping station"),
    ],
)
def test_normalising_keeps_offsets(text, expected):
    assert normalise(text) == expected
    assert len(expected) == len(text)
