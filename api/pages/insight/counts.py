"""The pages that count reports."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from api.http.insight import BreakdownFilter, ComparisonFilter, CountedFilter, RisingFilter
from api.pages.charts import chart
from api.pages.rendering import page
from api.web.filters import Paging
from api.web.parameters import TheWorkspace
from curation.insight.results import BASELINE_PERIODS
from curation.reports.grouping import PERIODS
from curation.results import page_of

router = APIRouter(prefix="/insight")


class TrendsFilter(BreakdownFilter, Paging):
    counts: bool = False
    column: int = Field(0, ge=0, le=10**6)


class RisingPageFilter(RisingFilter, Paging):
    falling: bool = False
    shuffled: bool = False


@router.get("")
def trends_page(request: Request, workspace: TheWorkspace, asked: Annotated[TrendsFilter, Query()]) -> Response:
    insight = workspace.insight
    found, alarms = insight.trends(asked.by, status=asked.status, topic=asked.topic, facet=asked.facet)
    return page(
        request,
        "insight/trends",
        asked=asked,
        found=found,
        series=page_of(found.series, asked.offset, asked.limit),
        in_time=found.by in PERIODS,
        counts=asked.counts or found.is_cross_table,
        chart=chart,
        facets=[facet.name for facet in workspace.steering.facets()],
        alarms=alarms,
        groupings=insight.groupings(),
    )


@router.get("/rising")
def rising_page(request: Request, workspace: TheWorkspace, asked: Annotated[RisingPageFilter, Query()]) -> Response:
    insight = workspace.insight
    found = insight.rising(asked.by, support=asked.support)
    return page(
        request,
        "insight/rising",
        asked=asked,
        found=found,
        flagged=page_of(found.falling if asked.falling else found.rising, asked.offset, asked.limit),
        by_chance=insight.false_alarms(found.by, support=asked.support) if asked.shuffled else None,
        periods=PERIODS,
        baseline=BASELINE_PERIODS,
    )


@router.get("/comparison")
def comparison_page(request: Request, workspace: TheWorkspace, asked: Annotated[ComparisonFilter, Query()]) -> Response:
    found, groupings = workspace.insight.comparison(**dict(asked)), workspace.insight.groupings()
    columns = [name for name in groupings if name not in PERIODS]
    return page(request, "insight/comparison", asked=asked, found=found, groupings=columns)


@router.get("/reports")
def counted_page(request: Request, workspace: TheWorkspace, asked: Annotated[CountedFilter, Query()]) -> Response:
    reports = workspace.insight.counted(**dict(asked))
    topic = asked.topic and workspace.topic(asked.topic, examples=0)
    return page(request, "insight/reports", asked=asked, reports=reports, topic=topic)
