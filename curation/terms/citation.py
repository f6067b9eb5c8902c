"""A term's citation form, in which a termbase lists it: singular, with capitals only for names and acronyms."""

import re
from collections import Counter
from collections.abc import Callable, Container, Mapping
from itertools import compress

import simplemma
from sqlmodel import Session, col, select

from curation.ids import term_id
from curation.terms.abbreviations import language_by_id
from curation.terms.lookup import id_of
from curation.terms.variants import read_variants, whole
from curation.text.folding import fold, fold_word, split_words, unaccented
from curation.text.inflection import is_adjective, singulars
from curation.text.languages import ENGLISH, language_of
from curation.text.rejoining import is_known
from curation.text.stop_words import function_words
from curation.text.tagging import guess_tags
from models.bulk import select_in
from models.tables import Term

_LETTERS = re.compile(r"(?<![\w'’])[^\W\d_]+(?!\w)")
_ANY_LETTERS = re.compile(r"[^\W\d_]+")
# The head of "loss of offsite power" stands before the preposition.
_HEAD = re.compile(r"(?<![\w'’])[^\W\d_]+(?= (?:of|for|to|in|on|against) |$)", re.IGNORECASE)
# A capitalised phrase with such a head names a body, a place or a law, although its words are common ones.
_HEAD_OF_NAME = re.compile(
    "academy|act|administration|agency|association|authority|bureau|canyon|city|college|commission|"
    "committee|community|company|convention|corporation|council|county|court|creek|department|federation|foundation|"
    "institute|island|kingdom|laboratory|lake|ministry|nations|ocean|office|organi[sz]ation|parliament|republic|"
    "river|sea|society|states|treaty|union|university|valley"
)
# These heads name equipment too, as in "Charging Station" and "Dew Point", so they need more evidence.
_HEAD_OF_SITE = re.compile("bank|bay|board|plant|station")
_HEAD_OF_PLACE = re.compile("beach|cliffs|falls|ferry|gulf|harbou?r|hills?|mountains?|park|point|ridge")
_START_OF_NAME = re.compile(r"(?:Federal|Fort|International|Lake|Mount|National|Royal|United) ")
# The dictionary lacks many technical words, but no name ends like these: annunciator, depressurization, blowdown.
_COMMON_ENDING = re.compile(r"\w{3,}(?:ation|ator|i[sz]er|ility|meter|down|out|up|off|water)s?")
# In the singular these are other words, or the dictionary takes them for another's plural.
_KEPT_PLURAL = re.compile(
    r"(?i)\b(?:arms|axes|bases|bellows|customs|damages|goods|leaves|lives|mains|media|pliers|premises|proceeds|"
    r"statistics|tailings|tongs|works)(?= (?:of|for|to|in|on|against) |$)"
)
# An adjective with the ending of any case: elektrischen, persönlicher.
_DECLINED = re.compile(r"(\w+e)[nr]?")
# A name has its capitals in at least this share of its uses.
_NEARLY_ALWAYS = 0.8
# A phrase that has capitals this often, and whose words never go without, does not owe them to a heading.
_ALWAYS = 3


def citation_forms(session: Session, spellings: Mapping[int, Counter[str]]) -> dict[int, str]:
    """Return the citation form of each term, given its id and how often each spelling is written."""
    languages = language_by_id(session, spellings)
    english = (of_term for id_, of_term in spellings.items() if languages[id_] == ENGLISH)
    capitalised = (text for of_term in english for text in of_term if not text.islower())
    words = {term_id(fold_word(word)): fold_word(word) for text in capitalised for word in _LETTERS.findall(text)}
    rows = select_in(session, select(Term.id, Term.text, Term.variants), col(Term.id), words)
    in_lower_case = {words[id_] for id_, text, more in rows if any(map(str.islower, read_variants(text, more, 1)))}
    return {id_: citation_form(id_, of_term, in_lower_case, languages[id_]) for id_, of_term in spellings.items()}


