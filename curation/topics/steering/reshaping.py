"""Merging, editing and retiring topics."""

from collections.abc import Sequence

from sqlmodel import Session

from curation.errors import InputError
from curation.ids import public_id
from curation.messages import a_few
from curation.topics.decisions import tidy_seeds
from curation.topics.keywords import keywords_of
from curation.topics.steering.changes import Author, Step, free_name, label, live_topic
from curation.topics.steering.results import Change
from models.steering import Action
from models.tables import Topic
from models.vocabulary import Kind, Status, Verdict

_NAMES_TOLD = 5


def merge(session: Session, author: Author, groups: Sequence[Sequence[str]], name: str | None) -> Change:
    """Merge each group into one accepted topic: its first that is accepted, or else its first."""
    step, seen, told = Step(session, author, Action.MERGE), set[int](), []
    for group in groups:
        found = {topic.id: topic for topic in (live_topic(session, one, undecided=True) for one in group)}
        if len(found) <= 1:
            raise InputError(f"A merge takes two or more different topics, and was given: {', '.join(group)}.")
        if twice := seen & found.keys():
            raise InputError(f"{public_id(Kind.TOPIC, min(twice))} is in two of the groups to merge.")
        seen.update(found)
        home, *others = sorted(found.values(), key=lambda topic: topic.status is not Status.ACCEPTED)
        kept = free_name(session, name or label(session, home), *found.values())
        if home.status is not Status.ACCEPTED or kept != home.name:
            step.accept(home, kept, home.seeds)
        step.touch(home)
        told.append(f"{listed([label(session, topic) for topic in others])} into “{kept}”")
        for topic in others:
            step.decide(topic, Verdict.MERGE, seeds=topic.seeds, into=home)
    if not told:
        raise InputError("There is nothing to merge.")
    return step.finish(f"Merged {told[0]}." if len(told) == 1 else f"Merged {len(seen)} topics into {len(told)}.")


def edit(
    session: Session,
    author: Author,
    id_or_name: str,
    name: str | None,
    seeds: Sequence[str] | None,
    excluding: Sequence[str] | None,
) -> Change:
    """Rename an accepted topic, or replace its seeds or its excluding words. None leaves each as it is."""
    topic = live_topic(session, id_or_name)
    new_name = topic.name or "" if name is None else free_name(session, name, topic)
    new_seeds = topic.seeds if seeds is None else tidy_seeds(seeds)
    told = [f"Renamed “{topic.name}” to “{new_name}”."] * (new_name != topic.name)
    if seeds is not None and new_seeds != keywords_of(session, [topic])[topic.id]:
        told.append(f"Set the seeds of “{new_name}” to {listed(new_seeds) if new_seeds else 'none'}.")
    words = topic.excluding if excluding is None else tidy_seeds(excluding)
    if (words or []) != (topic.excluding or []):
        told.append(f"Set the excluding words of “{new_name}” to {listed(words) if words else 'none'}.")
    if not told:
        raise InputError(f"That would change nothing about {topic.name!r}. Give another name or other seeds.")
    step = Step(session, author, Action.EDIT)
    refuse_overlap(new_seeds, words)
    step.accept(topic, new_name, new_seeds, words)
    return step.finish(" ".join(told))


def refuse_overlap(seeds: Sequence[str] | None, excluding: Sequence[str] | None) -> None:
    if both := sorted(set(seeds or []) & set(excluding or [])):
        raise InputError(f"{both[0]!r} cannot be both a seed and an excluding word.")


def retire(session: Session, author: Author, id_or_name: str) -> Change:
    topic, step = live_topic(session, id_or_name), Step(session, author, Action.RETIRE)
    add_retirement(step, topic)
    return step.finish(f"Retired “{topic.name}”.")


def add_retirement(step: Step, topic: Topic) -> None:
    """Add the topic's retirement to the step."""
    step.decide(topic, Verdict.RETIRE, label(step.session, topic), topic.seeds)


def listed(names: Sequence[str]) -> str:
    """Return the first few names, quoted, for a message."""
    return a_few([f"“{name}”" for name in names], _NAMES_TOLD)
