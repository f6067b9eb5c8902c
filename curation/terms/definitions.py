"""Linking the abbreviations that a batch defines to their long forms."""

from collections.abc import Mapping

from sqlmodel import Session

from curation.ids import term_id
from curation.terms.abbreviations import Meanings, stored_meanings
from curation.terms.spans import Spans
from curation.terms.variants import whole
from curation.text.abbreviations import defined
from curation.text.corpus import Corpus
from models.abbreviations import Meaning


def defined_meanings(corpus: Corpus, contents: Mapping[int, str]) -> Meanings:
    """Return the abbreviations that the corpus defines, with their long forms and counts.

    `contents` maps report ids to texts. A single letter is left out: it is a symbol or a label, as in "Bus (B)".
    """
    found = defined(corpus)
    meanings: Meanings = {}
    shorts, longs = Spans(found.short_starts, found.short_ends), Spans(found.long_starts, found.long_ends)
    reports = [corpus.passages[at].report_id for at in corpus.passage_at(shorts.starts)]
    columns = shorts.keys(corpus), longs.keys(corpus), shorts.written(corpus, contents), longs.written(corpus, contents)
    rows = zip(reports, shorts.languages(corpus), *columns, strict=True)
    for report_id, language, short_key, long_key, short, long in rows:
        if len(short) > 1:
            short_id, long_id = ids = term_id(short_key, language), term_id(long_key, language)
            if ids not in meanings:
                meanings[ids] = Meaning(
                    short_id=short_id,
                    long_id=long_id,
                    short=whole(short, language),
                    long=whole(long, language),
                    report_id=report_id,
                )
            meanings[ids].count += 1
    return meanings


def add_definitions(session: Session, meanings: Meanings) -> None:
    """Store the new meanings, and add to the counts of those already stored."""
    stored = stored_meanings(session, meanings)
    for ids, meaning in meanings.items():
        if known := stored.get(ids):
            known.count += meaning.count
            known.report_id = known.report_id or meaning.report_id
        else:
            session.add(meaning)
