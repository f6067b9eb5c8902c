"""Reading and exporting the termbase, and checking reports against it."""

import getpass
from collections.abc import Sequence
from pathlib import Path

from curation.errors import InputError
from curation.host import reproducible
from curation.ids import parse_id
from curation.results import Page, page_of
from curation.services.termbase_editor import Editor
from curation.settings import Settings
from curation.termbase import store
from curation.termbase.conflicts import find_conflicts
from curation.termbase.exporting import exported, form_of, save
from curation.termbase.history import changes_to, page_of_changes
from curation.termbase.reading import named, page_of_concepts, whole, with_terms
from curation.termbase.requests import Form, GapKind
from curation.termbase.results import (
    ConceptSummary,
    Concordance,
    DeprecatedUse,
    Enrichment,
    Gap,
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

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._read, self._encoder = database, database.read, settings.pinned_encoder

    def by(self, author: str | None = None) -> Editor:
        """Return an editor that makes changes in the author's name, by default that of the user who is logged in."""
        return Editor(self._database, getpass.getuser() if author is None else author, self._encoder)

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
        terms = sorted(entry.terms, key=lambda term: term.text != concept)
        same = (one.text for one in terms if fold(one.text, one.code).lower() == fold(concept, one.code).lower())
        return next(same, entry.label)

    def suggestions(self, concept: str, *, with_refused: bool = False) -> list[Suggestion]:
        """Return the equivalents, synonyms, broader concepts, definitions and contexts that the reports suggest."""
        from curation.termbase.enrichment import suggestions
        from curation.termbase.vocabulary import Vocabularies

        with self._read() as session:
            entry = named(session, concept)
            found = suggestions(session, Vocabularies(session, self._encoder), entry)
        return [one.suggestion for one in found if with_refused or not one.suggestion.refused]

    def next_to_enrich(self, offset: int = 0, *, staying: str | None = None) -> Enrichment:
        """Return the first concept from this place in the queue for enriching, with its suggestions to answer.

        A concept leaves the queue with its last answer, so the same offset then gives the next one. Taking a
        broader term may add a concept before it, so give the id of the one at hand as `staying`.
        """
        from curation.termbase.enrichment import next_to_enrich
        from curation.termbase.vocabulary import Vocabularies

        if offset < 0:
            raise InputError(f"The offset {offset} is negative.")
        with self._read() as session:
            return next_to_enrich(session, Vocabularies(session, self._encoder), offset, staying)

    def gaps(
        self, kind: GapKind, *, language: str | None = None, offset: int = 0, limit: int | None = None
    ) -> Page[Gap]:
        """Return a page of the concepts that lack a definition, long form or language, or are likely duplicates."""
        from curation.termbase.gaps import gaps

        with self._read() as session:
            return page_of(gaps(session, GapKind(kind), language, self._encoder), offset, limit)

    def languages(self) -> list[str]:
        """Return the codes of the languages that a concept should have: the reports', and the termbase's own."""
        from curation.termbase.gaps import languages_of

        with self._read() as session:
            return languages_of(session)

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
        self,
        term: str,
        *,
        language: str | None = None,
        batch: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Concordance:
        """Return the uses of any word or phrase, in any of its spellings, whether the termbase has it or not.

        They are those in the reports of one `language`: by default, the one that uses it most.
        """
        from curation.termbase.concordance import concordance

        with self._read() as session:
            return concordance(session, term, language, batch, offset, limit)

    def check(self, *, batch: str | None = None, offset: int = 0, limit: int | None = None) -> Page[DeprecatedUse]:
        """Return a page of the uses of deprecated and superseded terms in a batch, by default the newest."""
        from curation.termbase.concordance import deprecated_uses

        with self._read() as session:
            return deprecated_uses(session, batch, offset, limit)

    def export(
        self,
        file: str | Path,
        form: Form | None = None,
        *,
        contexts: int = 0,
        base: str | None = None,
        languages: Sequence[str] = (),
    ) -> None:
        """Write the termbase in the format that the file's name ends in, unless one is given.

        Each term gets that many `contexts` from the reports, and with none no report is quoted in a definition either.
        `base` is the start of SKOS concepts' IRIs, and `languages` are a glossary's columns.
        """
        with self._read() as session:
            save(Path(file), exported(session, form_of(Path(file), form), contexts, base, languages))

    def exported(
        self, form: Form, *, contexts: int = 0, base: str | None = None, languages: Sequence[str] = ()
    ) -> bytes:
        """Return the bytes that `export` would write."""
        with self._read() as session:
            return b"".join(exported(session, Form(form), contexts, base, languages))
