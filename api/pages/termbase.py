"""The pages of the termbase."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from api.http import termbase_requests as asking
from api.http.termbase import ConceptId, ImportFields, TheEditor, list_conflicts
from api.pages.rendering import go_to, link, page
from api.web.filters import PagingQuery
from api.web.parameters import Text, TheWorkspace
from curation.termbase.entries import PartOfSpeech, TermType
from curation.termbase.formats.table_columns import ROLES
from curation.termbase.formats.table_layouts import UnclearError
from curation.termbase.importing import FILE_ENDINGS
from curation.termbase.requests import GapKind
from models.vocabulary import TermStatus

router = APIRouter(prefix="/termbase")
_CHANGES_OF_CONCEPT = 8
_Rows = Annotated[list[Text] | None, Form()]
_CHOICES = {"status": list(TermStatus), "type": list(TermType), "part_of_speech": list(PartOfSpeech)}


@router.get("")
def termbase_page(request: Request, workspace: TheWorkspace, asked: asking.ConceptQuery) -> Response:
    concepts, languages = workspace.termbase.concepts(**dict(asked)), workspace.browse.term_languages()
    return page(request, "termbase/concepts", asked=asked, concepts=concepts, languages=languages)


@router.get("/concepts/{concept_id:path}")
def concept_page(request: Request, workspace: TheWorkspace, id_: ConceptId) -> Response:
    termbase = workspace.termbase
    if (concept := termbase.concept(id_)).entry.id != id_:
        return go_to(link("/termbase/concepts", concept.entry.id))
    return page(
        request,
        "termbase/concept",
        concept=concept,
        conflicts=termbase.conflicts(concept=id_),
        suggestions=termbase.suggestions(id_, with_refused=True),
        changes=termbase.history(concept=id_, limit=_CHANGES_OF_CONCEPT),
        choices=_CHOICES,
        languages=workspace.browse.term_languages(),
    )


@router.get("/conflicts")
def conflicts_page(request: Request, workspace: TheWorkspace, asked: PagingQuery) -> Response:
    return page(request, "termbase/conflicts", asked=asked, conflicts=list_conflicts(workspace, asked))


@router.get("/enrich")
def enrich_page(
    request: Request, workspace: TheWorkspace, offset: asking.Offset = 0, concept: Text = "", answered: Text = ""
) -> Response:
    last = {"concept": concept, "suggestion": answered} if concept and answered else None
    queue = workspace.termbase.next_to_enrich(offset, staying=concept)
    return page(request, "termbase/enrich", queue=queue, last=last, offset=offset)


@router.get("/gaps")
def gaps_page(request: Request, workspace: TheWorkspace, asked: asking.GapQuery) -> Response:
    termbase, languages = workspace.termbase, workspace.termbase.languages()
    gaps = termbase.gaps(**dict(asked))
    kinds = [kind for kind in GapKind if kind is not GapKind.NO_EQUIVALENT or languages[1:] or kind is asked.kind]
    totals = {
        kind: gaps.total if kind is asked.kind and not asked.language else termbase.gaps(kind, limit=0).total
        for kind in kinds
        # Duplicates have to be searched for, which takes too long for a tab's count.
        if kind is not GapKind.DUPLICATES or kind is asked.kind
    }
    by_language = languages if asked.kind is GapKind.NO_EQUIVALENT else []
    lacking = {code: termbase.gaps(asked.kind, language=code, limit=0).total for code in by_language}
    return page(request, "termbase/gaps", asked=asked, gaps=gaps, kinds=kinds, totals=totals, lacking=lacking)


@router.get("/history")
def termbase_history_page(request: Request, workspace: TheWorkspace, asked: asking.HistoryQuery) -> Response:
    return page(request, "termbase/history", asked=asked, changes=workspace.termbase.history(**dict(asked)))


@router.get("/concordance")
def concordance_page(request: Request, workspace: TheWorkspace, asked: asking.ConcordanceQuery) -> Response:
    found = workspace.termbase.concordance(**dict(asked)) if asked.term else None
    return page(request, "termbase/concordance", asked=asked, found=found)


@router.get("/check")
def check_page(request: Request, workspace: TheWorkspace, asked: asking.CheckQuery) -> Response:
    uses = workspace.termbase.check(**dict(asked))
    return page(request, "termbase/check", asked=asked, uses=uses, batch_names=workspace.browse.batch_names())


@router.get("/files")
def termbase_files_page(request: Request) -> Response:
    return _files_page(request)


@router.post("/files")
def import_form(
    request: Request,
    editor: TheEditor,
    fields: ImportFields,
    columns_of: Annotated[Text, Form()] = "",
    name: _Rows = None,
    taken_for: _Rows = None,
    role: _Rows = None,
    language: _Rows = None,
) -> Response:
    """Import or preview a file, or ask about it. The form has a row for each column of the file last previewed."""
    this_file = f"{fields['header_row']} {fields['file'].name}"
    rows = zip(name or (), taken_for or (), role or (), language or (), strict=False) if columns_of == this_file else ()
    for column, before, its_role, its_language in rows:
        if (meaning := f"{its_role} ({its_language.strip()})" if its_language.strip() else its_role) != before:
            fields["columns"][column] = meaning
    try:
        imported = editor.import_file(**fields)
    except UnclearError as error:
        return _files_page(request, sent=fields, columns_of=this_file, columns=error.columns, question=error.question)
    if not fields["preview"]:
        return _files_page(request, imported=imported)
    return _files_page(request, imported=imported, sent=fields, columns_of=this_file, columns=imported.columns)


def _files_page(request: Request, **values: Any) -> Response:
    blank: dict[str, Any] = {"imported": None, "question": None, "sent": {}, "columns": []}
    return page(request, "termbase/files", roles=ROLES, endings=FILE_ENDINGS, **blank | values)
