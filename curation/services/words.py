"""Related words, from word2vec or fastText trained on the workspace's own reports."""

from dataclasses import dataclass
from itertools import batched

from sqlmodel import Session, col, func, select

from curation.host import reproducible
from curation.messages import Progress, silently
from curation.reports.state import check_generation
from curation.settings import Settings
from curation.text.folding import fold
from curation.text.passages import pack_vector
from curation.text.stored import read_passages
from curation.words.vectors import TRAINING, RelatedWord, WordVectors, forget_words, word_id
from models.bulk import insert_all
from models.database import Database
from models.reports import generation
from models.tables import Fact, Passage, Term
from models.vocabulary import Status, WordMethod
from models.words import WordVector

_GROWTH = 1.25
_PASSAGES_AT_ONCE = 2000


@dataclass(frozen=True, slots=True)
class WordTraining:
    """How the stored word vectors were trained.

    They are `outdated` once the reports have grown by a quarter, or the setting names another method.
    """

    method: WordMethod
    reports: int
    words: int
    outdated: bool

    @property
    def description(self) -> str:
        return f"Trained {self.method} vectors for {self.words:,} words and phrases on {self.reports:,} reports."


@reproducible
class Words:
    """Training word vectors on the reports, and looking up related words."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def related(self, text: str, limit: int = 10) -> list[RelatedWord]:
        """Return the words used most like this one: synonyms, but also siblings and opposites. It never trains."""
        return self.vectors().related(text, limit)

    def vectors(self) -> WordVectors:
        """Return the stored word vectors."""
        with self._database.read() as session:
            return WordVectors.read(session)

    def training(self) -> WordTraining | None:
        """Return how the stored vectors were trained, or None if they have not been."""
        with self._database.read() as session:
            if (fact := session.get(Fact, TRAINING)) is None:
                return None
            method, reports = WordMethod(fact.value["method"]), fact.value["reports"]
            outdated = method is not self._settings.word_method or _analysed(session) > _GROWTH * reports
            return WordTraining(method, reports, fact.value["words"], outdated)

    def refresh(self, progress: Progress = silently) -> WordTraining:
        """Train word vectors only if there are none, or they are outdated."""
        training = self.training()
        return training if training and not training.outdated else self.train(progress)

    def train(self, progress: Progress = silently) -> WordTraining:
        """Train word vectors on all analysed reports, and store them in place of the old ones."""
        from curation.words.training import train_vectors

        progress("Training word vectors", 0, 0)
        method = self._settings.word_method
        with self._database.lock("words"):
            with self._database.read() as session:
                reports, ids = _analysed(session), session.exec(select(Passage.id).order_by(col(Passage.id))).all()
                last = session.exec(select(func.max(Passage.report_id))).one() or 0
                accepted = session.exec(select(Term.text, Term.language).where(Term.status == Status.ACCEPTED))
                terms = {fold(text, language).lower() for text, language in accepted}
                corpora = (read_passages(session, some, word_vectors=False) for some in batched(ids, _PASSAGES_AT_ONCE))
                trained, read_in = train_vectors(corpora, terms, method), generation(session)
            rows = (
                {"id": word_id(key), "text": text, "count": count, "vector": pack_vector(vector)}
                for key, text, count, vector in trained
            )
            with self._database.write() as session:
                check_generation(session, read_in)
                forget_words(session)
                insert_all(session, WordVector, rows)
                about = {"method": method, "reports": reports, "words": len(trained), "last_report_id": last}
                session.add(Fact(name=TRAINING, value=about))
        return WordTraining(method, reports, len(trained), outdated=False)


def _analysed(session: Session) -> int:
    """Return how many reports have been analysed."""
    return session.exec(select(func.count(col(Passage.report_id).distinct()))).one()
