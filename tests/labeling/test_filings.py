from models.vocabulary import Screen

FILING = Screen.FILING


def test_the_least_certain_filings_are_reviewed_edited_and_taken_back(new_desk):
    desk, workspace = new_desk.configure(filing_queue=3), new_desk.workspace
    (power,), (fire,) = (workspace.steering.create(name).topics for name in ("Diesel generator", "Fire"))
    workspace.retrain()
    desk.sync()
    least = [filing.id for filing in workspace.steering.uncertain(limit=5)]
    assert desk.queue(FILING) == least[:3]

    def experts(report):
        desk.sync()
        return {topic.topic_id for topic in workspace.browse.report(report).topics if topic.origin == "expert"}

    first, second, _ = desk.waiting(FILING)
    annotation = desk.answer(first, "", topics=[power, fire])
    desk.answer(second, "")
    assert experts(least[0]) == {power, fire}
    assert not {power, fire} & {topic.topic_id for topic in workspace.browse.report(least[1]).topics}
    assert desk.queue(FILING) == least[2:]
    desk.edit(annotation, "", topics=[fire])
    assert experts(least[0]) == {fire}
    changes = workspace.steering.changes()
    assert (experts(least[0]), workspace.steering.changes()) == ({fire}, changes)
    desk.sdk.annotations.delete(annotation["id"])
    assert experts(least[0]) == set()

    workspace.keeping.remove_reports([least[1]])
    desk.sync()
    assert desk.sdk.tasks.get(second["id"]).data["evidence"] == "<p></p>"
    assert desk.notes == []
