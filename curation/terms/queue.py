"""Ordering the review queue: which pending terms to ask about next."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from sqlmodel import Session, col, select

from curation.terms.abbreviations import read_links
from curation.terms.forms import key_of, main_meanings, undecided_forms, variants_of
from curation.text.folding import fold
from curation.text.languages import is_link
from curation.text.search import unpack_ids
from models.abbreviations import Meaning
from models.bulk import select_in, update_all
from models.tables import Fact, Sighting, Term
from models.vocabulary import Status

# This many of the best pending terms are arranged. The rest follow by score.
ARRANGED = 500
# What needs no question goes behind this many of the best, which is further than a team reads between two batches.
HEAD = 2000
_FACT = "term queue"
# Every 20th place is an uncertain question, which teaches the model more.
_TEACHING_EVERY = 20
# A term waits if it shares half its words with one of this many before it.
_APART = 3
_LOOK_AHEAD = 10
# A folded form and its language.
type _Key = tuple[str, str]


class Waiting(NamedTuple):
    """A pending term in the queue."""

    id: int
    words: frozenset[str]
    score: float


def arrange(best_first: Sequence[Waiting]) -> list[int]:
    """Return the ids in review order: likely terms first, with near-duplicates kept apart.

    Every `_TEACHING_EVERY`th place goes to an uncertain term, from which the model learns more.
    """
    rest, order = list(best_first), list[Waiting]()
    while rest:
        if (len(order) + 1) % _TEACHING_EVERY:
            preferred = rest[:_LOOK_AHEAD]
        else:
            # The least certain, or once the head itself is uncertain, one from where no decision would otherwise reach.
            wanted = min(0.5, rest[0].score / 2)
            preferred = sorted(rest, key=lambda term: abs(term.score - wanted))[:_LOOK_AHEAD]
        fresh = (term for term in preferred if not any(_alike(term, recent) for recent in order[-_APART:]))
        order.append(next(fresh, preferred[0]))
        rest.remove(order[-1])
    return [term.id for term in order]


def _alike(one: Waiting, other: Waiting) -> bool:
    return 2 * len(one.words & other.words) >= max(len(one.words), len(other.words))


def arrange_queue(session: Session) -> None:
    """Arrange the best pending terms, and store their order.

    An order made afresh after each decision would always keep its uncertain question 20 places away.
    """
    _share_scores(session)
    pending = select(Term.id, Term.text, Term.language, Term.score).where(
        Term.status == Status.PENDING, col(Term.batch_id) > 0
    )
    best = session.exec(pending.order_by(col(Term.score).desc(), col(Term.id).desc()).limit(ARRANGED))
    waiting = [Waiting(id_, _words(text, language), score) for id_, text, language, score in best]
    session.merge(Fact(name=_FACT, value=arrange(waiting)))


def _words(text: str, language: str) -> frozenset[str]:
    """Return a term's folded words, without those that only join the nouns of a Romance phrase."""
    return frozenset(word for word in fold(text, language).lower().split() if not is_link(word, language))


def _share_scores(session: Session) -> None:
    """Raise each pending long form's score to that of its abbreviation, in whose place it is asked about."""
    defined = col(Term.id).in_(select(Meaning.short_id)) | col(Term.id).in_(select(Meaning.long_id))
    rows = session.exec(select(Term.id, Term.score, Term.model_id, Term.status).where(defined))
    pending = {id_: (score, model_id) for id_, score, model_id, status in rows if status is Status.PENDING}
    raised: dict[int, float] = {}
    for link in main_meanings(read_links(session, dict.fromkeys(pending, ""))).values():
        if link.short_id in pending and link.long_id in pending:
            (short, scored_by), (long, model_id) = pending[link.short_id], pending[link.long_id]
            if model_id is not None and scored_by == model_id and short > raised.get(link.long_id, long):
                raised[link.long_id] = short
    update_all(session, Term, ((id_, {"score": raised[id_]}) for id_ in sorted(raised)))


def once_each(session: Session, ids: Sequence[int], limit: int | None) -> list[int]:
    """Move the pending terms that need no question behind the first `HEAD`, and return the first `limit`."""
    # A term's place depends only on those before it, so a short list needs only a few of them looked at.
    for size in (HEAD if limit is None else min(2 * limit, HEAD), HEAD):
        back = put_back(session, ids[:HEAD], size)
        if size == HEAD or size - len(back) >= (limit or 0):
            break
    return [*sorted(ids[:HEAD], key=back.__contains__), *ids[HEAD:]][:limit]


