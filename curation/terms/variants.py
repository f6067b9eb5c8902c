"""The spellings of one term, with how often each is written."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from curation.text.folding import fold
from curation.text.rejoining import is_plain, rejoined


def read_variants(text: str, variants: str | None, count: int) -> Counter[str]:
    """From the columns of a `Term`."""
    return Counter(json.loads(variants) if variants else {text: count})


def variant_columns(key: str, variants: Counter[str]) -> dict[str, Any]:
    """A term is shown as the reports write it: in its base form if they have that, and else their commonest.

    A misspelling is shown only when there is nothing else, and a word that a line's end broke is shown whole.
    """
    if len(variants) == 1 and whole(only := next(iter(variants))) == only:
        return {"text": only, "variants": None}

    # In a fixed order, so that ties do not depend on which batch brought which spelling.
    variants = Counter(dict(sorted(variants.items())))

    def preference(form: str) -> tuple[bool, bool, bool, int, bool]:
        is_base = form.lower().replace("-", " ") == key.lower()
        is_right = is_base or fold(form).lower() == key.lower()
        return is_base, is_right, whole(form) == form, variants[form], form.islower()

    return {"text": whole(max(variants, key=preference)), "variants": json.dumps(dict(variants.most_common()))}


def readings(text: str) -> Iterator[str]:
    """The likelier first. A word typed in capitals is an acronym only where the reports have it as one."""
    yield text
    yield text.lower()
    # The word frequencies are slow to load, and only a misspelling needs them.
    from curation.text.normalising import normalise

    yield normalise(text).text


def whole(form: str) -> str:
    """A variant without the breaks in its words. On one line, a line's end has become a space."""
    return form if is_plain(form) else rejoined(form.replace("- ", "-\n")).replace("\n", " ")
