"""What an annotation says, as an answer."""

import re

from curation import Answer
from curation.errors import InputError
from labeling.connection import Json, moment
from models.vocabulary import Kind, Verdict

VIA = "label-studio"
CHOICES = {Kind.TERM: (Verdict.ACCEPT, Verdict.REJECT), Kind.TOPIC: (Verdict.ACCEPT, Verdict.REJECT, Verdict.MERGE)}


def source_of(annotation: Json) -> str:
    # Ids come round again after a deletion, a restore or a wipe. With the microsecond of creation they do not.
    return f"{VIA}:{annotation['id']}:{moment(annotation['created_at']):%Y%m%dT%H%M%S.%f}"


def is_human(annotation: Json) -> bool:
    """`Create Annotations From Predictions` leaves no editor, and an import makes copies of earlier work."""
    return annotation.get("updated_by") is not None and annotation.get("import_id") is None


def read_answer(kind: Kind, task: Json, annotation: Json) -> Answer:
    candidate = task["data"]["candidate"]
    fields = fields_of(annotation)
    if fields.get("suggestion", {}).get("id", candidate) != candidate:
        raise InputError("It was made for another candidate, whose task had this id before.")

    choice, text = " ".join(values_of(fields, "verdict")), " ".join(" ".join(values_of(fields, "text")).split())
    # A skip carries whatever was on the screen.
    if annotation["was_cancelled"]:
        verdict = Verdict.SKIP
    elif kind is Kind.TERM and text:
        verdict = Verdict.ACCEPT if text == task["data"].get("subject") else Verdict.CORRECT
    elif choice in CHOICES[kind]:
        verdict = Verdict(choice)
    else:
        raise InputError(f"Its verdict is {choice!r}, not one of: {', '.join(CHOICES[kind])}.")

    new_topic = kind is Kind.TOPIC and verdict is Verdict.ACCEPT
    return Answer(
        kind=kind,
        candidate=candidate,
        verdict=verdict,
        reviewer=_email(annotation),
        via=VIA,
        source=source_of(annotation),
        text=text if text and (new_topic or verdict is Verdict.CORRECT) else None,
        keywords=_keywords(fields) if new_topic else None,
        merge_into=next(iter(values_of(fields, "target")), None) if verdict is Verdict.MERGE else None,
        decided_at=moment(annotation["updated_at"]),
    )


def _email(annotation: Json) -> str:
    # Written "First Last email, id". Unlike the list of users, it still has those who have left.
    return str(annotation["created_username"]).rpartition(", ")[0].rpartition(" ")[2] or "unknown"


def _keywords(fields: Json) -> list[str]:
    # With every keyword unticked, the field is absent.
    typed = (" ".join(part.split()) for line in values_of(fields, "more_keywords") for part in re.split("[,;]", line))
    return list(dict.fromkeys([*values_of(fields, "keywords"), *filter(None, typed)]))


def fields_of(annotation: Json) -> Json:
    """Predictions have the same shape."""
    return {str(field.get("from_name")): field for field in annotation.get("result") or [] if isinstance(field, dict)}


def values_of(fields: Json, name: str) -> list[str]:
    # Label Studio stores any JSON that it is sent.
    match fields.get(name):
        case {"value": {"choices": list(values)} | {"text": list(values)}}:
            return [value for value in values if isinstance(value, str)]
        case _:
            return []
