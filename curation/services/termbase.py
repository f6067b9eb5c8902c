"""Reading and exporting the termbase, and checking reports against it."""

import getpass
from pathlib import Path

from curation.host import reproducible
from curation.ids import parse_id
from curation.results import Page, page_of
from curation.services.termbase_editor import Editor
from curation.termbase import store
from curation.termbase.conflicts import find_conflicts
from curation.termbase.exporting import exported, form_of, save
from curation.termbase.history import changes_to, page_of_changes
from curation.termbase.reading import named, page_of_concepts, whole, with_terms
from curation.termbase.requests import Form
from curation.termbase.results import (
    ConceptSummary,
    Concordance,
    DeprecatedUse,
    Named,
    PastChange,
    Suggestion,
    VerdictConflict,
    WholeConcept,
)
from curation.text.folding import fold
from models.database import Database
from models.vocabulary import Kind


@reproducible
class Termbase:
    """The termbase, for reading. Changes are made through `by`.

    A concept is given by its id, or by a term that only it has.
    """

    def __init__(self, database: Database) -> None:
        self._database, self._read = database, database.read

    def by(self, author: str | None = None) -> Editor:
        """Return an editor that makes changes in the author's name, by default that of the user who is logged in."""
        return Editor(self._database, getpass.getuser() if author is None else author)

    def concepts(
        self,
        *,
        search: str | None = None,
        subject_field: str | None = None,
        deprecated: bool = False,
        change: int | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Page[ConceptSummary]:
        """Return a page of concepts in alphabetical order.

        `deprecated` keeps those with a deprecated or superseded term, and `change` those that the change touched.
        """
        with self._read() as session:
            return page_of_concepts(session, search, subject_field, deprecated, change, offset, limit)

    def concept(self, concept: str) -> WholeConcept:
        """Return a concept's entry, with its usage, related concepts and topics."""
        with self._read() as session:
            return whole(session, named(session, concept))

    def has(self, concept_id: str) -> bool:
        """Return whether a concept has this id, or took it over in a merge."""
        with self._read() as session:
            return store.find(session, concept_id) is not None

    def meanings(self, term_id: str) -> list[Named]:
        """Return the concepts that have the term candidate with this id."""
        with self._read() as session:
            return with_terms(session, [parse_id(Kind.TERM, term_id) or 0])

    def spelling(self, concept: str) -> str:
        """Return the given term as its concept's entry spells it, or for an id the concept's best term."""
        with self._read() as session:
            entry = named(session, concept)
        texts = sorted((term.text for term in entry.terms), key=lambda text: text != concept)
        return next((text for text in texts if fold(text).lower() == fold(concept).lower()), entry.label)

    def suggestions(self, concept: str) -> list[Suggestion]:
        """Return the synonyms, broader concepts and definitions that the reports suggest for a concept."""
        from curation.termbase.suggestions import suggestions

        with self._read() as session:
            return suggestions(session, named(session, concept))

    def conflicts(self, *, concept: str | None = None, term: str | None = None) -> list[VerdictConflict]:
        """Return where verdicts and the termbase differ: everywhere, in one concept, or on the term with this id."""
        with self._read() as session:
            if concept is not None:
                return find_conflicts(session, [key.term_id for key in store.keys_of(named(session, concept))])
            return find_conflicts(session, None if term is None else [parse_id(Kind.TERM, term) or 0])

    def history(self, *, concept: str | None = None, offset: int = 0, limit: int | None = None) -> Page[PastChange]:
        """Return a page of changes, newest first.

        One concept's history tells what each change did to it, even once the concept is gone.
        """
        with self._read() as session:
            if concept is None:
                return page_of_changes(session, offset, limit)
            changes = changes_to(session, concept) or changes_to(session, named(session, concept).id)
            return page_of(changes, offset, limit)

    def concordance(
        self, term: str, *, batch: str | None = None, offset: int = 0, limit: int | None = None
    ) -> Concordance:
        """Return the uses of any word or phrase, in any of its spellings, whether the termbase has it or not."""
        from curation.termbase.concordance import concordance

        with self._read() as session:
            return concordance(session, term, batch, offset, limit)

    def check(self, *, batch: str | None = None, offset: int = 0, limit: int | None = None) -> Page[DeprecatedUse]:
        """Return a page of the uses of deprecated and superseded terms in a batch, by default the newest."""
        from curation.termbase.concordance import deprecated_uses

        with self._read() as session:
            return deprecated_uses(session, batch, offset, limit)

    def export(self, file: str | Path, form: Form | None = None, *, contexts: int = 0, base: str | None = None) -> None:
        """Write the termbase in the format that the file's name ends in, unless one is given.

        Each term gets that many `contexts` from the reports, and with none no report is quoted in a definition either.
        `base` is the start of SKOS concepts' IRIs.
        """
        with self._read() as session:
            save(Path(file), exported(session, Form(form) if form else form_of(Path(file)), contexts, base))

    def exported(self, form: Form, *, contexts: int = 0, base: str | None = None) -> bytes:
        """Return the bytes that `export` would write."""
        from curation.termbase.exporting import exported

        with self._read() as session:
            return b"".join(exported(session, Form(form), contexts, base))
