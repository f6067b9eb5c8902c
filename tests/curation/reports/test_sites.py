import pytest

from curation.reports.sites import Sites, sites_in
from models.rules import Rule
from models.vocabulary import RuleKind

CELLS = {"PORT ELLEN": 5, "Port Ellen": 1, "Watts Bar 1, Watts Bar 2": 1, "York": 1, "New York": 1, "Islay": 1}


def sites(*rules):
    return Sites(CELLS, [Rule(kind=RuleKind(kind), subject=a, target=b, author="me") for kind, a, b in rules])


@pytest.mark.parametrize(
    ("cell", "listed"),
    [
        ("Watts Bar 1, Watts Bar 2", ["Watts Bar 1", "Watts Bar 2"]),
        ("Salem Units 1 & 2; Quay", ["Salem Unit 1", "Salem Unit 2", "Quay"]),
        ("Unit 1, Unit 2", ["Unit 1", "Unit 2"]),
        ("Houston, TX; Acme, Inc.", ["Houston, TX", "Acme, Inc."]),
        ("Paris, France", ["Paris, France"]),
        ("Watts Bar, Unit 1", ["Watts Bar, Unit 1"]),
        ("Standards & Tech", ["Standards & Tech"]),
        (" , ", []),
    ],
)
def test_a_cell_may_list_several_sites(cell, listed):
    assert sites_in(cell) == listed


def test_a_name_after_a_comma_is_a_site_if_another_cell_begins_with_it():
    found = Sites({"Paris, France": 1, "Lyon, France": 1, "Quay": 1, "Lyon, France, Quay": 1})
    assert found.names == ["Lyon, France", "Paris, France", "Quay"]
    assert found.cells_matching("Quay") == ["Quay", "Lyon, France, Quay"]


def test_spellings_are_one_site():
    assert sites().names == ["Islay", "New York", "Port Ellen", "Watts Bar 1", "Watts Bar 2", "York"]
    assert sites().of("port-ellen; PORT ELLEN") == ["Port Ellen"]


@pytest.mark.parametrize(
    ("asked", "meant"),
    [
        ("watts bar", {"Watts Bar 1", "Watts Bar 2"}),
        ("Watts Bar 2", {"Watts Bar 2"}),
        ("york", {"York"}),
        ("Wat", set()),
    ],
)
def test_a_filter_takes_a_part_of_a_name_unless_a_site_has_just_that_name(asked, meant):
    assert sites().matching(asked) == meant


def test_merges_follow_each_other_and_the_latest_gives_the_name():
    merged = sites(("merge", "Islay", "port ellen"), ("merge", "Port Ellen", "Harbour"), ("merge", "Harbour", "Islay"))
    assert merged.of("PORT ELLEN; Islay") == ["Islay"]
    assert merged.matching("Harbour") == {"Islay"}


def test_a_group_follows_its_sites_merges():
    grouped = sites(("group", "Watts Bar", "West"), ("group", "Islay", "west"), ("merge", "Islay", "Port Ellen"))
    assert grouped.groups == {"West": {"Watts Bar 1", "Watts Bar 2", "Port Ellen"}}
    assert grouped.cells_matching("WEST") == ["PORT ELLEN", "Port Ellen", "Watts Bar 1, Watts Bar 2", "Islay"]
