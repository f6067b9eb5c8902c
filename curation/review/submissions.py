"""Remembering what each table of decisions has said, so that submitting it again reverses nothing decided since."""

import json
from collections import defaultdict
from hashlib import sha256

from sqlmodel import Session, col, select

from curation.ids import parse_id, public_id
from curation.learning.aliases import Aliases
from curation.learning.answers import Answer, TableFile
from curation.learning.log import Log
from curation.learning.verdicts import Outcome
from curation.results import PassedOver
from curation.terms.lookup import written_id
from curation.text.languages import ENGLISH
from curation.topics.decisions import tidy_seeds
from models.bulk import among, insert_all
from models.reviewing import SubmittedFile, SubmittedRow
from models.tables import Decision
from models.vocabulary import Kind, Status, Verdict

# How the origin of a table that has no workbook id begins.
BY_NAME = "file:"


def submit(session: Session, answers: list[Answer]) -> tuple[list[Answer], list[Answer]]:
    """Record the answers that came in a table, and return all answers in two lists: the new and the repeated.

    An answer is repeated if its reviewer submitted it before with the same `origin`.
    """
    groups: dict[tuple[str, str, Kind, int], list[Answer]] = defaultdict(list)
    for answer in answers:
        if answer.origin and (candidate_id := _candidate_id(session, answer)) is not None:
            groups[answer.origin, answer.reviewer, answer.kind, candidate_id].append(answer)
    if not groups:
        return answers, []
    aliases, earlier = Aliases(session), defaultdict(list)
    query = select(SubmittedRow).where(among(session, col(SubmittedRow.candidate_id), {key[-1] for key in groups}))
    for row in session.exec(query):
        earlier[row.origin, aliases.reviewer(row.reviewer), row.kind, row.candidate_id].append(row)
    files = {(one.file, one.reviewer, one.settles) for one in answers if one.file}
    copies = {(file, name) for file, name, settles in files if not _note_file(session, aliases, file, name, settles)}
    repeated, noted = set[int](), []
    for (origin, name, kind, id_), group in groups.items():
        origin_digest, about = _digest(origin), (aliases.reviewer(name), kind, id_)
        content, settles = ",".join(sorted(set(map(_content, group)))), any(answer.settles for answer in group)
        own = earlier[origin_digest, *about]
        # The first release wrote no workbook ids, and did not note which table a decision came from.
        known = own or (earlier["", *about] if origin.startswith(BY_NAME) else [])
        # A name that its reviewer has used before is a table of its own, which a script may rewrite with anything.
        is_copy = (group[0].file, name) in copies and not (own and origin.startswith(BY_NAME))
        if is_copy or any(row.content == content and row.settles >= settles for row in known):
            repeated.update(map(id, group))
            continue
        for row in own:
            session.delete(row)
        key = {"origin": origin_digest, "reviewer": name, "kind": kind, "candidate_id": id_}
        noted.append(key | {"content": content, "settles": settles})
    session.flush()
    insert_all(session, SubmittedRow, noted)
    return [one for one in answers if id(one) not in repeated], [one for one in answers if id(one) in repeated]


def was_submitted(session: Session, answer: Answer, candidate_id: int) -> bool:
    """Tell whether the table that the answer came in has had a row about this term."""
    query = select(SubmittedRow).where(SubmittedRow.candidate_id == candidate_id, SubmittedRow.kind == Kind.TERM)
    origins = ["", _digest(answer.origin)] if answer.origin else []
    return session.exec(query.where(col(SubmittedRow.origin).in_(origins))).first() is not None


def _note_file(session: Session, aliases: Aliases, file: TableFile, name: str, settles: bool) -> bool:
    """Note who submitted the file under which name. Return false instead if it is a copy of one submitted before.

    Two people's workbooks never have the same bytes. Their plain tables may, so those are compared by reviewer.
    """
    reviewer, file_name = aliases.reviewer(name), _digest(file.name)
    originals = {
        (aliases.reviewer(one.reviewer), one.name)
        for one in session.exec(select(SubmittedFile).where(SubmittedFile.digest == file.digest))
        if one.settles >= settles and (file.is_workbook or aliases.reviewer(one.reviewer) == reviewer)
    }
    if not originals:
        session.merge(SubmittedFile(digest=file.digest, name=file_name, reviewer=name, settles=settles))
    return not originals or (reviewer, file_name) in originals


def passed_over(session: Session, repeated: list[Answer]) -> list[PassedOver]:
    """Return the repeated rows that disagree with how their term or topic now stands."""
    found = []
    for kind in {answer.kind: None for answer in repeated}:
        log = Log(session, kind)
        rows = [(one, id_) for one in repeated if one.kind == kind and (id_ := _candidate_id(session, one))]
        outcomes = log.outcomes(id_ for _, id_ in rows)
        rows = [(one, id_) for one, id_ in rows if not _holds(one, log.aliases.reviewer(one.reviewer), outcomes[id_])]
        labels = {decision.candidate_id: decision.shown["label"] for decision in log.history({id_ for _, id_ in rows})}
        for answer, id_ in rows:
            now, candidate = outcomes[id_], public_id(kind, id_)
            text = now.decision.text if now.decision else None
            found.append(
                PassedOver(answer.place, candidate, labels.get(id_, candidate), answer.verdict, now.status, text)
            )
    return found


def _holds(answer: Answer, reviewer: str, now: Outcome) -> bool:
    """Return whether the candidate's current outcome agrees with the answer."""
    if answer.verdict is Verdict.REOPEN or (answer.verdict is Verdict.WITHDRAW and answer.settles):
        return not now.opinions
    if answer.verdict is Verdict.WITHDRAW:
        return all(opinion.reviewer != reviewer for opinion in now.opinions)
    if answer.verdict is Verdict.REJECT:
        return now.status is Status.REJECTED
    return now.decision is not None and any(_says_as_much(opinion, answer) for opinion in now.opinions)


def _says_as_much(opinion: Decision, answer: Answer) -> bool:
    """Return whether a logged decision says all that the answer does."""
    if answer.verdict is Verdict.MERGE:
        target = parse_id(Kind.TOPIC, answer.merge_into or "")
        return opinion.verdict is Verdict.MERGE and target in {None, opinion.merge_into}
    if answer.keywords is not None and tidy_seeds(answer.keywords) != opinion.keywords:
        return False
    # By its text, an acceptance may have become a merge, and a correction an acceptance.
    if text := _text(answer):
        return opinion.text == text and opinion.verdict is not Verdict.RETIRE
    return opinion.verdict is answer.verdict


def _candidate_id(session: Session, answer: Answer) -> int | None:
    if answer.candidate:
        return parse_id(answer.kind, answer.candidate)
    return written_id(session, answer.term or "", answer.language or ENGLISH)


def _text(answer: Answer) -> str | None:
    return " ".join((answer.text or "").split()) or None


def _content(answer: Answer) -> str:
    """Return a digest of what an answer says."""
    said = [answer.verdict, _text(answer), answer.keywords, answer.merge_into or None]
    said += [answer.excluding, answer.leave_out] if answer.excluding or answer.leave_out else []
    return _digest(json.dumps(said if answer.together_with is None else [*said, sorted(answer.together_with)]))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
