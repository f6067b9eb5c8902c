"""How one revision of an entry differs from the one before, in words."""

from collections.abc import Iterator

from curation.termbase.entries import ENGLISH, Entry, EntryTerm, Quote


def differences(before: Entry | None, after: Entry | None) -> list[str]:
    if after is None:
        return ["Removed"]
    before = before or Entry(after.id)
    return [
        *_of_terms(before, after),
        *_of_list("definition", *(list(map(_quoted, entry.definitions)) for entry in (before, after))),
        *_of_value("Subject field", before.subject_field, after.subject_field),
        *_of_list("note", before.notes, after.notes),
        *_of_list("broader concept", before.broader, after.broader),
        *_of_list("topic", before.topics, after.topics),
    ]


def _of_terms(before: Entry, after: Entry) -> Iterator[str]:
    old, new = ({_named(term): term for term in entry.terms} for entry in (before, after))
    yield from (f"Removed the term {name}" for name in old if name not in new)
    for name, term in new.items():
        if (was := old.get(name)) is None:
            yield f"Added the term {name}" + (f" as {term.status}" if term.status else "")
            continue
        yield from _of_value(f"Status of {name}", was.status, term.status)
        yield from _of_value(f"Type of {name}", was.type, term.type)
        yield from _of_value(f"Part of speech of {name}", was.part_of_speech, term.part_of_speech)
        yield from _of_list(f"note on {name}", was.notes, term.notes)
        yield from _of_list(f"context of {name}", *(list(map(_quoted, one.contexts)) for one in (was, term)))


def _of_value(name: str, old: str | None, new: str | None) -> Iterator[str]:
    if old != new:
        yield f"{name}: {old or 'none'} → {new or 'none'}"


def _of_list(noun: str, old: list[str], new: list[str]) -> Iterator[str]:
    yield from (f"Removed the {noun}: {text}" for text in old if text not in new)
    yield from (f"Added the {noun}: {text}" for text in new if text not in old)


def _named(term: EntryTerm) -> str:
    return f"“{term.text}”" + ("" if term.language == ENGLISH else f" ({term.language})")


def _quoted(quote: Quote) -> str:
    return quote.text + (f" ({quote.source})" if quote.source else "")
