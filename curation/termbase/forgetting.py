"""Taking a removed report's words out of the termbase, and out of its history."""

from collections.abc import Callable, Container, Iterable, Mapping

from sqlmodel import Session, col, select, update

from curation.termbase.entries import Entry, Quote, pack, report_source, unpack
from curation.text.search import words_in_order
from models.termbase import Revision, SuggestionAnswer


def forget_quotations(session: Session, report_names: Iterable[str]) -> None:
    """Drop the definitions and contexts whose source is one of the reports."""
    sources = set(map(report_source, report_names))
    _forget(session, lambda quote: quote.source in sources)


def forget_excerpts(session: Session, texts: Mapping[str, tuple[str, str]]) -> None:
    """Drop the quotations found only in a removed version of a report.

    `texts` maps each report's id to the text of that version and of the one that stays.
    """
    by_source: dict[str | None, tuple[str, str]] = {report_source(name): pair for name, pair in texts.items()}

    def is_gone(quote: Quote) -> bool:
        gone, staying = map(_plain, by_source.get(quote.source, ("", "")))
        return _plain(quote.text) in gone and _plain(quote.text) not in staying

    if texts:
        _forget(session, is_gone)


def drop_quotations(entry: Entry, sources: Container[str | None]) -> None:
    """Take the definitions and contexts that have one of these sources out of the entry."""
    _drop(entry, lambda quote: quote.source in sources)


def _forget(session: Session, is_gone: Callable[[Quote], bool]) -> None:
    """Drop the matching definitions and contexts from every revision that quotes a report.

    A concept that loses one queues for enriching again.
    """
    quoting = col(Revision.entry).contains(f'"source":"{report_source("")}', autoescape=True)
    for revision in session.exec(select(Revision).where(quoting)).all():
        _drop(entry := unpack(revision.entry or ""), is_gone)
        if (packed := pack(entry)) != revision.entry:
            revision.entry, of_concept = packed, col(SuggestionAnswer.concept_id) == revision.concept_id
            session.exec(update(SuggestionAnswer).where(of_concept).values(finishes=False))


def _drop(entry: Entry, is_gone: Callable[[Quote], bool]) -> None:
    entry.definitions = [one for one in entry.definitions if not is_gone(one)]
    for term in entry.terms:
        term.contexts = [one for one in term.contexts if not is_gone(one)]


def _plain(text: str) -> str:
    return " ".join(words_in_order(text))
