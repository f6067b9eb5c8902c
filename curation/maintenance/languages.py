"""Giving stored reports another language, with the terms, decisions and concepts that came from them.

A term's id includes its language. So a term that only these reports have moves to a new id, and takes its decisions
along. One that a report of its old language has too stays. If at least half of its reports change, its verdict then
covers the new language's term as well. The caller holds the ingest lock and the ranking lock.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from sqlmodel import Session, col, delete, select

from curation.ids import parse_id, public_id
from curation.learning.log import Log
from curation.learning.verdicts import OPINION, REOPENING, TOGETHER, covered_by, outcome
from curation.maintenance.terms import drop_terms
from curation.reports.language import detect, report_languages
from curation.termbase import store
from curation.termbase.entries import Entry, unpack
from curation.termbase.verdicts import follow_verdicts
from curation.terms.listed import mark_listed
from curation.terms.lookup import id_of
from curation.terms.variants import read_variants
from curation.text.folding import fold, unaccented
from curation.text.masking import BLOCK
from curation.text.search import index, unindex, unpack_ids
from models.bulk import among, insert_all, select_in, update_all
from models.reviewing import CoveredForm, MovedTerm, Restatement, SubmittedRow
from models.search import Searched
from models.tables import Decision, Report, Sighting, Term
from models.termbase import Action, Change, Concept, Designation, Revision
from models.vocabulary import Kind, Status, TermStatus, Verdict

_AUTHOR = "Termtide"
_BESIDE_THE_LOG: list[Any] = [Restatement, SubmittedRow]
# Of the terms that become one, that with the first of these statuses gives the verdict.
_PRECEDENCE = [Status.ACCEPTED, Status.DISPUTED, Status.REJECTED, Status.PENDING]


# By term, how many of its reports get each language, and how many keep theirs.
type _Votes = Mapping[int, Counter[str]]
_UNCHANGED = ""


class _Move(NamedTuple):
    """A term as it will be in its new language."""

    id: int
    text: str
    language: str
    status: Status
    decision_id: int | None


@contextmanager
def changing_languages(session: Session, languages: Mapping[int, str]) -> Iterator[None]:
    """Give reports these languages, by id, once the block has deleted their analysis."""
    reports = session.exec(select(Report).where(among(session, col(Report.id), languages))).all()
    changed = {one.id: languages[one.id] for one in reports if one.language != languages[one.id]}
    before = [(one.id, one.searched, one.language) for one in reports if one.id in changed]
    votes = _votes(session, changed) if changed else {}
    moves, shared = _moves(session, changed, votes), _shared(session, changed, votes, reports)
    yield
    session.flush()
    rows = ((id_, {"language": language, "language_is_assumed": False}) for id_, language in languages.items())
    update_all(session, Report, rows)
    unindex(session, Searched.REPORTS, before)
    index(session, Searched.REPORTS, ((id_, text, changed[id_]) for id_, text, _ in before))
    if moves:
        _move_terms(session, _without_overruling(session, moves))
    session.expire_all()
    _cover(session, shared)


def _moves(session: Session, changed: Mapping[int, str], votes: _Votes) -> dict[int, _Move]:
    """Return the terms that no report of their language will have, by their present ids."""
    found = {id_: _commonest(its) for id_, its in votes.items() if not its[_UNCHANGED]}
    unsighted = dict(session.exec(select(Term.id, Term.language).where(col(Term.batch_id).is_(None))).all())
    # What a reviewer typed follows the term that it corrects, or else the reports, if all of its language change.
    for typed, asked in _typed_for(session):
        if typed in unsighted and asked in found:
            found.setdefault(typed, found[asked])
    for old, new in _replaced_languages(session, changed).items():
        found = {id_: new for id_, language in unsighted.items() if language == old} | found
    # A reviewer's spelling has the accents that an English key drops.
    spelt = dict(select_in(session, select(Designation.term_id, Designation.text), col(Designation.term_id), found))
    moves = {}
    query = select(Term.id, Term.text, Term.status, Term.decision_id)
    for id_, written, status, decision_id in select_in(session, query, col(Term.id), sorted(found)):
        text, language = spelt.get(id_, written) if decision_id else written, found[id_]
        # But a citation form made in the old language may be another word in the new: secour, for secours.
        if fold(unaccented(text).lower(), language) != fold(unaccented(written).lower(), language):
            text = written
        if BLOCK not in text:
            # An imported termbase accepts a term only in the language that it gives.
            verdict = status if decision_id or status is Status.DISPUTED else Status.PENDING
            moves[id_] = _Move(id_of(text, language), text, language, verdict, decision_id)
    return moves


def _votes(session: Session, changed: Mapping[int, str]) -> _Votes:
    votes = defaultdict[int, Counter[str]](Counter)
    for id_, packed in session.exec(select(Sighting.term_id, Sighting.report_ids)):
        votes[id_].update(changed.get(one, _UNCHANGED) for one in unpack_ids([packed]))
    return votes


def _commonest(languages: Counter[str]) -> str:
    return max(sorted(languages.keys() - {_UNCHANGED}), key=languages.__getitem__)


def _shared(session: Session, changed: Mapping[int, str], votes: _Votes, reports: Sequence[Report]) -> dict[int, _Move]:
    """Return the decided terms that stay though half of their reports change, each as those reports spell it."""
    ids = [id_ for id_, its in votes.items() if 0 < 2 * its[_UNCHANGED] <= its.total()]
    query = select(Term).where(among(session, col(Term.id), ids), col(Term.decision_id).is_not(None))
    shared = {}
    for term in session.exec(query.order_by(col(Term.id))):
        language = _commonest(votes[term.id])
        spellings = (one for one, _ in read_variants(term.text, term.variants, term.count).most_common())
        theirs = [report for report in reports if changed.get(report.id) == language]
        if text := next((one for one in spellings if any(one in report.content for report in theirs)), None):
            shared[term.id] = _Move(id_of(text, language), text, language, term.status, term.decision_id)
    return shared


def _cover(session: Session, shared: Mapping[int, _Move]) -> None:
    """Have each term's verdict cover its form in the new language, unless that has a status already."""
    accepted = []
    for id_, found in Log(session, Kind.TERM).outcomes(shared).items():
        form, term = shared[id_], session.get(Term, shared[id_].id)
        opinions = [one for one in found.opinions if one.verdict in {Verdict.ACCEPT, Verdict.REJECT}]
        if not opinions or (term and term.status is not Status.PENDING):
            continue
        for one in opinions:
            covered = one.shown.get(TOGETHER, {}) | {public_id(Kind.TERM, form.id): form.text}
            one.shown = one.shown | {TOGETHER: covered}
        if term is None:
            session.add(term := Term(**form._asdict()))
            index(session, Searched.TERMS, [(form.id, form.text, form.language)])
        term.status, term.decision_id = form.status, opinions[-1].id
        session.merge(CoveredForm(term_id=form.id, asked_id=id_))
        accepted += [form.id] * (form.status is Status.ACCEPTED)
    session.flush()
    follow_verdicts(session, accepted, [], dict.fromkeys(accepted, _AUTHOR))


