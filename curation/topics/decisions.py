"""Recording answers about topics."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from curation.ids import parse_id, public_id
from curation.learning.answers import Answer
from curation.learning.log import Log, draft, refusal, refuse_contradictions
from curation.learning.verdicts import CHANGE, Outcome, can_be_withdrawn, given_order, outcome, withdraws_all
from curation.results import Recorded
from curation.topics.keywords import keywords_of, name_of, typed_seeds
from curation.topics.members import proposed_members
from models.bulk import select_in
from models.tables import Decision, Report, Topic
from models.vocabulary import Kind, Status, Verdict


class _Decided(NamedTuple):
    """A topic with what its decisions add up to.

    `said` has those that nobody took back, newest first, even if they no longer count.
    """

    topic: Topic
    outcome: Outcome
    said: list[Decision]


def record_topics(session: Session, answers: list[Answer]) -> Recorded:
    """Log the answers about topics, and update the topics to match.

    They are taken one at a time, since an answer may merge into a topic that the one before it accepted.
    """
    log = Log(session, Kind.TOPIC)
    decided = _all_decided(session)
    drafts, changed = [], []
    # Rows of a table are meant all at once, so a topic goes by the name that a later row gives it.
    coming = {
        parse_id(Kind.TOPIC, answer.candidate or ""): " ".join(answer.text.split())
        for answer in answers
        if answer.verdict is Verdict.ACCEPT and answer.text and answer.text.strip() and not answer.source
    }
    for answer in answers:
        topic = _topic(session, answer, answer.candidate)
        coming.pop(topic.id, None)
        accepted = (one.topic for one in decided.values() if one.topic.status is Status.ACCEPTED)
        names = {other.id: coming.get(other.id, other.name) for other in accepted}
        opinions = decided[topic.id].outcome.opinions if topic.id in decided else []
        own = next((one for one in opinions if one.reviewer == log.aliases.reviewer(answer.reviewer)), None)
        drafts.append([_draft(session, answer, topic, names, own)])
        log.refuse_stale(answer, drafts[-1][0])
        if added := log.append(drafts[-1:])[0]:
            changed.append(topic)
            decided |= _decided(session, {row.candidate_id for row in added})
            _apply(session, decided)
    refuse_contradictions(answers, drafts)
    disputed = {public_id(Kind.TOPIC, topic.id): None for topic in changed if topic.status is Status.DISPUTED}
    return Recorded(len(changed), len(answers) - len(changed), list(disputed))


def _topic(session: Session, answer: Answer, id_: str | None) -> Topic:
    number = parse_id(Kind.TOPIC, id_ or "")
    if number is None or (topic := session.get(Topic, number)) is None:
        raise refusal(answer, f"no topic has the id {id_!r}." if id_ else "the topic's id is missing.")
    return topic


def follow_decisions(session: Session) -> None:
    """Bring every decided topic in line with the log."""
    _apply(session, _all_decided(session))


def _all_decided(session: Session) -> dict[int, _Decided]:
    return _decided(session, session.exec(select(Decision.candidate_id).where(Decision.kind == Kind.TOPIC).distinct()))


def _decided(session: Session, ids: Iterable[int]) -> dict[int, _Decided]:
    histories = defaultdict(list)
    for decision in Log(session, Kind.TOPIC).history(ids):
        histories[decision.candidate_id].append(decision)
    return {
        topic.id: _Decided(topic, outcome(histories[topic.id]), _not_withdrawn(histories[topic.id]))
        for (topic,) in select_in(session, select(Topic), col(Topic.id), histories)
    }


def _not_withdrawn(history: list[Decision]) -> list[Decision]:
    kept, sources, reviewers = [], set(), set()
    for decision in reversed(history):
        if decision.verdict is Verdict.WITHDRAW:
            sources.add(decision.source)
            reviewers.update([decision.reviewer] * withdraws_all(decision))
        elif not (decision.source in sources or (decision.reviewer in reviewers and can_be_withdrawn(decision))):
            kept.append(decision)
    return kept


def shown_of(session: Session, topic: Topic) -> dict[str, Any]:
    """Return what a reviewer is shown of the topic, to be kept with the decision."""
    keywords = keywords_of(session, [topic])[topic.id]
    members = select_in(session, select(Report.name), col(Report.id), proposed_members(session, [topic.id])[topic.id])
    names = [name for (name,) in members]
    return {"label": name_of(topic, keywords), "keywords": keywords, "members": names, "score": topic.score}


def tidy_seeds(seeds: Iterable[str]) -> list[str]:
    """Return the seeds with their spaces normalised, and without blanks or repeats."""
    return list(dict.fromkeys(" ".join(seed.split()) for seed in seeds if seed.strip()))


def _draft(
    session: Session, answer: Answer, topic: Topic, names: dict[int, str | None], own: Decision | None
) -> Decision:
    """Check an answer and return its decision, not yet logged. Accepting under another topic's name is a merge."""
    decision = draft(answer, topic.id, topic.batch_id, shown_of(session, topic))
    if answer.verdict is Verdict.CORRECT:
        raise refusal(answer, "only terms are corrected. A topic is accepted, rejected or merged.")
    if answer.verdict is Verdict.RETIRE:
        if topic.status not in {Status.ACCEPTED, Status.RETIRED, Status.DISPUTED}:
            raise refusal(answer, f"{answer.candidate} is {topic.status}, and only an accepted topic is retired.")
        decision.text, decision.keywords = topic.name, topic.seeds
    elif answer.verdict is not Verdict.ACCEPT:
        decision.text = None
    if answer.verdict is Verdict.MERGE:
        if not answer.merge_into:
            raise refusal(answer, f"say which topic {answer.candidate} is merged into.")
        named = next((id_ for id_, name in names.items() if _same(name, answer.merge_into)), None)
        target = session.get_one(Topic, named) if named else _topic(session, answer, answer.merge_into)
        if topic.id in {target.id, target.merged_into}:
            raise refusal(answer, f"{answer.candidate} cannot be merged into itself.")
        decision.merge_into = target.id
    elif answer.verdict is Verdict.ACCEPT:
        # This answer takes the place of the reviewer's last, and says nothing against the words in it.
        last = own if own and not answer.source else decision
        decision.keywords = last.keywords if answer.keywords is None else tidy_seeds(answer.keywords)
        decision.excluding = last.excluding if answer.excluding is None else tidy_seeds(answer.excluding)
        # Kept as a merge, so that it holds when the other topic is renamed.
        for other, name in names.items():
            if other != topic.id and _same(name, decision.text or (None if topic.id in names else topic.name)):
                decision.verdict, decision.merge_into = Verdict.MERGE, other
    return decision


