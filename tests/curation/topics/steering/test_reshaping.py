import pytest

from curation import InputError, Status


def state(workspace):
    return sorted((t.id, t.name, t.status, t.keywords, sorted(t.report_ids)) for t in workspace.topics())


@pytest.fixture
def mixed(workspace, about):
    """One accepted topic of two subjects, and their candidates."""
    fire, diesel = about(workspace, "fire"), about(workspace, "diesel")
    workspace.steering.merge([fire.id, diesel.id], "Mixed")
    return fire, diesel


def test_every_change_is_undone_exactly(workspace, answer, about):
    steering, (fire, diesel, valve) = workspace.steering, (about(workspace, w) for w in ("fire", "diesel", "valve"))
    answer(workspace, fire, "accept", "another", text="Fire", keywords=["fire door"])
    steps = [
        lambda: steering.create("Own", examples=valve.report_ids[:2]),
        lambda: steering.edit("Fire", name="Flames"),
        lambda: steering.merge([diesel.id, "Flames", "Own"]),
        lambda: steering.file(valve.report_ids[2:3], under=[diesel.id]),
        lambda: steering.edit("Flames", seeds=["smoke"]),
        lambda: steering.split("Flames", by=["fire", "diesel"]),
        lambda: steering.retire("diesel"),
    ]
    states = []
    for step in steps:
        states.append(state(workspace))
        step()
        assert state(workspace) != states[-1]
    while states:
        steering.undo()
        assert state(workspace) == states.pop()


@pytest.mark.parametrize("how", [{"parts": 2}, {"by": ["fire door", "generator"]}])
def test_a_split_parts_the_subjects_and_keeps_the_lineage(workspace, mixed, how):
    fire, diesel = mixed
    workspace.steering.edit("Mixed", "Muddle")
    workspace.steering.file(fire.report_ids[:1], under=["Muddle"])
    *ids, whole = workspace.steering.split("Muddle", **how).topics
    parts = sorted(workspace.topics(ids=ids), key=lambda part: "fire" not in part.name)
    assert [set(part.report_ids) for part in parts] == [set(fire.report_ids), set(diesel.report_ids)]
    assert workspace.browse.report(fire.report_ids[0]).topics[0].origin == "expert"
    lineage = workspace.steering.lineage(whole)
    assert ([part.id for part in lineage.split_into], [one.id for one in lineage.absorbed]) == (ids, [diesel.id])
    assert lineage.former_names == ["Mixed"]
    assert [change.action for change in lineage.changes] == ["split", "file", "edit", "merge"]
    assert workspace.steering.lineage(ids[0]).split_from.status is Status.RETIRED


def test_a_retired_topic_keeps_its_reports_and_takes_no_more(workspace, sample, mixed):
    workspace.ingest(sample[1:2])
    (before,) = workspace.topics(status=Status.ACCEPTED)
    workspace.steering.retire("Mixed")
    workspace.ingest(sample[2:])
    (retired,) = workspace.topics(status=Status.RETIRED)
    assert (retired.name, retired.report_ids) == ("Mixed", before.report_ids)
    assert all(report.topic is None for report in workspace.reports())


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda s: s.create(" mixed "), "is called 'Mixed' already"),
        (lambda s: s.create(" "), "name is empty"),
        (lambda s: s.create("New", examples=["MR-999"]), "No report has the id 'MR-999'"),
        (lambda s: s.edit("Other", "MIXED"), "Rename it, or merge the two"),
        (lambda s: s.edit("Other", "Other"), "change nothing"),
        (lambda s: s.merge(["Mixed", "mixed"]), "two or more different topics"),
        (lambda s: s.merge(["Mixed", "Nothing"]), "No topic has the id or name 'Nothing'"),
        (lambda s: s.split("Other"), "has 0 reports, too few for 2 parts"),
        (lambda s: s.split("Mixed", by=["fire", "okapi"]), "mentions 'okapi'"),
        (lambda s: s.file(["MR-001"], ["Other"], ["Other"]), "both filed under 'Other' and taken out"),
        (lambda s: s.undo(2), "Change 3 builds on change 2"),
        (lambda s: s.undo(99), "There is no change 99"),
        (lambda s: s.by("newcomer").undo(), "newcomer has made no change"),
    ],
)
def test_a_refused_step_names_its_cause_and_changes_nothing(workspace, mixed, step, message):
    workspace.steering.create("Draft")
    workspace.steering.edit("Draft", "Other")
    before = state(workspace), workspace.steering.changes()
    with pytest.raises(InputError, match=message):
        step(workspace.steering)
    assert (state(workspace), workspace.steering.changes()) == before


def test_an_undoing_does_not_give_two_topics_one_name(workspace, mixed):
    change = workspace.steering.edit("Mixed", "Muddle")
    workspace.steering.create("Mixed")
    with pytest.raises(InputError, match="is called 'Mixed' already"):
        workspace.steering.undo(change.id)


def test_steering_works_on_postgresql(on_postgresql, sample, about):
    workspace = on_postgresql()
    workspace.ingest(sample[:1])
    workspace.steering.create("Power", ["diesel"], about(workspace, "fire").report_ids)
    workspace.steering.refile()
    assert workspace.steering.seeds("Power")[0].reports >= 3
    workspace.steering.split("Power")
    workspace.steering.undo()
    assert [topic.name for topic in workspace.steering.accepted()] == ["Power"]


def test_a_seeded_topics_parts_keep_its_seeds_and_its_reports(workspace):
    steering = workspace.steering
    steering.create("Mixed", ["fire door", "diesel generator", "found"], excluding=["okapi"])
    steering.refile()
    members = workspace.topic("Mixed").report_ids
    *ids, _ = steering.split("Mixed", by=["door", "generator"]).topics
    steering.refile()
    doors, generators = map(workspace.topic, ids)
    assert ("fire door" in doors.keywords, "fire door" in generators.keywords) == (True, False)
    assert {*doors.keywords, *generators.keywords} == {
        "Mixed",
        "fire door",
        "diesel generator",
        "found",
        "door",
        "generator",
    }
    assert doors.excluding == generators.excluding == ["okapi"]
    assert {*doors.report_ids, *generators.report_ids} >= set(members)
