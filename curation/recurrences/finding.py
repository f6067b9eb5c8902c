"""Updating the recurrences after an ingest, and naming each by the terms that its reports share.

Each step commits whole, and is safe to repeat.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from itertools import batched

import numpy as np
from sqlalchemy import Text, cast
from sqlmodel import Session, col, select

from curation.recurrences.citations import Register
from curation.recurrences.event_dates import cell_times
from curation.recurrences.features import pair_columns, word_columns
from curation.recurrences.grouping import Cited, Evidence, Group, find_groups
from curation.recurrences.history import History, release
from curation.recurrences.linkage import Edge
from curation.recurrences.neighbours import Neighbours, outdated, updated
from curation.recurrences.profiles import add_profiles
from curation.recurrences.storing import store_groups
from curation.recurrences.vectorising import Vectoriser
from curation.reports.assets import read_assets
from curation.reports.columns import is_event_time
from curation.reports.conditions import own_columns
from curation.reports.sites import Sites
from curation.text.languages import ENGLISH
from curation.text.search import content_lemmas
from curation.text.stored import read_reports
from curation.topics.keywords import distinct
from curation.topics.phrases import accepted_terms, find_phrases
from models.bulk import update_all
from models.database import Database
from models.recurrence_choices import Mark, Tie
from models.recurrences import Citation, Cue, Occurrence, Profile, Recurrence
from models.tables import Batch, Report

FINDING = "Finding recurrences"
# Up to this many reports, as many old ones are compared again as there are new ones.
_SMALL_HISTORY = 6000
_TERMS = 8
_REPORTS_READ = 20
_GROUPS_AT_ONCE = 200


def find_recurrences(database: Database, batch_id: int | None = None) -> Vectoriser | None:
    """Update the neighbours and groups with the analysed reports up to a batch. The caller holds the ingest lock.

    The changes are attributed to that batch. Return the weights for `add_shared_terms`, which the caller runs once the
    batch's terms are stored.
    """
    add_profiles(database, batch_id)
    with database.read() as session:
        history = History.read(database, session)
    if history is None:
        return None
    new = np.flatnonzero(history.histories == 0)
    if 2 * len(new) > len(history.ids):
        # The later steps of so large a batch need the memory.
        release(database)
    # Some old reports are compared again, but fewer as the history grows and its IDFs change less.
    compared = outdated(history.histories, len(new) + min(len(new), len(new) * _SMALL_HISTORY // len(history.ids)))
    neighbours = updated(history.neighbours, history.space, np.sort(compared))
    with database.read() as session:
        groups = find_groups(read_evidence(session, history, neighbours)) if _is_whole(session) else None
    with database.write() as session:
        history.store(session, neighbours, compared, batch_id)
        if groups is not None:
            store_groups(session, _by_id(groups, history.ids.tolist()), batch_id)
    return history.space.vectoriser


def read_evidence(session: Session, history: History, neighbours: Neighbours) -> Evidence:
    """Gather what `find_groups` needs, reading the sites, assets, times, citations and marks from the database."""
    profiled = select(Profile.report_id)
    said = select(Cue.report_id).where(Cue.mark == Mark.REPEATED_FAILURE, col(Cue.report_id).in_(profiled))
    query = select(Citation.report_id, Citation.reference, Citation.repeats)
    references = sorted(session.exec(query.where(col(Citation.report_id).in_(profiled))), key=tuple)
    sites, assets = Sites.read(session), read_assets(session, col(Report.id).in_(profiled))
    named = {cell: "; ".join(sites.of(cell)) or None for cell in {one.site for one in history.event_dates}}
    times = _times_in_columns(session)
    event_dates = [
        one._replace(
            site=named[one.site],
            assets=tuple(assets.get(id_, ())),
            times=" ".join(filter(None, [one.times, times.get(id_)])),
        )
        for id_, one in zip(history.ids.tolist(), history.event_dates, strict=True)
    ]
    register = Register(history.names, [one.site for one in event_dates])
    citing = history.rows(one[0] for one in references).tolist()
    found = [
        (row, cited, repeats)
        for row, (_, reference, repeats) in zip(citing, references, strict=True)
        if (cited := register.cited(row, reference)) is not None
    ]
    ends = (np.array([one[end] for one in found], np.int64) for end in (0, 1))
    similarities = history.space.between(*ends).astype(float).round(4).tolist()
    pairs = zip(similarities, found, strict=True)
    citations = [Cited(Edge(value, first, second, Tie.CITES), repeats) for value, (first, second, repeats) in pairs]
    saying = history.rows(session.exec(said)).tolist()
    return Evidence(neighbours, event_dates, history.past, saying, citations, history.space)


def _times_in_columns(session: Session) -> dict[int, str]:
    """Return the times that reports' other columns give for their events. A later export may correct them."""
    if not (names := list(filter(is_event_time, own_columns(session)))):
        return {}
    rows = session.exec(select(Report.id, Report.columns))
    return {id_: cell_times(str(columns[name]) for name in names if name in columns) for id_, columns in rows}


