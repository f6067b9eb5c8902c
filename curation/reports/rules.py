"""Making, listing and withdrawing the rules that exclude reports, ignore passages, and merge or group sites."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.messages import a_few
from curation.reports.assets import read_assets
from curation.reports.conditions import Condition, check_column
from curation.reports.exclusions import COUNTED, standing_rules, update_exclusions, with_wording
from curation.reports.sites import Sites
from curation.text.ignoring import Ignored, Pattern
from curation.text.masking import Mask
from models.columns import now
from models.rules import ExcludedReport, Rule
from models.tables import Report
from models.vocabulary import RuleKind

_LONGEST = 1000
_EXCLUDING = {RuleKind.COLUMN, RuleKind.WORDING}
# A report may name other assets than its own. Their tags are taken from this many reports on either side of it.
_REPORTS_AROUND = 2500


@dataclass(frozen=True, slots=True)
class RuleSummary:
    """A rule, and how many `reports` it now excludes, has a passage ignored in, or merges or groups.

    `target` is the site or the group that a site is put under, or else the reason for the rule.
    """

    id: int
    kind: RuleKind
    subject: str
    target: str
    reports: int
    author: str
    made_at: datetime
    withdrawn_by: str | None
    withdrawn_at: datetime | None


@dataclass(frozen=True, slots=True)
class SiteSummary:
    """A site with the number of its reports that count, its groups, and the other ways in which reports name it."""

    name: str
    reports: int
    groups: list[str]
    spellings: list[str]


def add_rule(session: Session, kind: RuleKind, subject: str, target: str, author: str) -> Rule:
    """Store a rule and apply it, or return the same one if it stands already. A bad one raises `InputError`."""
    subject, target = (" ".join(one.split()) for one in (subject, target))
    if max(len(subject), len(target)) > _LONGEST:
        raise InputError(f"A rule's wording may have {_LONGEST:,} characters.")
    _check(session, kind, subject, target)
    Mask.read(session).refuse([subject, target])
    for rule in standing_rules(session, kind):
        if rule.subject == subject and (rule.target == target or kind not in {RuleKind.MERGE, RuleKind.GROUP}):
            return rule
    session.add(rule := Rule(kind=kind, subject=subject, target=target, author=author))
    return _applied(session, rule)


def withdraw_rule(session: Session, id_: int, author: str) -> Rule:
    """End a rule, and undo what it did. Withdrawing it again changes nothing."""
    if (rule := session.get(Rule, id_)) is None:
        raise InputError(f"No rule has the id {id_}.")
    if rule.withdrawn_at:
        return rule
    rule.withdrawn_by, rule.withdrawn_at = author, now()
    return _applied(session, rule)


def _applied(session: Session, rule: Rule) -> Rule:
    rule.is_due = rule.kind is RuleKind.PASSAGE
    session.flush()
    # A rule may exclude a site, and so what is merged into it.
    if rule.kind is not RuleKind.PASSAGE:
        update_exclusions(session)
    return rule


def _check(session: Session, kind: RuleKind, subject: str, target: str) -> None:
    if kind is RuleKind.COLUMN:
        check_column(session, Condition.parse(subject).column)
    elif kind in {RuleKind.WORDING, RuleKind.PASSAGE}:
        Pattern(subject)
    elif not target:
        raise InputError(f"Give the name to {kind} the site under.")
    else:
        _check_site(Sites.read(session), kind, subject)


def _check_site(sites: Sites, kind: RuleKind, name: str) -> None:
    """Refuse an unknown site. A group also takes a part of a name, as a filter does."""
    if kind is RuleKind.GROUP and sites.group(name) and not sites.named(name):
        raise InputError(f"{name!r} is a group, and a group holds only sites.")
    if not (sites.named(name) if kind is RuleKind.MERGE else sites.matching(name)):
        near = sorted(sites.matching(name)) or sites.names
        raise InputError(f"No site is called {name!r}. There are: {a_few(near, 10) or 'none'}.")


def described(session: Session, rules: Sequence[Rule]) -> list[RuleSummary]:
    """Return the rules with the number of reports that each applies to, which is 0 once it is withdrawn."""
    excluded = dict(
        session.exec(select(ExcludedReport.rule_id, func.count()).group_by(col(ExcludedReport.rule_id))).all()
    )
    cells = _counted_cells(session)
    as_written = Sites(cells)

    def reports(rule: Rule) -> int:
        if rule.withdrawn_at or rule.kind in _EXCLUDING:
            return excluded.get(rule.id, 0)
        if rule.kind is RuleKind.PASSAGE:
            return len(with_wording(session, rule.subject))
        meant = as_written.matching(rule.subject) if rule.kind is RuleKind.GROUP else {as_written.named(rule.subject)}
        return sum(count for cell, count in cells.items() if not meant.isdisjoint(as_written.of(cell)))

    return [RuleSummary(**rule.model_dump(exclude={"is_due"}), reports=reports(rule)) for rule in rules]


def list_sites(session: Session) -> list[SiteSummary]:
    """Return the sites in alphabetical order. A report that lists several counts under each."""
    sites, reports, spellings = Sites.read(session), Counter[str](), defaultdict[str | None, set[str]](set)
    for cell, count in _counted_cells(session).items():
        reports.update(dict.fromkeys(sites.of(cell), count))
        for written in sites.listed(cell):
            spellings[sites.named(written)].add(written)
    groups = sites.groups
    return [
        SiteSummary(
            name, reports[name], [one for one in groups if name in groups[one]], sorted(spellings[name] - {name})
        )
        for name in sites.names
    ]


def _counted_cells(session: Session) -> dict[str, int]:
    cells = session.exec(select(Report.site, func.count()).where(COUNTED).group_by(col(Report.site)))
    return {cell: count for cell, count in cells if cell}


def ignored_in(session: Session, reports: Sequence[Report] = ()) -> Ignored:
    """Return the passages to ignore, and the assets' tags that those reports may name.

    No tag comes from a later batch, which may or may not have been stored by now.
    """
    patterns = [rule.subject for rule in standing_rules(session, RuleKind.PASSAGE)]
    if not reports:
        return Ignored(patterns)
    ids = [report.id for report in reports]
    around = col(Report.id).between(min(ids) - _REPORTS_AROUND, max(ids) + _REPORTS_AROUND)
    assets = read_assets(session, around, Report.batch_id <= max(report.batch_id for report in reports))
    return Ignored(patterns, {asset for its in assets.values() for asset in its})
