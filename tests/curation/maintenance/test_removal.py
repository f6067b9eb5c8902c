from pathlib import Path

import pytest
from sqlalchemy import text

from api.jobs import records
from api.jobs.client import Jobs
from curation import InputError, Kind, Status, TermtideError
from curation.ids import parse_id
from curation.insight.questions import Hierarchy
from curation.maintenance.forgetting import forget_reports
from curation.pipeline.remove import chosen
from curation.pipeline.shards import ANALYSING
from curation.termbase.entries import report_source
from curation.termbase.requests import Edit, TermEdit
from curation.text.search import unpack_ids
from labeling.retractions import outbox
from models.columns import Base, now
from models.jobs import JobRecord
from models.label_studio import ReviewProject
from models.vocabulary import Screen
from tests.contents import SECRETS, files_with, rows_of, tables_with


def spread_the_secret(workspace):
    """Into all that is made only when someone asks for it."""
    steering, coupling = workspace.steering.by("expert"), "Zorblatt coupling"
    [made] = steering.create("Drives", examples=[*SECRETS, "MR-003"]).topics
    workspace.retrain()
    workspace.words.train()
    workspace.gists.make(reports=SECRETS)
    workspace.gists.summarise_topic(made)
    workspace.entities.find(reports=SECRETS)
    workspace.insight.study(Hierarchy(status=Status.PENDING))
    quote = f"A {coupling} is a flexible link between two shafts."
    workspace.termbase.by("expert").add(Edit([TermEdit("link")], quote, report_source(SECRETS[0])))
    job = Jobs(workspace).ingest([("upload.csv", b"narrative\nThe Zorblatt broke.")])
    with workspace.database.read() as session:
        records.end(workspace.database, session.get_one(JobRecord, job.id), error="KeyError: 'Zorblatt'")


def test_no_table_and_no_file_holds_a_removed_report(with_secret):
    spread_the_secret(with_secret)
    assert tables_with(with_secret, "zorblatt") >= {
        "report",
        "passage",
        "term",
        "posting",
        "topic",
        "meaning",
        "jobfile",
        "wordvector",
        "reportgist",
        "topicline",
        "entitymention",
        "study",
        "recurrence",
        "revision",
    }
    removed = with_secret.keeping.remove_reports(SECRETS)

    assert removed.summary[0] == "Removed 5 reports."
    assert tables_with(with_secret, "zorblatt") == files_with(with_secret.folder, "zorblatt") == set()
    assert len(with_secret.reports()) == 46
    assert with_secret.term("mechanical seal").contexts


def test_nor_do_the_files_of_postgresql(with_secret, on_postgresql):
    moved = on_postgresql()
    moved.keeping.restore(with_secret.keeping.back_up(moved.database.file))

    def in_files():
        with moved.database.read() as session:
            session.execute(text("CHECKPOINT"))
            paths = "current_setting('data_directory') || '/' || pg_relation_filepath(oid)"
            ours = "relnamespace::regnamespace::text IN ('public', 'pg_toast') AND relkind IN ('r', 'i', 't')"
            files = session.scalars(text(f"SELECT {paths} FROM pg_class WHERE {ours}"))
            return any(b"zorblatt" in Path(file).read_bytes().lower() for file in files)

    assert in_files()
    assert moved.keeping.remove_reports(SECRETS).notes[-1].endswith(f"delete: {moved.database.file}")
    assert tables_with(moved, "zorblatt") == set()
    assert not in_files()


