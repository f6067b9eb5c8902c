"""Suggesting synonyms, broader concepts and definitions from the reports. Nothing here changes the termbase."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from sqlmodel import Session

from curation.ids import term_id
from curation.termbase import store
from curation.termbase.concordance import occurrences, reports_that_may_have, reports_with
from curation.termbase.entries import Entry
from curation.termbase.reading import with_ancestors, with_term, with_terms
from curation.termbase.results import Suggested, Suggestion
from curation.terms.abbreviations import links
from curation.text.folding import fold
from curation.text.sentences import sentence_spans
from curation.text.stop_words import STOP_WORDS
from curation.words.vectors import WordVectors
from models.tables import Term
from models.vocabulary import Status

# Evidence is looked for in only this many reports, the earliest that may have the term.
_REPORTS_READ = 400
_SENTENCES_READ = 2000
_MOST_OF_A_KIND = 6
_NEIGHBOURS = 4
_ALIKE = 0.6
# Each with its report's id.
type Sentences = list[tuple[str, Sentence]]
_REACH = 400
_ARTICLE = r"(?:(?:an?|the) )?"
_ASIDE = r"[\"”’']?(?: ?\([^()]{1,40}\))?"
_NAMED = r"(?:(?:also|often|commonly|sometimes|formerly) )?(?:called|known as|referred to as|termed)"
_PHRASE = r"[\"“‘']?([\w-]+(?: [\w-]+){0,5})"


def suggestions(session: Session, entry: Entry) -> list[Suggestion]:
    """Return suggested synonyms, broader concepts and definitions for a concept, the surest of each kind first."""
    keys = store.keys_of(entry)
    sentences = _sentences(session, keys)
    synonyms = _synonyms(session, entry, keys, sentences)
    found = synonyms, _broader(session, entry, keys, sentences), _definitions(entry, sentences)
    return [one for kind in found for one in islice(_distinct(kind), _MOST_OF_A_KIND)]


def _distinct(found: Iterable[Suggestion]) -> Iterator[Suggestion]:
    seen = set()
    for one in found:
        if (key := one.concept or fold(one.text)) not in seen:
            seen.add(key)
            yield one


def _sentences(session: Session, keys: tuple[store.Key, ...]) -> Sentences:
    """Return sentences that use the terms, from the earliest reports, where a term is likeliest to be introduced."""
    ids = sorted(set().union(*(reports_that_may_have(session, key.text, key.key) for key in keys)))[:_REPORTS_READ]
    found = list(islice(occurrences(session, ids, {key.key for key in keys}), _SENTENCES_READ))
    reports = reports_with(session, found)
    read = ((reports[one.report_id], one) for one in found)
    return [(r.name, sentence) for r, one in read if (sentence := sentence_at(r.content, one.start, one.end))]


def _synonyms(
    session: Session, entry: Entry, keys: tuple[store.Key, ...], sentences: Sentences
) -> Iterator[Suggestion]:
    own = {key.term_id for key in keys}
    for text, reason, report in _other_names(session, keys, sentences):
        if (id_ := term_id(fold(text))) not in own:
            homes = [one.id for one in with_terms(session, [id_]) if one.id != entry.id]
            # Which of its meanings this is, only a person can say.
            yield Suggestion(Suggested.SYNONYM, text, reason, homes[0] if len(homes) == 1 else None, report)


def _other_names(
    session: Session, keys: tuple[store.Key, ...], sentences: Sentences
) -> Iterator[tuple[str, str, str | None]]:
    """Yield possible synonyms, each with a reason and any report that shows it.

    They come from abbreviations, cues such as "also called", rewordings and word vectors, in that order.
    """
    long_forms, short_forms = links(session, {key.term_id: key.text for key in keys})
    for key in keys:
        yield from ((text, f"It abbreviates {key.text!r}.", None) for text in short_forms.get(key.term_id, ()))
        yield from ((text, f"{key.text!r} stands for it.", None) for text in long_forms.get(key.term_id, ()))
    for report, sentence in sentences:
        for phrases in other_names(sentence):
            if terms := _candidates(session, phrases):
                yield (
                    max(terms, key=lambda term: (term.status is Status.ACCEPTED, term.score)).text,
                    str(sentence),
                    report,
                )
    for key in keys:
        for term in _candidates(session, _rewordings(key.key.split())):
            yield term.text, f"It has the words of {key.text!r}.", None
    vectors = WordVectors.read(session)
    related = [(word, key) for key in keys for word in vectors.related(key.text, _NEIGHBOURS)]
    for word, key in sorted(related, key=lambda pair: -pair[0].similarity):
        if word.similarity >= _ALIKE and _candidates(session, [word.word]):
            yield word.word, f"The reports use it like {key.text!r}. It may only be related, or an opposite.", None


def _rewordings(words: list[str]) -> Iterator[str]:
    """Yield the term's words joined, split or reordered: shutdown for shut down, power loss for loss of power."""
    for at in range(1, len(words)):
        yield " ".join([*words[: at - 1], words[at - 1] + words[at], *words[at + 1 :]])
        if words[at] == "of":
            yield " ".join([*words[at + 1 :], *words[:at]])
        elif "of" not in words:
            yield " ".join([*words[at:], "of", *words[:at]])
    for at, word in enumerate(words):
        for cut in range(2, len(word) - 1):
            yield " ".join([*words[:at], word[:cut], word[cut:], *words[at + 1 :]])


def _candidates(session: Session, texts: Iterable[str]) -> list[Term]:
    """Return the term candidates that these texts fold to, except rejected ones."""
    found = (session.get(Term, term_id(fold(text))) for text in texts)
    return [term for term in found if term and term.status is not Status.REJECTED]


