"""The page of related words."""

from fastapi import APIRouter, Depends, Request, Response

from api.http.words import get_related_words, train_words
from api.pages.rendering import go_to, page
from api.web.parameters import IN_TURN, Text, TheJobs, TheWorkspace

router = APIRouter()
_SHOWN = 20


@router.get("/tools/words")
def words_page(request: Request, workspace: TheWorkspace, jobs: TheJobs, word: Text = "") -> Response:
    found = get_related_words(workspace, word, _SHOWN)
    return page(request, "tools/words", word=word, found=found, jobs=jobs.open_studies("word vectors"))


@router.post("/tools/words", dependencies=[IN_TURN, Depends(train_words)])
def words_form() -> Response:
    return go_to("/tools/words")
