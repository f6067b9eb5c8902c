import pytest
from sqlmodel import update

from curation import InputError
from curation.recurrences.finding import find_recurrences
from curation.reports.columns import named_columns
from curation.reports.grouping import group_reports
from models.recurrences import Profile
from models.reports import next_generation
from tests.contents import tables_with
from tests.work_orders import CIRCULATION, WORK_ORDERS


def numbers(workspace, **filters):
    return [int(report.id[3:]) for report in workspace.reports(**filters)]


def sizes(workspace, by):
    with workspace.database.read() as session:
        grouping = group_reports(session, by)
    return {group: sum(group in its for its in grouping.of_report.values()) for group in grouping.groups}


def wording(workspace):
    return " ".join([*(term.term for term in workspace.terms()), *(topic.name for topic in workspace.topics())])


def test_reports_are_filtered_by_site_asset_date_and_any_column(work_orders):
    for filters, expected in [
        ({"site": "port ellen"}, [1, 2, 3]),
        ({"site": "Watts Bar"}, [4, 5]),
        ({"site": "Watts Bar 1"}, [4]),
        ({"asset": "P 101 A"}, [1, 2, 3]),
        ({"since": "2023-02", "until": "2024-04"}, [2, 3, 4]),
        ({"where": ["Status=OPEN"]}, [1, 4]),
        ({"where": ["status!=closed", "hours>=16"]}, [4, 5]),
        ({"where": ["status~tract"]}, [5]),
        ({"where": ["date>=2024"]}, [4, 5, 6]),
        ({"where": ["date<=2023-02"]}, [1, 2]),
        ({"where": ["date>15 March 2023", "date=2024-05"]}, [5]),
        ({"where": ["hours<1,000", "site=Watts Bar"]}, [4, 5]),
        ({"where": ["site!=port-ellen"]}, [4, 5, 6]),
        ({"where": ["title="], "wording": "oil * seal"}, [1, 2]),
        ({"where": ["site=watts bar 2"], "search": "motor"}, [4]),
    ]:
        assert numbers(work_orders, **filters) == expected, filters
    for filters, cause in [
        ({"where": ["state=open"]}, "No report has the column 'state'. There are: .*'status'"),
        ({"where": ["status"]}, "is no condition"),
        ({"where": ["date>03/04/2024"]}, "can be read in several ways"),
        ({"since": "March"}, "is not a date"),
        ({"since": "2024", "until": "2023"}, "before it starts"),
    ]:
        with pytest.raises(InputError, match=cause):
            work_orders.reports(**filters)


def test_sites_are_folded_split_merged_and_grouped_until_that_is_withdrawn(work_orders):
    before = {"Port Ellen": 3, "Watts Bar 2": 2, "Islay": 1, "Watts Bar 1": 1}
    assert sizes(work_orders, "site") == before
    (merge,) = work_orders.rules.add("merge", ["islay"], "Port Ellen")
    work_orders.rules.add("group", ["Watts Bar"], "America")
    assert sizes(work_orders, "site")["Port Ellen"] == 4
    assert sizes(work_orders, "site-group") == {"America": 2}
    assert work_orders.browse.site_names() == ["America", "Port Ellen", "Watts Bar 1", "Watts Bar 2"]
    assert work_orders.rules.sites()[0].spellings == ["Islay", "PORT ELLEN"]
    with pytest.raises(InputError, match="No site is called 'Ilsay'"):
        work_orders.rules.add("merge", ["Watts Bar 1", "Ilsay"], "Port Ellen")
    work_orders.rules.withdraw(merge.id)
    assert sizes(work_orders, "site") == before


def test_a_rule_that_excludes_a_site_follows_its_merges(work_orders):
    work_orders.rules.add("column", ["site=Port Ellen"])
    (merge,) = work_orders.rules.add("merge", ["Islay"], "Port Ellen")
    assert numbers(work_orders) == [4, 5]
    work_orders.rules.withdraw(merge.id)
    assert numbers(work_orders) == [4, 5, 6]


