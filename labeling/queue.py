"""Keeping the best pending candidates waiting on a detailed screen, in review order."""

from collections.abc import Set
from itertools import batched

from curation.learning.referrals import Referral
from curation.results import TopicCandidate
from labeling.archive import archive, unarchive
from labeling.connection import Json, Studio, unless_missing
from labeling.offers import Offers
from labeling.screens.candidates import edition_of, explained, prefilled, task_data
from labeling.screens.fields import Candidate
from labeling.tasks import (
    IMPORT_SIZE,
    PLACES,
    Pushed,
    add,
    is_current,
    one_per_candidate,
    predict,
    prediction,
    priorities,
    waiting_tasks,
)
from models.label_studio import ReviewProject, ReviewTask

# The places before this one are kept for referred candidates, so that one can go first without moving all others.
FIRST_RANKED = 1000 / PLACES


def push(offers: Offers, studio: Studio, project: ReviewProject, elsewhere: Set[str] = frozenset()) -> Pushed:
    """Bring a detailed screen's queue up to date.

    Call `pull` first. The candidates `elsewhere` wait on another screen.
    """
    workspace = offers.workspace
    waiting = waiting_tasks(workspace, project.screen, project.language)
    tasks = one_per_candidate(workspace, waiting)
    queue = _choose(offers, tasks, elsewhere)
    current = [_place(tasks.get(candidate.id), candidate.id in offers.referred) for candidate in queue]
    absent = {candidate.id for candidate in queue} - tasks.keys()
    tasks |= unarchive(workspace, studio, project, absent)
    kept = [tasks.get(candidate.id) for candidate in queue]
    changed: dict[str, Json] = {}
    targets = offers.targets()
    for candidate, task, priority in zip(queue, kept, priorities(current), strict=True):
        wanted = prediction(prefilled(candidate, targets, offers.referred.get(candidate.id)), priority)
        if not (task and is_current(task, wanted) and task.edition == edition_of(candidate, targets)):
            changed[candidate.id] = wanted
    for id_, reasons in offers.reasons([i for i in changed if offers.referred.get(i) is not Referral.RECHECK]).items():
        changed[id_]["result"] += explained(reasons)
    predict(studio, [(tasks[id_], wanted) for id_, wanted in changed.items() if id_ in tasks])
    new = {id_: wanted for id_, wanted in changed.items() if id_ not in tasks}

    _import(offers, studio, project, new, targets)
    _renew(offers, studio, [(task, one) for task, one in zip(kept, queue, strict=True) if task], targets)
    staying = {task.id for task in kept if task}
    leaving = [task.id for task in waiting if task.id not in staying]
    archive(studio, leaving)
    return Pushed(waiting=sum(not (task and task.skipped_at) for task in kept), added=len(absent), removed=len(leaving))


def _place(task: ReviewTask | None, referred: bool) -> float:
    place = (task and task.priority) or 0
    if referred:
        return place if place < FIRST_RANKED else 0
    return max(place, FIRST_RANKED)


def _choose(offers: Offers, tasks: dict[str, ReviewTask], elsewhere: Set[str]) -> list[Candidate]:
    """Return the candidates to queue, with the referred ones first.

    Those do not count towards the queue's size, nor do skipped tasks, which stay for the other reviewers.
    """
    room, skipped = offers.room, {candidate for candidate, task in tasks.items() if task.skipped_at}
    best = offers.to_ask(id_ for id_ in offers.referred if id_ not in elsewhere)
    for candidate in offers.best(room + len(skipped) + len(best) + len(elsewhere)):
        if room and candidate.id not in best and candidate.id not in elsewhere:
            best[candidate.id] = candidate
            room -= candidate.id not in skipped
    return [*best.values(), *offers.to_ask(sorted(skipped - best.keys() - elsewhere)).values()]


def _import(
    offers: Offers, studio: Studio, project: ReviewProject, new: dict[str, Json], targets: list[TopicCandidate]
) -> None:
    for ids in batched(new, IMPORT_SIZE):
        found = offers.to_ask(ids, quotes=5)
        add(studio, project, [{"data": task_data(found[id_], targets), "predictions": [new[id_]]} for id_ in found])


def _renew(
    offers: Offers, studio: Studio, tasks: list[tuple[ReviewTask, Candidate]], targets: list[TopicCandidate]
) -> None:
    """Send again the data of the tasks whose screen is out of date."""
    outdated = {one.id: task.id for task, one in tasks if task.edition != edition_of(one, targets)}
    for candidate in offers.to_ask(outdated, quotes=5).values():
        with unless_missing():
            studio.sdk.tasks.update(outdated[candidate.id], data=task_data(candidate, targets))
