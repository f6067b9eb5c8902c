"""Topics that experts make themselves: one at a time, or from a list of categories or labelled reports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.files.spreadsheets import unguarded
from curation.files.tables import File, Row, column_name, listed, read_table
from curation.ids import parse_id
from curation.reports.batches import report_ids, stored_ids
from curation.topics.decisions import tidy_seeds
from curation.topics.keywords import keywords_of
from curation.topics.lookup import accepted_by_name, name_key
from curation.topics.members import canonical_ids, expert_filings
from curation.topics.steering.changes import Author, Step, free_name, live_topic
from curation.topics.steering.filing import pin
from curation.topics.steering.reshaping import refuse_overlap
from curation.topics.steering.results import Change
from models.steering import Action
from models.tables import Report, Topic
from models.vocabulary import Kind, Status

MOST_CATEGORIES = 1000
_NAME_COLUMNS = ("topic", "category", "label", "name")
_SEED_COLUMNS = ("seeds", "keywords")
_REPORT_COLUMNS = ("report", "report id", "report_id")


@dataclass
class Category:
    """A topic that an expert asks for: its name, seeds, example reports and excluding words."""

    name: str
    seeds: list[str] = field(default_factory=list)
    reports: set[int] = field(default_factory=set)
    excluding: list[str] = field(default_factory=list)


def new_topic(session: Session, keywords: list[str], split_from: int | None = None) -> Topic:
    """Store and return a topic that an expert makes.

    It starts as superseded, so that it is never offered as a candidate, even if its acceptance is undone.
    """
    topic = Topic(batch_id=None, keywords=keywords, features=b"", superseded=True, status=Status.SUPERSEDED, score=1)
    topic.split_from = split_from
    session.add(topic)
    session.flush()
    return topic


def create(
    session: Session, author: Author, name: str, seeds: Sequence[str], examples: Sequence[str], excluding: Sequence[str]
) -> Change:
    """Create an accepted topic from a name, seeds, example reports and excluding words."""
    reports = set(report_ids(session, examples).values())
    category = Category(free_name(session, name), list(seeds), reports, list(excluding))
    step = Step(session, author, Action.CREATE)
    _make(step, category)
    return step.finish(f"Created “{category.name}”.")


def _make(step: Step, category: Category) -> None:
    topic = new_topic(step.session, [])
    # Examples say more than a name, which may be only a code.
    seeds, excluding = [category.name] * (not category.reports) + category.seeds, tidy_seeds(category.excluding)
    refuse_overlap(seeds, excluding)
    step.accept(topic, category.name, tidy_seeds(seeds) or None, excluding or None)
    pin(step, topic, category.reports)


def adopt(session: Session, author: Author, categories: list[Category], origin: str, doubt: str = "") -> Change | None:
    """Make a topic of each category, and return the change, or None if nothing was new.

    A category with an accepted topic's name or id adds its seeds and reports to that topic.
    """
    if len(categories) > MOST_CATEGORIES:
        raise InputError(f"{origin} has {len(categories):,} categories, and the most is {MOST_CATEGORIES:,}.")
    accepted, said = accepted_by_name(session), expert_filings(session, canonical_ids(session))
    new, known = [], dict[int, Category]()
    for category in categories:
        is_id = parse_id(Kind.TOPIC, category.name) is not None
        topic = accepted.get(name_key(category.name)) or (live_topic(session, category.name) if is_id else None)
        if topic is None:
            new.append(category)
            continue
        more = known.setdefault(topic.id, Category(topic.name or ""))
        more.seeds += [seed for seed in category.seeds if seed not in (topic.seeds or [])]
        more.excluding += [word for word in category.excluding if word not in (topic.excluding or [])]
        more.reports |= {report for report in category.reports if not said.get((report, topic.id))}
    known = {id_: more for id_, more in known.items() if more.seeds or more.reports or more.excluding}
    if not (new or known):
        return None
    step = Step(session, author, Action.IMPORT)
    for category in new:
        _make(step, category)
    for id_, more in known.items():
        topic = session.get_one(Topic, id_)
        if more.seeds or more.excluding:
            seeds = tidy_seeds([*(topic.seeds or keywords_of(session, [topic])[id_]), *more.seeds])
            step.accept(topic, more.name, seeds, tidy_seeds([*(topic.excluding or []), *more.excluding]) or None)
        pin(step, topic, more.reports)
    filed = len(set[int]().union(*(category.reports for category in [*new, *known.values()])))
    counts = f"Topics made: {len(new):,}. Added to: {len(known):,}. Reports filed: {filed:,}."
    return step.finish(f"Imported {origin}. {counts} {doubt}".rstrip())


def read_rows(
    file: File, name_column: str | None, report_column: str | None, encoding: str | None
) -> tuple[list[tuple[Row, list[str], str]], str]:
    """Read a table of categories, and return its rows and any doubt about its encoding.

    Each row comes with its categories' names, and its report's id if it has one.
    """
    names = [column_name(name_column)] if name_column else _NAME_COLUMNS
    rows, doubt = read_table(file, names, "Say which column has the topics' names.", encoding)
    columns = {column for row in rows for column in row.cells}
    if report_column and column_name(report_column) not in columns and rows:
        raise InputError(f"{file}: there is no column {report_column!r}. The columns are: {listed(sorted(columns))}.")
    # Beside a text, an id is a report's. In a list of categories it is the category's own.
    usual = [*_REPORT_COLUMNS, *["id"] * ("text" in columns)]
    reports = column_name(report_column) if report_column else next((one for one in usual if one in columns), None)
    name = next((one for one in names if one in columns), names[0])
    found = []
    for row in rows:
        if labels := _several(row.cells.get(name)) if reports else tidy_seeds([unguarded(row.text(name))]):
            if reports and not row.text(reports):
                raise InputError(f"{row.place}: {reports!r} is empty.")
            found.append((row, labels, unguarded(row.text(reports)) if reports else ""))
    if not found:
        raise InputError(f"{file}: no row has a value under {name!r}.")
    return found, doubt


def categories_in(session: Session, rows: list[tuple[Row, list[str], str]]) -> list[Category]:
    """Gather the rows from `read_rows` into categories, refusing any report that is not stored."""
    ids, found = stored_ids(session, (report for *_, report in rows)), dict[str, Category]()
    for row, labels, report in rows:
        if report and report not in ids:
            raise InputError(f"{row.place}: no report has the id {report!r}. Ingest the reports first.")
        for label in labels:
            category = found.setdefault(name_key(label), Category(label))
            category.seeds += [seed for column in _SEED_COLUMNS for seed in _several(row.cells.get(column))]
            category.excluding += _several(row.cells.get("excluding"))
            category.reports.update([ids[report]] if report else [])
    return list(found.values())


def categories_by_column(session: Session, column: str) -> list[Category]:
    """Return a category for each label in a column that the reports were ingested with."""
    found, seen = dict[str, Category](), dict[str, None]()
    for id_, columns in session.exec(select(Report.id, Report.columns).order_by(col(Report.id))):
        seen |= dict.fromkeys(columns)
        for label in _several(columns.get(column_name(column))):
            found.setdefault(name_key(label), Category(label)).reports.add(id_)
    if not found:
        raise InputError(f"No report has a value in a column {column!r}. The columns are: {listed(seen)}.")
    return list(found.values())


def _several(cell: Any) -> list[str]:
    """Return the values in a cell, which is a list or a text with semicolons."""
    parts = cell if isinstance(cell, list) else [] if cell is None else unguarded(str(cell)).split(";")
    return tidy_seeds(str(part) for part in parts if part is not None)
