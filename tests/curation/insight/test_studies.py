from dataclasses import replace

import numpy as np
import pytest

from curation import InputError, Status
from curation.insight.fitted import Fitted, Sample
from curation.insight.modelling import distributions
from curation.insight.questions import Distribution, Hierarchy, Keywords, Map, Names, Quality, Reduction, Wording
from curation.insight.reduction import grow, propose
from curation.topics.scope import Scope
from models.vocabulary import Refinement


@pytest.fixture
def fire(workspace):
    return next(topic for topic in workspace.topics() if "fire" in topic.name)


def test_an_answer_is_kept_until_the_topics_change(workspace, answer, fire):
    insight, question = workspace.insight, Hierarchy(status=Status.PENDING)
    assert insight.stored(question) is None
    first = insight.study(question)
    assert insight.stored(Hierarchy()) == insight.study(question) == first
    answer(workspace, fire, "reject")
    assert not insight.stored(question).current
    assert insight.study(question).result[0].topics == first.result[0].topics - 1


def test_the_hierarchy_has_each_topic_once_under_branches_that_add_up(workspace):
    branches, topics = workspace.insight.study(Hierarchy()).result, workspace.topics()
    assert sorted(filter(None, (branch.topic_id for branch in branches))) == sorted(topic.id for topic in topics)
    for at, branch in enumerate(branches):
        if branch.topic_id is None:
            left, right = [one for one in branches[at : at + 2 * branch.topics - 1] if one.depth == branch.depth + 1]
            assert (branch.topics, branch.reports) == (left.topics + right.topics, left.reports + right.reports)
            assert branch.name
            assert branch.distance >= max(left.distance, right.distance)


def test_a_reduction_changes_nothing_until_it_is_accepted_and_can_be_undone(workspace, accepted):
    studied = workspace.insight.study(Reduction(number=2))
    assert (studied.result.before, studied.result.after) == (len(accepted), 2)
    assert workspace.topics() == accepted
    with pytest.raises(InputError, match="has no merger 9"):
        workspace.insight.accept(studied.id, [9])
    change = workspace.insight.accept(studied.id, reviewer="first")
    sizes = {topic.id: topic.reports for topic in workspace.topics()}
    assert len(sizes) == 2
    assert all(sizes[merger.topic_ids[0]] == merger.reports for merger in studied.result.mergers)
    workspace.steering.undo(change.id)
    assert workspace.topics() == accepted


def test_a_minimum_size_leaves_no_smaller_topic(workspace):
    workspace.insight.accept(workspace.insight.study(Reduction(min_size=10)).id)
    assert min(topic.reports for topic in workspace.topics()) >= 10
    assert len(workspace.topics()) > 1


def test_the_smallest_topic_joins_its_nearest():
    reports, centres = [{1, 2, 3}, {4, 5, 6}, {7}, {8, 9}], np.array([[1, 0], [0, 1], [0.1, 1], [1, 0.2]])
    assert grow(reports, centres, 3) == [[0, 3], [1, 2]]
    assert grow(reports, centres, 1) == [[0], [1], [2], [3]]
    assert len(grow(reports, centres, 99)) == 1


def test_automatic_merging_rejoins_near_copies(workspace):
    with workspace.database.read() as session:
        topics = Scope.read(session, None).topics
        copies = [replace(topic, reports=topic.reports[start:]) for topic in topics for start in range(3)]
        proposal = propose(Fitted(Sample.read(session, Scope(Status.PENDING, copies))), None, None)
    assert sorted(merger.topic_ids for merger in proposal.mergers) == sorted([topic.id] * 3 for topic in topics)


def test_each_refinement_gives_its_own_keywords_and_no_rejected_term(workspace, answer, fire):
    answer(workspace, "fire door", "reject")
    found = {one.method: one.keywords for one in workspace.insight.study(Keywords(topic=fire.id)).result}
    assert list(found) == list(Refinement)
    assert len({tuple(keywords) for keywords in found.values()}) == 4
    for keywords in found.values():
        assert any("fire" in keyword for keyword in keywords)
        assert "fire door" not in keywords
    assert all(" " in keyword for keyword in found[Refinement.POS])


def test_names_come_from_accepted_terms_or_labels(workspace, answer, fire):
    assert workspace.insight.study(Names()).result == []
    answer(workspace, "fire door", "accept")
    [name] = workspace.insight.study(Names()).result
    assert (name.topic_id, name.name, name.generated) == (fire.id, "fire door", False)
    question = Names(topic=fire.id, method="zero-shot", labels=["Payroll\nFire protection", "Pumps"])
    assert workspace.insight.study(question).result[0].name == "Fire protection"
    assert workspace.insight.study(Names(topic=fire.id, method="zero-shot", labels=["Payroll", "Opera"])).result == []