def _broader(session: Session, entry: Entry, keys: tuple[store.Key, ...], sentences: Sentences) -> Iterator[Suggestion]:
    """Yield the concepts named by a term's head, or by a sentence that says what kind of thing it is.

    The longest phrase that names a concept wins. Concepts already above or below this one are left out.
    """
    above = with_ancestors(session, entry.id)
    signs: list[tuple[list[str], str, str | None]] = []
    for key in keys:
        words = key.key.split()
        head = words[: next((at for at, word in enumerate(words) if at and word in STOP_WORDS), len(words))]
        signs.append(
            ([" ".join(head[at:]) for at in range(head == words, len(head))], f"It is the head of {key.text!r}.", None)
        )
    signs += [(phrases, str(sentence), report) for report, sentence in sentences for phrases in kinds(sentence)]
    for phrases, reason, report in signs:
        for found in next(filter(None, (with_term(session, phrase) for phrase in phrases)), []):
            if found.id not in above and entry.id not in with_ancestors(session, found.id):
                yield Suggestion(Suggested.BROADER, found.name, reason, found.id, report)


def _definitions(entry: Entry, sentences: Sentences) -> Iterator[Suggestion]:
    had = {one.text for one in entry.definitions}
    ranked = ((defining_rank(sentence), report, str(sentence)) for report, sentence in sentences)
    for _, report, text in sorted((one for one in ranked if one[0] is not None), key=lambda one: one[0] or 0):
        if text not in had:
            yield Suggestion(Suggested.DEFINITION, text, "It is worded as a definition.", None, report)


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_OPENS = _cue(rf"(?:^|[,;:] |\b(?:that|where) )(?:the term |{_ARTICLE})[\"“‘']?$")


_ANYWHERE = _cue("")


# What must stand before the term and after it. The surest come first.
_DEFINING = [
    (_OPENS, _cue(rf"{_ASIDE},? (?:(?:is|are|can be|may be) (?:\w+ly )?defined as|refers? to|means|denotes?) ")),
    (_OPENS, _cue(rf"{_ASIDE} (?:is an?|are (?:\w+ )?\w+s (?:that|which|used)) ")),
    (_cue(rf"\b(?:is|are) {_NAMED} {_ARTICLE}[\"“‘']?$"), _cue(rf"{_ASIDE}(?:[.,;]|$)")),
    (
        _OPENS,
        _cue(rf"{_ASIDE} (?:is the \w+ (?:of|that|which|at|by|between)|consists? of|(?:is|are) (?:used|designed) to) "),
    ),
    (_ANYWHERE, _cue(rf"{_ASIDE}, (?:which is an?|i\.e\.,?|that is,) ")),
]


_NAME_AFTER = _cue(rf"{_ASIDE}(?:, | \()(?:{_NAMED}|a\.?k\.?a\.?) {_ARTICLE}{_PHRASE}")


_NAME_BEFORE = _cue(rf"{_PHRASE}{_ASIDE}(?:, | \()(?:{_NAMED}|a\.?k\.?a\.?) {_ARTICLE}[\"“‘']?$")


_KIND_AFTER = _cue(rf"{_ASIDE},? (?:(?:and|or) other|(?:is|are) an?(?: (?:kind|type|form) of)?) {_PHRASE}")


_KIND_BEFORE = _cue(rf"{_PHRASE},? \(?(?:such as|e\.g\.,?) {_ARTICLE}$")


class Sentence(NamedTuple):
    """A sentence, split around one use of a term."""

    before: str
    term: str
    after: str

    def __str__(self) -> str:
        return "".join(self).strip()


def sentence_at(text: str, start: int, end: int) -> Sentence | None:
    """Return the sentence around a span of the text, or None if it runs on for more than `_REACH` characters."""
    first, last = max(start - _REACH, 0), end + _REACH
    for opens, closes in sentence_spans(text[first:last]):
        opens, closes = first + opens, first + closes  # noqa: PLW2901
        if opens <= start and end <= closes and (opens > first + 1 or not first) and closes < last - 1:
            return Sentence(
                *(re.sub(r"\s+", " ", part) for part in (text[opens:start], text[start:end], text[end:closes]))
            )
    return None


def defining_rank(sentence: Sentence) -> int | None:
    """Return the rank of the first defining pattern that the sentence fits, 0 being the surest, or None."""
    fitting = (
        n for n, (left, right) in enumerate(_DEFINING) if right.match(sentence.after) and left.search(sentence.before)
    )
    return next(fitting, None)


def other_names(sentence: Sentence) -> list[list[str]]:
    """Return the phrases that the sentence may give as another name for the term, a list for each cue."""
    return list(_phrases(sentence, _NAME_BEFORE, _NAME_AFTER))


def kinds(sentence: Sentence) -> list[list[str]]:
    """Return the phrases that the sentence may give as a hypernym of the term, a list for each cue (Hearst, 1992)."""
    return list(_phrases(sentence, _KIND_BEFORE, _KIND_AFTER))


def _phrases(sentence: Sentence, before: re.Pattern[str], after: re.Pattern[str]) -> Iterator[list[str]]:
    """Yield, for each cue that matches, the phrases that it may point to, longest first.

    A pattern cannot tell where a phrase ends, so the caller looks them up among known terms.
    """
    if found := before.search(sentence.before):
        words = found[1].split()
        yield [" ".join(words[start:]) for start in range(len(words))]
    if found := after.match(sentence.after):
        words = found[1].split()
        # What "is a result of" something is no kind of result.
        yield [" ".join(words[:end]) for end in range(len(words), 0, -1) if words[end : end + 1] != ["of"]]
