from sqlmodel import col, select

from curation import ReadingOptions, Status
from curation.maintenance.forgetting import forget_reports
from models.tables import Report
from tests.files import rows_in


def ids_of(session, *names):
    return session.exec(select(Report.id).where(col(Report.name).in_(names))).all()


def forget(workspace, *names):
    with workspace.database.write() as session:
        forget_reports(session, ids_of(session, *names))


def counts(workspace):
    return {term.id: (sorted(term.variants), term.count, term.reports) for term in workspace.terms()}


def test_the_terms_are_those_of_a_workspace_that_never_had_the_reports(workspace, empty, sample, write):
    rows = rows_in(sample[0])
    empty.ingest([write("rest.jsonl", rows[9:])])
    forget(workspace, *(row["id"] for row in rows[:9]))

    left, never = counts(workspace), counts(empty)
    assert len(left) > 1000
    assert left == {id_: never.get(id_) for id_ in left}
    assert workspace.abbreviations() == empty.abbreviations()
    quoted = {context.report_id for term in workspace.terms(contexts=8) for context in term.contexts}
    assert quoted == {row["id"] for row in rows[9:]}


def test_a_term_is_found_again_when_all_its_places_go(empty, write):
    rows = [{"id": "many", "text": "The flange leaked. " * 40}, {"id": "one", "text": "We changed a flange."}]
    empty.ingest([write("two.jsonl", rows)])
    forget(empty, "many")
    assert [context.report_id for context in empty.term("flange").contexts] == ["one"]


def test_decisions_stay_and_the_rest_still_trains(workspace, answer):
    for term, verdict in [("wooden wedge", "accept"), ("lunch", "reject"), ("pump", "accept"), ("week", "reject")]:
        answer(workspace, term, verdict)
    workspace.retrain()
    decisions = workspace.decisions()
    forget(workspace, "MR-002")

    assert workspace.decisions() == decisions
    term = workspace.term("wooden wedge")
    assert (term.status, term.count, term.contexts) == (Status.ACCEPTED, 0, [])
    assert workspace.term("wedge") is None
    assert [term.term for term in workspace.terms(search="wooden")] == ["wooden wedge"]
    assert workspace.retrain()[0].accepted == 1


def test_a_revision_keeps_its_place_in_an_accepted_topic(workspace, answer, write):
    topic = workspace.topics()[0]
    answer(workspace, topic, "accept", text="Kept")
    name = topic.report_ids[0]
    file = write("again.jsonl", [{"id": name, "text": "The gasket was changed."}])
    workspace.ingest([file], options=ReadingOptions(revise=True))
    assert {report.id: (report.batch, report.topic) for report in workspace.reports()}[name] == ("again", "Kept")
