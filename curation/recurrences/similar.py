"""Searching for the reports nearest to a report or a text, with typos corrected and synonyms added."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from sqlmodel import Session, col, or_, select

from curation.errors import InputError
from curation.recurrences.features import features_of, word_columns
from curation.recurrences.history import History
from curation.recurrences.neighbours import NOBODY
from curation.recurrences.passages import READ, as_written, marked, weightiest
from curation.recurrences.results import Similar, SimilarReport
from curation.reports.query import Period, ReportQuery
from curation.termbase.synonyms import synonyms_of
from curation.terms.lookup import id_of
from curation.text.folding import lemma, split_words, unaccented
from curation.text.languages import ENGLISH
from curation.text.passages import Floats, Integers, unpack_vectors
from curation.text.rejoining import is_known
from curation.text.search import content_lemmas, indexed_languages, report_counts, words_of
from curation.text.stop_words import stop_words
from models.abbreviations import Meaning
from models.bulk import among
from models.recurrences import Profile
from models.search import Searched
from models.tables import Report

_WORDS_SHOWN = 6
# With fewer content words, a text is a list of keywords.
_SHORTEST_STORY = 20
LETTERS = re.compile(r"\b[A-Za-z]+\b")
_SHORTEST_TYPO, _LONGEST_TYPO, _MOST_TYPOS = 4, 24, 8
# Reports have typos too, but far less often than the word that was meant.
_TIMES_COMMONER = 50
_LONGEST_TERM, _WORDS_WIDENED = 5, 200


class Within(NamedTuple):
    """The reports and the period of events that a search is limited to."""

    reports: ReportQuery
    period: Period


class _Query(NamedTuple):
    text: str
    language: str
    vector: Floats
    corrected: dict[str, str]
    row: int = NOBODY


def like_report(session: Session, history: History | None, name: str, within: Within, limit: int) -> Similar:
    """Return the reports nearest to the report with that id."""
    found = session.exec(select(Report, Profile.vector).join(Profile).where(Report.name == name)).first()
    if found is None or history is None:
        raise InputError(f"No report has the id {name!r}, or its batch is still being ingested.")
    report, vector = found
    (row,), allowed = history.rows([report.id]), _allowed(session, history, within)
    asking = _Query(report.content, report.language, unpack_vectors([vector])[0], {}, row)
    return _ranked(session, history, asking, allowed, limit)


def like_text(
    session: Session, history: History, text: str, embed: Callable[[str], Floats], within: Within, limit: int
) -> Similar:
    """Return the reports nearest to a text, after correcting its typos."""
    # A command line hands over undecodable bytes as lone surrogates, which no tokeniser takes.
    text = text.encode(errors="replace").decode()
    corrected = corrections(session, text, language := _language_of(session, text))
    meant = LETTERS.sub(lambda word: corrected.get(word[0], word[0]), text)
    asking = _Query(meant, language, embed(meant[:READ]), corrected)
    return _ranked(session, history, asking, _allowed(session, history, within), limit)


def _language_of(session: Session, text: str) -> str:
    """Return the language whose reports have most of a text's words. Unlike an identifier, this tells from one word."""

    def familiarity(language: str) -> tuple[int, int]:
        counts = report_counts(session, words_of(text[:READ], language), language)
        return len(counts), counts.total()

    languages = indexed_languages(session, Searched.REPORTS)
    return max(languages, key=familiarity) if len(languages) > 1 else languages[0]


def _ranked(session: Session, history: History, asking: _Query, rows: Integers, limit: int) -> Similar:
    """Rank those rows by their similarity to a query and its synonyms, and explain the best matches."""
    (text, language, vector, corrected, own_row), rows = asking, rows[rows != asking.row]
    space, widened, words = history.space, other_names(session, text, language), content_lemmas(text, language)
    own = set(words)
    runs = (content_lemmas(name, language) for others in widened.values() for name in others)
    names = [run for run in runs if not own.issuperset(run)]
    also = [*names, *([typo.lower()] for typo in corrected)]
    features = features_of(text, language, also, is_story=len(words) >= _SHORTEST_STORY)
    # Boilerplate comes near any long text, but a few keywords are not misled so.
    fullness = min(len(features) / max(space.vectoriser.usual_length, 1), 1) ** 2
    scores = space.to_text(features, vector) - fullness * history.neighbours.discounts(own_row)
    best = rows[np.argsort(-scores[rows], kind="stable")[:limit]]
    asked = sorted(own.union(*also))
    weights = dict(zip(asked, (space.vectoriser.idf(word_columns(asked)) ** 2).tolist(), strict=True))
    query = select(Report).where(among(session, col(Report.id), history.ids[best].tolist()))
    reports = {report.id: report for report in session.exec(query)}
    found = [
        _explained(reports[int(history.ids[row])], history.event_dates[row].when, float(scores[row]), weights)
        for row in best.tolist()
        if scores[row] > 0
    ]
    # The encoder gives nonsense a meaning too.
    makes_sense = any(word.isalpha() and is_known(word, language) for word in words)
    return Similar([one for one in found if one.words or makes_sense], corrected, widened)


