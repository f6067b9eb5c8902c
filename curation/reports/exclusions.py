"""Which reports count. One that is excluded, by hand or by a rule, stays in the workspace but is in no count.

An exclusion can be taken back at any time, so whatever counts applies it as it reads.
"""

from collections.abc import Collection, Iterable
from typing import Any

from sqlmodel import Session, col, delete, select

from curation.errors import InputError
from curation.reports.conditions import Condition
from curation.text.ignoring import Pattern
from models.bulk import among, insert_all
from models.rules import ExcludedReport, ExclusionDecision, Rule
from models.tables import Report, content_of
from models.vocabulary import RuleKind


def counted(report_id: Any) -> Any:
    """Return the SQL condition that the report whose id is in this column counts."""
    return col(report_id).not_in(select(ExcludedReport.report_id))


COUNTED = counted(Report.id)


def excluded_ids(session: Session) -> set[int]:
    return set(session.exec(select(ExcludedReport.report_id)))


def standing_rules(session: Session, *kinds: RuleKind) -> list[Rule]:
    """Return the rules of those kinds that have not been withdrawn, oldest first."""
    query = select(Rule).where(col(Rule.kind).in_(kinds), col(Rule.withdrawn_at).is_(None))
    return list(session.exec(query.order_by(col(Rule.id))))


def with_wording(session: Session, pattern: str, *conditions: Any) -> set[int]:
    """Return the reports that meet the SQL conditions and have the wording in their title or text."""
    wanted, query = Pattern(pattern), select(Report.id, Report.title, Report.text).where(*conditions)
    rows = session.execute(query, execution_options={"yield_per": 1000})
    return {id_ for id_, title, text in rows if wanted.is_in(content_of(title, text))}


def ruled_out(session: Session, *conditions: Any) -> dict[int, Rule]:
    """Return the oldest rule that matches each of the reports that meet the SQL conditions, if any does."""
    found: dict[int, Rule] = {}
    for rule in reversed(standing_rules(session, RuleKind.COLUMN, RuleKind.WORDING)):
        if rule.kind is RuleKind.WORDING:
            ids = with_wording(session, rule.subject, *conditions)
        else:
            ids = _meeting(session, rule.subject, conditions)
        found |= dict.fromkeys(ids, rule)
    return found


def _meeting(session: Session, written: str, conditions: Iterable[Any]) -> set[int]:
    try:
        condition = Condition.parse(written)
    except InputError:
        # An erasure has blacked out its sign.
        return set()
    return condition.reports(session, *conditions)


def update_exclusions(session: Session, report_ids: Iterable[int] | None = None) -> None:
    """Work out anew which of those reports are excluded, or of all. Call it when they or the rules have changed."""
    ids = None if report_ids is None else list(report_ids)

    def theirs(column: Any) -> list[Any]:
        return [] if ids is None else [among(session, col(column), ids)]

    rules = ruled_out(session, *theirs(Report.id))
    rows: dict[int, tuple[int | None, str]] = {id_: (rule.id, rule.target) for id_, rule in rules.items()}
    decisions = select(ExclusionDecision).where(*theirs(ExclusionDecision.report_id))
    for latest in {one.report_id: one for one in session.exec(decisions.order_by(col(ExclusionDecision.id)))}.values():
        if latest.excluded:
            rows[latest.report_id] = None, latest.reason
        elif latest.excluded is not None:
            rows.pop(latest.report_id, None)
    session.exec(delete(ExcludedReport).where(*theirs(ExcludedReport.report_id)))
    excluded = ({"report_id": id_, "rule_id": rule, "reason": reason} for id_, (rule, reason) in rows.items())
    insert_all(session, ExcludedReport, excluded)


def decide(session: Session, report_ids: Collection[int], exclude: bool, reason: str, author: str) -> int:
    """Exclude the reports by hand, or have them count, and return for how many that is a change.

    A report that is brought back overrules the rules only if one of them matches it now.
    """
    before, matched = excluded_ids(session), ruled_out(session, among(session, col(Report.id), report_ids))
    for id_ in report_ids:
        excluded = exclude if exclude or id_ in matched else None
        query = select(ExclusionDecision.excluded, ExclusionDecision.reason).where(ExclusionDecision.report_id == id_)
        latest = session.exec(query.order_by(col(ExclusionDecision.id).desc())).first() or (None, "")
        if tuple(latest) != (excluded, reason):
            session.add(ExclusionDecision(report_id=id_, excluded=excluded, reason=reason, author=author))
    session.flush()
    update_exclusions(session, report_ids)
    return len(before ^ excluded_ids(session))


def reasons(session: Session, report_ids: Iterable[int]) -> dict[int, str]:
    """Return why each of those reports is excluded, if it is, such as "by rule 2: retracted"."""
    rows = session.exec(select(ExcludedReport).where(among(session, col(ExcludedReport.report_id), report_ids)))
    return {
        row.report_id: (f"by rule {row.rule_id}" if row.rule_id else "by hand") + f": {row.reason}" * bool(row.reason)
        for row in rows
    }
