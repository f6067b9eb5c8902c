"""Finding a concept's possible terms in the reports' other languages, each with its evidence."""

from collections.abc import Iterator

from sqlmodel import Session

from curation.termbase import store
from curation.termbase.entries import Entry
from curation.termbase.results import Suggested, Suggestion
from curation.termbase.suggestions import Found, identified, in_citation_form
from curation.termbase.vocabulary import Vocabularies
from curation.terms.contexts import read_contexts
from curation.terms.lookup import id_of
from models.vocabulary import DISCOURAGED


def equivalents(session: Session, vocabularies: Vocabularies, entry: Entry) -> Iterator[Found]:
    """Yield the likeliest terms for a concept in each language of the reports in which it has none to use."""
    keys = [key for key in store.keys_of(entry) if key.status not in DISCOURAGED]
    for language in vocabularies.languages:
        if keys and all(key.language != language for key in keys):
            vocabulary, found = vocabularies[language], []
            for one in vocabulary.nearest(keys[0].text):
                home = one.concepts[0].id if len(one.concepts) == 1 else None
                ids = [keys[0].term_id, id_of(one.text, language)]
                contexts = read_contexts(session, ids, 1)
                quoted = tuple(context for id_ in ids for context in contexts.get(id_, ()))
                reason = f"It is close to {keys[0].text!r} in meaning."
                suggestion = Suggestion(
                    Suggested.EQUIVALENT, one.text, reason, home, language=language, contexts=quoted
                )
                evidence = {"equivalent": 1, "equivalent, meaning": vocabulary.similarity(keys[0].text, one.text)}
                found.append(identified(entry.id, [key.term_id for key in keys], suggestion, evidence))
            yield from in_citation_form(session, found)
