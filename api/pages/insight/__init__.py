"""The pages of trends, and of studies of the topics."""

from fastapi import APIRouter

from api.pages.insight import counts, studies

router = APIRouter()
router.include_router(counts.router)
router.include_router(studies.router)
