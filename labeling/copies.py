"""Replacing an annotation by a copy with another result, which is read as the answer that it was.

An edit would not do. Label Studio would credit it to us, and it keeps the prediction that the reviewer saw in a column
that no request can change.
"""

import json
from hashlib import sha256

from labeling.connection import Json, Studio, moment, unless_missing

# A field that no screen has. Saving the copy in a browser drops it, which makes the copy a new answer of its editor.
_ORIGINAL = "termtide_original"
_IDENTITY = ("id", "created_at", "created_username", "import_id")
_LAST_EDIT = ("updated_at", "updated_by")


def as_given(annotation: Json) -> Json:
    """Return an annotation as its reviewer gave it. A copy gets the original's identity, author and times."""
    fields = annotation.get("result") or []
    match [field for field in fields if isinstance(field, dict) and field.get("from_name") == _ORIGINAL]:
        case [{"value": {"original": dict(original), "digest": str(digest)}} as note]:
            result = [field for field in fields if field is not note]
            names = (*_IDENTITY, *(_LAST_EDIT if digest == _digest(result) else ()))
            return annotation | {name: original[name] for name in names if name in original} | {"result": result}
        case _:
            return annotation


def replace_annotation(studio: Studio, task: Json, annotation: Json, result: list[Json]) -> None:
    """Replace one of the task's annotations by a copy with that result, unless it has been edited meanwhile."""
    given = as_given(annotation)
    times = {name: moment(given[name]).isoformat() for name in ("created_at", "updated_at")}
    original = {name: given.get(name) for name in (*_IDENTITY, *_LAST_EDIT)} | times
    value = {"original": original, "digest": _digest(result)}
    body = {
        "result": [*result, {"from_name": _ORIGINAL, "to_name": "subject", "type": "textarea", "value": value}],
        **{name: annotation[name] for name in ("was_cancelled", "lead_time", "completed_by") if annotation.get(name)},
    }
    with unless_missing():
        # A sync that was cut short may have left a copy.
        for other in task["annotations"]:
            if other["id"] > annotation["id"] and as_given(other)["id"] == given["id"]:
                studio.sdk.annotations.delete(other["id"])
        # The copy comes first, so that no crash loses the answer.
        copy = studio.request("POST", f"/api/tasks/{task['id']}/annotations/", body)
        present = studio.request("GET", f"/api/tasks/{task['id']}/annotations/")
        edits = {one["id"]: moment(one["updated_at"]) for one in present}
        is_unchanged = edits.get(annotation["id"]) == moment(annotation["updated_at"])
        studio.sdk.annotations.delete(annotation["id"] if is_unchanged else copy["id"])


def _digest(result: list[Json]) -> str:
    return sha256(json.dumps(result, sort_keys=True).encode()).hexdigest()
