"""Writing a termbase as a table: in full with one row a term, or as a glossary with a column for each language.

In the first, what is said of a concept or a language is in its first row.
"""

from collections.abc import Iterable, Iterator, Sequence

from curation.errors import InputError
from curation.files.spreadsheets import Column, as_csv, as_xlsx
from curation.termbase.entries import Entry, EntryTerm, Extra, PartOfSpeech, Quote, TermType, is_english
from curation.termbase.formats.contents import Outgoing
from curation.termbase.formats.language_names import is_variety
from curation.termbase.formats.table_columns import ALWAYS, ORDER, Unshown, column, unshown_adapter
from curation.text.languages import ENGLISH
from models.vocabulary import TermStatus

_LOOKS = {
    "language": Column(12),
    "term": Column(36),
    "status": Column(14, list(TermStatus)),
    "type": Column(14, list(TermType)),
    "part of speech": Column(16, list(PartOfSpeech)),
    "definition": Column(60),
}

type Cells = dict[str, str | None]


def write_csv(outgoing: Outgoing, *, for_excel: bool) -> Iterator[bytes]:
    yield as_csv(*_table(outgoing), for_excel=for_excel)


def write_xlsx(outgoing: Outgoing) -> Iterator[bytes]:
    header, rows = _table(outgoing)
    yield as_xlsx(header, rows, _LOOKS | {name: Column(60) for name in header if column(name).role == "context"})


def write_glossary(outgoing: Outgoing, *, as_workbook: bool) -> Iterator[bytes]:
    """Yield a table with a row for each concept and a column for each language, which has its best term."""
    rows = [row for entry in outgoing.entries() if (row := _best_terms(entry, outgoing.languages))]
    header = list(outgoing.languages) or _languages(rows)
    cells = ([row.get(language) for language in header] for row in rows)
    yield as_xlsx(header, cells, dict.fromkeys(header, Column(36))) if as_workbook else as_csv(header, cells)


def write_deepl(outgoing: Outgoing) -> Iterator[bytes]:
    """Yield a DeepL glossary: no header, and each source term once, with its best translation and both languages."""
    entries = list(outgoing.entries())
    found = [language.partition("-")[0] for language in _languages(_best_terms(entry, ()) for entry in entries)]
    try:
        source, target = outgoing.languages or dict.fromkeys(found)
    except ValueError as error:
        has = ", ".join(dict.fromkeys(found)) or "none"
        raise InputError(
            f"DeepL takes two languages, and the termbase has {has}. Give two, as in en,de, with --languages."
        ) from error
    codes, rows = [language.partition("-")[0].upper() for language in (source, target)], dict[str, list[str]]()
    for entry in entries:
        for translation in _in_use(entry, target)[:1]:
            for term in _in_use(entry, source):
                rows.setdefault(term, [term, translation, *codes])
    if not rows:
        raise InputError(f"No concept has a term in use in both {source} and {target}.")
    first, *others = rows.values()
    yield as_csv(first, others)


def _best_terms(entry: Entry, languages: Sequence[str]) -> dict[str, str]:
    wanted = languages or [*entry.by_language()]
    return {one: terms[0] for one in wanted if (terms := _in_use(entry, one, exactly=not languages))}


def _in_use(entry: Entry, language: str, *, exactly: bool = False) -> list[str]:
    """Return the terms in a language or its varieties, best first. A glossary would pass a deprecated one as good."""
    grouped = entry.by_language()
    terms = grouped.pop(language, [])
    if not exactly:
        terms += [term for tag, others in grouped.items() if is_variety(tag, language) for term in others]
    return [term.text for term in terms if not term.discouraged]


def _languages(rows: Iterable[dict[str, str]]) -> list[str]:
    found = {language for row in rows for language in row} or {ENGLISH}
    return sorted(found, key=lambda language: (not is_english(language), language))


def _table(outgoing: Outgoing) -> tuple[list[str], Iterator[list[str | None]]]:
    """Return the header and the rows. An optional column is included only if some row fills it."""
    rows = [{name: cell for name, cell in row.items() if cell} for entry in outgoing.entries() for row in _rows(entry)]
    header = sorted(dict.fromkeys([*ALWAYS, *(name for row in rows for name in row)]), key=_place)
    # Each row is let go as it is written, since a workbook takes as much memory again.
    rows.reverse()
    return header, (list(map(rows.pop().get, header)) for _ in range(len(rows)))


def _place(name: str) -> tuple[float, int]:
    """Return the sort key of a column. Imported columns of no known role stand just before the last."""
    role, _, number = column(name)
    return ORDER.index(role.removesuffix(" source")) if role else len(ORDER) - 1.5, number


def _rows(entry: Entry) -> Iterator[Cells]:
    languages, first = entry.by_language(), True
    for language, terms in languages.items():
        for term in terms:
            row, unshown = _term_cells(entry.id, term)
            if term is terms[0]:
                _add_quotes(row, unshown, "definition", [one for one in entry.definitions if one.language == language])
            if first:
                general = [one for one in entry.definitions if one.language not in languages]
                _add_quotes(row, unshown, "concept definition", general)
                row |= {"subject field": entry.subject_field, **_numbered("note", entry.notes)}
                row |= {"broader": "; ".join(entry.broader), "topics": "\n".join(entry.topics)}
                unshown.concept, first = entry.extras or None, False
            if unshown.term or unshown.attributes or unshown.concept or unshown.quotes or unshown.languages:
                row["other fields"] = unshown_adapter().dump_json(unshown, exclude_defaults=True).decode()
            yield row


def _term_cells(concept_id: str, term: EntryTerm) -> tuple[Cells, Unshown]:
    """Return the cells that describe one term, and the data for which there is no column."""
    row: Cells = {"concept id": concept_id, "language": term.language, "term": term.text, "term id": term.id}
    row |= {"status": term.status, "type": term.type, "part of speech": term.part_of_speech}
    others: list[Extra] = []
    for extra in term.extras:
        if (
            extra.element == "column"
            and extra.category
            and not column(extra.category).role
            and extra.category not in row
        ):
            row[extra.category] = extra.text
        else:
            others.append(extra)
    unshown = Unshown(others or None, term.attributes)
    _add_quotes(row, unshown, "context", term.contexts)
    return row | _numbered("term note", term.notes), unshown


def _add_quotes(row: Cells, unshown: Unshown, role: str, quotes: list[Quote]) -> None:
    for number, quote in enumerate(quotes, 1):
        row[_heading(role, number)], row[_heading(f"{role} source", number)] = quote.text, quote.source
        if quote.language and role == "concept definition":
            unshown.languages[_heading(role, number)] = quote.language
        if quote.attributes or quote.extras:
            unshown.quotes[_heading(role, number)] = quote.attributes, quote.extras


def _numbered(role: str, texts: list[str]) -> Cells:
    return {_heading(role, number): text for number, text in enumerate(texts, 1)}


def _heading(role: str, number: int) -> str:
    return role if number == 1 else f"{role} {number}"
