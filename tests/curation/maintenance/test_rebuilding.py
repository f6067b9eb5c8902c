import shutil
import socket
from pathlib import Path

import pytest
import transformers

from api.jobs import ingesting, maintenance
from api.jobs.client import Jobs
from curation import Kind, Status, TermtideError, Workspace
from curation.messages import silently
from curation.settings import Settings, write_setting
from curation.text import encoder_choice
from curation.text.encoding import load_encoder
from tests.contents import rows_of
from tests.encoders import save_encoder


@pytest.fixture(autouse=True)
def _no_exports(monkeypatch):
    """Each would take longer than all these tests, and stay in the user's cache."""
    export = encoder_choice._export

    def only_from_the_hub(source, layer, folder):
        if Path(source.path).is_absolute():
            raise OSError("Not in these tests.")
        export(source, layer, folder)

    monkeypatch.setattr(encoder_choice, "_export", only_from_the_hub)


@pytest.fixture(scope="module")
def small_encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"), 0)


@pytest.fixture
def decided(with_secret, answer):
    for rank, term in enumerate(with_secret.terms(limit=12)):
        answer(with_secret, term, "accept" if rank % 2 else "reject")
    for rank, topic in enumerate(with_secret.topics()[:4]):
        answer(with_secret, topic, "accept" if rank % 2 else "reject")
    with_secret.steering.create("Fire safety", seeds=["fire door"])
    with_secret.retrain()
    return with_secret


def with_encoder(workspace, encoder):
    write_setting(workspace.folder, "encoder", str(encoder))
    return Workspace.open(workspace.folder)


def said(workspace):
    terms = {(term.id, term.status, term.count) for term in workspace.terms() if term.status is not Status.PENDING}
    topics = {(topic.id, topic.name) for topic in workspace.topics(status=Status.ACCEPTED)}
    return workspace.decisions(), terms, topics, workspace.abbreviations()


def test_an_interrupted_rebuild_takes_decisions_and_ends_with_no_old_vector(decided, small_encoder, answer):
    waiting, topic = decided.terms(status=Status.PENDING, limit=1)[0], decided.topics(status=Status.PENDING)[0]
    old, changed = rows_of(decided), with_encoder(decided, small_encoder)
    assert maintenance.is_rebuild_due(changed)
    for step in ("Analysing reports", "Finding topics"):

        def interrupt(current, done, total, step=step):
            if current == step:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            changed.keeping.rebuild(interrupt)
        assert changed.browse.overview().reports == 51
        answer(changed, waiting, "accept")
        answer(changed, topic, "reject")
    assert "Analysed all reports again" in changed.keeping.rebuild()[-1]

    assert not maintenance.is_rebuild_due(changed)
    serving = map(changed.models.serving, Kind)
    assert [(m.ranking, m.accepted, m.rejected) for m in serving] == [("svm", 7, 6), ("svm", 2, 3)]
    assert changed.term(waiting.id).count == waiting.count
    assert all(
        term.contexts and term.reasons
        for term in changed.terms(status=Status.PENDING, limit=5, contexts=1, reasons=True)
    )
    new = rows_of(changed)
    # What a removal would have put back came from the old vectors.
    assert {name for name in old if old[name] and not new[name]} == {"neighbourhoodsnapshot"}
    # Packed values that hold no vector.
    plain = {"posting", "retraction", "neighbourhood", "sighting"}
    assert {name for name in old.keys() - plain for row in {*old[name]} & {*new[name]} if len(row) > 1500} == set()


def test_the_next_ingest_rebuilds_and_keeps_what_was_decided(decided, small_encoder, write):
    before = said(decided)
    changed = with_encoder(decided, small_encoder)
    assert "Analysed all reports again" in changed.ingest([write("new.txt", "A heron nested on the roof.")]).notes[-1]
    assert said(changed) == before
    assert changed.term("heron").contexts

    # A service that was started before the change must not rebuild it back.
    job = Jobs(decided).ingest([("late.txt", b"The gate stuck.")])
    with pytest.raises(TermtideError, match=r"were analysed with the encoder .* restart"):
        ingesting.ingest(decided, job.id, silently, None)


def test_models_are_told_apart_by_what_they_give(empty, small_encoder, tmp_path, write):
    with_encoder(empty, small_encoder).ingest([write("first.txt", "The strainer clogged.")])
    moved = with_encoder(empty, shutil.copytree(small_encoder, tmp_path / "moved"))
    assert "Analysed all" not in moved.ingest([write("second.txt", "The gate stuck.")]).notes[-1]

    shutil.copytree(save_encoder(tmp_path / "other", 1), tmp_path / "moved", dirs_exist_ok=True)
    load_encoder.cache_clear()
    assert "Analysed all" in moved.ingest([write("third.txt", "The lamp failed.")]).notes[-1]


def test_a_model_that_cannot_be_loaded_discards_nothing(workspace, tmp_path):
    terms = workspace.terms(limit=5, contexts=1)
    with pytest.raises(TermtideError, match="cannot be loaded"):
        with_encoder(workspace, tmp_path / "absent").keeping.rebuild()
    assert workspace.terms(limit=5, contexts=1) == terms


def test_saved_models_serve_without_a_network(empty, small_encoder, termtide, tmp_path, write, monkeypatch):
    tokenizer = transformers.AutoTokenizer.from_pretrained(small_encoder)
    sizes = {"d_model": 8, "d_ff": 8, "d_kv": 4, "num_layers": 1, "decoder_start_token_id": 0}
    writer = transformers.T5ForConditionalGeneration(transformers.T5Config(vocab_size=len(tokenizer), **sizes))
    reader = transformers.AutoModelForQuestionAnswering.from_pretrained(small_encoder)
    for setting, model in (("answer_model", reader), ("summary_model", writer), ("generation_model", writer)):
        for part in (tokenizer, model):
            part.save_pretrained(tmp_path / "originals" / setting)
        write_setting(empty.folder, setting, str(tmp_path / "originals" / setting))
    for setting in ("encoder", "multilingual_encoder", "second_encoder", "multilingual_second_encoder"):
        write_setting(empty.folder, setting, str(small_encoder))
    monkeypatch.delenv("TERMTIDE_SECOND_ENCODER_WORDS")
    for command in termtide(empty.folder, "models", "save", tmp_path / "models").output.decode().splitlines():
        termtide(empty.folder, *command.split()[1:])
    shutil.rmtree(tmp_path / "originals")
    assert termtide(empty.folder, "models", "save", tmp_path / "models").code == 1

    tries = []
    for owner, name in ((socket, "getaddrinfo"), (socket.socket, "connect")):
        monkeypatch.setattr(owner, name, lambda *address, **_: tries.append(address))
    assert termtide(empty.folder, "ingest", write("one.txt", "A strainer clogged in Canada.")).code == 0
    Workspace.open(empty.folder).entities.find()
    assert [entity.name for entity in empty.entities.named().items] == ["Canada"]
    told = termtide(empty.folder, "doctor").output.decode()
    named = [name for name in Settings.model_fields if name.endswith(("_model", "encoder"))]
    assert [name for name in named if f"{tmp_path}/models/{name} loads" not in told] == tries == []

    (tmp_path / "models" / "answer_model" / "model.safetensors").write_bytes(b"half a copy")
    assert "MEND  Answer model" in termtide(empty.folder, "doctor").output.decode()