def test_clock_times_in_cells_and_in_an_upgraded_workspace_tell_events_apart(work_orders, write):
    def kinds(report):
        return [group.kind for group in work_orders.recurrences.groups(report=report).items]

    hoist, siren = "The hoist brake slipped and the load dropped.", "The siren sounded by mistake across the town."
    rows = [
        {"id": "A1", "date": "2024-07-01 09:15", "text": hoist},
        {"id": "A2", "date": "2024-07-01 2:40 PM", "text": hoist + " Nobody was hurt."},
        {"id": "B1", "date": "2024-07-02 00:00", "text": siren + " It was at 09:15."},
        {"id": "B2", "date": "2024-07-02 00:00", "text": siren + " It was at 14:40."},
    ]
    work_orders.ingest([write("timed.jsonl", rows)])
    assert [report.columns for report in work_orders.reports(batch="timed")][1:3] == [{"time": "14:40"}, {}]
    assert kinds("A1") == kinds("B1") == ["recurring"]
    work_orders.ingest([write("corrected.jsonl", [rows[1] | {"date": "2024-07-01 09:20"}])])
    with work_orders.database.write() as session:
        session.exec(update(Profile).values(times=None))
        next_generation(session)
    find_recurrences(work_orders.database)
    assert (kinds("A1"), kinds("B1")) == (["same-event"], ["recurring"])


@pytest.mark.parametrize(
    ("name", "values", "found"),
    [
        ("tail number", ["G-ABCD"], True),
        ("equipment", ["P-101", "V12"], True),
        ("equipment", ["pump", "valve"], False),
        ("tag", ["urgent"], False),
    ],
)
def test_the_asset_column_is_found_by_its_name_and_its_codes(name, values, found):
    assert named_columns("asset", {name: values}) == [name] * found


def test_an_asset_is_counted_in_any_spelling_and_its_tag_is_in_no_term(work_orders):
    assert sizes(work_orders, "asset") == {"P-101A": 3, "F-7": 1, "P-202B": 1}
    assert "mechanical seal" in wording(work_orders)
    assert not any(tag in wording(work_orders) for tag in ("101", "202"))


def test_an_exclusion_by_hand_overrules_the_rules_and_can_be_taken_back(work_orders):
    rules = work_orders.rules
    (rule,) = rules.add("column", ["status=retracted"], "not an event")
    rules.add("wording", ["report is withdrawn"])
    assert (rules.exclude(["WO-1", "WO-5"], "a test"), numbers(work_orders)) == (1, [2, 3, 4])
    assert sizes(work_orders, "year") == {"2023": 2, "2024": 1}
    assert [one.excluded for one in work_orders.reports(show="excluded")] == ["by hand: a test"] * 2 + ["by rule 2"]
    assert (rules.include(["WO-1", "WO-6"]), numbers(work_orders)) == (2, [1, 2, 3, 4, 6])
    rules.withdraw(rule.id)
    rules.add("column", ["status=open"])
    assert numbers(work_orders) == [2, 3, 6]
    with pytest.raises(InputError, match="No report has the id 'WO-9'"):
        rules.exclude(["WO-2", "WO-9"])


def test_an_excluded_report_is_in_no_count(workspace, answer):
    answer(workspace, topic := workspace.topics(limit=1)[0], "accept", text="Doors")

    def counts():
        shown = workspace.browse.overview(), workspace.browse.batches().items[0], workspace.topic(topic.id)
        trend, digest = workspace.insight.breakdown(by="batch"), workspace.recurrences.digest()
        return [one.reports for one in (*shown, trend.groups[0], digest)] + [len(workspace.reports(topic=topic.id))]

    before = counts()
    workspace.rules.exclude(topic.report_ids[:1])
    assert counts() == [count - 1 for count in before]
    assert len(workspace.reports(topic=topic.id, show="all")) == before[-1]


def test_no_decision_is_spent_on_a_candidate_of_excluded_reports(workspace, write):
    topic, pending = workspace.topics(limit=1)[0], workspace.browse.overview().topics.pending
    workspace.rules.exclude(topic.report_ids[1:])
    left = [one.id for one in workspace.topics(status="pending")]
    assert topic.id not in left
    assert workspace.browse.overview().topics.pending == len(left) < pending
    workspace.rules.include(topic.report_ids)
    assert workspace.topics(limit=1)[0].id == topic.id

    workspace.rules.add("wording", ["this is a drill"])
    drills = [{"id": f"D{n}", "text": f"This is a drill. The zeppelin mast (ZM) {n} was evacuated."} for n in range(8)]
    workspace.ingest([write("drills.jsonl", drills)])
    assert not workspace.recurrences.digest().new_terms
    workspace.rules.withdraw(1)
    assert workspace.recurrences.digest().new_terms
    assert not workspace.topics(search="zeppelin")


