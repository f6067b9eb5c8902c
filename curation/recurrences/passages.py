"""Choosing the sentences that show why two texts match, and highlighting the words that they share."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby, product

from curation.recurrences.results import Stretch
from curation.text.search import content_lemmas
from curation.text.sentences import sentence_spans

# How many characters of a text are searched. The passage is for a glance, and must not take long to find.
READ = 20_000
_WRITTEN = re.compile(r"(\w(?:\S*\w)?)")


def linking(first: str, second: str, terms: Collection[str], languages: tuple[str, str]) -> tuple[str, str]:
    """Return the pair of sentences, one from each text, with most in common. The words of `terms` count thrice."""
    stressed = {word for term in terms for language in languages for word in content_lemmas(term, language)}
    pairs = product(_sentences(first, languages[0]), _sentences(second, languages[1]))

    def overlap(pair: tuple[tuple[str, set[str]], ...]) -> float:
        (_, a), (_, b) = pair
        return (len(a & b) + 2 * len(a & b & stressed)) / math.sqrt(len(a | b) + 1)

    (a, _), (b, _) = max(pairs, key=overlap, default=(("", set()), ("", set())))
    return a, b


def weightiest(text: str, weights: Mapping[str, float], language: str) -> str:
    """Return the sentence whose words have the highest total weight, or else the first."""
    scored = ((sum(weights.get(word, 0) for word in sorted(words)), one) for one, words in _sentences(text, language))
    return max(scored, key=lambda pair: pair[0], default=(0, ""))[1]


def marked(sentence: str, words: Collection[str], language: str) -> list[Stretch]:
    """Split a sentence into stretches, flagging those whose lemmas are among `words`."""
    pieces = [piece for piece in _WRITTEN.split(" ".join(sentence.split())) if piece]
    shared = [any(word in words for word in content_lemmas(piece, language)) for piece in pieces]
    for at in range(1, len(pieces) - 1):
        shared[at] = shared[at] or (pieces[at] == " " and shared[at - 1] and shared[at + 1])
    runs = groupby(zip(pieces, shared, strict=True), key=lambda piece: piece[1])
    return [Stretch("".join(piece for piece, _ in run), is_shared) for is_shared, run in runs]


def as_written(text: str, words: list[str], language: str) -> list[str]:
    """Return each lemma as the text first spells it. A compound that holds several of them is returned once."""
    spellings: dict[str, str] = {}
    for written in dict.fromkeys(_WRITTEN.findall(text, 0, READ)):
        for word in content_lemmas(written, language):
            spellings.setdefault(word, written)
    return list(dict.fromkeys(spellings[word] for word in words if word in spellings))


def _sentences(text: str, language: str) -> Iterator[tuple[str, set[str]]]:
    sentences = (text[start:end] for start, end in sentence_spans(text[:READ], language))
    return ((sentence, set(content_lemmas(sentence, language))) for sentence in sentences)
