"""Changes to topics, as steps that are logged and can be undone."""

from dataclasses import dataclass, replace

from sqlmodel import Session, col, select

from curation.errors import InputError, StaleError
from curation.ids import public_id
from curation.learning.aliases import Aliases
from curation.learning.answers import Answer
from curation.learning.log import Log, all_decisions, check_wording, draft
from curation.learning.verdicts import CHANGE
from curation.text.masking import Mask
from curation.topics.decisions import follow_decisions, shown_of
from curation.topics.keywords import keywords_of, name_of
from curation.topics.lookup import find_topic, name_key
from curation.topics.steering.results import Change
from models.steering import Action, TopicChange
from models.tables import Decision, Topic
from models.vocabulary import Kind, Status, Verdict

# These neither rest on a topic's name or shape, nor change it.
_INDEPENDENT = (Action.FILE, Action.UNDO)


@dataclass(frozen=True, slots=True)
class Author:
    """Who makes a change, and through which interface."""

    reviewer: str
    via: str


class Step:
    """One change to topics while it is being made.

    Its decisions overrule earlier ones, which count again once it is undone.
    """

    def __init__(self, session: Session, author: Author, action: Action, source: str | None = None) -> None:
        if not author.reviewer.strip():
            raise InputError("The reviewer's name is empty.")
        self.session, self._drafts, self._touched = session, list[Decision](), dict[int, None]()
        self.row = TopicChange(action=action, summary="", reviewer=author.reviewer, via=author.via, source=source)
        self._mask = Mask.read(session)
        session.add(self.row)
        session.flush()

    def touch(self, topic: Topic) -> None:
        """Note that the change affects the topic."""
        self._touched[topic.id] = None

    def accept(self, topic: Topic, name: str, seeds: list[str] | None, excluding: list[str] | None = None) -> None:
        self.decide(topic, Verdict.ACCEPT, name, seeds, excluding=excluding)

    def decide(
        self,
        topic: Topic,
        verdict: Verdict,
        name: str | None = None,
        seeds: list[str] | None = None,
        into: Topic | None = None,
        *,
        excluding: list[str] | None = None,
    ) -> None:
        """Add a decision on the topic to the change. It is logged by `finish`."""
        answer = Answer(kind=Kind.TOPIC, verdict=verdict, reviewer=self.row.reviewer, via=self.row.via, settles=True)
        answer = replace(answer, source=f"{_source(self.row.id)}{topic.id}", text=name, keywords=seeds)
        check_wording(replace(answer, excluding=excluding))
        self._mask.refuse([name, *(seeds or []), *(excluding or [])])
        shown = shown_of(self.session, topic) | ({"label": name} if name and topic.batch_id is None else {})
        said = {"keywords": seeds, "excluding": excluding, "merge_into": into and into.id}
        self._drafts.append(draft(answer, topic.id, topic.batch_id, shown, **said))
        self.touch(topic)

    def finish(self, summary: str) -> Change:
        """Log and apply the decisions, store the summary, and return the change."""
        if self._drafts:
            Log(self.session, Kind.TOPIC).append([[row] for row in self._drafts])
            follow_decisions(self.session)
        self.row.summary, self.row.topic_ids = self._mask.text(summary), list(self._touched)
        return described(self.row)


def refuse_stale(session: Session, author: Author, topic: Topic, seen: int) -> None:
    """Refuse to change a topic that someone else has decided on, or changed, since its decision `seen`."""
    log = Log(session, Kind.TOPIC)
    for other in reversed(log.history([topic.id])):
        is_own = other.reviewer == log.aliases.reviewer(author.reviewer)
        if other.id > seen and other.verdict is not Verdict.SKIP and not is_own:
            raise StaleError(other.reviewer, other.shown["label"], _told(session, other))


def _told(session: Session, decision: Decision) -> str:
    """Return what a decision did: its verdict, or the summary of the change that it is a part of."""
    if not decision.source.startswith(CHANGE):
        return decision.verdict
    change = session.get_one(TopicChange, int(decision.source.split(":")[1]))
    return f"undid change {change.id}" if decision.verdict is Verdict.WITHDRAW else change.summary.removesuffix(".")


