"""The terms that suggestions come from: the termbase's and the best candidates, with the encoder's vectors."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from sqlmodel import Session, col, func, select

from curation.reports.batches import newest_batch_id
from curation.termbase.cache import Cache
from curation.termbase.profiles import Profiles
from curation.termbase.results import Named
from curation.terms.abbreviations import links
from curation.terms.lookup import id_of, term_languages
from curation.text.encoding import load_encoder
from curation.text.folding import fold
from curation.text.passages import Floats
from curation.text.stop_words import stop_words
from models.bulk import select_in
from models.tables import Term
from models.termbase import Concept, Designation
from models.vocabulary import Status

# The encoder reads this many of the termbase's most used terms, and of the best pending ones.
_TERMS_ENCODED, _PENDING_ENCODED = 3000, 1000
_VECTORS_KEPT = 20_000
NEIGHBOURS = 4
ALIKE = 0.7


class Known(NamedTuple):
    """A term that the termbase or the reports have, with the concepts that it names and its score and uses."""

    text: str
    concepts: list[Named]
    score: float = 0.0
    uses: int = 0


class Vocabulary:
    """The terms of one language. The most used are held, with the encoder's vectors, and compared."""

    def __init__(self, session: Session, encoder: str, language: str) -> None:
        self.language = language
        # A termbase without reports is no reason to fetch a model.
        self._session, self._encoder = session, encoder if newest_batch_id(session) else None
        listed = select(Designation.term_id).outerjoin(Term, col(Term.id) == Designation.term_id)
        listed = listed.where(Designation.language == language)
        listed = listed.order_by(func.coalesce(Term.reports, 0).desc(), col(Designation.term_id)).limit(_TERMS_ENCODED)
        pending = select(Term.id).where(Term.status == Status.PENDING, Term.score > 0, Term.language == language)
        pending = pending.order_by(col(Term.score).desc(), col(Term.id).desc()).limit(_PENDING_ENCODED)
        self.held = self.look_up([*session.exec(listed), *session.exec(pending)])
        self._long_forms, self._short_forms = links(session, {id_: one.text for id_, one in self.held.items()})
        # The encoder makes nothing of an abbreviation's letters.
        self._spelt_out = [one for one in self.held.values() if not is_abbreviation(one.text)]
        self._vectors = self.vectors([one.text.lower() for one in self._spelt_out])
        self._centre = self._vectors.sum(axis=0) / max(len(self._vectors), 1)
        self._by_initials: dict[str, list[Known]] = defaultdict(list)
        self.terms_of: dict[str, list[str]] = defaultdict(list)
        for one in self.held.values():
            for concept in one.concepts:
                self.terms_of[concept.id].append(one.text)
        for one in self._spelt_out:
            self._by_initials[self.initials(one.text)].append(one)

    def fold(self, text: str) -> str:
        return fold(text, self.language)

    def initials(self, text: str) -> str:
        """Return the first letters of a term's words, other than function words, in capitals."""
        return "".join(word[0] for word in self.fold(text).split() if word not in stop_words(self.language)).upper()

    def look_up(self, ids: Collection[int]) -> dict[int, Known]:
        """Return those of the terms that the termbase has, or that are candidates and not rejected, by id."""
        session, found = self._session, {}
        candidates = select(Term.id, Term.status).add_columns(col(Term.text), col(Term.score), col(Term.count))
        for id_, status, text, score, uses in select_in(session, candidates, col(Term.id), ids):
            if status is not Status.REJECTED:
                found[id_] = Known(text, [], score, uses)
        listed = select(Designation.term_id, Designation.text, Concept.name, Concept.label).join(Concept)
        for id_, text, *named in select_in(session, listed.order_by(col(Concept.id)), col(Designation.term_id), ids):
            known = found.get(id_, Known(text, []))
            found[id_] = Known(text, [*known.concepts, Named(*named)], 1.0, known.uses)
        return {id_: found[id_] for id_ in ids if id_ in found}

    def find(self, texts: Iterable[str]) -> list[Known]:
        """Return the known terms that these texts spell, in the order given."""
        return list(self.look_up([id_of(text, self.language) for text in texts]).values())

    def other_forms(self, text: str) -> tuple[list[str], list[str]]:
        """Return a term's long forms and its abbreviations."""
        id_ = id_of(text, self.language)
        known = (self._long_forms, self._short_forms) if id_ in self.held else links(self._session, {id_: text})
        return known[0].get(id_, []), known[1].get(id_, [])

    def with_initials(self, abbreviation: str) -> list[Known]:
        """Return the terms whose initials spell the abbreviation."""
        return self._by_initials.get(abbreviation.removesuffix("s"), [])

    def nearest(self, text: str) -> list[Known]:
        """Return the terms that the encoder finds most like the text, which may be one of them."""
        if not self._spelt_out:
            return []
        alike = self._scaled(self._vectors @ (vector := self.vectors([text.lower()])[0]), vector)
        return [self._spelt_out[at] for at in np.argsort(-alike, kind="stable")[: NEIGHBOURS + 1] if alike[at] > ALIKE]

    def highest_cosines(self, vectors: Floats) -> Floats:
        """Return each vector's cosine with the nearest of the terms that are held."""
        return (vectors @ self._vectors.T).max(axis=1) if self._spelt_out else np.zeros(len(vectors), np.float32)

    def similarity(self, text: str, other: str) -> float:
        """Return how alike the encoder finds two terms: 1 if the same, and 0 if no more than any two terms are."""
        vector, other_vector = self.vectors([text.lower(), other.lower()])
        return round(float(self._scaled(other_vector @ vector, vector)), 2)

    def vectors(self, texts: Sequence[str], use: str = "document") -> Floats:
        """Return the encoder's vector for each text, or zeros if there are no reports."""
        if not (self._encoder and texts):
            return np.zeros((len(texts), 1), np.float32)
        kept = _kept_vectors(self._encoder, use)
        found = {text: kept.get(text) for text in texts}
        if new := [text for text, vector in found.items() if vector is None]:
            found |= zip(new, load_encoder(self._encoder).vectors(new, use), strict=True)
            if len(kept) > _VECTORS_KEPT:
                kept.clear()
            kept |= found
        return np.array([found[text] for text in texts])

    def _scaled(self, cosines: Floats, vector: Floats) -> Floats:
        """Measure from the term's mean cosine with all, since some encoders find any two texts alike."""
        usual = min(float(self._centre @ vector), 0.9)
        return (cosines - usual) / (1 - usual)


class Vocabularies(dict[str, Vocabulary]):
    """Each language's vocabulary, read when it is first asked for. `languages` are those of the reports."""

    def __init__(self, session: Session, encoder: str) -> None:
        self._session, self._encoder, self.languages = session, encoder, term_languages(session)
        self.cache = Cache(session)
        self._profiles: dict[str, Profiles] = {}

    def profiles(self, language: str) -> Profiles:
        """Return how the reports use a language's terms."""
        if language not in self._profiles:
            self._profiles[language] = Profiles(self._session, self.cache, language)
        return self._profiles[language]

    def __missing__(self, language: str) -> Vocabulary:
        return self.setdefault(language, Vocabulary(self._session, self._encoder, language))


@lru_cache(maxsize=2)
def _kept_vectors(encoder: str, use: str) -> dict[str, Floats | None]:
    return {}


def is_abbreviation(text: str) -> bool:
    """Tell whether a term is only short words in capitals, such as EDG or MSIVs."""
    return all(1 < len(word) <= len("ABCDEF") and word.removesuffix("s").isupper() for word in text.split())
