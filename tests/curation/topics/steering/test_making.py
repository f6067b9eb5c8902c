import pytest

from curation import InputError, Status
from curation.topics import refiling
from tests.files import texts_in


def mentioning(file, *words):
    return {id_ for id_, text in texts_in(file).items() if any(word in text for word in words)}


def under(workspace, name):
    return {report.id for report in workspace.reports() if report.topic == name and not report.guess}


def test_each_seed_shows_what_it_captured(workspace, sample):
    steering = workspace.steering
    steering.create("Backup power", ["diesel generator", "okapi"])
    assert {seed.description for seed in steering.seeds("backup power")} == {"not looked for yet"}
    workspace.retrain()
    seeds = {seed.seed: seed for seed in steering.seeds("backup power")}
    assert seeds["okapi"].description == "captured nothing"
    assert set(seeds["diesel generator"].report_ids) >= mentioning(sample[0], "diesel generator")
    wanted = mentioning(sample[0], "generator", "edg ")
    assert len(under(workspace, "Backup power") ^ wanted) <= 1


def test_a_seed_captures_reports_that_another_topic_has_too(workspace, sample, answer, about):
    answer(workspace, diesel := about(workspace, "diesel"), "accept", text="Generators")
    workspace.steering.create("Backup power", ["diesel generator"])
    workspace.retrain()
    wanted = mentioning(sample[0], "diesel generator")
    assert wanted & set(diesel.report_ids)
    assert set(workspace.steering.seeds("Backup power")[1].report_ids) >= wanted


def test_a_seed_captures_reports_that_were_labelled_already(workspace, sample):
    (everything,) = workspace.steering.create("All", examples=[report.id for report in workspace.reports()]).topics
    (power,) = workspace.steering.create("Backup power", ["diesel generator"]).topics
    workspace.retrain()
    topics, wanted = {topic.id: topic for topic in workspace.topics()}, mentioning(sample[0], "diesel generator")
    assert set(topics[power].report_ids) >= wanted
    assert under(workspace, "All") >= wanted
    assert topics[everything].keywords != sorted(topics[everything].keywords)


def test_a_name_alone_captures_by_meaning_even_before_there_are_reports(empty, sample):
    empty.steering.create("Smoke and flame barriers")
    empty.retrain()
    empty.ingest(sample[:1])
    (seed,) = empty.steering.seeds("Smoke and flame barriers")
    assert set() < set(seed.report_ids) <= mentioning(sample[0], "fire")
    assert len(under(empty, "Smoke and flame barriers") & mentioning(sample[0], "fire")) >= 4


def test_examples_give_keywords_and_draw_in_their_like(workspace, sample, about):
    valves = about(workspace, "valve").report_ids
    (id_,) = workspace.steering.create("V-7", examples=valves[:3]).topics
    workspace.retrain()
    (topic,) = workspace.topics(ids=[id_])
    assert {"valve", "actuator"} & set(" ".join(topic.keywords[:4]).split())
    assert set(valves[:3]) < set(topic.report_ids) <= mentioning(sample[0], "valve", "actuator")


def test_what_an_expert_filed_or_took_out_stays_so(workspace, sample, answer, about):
    diesel, fire = about(workspace, "diesel"), about(workspace, "fire")
    answer(workspace, diesel, "accept", text="Generators")
    answer(workspace, fire, "accept", text="Fire")
    workspace.retrain()
    moved, dropped, *_ = diesel.report_ids
    change = workspace.steering.file([moved], under=["Fire"], out_of=[diesel.id])
    workspace.steering.file([dropped], out_of=["Generators"])
    assert workspace.models.untrained_decisions() == 2
    workspace.ingest(sample[1:2])
    assert workspace.models.untrained_decisions() == 0
    assert [(t.name, t.confidence, t.origin) for t in workspace.browse.report(moved).topics] == [("Fire", 1, "expert")]
    assert {moved, dropped}.isdisjoint(workspace.topics(ids=[diesel.id])[0].report_ids)

    workspace.steering.undo(change.id)
    workspace.retrain()
    assert moved in under(workspace, "Generators")


def test_a_new_topic_is_filed_over_all_reports_however_old(workspace, sample, monkeypatch):
    monkeypatch.setattr(refiling, "_REPORTS_AT_ONCE", 30)
    workspace.ingest(sample[1:2])
    workspace.steering.create("G", examples=sorted(mentioning(sample[1], "generator")))
    workspace.retrain()
    old = mentioning(sample[0], "generator", "edg ")
    assert (workspace.steering.unconsidered(), len(under(workspace, "G") & old) >= 5) == (0, True)
    assert workspace.steering.refile() == 72


def test_categories_and_labelled_reports_are_imported_once(workspace, write):
    steering = workspace.steering
    categories = write("list.csv", "id,Category,Keywords\n1,Fire,fire door; sprinkler\n2,Pumps,\n")
    labels = write("labels.jsonl", [{"id": "MR-001", "text": "…", "label": ["fire", "Audit"]}])
    for file in (categories, labels):
        assert steering.import_table(file)
        assert steering.import_table(file) is None
    topics = {topic.name: (topic.keywords, topic.report_ids) for topic in workspace.topics(status=Status.ACCEPTED)}
    assert topics == {
        "Fire": (["Fire", "fire door", "sprinkler"], ["MR-001"]),
        "Pumps": (["Pumps"], []),
        "Audit": ([], ["MR-001"]),
    }
    steering.undo()
    assert [(topic.name, topic.reports) for topic in workspace.topics(status=Status.ACCEPTED)] == [
        ("Fire", 0),
        ("Pumps", 0),
    ]


def test_labels_that_reports_came_with_become_topics(empty, write):
    rows = [{"id": str(n), "text": f"Report {n}.", "Area": area} for n, area in enumerate(["A", "a; B", ""])]
    empty.ingest([write("labelled.csv", rows)])
    with pytest.raises(InputError, match=r"column 'zone'\. The columns are: 'area'"):
        empty.steering.import_column("zone")
    empty.steering.import_column("Area")
    assert {topic.name: topic.report_ids for topic in empty.topics()} == {"A": ["0", "1"], "B": ["1"]}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("topic,report\nA,MR-001\nB,MR-999\n", "row 3: no report has the id 'MR-999'"),
        ("topic,report\nA,\n", "row 2: 'report' is empty"),
        ("topic,report\ntopic-99,MR-001\n", "No topic has the id or name 'topic-99'"),
        ("area\nA\n", "there is no column 'topic'"),
        ("topic,seeds\n,pump\n", "no row has a value under 'topic'"),
        (f"topic\nA\n{'B' * 1001}\n", "longer than 1,000 characters"),
    ],
)
def test_a_bad_table_stores_nothing(workspace, write, table, message):
    with pytest.raises(InputError, match=message):
        workspace.steering.import_table(write("bad.csv", table))
    assert workspace.steering.changes() == workspace.steering.accepted() == []
