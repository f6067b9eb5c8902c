"""Changing the record of decisions, and bringing terms and topics in line with it."""

from collections.abc import Mapping
from dataclasses import replace

from sqlmodel import Session

from curation.ids import public_id
from curation.learning.aliases import Aliases
from curation.learning.answers import Answer
from curation.learning.log import check_wording
from curation.learning.versions import make_outdated
from curation.results import Recorded
from curation.review import terms as term_decisions
from curation.review.submissions import passed_over, submit, was_submitted
from curation.review.topics import record_topics
from curation.terms.lookup import id_of, moved_terms
from curation.text.languages import language_code
from curation.text.masking import Mask
from curation.topics import decisions as topic_decisions
from models.reviewing import Alias, MovedTerm
from models.tables import Term
from models.vocabulary import Kind


def record(session: Session, answers: list[Answer]) -> Recorded:
    """Log what is new in the answers, or raise if one is unusable."""
    for answer in answers:
        check_wording(answer)
    answers, mask = term_decisions.with_languages(session, _with_present_ids(session, answers)), Mask.read(session)
    fresh, repeated = ([_masked(one, mask) if mask else one for one in some] for some in submit(session, answers))
    terms = term_decisions.record_terms(session, [answer for answer in fresh if answer.kind == Kind.TERM])
    topics = record_topics(session, [answer for answer in fresh if answer.kind == Kind.TOPIC])
    new, disputed = terms.new + topics.new, terms.disputed + topics.disputed
    return Recorded(
        new,
        len(answers) - new,
        disputed,
        repeated=len(repeated),
        passed_over=passed_over(session, repeated),
        conflicts=terms.conflicts,
    )


def _with_present_ids(session: Session, answers: list[Answer]) -> list[Answer]:
    """Return the answers, in which a term that has since taken another language is named as it is now."""
    named = [(one.candidate or _spelled_id(one)) if one.kind is Kind.TERM else None for one in answers]
    moved = moved_terms(session, filter(None, named))

    def renamed(answer: Answer, to: MovedTerm) -> Answer:
        # A spelling names the old language's term, unless its table is one from before that is submitted again.
        if not (answer.candidate or was_submitted(session, answer, to.new_id)):
            return answer
        # The analysis in its own language may not have found it.
        if answer.term and session.get(Term, to.new_id) is None:
            return replace(answer, candidate=None, language=to.language)
        return replace(answer, candidate=public_id(Kind.TERM, to.new_id), term=None, language=None)

    return [renamed(one, moved[id_]) if id_ in moved else one for one, id_ in zip(answers, named, strict=True)]


def _spelled_id(answer: Answer) -> str | None:
    """Return the id of the term that a table's row gives by its spelling and language."""
    if answer.origin and answer.term and answer.language and (language := language_code(answer.language)):
        return public_id(Kind.TERM, id_of(answer.term, language))
    return None


def _masked(answer: Answer, mask: Mask) -> Answer:
    """Return the answer without erased wording, which a workbook or a screen from before may still have."""
    return replace(
        answer,
        **mask.json(
            {name: getattr(answer, name) for name in ("term", "text", "keywords", "excluding", "together_with")}
        ),
    )


def set_aliases(session: Session, reviewers: Mapping[str, str | None], *, assumed: bool = False) -> None:
    """Make each name stand for that reviewer, or with None for itself, in past decisions too."""
    for name, reviewer in reviewers.items():
        session.merge(Alias(name=name, reviewer=reviewer, assumed=assumed))
    follow_aliases(session)


def follow_aliases(session: Session) -> None:
    """Give each decision to the reviewer whom its name now stands for, and update terms and topics to match."""
    moved = Aliases(session).reattribute()
    term_decisions.follow_decisions(session, moved[Kind.TERM])
    if moved[Kind.TOPIC]:
        topic_decisions.follow_decisions(session)
    for kind in Kind:
        if moved[kind]:
            make_outdated(session, kind)
