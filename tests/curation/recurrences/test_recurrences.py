import time

import pytest
from sqlmodel import delete

from curation import InputError, TermtideError
from curation.insight.breakdown import repeated_accounts
from curation.recurrences.finding import find_recurrences
from curation.termbase import store
from curation.termbase.entries import Entry, EntryTerm
from curation.terms.extraction import extract_terms
from models.recurrences import Link, Occurrence, Recurrence
from models.tables import Report
from models.termbase import Action
from tests.recurring import AIRLOCKS, CRANE, airlock

FIRST, SECOND, THIRD = (report["id"] for report in AIRLOCKS)
FOURTH = airlock(4, "2025-07-01", "A painter")


def group_of(workspace, report, **filters):
    (group,) = workspace.recurrences.groups(report=report, **filters).items
    return group


def repeats(workspace):
    with workspace.database.read() as session:
        return [[session.get_one(Report, id_).name for id_ in pair] for pair in repeated_accounts(session).items()]


def test_a_series_is_recurring_and_shows_its_evidence(recurring):
    group = recurring.recurrences.group(group_of(recurring, FIRST).id)
    assert (group.kind, group.report_ids, group.sites) == ("recurring", [FIRST, SECOND, THIRD], ["Harbour Plant"])
    assert [one.date for one in group.timeline] == [report["date"] for report in AIRLOCKS]
    assert "airlock" in group.name
    assert group.marks == ["repeated-failure", "repeated-waivers"]
    assert [flag.report_id for flag in group.flags] == [THIRD, SECOND, FIRST]
    (citation,) = (link for link in group.links if link.tie == "cites")
    assert (citation.first, citation.second) == (THIRD, FIRST)
    assert "".join(part.text for part in citation.first_passage) == "A similar event was reported in 25-001."
    assert [one.id for one in recurring.recurrences.groups(mark="repeated-waivers").items] == [group.id]


def test_accounts_of_one_event_count_once_only_while_confirmed(recurring):
    group = group_of(recurring, "CR-1")
    assert (group.kind, group.report_ids, group.first_date) == ("same-event", ["CR-1", "CR-2"], "2025-04-01")
    assert repeats(recurring) == []
    for _ in range(2):
        recurring.recurrences.decide(group.id, "confirm")
    assert repeats(recurring) == [["CR-2", "CR-1"]]
    recurring.recurrences.decide(group.id, "reopen")
    assert repeats(recurring) == []
    assert [one.ruling for one in recurring.recurrences.group(group.id).decisions] == ["reopen", "confirm"]


def test_rulings_hold_through_a_later_batch_whose_digest_tells_what_grew(recurring, write):
    series, event = group_of(recurring, FIRST), group_of(recurring, "CR-1")
    recurring.recurrences.decide(series.id, "confirm", without=[SECOND])
    recurring.recurrences.decide(event.id, "dismiss")
    recurring.ingest([write("later.jsonl", [FOURTH, CRANE[1] | {"text": CRANE[1]["text"] + " It was dented."}])])
    grown = group_of(recurring, FIRST, status="confirmed")
    assert (grown.id, grown.report_ids, grown.unconfirmed) == (series.id, [FIRST, THIRD, FOURTH["id"]], [FOURTH["id"]])
    assert recurring.recurrences.groups(report="CR-1").items == []
    assert group_of(recurring, "CR-2", status="dismissed").id == event.id
    digest = recurring.recurrences.digest()
    assert [(one.group.id, one.added) for one in digest.grew] == [(series.id, [FOURTH["id"]])]
    assert series.id in [one.group.id for one in recurring.recurrences.digest("recurring").appeared]


def test_a_problem_on_one_asset_comes_first_and_its_other_work_is_no_part_of_it(work_orders, write):
    work_orders.ingest([write("airlocks.jsonl", AIRLOCKS)])
    first, second = work_orders.recurrences.groups(kind="recurring").items[:2]
    assert (first.report_ids, first.assets, first.sites) == (["WO-1", "WO-2"], ["P-101A"], ["Port Ellen"])
    assert (second.score > first.score, "101" in first.name) == (True, False)
    assert work_orders.recurrences.groups(asset="p101a", site="PORT ELLEN").items[0] == first
    assert [one.id for one in work_orders.recurrences.similar(text="overload seal", asset="P-202B").reports] == ["WO-4"]


