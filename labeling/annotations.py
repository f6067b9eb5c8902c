"""Reading annotations as answers. Each annotation has the `author` that `pull` adds."""

import re
from datetime import datetime

from curation import Answer
from curation.errors import InputError
from curation.text.masking import BLOCK
from labeling.connection import Json, moment
from labeling.screens import sheet
from labeling.screens.candidates import RECHECK, suggested_in
from models.vocabulary import Kind, Manner, Screen, Verdict

VIA = "label-studio"
QUICK_VIA = "label-studio-quick"
CHOICES = {Kind.TERM: (Verdict.ACCEPT, Verdict.REJECT), Kind.TOPIC: (Verdict.ACCEPT, Verdict.REJECT, Verdict.MERGE)}


def source_of(annotation: Json) -> str:
    """Return an annotation's lasting identity: its id and the time that it was created."""
    # The id alone can be reused after a deletion, a restore or a wipe.
    return f"{VIA}:{annotation['id']}:{stamp(annotation['created_at'])}"


def stamp(time: str | datetime) -> str:
    """Return a time as text that sorts in order of time."""
    return f"{moment(time):%Y%m%dT%H%M%S.%f}"


def candidates_of(screen: Screen, task: Json) -> list[str]:
    """Return the ids of a task's candidates. A task that somebody else put in the project has none."""
    named = task["data"].get("candidates") if screen is Screen.QUICK else [task["data"].get("candidate")]
    return named if isinstance(named, list) and all(isinstance(id_, str) for id_ in named) else []


def answer_sources(screen: Screen, task: Json, source: str) -> dict[str, str]:
    """Map the source of each answer in an annotation to its candidate. A sheet's rows are edited one by one."""
    return {f"{source}:{id_}" if screen is Screen.QUICK else source: id_ for id_ in candidates_of(screen, task)}


def via(screen: Screen) -> str:
    return QUICK_VIA if screen is Screen.QUICK else VIA


def is_human(annotation: Json) -> bool:
    """Tell whether a person made the annotation here.

    One made from a prediction has no editor, and an import is a copy.
    """
    return annotation.get("updated_by") is not None and annotation.get("import_id") is None


def read_answers(screen: Screen, task: Json, annotation: Json) -> list[Answer]:
    return _read_sheet(task, annotation) if screen is Screen.QUICK else [_read_single(screen.kind, task, annotation)]


def _read_sheet(task: Json, annotation: Json) -> list[Answer]:
    fields, sources = fields_of(annotation), answer_sources(Screen.QUICK, task, source_of(annotation))
    marks, suggested = set(values_of(fields, "marks")), sheet.suggested_in(values_of(fields, "suggestion"))
    named = {mark.removesuffix(sheet.UNSURE) for mark in marks - {sheet.NONE}} | suggested.keys()
    if not named <= set(sources.values()):
        raise InputError("It was made for other candidates, whose task had this id before.")
    if not (named or annotation["was_cancelled"]):
        raise InputError("It says nothing about the sheet's candidates.")

    answers = []
    for source, candidate in sources.items():
        if annotation["was_cancelled"]:
            verdict, manner = Verdict.SKIP, None
        elif candidate + sheet.UNSURE in marks:
            verdict, manner = Verdict.SKIP, Manner.UNSURE
        else:
            verdict = Verdict.ACCEPT if candidate in marks else Verdict.REJECT
            manner = _manner(verdict, suggested.get(candidate))
        answers.append(
            Answer(
                kind=Kind.TERM,
                candidate=candidate,
                verdict=verdict,
                manner=manner,
                together_with=task["data"].get("forms", {}).get(candidate, []),
                reviewer=annotation["author"],
                via=QUICK_VIA,
                source=source,
                decided_at=moment(annotation["updated_at"]),
            )
        )
    return answers


def _read_single(kind: Kind, task: Json, annotation: Json) -> Answer:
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

    advice = values_of(fields, "suggestion")
    manner = Manner.RECHECK if RECHECK in advice else _manner(verdict, suggested_in(advice))
    new_topic = kind is Kind.TOPIC and verdict is Verdict.ACCEPT
    return Answer(
        kind=kind,
        candidate=candidate,
        verdict=verdict,
        manner=None if verdict is Verdict.SKIP else manner,
        reviewer=annotation["author"],
        via=VIA,
        source=source_of(annotation),
        text=text if text and (new_topic or verdict is Verdict.CORRECT) else None,
        together_with=values_of(fields, "together") if kind is Kind.TERM else None,
        keywords=_keywords(fields) if new_topic else None,
        leave_out=unticked(fields) if kind is Kind.TOPIC else None,
        merge_into=next(iter(values_of(fields, "target")), None) if verdict is Verdict.MERGE else None,
        decided_at=moment(annotation["updated_at"]),
    )


def _manner(verdict: Verdict, suggested: Verdict | None) -> Manner | None:
    if suggested is None:
        return None
    return Manner.FOLLOWED if verdict is suggested else Manner.OVERRULED


def _keywords(fields: Json) -> list[str]:
    # With every keyword unticked, the field is absent.
    typed = (" ".join(part.split()) for line in values_of(fields, "more_keywords") for part in re.split("[,;]", line))
    # One that an erasure has left a hole in is no keyword.
    return [one for one in dict.fromkeys([*values_of(fields, "keywords"), *typed]) if one and BLOCK not in one]


def unticked(fields: Json) -> list[str] | None:
    """Return the aliases of the reports that were unticked, or None if the result says nothing of its reports."""
    shown, ticked = " ".join(values_of(fields, "shown")).split(), values_of(fields, "reports")
    return [alias for alias in shown if alias not in ticked] if shown and ticked else None


def fields_of(annotation: Json) -> Json:
    """Return the result fields of an annotation, draft or prediction, by name."""
    return {str(field.get("from_name")): field for field in annotation.get("result") or [] if isinstance(field, dict)}


def values_of(fields: Json, name: str) -> list[str]:
    """Return a field's choices or lines of text."""
    # Label Studio stores any JSON that it is sent.
    match fields.get(name):
        case {"value": {"choices": list(values)} | {"text": list(values)}}:
            return [value for value in values if isinstance(value, str)]
        case _:
            return []
