import pytest
from sqlmodel import select, update

from curation import Answer, InputError, Kind, Status, Verdict
from curation.insight.rising import rising_in_batch
from curation.reports.grouping import fitting_period
from models.recurrences import Occurrence, Recurrence, RecurrenceKind
from models.tables import Batch, Membership, Report
from models.vocabulary import Origin


@pytest.fixture
def checked(workspace):
    """Accepts every candidate, and confirms that it has just its own reports, so that no count is in doubt."""
    topics, ids = workspace.topics(), {report.id for report in workspace.reports()}
    workspace.record(
        [Answer(kind=Kind.TOPIC, candidate=one.id, verdict=Verdict.ACCEPT, reviewer="a") for one in topics]
    )
    for topic in topics:
        workspace.steering.file(topic.report_ids, under=[topic.id])
        workspace.steering.file(sorted(ids - set(topic.report_ids)), out_of=[topic.id])
    workspace.retrain()
    return workspace.topics()


def rewrite(workspace, **values):
    """Sets each field of every report, to what a function makes of its id."""
    with workspace.database.write() as session:
        for report in session.exec(select(Report)):
            report.sqlmodel_update({field: value(report.name) for field, value in values.items()})


def move_to_new_batch(workspace, reports, **values):
    with workspace.database.write() as session:
        first = session.exec(select(Batch)).one()
        session.add(other := Batch.model_validate(first, update={"id": 2, "name": "other", **values}))
        session.flush()
        session.exec(update(Report).where(reports).values(batch_id=other.id))


def confirm_one_event(workspace, names):
    with workspace.database.write() as session:
        session.add(event := Recurrence(kind=RecurrenceKind.SAME_EVENT))
        session.flush()
        for id_ in session.exec(select(Report.id).where(Report.name.in_(names))).all():
            session.add(Occurrence(recurrence_id=event.id, report_id=id_, batch_id=None, confirmed=True))


@pytest.mark.parametrize(
    ("by", "groups", "ungrouped"),
    [
        ("year", {"2023": 33, "2024": 1, "2205": 1}, 1),
        ("quarter", {"2023-Q3": 32, "2023-Q4": 0, "2024-Q1": 1, "2205-Q1": 1}, 2),
        ("batch", {"batch-1": 36}, 0),
        ("cause", {"wear": 36, "heat": 1}, 0),
        ("column:year", {"7": 36}, 0),
    ],
)
def test_reports_are_grouped(workspace, by, groups, ungrouped):
    dates = {"MR-001": "2023", "MR-002": None, "MR-003": "2024-03-31", "MR-004": "2205-01"}
    rewrite(
        workspace,
        date=lambda name: dates.get(name, "2023-09-30"),
        columns=lambda name: {"year": 7, "cause": ["wear", "heat"] if name == "MR-001" else " wear"},
    )
    found = workspace.insight.breakdown(by)
    assert by in workspace.insight.groupings()
    assert workspace.insight.breakdown(by.title()) == found
    assert [(group.name, group.reports) for group in found.groups] == list(groups.items())
    assert found.ungrouped == workspace.insight.counted(by, ungrouped=True).total == ungrouped


@pytest.mark.parametrize(
    ("dates", "period"),
    [
        ([f"2020-{month:02}" for month in range(1, 13)] * 100, "month"),
        ([f"2020-{month:02}" for month in range(1, 13)] * 40, "quarter"),
        ([f"{year}-06-01" for year in range(2000, 2010)], "year"),
        (["2020", "2021"] * 500, "year"),
        (["2020-01", "2020-02"], "month"),
        (["2020-01", "2021-01", None, None, None], None),
    ],
)
def test_the_default_period_suits_the_dates(dates, period):
    assert fitting_period(dates) == period


def test_every_count_is_of_the_reports_that_it_opens_onto(workspace, answer):
    first, second, *_ = workspace.topics()
    assert workspace.insight.breakdown("site").status is Status.PENDING
    answer(workspace, first, "accept")
    answer(workspace, second, "merge", merge_into=first.id)
    waiting = workspace.insight.breakdown("site")
    assert (waiting.partly_filed, {*waiting.series[0].shares, *waiting.series[0].estimates}) == (1, {None})
    workspace.retrain()
    sites = {report.id: report.site for report in workspace.reports()}
    members = set(workspace.topics(ids=[first.id])[0].report_ids)
    assert members >= {*first.report_ids, *second.report_ids}
    found = workspace.insight.breakdown("site")
    assert [series.topic_id for series in found.series] == [first.id, None]
    for cell in found.cells:
        at_site = {id_ for id_, site in sites.items() if site == cell.group}
        expected = at_site & members if cell.topic_id else at_site - members
        listed = workspace.insight.counted("site", topic=cell.topic_id, group=[cell.group], unfiled=not cell.topic_id)
        assert {report.id for report in listed.items} == expected
        assert (cell.reports, cell.share) == (len(expected), len(expected) / len(at_site))
    assert workspace.insight.breakdown("site", topic=second.id).series == found.series[:1]


def test_a_topic_rises_unless_its_reports_tell_of_one_event(workspace, checked):
    topic = max(checked, key=lambda topic: topic.reports)
    rewrite(workspace, date=lambda name: "2025-03-02" if name in topic.report_ids else "2025-01-05")
    [rise] = workspace.insight.rising().now
    assert (rise.topic_id, rise.period, rise.baseline) == (topic.id, "2025-03", ["2025-01"])
    assert (rise.reports, rise.share, rise.baseline_reports) == (topic.reports, 1, 0)
    assert not workspace.insight.rising(support=topic.reports + 1).rising
    alarms = workspace.insight.false_alarms()
    assert (alarms.real, alarms.periods) == (1, 1)
    assert alarms.shuffled <= 0.05
    with workspace.database.read() as session:
        assert rising_in_batch(session, "batch-1") == []
    confirm_one_event(workspace, topic.report_ids)
    assert not workspace.insight.rising().rising
    assert workspace.insight.breakdown(topic=topic.id).series[0].counts == [0, 0, 1]


