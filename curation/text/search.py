"""Finding terms and reports by the lemmas of their words."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sqlmodel import Session, col, delete, select

from curation.ids import term_id
from curation.text.folding import WORD, fold, fold_word, lemma
from curation.text.rejoining import rejoined, with_plain_marks
from curation.text.spelling import corrected
from curation.text.stop_words import STOP_WORDS
from models.abbreviations import Meaning
from models.bulk import among, insert_all, select_in, update_all
from models.search import Posting, Searched

_LONGEST_WORD = 64
_SHORTEST_BEGINNING = 3
_MOST_WORDS_ASKED = 32
_LONGEST_FORM = 7


def words_of(text: str) -> set[str]:
    """Return the text's distinct search words."""
    return set(words_in_order(text))


def words_in_order(text: str) -> list[str]:
    """Return the text's search words, in order: folded, corrected and lemmatised."""
    return [word for written in rejoined(text).split() for word in _folded(written)]


@lru_cache(maxsize=2**17)
def _folded(written: str) -> tuple[str, ...]:
    """Return the search words of one written word. It is lowered first, since a search ignores case."""
    words = WORD.findall(rejoined(with_plain_marks(written.lower())))
    parts = (part for word in words for part in fold_word(word).split())
    return tuple(lemma(corrected(part))[:_LONGEST_WORD] for part in parts if any(map(str.isalnum, part)))


def pack_ids(ids: list[int]) -> bytes:
    return struct.pack(f"<{len(ids)}q", *ids)


def unpack_ids(packed: Iterable[bytes]) -> set[int]:
    joined = b"".join(packed)
    return set(struct.unpack(f"<{len(joined) // 8}q", joined))


def postings(searched: Searched, texts: Iterable[tuple[int, str]]) -> list[dict[str, Any]]:
    """Return the `Posting` rows of the inverted index, from each term's or report's id and text."""
    ids = defaultdict(list)
    for id_, text in texts:
        for word in words_of(text):
            ids[word].append(id_)
    return [{"searched": searched, "word": word.encode(), "ids": pack_ids(ids[word])} for word in sorted(ids)]


def index(session: Session, searched: Searched, texts: Iterable[tuple[int, str]]) -> None:
    """Add the texts, each with its id, to the search index."""
    insert_all(session, Posting, postings(searched, texts))


def unindex(session: Session, searched: Searched, texts: Iterable[tuple[int, str]]) -> None:
    """Remove from the search index what `index` added for these texts. A word that nothing else has leaves no trace."""
    gone = {row["word"]: unpack_ids([row["ids"]]) for row in postings(searched, texts)}
    stored = select(Posting.id, Posting.word, Posting.ids).where(Posting.searched == searched)
    left = {}
    for id_, word, packed in select_in(session, stored, col(Posting.word), gone):
        if not gone[word].isdisjoint(ids := unpack_ids([packed])):
            left[id_] = sorted(ids - gone[word])
    update_all(session, Posting, ((id_, {"ids": pack_ids(ids)}) for id_, ids in left.items() if ids))
    session.exec(delete(Posting).where(among(session, col(Posting.id), (id_ for id_ in left if not left[id_]))))


def matching(session: Session, searched: Searched, search: str) -> set[int]:
    """Return the ids of the terms or reports that have all the words. A word that none has is taken as a prefix.

    An imported abbreviation and its long form each find the other too.
    """
    words, covered, found = words_of(search), set[str](), []
    for phrase, others in _other_forms(session, search).items():
        if covered.isdisjoint(own := words_of(phrase)):
            covered |= own
            alternatives = (_having(session, searched, words_of(other), by_prefix=False) for other in others)
            found.append(_having(session, searched, own).union(*alternatives))
    if words - covered or not found:
        found.append(_having(session, searched, words - covered))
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


def _having(session: Session, searched: Searched, words: set[str], *, by_prefix: bool = True) -> set[int]:
    stored, word_column = select(Posting.ids).where(Posting.searched == searched), col(Posting.word)
    found = []
    for word in sorted(words, key=lambda word: (-len(word), word))[:_MOST_WORDS_ASKED]:
        key = word.encode()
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


def first_match(text: str, search: str) -> tuple[int, int] | None:
    """Return the start and end of the first run of words with most of the search's words, or None if there is none."""
    asked = words_of(search)
    best, run, start = (0, 0, 0), set[str](), 0
    for written in re.finditer(r"[^\s(\[\"]*[^\s.,;:)\]\"]", text):
        if hits := {one for word in _folded(written[0]) for one in asked if _answers(word, one)}:
            start, run = start if run else written.start(), run | hits
            best = max(best, (len(run), start, written.end()), key=lambda match: match[0])
            if run == asked:
                break
        else:
            run = set()
    return best[1:] if best[0] else None


def _answers(word: str, asked: str) -> bool:
    return word == asked or (len(asked) >= _SHORTEST_BEGINNING and word.startswith(asked))