def _allowed(session: Session, history: History, within: Within) -> Integers:
    allowed = np.ones(len(history.ids), bool)
    if within.reports.site or within.reports.asset:
        allowed &= np.isin(history.ids, list(within.reports.ids(session)))
    if within.period != Period():
        allowed &= [one.when in within.period for one in history.event_dates]
    return np.flatnonzero(allowed)


def _explained(report: Report, date: str | None, score: float, weights: dict[str, float]) -> SimilarReport:
    """Return a match with the words and the sentence that weigh most in it."""
    content, language = report.content[:READ], report.language
    shared = sorted(weights.keys() & content_lemmas(content, language), key=lambda word: (-weights[word], word))
    words = as_written(content, shared[:_WORDS_SHOWN], language)
    passage = marked(weightiest(report.text, weights, language), weights, language)
    return SimilarReport(report.name, report.title, date, report.site, round(score, 3), words, passage)


def corrections(session: Session, text: str, language: str) -> dict[str, str]:
    """Return a correction for each likely typo in a text, keyed by the typo as written.

    A typo is a word that no dictionary has, and that is one edit away from a word in far more reports.
    """
    written = dict.fromkeys(LETTERS.findall(text))
    doubtful = (one for one in written if _SHORTEST_TYPO <= len(one) <= _LONGEST_TYPO and not is_known(one, language))
    folded = {one: words[0] for one in islice(doubtful, _WORDS_WIDENED) if (words := content_lemmas(one, language))}
    present, meant = report_counts(session, folded.values(), language), {}
    # An acronym is one slip away from many others.
    suspects = [one for one, word in folded.items() if not (present[word] and len(one) <= len("ABCDE"))]
    for typo in sorted(suspects, key=lambda one: present[folded[one]])[:_MOST_TYPOS]:
        slips = _one_slip_away(typo.lower())
        near = {one: unaccented(lemma(one, language)) if is_known(one, language) else one for one in slips}
        counts = report_counts(session, near.values(), language)
        best = min(near, key=lambda one: (-counts[near[one]], one))
        if counts[near[best]] > _TIMES_COMMONER * present[folded[typo]]:
            meant[typo] = best
    return meant


def other_names(session: Session, text: str, language: str) -> dict[str, list[str]]:
    """Return the other names of a text's phrases: synonyms, and the commonest abbreviation or long form."""
    phrases = list(dict.fromkeys(_phrases(split_words(text, language)[:_WORDS_WIDENED], language)))
    # An imported abbreviation has an English id, whatever its language.
    by_id = {id_of(phrase, code): phrase for code in (ENGLISH, language) for phrase in phrases}
    found = synonyms_of(session, phrases, language)
    # What reports put in brackets after a single word is mostly a local code, not a name for it.
    is_informative = or_(col(Meaning.long).contains(" "), col(Meaning.source).is_not(None))
    for own, other in ((Meaning.short_id, Meaning.long), (Meaning.long_id, Meaning.short)):
        query = select(own, other).where(among(session, col(own), by_id), is_informative)
        for id_, name in dict(session.exec(query.order_by(col(Meaning.count), col(other))).all()).items():
            if name not in found.setdefault(by_id[id_], []):
                found[by_id[id_]].append(name)
    return {phrase: found[phrase] for phrase in phrases if phrase in found}


def _phrases(words: Sequence[str], language: str) -> Iterator[str]:
    """Yield each short run of words that has no punctuation, and no stop word at either end."""
    ends = [word.isupper() or word.lower() not in stop_words(language) for word in words]
    for start in (at for at, may_end in enumerate(ends) if may_end):
        for last in range(start, min(start + _LONGEST_TERM, len(words))):
            if not words[last][0].isalnum():
                break
            if ends[last]:
                yield " ".join(words[start : last + 1])


def _one_slip_away(word: str) -> Iterator[str]:
    """Yield the spellings one edit away: a letter added, dropped or changed, or two swapped."""
    for left, right in ((word[:at], word[at:]) for at in range(len(word) + 1)):
        yield from (left + letter + rest for letter in ("", *ascii_lowercase) for rest in (right, right[1:]))
        yield left + right[1:2] + right[:1] + right[2:]
