"""Having a stronger encoder read a fixed number of each batch's words, chosen to cover the head of the queue."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy import sparse
from sqlmodel import Session, col, select, update

from curation.errors import TermtideError
from curation.learning.versions import make_outdated
from curation.settings import Settings
from curation.terms import sightings
from curation.terms.places import PLACE
from curation.terms.rescoring import rescore_head
from curation.text.corpus import Corpus
from curation.text.encoder_choice import load_network
from curation.text.encoding import Encoder
from curation.text.languages import ENGLISH
from curation.text.passages import SECOND_WIDTH, Floats, Integers, Words, pack_word_vectors
from curation.text.stored import read_passages, read_reports
from models.bulk import update_all
from models.database import Database
from models.tables import Fact, Passage, Report, Sighting, Term
from models.vocabulary import Kind

# Of RoBERTa's twelve layers. Those above it fit its training task more than they describe a phrase.
LAYER = 8
# About as many of a batch's best candidates as a team decides.
_HEAD = 1000
# Each further context of a candidate is worth this much of the one before.
_NEXT_CONTEXT = 0.25
_FACT = "second encoder"
# A model is known by its vector for this text, since a saved copy has another name and a folder's content can change.
_PROBE = "The seal had worn through, so the crew isolated the line and fitted a spare."
# One model stays above this in 8 bits and in 32.
_SAME_MODEL = 0.95


def add_second_vectors(database: Database, settings: Settings, batch_id: int) -> list[str]:
    """Encode the batch's chosen passages, rescore its best candidates with them, and return notes for the user.

    The ranking works without these vectors, so a model that cannot be had fails no ingest.
    """
    if not settings.second_encoder_words:
        return []
    name = settings.multilingual_second_encoder if (reads_all := settings.is_multilingual) else settings.second_encoder
    with database.read() as session:
        unread = _unread(session, batch_id, settings.second_encoder_words, reads_all)
        corpus = read_passages(session, unread, word_vectors=False)
    if corpus.passages:
        try:
            encoder = load_second_encoder(name)
        except TermtideError as error:
            return [f"Terms are ranked without the second encoder. {error} Or set second_encoder_words to 0."]
        packed = zip(corpus.passage_ids.tolist(), encode(encoder, corpus), strict=True)
        signature = encoder.vectors([_PROBE])[0].astype(float).round(4).tolist()
        with database.write() as session:
            if is_other := (used := session.get(Fact, _FACT)) and not _is_same(used.value, signature):
                # Two models' vectors have nothing in common, and the weights that were learned are of no use.
                is_read = col(Passage.second_vectors).is_not(None)
                session.exec(update(Passage).where(is_read).values(second_vectors=None))
                make_outdated(session, Kind.TERM)
            session.merge(Fact(name=_FACT, value=signature))
            update_all(session, Passage, ((id_, {"second_vectors": vectors}) for id_, vectors in packed))
        if is_other:
            return []
    rescore_head(database, batch_id, settings)
    return []


def _is_same(stored: list[float], signature: list[float]) -> bool:
    return len(stored) == len(signature) and float(np.dot(stored, signature)) >= _SAME_MODEL


@lru_cache(maxsize=1)
def load_second_encoder(name: str) -> Encoder:
    """Load the model once a process, without the layers above `LAYER`."""
    return Encoder(load_network(name, LAYER))


def _unread(session: Session, batch_id: int, budget: int, all_languages: bool) -> list[int]:
    """Return the ids of the batch's passages to read, or none if an interrupted ingest has read them."""
    is_read = select(Passage.id).join(Report).where(col(Passage.second_vectors).is_not(None))
    best = sightings.pending().add_columns(col(Term.score)).where(Sighting.batch_id == batch_id)
    best = best if all_languages else best.where(Term.language == ENGLISH)
    head = session.execute(best.order_by(col(Term.score).desc(), col(Term.id)).limit(_HEAD)).all()
    if not head or session.exec(is_read.where(Report.batch_id == batch_id).limit(1)).first():
        return []
    reports = session.exec(select(Report.id).where(Report.batch_id == batch_id))
    corpus = read_reports(session, reports, word_vectors=False)
    passages = np.searchsorted(
        corpus.passage_ids, np.frombuffer(b"".join(row.places for row in head), PLACE)["passage"]
    )
    terms = np.repeat(np.arange(len(head)), [len(row.places) // PLACE.itemsize for row in head])
    holds = sparse.csr_array((np.ones(len(terms), bool), (passages, terms)), (len(corpus.passages), len(head)))
    is_readable = np.array([all_languages or passage.language == ENGLISH for passage in corpus.passages])
    chosen = cover(holds, np.array([row.score for row in head]), is_readable * (np.diff(corpus.firsts) - 1), budget)
    return [int(corpus.passage_ids[at]) for at in chosen]


def cover(holds: sparse.csr_array, worth: Floats, sizes: Integers, budget: int) -> list[int]:
    """Choose passages whose sizes fit the budget, greedily by the worth of their candidates for each word.

    `holds` has a row for each passage, which marks the candidates in it.
    """
    chosen, worth, is_open = list[int](), worth.copy(), sizes > 0
    while (is_open := is_open & (sizes <= budget)).any():
        chosen.append(best := int(np.where(is_open, holds @ worth / np.maximum(sizes, 1), -1).argmax()))
        worth[holds.indices[holds.indptr[best] : holds.indptr[best + 1]]] *= _NEXT_CONTEXT
        is_open[best], budget = False, budget - int(sizes[best])
    return chosen


def encode(encoder: Encoder, corpus: Corpus) -> list[bytes]:
    """Return each passage's packed word vectors, of `SECOND_WIDTH` dimensions whatever the model's own number."""
    texts, words = zip(*(_as_analysed(corpus, start, end - 1) for start, end in pairwise(corpus.firsts)), strict=True)
    parts = [encoded.of_words(some) for encoded, some in zip(encoder.start(list(texts)), words, strict=True)]
    # A few of RoBERTa's dimensions are so large that they would drown the rest.
    vectors = np.concatenate(parts)
    vectors = (vectors - vectors.mean(axis=0)) / (vectors.std(axis=0) + 1e-6)
    # Adding dimensions together, as feature hashing does, saves a third of the SVM's time and costs little.
    vectors = np.pad(vectors, ((0, 0), (0, -vectors.shape[1] % SECOND_WIDTH)))
    vectors = vectors.reshape(len(vectors), -1, SECOND_WIDTH).sum(axis=1)
    return [*map(pack_word_vectors, np.split(vectors, np.cumsum([*map(len, parts)])[:-1]))]


def _as_analysed(corpus: Corpus, start: int, end: int) -> tuple[str, Words]:
    """Return a passage's normalised text, put together from its stored words, and those words with offsets in it."""
    forms = [corpus.forms[form] for form in corpus.form_at[start:end]]
    spaced = np.r_[True, corpus.starts[start + 1 : end] != corpus.ends[start : end - 1]]
    ends = np.cumsum(spaced + np.array([*map(len, forms)]))
    text = "".join(" " * space + form for space, form in zip(spaced.tolist(), forms, strict=True))
    return text, Words(forms, [], (ends - [*map(len, forms)]).tolist(), ends.tolist())