def put_back(session: Session, ids: Sequence[int], first: int | None = None) -> set[int]:
    """Return those of some pending terms, given best first, or of the `first` few, that need no question of their own.

    They are the forms that a decision on another of them covers, variants of decided terms, and fragments.
    """
    rows = {row.id: row for row in select_in(session, select(Term.id, Term.text), col(Term.id), ids)}
    texts = {id_: rows[id_].text for id_ in ids[:first] if id_ in rows}
    main = main_meanings(read_links(session, texts))
    texts |= {long: rows[long].text for id_ in texts if id_ in main and (long := main[id_].long_id) in rows}
    forms = undecided_forms(session, texts)
    back, asked = needless(session, texts), set[int]()
    for id_ in texts:
        if id_ in main and main[id_].long_id in texts and main[id_].long_id not in back:
            back.add(id_)
        elif id_ not in back:
            asked.add(id_)
            back.update(form.id for form in forms.get(id_, ()) if form.id not in asked)
    return back.intersection(ids[:first])


def needless(session: Session, ids: Collection[int]) -> set[int]:
    """Return those of some pending terms that decisions have made needless to ask about, or to recommend.

    They are variants of decided terms, and fragments of accepted ones.
    """
    if not (rows := select_in(session, select(Term.id, Term.text, Term.language, Term.count), col(Term.id), ids)):
        return set()
    texts = {row.id: row.text for row in rows}
    variants = variants_of(session, texts)
    others = select_in(session, select(Term.id, Term.status), col(Term.id), set[int]().union(*variants.values()))
    decided = {id_ for id_, status in others if status is not Status.PENDING}
    parts = _fragments(session, {(key_of(id_, text, code), code): (id_, count) for id_, text, code, count in rows})
    # The long form of an abbreviation is a term even if the reports only ever use it within a longer one.
    if fragments := {id_: texts[id_] for id_ in parts}:
        parts -= {*undecided_forms(session, fragments), *main_meanings(read_links(session, fragments))}
    return parts | {id_ for id_, some in variants.items() if not decided.isdisjoint(some)}


def needless_above(session: Session, lowest: float) -> set[int]:
    """Return the `needless` terms among the best pending ones that have at least this score."""
    best = select(Term.id).where(Term.status == Status.PENDING, Term.score >= lowest)
    return needless(session, session.exec(best.order_by(col(Term.score).desc(), col(Term.id).desc()).limit(HEAD)).all())


def _fragments(session: Session, terms: Mapping[_Key, tuple[int, int]]) -> set[int]:
    """Return the terms that occur only inside accepted ones. `terms` maps their keys to ids and counts."""
    by_lower = {(key.lower(), language): term for (key, language), term in terms.items()}
    # Occurrences with different words on one side of the fragment are different occurrences, so these add up.
    beside = defaultdict[tuple[_Key, int], dict[str, int]](dict)
    around = defaultdict[_Key, set[int]](set)
    accepted = select(Term.id, Term.text, Term.language, Term.count).where(Term.status == Status.ACCEPTED)
    for id_, text, language, count in session.exec(accepted.where(Term.count > 0)):
        words = fold(text, language).lower().split()
        for start, end in combinations(range(len(words) + 1), 2):
            if (part := (" ".join(words[start:end]), language)) in by_lower:
                around[part].add(id_)
                for side, at in enumerate((start - 1, end)):
                    if 0 <= at < len(words):
                        beside[part, side][words[at]] = max(count, beside[part, side].get(words[at], 0))
    likely = {part for (part, _), counts in beside.items() if sum(counts.values()) >= by_lower[part][1]}
    # A rare candidate is not counted in the batches before it was first stored, so its reports are compared too.
    packed = defaultdict(list)
    ids = {id_ for part in likely for id_ in (by_lower[part][0], *around[part])}
    for id_, reports in select_in(session, select(Sighting.term_id, Sighting.report_ids), col(Sighting.term_id), ids):
        packed[id_].append(reports)
    return {
        by_lower[part][0]
        for part in likely
        if unpack_ids(packed[by_lower[part][0]]) <= unpack_ids(one for id_ in around[part] for one in packed[id_])
    }


def places(session: Session) -> dict[int, int]:
    """Return the position of each term at the head of the queue, by id. The others follow by score."""
    fact = session.get(Fact, _FACT)
    return {id_: place for place, id_ in enumerate(fact.value if fact else [])}