def test_an_excluded_report_leaves_its_group_until_it_counts_again(recurring):
    series = group_of(recurring, FIRST)
    recurring.rules.exclude([SECOND, "CR-1"])
    assert recurring.recurrences.groups(report="CR-2").items == []
    assert recurring.recurrences.decide(series.id, "confirm", seen=2).report_ids == [FIRST, THIRD]
    recurring.rules.include([SECOND])
    assert group_of(recurring, FIRST).unconfirmed == [SECOND]


@pytest.mark.parametrize("central", [FIRST, SECOND, THIRD])
def test_a_group_keeps_its_evidence_without_its_central_report(recurring, central):
    group = recurring.recurrences.decide(group_of(recurring, FIRST).id, "confirm", without=[central])
    (link,) = recurring.recurrences.group(group.id).links
    assert {link.first, link.second} == set(group.report_ids)


def test_old_reports_that_are_grouped_anew_are_no_news(recurring, write):
    with recurring.database.write() as session:
        for table in (Link, Occurrence, Recurrence):
            session.exec(delete(table))
    recurring.ingest([write("later.jsonl", [FOURTH])])
    digest = recurring.recurrences.digest()
    assert (digest.appeared, [one.added for one in digest.grew]) == ([], [[FOURTH["id"]]])


def test_nonsense_is_like_no_report(recurring):
    assert recurring.recurrences.similar(text="zzzqqq").reports == []


def test_a_digest_s_terms_are_new(recurring):
    earlier = {term.id for term in recurring.terms(batch="batch-1")}
    new = recurring.recurrences.digest().new_terms
    assert new
    assert not earlier & {term.id for term in new}
    assert recurring.recurrences.digest("batch-1").new_topics


def test_a_digest_s_topics_have_reports_of_its_batch(recurring):
    ids = {report.id for report in recurring.reports(batch="recurring")}
    assert all(ids & set(topic.report_ids) for topic in recurring.recurrences.digest().new_topics)


def test_a_group_is_named_by_the_termbase_s_terms_however_slow_the_batch_s_terms_are(empty, write, monkeypatch):
    def slowly(*arguments):
        time.sleep(1)
        extract_terms(*arguments)

    monkeypatch.setattr("curation.terms.extraction.extract_terms", slowly)
    empty.termbase.by("me").import_file(write("terms.csv", [{"term": "doors of the personnel airlock"}]))
    empty.ingest([write("first.jsonl", AIRLOCKS)])
    assert group_of(empty, "AL-2025-001").terms[0] == "doors of the personnel airlock"


def test_a_group_confirmed_as_the_other_kind_is_not_offered_again(recurring):
    group = recurring.recurrences.decide(group_of(recurring, "CR-1").id, "confirm", kind="recurring")
    find_recurrences(recurring.database)
    assert group_of(recurring, "CR-1") == group
    assert (group.kind, repeats(recurring)) == ("recurring", [])


@pytest.mark.parametrize(
    ("ruling", "details", "cause"),
    [
        ("confirm", {"without": ["CR-1"]}, "has no report 'CR-1'"),
        ("confirm", {"without": [FIRST, SECOND]}, "fewer than two reports"),
        ("confirm", {"seen": 2}, "has 3 reports now"),
        ("dismiss", {"kind": "same-event"}, "Only a confirmation"),
    ],
)
def test_an_unusable_ruling_changes_nothing(recurring, ruling, details, cause):
    group = group_of(recurring, FIRST)
    with pytest.raises(TermtideError, match=cause):
        recurring.recurrences.decide(group.id, ruling, **details)
    assert group_of(recurring, FIRST) == group


def test_a_removed_report_leaves_no_trace(recurring):
    event = group_of(recurring, "CR-1")
    assert recurring.recurrences.similar(report="CR-1").reports[0].id == "CR-2"
    recurring.keeping.remove_reports(["CR-2", SECOND])
    assert recurring.recurrences.group(event.id).terms == []
    assert "CR-2" not in [one.id for one in recurring.recurrences.similar(report="CR-1").reports]
    assert recurring.recurrences.groups(report="CR-1").items == []
    assert group_of(recurring, FIRST).report_ids == [FIRST, THIRD]
    assert "airlock" in group_of(recurring, FIRST).name


