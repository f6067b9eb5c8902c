"""Storing the user's own corpus for measuring coherence, such as a site's manuals."""

from collections.abc import Iterable

from sqlmodel import Session, col, delete, select

from curation.errors import InputError
from curation.insight.coherence import words_of
from models.bulk import insert_all
from models.insight import ReferenceText


def folded(texts: Iterable[str]) -> list[str]:
    """Return each text as folded words, leaving out texts that have none. Refuse a corpus with no words at all."""
    if not (kept := [" ".join(words) for text in texts if (words := words_of(text))]):
        raise InputError("The reference corpus has no words.")
    return kept


def replace_reference(session: Session, texts: list[str]) -> None:
    """Store texts from `folded` in place of the reference corpus."""
    session.exec(delete(ReferenceText))
    insert_all(session, ReferenceText, ({"words": words} for words in texts))


def reference_texts(session: Session) -> list[list[str]]:
    """Return the words of each text in the reference corpus, or raise `InputError` if there is none."""
    if not (texts := session.exec(select(ReferenceText.words).order_by(col(ReferenceText.id))).all()):
        raise InputError("There is no reference corpus for coherence yet. Give its files first.")
    return [text.split() for text in texts]