def citation_form(
    id_: int, spellings: Counter[str], in_lower_case: Container[str] = (), language: str = ENGLISH
) -> str:
    """Return a term's citation form. `in_lower_case` has the folded English words that the reports write so elsewhere.

    The result always spells the same term: where a change would make another of it, the change is not made.
    """

    def is_it(text: str) -> bool:
        return id_of(text, language) == id_

    if language != ENGLISH:
        return _with_agreement(spellings, language, is_it)
    plurals = {one for one in spellings if _KEPT_PLURAL.search(one)}
    is_plural = 2 * sum(spellings[one] for one in plurals) > spellings.total()

    def preference(one: str) -> tuple[bool, bool, bool, int, str]:
        is_base = one in plurals if is_plural else fold(one).lower() == one.lower().replace("-", " ")
        return is_it(one), not one.isupper(), is_base, spellings[one], one

    text = whole(max(spellings, key=preference) if len(spellings) > 1 else next(iter(spellings)))
    if not text.islower():
        if _is_name(text, spellings, in_lower_case):
            return text
        own = {fold_word(word) for one in spellings for word in _LETTERS.findall(one) if word.islower()}
        lowered = _LETTERS.sub(lambda word: _in_its_own_case(word, own, in_lower_case), text)
        text = next(filter(is_it, [lowered, text, text.lower()]), text)
    # A unit keeps its plural: gallons per minute.
    singular = text if is_plural or " per " in text else _HEAD.sub(lambda head: _singular(head[0]), text, count=1)
    return singular if singular != text and is_it(singular) else text


def _with_agreement(spellings: Counter[str], language: str, is_it: Callable[[str], bool]) -> str:
    """Return the citation form in a language whose adjectives agree with their noun, so that no word changes alone."""
    row = language_of(language)

    def preference(one: str) -> tuple[bool, bool, bool, int, int, str]:
        words = split_words(one.lower(), language) or [one]
        is_base = [fold_word(word, language) == word.replace("-", " ") for word in words]
        # A case ending makes an adjective longer.
        shortness = -len(one) * row.capitalises_nouns
        return is_it(one), not one.isupper(), is_base[0 if row.head_first else -1], shortness, spellings[one], one

    text = whole(max(spellings, key=preference), language)
    count, capitalised = spellings.total(), sum(times for one, times in spellings.items() if one[0].isupper())
    is_name = capitalised >= _NEARLY_ALWAYS * count and (count >= _ALWAYS or not text[1:].islower())
    if is_name and not row.capitalises_nouns and not text.isupper():
        return text
    cased = _ANY_LETTERS.sub(lambda word: _in_dictionary_case(word, spellings, language), text)
    text = cased if is_it(cased) else text
    singular = _romance_singular(text, language) if row.head_first else _uninflected(text, language)
    return singular if is_it(singular) else text


def _in_dictionary_case(found: re.Match[str], spellings: Counter[str], language: str) -> str:
    """Return a word without the capitals that it owes to a heading or to the start of a sentence."""
    word, text = found[0], found.string
    if word.isupper() and len(word) > len("ACRON") and text.isupper():
        word = word.capitalize()
    if not word.istitle() or len(word) == 1:
        return word
    if language_of(language).capitalises_nouns:
        rest = text[found.end() :]
        is_modifier = rest.startswith(" ") and guess_tags([word, *rest.title().split()], language)[0] != "NN"
        return word.lower() if is_modifier and (text.isupper() or not found.start()) else word
    is_common = any(word.lower() in one for one in spellings) or simplemma.lemmatize(word, language).islower()
    return word.lower() if is_common else word


def _uninflected(text: str, language: str) -> str:
    """Return a word in its base form. A phrase's adjectives need their noun's gender, so it stays unless that shows."""
    *before, last = text.split()
    start, hyphen, word = last.rpartition("-")
    if not word[1:].islower():
        return text
    base, feminine = fold_word(word, language), language_of(language).feminine
    if word.istitle() and base != word.lower() and is_adjective(base, language):
        # A noun made of one keeps an ending: Sicherheitsbeauftragte.
        base, feminine = base + "e", ""
    adjectives = [_DECLINED.fullmatch(one) for one in before if one not in function_words(language)]
    if before and not (feminine and re.fullmatch(feminine, base) and word.istitle()):
        return text
    stems = [found[1] for found in adjectives if found and found[1].islower()]
    return " ".join([*stems, start + hyphen + word[0] + base[1:]]) if len(stems) == len(before) else text


