"""Guessing POS tags in a language that has no tagger. They are the Penn Treebank's, as in English."""

import re
from collections.abc import Sequence
from functools import lru_cache

import simplemma

from curation.text.folding import LINK, is_acronym
from curation.text.inflection import inflected_forms
from curation.text.languages import LANGUAGES, zipf
from curation.text.passages import BREAK, STOP
from curation.text.rejoining import is_known
from curation.text.stop_words import function_words

_BEFORE_A_SENTENCE = {"\n", ".", "!", "?", ":", "¿", "¡"}
_NOUNS, _VERBS = {"NN", "NNP"}, {"VB", "VBN", "VBZ"}
_CONTENT = {"NN", "JJ", *_VERBS}
# On the Zipf scale. A noun's plural is seldom rarer than this, and a verb's form that looks like one nearly always.
_RARER_PLURAL = 1.5


def guess_tags(forms: Sequence[str], language: str) -> list[str]:
    """Return a tag for each word, from the function words, the word's case, lemma and ending, and its neighbours.

    Every word of a language that Termtide does not analyse is a stop word.
    """
    pairs = zip(forms, ["\n", *forms], strict=False)
    tags = [BREAK, *(_alone(form, before in _BEFORE_A_SENTENCE, language) for form, before in pairs), BREAK]
    for at, form in enumerate(forms, 1):
        if tags[at] in _CONTENT:
            tags[at] = _in_context(form, tags[at - 1], tags[at], tags[at + 1], language)
    return tags[1:-1]


@lru_cache(maxsize=2**17)
def _alone(form: str, opens_sentence: bool, language: str) -> str:
    """Return the likeliest tag of a word by itself."""
    if not form[0].isalnum():
        return BREAK if form == "\n" else "PUNCT"
    if LINK.fullmatch(form):
        return "LINK"
    if not any(map(str.isalpha, form)):
        return "NUMBER"
    if language not in LANGUAGES:
        return STOP
    if is_acronym(form) and form.isalpha():
        return "NNP"
    if tag := function_words(language).get(lower := form.lower()):
        return tag
    row, lemma = LANGUAGES[language], simplemma.lemmatize(lower, language)
    if form[0].isupper() and not opens_sentence:
        return "NN" if row.capitalises_nouns else "NNP"
    if form[0].isupper() and row.capitalises_nouns and simplemma.lemmatize(form, language).istitle():
        return "NN"
    if _ends_in(row.adjective, lower):
        return "JJ"
    if is_known(lower, language) and _is_verb(lemma, language):
        return "VB" if lemma == lower else "VBN" if _ends_in(row.participle, lower) else "VBZ"
    return "JJ" if row.capitalises_nouns else "NN"


def _is_verb(lemma: str, language: str) -> bool:
    """Tell whether a lemma is an infinitive. A noun may end as one does, but has a plural: the French levier."""
    if not (lemma.islower() and _ends_in(LANGUAGES[language].infinitive, lemma)):
        return False
    usual = max(zipf(lemma, language) - _RARER_PLURAL, 0)
    return all(zipf(one, language) <= usual for one in inflected_forms(lemma, language))


def _ends_in(pattern: str, word: str) -> bool:
    return re.search(f"(?:{pattern})$", word) is not None


def _in_context(form: str, before: str, tag: str, after: str, language: str) -> str:
    """Return a word's tag, given its own likeliest and its neighbours'. Many nouns look like verbs: a French vanne."""
    row, is_introduced = LANGUAGES[language], before == "DT" or (before == "IN" and tag != "VB")
    if row.capitalises_nouns:
        # Only a sentence's first word is in doubt.
        is_open = before in {BREAK, "PUNCT"} and after == "NN" and is_known(form, language)
        is_open = is_open and simplemma.lemmatize(form.lower(), language).islower()
        return "JJ" if is_open and _alone(form.lower(), False, language) == "JJ" else tag
    if row.head_first:
        return "NN" if is_introduced else "JJ" if tag in {"NN", "VBN"} and before in {*_NOUNS, "JJ"} else tag
    if tag in {"JJ", "VBN"} and (after in _NOUNS or (is_introduced and after in _VERBS)):
        return "JJ"
    return "NN" if tag in _VERBS and (is_introduced or before == "JJ") else tag
