"""Finding the stored term that a text spells. One spelling is a different term in each language."""

from collections.abc import Iterable, Iterator

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import parse_id, public_id, term_id
from curation.reports.language import report_languages
from curation.terms.variants import readings
from curation.text.folding import fold
from curation.text.languages import ENGLISH, LANGUAGES, language_code, language_name
from models.bulk import among, select_in
from models.reviewing import MovedTerm
from models.tables import Term
from models.vocabulary import Kind, Status

# A term whose language is not given, and that the reports do not settle, is in the language of this share of them.
_NEARLY_ALL = 0.9


def id_of(text: str, language: str) -> int:
    """Return the id of the term that has exactly this spelling."""
    return term_id(fold(text, language), language)


def term_languages(session: Session) -> list[str]:
    """Return the languages in which the reports give terms, commonest first. Without any, that is English."""
    return [code for code in report_languages(session) if code in LANGUAGES] or [ENGLISH]


def usual_language(session: Session) -> str | None:
    """Return the language of nearly all the reports, if there is one."""
    languages, reports = term_languages(session), report_languages(session)
    counts = [reports.get(language, 0) for language in languages]
    return languages[0] if counts[0] >= _NEARLY_ALL * sum(counts) else None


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


def candidates_spelled(session: Session, text: str, languages: Iterable[str]) -> dict[str, Term]:
    """Return the stored term that the text spells in each of the languages that has one."""
    return {one: term for one in languages if (term := session.get(Term, written_id(session, text, one)))}


def spelled(session: Session, text: str, languages: Iterable[str]) -> Term | None:
    """Return the stored term that the text spells, if any. Of several, that is the one in the `usual_language`."""
    found = candidates_spelled(session, text, languages)
    return only_one(text, found, usual_language(session) if len(found) > 1 else None)


def only_one(text: str, found: dict[str, Term], usual: str | None) -> Term | None:
    """Return the `usual` language's term, or else the only one, if any. Raises `InputError` if there are several."""
    if usual in found:
        return found[usual]
    if len(found) > 1:
        names = " and ".join(f"{language_name(code)} ({code})" for code in found)
        raise InputError(f"{text!r} is a candidate in {names}. Give its id or its language.")
    return next(iter(found.values()), None)


def languages_by_use(session: Session, texts: Iterable[str]) -> dict[str, str]:
    """Return the language of each text that the reports have as a candidate in only one language."""
    languages = term_languages(session)
    ids = {text: {id_of(text, language) for language in languages} for text in texts}
    query = select(Term.id, Term.language).where(Term.count > 0)
    used = dict(select_in(session, query, col(Term.id), set[int]().union(*ids.values())))
    found = {text: [used[id_] for id_ in some if id_ in used] for text, some in ids.items()}
    return {text: codes[0] for text, codes in found.items() if len(codes) == 1}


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
