"""Finding the stored term that a text spells. One spelling is a different term in each language."""

from collections.abc import Iterable, Iterator

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import parse_id, public_id, term_id
from curation.reports.language import report_languages
from curation.terms.variants import readings
from curation.text.folding import fold
from curation.text.languages import ENGLISH, LANGUAGES, language_code, language_name
from models.bulk import among
from models.reviewing import MovedTerm
from models.tables import Term
from models.vocabulary import Kind, Status


def id_of(text: str, language: str) -> int:
    """Return the id of the term that has exactly this spelling."""
    return term_id(fold(text, language), language)


def term_languages(session: Session) -> list[str]:
    """Return the languages in which the reports give terms, commonest first. Without any, that is English."""
    return [code for code in report_languages(session) if code in LANGUAGES] or [ENGLISH]


def term_language(tag: str) -> str:
    """Return the code for a language's tag or name, or raise `InputError` if no terms are found in that language."""
    if (code := language_code(tag)) is None or code not in LANGUAGES:
        raise InputError(f"The language {tag!r} is not one of {', '.join(LANGUAGES)}.")
    return code


def possible_ids(text: str, language: str) -> Iterator[int]:
    """Yield the ids of the terms that the text may spell, likeliest first."""
    return (id_of(reading, language) for reading in readings(text))


def written_id(session: Session, text: str, language: str) -> int:
    """Return the id of the stored term that the text spells, or else the id that it would get."""
    return next((id_ for id_ in possible_ids(text, language) if session.get(Term, id_)), id_of(text, language))


def spelled(session: Session, text: str, languages: Iterable[str]) -> Term | None:
    """Return the stored term that the text spells, if any. Raises `InputError` if several of the languages have one."""
    found = [term for one in languages if (term := session.get(Term, written_id(session, text, one)))]
    if len(found) > 1:
        names = " and ".join(f"{language_name(term.language)} ({term.language})" for term in found)
        raise InputError(f"{text!r} is a candidate in {names}. Give its id or its language.")
    return found[0] if found else None


def moved_terms(session: Session, public_ids: Iterable[str]) -> dict[str, MovedTerm]:
    """Return where each of these ids leads, if its term has taken another language and no new one has the id."""
    by_id = {id_: one for one in public_ids if (id_ := parse_id(Kind.TERM, one)) is not None}
    is_gone = ~select(Term.id).where(Term.id == MovedTerm.id).exists()
    query = select(MovedTerm).where(among(session, col(MovedTerm.id), by_id), is_gone)
    return {by_id[moved.id]: moved for moved in session.exec(query)}


def present_id(session: Session, id_: str) -> str:
    """Return the public id that a term has now, given one that it had in another language, or else the id as given."""
    return public_id(Kind.TERM, moved.new_id) if (moved := moved_terms(session, [id_]).get(id_)) else id_


def rejected_among(session: Session, texts: set[str]) -> set[str]:
    """Return those of the texts that spell a rejected term, and no accepted one in another language."""
    languages = term_languages(session)
    ids = {text: {id_of(text, language) for language in languages} for text in texts}
    wanted = {id_ for some in ids.values() for id_ in some}
    query = select(Term.id, Term.status).where(among(session, col(Term.id), wanted))
    status = dict(session.exec(query).all())
    verdicts = {text: set(map(status.get, some)) for text, some in ids.items()}
    return {text for text, some in verdicts.items() if Status.REJECTED in some and Status.ACCEPTED not in some}