def test_a_wrong_batch_goes_and_its_decisions_hold_when_it_comes_again(with_secret, workspace, secret_folder, answer):
    topic = next(topic for topic in with_secret.topics() if SECRETS[0] in topic.report_ids)
    answer(with_secret, topic, "accept", text="Pumps")
    answer(with_secret, "Zorblatt coupling", "accept")
    answer(with_secret, "Zorblatt leaked", "reject")
    removed = with_secret.keeping.remove_batch("second")

    assert (removed.reports, removed.kept_terms) == (15, 2)
    assert removed.summary[1].endswith("now: 'Zorblatt coupling', 'Zorblatt leaked'.")
    assert with_secret.browse.batch_names() == ["batch-1"]
    counts = [
        {(t.id, t.count, t.reports) for t in one.terms(status=Status.PENDING)} for one in (with_secret, workspace)
    ]
    assert counts[0] == counts[1]
    assert [decision.verdict for decision in with_secret.decisions()] == ["accept", "accept", "reject"]
    assert [topic.name for topic in with_secret.topics(status=Status.ACCEPTED)] == ["Pumps"]

    with_secret.ingest([secret_folder.with_name("second.jsonl")])
    term = with_secret.term("Zorblatt coupling")
    assert (term.status, term.count) == (Status.ACCEPTED, 10)


def test_what_outlives_a_removal_is_named(with_secret, workspace):
    expert, backups = with_secret.steering.by("expert"), with_secret.folder / "backups"
    [seeded] = expert.create("Drives", seeds=["Zorblatt couplings"]).topics
    expert.create("Seals", seeds=["mechanical seal", "gasketry"], examples=SECRETS)
    automatic = with_secret.keeping.restore(with_secret.keeping.back_up(backups.with_name("mine")), replace=True)
    workspace.keeping.back_up(backups / "earlier.sqlite")
    (backups / ".backup-killed").mkdir()
    (half := backups / ".backup-killed" / "unfinished").write_bytes(automatic.read_bytes()[:300_000])

    *_, topics, copies = with_secret.keeping.remove_reports(SECRETS).notes
    assert topics.endswith(f"only the removed reports had: {seeded}.")
    assert copies.endswith(f"delete: {half}, {automatic}")


def test_a_removal_does_not_wait_for_an_unfinished_rebuild(with_secret):
    def interrupt(step, *_):
        if step == ANALYSING:
            raise KeyboardInterrupt

    with with_secret.database.write() as session:
        session.add(ReviewProject(screen=Screen.TERM, id=1, created_at=now(), read_until=now()))
    seal, topics = with_secret.term("mechanical seal"), with_secret.topics()
    shared = next(topic for topic in topics if {"MR-003"} < set(topic.report_ids))
    with pytest.raises(KeyboardInterrupt):
        with_secret.keeping.rebuild(interrupt)
    assert "A rebuild is unfinished" in with_secret.keeping.remove_reports([*SECRETS, "MR-003"]).notes[0]

    assert tables_with(with_secret, "zorblatt") == set()
    assert with_secret.topics(ids=[shared.id])[0].keywords
    assert parse_id(Kind.TERM, seal.id) in unpack_ids(one.candidate_ids for one in outbox(with_secret))


def test_the_only_batch_can_go(workspace, answer):
    answer(workspace, workspace.topics()[0], "accept")
    workspace.keeping.remove_batch("batch-1")
    assert workspace.reports() == workspace.terms() == workspace.topics(status=Status.PENDING) == []
    assert [rows_of(workspace)[name] for name in ("posting", "passage", "meaning")] == [[]] * 3


def test_an_unknown_id_removes_nothing(workspace):
    with pytest.raises(InputError, match="No report has the id 'MR-0002'"):
        workspace.keeping.remove_reports(["MR-001", "MR-0002"])
    assert len(workspace.reports()) == 36


def test_every_row_that_refers_to_a_report_says_what_becomes_of_it(empty):
    keys = [key for table in Base.metadata.tables.values() for key in table.foreign_keys]
    assert [str(key.parent) for key in keys if key.column.table.name == "report" and not key.ondelete] == []


def test_work_that_began_before_a_removal_stores_nothing(with_secret, monkeypatch):
    def overtaken(*_):
        with with_secret.database.write() as session:
            forget_reports(session, chosen(session, None, SECRETS))
        return []

    monkeypatch.setattr("curation.words.training.train_vectors", overtaken)
    with pytest.raises(TermtideError, match="removed, revised or analysed again meanwhile"):
        with_secret.words.train()
