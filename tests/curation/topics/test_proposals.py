from sqlmodel import select

from curation import Status
from curation.topics.proposals import Proposal, unseen
from models.tables import Topic
from tests.files import rows_in, texts_in

TERMS = [
    "emergency diesel generator",
    "mechanical seal",
    "fire door",
    "fire barrier",
    "torque switch",
    "limit switch",
    "actuator",
    "calibration",
    "transmitter",
    "bearing",
    "vibration",
]


def test_a_candidate_has_keywords_examples_and_members(workspace, sample, about):
    (topic,) = workspace.topics(ids=[about(workspace, "diesel").id], examples=3)
    assert all("generator" in texts_in(sample[0])[id_] or "edg" in texts_in(sample[0])[id_] for id_ in topic.report_ids)
    assert len(topic.examples) == 3
    assert all(
        e.report_id in topic.report_ids and e.excerpt.lower()[:40] in texts_in(sample[0])[e.report_id]
        for e in topic.examples
    )


def test_accepted_terms_change_the_next_batchs_candidates(open_copy, sample, answer):
    guided, unguided = open_copy("guided"), open_copy("unguided")
    for term in TERMS:
        answer(guided, term, "accept")
    keywords, members = [], []
    for workspace in (guided, unguided):
        workspace.ingest(sample[1:2])
        topics = workspace.topics(batch="batch-2")
        keywords.append({keyword for topic in topics for keyword in topic.keywords})
        members.append({(frozenset(topic.report_ids), topic.score) for topic in topics})
    assert len(keywords[0] & set(TERMS)) > len(keywords[1] & set(TERMS))
    assert members[0] != members[1]


def test_rejected_terms_are_never_keywords(workspace, sample, answer):
    rejected = {keyword for topic in workspace.topics() for keyword in topic.keywords[:2]}
    for keyword in rejected:
        answer(workspace, keyword, "reject")
    for file in sample[:2]:
        workspace.ingest([file])
        assert all(topic.keywords and rejected.isdisjoint(topic.keywords) for topic in workspace.topics())


def test_an_accepted_topic_lasts_and_new_reports_are_filed_under_it(workspace, sample, answer, about):
    topic = about(workspace, "diesel")
    answer(workspace, topic, "accept", text="Generators")
    for number, file in enumerate(sample[1:], 2):
        workspace.ingest([file])
        assert [(t.id, t.name) for t in workspace.topics(status=Status.ACCEPTED)] == [(topic.id, "Generators")]
        filed = {report.id for report in workspace.reports(batch=f"batch-{number}", topic="Generators")}
        wanted = {id_ for id_, text in texts_in(file).items() if "generator" in text or "edg " in text}
        assert len(filed & wanted) >= 5
        assert len(filed - wanted) <= 1
        assert filed <= set(workspace.topics(status=Status.ACCEPTED)[0].report_ids)


def test_retraining_files_the_reports_that_are_there(workspace, sample, answer, about):
    topic = about(workspace, "diesel")
    workspace.ingest(sample[1:2])
    answer(workspace, topic, "accept", text="Generators")
    workspace.retrain()
    assert len(workspace.reports(batch="batch-2", topic="Generators")) >= 5
    answer(workspace, topic, "withdraw")
    assert all(report.topic is None for report in workspace.reports())


def test_a_new_subject_is_proposed_and_not_filed_under_an_old_one(workspace, sample, answer, about):
    for topic in workspace.topics():
        answer(workspace, topic, "accept")
    workspace.ingest(sample[1:2])
    workspace.ingest(sample[2:])
    batteries = set(about(workspace, "batter").report_ids)
    assert sum(one.guess or not one.topic for one in workspace.reports() if one.id in batteries) > len(batteries) / 2


def test_a_rejected_candidate_does_not_come_back_and_pending_ones_do_not_pile_up(workspace, write, answer):
    rejected, *others = workspace.topics()
    answer(workspace, rejected, "reject")
    workspace.ingest([write("one.txt", "The canteen roof leaks when it rains.")])
    pending = workspace.topics(status=Status.PENDING)
    assert len(pending) <= len(others) + 1
    assert all(2 * len(set(topic.report_ids) & set(rejected.report_ids)) <= rejected.reports for topic in pending)


