"""The spellings of one term, with how often each is written."""

import json
from collections import Counter
from typing import Any


def read_variants(text: str, variants: str | None, count: int) -> Counter[str]:
    """From the columns of a `Term`."""
    return Counter(json.loads(variants) if variants else {text: count})


def variant_columns(key: str, variants: Counter[str]) -> dict[str, Any]:
    """A term is shown as the reports write it: in its base form if they have that, and else their commonest."""
    if len(variants) == 1:
        return {"text": next(iter(variants)), "variants": None}

    def preference(form: str) -> tuple[bool, int, bool]:
        return form.lower().replace("-", " ") == key.lower(), variants[form], form.islower()

    return {"text": max(variants, key=preference), "variants": json.dumps(dict(variants.most_common()))}
