"""Recording answers about topics."""

from collections.abc import Iterable
from typing import Any

from sqlmodel import Session, col, select

from curation.ids import parse_id, public_id
from curation.learning.answers import Answer
from curation.learning.log import Log, draft, refusal, refuse_contradictions
from curation.learning.verdicts import Outcome
from curation.results import Recorded
from curation.topics.keywords import keywords_of, name_of
from curation.topics.members import proposed_members
from models.bulk import select_in
from models.tables import Decision, Report, Topic
from models.vocabulary import Kind, Status, Verdict


def record_topics(session: Session, answers: list[Answer]) -> Recorded:
    """Log the answers about topics, and update the topics to match.

    They are taken one at a time, since an answer may merge into a topic that the one before it accepted.
    """
    log = Log(session, Kind.TOPIC)
    topics, outcomes = _decided(session)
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
        names = {id_: coming.get(id_, other.name) for id_, other in topics.items() if other.status is Status.ACCEPTED}
        opinions = outcomes[topic.id].opinions if topic.id in outcomes else []
        own = next((one for one in opinions if one.reviewer == log.aliases.reviewer(answer.reviewer)), None)
        drafts.append([_draft(session, answer, topic, names, own)])
        log.refuse_stale(answer, drafts[-1][0])
        if added := log.append(drafts[-1:])[0]:
            changed.append(topic)
            ids = {row.candidate_id for row in added}
            outcomes |= log.outcomes(ids)
            topics |= {id_: session.get_one(Topic, id_) for id_ in ids}
            _apply(topics, outcomes)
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
    _apply(*_decided(session))


def _decided(session: Session) -> tuple[dict[int, Topic], dict[int, Outcome]]:
    decided = session.exec(select(Decision.candidate_id).where(Decision.kind == Kind.TOPIC).distinct())
    outcomes = Log(session, Kind.TOPIC).outcomes(decided)
    return {topic.id: topic for (topic,) in select_in(session, select(Topic), col(Topic.id), outcomes)}, outcomes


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
        target = _topic(session, answer, answer.merge_into)
        if topic.id in {target.id, target.merged_into}:
            raise refusal(answer, f"{answer.candidate} cannot be merged into itself.")
        decision.merge_into = target.id
    elif answer.verdict is Verdict.ACCEPT:
        if answer.keywords is not None:
            decision.keywords = tidy_seeds(answer.keywords)
        elif own and not answer.source:
            # This answer takes the place of the reviewer's last, and says nothing against the seeds in it.
            decision.keywords = own.keywords
        # Kept as a merge, so that it holds when the other topic is renamed.
        for other, name in names.items():
            if other != topic.id and _same(name, decision.text):
                decision.verdict, decision.merge_into = Verdict.MERGE, other
    return decision


def _same(name: str | None, other: str | None) -> bool:
    return name is not None and other is not None and name.casefold() == other.casefold()


def _apply(topics: dict[int, Topic], outcomes: dict[int, Outcome]) -> None:
    """Set each decided topic's status, name and seeds from its decisions and those of the topics it is merged into."""
    homes: dict[int, int | None] = {id_: _home(id_, outcomes) for id_ in outcomes}
    heirs: dict[str, int] = {}
    for id_, outcome in sorted(outcomes.items()):
        topic, decision, status, home = topics[id_], outcome.decision, outcome.status, homes[id_]
        if decision and status is Status.MERGED and home is None:
            # Its topic is no longer accepted. Those that joined it by name carry the name on; others need a curator.
            home = heirs.setdefault(decision.text.casefold(), id_) if decision.text else None
            status = Status.DISPUTED if home is None else Status.ACCEPTED if home == id_ else Status.MERGED
        topic.status = Status.SUPERSEDED if status is Status.PENDING and topic.superseded else status
        topic.decision_id = decision.id if decision and status is not Status.DISPUTED else None
        topic.merged_into = home if status is Status.MERGED else None
        opinions = outcome.opinions[::-1] if status in {Status.ACCEPTED, Status.RETIRED} else []
        # Without a name from an expert, it keeps the one that it was accepted under.
        topic.name = next((o.text for o in opinions if o.text), opinions[-1].shown["label"] if opinions else None)
        topic.seeds = next((o.keywords for o in opinions if o.keywords is not None), None)


def _home(id_: int, outcomes: dict[int, Outcome]) -> int | None:
    """Return the accepted or retired topic at the end of a chain of merges, or None if there is none."""
    for _ in outcomes:
        decision = outcomes[id_].decision if id_ in outcomes else None
        if decision is None or decision.merge_into is None:
            return id_ if decision and decision.verdict in {Verdict.ACCEPT, Verdict.RETIRE} else None
        id_ = decision.merge_into
    return None