def test_scores_follow_the_decisions(empty, sample, answer):
    empty.ingest(sample)
    (seen_pump, unseen_pump, *_), (seen_valve, unseen_valve, *_) = (
        [topic for topic in empty.topics() if any(word in " ".join(topic.keywords[:5]) for word in words)]
        for words in (("pump", "bearing"), ("valve", "actuator"))
    )
    leads = []
    for pump, valve in (("accept", "reject"), ("reject", "accept")):
        answer(empty, seen_pump, pump)
        answer(empty, seen_valve, valve)
        assert [model.ranking for model in empty.retrain()] == ["svm"]
        scores = {topic.id: topic.score for topic in empty.topics()}
        leads.append(scores[unseen_pump.id] - scores[unseen_valve.id])
    assert leads[0] > leads[1] + 0.1


def test_a_subject_that_was_rejected_or_is_pending_is_not_offered_twice_with_other_reports(
    workspace, sample, write, answer, about
):
    fire, diesel = about(workspace, "fire"), about(workspace, "diesel")
    answer(workspace, fire, "reject")
    reports = rows_in(sample[0])
    again = [{"id": f"{one['id']}b", "title": one["title"], "text": one["text"] + " Again."} for one in reports]
    with workspace.database.read() as session:
        before = session.exec(select(Topic).order_by(Topic.id)).all()
        proposals = [Proposal({1000 + t.id: 1.0}, t.keywords, t.features) for t in before]
    with workspace.database.write() as session:
        assert len(unseen(session, proposals, {1000 + topic.id for topic in before}, 1)) == len(before) - 1
    assert workspace.topics(ids=[diesel.id])[0].status is Status.SUPERSEDED
    workspace.ingest([write("again.jsonl", again)])
    leading = [" ".join(topic.keywords[:3]) for topic in workspace.topics(status=Status.PENDING)]
    assert [sum(word in keywords for keywords in leading) for word in ("fire", "diesel")] == [0, 1]


def test_a_candidate_like_an_accepted_topic_says_so_and_goes_last(workspace, answer, about):
    seals, bearings = about(workspace, "seal"), about(workspace, "bearing")
    workspace.steering.create("Pumps", examples=seals.report_ids + bearings.report_ids[1:])
    workspace.retrain()
    pending = workspace.topics(status=Status.PENDING)
    assert {topic.id: topic.resembles for topic in pending[-2:]} == {seals.id: "Pumps", bearings.id: "Pumps"}
    assert not any(topic.resembles for topic in pending[:-2])


def test_boilerplate_defines_no_topic_and_a_last_page_counts(empty, sample, write):
    notice = "This record is confidential property of the legal department, and its retention is governed by statute. "
    reports = rows_in(sample[0])
    diesel, fire = ([one for one in reports if word in one["text"].lower()] for word in ("diesel", "fire"))
    long = {"id": "long", "text": " ".join(one["text"] for one in diesel * 6)[:7900] + "\n\n" + fire[0]["text"] * 6}
    rows = [one | {"text": notice * 3 * (number % 3 > 0) + one["text"]} for number, one in enumerate(reports)]
    empty.ingest([write("noticed.jsonl", [*rows, long])])
    noticed = {row["id"] for row in rows if notice in row["text"]}
    topics = empty.topics()
    assert not any(word in notice for topic in topics for word in topic.keywords[:5] if " " in word)
    assert sum(0 < len(noticed & set(topic.report_ids)) < topic.reports for topic in topics) >= len(topics) - 1
    for name, some in (("Diesels", diesel), ("Fire", fire)):
        empty.steering.create(name, examples=[one["id"] for one in some])
    empty.retrain()
    assert {"Diesels", "Fire"} <= {topic.name for topic in empty.browse.report("long").topics}
