"""Routes for the termbase."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, File, Form, Response, UploadFile

from api.http import termbase_requests as asking
from api.http.uploads import EncodingField, sent
from api.web.filters import PagingQuery
from api.web.parameters import IN_TURN, Text, TheCaller, TheJobs, TheWorkspace, Via, found
from curation.files.grids import Quoting
from curation.reports.options import HELP
from curation.results import Page, page_of
from curation.services.termbase_editor import Editor
from curation.termbase import results
from curation.termbase.exporting import SUFFIXES
from curation.termbase.formats.table_columns import chosen_columns
from curation.termbase.requests import Side

router = APIRouter(tags=["termbase"])
_DOWNLOAD = "application/octet-stream"


async def _editor(workspace: TheWorkspace, caller: TheCaller) -> Editor:
    return workspace.termbase.by(caller.email)


def _known(workspace: TheWorkspace, concept_id: Text) -> str:
    return found(concept_id if workspace.termbase.has(concept_id) else None, "concept", concept_id)


TheEditor = Annotated[Editor, Depends(_editor)]
ConceptId = Annotated[str, Depends(_known)]


@router.get("/concepts")
def list_concepts(workspace: TheWorkspace, asked: asking.ConceptQuery) -> Page[results.ConceptSummary]:
    """List concepts alphabetically."""
    return workspace.termbase.concepts(**dict(asked))


@router.post("/concepts", status_code=201, dependencies=[IN_TURN])
def add_concept(editor: TheEditor, concept: asking.ConceptChange) -> results.Changed:
    """Add a concept."""
    return editor.add(concept.edit())


@router.get("/concepts/{concept_id:path}")
def get_concept(workspace: TheWorkspace, id_: ConceptId) -> results.WholeConcept:
    """Get a concept. A merged concept's id gives the concept that it went into."""
    return workspace.termbase.concept(id_)


@router.patch("/concepts/{concept_id:path}", dependencies=[IN_TURN])
def edit_concept(editor: TheEditor, id_: ConceptId, change: asking.ConceptChange) -> results.Changed:
    """Change a concept or its terms."""
    return editor.edit(id_, change.edit())


@router.delete("/concepts/{concept_id:path}", dependencies=[IN_TURN])
def remove_concept(editor: TheEditor, id_: ConceptId) -> results.Changed:
    """Remove a concept. The verdicts on its terms stay."""
    return editor.remove(id_)


@router.post("/termbase/merge", dependencies=[IN_TURN])
def merge_concepts(editor: TheEditor, asked: asking.Merging) -> results.Changed:
    """Merge several concepts into one."""
    return editor.merge(asked.concepts)


@router.post("/termbase/split", dependencies=[IN_TURN])
def split_concept(editor: TheEditor, asked: asking.Splitting) -> results.Changed:
    """Split a concept in two, and return the new one."""
    return editor.split(asked.concept, asked.terms, asked.shared)


@router.post("/termbase/undo", dependencies=[IN_TURN])
def undo_termbase_change(editor: TheEditor, asked: asking.Undoing) -> results.PastChange:
    """Undo a change. It is refused if one of its concepts has been changed since."""
    return editor.undo(asked.change)


@router.get("/termbase/conflicts")
def list_conflicts(workspace: TheWorkspace, asked: PagingQuery) -> Page[results.VerdictConflict]:
    """List the terms on which a verdict and the termbase differ."""
    return page_of(workspace.termbase.conflicts(), asked.offset, asked.limit)


@router.post("/termbase/resolve", status_code=204, dependencies=[IN_TURN])
def resolve_conflict(editor: TheEditor, jobs: TheJobs, via: Via, asked: asking.Resolving) -> None:
    """End a conflict between a verdict and the termbase, by changing the side that is not kept."""
    editor.resolve(asked.term, asked.keep, via)
    if asked.keep is Side.TERMBASE:
        jobs.decided()


@router.get("/termbase/history")
def get_termbase_history(workspace: TheWorkspace, asked: asking.HistoryQuery) -> Page[results.PastChange]:
    """List the changes to the termbase, newest first."""
    return workspace.termbase.history(**dict(asked))


