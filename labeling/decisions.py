"""Recording annotations as decisions, each exactly once."""

from collections.abc import Iterable, Iterator

from sqlmodel import col, select

from curation import Answer, Workspace
from curation.errors import InputError
from curation.keeping.terms import bring_back
from labeling.annotations import (
    answer_sources,
    is_human,
    read_answers,
    source_of,
    via,
)
from labeling.connection import Json, moment
from labeling.pulling import Pulled, deleted_annotations, unusable
from labeling.screens import sheet
from models.columns import now
from models.tables import Decision
from models.vocabulary import Kind, Screen, Verdict


def take_decisions(workspace: Workspace, screen: Screen, tasks: list[Json], pulled: Pulled) -> None:
    answers: list[Answer] = []
    for task in tasks:
        answers += (news := list(_news(workspace, screen, task, pulled)))
        if news and screen.kind is Kind.TERM:
            _bring_back(workspace, screen, task, news)
    _record(workspace, sorted(answers, key=lambda answer: answer.decided_at or now()), pulled)


def _news(workspace: Workspace, screen: Screen, task: Json, pulled: Pulled) -> Iterator[Answer]:
    for annotation in filter(is_human, task["annotations"]):
        stored = _latest_decisions(workspace, answer_sources(screen, task, source_of(annotation)))
        # A restored backup can bring back what was since edited or deleted.
        known = {source for source, row in stored.items() if moment(annotation["updated_at"]) <= row.decided_at}
        try:
            yield from (answer for answer in read_answers(screen, task, annotation) if answer.source not in known)
        except InputError as error:
            pulled.notes.append(unusable(source_of(annotation), error))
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
            )


def _bring_back(workspace: Workspace, screen: Screen, task: Json, answers: list[Answer]) -> None:
    """A term goes with its last report, but an answer that was given before then must still count."""
    data, judged = task["data"], {answer.candidate for answer in answers if answer.verdict is not Verdict.SKIP}
    shown = sheet.terms_in(data) if screen is Screen.QUICK else {data["candidate"]: str(data.get("subject"))}
    bring_back(workspace.database, {id_: text for id_, text in shown.items() if id_ in judged})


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
