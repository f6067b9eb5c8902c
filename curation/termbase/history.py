"""The termbase's history: listing changes, describing them in words, and undoing them."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from curation.errors import InputError, TermtideError
from curation.learning.aliases import Aliases
from curation.results import Page
from curation.termbase import store
from curation.termbase.entries import Entry, EntryTerm, Quote, one_line, unpack
from curation.termbase.results import PastChange
from curation.termbase.verdicts import follow_verdicts
from curation.text.languages import ENGLISH
from models.bulk import select_in
from models.tables import Decision, Term
from models.termbase import Action, Change, Concept, Designation, Revision
from models.vocabulary import Status


def page_of_changes(session: Session, offset: int, limit: int | None) -> Page[PastChange]:
    """Return a page of the changes to the termbase, newest first."""
    changes = session.exec(select(Change).order_by(col(Change.id).desc()).offset(offset).limit(limit))
    total = session.exec(select(func.count()).select_from(Change)).one()
    aliases = Aliases(session)
    return Page([_described(change, [], aliases) for change in changes], offset, total)


def changes_to(session: Session, name: str) -> list[PastChange]:
    """Return the changes to one concept, newest first, each with the differences that it made."""
    query = select(Change, Revision).select_from(Change).join(Revision)
    query = query.join(Concept, col(Concept.id) == Revision.concept_id).where(Concept.name == name)
    changes, before, aliases = [], None, Aliases(session)
    label = cache(partial(_label, session))
    for change, revision in session.exec(query.order_by(col(Change.id))):
        after = unpack(revision.entry) if revision.entry else None
        told = (
            [f"Merged into {label(revision.merged_into)}"]
            if revision.merged_into
            else differences(before, after, label)
        )
        changes.append(_described(change, told, aliases))
        before = after
    return changes[::-1]


def _label(session: Session, name: str) -> str:
    """Return a concept's best term, or the last that it had if it is gone."""
    packed = select(Revision.entry).join(Concept).where(Concept.name == name, col(Revision.entry).is_not(None))
    last = session.exec(packed.order_by(col(Revision.change_id).desc()).limit(1)).first()
    return unpack(last).label if last else name


def undo(session: Session, change_id: int | None, author: str) -> PastChange:
    """Undo a change, by default the author's latest, and return the new change that records this."""
    change = _chosen(session, change_id, author)
    drafts = dict(_as_before(session, change))
    its_terms = select(Designation.term_id).join(Revision, col(Revision.concept_id) == Designation.concept_id)
    its_terms = its_terms.where(Revision.change_id == change.id)
    if change.action not in {Action.IMPORT, Action.ADD}:
        its_terms = (
            its_terms.join(Concept, col(Concept.id) == Revision.concept_id)
            .join(Change, col(Change.id) == Concept.change_id)
            .where(Change.action == Action.REVIEW)
        )
    brought = session.exec(its_terms).all()
    undoing = store.commit(session, Action.UNDO, author, f"Undid change {change.id}: {change.summary}"[:500], drafts)
    undoing.undoes, later, stands = change.id, undoing, True
    while later.undoes:
        earlier = session.get_one(Change, later.undoes)
        earlier.undone_by, later, stands = later.id if stands else None, earlier, not stands
    # A term that was accepted meanwhile got no concept of its own, since it had or joined this one.
    accepted = select(Term.id, Decision.reviewer, Term.status).join(Decision, col(Decision.id) == Term.decision_id)
    rows = select_in(session, accepted, col(Term.id), brought)
    reviewers = {id_: reviewer for id_, reviewer, status in rows if status is Status.ACCEPTED}
    follow_verdicts(session, sorted(reviewers), [], reviewers)
    return _described(undoing, [], Aliases(session))


def _chosen(session: Session, change_id: int | None, author: str) -> Change:
    """Return the change to undo, or raise an error that says why it cannot be undone."""
    if change_id is None:
        names = Aliases(session).names_like(one_line(author), col(Change.author))
        own = select(Change).where(col(Change.author).in_(names), col(Change.undone_by).is_(None))
        own = own.where(col(Change.action).not_in([Action.REVIEW, Action.UNDO])).order_by(col(Change.id).desc())
        if (latest := session.exec(own.limit(1)).first()) is None:
            raise InputError(f"{author} has no change to undo. Give a change's number to undo someone else's.")
        return latest
    if not 0 < change_id < 2**31 or (change := session.get(Change, change_id)) is None:
        raise InputError(f"There is no change {change_id}.")
    if change.action is Action.REVIEW:
        raise InputError(f"Change {change_id} came of verdicts. Withdraw those, or remove the concept.")
    if change.undone_by:
        raise TermtideError(f"Change {change_id} was undone already, by change {change.undone_by}.")
    return change


