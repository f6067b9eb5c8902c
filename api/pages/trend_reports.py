"""A trend report as one file."""

from datetime import datetime

from api.pages.charts import chart
from api.pages.rendering import rendered
from curation import Workspace
from curation.insight import results
from curation.reports.grouping import PERIODS


def trend_report_file(workspace: Workspace, report: results.TrendReport) -> str:
    """Return the report as HTML that loads nothing, links to nothing and quotes no report."""
    return rendered(
        "insight/report-file",
        found=report.breakdown,
        alarms=report.alarms,
        quality=report.quality,
        dates=report.dates,
        rules=report.rules,
        in_time=report.breakdown.by in PERIODS,
        chart=chart,
        support=results.SUPPORT,
        ratio=results.LEAST_RATIO,
        baseline=results.BASELINE_PERIODS,
        level=results.FALSE_DISCOVERIES,
        today=datetime.now().astimezone().date(),
        workspace_name=workspace.folder.resolve().name,
    )
