"""The candidates that reviewers disagree about, and settling them."""

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import parse_id, public_id
from curation.learning.aliases import Aliases
from curation.learning.answers import Answer
from curation.learning.log import Log, described
from curation.learning.verdicts import outcome
from curation.results import Dispute
from curation.terms.lookup import spelled, term_languages
from models.tables import Term, Topic
from models.vocabulary import Kind, Status, Verdict


def list_disputes(session: Session) -> list[Dispute]:
    """Return the disputed terms and topics with their opinions, oldest dispute first."""
    disputes = []
    for kind, table in ((Kind.TERM, Term), (Kind.TOPIC, Topic)):
        ids = session.exec(select(col(table.id)).where(col(table.status) == Status.DISPUTED))
        for id_, dispute in Log(session, kind).outcomes(ids).items():
            opinions = described(session, dispute.opinions)
            disputes.append(Dispute(public_id(kind, id_), kind, opinions[0].label, opinions))
    return sorted(disputes, key=lambda dispute: max(opinion.id for opinion in dispute.opinions))


def settlement(session: Session, candidate: str, side: str, reviewer: str, via: str, seen: int | None) -> Answer:
    """Return the answer that upholds a side whole: with its correction, or its name and keywords, or its merge.

    A dispute that was just settled keeps its sides, so the call can be repeated, and whoever settled it can uphold
    the other side after all. Anyone else is taken not to have `seen` that settlement.
    """
    ids = [(kind, id_) for kind in Kind if (id_ := parse_id(kind, candidate)) is not None]
    if not ids and (term := spelled(session, candidate, term_languages(session))):
        ids = [(Kind.TERM, term.id)]
    history = next(filter(None, (Log(session, kind).history([id_]) for kind, id_ in ids)), [])
    newest = max((decision.id for decision in history), default=0)
    while (dispute := outcome(history)).status is not Status.DISPUTED:
        if not history or not history[-1].settles or history[-1].verdict is Verdict.REOPEN:
            raise InputError(f"There is no dispute about {candidate!r}.")
        newest = min(newest, history.pop().id - 1)
    opinions = described(session, dispute.opinions)
    upheld = [opinion for opinion in opinions if Aliases(session).reviewer(side) == opinion.reviewer]
    upheld = upheld or [opinion for opinion in opinions if side.lower() == opinion.verdict]
    sides = ", ".join(f"{opinion.reviewer} ({opinion.verdict})" for opinion in opinions)
    if not upheld:
        raise InputError(f"{side!r} is not a side in the dispute about {candidate}. There are: {sides}.")
    chosen = upheld[-1]
    if chosen.verdict is not Verdict.ACCEPT and len({(opinion.merge_into, opinion.text) for opinion in upheld}) > 1:
        raise InputError(f"Several reviewers say {side}, each in their own way. Name one of: {sides}.")
    return Answer(
        kind=chosen.kind,
        candidate=chosen.candidate,
        verdict=chosen.verdict,
        text=chosen.text,
        keywords=chosen.keywords,
        merge_into=chosen.merge_into,
        reviewer=reviewer,
        via=via,
        settles=True,
        seen=newest if seen is None else seen,
    )