def _as_before(session: Session, change: Change) -> Iterator[tuple[str, store.Draft]]:
    """Yield each concept that the change touched, with a draft of its earlier state.

    Raises if someone has changed a concept since, because that work would be lost. Verdicts are followed anew.
    """
    made, old, any_ = aliased(Revision), aliased(Revision), aliased(Revision)
    earlier = select(func.max(any_.change_id)).where(any_.concept_id == Concept.id, any_.change_id < change.id)
    is_same = col(Revision.entry).is_not_distinct_from(made.entry)
    is_same &= col(Revision.merged_into).is_not_distinct_from(made.merged_into)
    query: Any = store.present(Concept.name, is_same, old.entry, old.merged_into, old.automatic)
    query = query.join(made, (made.concept_id == Concept.id) & (made.change_id == change.id))
    query = query.outerjoin(
        old, (old.concept_id == Concept.id) & (old.change_id == earlier.correlate(Concept).scalar_subquery())
    )
    for name, same, entry, merged_into, automatic in session.execute(query.order_by(Concept.id)).all():
        if not same and (latest := _edited_since(session, name, change.id)):
            raise TermtideError(f"Change {latest} has changed the concept {name} since. Undo that one first.")
        draft = store.drafted(unpack(entry)) if entry else store.Draft(merged_into=merged_into)
        yield name, draft._replace(automatic=bool(automatic))


def _edited_since(session: Session, name: str, change_id: int) -> int | None:
    """Return the latest change to a concept after this one, other than by verdicts, that has not been undone."""
    later = (
        select(func.max(Change.id))
        .select_from(Change)
        .join(Revision)
        .join(Concept, col(Concept.id) == Revision.concept_id)
    )
    later = later.where(Concept.name == name, Change.id > change_id, Change.action != Action.REVIEW)
    # An undo of a later change only cancels that one.
    cancels = func.coalesce(Change.undoes, 0) > change_id
    return session.exec(later.where(col(Change.undone_by).is_(None), ~cancels)).one()


def _described(change: Change, told: list[str], aliases: Aliases) -> PastChange:
    fields = change.model_dump(include={"id", "action", "made_at", "summary", "concepts", "undone_by"})
    return PastChange(**fields, author=aliases.reviewer(change.author), differences=told)


def differences(before: Entry | None, after: Entry | None, label: Callable[[str], str]) -> list[str]:
    """Describe how one revision of an entry differs from the one before. `label` gives the name for a concept's id."""
    if after is None:
        return ["Removed"]
    before = before or Entry(after.id)
    return [
        *_of_terms(before, after),
        *_of_list("definition", *(list(map(_quoted, entry.definitions)) for entry in (before, after))),
        *_of_value("Subject field", before.subject_field, after.subject_field),
        *_of_list("note", before.notes, after.notes),
        *_of_list("broader concept", *(list(map(label, entry.broader)) for entry in (before, after))),
        *_of_list("topic", before.topics, after.topics),
    ]


def _of_terms(before: Entry, after: Entry) -> Iterator[str]:
    old, new = ({_named(term): term for term in entry.terms} for entry in (before, after))
    yield from (f"Removed the term {name}" for name in old if name not in new)
    for name, term in new.items():
        if (was := old.get(name)) is None:
            yield f"Added the term {name}" + (f" as {term.status}" if term.status else "")
            continue
        yield from _of_value(f"Status of {name}", was.status, term.status)
        yield from _of_value(f"Type of {name}", was.type, term.type)
        yield from _of_value(f"Part of speech of {name}", was.part_of_speech, term.part_of_speech)
        yield from _of_list(f"note on {name}", was.notes, term.notes)
        yield from _of_list(f"context of {name}", *(list(map(_quoted, one.contexts)) for one in (was, term)))


def _of_value(name: str, old: str | None, new: str | None) -> Iterator[str]:
    if old != new:
        yield f"{name}: {old or 'none'} → {new or 'none'}"


def _of_list(noun: str, old: list[str], new: list[str]) -> Iterator[str]:
    yield from (f"Removed the {noun}: {text}" for text in old if text not in new)
    yield from (f"Added the {noun}: {text}" for text in new if text not in old)


def _named(term: EntryTerm) -> str:
    return f"“{term.text}”" + ("" if term.language == ENGLISH else f" ({term.language})")


def _quoted(quote: Quote) -> str:
    return quote.text + (f" ({quote.source})" if quote.source else "")
