"""Finding terms and reports by the lemmas of their words."""

import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from functools import cache, lru_cache, partial
from itertools import filterfalse
from typing import Any

from sqlmodel import Session, col, delete, func, select

from curation.ids import term_id
from curation.text.compounds import compound_parts
from curation.text.folding import fold, fold_word, lemma, split_words, unaccented
from curation.text.languages import ENGLISH
from curation.text.rejoining import rejoined, with_plain_marks
from curation.text.spelling import corrected
from curation.text.stop_words import STOP_WORDS, stop_words
from models.abbreviations import Meaning
from models.bulk import among, insert_all, select_in, update_all
from models.search import Posting, Searched

_LONGEST_WORD = 64
_SHORTEST_BEGINNING = 3
_MOST_WORDS_ASKED = 32
_LONGEST_FORM = 7
# A text of some language, with its id.
type Text = tuple[int, str, str]


def words_of(text: str, language: str = ENGLISH) -> set[str]:
    """Return the text's distinct search words."""
    return set(words_in_order(text, language))


def words_in_order(text: str, language: str = ENGLISH) -> list[str]:
    """Return the text's search words, in order: folded, corrected, lemmatised and without accents."""
    return [word for written in rejoined(text, language).split() for word in _folded(written, language)]


def content_lemmas(text: str, language: str = ENGLISH) -> list[str]:
    """Return the text's search words in order, without stop words."""
    stops = _stop_lemmas(language)
    return [word for word in words_in_order(text, language) if word not in stops]


@cache
def _stop_lemmas(language: str) -> Set[str]:
    stops = stop_words(language)
    return stops if language == ENGLISH else words_of(" ".join(filterfalse(is_elided, stops)), language)


@lru_cache(maxsize=2**17)
def _folded(written: str, language: str) -> tuple[str, ...]:
    """Return the search words of one written word. It is lowered first, since a search ignores case.

    An elided word is left out, so that l'huile finds d'huile.
    """
    words = split_words(rejoined(with_plain_marks(written.lower()), language), language)
    folded = (fold_word(word, language) for word in words if not is_elided(word))
    parts = (part for word in folded for part in word.split() if any(map(str.isalnum, part)))
    lemmas = (
        lemma(corrected(one)) if language == ENGLISH else unaccented(lemma(one, language)).casefold() for one in parts
    )
    return tuple(one[:_LONGEST_WORD] for one in lemmas)


def is_elided(word: str) -> bool:
    return word.endswith("'") and word[:-1].isalpha()


@lru_cache(maxsize=2**17)
def findable_by(written: str, language: str) -> frozenset[str]:
    """Return the search words that find a written word: its own, its parts', and those that it has without accents."""
    if language == ENGLISH:
        return frozenset(_folded(written, language))
    parts = [part for word in fold(written.lower(), language).split() for part in compound_parts(word, language)]
    return frozenset(word for one in (written, unaccented(written), *parts) for word in _folded(one, language))


def _findable_words(text: str, language: str) -> set[str]:
    return set[str]().union(*(findable_by(written, language) for written in set(rejoined(text, language).split())))


def pack_ids(ids: list[int]) -> bytes:
    return struct.pack(f"<{len(ids)}q", *ids)


def unpack_ids(packed: Iterable[bytes]) -> set[int]:
    joined = b"".join(packed)
    return set(struct.unpack(f"<{len(joined) // 8}q", joined))


def _key(word: str, language: str) -> bytes:
    """Return a word as the index has it. All but English open with a space and the language, and so sort first."""
    return (word if language == ENGLISH else f" {language} {word}").encode()


def postings(searched: Searched, texts: Iterable[Text]) -> list[dict[str, Any]]:
    """Return the `Posting` rows of the inverted index, from each term's or report's id, text and language."""
    ids = defaultdict(list)
    for id_, text, language in texts:
        for word in _findable_words(text, language):
            ids[_key(word, language)].append(id_)
    return [{"searched": searched, "word": word, "ids": pack_ids(ids[word])} for word in sorted(ids)]


def index(session: Session, searched: Searched, texts: Iterable[Text]) -> None:
    """Add the texts, each with its id and language, to the search index."""
    insert_all(session, Posting, postings(searched, texts))


def unindex(session: Session, searched: Searched, texts: Iterable[Text]) -> None:
    """Remove from the search index what `index` added for these texts. A word that nothing else has leaves no trace."""
    gone = {row["word"]: unpack_ids([row["ids"]]) for row in postings(searched, texts)}
    stored = select(Posting.id, Posting.word, Posting.ids).where(Posting.searched == searched)
    left = {}
    for id_, word, packed in select_in(session, stored, col(Posting.word), gone):
        if not gone[word].isdisjoint(ids := unpack_ids([packed])):
            left[id_] = sorted(ids - gone[word])
    update_all(session, Posting, ((id_, {"ids": pack_ids(ids)}) for id_, ids in left.items() if ids))
    session.exec(delete(Posting).where(among(session, col(Posting.id), (id_ for id_ in left if not left[id_]))))


