"""Recording annotations as decisions, each exactly once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqlmodel import col, select

from curation import Answer, Workspace
from curation.errors import InputError
from curation.ids import parse_id
from curation.learning.aliases import Aliases
from curation.learning.log import Log
from curation.learning.verdicts import Outcome
from curation.maintenance.terms import bring_back
from labeling.annotations import (
    answer_sources,
    fields_of,
    is_human,
    read_answers,
    source_of,
    values_of,
    via,
)
from labeling.connection import Json, moment
from labeling.pulling import Pulled, deleted_annotations, unusable
from labeling.references import topic_ids
from labeling.screens import sheet
from labeling.screens.candidates import report_alias
from labeling.screens.fields import terms_in_wording
from models.columns import now
from models.tables import Decision, Membership, Report
from models.vocabulary import Kind, Manner, Screen, Verdict


def take_decisions(workspace: Workspace, screen: Screen, tasks: list[Json], pulled: Pulled) -> None:
    """Record what is new in these tasks' annotations, in the order that it was said."""
    answers: list[Answer] = []
    for task in tasks:
        new = list(_new_answers(workspace, screen, task, pulled))
        answers += new
        if new and screen.kind is Kind.TERM:
            _bring_back(workspace, screen, task)
    if answers and screen.kind is Kind.TOPIC:
        answers = list(_with_topic_ids(workspace, answers, pulled))
    _record(workspace, sorted(answers, key=lambda answer: answer.decided_at or now()), pulled)


def _new_answers(workspace: Workspace, screen: Screen, task: Json, pulled: Pulled) -> Iterator[Answer]:
    """Yield the task's answers that are not logged yet, and a withdrawal for each deleted annotation."""
    for annotation in filter(is_human, task["annotations"]):
        stored = _latest_decisions(workspace, answer_sources(screen, task, source_of(annotation)))
        try:
            answers = read_answers(screen, task, annotation)
        except InputError as error:
            pulled.notes.append(unusable(source_of(annotation), error))
        else:
            answers = [replace(answer, clock_offset=task["clock_offset"]) for answer in answers]
            new = [answer for answer in answers if _is_new(screen, answer, stored.get(answer.source or ""))]
            yield from _without_stale_rows(workspace, new, stored) if screen is Screen.QUICK else new
    for receipt in deleted_annotations(task):
        candidates = answer_sources(screen, task, receipt)
        for source, decision in _latest_decisions(workspace, candidates).items():
            yield Answer(
                kind=screen.kind,
                candidate=candidates[source],
                verdict=Verdict.WITHDRAW,
                reviewer=decision.reviewer,
                via=via(screen),
                source=source,
                decided_at=max(moment(task["updated_at"]), decision.decided_at),
                clock_offset=task["clock_offset"],
            )


def _is_new(screen: Screen, answer: Answer, logged: Decision | None) -> bool:
    if logged is None:
        return True
    # A restored backup can bring back what was since edited or deleted.
    if (answer.decided_at or now()) <= logged.decided_at:
        return False
    # The rows of a sheet that an edit left alone keep their author and their time.
    return screen is not Screen.QUICK or (answer.verdict, answer.manner) != (logged.verdict, logged.manner)


def _without_stale_rows(workspace: Workspace, rows: list[Answer], stored: dict[str, Decision]) -> list[Answer]:
    """Return a sheet's answers, less the untouched suggestions that their reviewer has contradicted elsewhere.

    A sheet has only undecided terms when it is made, so such a decision came while the sheet was open.
    """
    untouched = [row for row in rows if row.manner is Manner.FOLLOWED and row.source not in stored]
    by_term = {id_: row for row in untouched if (id_ := parse_id(Kind.TERM, row.candidate or "")) is not None}
    with workspace.database.read() as session:
        log = Log(session, Kind.TERM)
        outcomes = log.outcomes(by_term)
        stale = [row for id_, row in by_term.items() if _is_contradicted(row, outcomes[id_], log.aliases)]
    return [row for row in rows if row not in stale]


def _is_contradicted(answer: Answer, outcome: Outcome, aliases: Aliases) -> bool:
    """Tell whether the answer's reviewer had said otherwise before giving it."""
    reviewer, given = aliases.reviewer(answer.reviewer), (answer.decided_at or now()) - answer.clock_offset
    earlier = (one for one in outcome.opinions if one.reviewer == reviewer and one.effective_at < given)
    return any(one.verdict is not answer.verdict for one in earlier)


def _with_topic_ids(workspace: Workspace, answers: list[Answer], pulled: Pulled) -> Iterator[Answer]:
    """Yield the answers whose references all lead to topics of this workspace, with those topics' ids."""
    ids = topic_ids(workspace)
    for answer in answers:
        if unknown := [one for one in (answer.candidate, answer.merge_into) if one and one not in ids]:
            cause = f"This workspace has no topic {unknown[0]!r}. It may have been proposed since a restored backup."
            pulled.notes.append(unusable(answer.source, InputError(cause)))
        else:
            topic = ids[answer.candidate or ""]
            leave_out = answer.leave_out and _reports_called(workspace, topic, answer.leave_out)
            yield replace(answer, candidate=topic, merge_into=ids.get(answer.merge_into or ""), leave_out=leave_out)


def _reports_called(workspace: Workspace, topic: str, aliases: list[str]) -> list[str]:
    """Return the ids of the topic's reports that have these aliases on its screen."""
    query = select(Report.name).join(Membership).where(Membership.topic_id == parse_id(Kind.TOPIC, topic))
    with workspace.database.read() as session:
        return sorted(report for report in session.exec(query) if report_alias(report) in aliases)


def _bring_back(workspace: Workspace, screen: Screen, task: Json) -> None:
    """Add the terms that went with their last report, since an answer counts whether it came before or after."""
    data = task["data"]
    shown = sheet.terms_in(data) if screen is Screen.QUICK else {data["candidate"]: str(data.get("subject"))}
    # After a removal, only the reviewer's browser still had the words.
    carried = [terms_in_wording(values_of(fields_of(annotation), "wording")) for annotation in task["annotations"]]
    for terms in (shown, *carried):
        bring_back(workspace.database, terms)


def _latest_decisions(workspace: Workspace, sources: Iterable[str]) -> dict[str, Decision]:
    with workspace.database.read() as session:
        rows = session.exec(select(Decision).where(col(Decision.source).in_(list(sources))).order_by(col(Decision.id)))
        return {row.source: row for row in rows}


def _record(workspace: Workspace, answers: list[Answer], pulled: Pulled) -> None:
    if not answers:
        return
    try:
        recorded = workspace.record(answers)
    except InputError as error:
        if len(answers) == 1:
            pulled.notes.append(unusable(answers[0].source, error))
        else:
            for answer in answers:
                _record(workspace, [answer], pulled)
    else:
        pulled.decisions += recorded.new
        pulled.notes += [f"Reviewers disagree about {candidate}." for candidate in recorded.disputed]
        pulled.notes += recorded.conflicts
