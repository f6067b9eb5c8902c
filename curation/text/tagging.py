"""Guessing POS tags in a language that has no tagger. They are the Penn Treebank's, as in English."""

import re
from collections.abc import Sequence
from functools import lru_cache

import simplemma

from curation.text.folding import LINK, fold_word, is_acronym
from curation.text.languages import LANGUAGES
from curation.text.passages import BREAK, STOP
from curation.text.rejoining import is_known
from curation.text.stop_words import function_words

_BEFORE_A_SENTENCE = {"\n", ".", "!", "?", ":", "¿", "¡"}


def guess_tags(forms: Sequence[str], language: str) -> list[str]:
    """Return a tag for each word, from the language's function words, the word's case and its lemma.

    Every word of a language that Termtide does not analyse is a stop word.
    """
    previous = ["\n", *forms]
    return [_guess(form, before in _BEFORE_A_SENTENCE, language) for form, before in zip(forms, previous, strict=False)]


@lru_cache(maxsize=2**17)
def _guess(form: str, opens_sentence: bool, language: str) -> str:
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
    if is_known(lower, language) and re.search(f"(?:{row.infinitive})$", lemma) and fold_word(lemma, language) == lemma:
        return "VB" if lemma == lower else "XX"
    return "JJ" if row.capitalises_nouns else "NN"