def _typed_for(session: Session) -> list[tuple[int, int]]:
    """Return each corrected or covered form with the term that was asked about."""
    query = select(Decision.source, Decision.candidate_id).where(Decision.kind == Kind.TERM).order_by(col(Decision.id))
    asked = dict(session.exec(query.where(Decision.verdict == Verdict.CORRECT)).all())
    accepted = session.exec(query.where(Decision.verdict == Verdict.ACCEPT))
    covered = sorted((one.term_id, one.asked_id) for one in session.exec(select(CoveredForm)))
    return [(id_, asked[source]) for source, id_ in accepted if source in asked] + covered


def _replaced_languages(session: Session, changed: Mapping[int, str]) -> dict[str, str]:
    """Return the languages that no report will have, each with the one that most of its reports get."""
    successors, counts = defaultdict[str, Counter[str]](Counter), report_languages(session)
    for id_, old in sorted(select_in(session, select(Report.id, Report.language), col(Report.id), changed)):
        successors[old][changed[id_]] += 1
    return {old: _commonest(new) for old, new in successors.items() if new.total() == counts[old]}


def _without_overruling(session: Session, moves: dict[int, _Move]) -> dict[int, _Move]:
    """Drop the moves by which one verdict would overrule another, and give the others their new term's status.

    Several terms may be one in their new language. If paard was accepted and paarden rejected, the Dutch term is
    accepted, and the other stays behind with its verdict.
    """
    targets = {move.id for move in moves.values()}
    histories = Log(session, Kind.TERM).histories({*moves, *targets})
    query = select(Term.id, Term.text, Term.language, Term.status).add_columns(col(Term.decision_id))
    rows = (_Move(*row) for row in select_in(session, query, col(Term.id), targets))
    firsts = {one.id: one for one in rows if one.decision_id or one.status is Status.DISPUTED}
    kept = {}
    for old in sorted(moves, key=lambda id_: (_PRECEDENCE.index(moves[id_].status), len(moves[id_].text), id_)):
        move = moves[old]
        first = firsts.setdefault(move.id, move)
        rekeyed = (Decision(**one.model_dump() | _rekeyed(one, {old: move.id})) for one in histories[old])
        joined, statuses = [*histories[move.id], *rekeyed], {first.status, outcome(histories[move.id]).status}
        if first is move or (move.status in {first.status, Status.PENDING} and outcome(joined).status in statuses):
            kept[old], histories[move.id] = first, joined
    return kept


