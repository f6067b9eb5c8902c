from playwright.sync_api import expect
from sqlmodel import update

from models.tables import Report
from models.vocabulary import Screen

FILING = Screen.FILING


def test_the_audits_reports_are_reviewed_edited_and_taken_back(new_desk):
    desk, workspace = new_desk.configure(filing_queue=3), new_desk.workspace
    (power,), (fire,) = (workspace.steering.create(name).topics for name in ("Diesel generator", "Fire"))
    workspace.retrain()
    desk.sync()
    least = [filing.id for filing in workspace.steering.uncertain(limit=5)]
    assert desk.queue(FILING) == least[:3]

    def experts(report):
        desk.sync()
        return {topic.topic_id for topic in workspace.browse.report(report).topics if topic.origin == "expert"}

    first, second, third = desk.waiting(FILING)
    annotation = desk.answer(first, "", topics=[desk.reference(power), desk.reference(fire)])
    desk.answer(second, "")
    assert experts(least[0]) == {power, fire}
    assert not {power, fire} & {topic.topic_id for topic in workspace.browse.report(least[1]).topics}
    assert desk.queue(FILING) == least[2:]
    assert [topic.checks for topic in workspace.steering.quality()] == [2, 2]
    desk.edit(annotation, "", topics=[desk.reference(fire)])
    assert experts(least[0]) == {fire}
    changes = workspace.steering.changes()
    assert (experts(least[0]), workspace.steering.changes()) == ({fire}, changes)
    desk.sdk.annotations.delete(annotation["id"])
    assert experts(least[0]) == set()
    desk.answer(third, "", topics=[desk.reference(power), desk.reference(fire)])
    workspace.steering.file([least[2]], out_of=[fire])
    assert experts(least[2]) == {power}

    workspace.keeping.remove_reports([least[1]])
    desk.sync()
    assert desk.sdk.tasks.get(second["id"]).data["evidence"] == "<p></p>"
    assert desk.notes == []

    fourth = desk.waiting(FILING)[0]
    with workspace.database.write() as session:
        session.exec(update(Report).where(Report.name == desk.id_of(fourth)).values(fingerprint="of a namesake"))
    desk.answer(fourth, "", topics=[desk.reference(fire)])
    assert (experts(desk.id_of(fourth)), "is gone" in desk.notes[0]) == (set(), True)


def test_an_answer_speaks_only_of_the_topics_that_its_reviewer_was_shown(new_desk):
    desk, workspace = new_desk.configure(filing_queue=2), new_desk.workspace
    (power,), (fire,) = (workspace.steering.create(name).topics for name in ("Diesel generator", "Fire"))
    workspace.retrain()
    desk.sync()
    opened, released = desk.waiting(FILING)
    # The first release sent no `shown`, so only the suggested topics can be unticked.
    released["predictions"][0]["result"].pop()
    desk.sdk.tasks.update(released["id"], data=released["data"] | {"suggested": [desk.reference(power)]})
    workspace.steering.create("Pump")
    desk.answer(opened, "", topics=[desk.reference(fire)])
    desk.answer(released, "")
    retired = workspace.steering.retire(fire)
    desk.sync()
    assert [change.topics for change in workspace.steering.changes(limit=2)] == [[power], [fire, power]]
    workspace.steering.undo(retired.id)
    assert [topic.origin for topic in workspace.browse.report(desk.id_of(opened)).topics if topic.topic_id == fire] == [
        "expert"
    ]


def test_a_reviewer_sees_every_topic_and_answers_by_keyboard(new_desk, reviewer, server, write):
    desk, workspace = new_desk.configure(filing_queue=3), new_desk.workspace
    last = "Zoo <i>US$5</i> $subject"
    names = ["Diesel generator", "Fire", *(f"Zebra {number}" for number in range(21)), last]
    workspace.steering.import_table(write("list.csv", "\n".join(["topic", *names])))
    workspace.retrain()
    with workspace.database.write() as session:
        session.exec(update(Report).values(name="WO#" + Report.name))
    desk.sync()
    none, more, _ = workspace.steering.uncertain(limit=3)
    reviewer.log_in(server.url, server.credentials.email, server.credentials.password)
    reviewer.open(f"{server.url}/projects/{desk.projects[FILING]}/data")
    expect(reviewer.page.get_by_text(last)).to_be_in_viewport()
    for suggested in none.topics:
        reviewer.choose(suggested.name, checked=False)
    reviewer.finish(screenshot="filing")
    reviewer.choose(last)
    reviewer.finish()
    desk.sync()
    assert {topic.checks for topic in workspace.steering.quality()} == {2}
    for report, ticked in ((none, set()), (more, {last, *(topic.name for topic in more.topics)})):
        assert {topic.name for topic in workspace.browse.report(report.id).topics if topic.origin == "expert"} == ticked