def indexed_languages(session: Session, searched: Searched) -> list[str]:
    """Return English, and the other languages that the index has. It takes one look-up a language."""
    word, found, after = col(Posting.word), [ENGLISH], b""
    query = select(Posting.word).where(Posting.searched == searched, word < b"!").order_by(word).limit(1)
    while key := session.exec(query.where(word > after)).first():
        found.append(key.split()[0].decode())
        after = _key("", found[-1]) + b"\xff"
    return found


def report_counts(session: Session, words: Iterable[str], language: str) -> Counter[str]:
    """Count the reports of a language that have each search word."""
    query = select(Posting.word, func.length(Posting.ids)).where(Posting.searched == Searched.REPORTS)
    by_key, counts = {_key(word, language): word for word in words}, Counter[str]()
    for key, size in select_in(session, query, col(Posting.word), by_key):
        counts[by_key[key]] += size // len(pack_ids([0]))
    return counts


def matching(session: Session, searched: Searched, search: str) -> set[int]:
    """Return the ids of the terms or reports that have all the words, which are read in each one's own language."""
    return set[int]().union(
        *(matching_in(session, searched, search, one) for one in indexed_languages(session, searched))
    )


def matching_in(session: Session, searched: Searched, search: str, language: str) -> set[int]:
    """Return the ids of a language's terms or reports that have all the words. A word that none has is a prefix.

    An imported abbreviation and its long form each find the other too.
    """
    words, covered, found = words_of(search, language), set[str](), []
    having = partial(_having, session, searched, language)
    for phrase, others in _other_forms(session, search).items():
        if covered.isdisjoint(own := words_of(phrase, language)):
            covered |= own
            found.append(having(own).union(*(having(words_of(other, language), by_prefix=False) for other in others)))
    if words - covered or not found:
        found.append(having(words - covered))
    return set.intersection(*found)


def _other_forms(session: Session, search: str) -> dict[str, list[str]]:
    """Return the phrases of a search that an imported list has, longest first, each with its other forms."""
    words = search.split()[:_MOST_WORDS_ASKED]
    phrases = [
        " ".join(words[at : at + size]) for size in range(_LONGEST_FORM, 0, -1) for at in range(len(words) - size + 1)
    ]
    # An abbreviation that spells a word must be typed in capitals, or "in" would find inches.
    by_id = {term_id(fold(form)): phrase for phrase in phrases for form in (phrase, phrase.lower())}
    found: dict[str, list[str]] = {phrase: [] for phrase in phrases}
    for own, other in ((Meaning.short_id, Meaning.long), (Meaning.long_id, Meaning.short)):
        query = select(own, other).where(col(Meaning.source).is_not(None))
        for id_, text in select_in(session, query, col(own), by_id):
            # The index has no case, so it cannot tell IN from "in".
            found[by_id[id_]] += [text] * (text.lower() not in STOP_WORDS)
    return {phrase: others for phrase, others in found.items() if others}


def _having(
    session: Session, searched: Searched, language: str, words: set[str], *, by_prefix: bool = True
) -> set[int]:
    stored, word_column = select(Posting.ids).where(Posting.searched == searched), col(Posting.word)
    found = []
    for word in sorted(words, key=lambda word: (-len(word), word))[:_MOST_WORDS_ASKED]:
        key = _key(word, language)
        packed = session.exec(stored.where(word_column == key)).all()
        if not packed and by_prefix and len(word) >= _SHORTEST_BEGINNING:
            packed = session.exec(stored.where(word_column > key, word_column < key + b"\xff")).all()
        found.append(unpack_ids(packed))
    return set.intersection(*found) if found else set()


_remembered_words = lru_cache(maxsize=2**13)(words_of)


def has_words(text: str, search: str) -> bool:
    """Tell whether the text has all the search's words, whole or as prefixes. This is for texts too few to index."""
    words, asked = _remembered_words(text), _remembered_words(search)
    return bool(asked) and all(any(_answers(word, one) for word in words) for one in asked)


def first_match(text: str, search: str, language: str = ENGLISH) -> tuple[int, int] | None:
    """Return the start and end of the first run of words with most of the search's words, or None if there is none."""
    asked = words_of(search, language)
    best, run, start = (0, 0, 0), set[str](), 0
    for written in re.finditer(r"[^\s(\[\"]*[^\s.,;:)\]\"]", text):
        if hits := {one for word in findable_by(written[0], language) for one in asked if _answers(word, one)}:
            start, run = start if run else written.start(), run | hits
            best = max(best, (len(run), start, written.end()), key=lambda match: match[0])
            if run == asked:
                break
        else:
            run = set()
    return best[1:] if best[0] else None


def _answers(word: str, asked: str) -> bool:
    return word == asked or (len(asked) >= _SHORTEST_BEGINNING and word.startswith(asked))