def _is_whole(session: Session) -> bool:
    """Tell whether every report in a stored group has a profile.

    During a rebuild some have none yet. Grouping then would break groups up, and lose their ids.
    """
    unprofiled = select(Occurrence.report_id).where(col(Occurrence.report_id).not_in(select(Profile.report_id)))
    # A batch that is set aside may never have its profiles.
    unprofiled = unprofiled.join(Report).join(Batch, col(Batch.id) == Report.batch_id).where(col(Batch.fault).is_(None))
    return session.exec(unprofiled.limit(1)).first() is None


def _by_id(groups: list[Group], ids: list[int]) -> list[Group]:
    """Return the groups with report ids in place of rows."""
    return [Group(one.kind, [Edge(value, ids[a], ids[b], tie) for value, a, b, tie in one.edges]) for one in groups]


def add_shared_terms(database: Database, vectoriser: Vectoriser | None) -> None:
    """Store the shared terms of each group that has none, because it is new or its members have changed."""
    if vectoriser is None:
        return

    @cache
    def idf(language: str, phrase: str) -> float:
        columns = word_columns(content_lemmas(phrase, language))
        # A rare pair of common words is often an accident of wording, so a phrase's words count too.
        return float(vectoriser.idf(np.r_[columns, pair_columns(columns)]).sum()) / (len(columns) + 1)

    with database.read() as session:
        unnamed = select(Recurrence.id).where(cast(col(Recurrence.terms), Text) == "[]")
        query = select(Occurrence.recurrence_id, Occurrence.report_id).where(~col(Occurrence.left_out))
        members = defaultdict(list)
        for id_, report in sorted(session.exec(query.where(col(Occurrence.recurrence_id).in_(unnamed)))):
            members[id_].append(report)
        accepted = accepted_terms(session)
    for ids in batched((id_ for id_, reports in members.items() if len(reports) > 1), _GROUPS_AT_ONCE):
        read = {id_: members[id_][-_REPORTS_READ:] for id_ in ids}
        with database.read() as session:
            corpus = read_reports(session, set[int]().union(*read.values()), word_vectors=False)
        if not corpus.passages:
            continue
        phrases = find_phrases(corpus, accepted)
        terms = {}
        for id_, reports in read.items():
            weigh = partial(idf, phrases.languages.get(reports[0], ENGLISH))
            terms[id_] = shared_terms([phrases.of_report.get(one, []) for one in reports], weigh, phrases.terms)
        with database.write() as session:
            update_all(session, Recurrence, ((id_, {"terms": found}) for id_, found in terms.items()))


def shared_terms(reports: Sequence[list[str]], idf: Callable[[str], float], accepted: Collection[str]) -> list[str]:
    """Return the best phrases that several reports share, by their report count, frequency and IDF.

    An accepted term's score is doubled.
    """
    having, uses = Counter[str](), Counter[str]()
    for phrases in reports:
        having.update(set(phrases))
        uses.update(phrases)
    scores = {
        phrase: count * (uses[phrase] / count) ** 0.5 * idf(phrase) * (2 if phrase in accepted else 1)
        for phrase, count in having.items()
        if count > 1
    }
    return distinct(sorted(scores, key=lambda phrase: (-scores[phrase], phrase))[: 4 * _TERMS])[:_TERMS]
