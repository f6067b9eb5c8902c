"""The termbase as a file, with what the reports add to it: contexts, topics and spellings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import batched
from pathlib import Path

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.termbase import store
from curation.termbase.combining import union
from curation.termbase.entries import Entry, Quote, one_line, report_source, unpack
from curation.termbase.forgetting import drop_quotations
from curation.termbase.formats import entity_ruler, multiterm, skos_writing, table_writing, tbx_writing
from curation.termbase.formats.contents import Outgoing
from curation.termbase.formats.language_names import languages_in
from curation.termbase.importing import back_matter
from curation.termbase.reading import topics_of
from curation.termbase.requests import Form
from curation.terms.lookup import term_languages
from curation.terms.variants import read_variants, whole
from models.replacing import replacing
from models.tables import Report, Term
from models.termbase import Concept, Designation, Revision

# A file's ending stands for the first format that has it.
SUFFIXES = {
    Form.TBX: ".tbx",
    Form.TBX_2008: ".tbx",
    Form.MULTITERM: ".xml",
    Form.SKOS: ".ttl",
    Form.SKOS_XML: ".rdf",
    Form.EXCEL_CSV: ".csv",
    Form.CSV: ".csv",
    Form.XLSX: ".xlsx",
    Form.GLOSSARY: ".csv",
    Form.GLOSSARY_XLSX: ".xlsx",
    Form.DEEPL: ".csv",
    Form.SPACY: ".jsonl",
}
_WRITERS: dict[Form, Callable[[Outgoing], Iterator[str] | Iterator[bytes]]] = {
    Form.TBX: partial(tbx_writing.write_tbx, basic=True),
    Form.TBX_2008: partial(tbx_writing.write_tbx, basic=False),
    Form.MULTITERM: multiterm.write_multiterm,
    Form.SKOS: skos_writing.write_turtle,
    Form.SKOS_XML: skos_writing.write_rdf_xml,
    Form.EXCEL_CSV: partial(table_writing.write_csv, for_excel=True),
    Form.CSV: partial(table_writing.write_csv, for_excel=False),
    Form.XLSX: table_writing.write_xlsx,
    Form.GLOSSARY: partial(table_writing.write_glossary, as_workbook=False),
    Form.GLOSSARY_XLSX: partial(table_writing.write_glossary, as_workbook=True),
    Form.DEEPL: table_writing.write_deepl,
    Form.SPACY: entity_ruler.write_patterns,
}
_AT_ONCE = 1000


def form_of(file: Path, given: Form | None) -> Form:
    """Return the export format that is given, or else that which the file's suffix stands for."""
    if given:
        return Form.GLOSSARY_XLSX if (given, file.suffix.lower()) == (Form.GLOSSARY, ".xlsx") else Form(given)
    for form, suffix in SUFFIXES.items():
        if file.suffix.lower() == suffix:
            return form
    raise InputError(f"{file}: End its name in one of {', '.join(dict.fromkeys(SUFFIXES.values()))}, or give a format.")


def save(file: Path, parts: Iterable[bytes]) -> None:
    """Write the parts to a file, replacing any earlier one only when all are written."""
    try:
        with replacing(file, ".export-") as unfinished, unfinished.open("wb") as written:
            written.writelines(parts)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from error


def exported(
    session: Session, form: Form, contexts: int, base: str | None, languages: Sequence[str]
) -> Iterator[bytes]:
    """Return the termbase in an export format, as a stream of parts.

    `contexts` is the most to add to each term. At 0 nothing is quoted from a report, not even as a definition.
    """
    named = session.execute(select(Concept.name, Concept.label).where(col(Concept.label) > ""))
    labels: dict[str, str] = dict(named.all())
    entries = partial(_entries, session, labels, 0 if form is Form.SPACY else contexts)
    spellings, base = partial(_spellings, session), base or skos_writing.DEFAULT_BASE
    wanted = languages_in(languages) or (term_languages(session)[:1] if form is Form.SPACY else ())
    outgoing = Outgoing(entries, labels, back_matter(session), spellings, base, wanted)
    return (part.encode() if isinstance(part, str) else part for part in _WRITERS[form](outgoing))


def _entries(session: Session, labels: dict[str, str], contexts: int) -> Iterator[Entry]:
    """Yield every entry, oldest first, with its topics and contexts added and its broader concepts resolved."""
    redirects, topics = store.redirects(session), topics_of(session)
    withheld = set() if contexts else set(map(report_source, session.exec(select(Report.name))))
    live = session.exec(select(Concept.id).where(col(Concept.label) > "").order_by(col(Concept.id))).all()
    for ids in batched(live, _AT_ONCE):
        quotes = _contexts(session, ids[0], ids[-1], contexts) if contexts else {}
        query = store.present(Concept.id, Revision.entry).where(col(Concept.id).between(ids[0], ids[-1]))
        for id_, packed in session.execute(query.where(col(Concept.label) > "").order_by(Concept.id)).all():
            drop_quotations(entry := unpack(packed), withheld)
            broader = dict.fromkeys(redirects.get(name, name) for name in entry.broader)
            entry.broader = [name for name in broader if name in labels and name != entry.id]
            entry.topics = union(entry.topics, [topic.name for topic in topics.get(entry.id, ())])
            for term in entry.terms if quotes else ():
                term.contexts += quotes.get((id_, term.text, term.code), ())
            yield entry


def _contexts(session: Session, first: int, last: int, most: int) -> dict[tuple[int, str, str], list[Quote]]:
    """Return contexts from the reports for the concepts `first` to `last`, by concept, term and language.

    A term of several concepts gets none, since nothing tells which meaning a report has.
    """
    query = select(Designation.concept_id, Designation.text, Designation.language, Term.id)
    query = query.join(Term, col(Term.id) == Designation.term_id)
    if not (rows := session.exec(query.where(col(Designation.concept_id).between(first, last))).all()):
        return {}
    from curation.terms.contexts import read_contexts

    homes = store.having(session, {id_ for *_, id_ in rows})
    found = read_contexts(session, [id_ for id_, names in homes.items() if len(names) == 1], most)
    return {
        (concept, text, language): [
            Quote(one_line(c.before + c.term + c.after), report_source(c.report_id)) for c in found[id_]
        ]
        for concept, text, language, id_ in rows
        if id_ in found
    }


def _spellings(session: Session, language: str) -> dict[str, list[str]]:
    """Return the spellings that the reports have for each of the termbase's terms in one language."""
    query = select(Designation.text, Term.text, Term.variants).join(Term, col(Term.id) == Designation.term_id)
    query = query.where(Term.language == language)
    return {
        text: list(map(whole, read_variants(written, variants, 1))) for text, written, variants in session.exec(query)
    }