def _move_terms(session: Session, moves: Mapping[int, _Move]) -> None:
    """Put the decisions and the concepts' terms under the new ids, and note where each old id leads."""
    ids = {old: move.id for old, move in moves.items()}
    decided = _move_decisions(session, ids)
    terms = {move.id: move for move in moves.values() if move.id in decided}
    stored = {id_ for (id_,) in select_in(session, select(Term.id), col(Term.id), terms)}
    new = [terms[id_] for id_ in sorted(terms.keys() - stored)]
    insert_all(session, Term, (Term(**move._asdict()).model_dump() for move in new))
    index(session, Searched.TERMS, ((move.id, move.text, move.language) for move in new))
    verdicts = ((id_, {"status": terms[id_].status, "decision_id": terms[id_].decision_id}) for id_ in sorted(stored))
    update_all(session, Term, verdicts)
    _move_in_concepts(session, moves)
    drop_terms(session, ids)
    mark_listed(session, stored)
    for earlier in session.exec(select(MovedTerm).where(among(session, col(MovedTerm.new_id), ids))).all():
        earlier.new_id, earlier.language = ids[earlier.new_id], moves[earlier.new_id].language
    session.flush()
    session.exec(delete(MovedTerm).where(among(session, col(MovedTerm.id), {*ids, *ids.values()})))
    rows = ({"id": old, "new_id": move.id, "language": move.language} for old, move in sorted(moves.items()))
    insert_all(session, MovedTerm, rows)


def _move_decisions(session: Session, ids: Mapping[int, int]) -> set[int]:
    """Put the log and what is kept beside it under the new ids, and return the terms that it then names."""
    named = set[int]()
    session.exec(delete(CoveredForm))
    for row in session.exec(select(Decision).where(Decision.kind == Kind.TERM)).all():
        row.sqlmodel_update(_rekeyed(row, ids))
        covered = {ids.get(id_, id_): text for id_, text in covered_by(row.shown).items()}
        covered.pop(row.candidate_id, None)
        if covered != covered_by(row.shown):
            row.shown = row.shown | {TOGETHER: {public_id(Kind.TERM, id_): text for id_, text in covered.items()}}
        for id_ in covered:
            session.merge(CoveredForm(term_id=id_, asked_id=row.candidate_id))
        named.update([row.candidate_id, *covered])
    for table in _BESIDE_THE_LOG:
        query = select(table).where(table.kind == Kind.TERM, among(session, table.candidate_id, ids))
        for old in session.exec(query.order_by(*table.__table__.primary_key)).all():
            session.delete(old)
            session.merge(table(**old.model_dump() | _rekeyed(old, ids)))
    session.flush()
    return named


def _rekeyed(row: Any, ids: Mapping[int, int]) -> dict[str, Any]:
    """Return a row's new term, and its new source if that is made from the id of the term that was asked about."""
    changes: dict[str, Any] = {"candidate_id": ids.get(row.candidate_id, row.candidate_id)}
    if (source := getattr(row, "source", "")).startswith((OPINION, REOPENING)):
        whose, _, asked = source.rpartition(":")
        if new := ids.get(parse_id(Kind.TERM, asked) or 0):
            changes["source"] = f"{whose}:{public_id(Kind.TERM, new)}"
    return changes


def _move_in_concepts(session: Session, moves: Mapping[int, _Move]) -> None:
    """Change the terms' language in the concepts that came from the review. An imported one says what it said."""
    reviewed = select(Revision.concept_id).join(Change).where(Change.action == Action.REVIEW)
    query = select(Concept.name, Designation.term_id).join(Designation).where(col(Concept.id).in_(reviewed))
    names = sorted({name for name, _ in select_in(session, query, col(Designation.term_id), moves)})
    drafts = {
        name: store.drafted(_with_languages(unpack(found.entry or ""), moves))._replace(automatic=found.automatic)
        for name, found in sorted(store.stored(session, names).items())
    }
    if drafts:
        store.commit(session, Action.REVIEW, _AUTHOR, "Gave terms the language of their reports", drafts)


def _with_languages(entry: Entry, moves: Mapping[int, _Move]) -> Entry:
    """Return the entry with its moved terms, and the definitions that are worded like them, in their new language."""
    moved = {at: move for at, term in enumerate(entry.terms) if (move := moves.get(id_of(term.text, term.code)))}
    terms = dict(one for one in enumerate(entry.terms) if one[0] not in moved)
    for at, move in moved.items():
        text, language = entry.terms[at].text, move.language
        term = replace(entry.terms[at], text=text if id_of(text, language) == move.id else move.text, language=language)
        has_preferred = any((one.code, one.status) == (language, TermStatus.PREFERRED) for one in terms.values())
        # A terminologist may have added it in its own language already.
        if all((one.code, one.text) != (language, term.text) for one in terms.values()):
            is_rival = has_preferred and term.status is TermStatus.PREFERRED
            terms[at] = replace(term, status=TermStatus.ADMITTED) if is_rival else term
    languages = {move.language for move in moved.values()}
    definitions = [
        replace(one, language=found) if one.language and (found := detect(one.text)) in languages else one
        for one in entry.definitions
    ]
    return replace(entry, terms=[terms[at] for at in sorted(terms)], definitions=definitions)
