"""Finding the language of reports."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.text.compounds import compound_parts
from curation.text.languages import ENGLISH, LANGUAGES, language_code, language_name, listed_function_words
from curation.text.stop_words import STOP_WORDS
from models.tables import Report

_LOOKED_AT, _REPORTS_SAMPLED = 2000, 1000
_WORD = re.compile(r"[^\W\d_]+")
# In UTF-8, so that fewer characters will do in a script that says more with each.
_FEWEST_BYTES = 30
# The short ones are words of many languages.
_ENGLISH = {word for word in STOP_WORDS if len(word) > 2} - {"also", "was", "per", "via", "will"} | {"of", "to"}
_FUNCTION_SHARE = 0.1
# Of the words with more than three letters, in a language's dictionary.
_KNOWN_SHARE, _SURELY_ENGLISH = 0.6, 0.8
# The identifier confuses near languages in a short text, such as Spanish and Galician, so ours get a start.
_LIKELIEST, _POSSIBLE, _START = 3, 0.01, 0.15
# Without a dictionary to confirm it, the identifier is believed only on this much of the Latin script.
_SURE, _FEWEST_UNCONFIRMED = 0.9, 200


def languages_of(reports: Sequence[tuple[str, str, str]], usual: str = ENGLISH) -> list[str]:
    """Return each report's language, given its file, its text and its language or "" if the user gave none.

    One that is too short to tell gets the commonest in its file, or else in all the files, or else the `usual` one.
    """
    found = [given or detect(text) for _, text, given in reports]
    votes, untold = defaultdict[str, Counter[str]](Counter), defaultdict[str, list[str]](list)
    for (file, text, _), language in zip(reports, found, strict=True):
        if language:
            votes[file][language] += 1
        else:
            untold[file].append(text)
    for file, texts in untold.items():
        # Together they may be long enough. If they are and still tell nothing, they are shorthand.
        together = " ".join(texts[:: 1 + sum(map(len, texts)) // _LOOKED_AT])
        if language := detect(together) or _of_shorthand(_words(together), usual):
            votes[file] = Counter({language: len(texts)}) + votes[file]
    # Near languages share most words of a short row, which then takes its file's.
    for at, ((file, text, given), language) in enumerate(zip(reports, found, strict=True)):
        if language and not given and _fits_as_well(text, commonest := votes[file].most_common(1)[0][0], language):
            found[at] = commonest
    in_all = sum(votes.values(), Counter[str]()) or Counter([usual])
    return [one or (votes[file] or in_all).most_common(1)[0][0] for one, (file, *_) in zip(found, reports, strict=True)]


def detect(text: str) -> str | None:
    """Return the code of a text's language, or None if the text is too short or too odd to tell.

    Shorthand and lists of parts mislead the identifier, which is also slow to load. So it is asked only about what does
    not look English, and a dictionary must confirm its answer.
    """
    words = _words(text)
    if (size := _size(words)) < _FEWEST_BYTES:
        return None
    english = sum(word in _ENGLISH for word in words)
    foreign = max(sum(map(own.__contains__, words)) for own in _foreign_words())
    if english > foreign and english >= max(_FUNCTION_SHARE * len(words), 2):
        return ENGLISH
    long = [word for word in words if len(word) > 3] or words
    in_english = _known_share(long, ENGLISH) or 0
    if in_english >= _KNOWN_SHARE and foreign < max(_FUNCTION_SHARE * len(words), 2):
        return ENGLISH if in_english >= _SURELY_ENGLISH else None
    ranked: list[tuple[str, float]] = _identifier().rank(" ".join(words))[:_LIKELIEST]
    shares = {code: _known_share(long, code) for code, probability in ranked if probability >= _POSSIBLE}
    confirmed = {code: share for code, share in shares.items() if share and share >= max(_KNOWN_SHARE, in_english)}
    if confirmed:
        return max(confirmed, key=lambda code: confirmed[code] + _START * (code in LANGUAGES))
    (likeliest, probability), is_latin = ranked[0], size < 1.5 * sum(map(len, words))
    is_sure = probability >= _SURE and in_english < _KNOWN_SHARE / 2 and (size >= _FEWEST_UNCONFIRMED or not is_latin)
    return str(likeliest) if is_sure and likeliest != "zxx" else None


def is_borne_out(stated: Iterable[tuple[str, str]]) -> bool:
    """Tell whether a column gives its table's languages, from some of its texts, each with its cell."""
    agreeing = [
        bool(code := language_code(cell)) and detect(text) in {code, None} for text, cell in stated if cell.strip()
    ]
    return 2 * sum(agreeing) > len(agreeing)


def checked_language(text: str) -> str:
    """Return the code of the language that a user names, or raise `InputError`."""
    if code := language_code(text):
        return code
    raise InputError(f"{text[:40]!r} is not a language. Give a code, such as {', '.join(LANGUAGES)}, or a name.")


def report_languages(session: Session) -> dict[str, int]:
    """Return the number of reports in each language, commonest first."""
    query = select(Report.language, func.count()).group_by(col(Report.language))
    return dict(sorted(session.exec(query), key=lambda row: (-row[1], row[0])))


def assumed_languages(session: Session, limit: int | None = None) -> dict[int, str]:
    """Find the language of the reports that release 0.1.0 took for English, or of the latest few, by id."""
    query = select(Report).where(col(Report.language_is_assumed)).order_by(col(Report.id).desc()).limit(limit)
    reports = {one.id: (f"{one.batch_id} {one.source}", one.content, "") for one in session.exec(query)}
    return dict(zip(reports, languages_of([*reports.values()]), strict=True))


def taken_for_english(session: Session) -> str | None:
    """Return a sentence if some of the latest reports that release 0.1.0 took for English are not, or else None."""
    foreign = sorted(set(assumed_languages(session, _REPORTS_SAMPLED).values()) - {ENGLISH})
    return f"Reports in {', '.join(map(language_name, foreign))} were analysed as English." if foreign else None


def _fits_as_well(text: str, language: str, found: str) -> bool:
    """Tell whether another language's dictionary confirms the text, and no less than that of the one `found`."""
    if language == found:
        return False
    other, own = (_known_share(_words(text), code) or 0 for code in (language, found))
    return other >= max(own, _KNOWN_SHARE)


def _of_shorthand(words: list[str], usual: str) -> str | None:
    """Return the language of words that no dictionary confirms: English, or the `usual` one if it has more of them."""
    if _size(words) < _FEWEST_BYTES:
        return None
    return max([ENGLISH, usual], key=lambda code: _known_share(words, code) or 0) if usual != ENGLISH else ENGLISH


def _words(text: str) -> list[str]:
    """Return the words in the middle of the text, in lower case. Its ends are likelier to be a form's own wording."""
    middle = max(len(text) - _LOOKED_AT, 0) // 2
    return _WORD.findall(text[middle : middle + _LOOKED_AT].lower())


def _size(words: list[str]) -> int:
    return sum(len(word.encode()) for word in words)


@cache
def _foreign_words() -> list[set[str]]:
    """Return each language's function words, less those that English has too."""
    return [{word.removesuffix("'") for word in listed_function_words(code)} - STOP_WORDS for code in LANGUAGES]


def _known_share(words: list[str], language: str) -> float | None:
    """Return the share of the words that a language's dictionary has, whole or in parts. None if it has none."""
    from simplemma import is_known

    def knows(word: str) -> bool:
        return is_known(word, language, low_memory=language not in LANGUAGES) or bool(compound_parts(word, language))

    try:
        return sum(map(knows, words)) / len(words)
    except ValueError:
        return None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
