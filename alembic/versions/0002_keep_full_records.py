"""Keep full records."""

import io
import json
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _record_how_reports_came()
    _record_removed_reports()
    _keep_earlier_versions()
    _remember_replaced_values()
    _record_how_dates_are_written()
    _keep_rules_for_counting()
    _forget_summaries_without_retractions()
    _set_batches_aside()
    _keep_what_batches_overwrite()
    _record_erasures()
    _keep_tasks_safe()
    _order_decisions_as_given()
    _note_restatements()
    _index_covered_forms()
    _know_reviewers_by_aliases()
    _remember_submitted_rows()
    _remember_submitted_files()
    _know_watched_files_by_digest()
    _record_abbreviation_lists()
    _void_failed_removals()
    _add_the_second_encoder()
    _estimate_topics()
    _let_words_exclude()
    _group_topics_into_facets()
    _remember_answers_to_suggestions()
    _record_languages()
    _index_terms_of_all_languages()
    _queue_terms_by_language()


def _record_how_reports_came() -> None:
    """Nothing has been erased yet, so a report came with its id if its fingerprint is that of its id and its text."""

    def digest(value: object) -> str:
        return sha256(json.dumps(value).encode()).hexdigest()[:32]

    op.add_column("report", sa.Column("has_id", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("report", sa.Column("text_digest", sa.String(), nullable=False, server_default=""))
    rows = [
        {"id": id_, "has_id": fingerprint == digest([name, text.split()]), "digest": digest(text.split())}
        for id_, name, fingerprint, text in op.get_bind().execute(
            sa.text("SELECT id, name, fingerprint, text FROM report")
        )
    ]
    if rows:
        op.get_bind().execute(sa.text("UPDATE report SET has_id = :has_id, text_digest = :digest WHERE id = :id"), rows)
    op.create_index(op.f("ix_report_text_digest"), "report", ["text_digest"])


def _record_removed_reports() -> None:
    op.create_table(
        "removedreport",
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("field_digests", sa.String(), nullable=False),
        sa.Column("batch_digest", sa.String(), nullable=False),
        sa.Column("text_digest", sa.String(), nullable=False),
        sa.Column("id_digest", sa.String(), nullable=False),
        sa.Column("path_digest", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", "field_digests", "batch_digest", name=op.f("pk_removedreport")),
    )


def _keep_earlier_versions() -> None:
    op.create_table(
        "reportversion",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("report_id", sa.Integer(), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("has_id", sa.Boolean(), nullable=False),
        sa.Column("text_digest", sa.String(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=True),
        sa.Column("date", sa.String(), nullable=True),
        sa.Column("date_order", sa.String(), nullable=True),
        sa.Column("date_is_of_event", sa.Boolean(), nullable=False),
        sa.Column("site", sa.String(), nullable=True),
        sa.Column("columns", sa.JSON(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        *_going_with_batch_and_report("reportversion"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reportversion")),
    )
    for column in ("report_id", "batch_id", "fingerprint"):
        op.create_index(op.f(f"ix_reportversion_{column}"), "reportversion", [column])
    op.create_table(
        "columnupdate",
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("report_id", sa.Integer(), nullable=False),
        sa.Column("before", sa.JSON(), nullable=False),
        sa.Column("after", sa.JSON(), nullable=False),
        *_going_with_batch_and_report("columnupdate"),
        sa.PrimaryKeyConstraint("batch_id", "report_id", name=op.f("pk_columnupdate")),
    )
    op.create_index(op.f("ix_columnupdate_report_id"), "columnupdate", ["report_id"])


def _going_with_batch_and_report(table: str) -> list[sa.ForeignKeyConstraint]:
    return [
        sa.ForeignKeyConstraint([f"{owner}_id"], [f"{owner}.id"], op.f(f"fk_{table}_{owner}_id"), ondelete="CASCADE")
        for owner in ("batch", "report")
    ]


def _remember_replaced_values() -> None:
    op.create_table(
        "replacedvalue",
        sa.Column("report_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        *_going_with_batch_and_report("replacedvalue"),
        sa.PrimaryKeyConstraint("report_id", "digest", "batch_id", name=op.f("pk_replacedvalue")),
    )
    op.create_table(
        "seenexport",
        sa.Column("digest", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_seenexport")),
    )


def _record_how_dates_are_written() -> None:
    op.add_column("report", sa.Column("date_order", sa.String(), nullable=True))
    op.add_column("report", sa.Column("date_is_of_event", sa.Boolean(), nullable=False, server_default=sa.false()))


def _keep_rules_for_counting() -> None:
    op.create_table(
        "rule",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(length=16), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("target", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("withdrawn_by", sa.String(), nullable=True),
        sa.Column("withdrawn_at", sa.DateTime(), nullable=True),
        sa.Column("is_due", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rule")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "exclusiondecision",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("report_id", sa.Integer(), nullable=False),
        sa.Column("excluded", sa.Boolean(), nullable=True),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["report_id"], ["report.id"], name=op.f("fk_exclusiondecision_report_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_exclusiondecision")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_exclusiondecision_report_id"), "exclusiondecision", ["report_id"])
    op.create_table(
        "excludedreport",
        sa.Column("report_id", sa.Integer(), nullable=False),
        sa.Column("rule_id", sa.Integer(), nullable=True),
        sa.Column("reason", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["report_id"], ["report.id"], name=op.f("fk_excludedreport_report_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["rule_id"], ["rule.id"], name=op.f("fk_excludedreport_rule_id")),
        sa.PrimaryKeyConstraint("report_id", name=op.f("pk_excludedreport")),
    )
    op.add_column("profile", sa.Column("times", sa.String(), nullable=True))


def _forget_summaries_without_retractions() -> None:
    """Delete the summaries that may leave out a retraction. Each is made again when it is next asked for."""
    for word in ("retract", "withdr", "rescind", "cancel"):
        delete = sa.text(
            "DELETE FROM reportgist WHERE question = '' AND lower(text) NOT LIKE :word AND EXISTS ("
            "SELECT 1 FROM report WHERE report.id = reportgist.report_id AND lower(report.text) LIKE :word)"
        )
        op.execute(delete.bindparams(word=f"%{word}%"))


def _set_batches_aside() -> None:
    op.add_column("batch", sa.Column("attempts", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("batch", sa.Column("fault", sa.String(), nullable=True))


def _keep_what_batches_overwrite() -> None:
    def create(table: str, key: sa.Column[int], *others: sa.schema.SchemaItem) -> None:
        op.create_table(
            table,
            sa.Column("batch_id", sa.Integer(), nullable=False),
            key,
            *others,
            sa.ForeignKeyConstraint(["batch_id"], ["batch.id"], op.f(f"fk_{table}_batch_id"), ondelete="CASCADE"),
            sa.PrimaryKeyConstraint("batch_id", key.name, name=op.f(f"pk_{table}")),
        )

    create(
        "supersession",
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["topic_id"], ["topic.id"], op.f("fk_supersession_topic_id")),
    )
    create(
        "neighbourhoodsnapshot",
        sa.Column("report_id", sa.Integer(), nullable=False),
        sa.Column("neighbours", sa.LargeBinary(), nullable=False),
        sa.Column("history", sa.Integer(), nullable=False),
    )
    create(
        "recurrencesnapshot",
        sa.Column("recurrence_id", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.JSON(), nullable=False) for name in ("recurrence", "occurrences", "links")),
    )
    # Which batch superseded a candidate was not recorded. The first to regroup its reports is the likeliest.
    op.execute(
        """
        INSERT INTO supersession (batch_id, topic_id)
        SELECT min(newer.batch_id), older.id FROM topic AS older
        JOIN membership AS had ON had.topic_id = older.id AND had.origin = 'cluster'
        JOIN membership AS has ON has.report_id = had.report_id AND has.origin = 'cluster'
        JOIN topic AS newer ON newer.id = has.topic_id AND newer.batch_id > older.batch_id
        WHERE older.status = 'superseded' GROUP BY older.id
        """
    )


def _record_erasures() -> None:
    op.create_table(
        "erasure",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("erased_at", sa.DateTime(), nullable=False),
        sa.Column("erased_by", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("digest", "erased_at", name=op.f("pk_erasure")),
    )


def _keep_tasks_safe() -> None:
    # Empty for the topics that there are, so that their tasks in Label Studio go on naming them.
    op.add_column("topic", sa.Column("uid", sa.String(), nullable=False, server_default=""))
    op.add_column("reviewtask", sa.Column("archived", sa.Boolean(), nullable=False, server_default=sa.false()))


def _order_decisions_as_given() -> None:
    """Statuses followed the order of ids, so no decision is placed before a lower id of its candidate."""
    op.add_column(
        "decision", sa.Column("effective_at", sa.DateTime(), nullable=False, server_default="1970-01-01 00:00:00")
    )
    op.execute(
        """UPDATE decision SET effective_at = (
            SELECT max(CASE WHEN decided_at < recorded_at THEN decided_at ELSE recorded_at END) FROM decision AS other
            WHERE other.kind = decision.kind AND other.candidate_id = decision.candidate_id AND other.id <= decision.id
        )"""
    )


def _note_restatements() -> None:
    op.create_table(
        "restatement",
        sa.Column("candidate_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("settles", sa.Boolean(), nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("repeats", sa.DateTime(), nullable=True),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("via", sa.String(), nullable=False),
        sa.Column("effective_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("candidate_id", "source", "settles", name=op.f("pk_restatement")),
    )


def _know_reviewers_by_aliases() -> None:
    op.add_column("decision", sa.Column("alias", sa.String(), nullable=True))
    op.create_table(
        "alias",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("reviewer", sa.String(), nullable=True),
        sa.Column("assumed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_alias")),
    )


def _remember_submitted_rows() -> None:
    """Note each reviewer's last word by table on each term, as `curation.submissions` would have."""
    table = op.create_table(
        "submittedrow",
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("candidate_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.Column("settles", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("origin", "reviewer", "kind", "candidate_id", name=op.f("pk_submittedrow")),
    )
    query = """SELECT reviewer, candidate_id, source, verdict, text, settles FROM decision
        WHERE kind = 'term' AND via = 'file' ORDER BY id"""
    rows = {}
    for reviewer, id_, source, verdict, text, settles in op.get_bind().execute(sa.text(query)):
        # The row that accepts a corrected form has the source of the correction.
        if source.endswith(f"t{id_:015x}"):
            content = sha256(json.dumps(["correct" if text else verdict, text, None, None]).encode()).hexdigest()
            key = {"origin": "", "reviewer": reviewer, "kind": "term", "candidate_id": id_}
            rows[reviewer, id_] = key | {"content": content, "settles": bool(settles)}
    op.bulk_insert(table, list(rows.values()))


def _index_covered_forms() -> None:
    wide = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "coveredform",
        sa.Column("term_id", wide, nullable=False),
        sa.Column("asked_id", wide, nullable=False),
        sa.PrimaryKeyConstraint("term_id", "asked_id", name=op.f("pk_coveredform")),
    )
    op.create_index(op.f("ix_coveredform_asked_id"), "coveredform", ["asked_id"])


def _remember_submitted_files() -> None:
    op.create_table(
        "submittedfile",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("settles", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("digest", "reviewer", "name", name=op.f("pk_submittedfile")),
    )


def _know_watched_files_by_digest() -> None:
    connection, rename = op.get_bind(), sa.text("UPDATE watchedfile SET name = :digest WHERE name = :name")
    for name in connection.execute(sa.text("SELECT name FROM watchedfile")).scalars().all():
        connection.execute(rename, {"name": name, "digest": sha256(name.encode()).hexdigest()})


def _record_abbreviation_lists() -> None:
    wide = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "abbreviationlist",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_abbreviationlist")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "listedmeaning",
        sa.Column("list_id", sa.Integer(), nullable=False),
        sa.Column("short_id", wide, nullable=False),
        sa.Column("long_id", wide, nullable=False),
        sa.ForeignKeyConstraint(
            ["list_id"], ["abbreviationlist.id"], name=op.f("fk_listedmeaning_list_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("list_id", "short_id", "long_id", name=op.f("pk_listedmeaning")),
    )
    op.create_index(op.f("ix_listedmeaning_short_id"), "listedmeaning", ["short_id"])
    op.execute(
        "INSERT INTO abbreviationlist (name) "
        "SELECT DISTINCT source FROM meaning WHERE source IS NOT NULL ORDER BY source"
    )
    op.execute(
        "INSERT INTO listedmeaning (list_id, short_id, long_id) "
        "SELECT id, short_id, long_id FROM meaning JOIN abbreviationlist ON name = source"
    )


def _remember_answers_to_suggestions() -> None:
    op.create_table(
        "suggestionanswer",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("concept_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("taken", sa.Boolean(), nullable=False),
        sa.Column("change_id", sa.Integer(), nullable=True),
        sa.Column("finishes", sa.Boolean(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("answered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["concept_id"], ["concept.id"], name=op.f("fk_suggestionanswer_concept_id")),
        sa.ForeignKeyConstraint(["change_id"], ["change.id"], name=op.f("fk_suggestionanswer_change_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_suggestionanswer")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_suggestionanswer_digest"), "suggestionanswer", ["digest"])


def _void_failed_removals() -> None:
    """Give each failed removal a digest that no reports have, since nothing tells which ones were confirmed."""
    jobs = sa.table(
        "jobrecord", sa.column("id"), sa.column("study"), sa.column("status"), sa.column("arguments", sa.JSON)
    )
    failed = sa.select(jobs.c.id, jobs.c.arguments).where(jobs.c.study == "removal", jobs.c.status == "failed")
    for id_, arguments in op.get_bind().execute(failed).all():
        op.get_bind().execute(jobs.update().where(jobs.c.id == id_).values(arguments=arguments | {"confirmed": ""}))


def _group_topics_into_facets() -> None:
    op.create_table(
        "facetchoice",
        sa.Column("change_id", sa.Integer(), nullable=False),
        sa.Column("topic_id", sa.Integer(), nullable=False),
        sa.Column("facet", sa.String(), nullable=True),
        sa.Column("exclusive", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["change_id"], ["topicchange.id"], name=op.f("fk_facetchoice_change_id")),
        sa.ForeignKeyConstraint(["topic_id"], ["topic.id"], name=op.f("fk_facetchoice_topic_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("change_id", "topic_id", name=op.f("pk_facetchoice")),
    )


def _add_the_second_encoder() -> None:
    """Each of a term model's five vectors gets 384 more weights, of 0, so that it ranks without them."""
    import numpy as np

    def widened(values: Any) -> Any:
        before, vectors, after = np.split(values, [54, len(values) - 4 * 2**16])
        return np.r_[before, np.pad(vectors.reshape(5, -1), ((0, 0), (0, 384))).ravel(), after]

    op.add_column("passage", sa.Column("second_vectors", sa.LargeBinary(), nullable=True))
    connection, store = op.get_bind(), sa.text("UPDATE model SET weights = :weights WHERE id = :id")
    query = sa.text("SELECT id, weights FROM model WHERE kind = 'term' AND weights IS NOT NULL")
    for id_, weights in connection.execute(query).all():
        with np.load(io.BytesIO(weights), allow_pickle=False) as old:
            arrays = {name: old[name] if name == "calibration" else widened(old[name]) for name in old}
        np.savez_compressed(packed := io.BytesIO(), **arrays)
        connection.execute(store, {"id": id_, "weights": packed.getvalue()})


def _let_words_exclude() -> None:
    for table in ("topic", "decision"):
        op.add_column(table, sa.Column("excluding", sa.JSON(), nullable=True))


def _estimate_topics() -> None:
    """A topic has no `basis` yet, so all reports are filed under it again, and get their odds, at the next chance."""
    op.add_column("topic", sa.Column("basis", sa.String(), nullable=True))
    op.add_column("membership", sa.Column("dropped", sa.Boolean(), nullable=False, server_default=sa.false()))
    tables: dict[str, dict[str, sa.types.TypeEngine[Any]]] = {
        "topicodds": {"packed": sa.LargeBinary()},
        "auditdraw": {"place": sa.Integer(), "chance": sa.Float()},
    }
    for table, columns in tables.items():
        op.create_table(
            table,
            sa.Column("report_id", sa.Integer(), nullable=False),
            *(sa.Column(name, kind, nullable=False) for name, kind in columns.items()),
            sa.ForeignKeyConstraint(
                ["report_id"], ["report.id"], name=op.f(f"fk_{table}_report_id"), ondelete="CASCADE"
            ),
            sa.PrimaryKeyConstraint("report_id", name=op.f(f"pk_{table}")),
        )


def _record_languages() -> None:
    """All was analysed as English. A rebuild finds the language of the reports for which that was only assumed."""
    for table in ("report", "reportversion", "passage", "term"):
        op.add_column(table, sa.Column("language", sa.String(), nullable=False, server_default="en"))
    for table in ("report", "reportversion"):
        op.add_column(table, sa.Column("language_is_assumed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(sa.table("report", sa.column("language_is_assumed")).update().values(language_is_assumed=sa.true()))
    op.create_index(op.f("ix_report_language"), "report", ["language"])
    wide = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "movedterm",
        sa.Column("id", wide, autoincrement=False, nullable=False),
        sa.Column("new_id", wide, nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_movedterm")),
    )


def _index_terms_of_all_languages() -> None:
    """Only English terms were indexed. Folding the others is left to the opening of the workspace."""
    op.add_column("designation", sa.Column("language", sa.String(), nullable=False, server_default="en"))
    op.execute(
        "INSERT INTO fact (name, value) SELECT 'termbase index outdated', 'true' WHERE EXISTS (SELECT 1 FROM concept)"
    )


def _queue_terms_by_language() -> None:
    """The projects' key gains a column, which SQLite allows only in a new table."""
    op.add_column("reviewtask", sa.Column("language", sa.String(), nullable=False, server_default="en"))
    kept = sa.Table("reviewproject", sa.MetaData(), autoload_with=op.get_bind())
    projects = [{**row, "language": "en"} for row in op.get_bind().execute(kept.select()).mappings()]
    op.drop_table("reviewproject")
    table = op.create_table(
        "reviewproject",
        sa.Column("screen", sa.String(length=16), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("setup", sa.String(), nullable=False),
        sa.Column("read_until", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("screen", "language", name=op.f("pk_reviewproject")),
    )
    op.bulk_insert(table, projects)
