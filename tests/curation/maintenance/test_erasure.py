import pytest

from curation import InputError, ReadingOptions, Status
from curation.termbase.requests import Edit, TermEdit
from curation.text.masking import Mask, digests_of
from models.columns import now
from models.label_studio import ReviewTask
from models.vocabulary import Screen
from tests.contents import SECRETS, files_with, tables_with
from tests.curation.maintenance.test_removal import spread_the_secret
from tests.files import rows_in


@pytest.mark.parametrize(
    ("wording", "text", "masked"),
    [
        ("Ann Müller", "ANN  MULLER's car, not Joann Müller's", "███  ██████'s car, not Joann Müller's"),
        ("Ann Müller", "ann_mu\u0308ller.pdf and Ann", "███████████.pdf and Ann"),
        (
            "Zorblatt",
            "Zorblatts, a Zor-\nblatt, a pre-\nZorblatt",
            "█████████, a ████\n█████, a pre-\n████████",
        ),
        ("Williams", "William met Williams", "William met ████████"),
        ("555 0199", "Call (555) 0199 or 555 01990", "Call (████ ████ or 555 01990"),
    ],
)
def test_a_mask_covers_the_whole_words_however_they_are_written(wording, text, masked):
    assert Mask(digests_of([wording])).text(text) == masked


@pytest.mark.parametrize(("wordings", "message"), [([], "Give the wording"), (["a."], "'a.' is too short")])
def test_it_takes_a_wording(empty, wordings, message):
    with pytest.raises(InputError, match=message):
        empty.keeping.erase(wordings)


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_a_name_goes_from_every_table_and_nothing_brings_it_back(
    with_secret, secret_folder, answer, write, tmp_path, request, database
):
    spread_the_secret(workspace := with_secret)
    topic = next(topic for topic in workspace.topics(status=Status.PENDING) if SECRETS[0] in topic.report_ids)
    answer(workspace, topic, "accept", text="Zorblatt faults", keywords=["Zorblatt coupling", "gland"])
    answer(workspace, "Zorblatt coupling", "accept")
    answer(workspace, "feed pump", "correct", text="Zorblatt pump")
    editor = workspace.termbase.by("expert")
    editor.add(Edit([TermEdit("drive coupling"), TermEdit("Zorblatt drive")], "Named after Dr Zorblatt."))
    with workspace.database.write() as session:
        times = {"created_at": now(), "updated_at": now()}
        session.add(
            ReviewTask(
                screen=Screen.FILING,
                id=1,
                candidates=[],
                waiting=True,
                edition="",
                **times,
                suggestion="Zorblatt faults",
            )
        )
    file = workspace.keeping.back_up(tmp_path / "before.sqlite")
    if database == "PostgreSQL":
        (workspace := request.getfixturevalue("on_postgresql")()).keeping.restore(file)
    decisions, seal = workspace.decisions(), workspace.term("mechanical seal")
    mentions = workspace.keeping.count_mentions(["zorblatt"])
    erased = workspace.keeping.erase(["zorblatt"], by="admin@example.org")

    assert (erased.mentions, mentions.reports) == (mentions, 5)
    assert tables_with(workspace, "zorblatt") == files_with(workspace.folder, "zorblatt") == set()
    assert [(one.id, one.verdict) for one in workspace.decisions()] == [(one.id, one.verdict) for one in decisions]
    assert (workspace.topic(topic.id).name, workspace.topic(topic.id).keywords) == ("████████ faults", ["gland"])
    assert workspace.browse.report(SECRETS[0]).content.startswith("████████ pump tripped\n\nThe ████████ feed pump")
    after = workspace.term("mechanical seal")
    assert (after.count, {one.term for one in after.contexts}) == (seal.count, {one.term for one in seal.contexts})
    assert {report.id for report in workspace.reports(search="coupling cracked")} >= set(SECRETS)
    assert [entry.term for entry in workspace.termbase.concepts().items] == ["drive coupling", "link"]

    rows = rows_in(secret_folder.with_name("second.jsonl"))
    assert workspace.ingest([write("all.jsonl", [*rows, {"id": "new", "text": "Mr Zorblatt slipped."}])]).known == 15
    answer(workspace, workspace.topics(status=Status.PENDING)[0], "accept", text="Zorblatt again")
    with pytest.raises(InputError, match="'████████ unit' has wording that an admin has erased"):
        workspace.termbase.by("expert").add(Edit([TermEdit("Zorblatt unit")]))
    with pytest.raises(InputError, match="'████████' has wording that an admin has erased"):
        workspace.steering.by("expert").create("Units", seeds=["Zorblatt"])
    assert tables_with(workspace, "zorblatt") == set()
    workspace.keeping.restore(file, replace=True)
    assert tables_with(workspace, "zorblatt") == files_with(workspace.folder, "zorblatt") == set()
    assert [(one.erased_by, one.wordings) for one in workspace.keeping.erasures()] == [("admin@example.org", 1)]


def test_the_terms_are_those_of_reports_that_never_had_the_name(empty, write):
    rows = [
        {"id": "Ann Quarles 1", "text": "Ann Quarles checked the flange. The flange leaked near Ann."},
        {"id": "Ann Quarles 2", "text": "The gasket was changed by Ann Quarles."},
        {"id": "Ann quarles 2", "text": "The valve stuck."},
    ]
    empty.ingest([write("Ann Quarles.jsonl", rows)])
    empty.keeping.erase(["Ann Quarles"])
    assert tables_with(empty, "quarles") == set()
    assert [(empty.term(word).count, empty.term(word).reports) for word in ("Ann", "flange")] == [(1, 1), (2, 1)]
    assert [report.id for report in empty.reports()] == ["███ ███████ 1", "███ ███████ 2", "███ ███████ 2-2"]
    empty.keeping.remove_reports(["███ ███████ 1"])
    assert (empty.term("flange"), empty.reports(search="flange")) == (None, [])


def test_numbers_and_headings_of_other_columns_are_erased_now_and_later(empty, write):
    row = {"Quarles notes": "The valve stuck.", "badge": 774411, "Seen by Quarles": "yes", "crew": [{"no": 774411}]}
    options = ReadingOptions(text_column=["Quarles notes"])
    empty.ingest([write("a.jsonl", [row | {"id": "1"}])], options=options)
    empty.keeping.erase(["Quarles", "774411"])
    assert tables_with(empty, "quarles") == tables_with(empty, "774411") == set()
    later = [row | {"id": "1"}, row | {"id": "2", "Quarles notes": "The door jammed."}]
    ingested = empty.ingest([write("b.jsonl", later)], options=options)
    assert (ingested.reports, ingested.known, ingested.updated) == (1, 1, 0)
    assert tables_with(empty, "quarles") == tables_with(empty, "774411") == set()


def test_digests_are_salted():
    assert digests_of(["Quarles"]) != digests_of(["Quarles"])