def test_a_rebuild_gives_the_same_groups(recurring):
    before = {group.id: group.report_ids for group in recurring.recurrences.groups().items}
    recurring.keeping.rebuild()
    assert {group.id: group.report_ids for group in recurring.recurrences.groups().items} == before


def test_a_search_mends_typos_and_says_why_each_report_matched(recurring):
    found = recurring.recurrences.similar(text="forklfit struck by ingotts")
    assert found.corrected == {"forklfit": "forklift", "ingotts": "ingots"}
    assert {one.id for one in found.reports[:2]} == {"CR-1", "CR-2"}
    assert {"forklift", "ingots"} <= set(map(str.lower, found.reports[0].words))
    assert "forklift" in [part.text for part in found.reports[0].passage if part.shared]


def test_a_search_is_widened_by_abbreviations_and_the_termbase(recurring, write):
    recurring.import_abbreviations(write("short.csv", [{"abbreviation": "GQX", "meaning": "gantry crane"}]))
    found = recurring.recurrences.similar(text="GQX")
    assert (found.widened, found.reports[0].id[:2]) == ({"GQX": ["gantry crane"]}, "CR")
    with recurring.database.write() as session:
        concept = store.drafted(Entry("c1", [EntryTerm("airlock"), EntryTerm("zorbulator")]))
        store.commit(session, Action.ADD, "first", "", {"c1": concept})
    found = recurring.recurrences.similar(text="zorbulator")
    assert (found.widened, found.reports[0].id[:2]) == ({"zorbulator": ["airlock"]}, "AL")


@pytest.mark.parametrize(
    ("within", "ids"),
    [
        ({"site": "harbour plant"}, {SECOND, THIRD}),
        ({"site": "Harbour Plant", "until": "2025-03"}, {SECOND}),
        ({"since": "2025-05-20", "until": "2025"}, {THIRD}),
        ({"site": "Nowhere"}, set()),
    ],
)
def test_a_search_keeps_to_a_site_and_dates(recurring, within, ids):
    assert {one.id for one in recurring.recurrences.similar(report=FIRST, **within).reports} == ids


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({}, "Give either"),
        ({"text": "a", "report": "b"}, "Give either"),
        ({"report": "b"}, "No report has the id 'b'"),
        ({"text": "a", "since": "2025-13"}, "'2025-13' is not a date"),
    ],
)
def test_an_unusable_search_is_explained(empty, asked, cause):
    with pytest.raises(InputError, match=cause):
        empty.recurrences.similar(**asked)


def test_a_few_reports_are_enough_and_postgresql_serves_too(on_postgresql, write):
    workspace = on_postgresql()
    workspace.ingest([write("few.jsonl", AIRLOCKS)])
    group = workspace.recurrences.decide(group_of(workspace, FIRST, mark="repeated-waivers").id, "confirm")
    assert workspace.recurrences.group(group.id).report_ids == [FIRST, SECOND, THIRD]
    assert workspace.recurrences.similar(text="airlokc painter").corrected == {"airlokc": "airlock"}
    assert [one.group for one in workspace.recurrences.digest().appeared] == [group]
    assert workspace.recurrences.flags().total == 1


@pytest.mark.parametrize("text", ["???", "\u200b", "the of", "sling \udcff", "起重机 ٣", "x" * 30_000])
def test_any_text_can_be_searched_for(recurring, text):
    found = recurring.recurrences.similar(text=text).reports
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
    assert any(one.words for one in found) == ("sling" in text)


def test_reports_without_words_and_many_copies_do_no_harm(empty, write):
    empty.ingest([write("one.jsonl", [{"id": "alone", "text": "?!"}])])
    assert empty.recurrences.similar(report="alone").reports == []
    empty.ingest(
        [write("copies.jsonl", [{"id": f"c{n}", "text": "The drain pump failed to start."} for n in range(40)])]
    )
    (group,) = empty.recurrences.groups().items
    assert (group.kind, group.reports) == ("recurring", 40)
