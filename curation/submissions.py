"""Remembering what each table of decisions has said, so that submitting it again reverses nothing decided since."""

import json
from collections import defaultdict
from hashlib import sha256

from sqlmodel import Session, col, select

from curation.answers import Answer
from curation.ids import parse_id
from curation.learning.aliases import Aliases
from curation.terms.decisions import possible_ids
from models.bulk import among, insert_all
from models.reviewing import SubmittedRow
from models.vocabulary import Kind

# How the origin of a table that has no workbook id begins.
BY_NAME = "file:"


def submit(session: Session, answers: list[Answer]) -> list[Answer]:
    """Note the answers that have an `origin`, and return all but those that their reviewer submitted from it before."""
    groups: dict[tuple[str, str, Kind, int], list[Answer]] = defaultdict(list)
    for answer in answers:
        if answer.origin and (candidate_id := _candidate_id(answer)) is not None:
            groups[answer.origin, answer.reviewer, answer.kind, candidate_id].append(answer)
    if not groups:
        return answers
    aliases, earlier = Aliases(session), defaultdict(list)
    query = select(SubmittedRow).where(among(session, col(SubmittedRow.candidate_id), {key[-1] for key in groups}))
    for row in session.exec(query):
        earlier[row.origin, aliases.reviewer(row.reviewer), row.kind, row.candidate_id].append(row)
    repeated, noted = set[int](), []
    for (origin, name, kind, id_), group in groups.items():
        origin_digest, about = _digest(origin), (aliases.reviewer(name), kind, id_)
        content, settles = ",".join(sorted(set(map(_content, group)))), any(answer.settles for answer in group)
        own = earlier[origin_digest, *about]
        # The first release wrote no workbook ids, and did not note which table a decision came from.
        known = own or (earlier["", *about] if origin.startswith(BY_NAME) else [])
        if any(row.content == content and row.settles >= settles for row in known):
            repeated.update(map(id, group))
            continue
        for row in own:
            session.delete(row)
        key = {"origin": origin_digest, "reviewer": name, "kind": kind, "candidate_id": id_}
        noted.append(key | {"content": content, "settles": settles})
    session.flush()
    insert_all(session, SubmittedRow, noted)
    return [answer for answer in answers if id(answer) not in repeated]


def _candidate_id(answer: Answer) -> int | None:
    if answer.candidate:
        return parse_id(answer.kind, answer.candidate)
    return next(possible_ids(answer.term or ""), None)


def _content(answer: Answer) -> str:
    text = " ".join((answer.text or "").split()) or None
    return _digest(json.dumps([answer.verdict, text, answer.keywords, answer.merge_into or None]))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