def _romance_singular(text: str, language: str) -> str:
    """Return a phrase with the words before its first preposition in the singular: all of them, or none."""
    words, tags = text.split(), function_words(language)
    size = next((at for at, word in enumerate(words) if split_words(word, language)[0] in tags), len(words))
    plural = re.compile(rf"(?:{language_of(language).plural})$")
    is_plural = [word.islower() and plural.search(word) and fold(word, language) != word for word in words[:size]]
    if not any(is_plural[:1]) or any(tags.get(word) == "CC" for word in words[size : size + 1]):
        return text
    for at in compress(range(size), is_plural):
        key, stems = fold(words[at], language), singulars(words[at], language)
        # The stress may move, and an accent with it: vibraciones, vibración.
        stems += [key] * (unaccented(key) in map(unaccented, stems))
        if not (same := [one for one in stems if fold(one, language) == key]):
            return text
        words[at] = same[0]
    return " ".join(words)


def _is_name(text: str, spellings: Counter[str], in_lower_case: Container[str]) -> bool:
    """Tell whether a phrase is a name as a whole."""
    if not (found := _HEAD.search(text)) or not (head := found[0]).istitle():
        return False
    count = spellings.total()
    if sum(times for one, times in spellings.items() if head.lower() not in one) < _NEARLY_ALWAYS * count:
        return False
    words, before = text.split(), text[: found.start()].split()
    is_modified = bool(before) and fold_word(before[-1]) in in_lower_case
    if _HEAD_OF_NAME.fullmatch(head.lower()) or _START_OF_NAME.match(text):
        return True
    if _HEAD_OF_SITE.fullmatch(head.lower()):
        return len(words) > 2 or not is_modified
    if _is_proper_noun(head, in_lower_case) and (is_known(head) or not is_modified):
        return True
    if len(words) == 1 or count < _ALWAYS:
        return False
    if _HEAD_OF_PLACE.fullmatch(head.lower()):
        return all(head in one or one.isupper() for one in spellings)
    is_common = any(fold_word(word) in in_lower_case for word in words)
    starts_with_name = words[0].istitle() and _is_proper_noun(words[0], in_lower_case)
    return fold_word(head) == head.lower() and (starts_with_name or not is_common)


def _is_proper_noun(word: str, in_lower_case: Container[str]) -> bool:
    if fold_word(word) in in_lower_case or _COMMON_ENDING.fullmatch(word):
        return False
    return not simplemma.lemmatize(word, lang="en").islower()


def _in_its_own_case(found: re.Match[str], own: Container[str], in_lower_case: Container[str]) -> str:
    """Return a word of the text in lower case, unless it is a name, an acronym or a letter."""
    word, text = found[0], found.string
    if len(word) == 1:
        return word
    if word.istitle():
        # Beside a common word with a capital, an unknown word's capital proves nothing: Reactor Drywell Cooler.
        before = text[: found.start()].split()[-1:]
        is_unsure = not is_known(word) and any(one.istitle() and fold_word(one) in in_lower_case for one in before)
        is_name = fold_word(word) not in own and not is_unsure and _is_proper_noun(word, in_lower_case)
        return word if is_name else word.lower()
    if not text.isupper() or word == text:
        return word.lower() if word.isupper() and len(word) > len("ACRON") and is_known(word) else word
    # Its word frequencies are slow to load, and few terms are written in capitals only.
    from curation.text.capitals import is_ordinary

    return word.lower() if is_ordinary(word) else word


def _singular(word: str) -> str:
    if word.endswith("s") and word[:-1].isupper():
        return word[:-1]
    if word.endswith("ies") and not is_known(word):
        # It may end in -y or in -ie, as picocurie does.
        return word
    return fold_word(word) if word.islower() and word.isascii() else word
