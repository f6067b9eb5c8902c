"""Detecting reports that are not in English, the one language that is analysed."""

import re
from functools import cache
from typing import Any

from curation.text.stop_words import STOP_WORDS

_LOOKED_AT = 2000
_WORD = re.compile(r"[^\W\d_]+")
_FEWEST_LETTERS = 40
# The short ones are words of many languages.
_ENGLISH = {word for word in STOP_WORDS if len(word) > 2} - {"also", "was", "per", "via", "will"} | {"of", "to"}
_ENGLISH_SHARE = 0.1
_KNOWN_SHARE = 0.6
_SURE = 0.5
_NO_OTHER = {"en", "zxx"}  # The second is the code for what is no language.


def other_language(text: str) -> str | None:
    """Return the ISO code of a text's language, or None if it is English or uncertain.

    Shorthand and lists of parts mislead the identifier, so it is asked only if many of the words are unknown.
    """
    middle = max(len(text) - _LOOKED_AT, 0) // 2
    words = _WORD.findall(text[middle : middle + _LOOKED_AT].lower())
    weight = sum(len(word.encode()) for word in words)
    if weight < _FEWEST_LETTERS or sum(word in _ENGLISH for word in words) >= _ENGLISH_SHARE * len(words):
        return None
    from curation.text.rejoining import is_known

    long = [word for word in words if len(word) > 3]
    if sum(map(is_known, long)) >= _KNOWN_SHARE * len(long):
        return None
    language, probability = _identifier().classify(" ".join(words))
    return language if language not in _NO_OTHER and probability >= _SURE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