def test_a_generated_name_is_marked(workspace, fire):
    workspace.settings = workspace.settings.model_copy(update={"generation_model": "google/flan-t5-small"})
    [name] = workspace.insight.study(Names(topic=fire.id, method="generated")).result
    assert name.generated
    [keywords] = workspace.insight.study(Keywords(topic=fire.id, method="c-tf-idf")).result
    assert set(name.name.lower().split()) & set(" ".join(keywords.keywords).split())


def test_quality_is_measured_on_the_reports_or_on_a_reference(workspace, fire, write):
    insight = workspace.insight
    own = insight.study(Quality()).result
    assert own.texts == 36
    assert own.overall.c_v == pytest.approx(np.mean([topic.c_v for topic in own.topics]))
    assert 0.9 < own.overall.inverted_rbo <= 1
    assert 0 < own.overall.centroid_distance < own.overall.pairwise_distance < 1
    with pytest.raises(InputError, match="no reference corpus"):
        insight.study(Quality(reference=True))
    scores = []
    for texts in ([" and ".join(fire.keywords[:2]), "Other words"], fire.keywords[:2]):
        insight.set_reference([write("manuals.jsonl", [{"text": text} for text in texts])])
        measured = {one.topic_id: one for one in insight.study(Quality(reference=True)).result.topics}
        scores.append(measured.pop(fire.id).npmi)
        assert {one.npmi for one in measured.values()} == {None}
    assert scores[0] == pytest.approx(1)
    assert scores[1] < 0


def test_a_classes_keywords_are_from_its_own_reports(workspace, fire):
    found = workspace.insight.study(Wording(topic=fire.id, by="site")).result
    assert found.groups
    for group in found.groups:
        reports = workspace.insight.counted("site", topic=fire.id, group=[group.group]).items
        text = " ".join(workspace.browse.report(report.id).content for report in reports).lower()
        assert group.reports == len(reports) > 1
        assert group.keywords
        assert all(keyword.lower().removesuffix("s") in text for keyword in group.keywords)


def test_a_reports_largest_share_is_mostly_its_own_topic(workspace):
    shares = workspace.insight.study(Distribution(batch="batch-1")).result
    largest = {share.report_id: share.topic_id for share in reversed(shares)}
    assert np.mean([largest[id_] == topic.id for topic in workspace.topics() for id_ in topic.report_ids]) > 0.9
    one = workspace.insight.study(Distribution(report="MR-002")).result
    assert one == [share for share in shares if share.report_id == "MR-002"]
    assert sum(share.share for share in one) == pytest.approx(1, abs=0.05)


def test_what_resembles_no_topic_has_no_share(workspace):
    with workspace.database.read() as session:
        fitted = Fitted(Sample.read(session, Scope.read(session, None)))
    phrases = fitted.sample.phrases.of_report[id_ := fitted.reports[0]]
    phrases += ["zeppelin"] * 9 * len(phrases)
    assert sum(one.share for one in distributions(fitted, {id_: "long"})) == pytest.approx(0.1, abs=0.04)


def test_a_reports_neighbour_on_the_map_is_mostly_of_its_topic(workspace):
    points = workspace.insight.study(Map()).result
    places = np.array([(point.x, point.y) for point in points])
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    assert (len(points), places.min(), places.max()) == (36, 0, 1)
    assert (
        np.mean([points[other].topic_id == point.topic_id for point, other in zip(points, nearest, strict=True)]) > 0.7
    )


def test_a_single_topic_can_be_studied(workspace, answer, fire):
    answer(workspace, fire, "accept")
    study = workspace.insight.study
    assert [branch.topic_id for branch in study(Hierarchy()).result] == [fire.id]
    assert study(Reduction()).result.mergers == study(Reduction(number=5)).result.mergers == []
    assert study(Quality()).result.overall.inverted_rbo is None
    assert "fire" in study(Keywords(method="c-tf-idf")).result[0].keywords[0]


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        (Reduction, {"number": 3, "min_size": 9}, "not both"),
        (Reduction, {"number": 0}, "number: .*greater than or equal to 1"),
        (Names, {"method": "zero-shot", "labels": ["Only one", " "]}, "two or more labels"),
        (Distribution, {}, "either a report or a batch"),
        (Distribution, {"report": "X"}, "No report has the id 'X'"),
        (Keywords, {"topic": "topic-7"}, "No topic has the id"),
        (Hierarchy, {}, "No pending topic has any report"),
        (Quality, {}, "No pending topic has any report"),
        (Map, {}, "A map takes 4 reports"),
    ],
)
def test_what_cannot_be_studied_is_refused(empty, kind, options, cause):
    with pytest.raises(InputError, match=cause):
        empty.insight.study(kind.of(**options))


def test_studies_and_counts_on_postgresql(on_postgresql, sample):
    workspace = on_postgresql()
    workspace.ingest(sample[:1])
    insight = workspace.insight
    insight.set_reference(sample[1:2])
    assert insight.study(Quality(reference=True)) == insight.stored(Quality(reference=True))
    insight.accept(insight.study(Reduction(number=1)).id)
    assert insight.breakdown("site").series[0].reports == workspace.topics()[0].reports
