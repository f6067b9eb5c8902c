"""Taking the words of removed reports out of Label Studio's tasks. Annotations stay, so they can still be edited."""

from typing import Any

from sqlmodel import col, delete, select

from curation import Workspace
from curation.ids import public_id
from curation.results import TermCandidate
from curation.text.search import unpack_ids
from labeling.annotations import candidates_of
from labeling.connection import Json, Studio, unless_missing
from labeling.installation import DATABASE
from labeling.offers import Offers
from labeling.screens import sheet, task_data
from labeling.server import FOLDER
from models.bulk import chunks
from models.label_studio import Retraction, ReviewProject, ReviewTask
from models.sqlite import compact_file
from models.vocabulary import Screen, Status

GONE = "(removed)"


def outbox(workspace: Workspace) -> list[Retraction]:
    with workspace.database.read() as session:
        return list(session.exec(select(Retraction)))


def retract(workspace: Workspace, studio: Studio, project: ReviewProject, asked: list[Retraction]) -> None:
    """Works from what the last `pull` saw. Tasks are changed in place, since one may be open in a browser."""
    kind = project.screen.kind
    ids = {public_id(kind, id_) for id_ in unpack_ids(one.candidate_ids for one in asked if one.kind is kind)}
    # The filing screen's tasks are reports, and it sees to its own.
    if not ids or project.screen is Screen.FILING:
        return
    with workspace.database.read() as session:
        known = session.exec(select(ReviewTask.id, ReviewTask.candidates).where(ReviewTask.screen == project.screen))
        quoting = [id_ for id_, candidates in known if not ids.isdisjoint(candidates)]
    offers = Offers(workspace, kind)
    targets = offers.targets()
    for some in chunks(quoting, 100):
        tasks = list(studio.tasks(project.id, ids=some))
        shown = [id_ for task in tasks for id_ in candidates_of(project.screen, task)]
        found = offers.named(shown, quotes=1 if project.screen is Screen.QUICK else 5)
        for task in tasks:
            candidates = [found.get(id_) or _gone(id_) for id_ in candidates_of(project.screen, task)]
            with unless_missing():
                if project.screen is Screen.QUICK:
                    studio.sdk.tasks.update(task["id"], data=sheet.task_data(candidates))
                elif candidates:
                    _rewrite(studio, task, task_data(candidates[0], targets))


def close(workspace: Workspace, asked: list[Retraction]) -> None:
    """Once every project has followed. The free space of the user's own server is out of our reach."""
    if not asked:
        return
    if (file := workspace.folder / FOLDER / DATABASE).exists():
        compact_file(file)
    with workspace.database.write() as session:
        session.exec(delete(Retraction).where(col(Retraction.id).in_([one.id for one in asked])))


def _rewrite(studio: Studio, task: Json, data: Json) -> None:
    # An answer is read against the subject that its reviewer saw, which the decision has kept in any case.
    answered = {"subject": task["data"].get("subject")} if task["annotations"] else {}
    studio.sdk.tasks.update(task["id"], data=data | answered)
    offered = [keyword["alias"] for keyword in data.get("keywords", [])]
    for prediction in task["predictions"]:
        result = [_without_others(field, offered) for field in prediction["result"]]
        if result != prediction["result"]:
            studio.sdk.predictions.update(prediction["id"], task=task["id"], result=[one for one in result if one])


def _without_others(field: Json, keywords: list[str]) -> Json | None:
    if field.get("from_name") != "keywords":
        return field
    left = [keyword for keyword in field["value"]["choices"] if keyword in keywords]
    return field | {"value": {"choices": left}} if left else None


def _gone(id_: str) -> TermCandidate:
    lists: dict[str, Any] = {
        name: [] for name in ("variants", "long_forms", "abbreviations", "usage", "contexts", "reasons")
    }
    return TermCandidate(
        id=id_, term=GONE, count=0, reports=0, score=0, recommended=False, status=Status.PENDING, **lists
    )