def test_candidates_that_an_ignored_passage_formed_are_proposed_anew(work_orders, write):
    faults = "The hoist brake slipped under the {} crate.", "The kitchen freezer thawed and spoiled the {} fish."
    places = "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "last"
    passage = CIRCULATION + ", Zorblatt payroll clerk, Zorblatt legal adviser" * 12
    texts = [fault.format(place) + passage * (n % 2) for fault in faults for n, place in enumerate(places)]
    work_orders.ingest([write("more.jsonl", [{"id": f"M{n}", "text": text} for n, text in enumerate(texts)])])
    before = {topic.id for topic in work_orders.topics() if "M1" in topic.report_ids}
    assert before
    work_orders.rules.add("passage", ["distribution: **"])
    work_orders.rules.reanalyse()
    assert before.isdisjoint(topic.id for topic in work_orders.topics())
    assert any("M1" in topic.report_ids for topic in work_orders.topics(search="hoist"))


def test_exclusions_follow_later_exports_revisions_and_their_removal(work_orders, write):
    work_orders.rules.add("column", ["status=retracted"])
    work_orders.rules.exclude(["WO-3"])
    later = [
        WORK_ORDERS[0] | {"status": "retracted"},
        WORK_ORDERS[2] | {"text": WORK_ORDERS[2]["text"] + " It is dry."},
        WORK_ORDERS[4] | {"status": "open", "text": WORK_ORDERS[4]["text"] + " It runs."},
        WORK_ORDERS[4] | {"id": "WO-7"},
    ]
    work_orders.ingest([write("later.jsonl", later)])
    assert numbers(work_orders, show="excluded") == [1, 3, 7]
    work_orders.keeping.remove_batch("later")
    assert numbers(work_orders, show="excluded") == [3, 5]


def test_an_erasure_reaches_rules_and_reasons_and_breaks_none(work_orders):
    work_orders.rules.add("column", ["status=retracted"], "said Quimby")
    work_orders.rules.exclude(["WO-1"], "Quimby asked")
    work_orders.keeping.erase(["Quimby", "status retracted"])
    assert tables_with(work_orders, "quimby") == set()
    work_orders.rules.add("wording", ["fan belt"])
    assert numbers(work_orders, show="excluded") == [1, 5]


def test_an_ignored_passage_leaves_stored_and_later_reports_terms_until_it_is_withdrawn(work_orders, write):
    assert "Zorblatt" in wording(work_orders)
    assert work_orders.recurrences.groups(report="WO-4").total == 1
    (rule,) = work_orders.rules.add("passage", ["distribution: **"])
    assert (rule.reports, work_orders.rules.reanalyse(), work_orders.rules.reanalyse()) == (4, 4, 0)
    work_orders.ingest([write("later.jsonl", [{"id": "WO-7", "text": "A hose burst." + CIRCULATION}])])
    assert "Zorblatt" not in wording(work_orders)
    assert work_orders.recurrences.groups(report="WO-4").total == 0
    assert "overload relay" in wording(work_orders)
    assert "Zorblatt" in work_orders.browse.report("WO-4").content
    assert "Zorblatt" not in work_orders.gists.make(None, reports=["WO-7"])[0].text
    work_orders.rules.withdraw(rule.id)
    work_orders.rules.reanalyse()
    assert work_orders.term("Zorblatt").reports == 5


def test_rules_and_filters_come_through_a_restore_to_postgresql(work_orders, on_postgresql):
    work_orders.rules.add("column", ["status=retracted"])
    work_orders.rules.exclude(["WO-1"])
    (restored := on_postgresql()).keeping.restore(work_orders.keeping.back_up())
    restored.rules.add("merge", ["Islay"], "Port Ellen")
    restored.rules.add("wording", ["guard rail"])
    assert numbers(restored, site="Port Ellen", since="2023", where=["hours>1"]) == [2, 6]
    assert sizes(restored, "status") == {"closed": 2, "open": 1}
    assert [rule.reports for rule in restored.rules.all()] == [1, 1, 1]
