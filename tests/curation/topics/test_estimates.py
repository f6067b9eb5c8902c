"""Estimated counts, and the audit that narrows them."""

import numpy as np
import pytest
from sqlmodel import delete, select

from curation.ids import parse_id
from curation.topics.audit import priority_sample
from curation.topics.estimates import Estimates, _Belief
from curation.topics.odds import error_terms, probabilities
from models.steering import AuditDraw, TopicOdds
from models.tables import Report
from models.vocabulary import Kind
from tests.contents import rows_of
from tests.files import texts_in


@pytest.fixture
def audited(workspace, answer, about):
    answer(workspace, about(workspace, "diesel"), "accept", text="Generators")
    workspace.steering.create("Fire", ["fire door"])
    workspace.retrain()
    return workspace


def total(workspace, name):
    topic = parse_id(Kind.TOPIC, workspace.topic(name).id)
    with workspace.database.read() as session:
        counts = Estimates.read(session, [topic]).count(topic, [session.exec(select(Report.id)).all()])
    return counts.low[0], counts.estimate[0], counts.high[0]


def test_inverse_chances_give_an_unbiased_total():
    random, weights = np.random.default_rng(0), np.linspace(0.1, 3, 40)
    samples = [priority_sample(weights, random.random(40), 10) for _ in range(3000)]
    assert np.mean([sum(1 / chance for chance in sample.values()) for sample in samples]) == pytest.approx(40, rel=0.03)
    assert sum(39 in sample for sample in samples) > 10 * sum(0 in sample for sample in samples) > 0


def test_intervals_cover_the_truth_and_checks_narrow_them():
    random = np.random.default_rng(0)
    odds, nobody = random.normal(-3, 2.5, 4000), np.zeros(4000, bool)
    groups, widths = np.arange(4000).reshape(100, 40).tolist(), []
    truth = (random.random(4000) < probabilities(odds)).reshape(100, 40).sum(axis=1)
    for checks in (0, 300):
        belief = _Belief(probabilities(odds), odds > 0, nobody, error_terms(odds, nobody)[:checks])
        estimates = Estimates(np.arange(4000), {1: belief})
        counts = estimates.count(1, [*groups, range(4000), []])
        assert np.mean((counts.low[:100] <= truth) & (truth <= counts.high[:100])) >= 0.93
        assert counts.estimate[100:] == pytest.approx([truth.sum(), 0], rel=0.1)
        widths.append(counts.high[100] - counts.low[100])
    assert widths[1] < widths[0] / 2


def test_the_audit_draws_filed_and_unfiled_reports_and_keeps_to_its_draw(audited):
    steering = audited.steering
    drawn = steering.uncertain(limit=20)
    assert len({one.id for one in drawn}) == 20
    assert {bool(one.topics) for one in drawn} == {True, False}
    assert 0 < min(one.chance for one in drawn) < max(one.chance for one in drawn) <= 1
    assert steering.uncertain(limit=5) == drawn[:5]
    steering.check(drawn[0].id, ["Fire"])
    assert [one.id for one in steering.uncertain(limit=20)][:19] == [one.id for one in drawn[1:]]
    assert [one.name for one in audited.browse.report(drawn[0].id).topics if one.status == "accepted"] == ["Fire"]


def test_drawing_one_report_at_a_time_gives_the_chances_of_a_whole_sample(audited):
    """The audit's page asks so. An answer weighs by the inverse of its chance."""
    drawn = [audited.steering.uncertain(limit=size)[-1].chance for size in (1, 2, 3)]
    with audited.database.write() as session:
        session.exec(delete(AuditDraw))
    assert drawn == [one.chance for one in audited.steering.uncertain()[:3]]


def test_what_an_expert_picked_or_imported_is_no_check(audited, write):
    steering, (picked, *others) = audited.steering, [report.id for report in audited.reports()]
    steering.file([picked], under=["Fire"])
    steering.import_table(write("labels.csv", [{"topic": "Fire", "report": id_} for id_ in others]))
    drawn = steering.uncertain(limit=100)
    assert {one.id for one in drawn} == set(others)
    assert (steering.uncertain(limit=100), [one.checks for one in steering.quality()]) == (drawn, [0, 0])


def test_an_answer_about_a_topic_that_was_split_meanwhile_is_kept(audited):
    steering, whole = audited.steering, audited.topic("Generators")
    outside = next(report.id for report in audited.reports() if report.id not in whole.report_ids)
    split = steering.split(whole.id)
    steering.check(outside, [whole.id], shown=[whole.id])
    assert set(steering.check(whole.report_ids[0], [], shown=[whole.id]).topics) == set(split.topics)
    steering.undo(split.id)
    assert set(audited.topic(whole.id).report_ids) == {outside, *whole.report_ids[1:]}


def test_the_audit_and_facets_outlast_a_move_to_postgresql_and_its_upkeep(audited, on_postgresql, sample):
    audited.steering.edit("Fire", excluding=["Zorblatt", "latch"])
    audited.steering.edit_facet("Zorblatt kinds", ["Fire", "Generators"], exclusive=True)
    drawn = [one.id for one in audited.steering.uncertain(limit=5)]
    for id_ in drawn[:3]:
        audited.steering.check(id_, ["Fire"])
    audited.steering.refile()
    moved = on_postgresql()
    moved.keeping.restore(audited.keeping.back_up())
    assert moved.insight.report("batch") == audited.insight.report("batch")

    moved.keeping.remove_reports([drawn[0], drawn[3]])
    moved.keeping.erase(["Zorblatt"])
    moved.keeping.rebuild()
    assert "zorblatt" not in str(rows_of(moved)).lower()
    assert [(one.exclusive, one.topic_names) for one in moved.steering.facets()] == [(True, ["Fire", "Generators"])]
    assert ([one.checks for one in moved.steering.quality()], moved.steering.uncertain()[0].id) == ([2, 2], drawn[4])
    barred = {id_ for id_, text in texts_in(sample[0]).items() if "latch" in text} - set(drawn[:4])
    assert barred
    assert barred.isdisjoint(moved.topic("Fire").report_ids)


def test_checking_every_report_leaves_no_doubt(audited):
    steering = audited.steering
    low, estimate, high = total(audited, "Fire")
    assert low < estimate < high
    fire, _ = steering.quality()
    assert (fire.name, fire.checks) == ("Fire", 0)
    assert 0.5 < min(fire.precision, fire.recall) <= max(fire.precision, fire.recall) < 1
    assert 0 < fire.checks_to_halve <= 36
    drawn = steering.uncertain(limit=100)
    for one in drawn:
        steering.check(one.id, ["Fire"] * ("fire" in one.text.lower()))
    assert total(audited, "Fire") == (sum("fire" in one.text.lower() for one in drawn),) * 3
    fire, _ = steering.quality()
    assert (fire.precision, fire.recall, fire.checks, fire.checks_to_halve) == (1, 1, 36, None)
    assert steering.uncertain() == []


def test_filings_without_stored_odds_are_estimated_too(audited):
    """A workspace of the first release has none."""
    with audited.database.write() as session:
        session.exec(delete(TopicOdds))
    low, estimate, high = total(audited, "Generators")
    assert low < estimate == audited.topic("Generators").reports < high
    assert len(audited.steering.uncertain(limit=10)) == 10
