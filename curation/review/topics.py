"""Recording answers about topics, with the changes that they make and that can be undone."""

from dataclasses import replace

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import parse_id
from curation.learning.answers import Answer
from curation.learning.log import Log, draft, last_decision_id, refusal
from curation.messages import counted
from curation.reports.batches import report_ids, stored_ids
from curation.results import Recorded
from curation.topics import decisions
from curation.topics.lookup import accepted_names
from curation.topics.steering.changes import Author, Step, label, undo
from curation.topics.steering.filing import pin
from models.steering import Action, ExpertFiling, TopicChange
from models.tables import Topic
from models.vocabulary import Kind, Status, Verdict

_ENDINGS = {Verdict.REJECT: "Rejected", Verdict.REOPEN: "Reopened", Verdict.MERGE: "Merged"}


def record_topics(session: Session, answers: list[Answer]) -> Recorded:
    """Log the answers, take the reports that they leave out from their topics, and make each ending undoable."""
    if not answers:
        return Recorded(0, 0, [])
    accepted = accepted_names(session)
    before = last_decision_id(session, Kind.TOPIC)
    recorded = decisions.record_topics(session, answers)
    asked = [(answer, parse_id(Kind.TOPIC, answer.candidate or "") or 0) for answer in answers]
    history = Log(session, Kind.TOPIC).history(id_ for _, id_ in asked)
    logged = {decision.candidate_id: decision for decision in history if decision.id > before}
    for id_, decision in logged.items():
        topic = session.get_one(Topic, id_)
        if id_ in accepted and decision.verdict in _ENDINGS and topic.status not in {Status.ACCEPTED, Status.DISPUTED}:
            step = Step(session, Author(decision.reviewer, decision.via), Action.DECIDE, decision.source)
            step.touch(topic)
            step.finish(f"{_ENDINGS[decision.verdict]} “{accepted[id_]}”.")
    more = sum(_leave_out(session, answer, id_, is_new=id_ in logged) and id_ not in logged for answer, id_ in asked)
    return replace(recorded, new=recorded.new + more, unchanged=recorded.unchanged - more)


def _leave_out(session: Session, answer: Answer, topic_id: int, *, is_new: bool) -> bool:
    """Take the unticked reports out of the topic, in place of those that this source named before.

    Return whether that changed anything. A withdrawal puts them back.
    """
    if answer.verdict is Verdict.WITHDRAW:
        names = []
    elif answer.verdict in {Verdict.ACCEPT, Verdict.MERGE} and answer.leave_out is not None:
        names = answer.leave_out
    else:
        return False
    try:
        # An answer from elsewhere counts even if one of its reports has been removed since.
        wanted = set((stored_ids if answer.source else report_ids)(session, names).values())
    except InputError as error:
        raise refusal(answer, str(error)) from error
    source, author = draft(answer, topic_id, None, {}).source, Author(answer.reviewer, answer.via)
    query = select(TopicChange).where(TopicChange.source == source, TopicChange.action == Action.FILE)
    last = session.exec(query.order_by(col(TopicChange.id).desc())).first()
    # What someone has undone stays so when the same answer is only read again.
    said: set[int] = set()
    if last and (last.undone_by is None or not is_new):
        said.update(session.exec(select(ExpertFiling.report_id).where(ExpertFiling.change_id == last.id)))
    if wanted == said:
        return False
    standing = last.id if last and last.undone_by is None else None
    if standing:
        undo(session, author, standing)
    if wanted:
        topic, step = session.get_one(Topic, topic_id), Step(session, author, Action.FILE, source)
        pin(step, topic, wanted, belongs=False)
        step.finish(f"Left {counted(len(wanted), 'report')} out of “{label(session, topic)}”.")
    return bool(standing or wanted)
