"""The terms that a group's reports have in common, and few others have."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np
from sqlalchemy import Text, cast
from sqlmodel import col, select

from curation.recurrences.features import pair_columns, telling_words, word_columns
from curation.recurrences.weighing import Weighing
from curation.text.folding import fold
from curation.text.stored import read_reports
from curation.topics.keywords import distinct
from curation.topics.phrases import find_phrases
from models.bulk import chunks, update_all
from models.database import Database
from models.recurrences import Occurrence, Recurrence
from models.tables import Term
from models.vocabulary import Status

_TERMS = 8
_REPORTS_READ = 20
_GROUPS_AT_ONCE = 200


def add_shared_terms(database: Database, weighing: Weighing | None) -> None:
    """For the groups that have none, as those do whose members have changed."""
    if weighing is None:
        return

    @cache
    def rarity(phrase: str) -> float:
        columns = word_columns(telling_words(phrase))
        # A rare pair of common words is often an accident of wording, so a phrase's words count too.
        return float(weighing.rarity(np.r_[columns, pair_columns(columns)]).sum()) / (len(columns) + 1)

    with database.read() as session:
        unnamed = select(Recurrence.id).where(cast(col(Recurrence.terms), Text) == "[]")
        query = select(Occurrence.recurrence_id, Occurrence.report_id).where(~col(Occurrence.left_out))
        members = defaultdict(list)
        for id_, report in sorted(session.exec(query.where(col(Occurrence.recurrence_id).in_(unnamed)))):
            members[id_].append(report)
        texts = session.exec(select(Term.text).where(Term.status == Status.ACCEPTED).order_by(col(Term.id)))
        accepted = {fold(text).lower(): text for text in texts}
    for ids in chunks((id_ for id_, reports in members.items() if len(reports) > 1), _GROUPS_AT_ONCE):
        read = {id_: members[id_][-_REPORTS_READ:] for id_ in ids}
        with database.read() as session:
            corpus = read_reports(session, set[int]().union(*read.values()), word_vectors=False)
        if not corpus.passages:
            continue
        phrases = find_phrases(corpus, accepted)
        terms = {
            id_: shared_terms([phrases.of_report.get(report, []) for report in reports], rarity, phrases.terms)
            for id_, reports in read.items()
        }
        with database.write() as session:
            update_all(session, Recurrence, ((id_, {"terms": found}) for id_, found in terms.items()))


def shared_terms(reports: Sequence[list[str]], rarity: Callable[[str], float], accepted: Collection[str]) -> list[str]:
    """Of the phrases of each report, those that are in most reports, used most and rarest. Accepted terms lead."""
    having, uses = Counter[str](), Counter[str]()
    for phrases in reports:
        having.update(set(phrases))
        uses.update(phrases)
    scores = {
        phrase: count * (uses[phrase] / count) ** 0.5 * rarity(phrase) * (2 if phrase in accepted else 1)
        for phrase, count in having.items()
        if count > 1
    }
    return distinct(sorted(scores, key=lambda phrase: (-scores[phrase], phrase))[: 4 * _TERMS])[:_TERMS]
