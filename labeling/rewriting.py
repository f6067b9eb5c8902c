"""Rewriting tasks from what the workspace holds now. It is done in place, since one may be open in a browser."""

import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any

from curation import Workspace
from curation.results import TermCandidate, TopicCandidate
from curation.text.masking import Mask
from labeling.annotations import candidates_of, fields_of, unticked, values_of
from labeling.connection import Json, Studio, unless_missing
from labeling.copies import as_given, replace_annotation
from labeling.offers import Offers
from labeling.screens import sheet
from labeling.screens.candidates import task_data, ticks
from labeling.screens.fields import choice, wording
from models.vocabulary import Kind, Screen, Status

GONE = "(removed)"
# The fields of a result that have the words of reports or reviewers, rather than ids or words of ours.
_TEXT_FIELDS = ("text", "keywords", "more_keywords", "wording", "together")


def has_wording(mask: Mask, screen: Screen, results: list[Json]) -> bool:
    """Return whether any of these annotations or predictions has erased wording."""
    # The filing screen's suggestion names a report and topics.
    advice = ("suggestion",) if screen is Screen.FILING else ()
    return bool(mask) and any(
        mask.finds([values_of(fields, name), fields.get(name, {}).get("id") if name in advice else None])
        for fields in map(fields_of, results)
        for name in (*_TEXT_FIELDS, *advice)
    )


def shows_wording(mask: Mask, task: Json) -> bool:
    """Return whether a task's screen shows erased wording."""
    data = task["data"]
    choices = (
        one["html"] for name in ("keywords", "targets", "marks", "reports", "together") for one in data.get(name, [])
    )
    marked_up = (re.sub("</?mark>", "", html) for html in (data.get("evidence", ""), *choices))
    plain = (unescape(re.sub("<[^>]*>", " ", html)) for html in marked_up)
    return bool(mask) and mask.finds([data.get("subject"), data.get("facts"), *plain])


def rewrite(workspace: Workspace, studio: Studio, screen: Screen, tasks: list[Json], mask: Mask) -> None:
    """Send these tasks' data again, and clean their predictions and drafts to match. Mask their annotations."""
    if not tasks:
        return
    offers = Offers(workspace, screen.kind)
    rewritten = _blanked(offers, tasks, mask) if screen is Screen.FILING else _renewed(offers, screen, tasks)
    for task, data, terms in rewritten:
        # An answer is read against the subject that its reviewer saw, which the decision has kept in any case.
        if task["annotations"] and screen in (Screen.TERM, Screen.TOPIC):
            data["subject"] = mask.text(str(task["data"].get("subject")))
        with unless_missing():
            for prediction in task["predictions"]:
                if (result := _cleaned(prediction, data, terms, mask)) != prediction["result"]:
                    studio.sdk.predictions.update(prediction["id"], task=task["id"], result=result)
            for draft in studio.request("GET", f"/api/tasks/{task['id']}/drafts") if task["draft_exists"] else []:
                if (result := _cleaned(draft, data, terms, mask)) != draft["result"]:
                    with unless_missing():
                        studio.request("PATCH", f"/api/drafts/{draft['id']}/", {"result": result})
            # After the predictions, since each new annotation keeps a hidden copy of one.
            for annotation in task["annotations"]:
                if has_wording(mask, screen, [annotation, *task["predictions"]]):
                    replace_annotation(studio, task, annotation, _masked(as_given(annotation), data, mask))
            # Last, since after a crash the data tells that the task is still to be rewritten.
            if data != task["data"]:
                studio.sdk.tasks.update(task["id"], data=data)


def _renewed(offers: Offers, screen: Screen, tasks: list[Json]) -> Iterator[tuple[Json, Json, list[Any]]]:
    """Yield each task with its new data and its candidates."""
    shown = [id_ for task in tasks for id_ in candidates_of(screen, task)]
    found, targets = offers.named(shown, quotes=1 if screen is Screen.QUICK else 5), offers.targets()
    for task in tasks:
        now: list[Any] = [found.get(id_) or _placeholder(screen.kind, id_) for id_ in candidates_of(screen, task)]
        yield task, sheet.task_data(now) if screen is Screen.QUICK else task_data(now[0], targets), now


def _blanked(offers: Offers, tasks: list[Json], mask: Mask) -> Iterator[tuple[Json, Json, list[Any]]]:
    """Yield each filing task with data that quotes nothing. The queue fills those that it still wants."""
    targets = [choice(topic.id, escape(topic.name)) for topic in offers.targets()]
    blank = {"edition": GONE, "subject": GONE, "facts": GONE, "evidence": "<p></p>", "targets": targets}
    for task in tasks:
        yield task, task["data"] | blank | {"candidate": mask.text(task["data"]["candidate"])}, []


def _cleaned(holder: Json, data: Json, terms: list[Any], mask: Mask) -> list[Json]:
    """Return a prediction's or a draft's result, without erased wording or the words that the task no longer shows."""
    fields = fields_of(holder)
    if "wording" in fields:
        fields["wording"] = wording(terms)
    if "reports" in fields:
        renewed = ticks([report["alias"] for report in data.get("reports", [])], unticked(fields) or [])
        fields |= {"reports": None, "shown": None} | {field["from_name"]: field for field in renewed}
    for name in fields.keys() & {"keywords", "together"}:
        aliases = [one["alias"] for one in data.get(name, [])]
        left = [text for text in values_of(fields, name) if text in aliases]
        fields[name] = fields[name] | {"value": {"choices": left}} if left else None
    return _masked({"result": [field for field in fields.values() if field]}, data, mask)


def _masked(holder: Json, data: Json, mask: Mask) -> list[Json]:
    """Return a result with erased wording blacked out."""
    fields = fields_of(holder)
    for name in fields.keys() & {*_TEXT_FIELDS, *(["suggestion"] if "suggested" in data else [])}:
        fields[name] = {key: mask.json(one) if key in ("id", "value") else one for key, one in fields[name].items()}
    return list(fields.values())


def _placeholder(kind: Kind, id_: str) -> TermCandidate | TopicCandidate:
    """Return a candidate to show in the place of one that was removed."""
    if kind is Kind.TOPIC:
        return TopicCandidate(id_, GONE, [], 0, False, Status.SUPERSEDED, None, [], [])
    lists: dict[str, Any] = {
        name: [] for name in ("variants", "long_forms", "abbreviations", "usage", "contexts", "reasons")
    }
    return TermCandidate(
        id=id_,
        term=GONE,
        citation_form=GONE,
        count=0,
        reports=0,
        score=0,
        recommended=False,
        status=Status.PENDING,
        **lists,
    )