@router.get("/termbase/suggestions")
def get_suggestions(workspace: TheWorkspace, concept: Text, with_refused: bool = False) -> list[results.Suggestion]:
    """List equivalents, synonyms, broader concepts, defining sentences and contexts. None is applied."""
    return workspace.termbase.suggestions(concept, with_refused=with_refused)


@router.post("/termbase/suggestions", dependencies=[IN_TURN])
def answer_suggestion(editor: TheEditor, asked: asking.Answering) -> results.Changed:
    """Take or refuse a suggestion, or withdraw the answer. Posting the same again changes nothing."""
    return editor.answer(asked.concept, asked.suggestion, asked.reply, seen=asked.seen)


@router.get("/termbase/enrich")
def get_next_to_enrich(workspace: TheWorkspace, offset: asking.Offset = 0) -> results.Enrichment:
    """Get the next concept to enrich, with its suggestions. Once all are answered, the same offset gives the next."""
    return workspace.termbase.next_to_enrich(offset)


@router.get("/termbase/gaps")
def list_gaps(workspace: TheWorkspace, asked: asking.GapQuery) -> Page[results.Gap]:
    """List the concepts that lack a definition, a long form or a language, or are likely duplicates."""
    return workspace.termbase.gaps(**dict(asked))


@router.get("/termbase/concordance")
def get_concordance(workspace: TheWorkspace, asked: asking.ConcordanceQuery) -> results.Concordance:
    """List every use of a term, and its frequency by batch."""
    return workspace.termbase.concordance(**dict(asked))


@router.get("/termbase/check")
def check_batch(workspace: TheWorkspace, asked: asking.CheckQuery) -> Page[results.DeprecatedUse]:
    """List where a batch uses deprecated and superseded terms."""
    return workspace.termbase.check(**dict(asked))


@router.get("/termbase/export", response_class=Response, responses={200: {"content": {_DOWNLOAD: {}}}})
def export_termbase(workspace: TheWorkspace, asked: asking.ExportQuery) -> Response:
    """Download the termbase as a file."""
    content = workspace.termbase.exported(
        asked.format, contexts=asked.contexts, base=asked.base, languages=asked.languages
    )
    disposition = f'attachment; filename="termbase{SUFFIXES[asked.format]}"'
    return Response(content, media_type=_DOWNLOAD, headers={"Content-Disposition": disposition})


def _import_fields(
    file: Annotated[UploadFile, File(description="TBX, MultiTerm XML, SKOS, a table or a list, by its name's ending.")],
    preview: Annotated[bool, Form(description="Only tell what would happen.")] = False,
    prefer_file: Annotated[bool, Form(description="In a conflict, take the file's value.")] = False,
    encoding: EncodingField = None,
    languages: Annotated[Text, Form(description="For a file that does not name them, such as en,de.")] = "",
    column: Annotated[list[Text] | None, Form(description="What a column holds, such as Wort=term (de).")] = None,
    header_row: Annotated[int | None, Form(description=HELP["header_row"])] = None,
    quoting: Annotated[Quoting | None, Form(description=HELP["quoting"])] = None,
    skip_faulty: Annotated[bool, Form(description="Leave out faulty entries, and list them.")] = False,
) -> dict[str, Any]:
    """Return the arguments of `Editor.import_file`."""
    return {
        "file": sent(file),
        "preview": preview,
        "prefer_file": prefer_file,
        "encoding": encoding,
        "languages": languages,
        "columns": chosen_columns(column or ()),
        "header_row": header_row,
        "quoting": quoting,
        "skip_faulty": skip_faulty,
    }


ImportFields = Annotated[dict[str, Any], Depends(_import_fields)]


@router.post("/termbase/import")
def import_termbase(editor: TheEditor, fields: ImportFields) -> results.Imported:
    """Import a termbase file: all of it or none, unless faulty entries are skipped. A repeat changes nothing."""
    return editor.import_file(**fields)
