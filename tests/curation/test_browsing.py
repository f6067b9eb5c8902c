from itertools import product

import pytest

from curation import InputError, Kind, Status, Verdict
from curation.terms import query as term_query
from curation.terms.options import TermFilters, TermKind
from curation.text.search import first_match


@pytest.fixture(params=["sqlite", "postgresql"])
def reviewed(request, sample, answer):
    """Two batches, with candidates of each status."""
    if request.param == "sqlite":
        workspace = request.getfixturevalue("workspace")
    else:
        workspace = request.getfixturevalue("on_postgresql")()
    workspace.ingest(sample[:1])
    workspace.ingest(sample[1:2])
    for number, term in enumerate(workspace.terms(limit=42)):
        answer(workspace, term, "reject" if number % 3 else "accept")
    answer(workspace, workspace.terms(limit=1)[0], "reject", "second")
    answer(workspace, "Éclair-grade pump", "accept")
    answer(workspace, "imagined pump", "accept")
    answer(workspace, "imagined pump", "withdraw")
    first, second = workspace.topics(limit=2)
    answer(workspace, first, "accept", text="Worn parts")
    answer(workspace, second, "merge", merge_into=first.id)
    return workspace


def check_term_filters(reviewed):
    def ids(**filters):
        page = reviewed.browse.terms(filters=TermFilters(**filters), limit=10**6)
        assert page.total == len(page.items)
        return {term.id for term in page.items}

    everything = reviewed.terms()
    assert ids(min_words=2, max_words=2, min_count=3, max_count=5) == {
        term.id for term in everything if len(term.term.split()) == 2 and 3 <= term.count <= 5
    }
    by_kind = {kind: ids(kind=kind) for kind in TermKind}
    assert sorted(id_ for some in by_kind.values() for id_ in some) == sorted(term.id for term in everything)
    for text, kind in {"EDG": "abbreviation", "pump": "lower-case"}.items():
        assert reviewed.term(text).id in by_kind[kind]
    for filters in ({"site": "North Works"}, {"topic": "Worn parts"}):
        listed = {term.id for term in reviewed.terms(filters=TermFilters(**filters))}
        used = {term.id: bool(reviewed.reports(term=term.id, **filters)) for term in everything[:80]}
        assert {id_: id_ in listed for id_ in used} == used
        assert set(used.values()) == {True, False}
    with pytest.raises(InputError, match="at least 3 words and at most 2"):
        ids(min_words=3, max_words=2)


def test_pages_agree_with_the_whole_lists(reviewed, monkeypatch):
    check_term_filters(reviewed)
    browse, statuses = reviewed.browse, [None, *term_query.STATUSES]
    for batch, status, search in product([None, "batch-1"], statuses, [None, "pump"]):
        everything = reviewed.terms(batch=batch, status=status, search=search)
        everything.sort(key=lambda term: (term.score, term.id), reverse=True)
        # Both ways of finding a batch's terms.
        for small, recommended, offset in product([1, 10**6], [False, True], [0, 7]):
            monkeypatch.setattr(term_query, "SMALL_BATCH", small)
            expected = [term for term in everything if term.recommended or not recommended]
            filters = {"batch": batch, "status": status, "search": search, "recommended": recommended}
            page = browse.terms(**filters, offset=offset, limit=5)
            assert page.items == expected[offset : offset + 5]
            assert page.total == len(expected) if page.exact else offset + 1000 <= page.total <= len(expected)

    for batch, status, search in product([None, "batch-1"], [*statuses, Status.MERGED], [None, "door"]):
        filters = {"batch": batch, "status": status, "search": search}
        assert browse.topics(**filters, limit=100).items == reviewed.topics(**filters)
    chosen = {"search": "pump", "term": reviewed.term("pump").id, "topic": "Worn parts", "site": "North Works"}
    for batch, (name, value) in product([None, "batch-1"], chosen.items()):
        paged = [report.id for report in browse.reports(batch=batch, **{name: value}, limit=100).items]
        whole = [report.id for report in reviewed.reports(batch=batch, **{name: value})]
        assert paged == (whole if name == "topic" else whole[::-1])
    taken_back = reviewed.term("imagined pump")
    assert browse.term(taken_back.id).term == taken_back.term == "imagined pump"

    overview = browse.overview()
    for tally, listed in ((overview.terms, reviewed.terms), (overview.topics, reviewed.topics)):
        assert [getattr(tally, status) for status in statuses[1:]] == [len(listed(status=s)) for s in statuses[1:]]
        assert tally.recommended == sum(one.recommended for one in listed(status=Status.PENDING))
    assert [(run.decisions, run.accepted) for run in overview.acceptance] == [(21, 7), (21, 7)]
    # Of the 42, one is disputed, and no batch offered the Éclair-grade pump.
    assert sum(batch.accepted + batch.rejected for batch in browse.batches().items) == 41
    assert browse.decisions(kind=Kind.TERM, decisive=True).total == 42
    assert browse.decisions(kind=Kind.TERM, verdict=[Verdict.REJECT], reviewer="first").total == 28

    for term in browse.terms(search="pump", limit=20).items:
        reports = browse.reports(term=term.id, limit=100)
        assert reports.total == len(reports.items) == term.reports
    assert browse.reports(term=reviewed.term("pump").id).total > 8
    [topic] = browse.topics(search="worn part").items
    assert [report.id for report in browse.reports(topic=topic.id).items] == topic.report_ids
    assert browse.report(topic.report_ids[-1]).topics[0].name == "Worn parts"
    assert [term.term for term in browse.terms(search="GRADES eclair").items] == ["Éclair-grade pump"]
    assert "handwheel" in [term.term for term in browse.terms(search="handwhe").items]
    north = [report.id for report in reviewed.reports(batch="batch-2") if report.site == "North Works"]
    assert [report.id for report in browse.reports(batch="batch-2", site="North Works").items] == north[::-1] != []


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("wooden wedge", ["MR-002"]),
        ("WEDGES, wooden", ["MR-002"]),
        ("contracto wooden", ["MR-002"]),
        ("mr-002", ["MR-002"]),
        ("wooden turbidity", []),
        ("%", []),
        ("' OR 1=1 --", []),
    ],
)
def test_a_search_finds_the_reports_with_all_its_words(workspace, termtide, search, found):
    assert [report.id for report in workspace.browse.reports(search=search).items] == found
    listed = termtide(workspace.folder, "reports", "list", "--search", search, "--format", "jsonl")
    assert [row["id"] for row in listed.rows] == found


@pytest.mark.parametrize("noun", ["terms", "topics"])
def test_the_commands_search_candidates(workspace, termtide, noun):
    rows = termtide(workspace.folder, noun, "list", "--search", "doors", "--format", "jsonl").rows
    assert rows
    assert all("door" in str(row.get("term") or row["keywords"]).lower() for row in rows)


def test_an_excerpt_marks_where_the_words_stand_together():
    text = "The pump tripped. Its seal held, but both (pump seals) leak."
    assert text[slice(*first_match(text, "seal pump"))] == "pump seals"
    assert first_match(text, "valve") is None


def test_an_accepted_term_is_marked_whole_and_a_rejected_one_not_at_all(workspace, answer):
    for term, verdict in {"fire door": "accept", "door": "accept", "walkdown": "reject"}.items():
        answer(workspace, term, verdict)
    report = workspace.browse.report("MR-002")
    marked = [(report.content[one.start : one.end], one.status) for one in report.mentions]
    assert [text for text, status in marked if status == "accepted"] == ["Fire door", "fire door", "door"]
    assert "walkdown" not in dict(marked)
