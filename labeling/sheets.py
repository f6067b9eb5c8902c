"""Keeping a few sheets of terms waiting on the quick screen.

A term waits on one screen only, so the best go to the screen that is in use. A sheet's terms never change, since it
may be open in a browser. Only its ticks follow the model.
"""

from datetime import timedelta
from itertools import batched

from sqlmodel import col, select

from curation import Workspace
from labeling.annotations import QUICK_VIA, VIA
from labeling.archive import archive
from labeling.connection import Studio
from labeling.offers import Offers
from labeling.screens import sheet
from labeling.tasks import Pushed, add, is_current, is_skip_expired, predict, prediction, priorities, waiting_tasks
from models.columns import now
from models.label_studio import ReviewProject, ReviewTask
from models.tables import Decision, Term
from models.vocabulary import Kind, Manner, Screen, Status

# The quick screen is in use while it gave any of this many latest answers about terms.
RECENT = 50
# This many tasks at the front of the detailed queue keep their terms, or someone might be asked twice.
FRONT = 5
# After this long, a sheet must still be of the best. Label Studio keeps an open task for its reviewer as long.
FRESH = timedelta(days=1)
# After this long, a sheet that someone began counts as abandoned.
ABANDONED = timedelta(days=7)


def push_sheets(offers: Offers, studio: Studio, project: ReviewProject) -> tuple[Pushed, set[str]]:
    """Bring the quick screen's queue up to date, and also return the terms that are now on sheets.

    Call `pull` for both term screens first.
    """
    workspace = offers.workspace
    waiting, room = waiting_tasks(workspace, Screen.QUICK, project.language), workspace.settings.quick_queue
    terms = offers.named(id_ for task in waiting for id_ in task.candidates)
    unavailable = _held_in_detail(workspace, project.language) | offers.referred.keys()
    ranked = [term.id for term in offers.best(2 * offers.room + len(unavailable) + len(terms) + room * sheet.SIZE)]
    reserved = min(_share_of_detailed_screen(offers), offers.room, len(ranked) // 2)
    available = [id_ for id_ in ranked[reserved:] if id_ not in unavailable]
    skipped = {id_ for task in waiting if task.skipped_at for id_ in task.candidates}
    best = set([id_ for id_ in available if id_ not in skipped][: room * sheet.SIZE])
    # Only the first half of its share, or each answer on the detailed screen would break up a sheet.
    claimed = offers.referred.keys() | ranked[: reserved // 2]
    free = {id_ for id_, term in terms.items() if term.status is Status.PENDING} - claimed

    kept: list[ReviewTask] = []
    on_sheets: set[str] = set()
    for task in waiting:
        ids, age = set(task.candidates), now() - task.created_at
        if ids & on_sheets or is_skip_expired(workspace, task):
            continue
        wanted = (
            task.edition == sheet.EDITION
            and ids <= free
            and (task.skipped_at or (room > 0 and (age < FRESH or ids <= best)))
        )
        if wanted or (age < ABANDONED and _has_draft(studio, project, task)):
            kept.append(task)
            on_sheets |= ids
            room -= not task.skipped_at
    added = [id_ for id_ in available if id_ not in on_sheets][: max(room, 0) * sheet.SIZE]
    new = list(batched(offers.to_ask(added, quotes=1).values(), sheet.SIZE))

    places = priorities([*(task.priority for task in kept), *[None] * len(new)])
    renewed = (
        (task, prediction(sheet.prefilled([terms[i] for i in task.candidates if i in terms]), place))
        for task, place in zip(kept, places, strict=False)
    )
    predict(studio, [(task, one) for task, one in renewed if not is_current(task, one)])
    tasks = [
        {"data": sheet.task_data(some), "predictions": [prediction(sheet.prefilled(some), place)]}
        for some, place in zip(new, places[len(kept) :], strict=True)
    ]
    add(studio, project, tasks)
    leaving = [task for task in waiting if task not in kept]
    archive(studio, (task.id for task in leaving))
    unskipped = [task for task in kept if not task.skipped_at]
    return Pushed(_count_terms(unskipped) + len(added), len(added), _count_terms(leaving)), on_sheets | set(added)


def _held_in_detail(workspace: Workspace, language: str) -> set[str]:
    """Return the terms that the detailed screen keeps: its first, which may be open, and the skipped."""
    tasks = [task for task in waiting_tasks(workspace, Screen.TERM, language) if not is_skip_expired(workspace, task)]
    later = [task for task in tasks if not task.skipped_at][FRONT:]
    return {task.candidates[0] for task in tasks} - {task.candidates[0] for task in later}


def _share_of_detailed_screen(offers: Offers) -> int:
    """Return how many of the best terms are kept off the sheets: none if any recent answer came from a sheet.

    Until either screen is used, it is as many as a sheet has, so that both start with good terms.
    """
    suggested = col(Decision.manner).in_([Manner.FOLLOWED, Manner.OVERRULED])
    answers = select(Decision.via).where(Decision.kind == Kind.TERM, suggested, col(Decision.via).in_([VIA, QUICK_VIA]))
    answers = answers.join(Term, col(Term.id) == Decision.candidate_id).where(Term.language == offers.language)
    with offers.workspace.database.read() as session:
        used = session.exec(answers.order_by(col(Decision.id).desc()).limit(RECENT)).all()
    return 0 if QUICK_VIA in used else offers.room if used else sheet.SIZE


def _has_draft(studio: Studio, project: ReviewProject, task: ReviewTask) -> bool:
    """Return whether it has a draft, which its reviewer comes back to only while the sheet is in the queue."""
    return any(seen["draft_exists"] for seen in studio.tasks(project.id, ids=[task.id], include="id,draft_exists"))


def _count_terms(tasks: list[ReviewTask]) -> int:
    return sum(len(task.candidates) for task in tasks)
