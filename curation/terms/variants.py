"""The spellings of one term, with how often each is written."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from curation.text.folding import fold
from curation.text.languages import ENGLISH
from curation.text.rejoining import is_plain, rejoined


def read_variants(text: str, variants: str | None, count: int) -> Counter[str]:
    """Return each spelling's count, from the columns of a `Term`."""
    return Counter(json.loads(variants) if variants else {text: count})


def variant_columns(key: str, variants: Counter[str], language: str = ENGLISH) -> dict[str, Any]:
    """Return a `Term`'s `text` and `variants` columns for these spellings.

    The text is the base form if the reports have it, and else their commonest spelling. A misspelling is chosen only
    when there is nothing else, and a word broken at a line's end is shown whole.
    """
    if len(variants) == 1 and whole(only := next(iter(variants)), language) == only:
        return {"text": only, "variants": None}

    # In a fixed order, so that ties do not depend on which batch brought which spelling.
    variants = Counter(dict(sorted(variants.items())))

    def preference(form: str) -> tuple[bool, bool, bool, int, bool]:
        is_base = form.lower().replace("-", " ") == key.lower()
        is_right = is_base or fold(form, language).lower() == key.lower()
        return is_base, is_right, whole(form, language) == form, variants[form], form.islower()

    text = whole(max(variants, key=preference), language)
    return {"text": text, "variants": json.dumps(dict(variants.most_common()))}


def readings(text: str, language: str = ENGLISH) -> Iterator[str]:
    """Yield the ways to read a typed term, likeliest first: as typed, in lower case, and normalised.

    A word typed in capitals is thus an acronym only where the reports have it as one.
    """
    yield text
    yield text.lower()
    # The word frequencies are slow to load, and only a misspelling needs them.
    from curation.text.normalising import normalise

    yield normalise(text, language).text


def whole(form: str, language: str = ENGLISH) -> str:
    """Return the variant with its broken words rejoined. A line's end has already become a space in it."""
    return form if is_plain(form) else rejoined(form.replace("- ", "-\n"), language).replace("\n", " ")