def undo(session: Session, author: Author, change_id: int | None) -> Change:
    """Undo a change, by default the author's latest, and return the undo as a change of its own.

    It is refused while a later change builds on that one.
    """
    change = _to_undo(session, author, change_id)
    later = _standing(session, col(TopicChange.id) > change.id, col(TopicChange.action).not_in(_INDEPENDENT))
    for other in later if change.action not in _INDEPENDENT else []:
        if not set(other.topic_ids).isdisjoint(change.topic_ids):
            raise InputError(f"Change {other.id} builds on change {change.id}, so undo it first: {other.summary}")
    step = Step(session, author, Action.UNDO)
    if change.action is Action.DECIDE:
        _reinstate(step, change)
    withdrawals = []
    for decision in all_decisions(session, _source(change.id)):
        answer = Answer(
            kind=Kind.TOPIC, verdict=Verdict.WITHDRAW, reviewer=author.reviewer, via=author.via, source=decision.source
        )
        withdrawals.append([draft(answer, decision.candidate_id, decision.batch_id, decision.shown)])
    if withdrawals:
        Log(session, Kind.TOPIC).append(withdrawals)
        follow_decisions(session)
    change.undone_by = step.row.id
    for topic in (session.get_one(Topic, id_) for id_ in change.topic_ids):
        step.touch(topic)
        if withdrawals and topic.status is Status.ACCEPTED:
            free_name(session, topic.name or "", topic)
    return step.finish(f"Undid change {change.id}: {change.summary}")


def _reinstate(step: Step, change: TopicChange) -> None:
    """Withdraw the decision that ended a topic's acceptance, and accept the topic again if that is not enough."""
    session, topic = step.session, step.session.get_one(Topic, change.topic_ids[0])
    if topic.status in {Status.ACCEPTED, Status.RETIRED}:
        return
    name, seeds, excluding = free_name(session, label(session, topic), topic), topic.seeds, topic.excluding
    answer = Answer(
        kind=Kind.TOPIC, verdict=Verdict.WITHDRAW, reviewer=change.reviewer, via=step.row.via, source=change.source
    )
    Log(session, Kind.TOPIC).append([[draft(answer, topic.id, topic.batch_id, shown_of(session, topic))]])
    follow_decisions(session)
    if (topic.status, topic.name, topic.seeds, topic.excluding) != (Status.ACCEPTED, name, seeds, excluding):
        step.accept(topic, name, seeds, excluding)


def _to_undo(session: Session, author: Author, change_id: int | None) -> TopicChange:
    if change_id is None:
        names = Aliases(session).names_like(author.reviewer, col(TopicChange.reviewer))
        own = _standing(session, col(TopicChange.reviewer).in_(names))
        if change := next((one for one in own if described(one).can_be_undone), None):
            return change
        raise InputError(f"{author.reviewer} has made no change that can be undone.")
    if not 0 < change_id < 2**31 or (change := session.get(TopicChange, change_id)) is None:
        raise InputError(f"There is no change {change_id}.")
    if change.undone_by:
        raise InputError(f"Change {change_id} was undone already, by change {change.undone_by}.")
    if not described(change).can_be_undone:
        raise InputError(f"Change {change_id} is itself an undo. Make the change again instead.")
    return change


def _standing(session: Session, *conditions: object) -> list[TopicChange]:
    """Return the matching changes that are not undone, newest first."""
    query = select(TopicChange).where(col(TopicChange.undone_by).is_(None), *conditions)  # type: ignore[arg-type]
    return list(session.exec(query.order_by(col(TopicChange.id).desc())))


def _source(change_id: int) -> str:
    return f"{CHANGE}{change_id}:"


def described(row: TopicChange) -> Change:
    topics = [public_id(Kind.TOPIC, id_) for id_ in row.topic_ids]
    return Change(row.id, row.action, row.summary, topics, row.reviewer, row.via, row.made_at, row.undone_by)


def free_name(session: Session, name: str, *holders: Topic) -> str:
    """Return the tidied name, or refuse it if it is empty or an accepted topic outside `holders` has it."""
    if not (name := " ".join(name.split())):
        raise InputError("The topic's name is empty.")
    others = select(Topic.id, Topic.name).where(Topic.status == Status.ACCEPTED)
    for id_, taken in session.exec(others.where(col(Topic.id).not_in([topic.id for topic in holders]))):
        if name_key(taken or "") == name_key(name):
            raise InputError(f"{public_id(Kind.TOPIC, id_)} is called {taken!r} already. Rename it, or merge the two.")
    return name


def live_topic(session: Session, id_or_name: str, *, undecided: bool = False) -> Topic:
    """Return the accepted topic with this id or name, following a merge, or raise `InputError`.

    With `undecided`, an undecided candidate will do too.
    """
    topic = find_topic(session, id_or_name)
    topic = session.get_one(Topic, topic.merged_into) if topic.merged_into else topic
    is_candidate = topic.status in {Status.PENDING, Status.SUPERSEDED, Status.DISPUTED} and topic.batch_id is not None
    if topic.status is Status.ACCEPTED or (undecided and is_candidate):
        return topic
    raise InputError(f"{public_id(Kind.TOPIC, topic.id)} is {topic.status}. Accept it first.")


def label(session: Session, topic: Topic) -> str:
    """Return the name that the topic is shown with."""
    return name_of(topic, keywords_of(session, [topic])[topic.id])
