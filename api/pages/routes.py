"""Every router of pages and their forms."""

from api.pages import (
    abbreviations,
    candidates,
    categories,
    entities,
    insight,
    learning,
    maintenance,
    overview,
    recurrences,
    reports,
    review_sheets,
    reviewers,
    signing_in,
    steering,
    summaries,
    termbase,
    termbase_forms,
    words,
)

PAGES = [
    overview.router,
    reports.router,
    # Before the page of a topic, whose id would match these paths.
    steering.router,
    candidates.router,
    termbase.router,
    termbase_forms.router,
    abbreviations.router,
    insight.router,
    summaries.router,
    entities.router,
    categories.router,
    words.router,
    recurrences.router,
    learning.router,
    review_sheets.router,
    reviewers.router,
    maintenance.router,
    signing_in.router,
]
