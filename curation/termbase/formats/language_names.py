"""Languages as files name them: by a tag, or by a name such as "English (United States)" or "Deutsch"."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from curation.errors import InputError
from curation.termbase.entries import is_tag, language_tag

UNDETERMINED = "und"
# A name of one word is looked up in these and in the language itself. In all at once, "Male" would be Malay.
_NAMED_IN = ("en", "de", "fr", "es", "it", "nl", "pt")
# Translation tools have these for territories, and Unicode's locale data does not.
_TERRITORIES = {"prc": "CN", "uk": "GB"}
_MOST_WORDS = 8


def language_of(text: str) -> str:
    """Return the tag of a language that is given by its tag or its name, or raise `InputError`."""
    return (not is_tag(text.replace("_", "-")) and named_language(text)) or language_tag(text)


def languages_in(given: str | Sequence[str]) -> list[str]:
    """Return the tags of the languages that a user gives, as a list or between commas."""
    parts = (part.strip() for one in ([given] if isinstance(given, str) else given) for part in one.split(","))
    try:
        return [language_of(part) for part in parts if part]
    except InputError as error:
        raise InputError(f"{error} Separate several by commas in --languages.") from error


@lru_cache(maxsize=4096)
def named_language(text: str) -> str | None:
    """Return the tag for a language's name, which a script, a territory or its own tag may follow.

    The whole text must be such a name: "German notes" is none.
    """
    words = re.findall(r"[\w']+", text.replace("_", " ").casefold())
    for cut in range(len(words) if len(words) <= _MOST_WORDS else 0, 0, -1):
        if language := _language(" ".join(words[:cut])):
            rest = words[cut:]
            if rest[1:] and rest[0] == language and (coded := coded_language("-".join(rest))):
                return coded
            # "German (de)" repeats the language, and names no territory.
            subtags = [] if rest == [language] else _subtags(rest)
            return None if subtags is None else "-".join([language, *subtags])
    return None


@lru_cache(maxsize=4096)
def coded_language(text: str) -> str | None:
    """Return the tag for a code such as de, pt_br or ger, if it is that of a language in common use."""
    from langcodes import Language, tag_is_valid

    if not re.fullmatch(r"[a-z]{2,3}(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3})){0,2}", text) or not tag_is_valid(text):
        return None
    # Unicode's locale data has names in the languages in common use. `has_name_data` would load them all, in 400 MB.
    first, *others = re.split("[-_]", text)
    language = Language.get(first, normalize=len(first) > len("en")).language
    return language_tag("-".join([language, *others])) if language and _names("language", language) else None


def is_variety(tag: str, language: str) -> bool:
    """Return whether a tag is that of the language or of a variety of it, as de-CH is of de."""
    return f"{tag}-".startswith(f"{language}-")


def english_name(tag: str) -> str:
    """Return a language's name, such as "German (Switzerland)"."""
    from babel import Locale

    names, (language, *subtags) = Locale("en"), tag.split("-")
    details = ", ".join(names.territories.get(one) or names.scripts.get(one) or one for one in subtags)
    return f"{names.languages.get(language, language)}{details and f' ({details})'}"


def _language(name: str) -> str | None:
    own = (_code("language", name, UNDETERMINED) or "en").partition("-")[0]
    found = (_code("language", name, one) for one in (*_NAMED_IN, UNDETERMINED if " " in name else own))
    return next((code for code in found if code and coded_language(code.lower())), None)


def _subtags(words: list[str]) -> list[str] | None:
    """Return the script and territory that these words name, or None if they say something else."""
    for cut in range(len(words) + 1):
        first, name = " ".join(words[:cut]), " ".join(words[cut:])
        script = first and _code("script", first, "en")
        territory = name and (_TERRITORIES.get(name) or _code("territory", name, UNDETERMINED) or _territory(name))
        if script is not None and territory is not None:
            return [subtag for subtag in (script, territory) if subtag]
    return None


def _territory(code: str) -> str | None:
    # "English ID" is a column of ids.
    return code.upper() if len(code) == len("us") and code != "id" and coded_language(f"en-{code}") else None


def _code(category: str, name: str, named_in: str) -> str | None:
    """Look a whole name up. langcodes' own search would take any word that starts with one."""
    found = _names(category, named_in).get(name)
    return found[0].decode() if found else None


@cache
def _names(category: str, named_in: str) -> Any:
    from language_data.names import load_trie
    from language_data.util import data_filename

    file = data_filename(f"trie/{named_in}/name_to_{category}.marisa")
    return load_trie(file) if Path(file).exists() else {}
