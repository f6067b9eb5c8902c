"""Writing the English terms as patterns for spaCy's EntityRuler, one JSON object a line."""

import json
from collections.abc import Iterator

from curation.termbase.formats.parcels import Outgoing
from curation.text.folding import is_acronym


def write_patterns(outgoing: Outgoing) -> Iterator[str]:
    """Each spelling is cut by spaCy's own tokenizer, since a pattern matches nothing that is cut another way."""
    import spacy

    tokenizer, spellings = spacy.blank("en").tokenizer, outgoing.spellings()
    for entry in outgoing.entries():
        written = set()
        # Where a deprecated spelling is also a good term's variant, it must get the warning.
        terms = sorted((term for term in entry.terms if term.is_english), key=lambda term: not term.discouraged)
        variants = [(term, text) for term in terms for text in spellings.get(term.text, ())]
        forms = [(term, term.text) for term in terms] + variants
        for term, text in forms:
            # An acronym keeps its case: IN is not in.
            cased = (is_acronym(term.text.removesuffix("s")) and " " not in term.text) or entry.is_told_by_case(term)
            tokens = tuple(token.text if cased else token.lower_ for token in tokenizer(text))
            if tokens not in written:
                written.add(tokens)
                pattern = [{"ORTH" if cased else "LOWER": token} for token in tokens]
                label = "DEPRECATED_TERM" if term.discouraged else "TERM"
                yield json.dumps({"label": label, "pattern": pattern, "id": entry.id}) + "\n"