def _same(name: str | None, other: str | None) -> bool:
    return name is not None and other is not None and name.casefold() == other.casefold()


def _apply(session: Session, decided: dict[int, _Decided]) -> None:
    """Set each decided topic's status, name and seeds from its decisions and those of the topics it is merged into.

    A name, seeds and excluding words outlast a rejection, a reopening and a merge. Only a withdrawal takes them back.
    """
    outcomes = {id_: one.outcome for id_, one in decided.items()}
    heirs: dict[str, int] = {}
    for id_, (topic, now, said) in sorted(decided.items()):
        decision, status, home = now.decision, now.status, _home(id_, outcomes)
        if decision and status is Status.MERGED and home is None:
            # Its topic is no longer accepted. Those that joined it by name carry the name on; others need a curator.
            home = heirs.setdefault(decision.text.casefold(), id_) if decision.text else None
            status = Status.DISPUTED if home is None else Status.ACCEPTED if home == id_ else Status.MERGED
        # A topic that an expert made starts as superseded, and is up for review only once it is reopened.
        is_gone = topic.superseded and not any(one.source.startswith(CHANGE) and one.text for one in said)
        topic.status = Status.SUPERSEDED if status is Status.PENDING and is_gone else status
        topic.decision_id = decision.id if decision and status is not Status.DISPUTED else None
        topic.merged_into = home if status is Status.MERGED else None
        opinions = now.opinions[::-1] if status in {Status.ACCEPTED, Status.RETIRED} else []
        named = (
            one for one in [*opinions, *said] if one.text and (one.verdict is not Verdict.MERGE or one in opinions)
        )
        # Without a name from an expert, it keeps the one that it was accepted under.
        topic.name = next((one.text for one in named), opinions[-1].shown["label"] if opinions else None)
        topic.seeds = next((one.keywords for one in said if one.keywords is not None), None)
        topic.excluding = next((one.excluding for one in said if one.excluding is not None), None)
    _hand_on_seeds(session, decided)


def _hand_on_seeds(session: Session, decided: dict[int, _Decided]) -> None:
    """Add each merged topic's typed seeds to those of its target, unless an expert has set these since."""
    merges = [one.outcome.decision for one in decided.values() if one.topic.merged_into]
    for merge in sorted(filter(None, merges), key=given_order):
        topic = decided[merge.candidate_id].topic
        target = decided[merge.merge_into or 0]
        target = target if target.topic.merged_into == topic.merged_into else decided[topic.merged_into or 0]
        is_set_since = any(one.keywords is not None and given_order(one) > given_order(merge) for one in target.said)
        if topic.seeds and not is_set_since and (typed := typed_seeds(session, [topic]).get(topic.id)):
            target.topic.seeds = tidy_seeds([*keywords_of(session, [target.topic])[target.topic.id], *typed])


def _home(id_: int, outcomes: dict[int, Outcome]) -> int | None:
    """Return the accepted or retired topic at the end of a chain of merges, or None if there is none."""
    for _ in outcomes:
        decision = outcomes[id_].decision if id_ in outcomes else None
        if decision is None or decision.merge_into is None:
            return id_ if decision and decision.verdict in {Verdict.ACCEPT, Verdict.RETIRE} else None
        id_ = decision.merge_into
    return None
