"""Putting a text's month names, and the few words around dates and times, into English.

One set of patterns then reads the dates, times and references of every language. The gloss is never shown or stored.
"""

import calendar
import re
from functools import cache
from unicodedata import normalize

from curation.text.folding import unaccented
from curation.text.languages import ENGLISH, LANGUAGES

# 1er, 1.º, 3de. An English "th" is read as it stands.
_ORDINAL = re.compile(r"\b(\d\d?)(?:\.?[º°o]|er?|ste|de)(?!\w)")
# 14h30, 14 u 30, 14.30 Uhr.
_TIME = re.compile(r"(?i)\b(\d\d?)(?: ?[hu] ?|\.(?=\d\d ?[hu]))([0-5]\d)(?!\d)")


def glossed(text: str, language: str) -> str:
    """Return the text with English for its month names and the words of its language's glossary. Offsets move."""
    if language == ENGLISH or language not in LANGUAGES:
        return text
    pattern, english = _glossary(language)
    text = _TIME.sub(r"\1:\2", _ORDINAL.sub(r"\1", normalize("NFC", text).replace("’", "'")))
    return pattern.sub(lambda found: english[(found.lastindex or 0) - 1], " ".join(text.split()))


@cache
def date_words(language: str) -> frozenset[str]:
    """Return the names of the months and weekdays, as they are written inside a sentence."""
    if language == ENGLISH or language not in LANGUAGES:
        return frozenset([*calendar.month_name, *calendar.month_abbr, *calendar.day_name])
    from babel.dates import get_day_names, get_month_names

    return frozenset([*get_month_names(locale=language).values(), *get_day_names(locale=language).values()])


def _month_names(language: str) -> dict[str, str]:
    """Return the English month for each way to write one in the language, in lower case: whole, short or unaccented."""
    # Only reports in other languages need it.
    from babel.dates import get_month_names

    english = get_month_names(locale=ENGLISH)
    return {
        spelling.lower().rstrip("."): english[number]
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
        for spelling in (name, unaccented(name))
    }


@cache
def _glossary(language: str) -> tuple[re.Pattern[str], list[str]]:
    """Return a pattern with a group for each entry, and the English for each group."""
    from babel.dates import get_day_names

    days = (name for width in ("wide", "abbreviated") for name in get_day_names(width, locale=language).values())
    # A weekday's abbreviation may be a month's too, but only a weekday opens a date before its day.
    entries = {rf"^(?:{'|'.join(day.rstrip('.') for day in days)})[.,]*(?= (?:\w+ )?\d\d?\b)": "Monday"}
    entries |= _month_names(language) | {words: english for english, words in LANGUAGES[language].glossary.items()}
    return re.compile(rf"(?i)(?<![^\W\d])(?:{'|'.join(f'({one})' for one in entries)})(?![^\W\d])"), [*entries.values()]
