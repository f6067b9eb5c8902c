"""Writing one language's terms as patterns for spaCy's EntityRuler, one JSON object a line."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from curation.errors import InputError
from curation.termbase.formats.contents import Outgoing
from curation.terms.lookup import term_language
from curation.text.folding import is_acronym


class _Term(NamedTuple):
    concept: str
    text: str
    discouraged: bool


def write_patterns(outgoing: Outgoing) -> Iterator[str]:
    """Yield a line of JSON for each spelling of each term in the language that is wanted.

    Spellings are split by spaCy's own tokenizer, since a pattern that is tokenized another way matches nothing.
    """
    from curation.text.library import spacy

    if outgoing.languages[1:]:
        raise InputError("A spaCy pipeline has one language, so give --languages just one.")
    language = term_language(outgoing.languages[0])
    tokenizer, spellings = spacy.blank(language).tokenizer, outgoing.spellings(language)
    terms = [
        _Term(entry.id, term.text, term.discouraged)
        for entry in outgoing.entries()
        for term in entry.terms
        if term.code == language
    ]
    # Between two labels spaCy would choose by chance. So the first here has the spelling: a warning, if any applies.
    terms.sort(key=lambda term: not term.discouraged)
    variants = [(term, text) for term in terms for text in spellings.get(term.text, ())]
    told_by_case, discouraged, written = _told_by_case(terms), dict[tuple[str, ...], bool](), set()
    for term, text in [(term, term.text) for term in terms] + variants:
        # An acronym keeps its case: IN is not in.
        cased = (is_acronym(term.text.removesuffix("s")) and " " not in term.text) or term.text in told_by_case
        tokens = tuple(token.text if cased else token.lower_ for token in tokenizer(text))
        has_it = discouraged.setdefault(tokens, term.discouraged) == term.discouraged
        if has_it and (term.concept, tokens) not in written:
            written.add((term.concept, tokens))
            pattern = [{"ORTH" if cased else "LOWER": token} for token in tokens]
            label = "DEPRECATED_TERM" if term.discouraged else "TERM"
            yield json.dumps({"label": label, "pattern": pattern, "id": term.concept}) + "\n"


def _told_by_case(terms: list[_Term]) -> set[str]:
    """Return the terms where only letter case separates an approved one from a deprecated one, in any concepts."""
    bad = defaultdict(set)
    for term in (term for term in terms if term.discouraged):
        bad[term.text.casefold()].add(term.text)
    good = {term.text for term in terms if not term.discouraged and term.text.casefold() in bad}
    return {one for text in good for other in bad[text.casefold()] - {text} for one in (text, other)}
