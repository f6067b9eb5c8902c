"""Words that say nothing of a subject.

The lists of spaCy and scikit-learn will not do for technical text: they stop fire, system, top, side and empty.
"""

import runpy
from functools import cache
from importlib.metadata import distribution

import simplemma

from curation.text.inflection import is_base_form
from curation.text.languages import ENGLISH, LANGUAGES, listed_function_words

AUXILIARIES = frozenset("am is are was were be been being has have had do does did".split())  # noqa: SIM905
STOP_WORDS = AUXILIARIES | frozenset(
    """
    a about above across after again against all almost along already also although always among an and another any
    around as at because before behind below between both but by can cannot could doing during each either else even
    ever every few for from further having he her here hers herself him himself his how however i if in into it its
    itself just many may me might more most much must my myself neither never no nor not now of off often on once only
    onto or other our ours ourselves out over own per quite rather same several shall she should since so some still
    such than that the their theirs them themselves then there therefore these they this those though through
    throughout thus to too toward towards under unless until up upon us very via we what when where whereas whether
    which while who whom whose why will with within without would yet you your yours yourself
    """.split()  # noqa: SIM905
)


@cache
def stop_words(language: str = ENGLISH) -> frozenset[str]:
    """Return a language's stop words, in lower case."""
    return STOP_WORDS if language == ENGLISH else frozenset(function_words(language))


@cache
def function_words(language: str) -> dict[str, str]:
    """Return the tag of each function word of a language other than English.

    One of spaCy's stop words has the tag of its lemma, if that is listed. Otherwise it is taken for an adverb, unless
    it inflects: then it is a noun, an adjective or a verb, which a term may need.
    """
    listed = listed_function_words(language)
    if language not in LANGUAGES:
        return listed
    # Importing spaCy takes seconds, and a search needs only this list.
    file = distribution("spacy").locate_file(f"spacy/lang/{language}/stop_words.py")
    lemmas = {word: simplemma.lemmatize(word, language) for word in sorted(runpy.run_path(str(file))["STOP_WORDS"])}
    adverbs = {word: "RB" for word, lemma in lemmas.items() if lemma == word and not is_base_form(word, language)}
    return adverbs | {word: listed[lemma] for word, lemma in lemmas.items() if lemma in listed} | listed