@pytest.mark.parametrize("later", ["2025-02-02", "2025-03-02"])
def test_trends_are_the_breakdown_and_its_alarms_with_or_without_a_quiet_month(workspace, checked, later):
    topic, insight = max(checked, key=lambda topic: topic.reports), workspace.insight
    rewrite(workspace, date=lambda name: later if name in topic.report_ids else "2025-01-05")
    assert insight.trends("month") == (insight.breakdown("month"), insight.rising("month"))
    assert insight.trends("site") == (insight.breakdown("site"), None)


def test_a_topic_does_not_rise_by_being_found(workspace, checked):
    topic = max(checked, key=lambda topic: topic.reports)
    rewrite(workspace, date=lambda name: "2025-03-02" if name in topic.report_ids else "2025-01-05")
    move_to_new_batch(workspace, Report.name.not_in(topic.report_ids))
    found = workspace.insight.rising()
    assert (found.rising, [rise.topic_id for rise in found.newly_found]) == ([], [topic.id])
    assert workspace.insight.false_alarms(shuffles=1).real == 0
    with workspace.database.write() as session:
        session.exec(update(Membership).values(origin=Origin.MODEL))
    assert workspace.insight.rising().rising == found.newly_found


def test_a_topic_falls_unless_it_was_found_in_an_earlier_batch(workspace, checked):
    topic = max(checked, key=lambda topic: topic.reports)
    rewrite(workspace, date=lambda name: "2025-01-05" if name in topic.report_ids else "2025-03-02")
    [fall] = workspace.insight.rising().falling_now
    assert (fall.topic_id, fall.period, fall.reports, fall.baseline_reports) == (topic.id, "2025-03", 0, topic.reports)
    move_to_new_batch(workspace, Report.name.not_in(topic.report_ids))
    found = workspace.insight.rising()
    assert (found.falling, found.found_earlier) == ([], [fall])


def test_the_reports_of_an_unfinished_batch_are_not_counted_yet(workspace):
    move_to_new_batch(workspace, Report.name > "MR-026", has_topics=False)
    found = workspace.insight.breakdown("batch")
    assert (found.reports, found.waiting, found.sizes) == (26, 10, {"batch-1": 26, "other": 0})


def test_a_cross_table_counts_the_reports_that_have_both_topics(workspace):
    steering, ids = workspace.steering, [report.id for report in workspace.reports()]
    truth = {"Pump": ids[:10], "Door": ids[10:14], "Wear": ids[7:12], "Heat": ids[:1]}
    for name, inside in truth.items():
        steering.create(name, examples=inside)
    steering.edit_facet("Equipment", ["Pump", "Door"])
    steering.edit_facet("Cause", ["Wear", "Heat"])
    steering.refile()
    doubtful = workspace.insight.breakdown("batch", topic="Pump").cells[0]
    assert 10 <= doubtful.low <= doubtful.estimate < doubtful.high
    for name, inside in truth.items():
        steering.file([id_ for id_ in ids if id_ not in inside], out_of=[name])
    found = workspace.insight.breakdown("facet:cause", facet="equipment")
    assert found.by in workspace.insight.groupings()
    both = {("Pump", "Wear"): 3, ("Pump", "Heat"): 1, ("Door", "Wear"): 2, ("Door", "Heat"): 0}
    for figure in ("reports", "estimate", "low", "high"):
        assert {(cell.topic, cell.group): getattr(cell, figure) for cell in found.cells} == both
    assert {one.id for one in workspace.insight.counted(found.by, topic="Pump", group=["Wear"]).items} == {*ids[7:10]}


def test_topics_are_compared_with_categories(workspace, checked):
    own = {id_: topic.name for topic in checked for id_ in topic.report_ids}
    odd = checked[0].report_ids[0]
    rewrite(workspace, columns=lambda name: {"same": own.get(name), "near": "odd" if name == odd else own.get(name)})
    same, near = workspace.insight.comparison("same"), workspace.insight.comparison("near")
    assert (same.purity, same.agreement) == (1, pytest.approx(1))
    assert near.purity == 1 - 1 / len(own)
    [overlap] = next(category for category in near.categories if category.name == "odd").topics
    assert (overlap.topic_id, overlap.of_category, overlap.of_topic) == (checked[0].id, 1, 1 / checked[0].reports)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda insight: insight.breakdown("plant"), "No report has the column 'plant'. There are: month, .*site"),
        (lambda insight: insight.breakdown(topic="topic-99"), "No topic has the id or name 'topic-99'"),
        (lambda insight: insight.breakdown(status=Status.REJECTED), "Only accepted topics and pending"),
        (lambda insight: insight.rising("site"), "over time, not by 'site'"),
        (lambda insight: insight.breakdown("facet:Cause"), "No facet is called 'Cause'. There are none yet"),
        (lambda insight: insight.report(), "A trend report is of accepted topics"),
        (lambda insight: insight.false_alarms(), "it takes an accepted topic"),
    ],
)
def test_what_cannot_be_counted_is_refused(empty, ask, cause):
    with pytest.raises(InputError, match=cause):
        ask(empty.insight)
