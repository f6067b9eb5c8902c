import pytest

from curation.text.folding import fold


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
        ("pressure gauge", "pres\u00adsure gauge"),
        ("pressure gauge", "pres- sure gauge"),
        ("Newton-Raphson method", "Newton\u2013Raphson method"),
        ("1000 V bus", "1,000 V bus"),
        ("operator's license", "OPERATOR'S LICENSE"),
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
