import pytest
from sqlmodel import select

from curation import ReadingOptions, TermtideError
from curation.messages import silently
from curation.pipeline import ingest
from curation.recurrences import profiles
from curation.text.analysis import Analyser
from curation.topics import proposals
from models.categories import Assignment
from models.recurrences import Occurrence
from models.tables import Batch, Report, Term
from tests.recurring import AIRLOCKS

BAD = [{"id": "bad", "text": "The poison tank was full, and the strainer clogged."}]
GOOD = [{"id": "good", "text": "The strainer clogged."}]


def fail_in(patch, step):
    """Makes that step fail whenever it meets the report about poison, in whichever batch's turn."""

    def failing(owner, name, meets):
        original = getattr(owner, name)

        def replacement(*arguments):
            if meets(*arguments):
                raise ValueError("poison")
            return original(*arguments)

        patch.setattr(owner, name, replacement)

    if step == "analysis":
        failing(Analyser, "analyse", lambda _, reports, *more: any("poison" in report.text for report in reports))
    elif step == "recurrences":
        failing(profiles, "features_of", lambda text, _: "poison" in text)
    else:
        failing(proposals, "propose_topics", lambda _, __, filed, *___: "poison" in filed[0].corpus.forms)


def standing(workspace):
    return {batch.name: batch.set_aside or batch.finished for batch in workspace.browse.batches().items}


@pytest.mark.parametrize("step", ["analysis", "recurrences", "topics"])
def test_a_batch_that_cannot_be_analysed_is_set_aside_until_it_is_asked_for_again(empty, write, monkeypatch, step):
    bad, good = write("bad one.jsonl", BAD), write("good.jsonl", GOOD)
    with monkeypatch.context() as patch:
        fail_in(patch, step)
        told = r"'bad one' could not be analysed \(ValueError: poison\).*`termtide batches remove 'bad one'`"
        with pytest.raises(TermtideError, match=told):
            empty.ingest([bad])
        assert "'bad one' could not be analysed (ValueError). It is stored, but" in empty.ingest([good]).notes[-1]
        assert standing(empty) == {"good": True, "bad one": "ValueError"}
        assert (empty.term("strainer").count, empty.term("poison tank"), len(empty.reports())) == (1, None, 2)

    assert empty.ingest([bad]).notes[-1] == "Finished the batch 'bad one', which had been set aside."
    assert standing(empty) == {"good": True, "bad one": True}
    assert (empty.term("strainer").count, empty.term("poison tank").count) == (2, 1)
    with empty.database.read() as session:
        assert session.exec(select(Batch.name).join(Term).where(Term.text == "strainer")).one() == "good"


def test_the_rest_of_a_split_file_goes_on_and_a_rebuild_or_a_removal_ends_the_matter(
    empty, write, monkeypatch, termtide, no_large_models
):
    fail_in(monkeypatch, "analysis")
    with pytest.raises(TermtideError, match="'log-1' could not be analysed"):
        empty.ingest([write("log.jsonl", BAD + GOOD)], options=ReadingOptions(split="1"))
    assert "MEND  Analysis: The batch 'log-1' could not be" in termtide(empty.folder, "doctor").output.decode()
    with pytest.raises(TermtideError, match=r"'log-1' could not be analysed.*Analysed all reports again"):
        empty.keeping.rebuild()
    assert standing(empty) == {"log-2": True, "log-1": "ValueError"}
    empty.keeping.remove_batch("log-1")
    assert (standing(empty), empty.term("strainer").count) == ({"log-2": True}, 1)


def test_a_rebuild_sets_aside_a_batch_that_has_decided_topics(workspace, answer, write, monkeypatch):
    answer(workspace, topic := workspace.topics()[0], "accept")
    workspace.ingest([write("good.jsonl", GOOD)])
    analyse = Analyser.analyse
    with monkeypatch.context() as patch:
        patch.setattr(
            Analyser,
            "analyse",
            lambda self, reports, *more: analyse(self, reports, *more) if len(reports) == 1 else 1 / 0,
        )
        with pytest.raises(TermtideError, match="'batch-1' could not be analysed"):
            workspace.keeping.rebuild()
    assert standing(workspace) == {"good": True, "batch-1": "ZeroDivisionError"}
    workspace.keeping.rebuild()
    assert standing(workspace) == {"good": True, "batch-1": True}
    assert workspace.topic(topic.id).status == "accepted"


def test_a_batch_that_keeps_killing_its_process_is_set_aside(empty, write):
    reading = empty.intake.read([write("huge.jsonl", BAD)])
    with ingest.storing(empty.database, empty.settings, reading, None, silently) as (session, _):
        session.exec(select(Batch)).one().attempts = 2
    assert "its process died or hung 2 times" in empty.ingest([write("good.jsonl", GOOD)]).notes[-1]
    assert standing(empty)["good"] is True


def test_an_attempt_stays_counted_only_while_it_is_under_way(empty, write):
    def attempts():
        with empty.database.read() as session:
            return session.exec(select(Batch.attempts)).one()

    def interrupt(step, *_):
        if step == "Analysing reports":
            raise KeyboardInterrupt(attempts())

    with pytest.raises(KeyboardInterrupt, match="1"):
        empty.ingest([write("good.jsonl", GOOD)], progress=interrupt)
    assert (attempts(), standing(empty)) == (0, {"good": False})


def test_recurrences_go_on_beside_a_revision_that_is_set_aside(recurring, write, monkeypatch):
    fail_in(monkeypatch, "analysis")
    revision = AIRLOCKS[0] | {"text": AIRLOCKS[0]["text"] + " It smelt of poison."}
    with pytest.raises(TermtideError, match="set aside"):
        recurring.ingest([write("revision.jsonl", [revision])])
    recurring.ingest([write("more.jsonl", [AIRLOCKS[1] | {"id": "again", "date": "2025-01-01"}])])
    with recurring.database.read() as session:
        assert "again" in session.exec(select(Report.name).join(Occurrence)).all()


def test_a_batch_that_comes_late_is_classified(labelled, write, monkeypatch):
    labelled.categories.train("area")
    late = write("late.jsonl", [{"id": "late", "text": "The pump leaked poison, and the pump seal was replaced."}])
    with monkeypatch.context() as patch:
        fail_in(patch, "analysis")
        with pytest.raises(TermtideError, match="set aside"):
            labelled.ingest([late])
    labelled.ingest([write("good.jsonl", GOOD)])
    labelled.ingest([late])
    with labelled.database.read() as session:
        assert "late" in session.exec(select(Report.name).join(Assignment)).all()
