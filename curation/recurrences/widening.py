"""What else a query means: the words behind its typos, and the other names of its terms."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from string import ascii_lowercase

from sqlmodel import Session, col, func, or_, select

from curation.ids import term_id
from curation.recurrences.features import telling_words
from curation.termbase.synonyms import synonyms_of
from curation.text.folding import WORD, fold, lemma
from curation.text.rejoining import is_known
from curation.text.search import pack_ids
from curation.text.stop_words import STOP_WORDS
from models.abbreviations import Meaning
from models.bulk import among, select_in
from models.search import Posting, Searched

LETTERS = re.compile(r"\b[A-Za-z]+\b")
_SHORTEST_TYPO, _LONGEST_TYPO, _MOST_TYPOS = 4, 24, 8
# Reports have typos too, but far less often than the word that was meant.
_TIMES_COMMONER = 50
_LONGEST_TERM, _WORDS_WIDENED = 5, 200


def corrections(session: Session, text: str) -> dict[str, str]:
    """For each word that no dictionary has, the word one slip away that far more reports have. Keys are as written."""
    written = dict.fromkeys(LETTERS.findall(text))
    doubtful = (one for one in written if _SHORTEST_TYPO <= len(one) <= _LONGEST_TYPO and not is_known(one))
    folded = {one: words[0] for one in islice(doubtful, _WORDS_WIDENED) if (words := telling_words(one))}
    present, meant = _reports_with(session, folded.values()), {}
    # An acronym is one slip away from many others.
    suspects = [one for one, word in folded.items() if not (present[word] and len(one) <= len("ABCDE"))]
    for typo in sorted(suspects, key=lambda one: present[folded[one]])[:_MOST_TYPOS]:
        near = {one: lemma(one) if is_known(one) else one for one in _one_slip_away(typo.lower())}
        counts = _reports_with(session, near.values())
        best = min(near, key=lambda one: (-counts[near[one]], one))
        if counts[near[best]] > _TIMES_COMMONER * present[folded[typo]]:
            meant[typo] = best
    return meant


def other_names(session: Session, text: str) -> dict[str, list[str]]:
    """For each phrase that has any: its synonyms in the termbase, and its commonest abbreviation or long form."""
    phrases = list(dict.fromkeys(_phrases(WORD.findall(text)[:_WORDS_WIDENED])))
    found, by_id = synonyms_of(session, phrases), {term_id(fold(phrase)): phrase for phrase in phrases}
    # What reports put in brackets after a single word is mostly a local code, not a name for it.
    is_telling = or_(col(Meaning.long).contains(" "), col(Meaning.source).is_not(None))
    for own, other in ((Meaning.short_id, Meaning.long), (Meaning.long_id, Meaning.short)):
        query = select(own, other).where(among(session, col(own), by_id), is_telling)
        for id_, name in dict(session.exec(query.order_by(col(Meaning.count), col(other))).all()).items():
            if name not in found.setdefault(by_id[id_], []):
                found[by_id[id_]].append(name)
    return {phrase: found[phrase] for phrase in phrases if phrase in found}


def _phrases(words: Sequence[str]) -> Iterator[str]:
    ends = [word.isupper() or word.lower() not in STOP_WORDS for word in words]
    for start in (at for at, may_end in enumerate(ends) if may_end):
        for last in range(start, min(start + _LONGEST_TERM, len(words))):
            if not words[last][0].isalnum():
                break
            if ends[last]:
                yield " ".join(words[start : last + 1])


def _one_slip_away(word: str) -> Iterator[str]:
    """A letter added, dropped or changed, or two swapped."""
    for left, right in ((word[:at], word[at:]) for at in range(len(word) + 1)):
        yield from (left + letter + rest for letter in ("", *ascii_lowercase) for rest in (right, right[1:]))
        yield left + right[1:2] + right[:1] + right[2:]


def _reports_with(session: Session, words: Iterable[str]) -> Counter[str]:
    query = select(Posting.word, func.length(Posting.ids)).where(Posting.searched == Searched.REPORTS)
    counts = Counter[str]()
    for word, size in select_in(session, query, col(Posting.word), {word.encode() for word in words}):
        counts[word.decode()] += size // len(pack_ids([0]))
    return counts
