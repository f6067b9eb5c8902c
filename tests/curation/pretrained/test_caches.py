"""A damaged model is fetched again, from the real hub and conda-forge."""

import asyncio
import shutil

import pytest
from huggingface_hub import close_session, constants

from curation import TermtideError
from curation.pretrained.cache import cached
from curation.pretrained.hub import Source
from curation.settings import Settings
from curation.text.encoder_model import TorchNetwork
from curation.text.pipelines import load_pipeline

DAMAGES = {
    "deleted": lambda file: file.unlink(),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:-3]),
    "overwritten": lambda file: file.write_bytes(file.read_bytes()[:-3] + b"\x7f\x7f\x7f"),
}


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "termtide"


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_folder_is_made_once_and_again_after_damage(own_cache, damage):
    made = []

    def weights():
        def make(folder):
            made.append((folder / "weights").write_text("0123456789"))

        return cached("model", make, lambda folder: (folder / "weights").read_text())

    assert (weights(), weights(), len(made)) == ("0123456789", "0123456789", 1)
    DAMAGES[damage](own_cache / "model/weights")
    assert (weights(), len(made)) == ("0123456789", 2)


def test_a_spacy_model_is_fetched_inside_an_event_loop_and_again_after_damage(own_cache):
    async def tags():
        return [word.tag_ for word in load_pipeline("en_core_web_sm")("The pump leaked")]

    assert asyncio.run(tags()) == ["DT", "NN", "VBD"]
    DAMAGES["cut short"](next(own_cache.glob("*/tagger/model")))
    assert asyncio.run(tags()) == ["DT", "NN", "VBD"]


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """The default encoder's folder, in a copy of the hub's cache."""
    source = Source.of(Settings().encoder)
    TorchNetwork(source.path)
    repository = source.snapshot().parents[1]
    shutil.copytree(repository, tmp_path / repository.name, symlinks=True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    assert (source.snapshot() / "model.safetensors").resolve().is_relative_to(tmp_path)
    return source.snapshot()


@pytest.mark.parametrize(
    ("name", "damage"),
    [("1_Pooling/config.json", "deleted"), ("tokenizer.json", "cut short"), ("model.safetensors", "overwritten")],
)
def test_the_hubs_files_are_fetched_again_after_damage(snapshot, name, damage, caplog):
    content = (file := snapshot / name).read_bytes()
    DAMAGES[damage](file.resolve())
    assert TorchNetwork(Settings().encoder).revision == snapshot.name
    assert file.read_bytes() == content
    assert "main branch" not in caplog.text


def test_a_new_connection_is_made_however_long_the_hub_may_take(snapshot, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    close_session()
    DAMAGES["cut short"](snapshot / "config.json")
    assert TorchNetwork(Settings().encoder).revision == snapshot.name


def test_a_tokeniser_that_was_never_fetched_is_not_made_up(snapshot):
    for name in ("tokenizer.json", "vocab.txt"):
        (snapshot / name).unlink(missing_ok=True)
    assert TorchNetwork(Settings().encoder).tokenizer.encode("pump").tokens == ["[CLS]", "pump", "[SEP]"]


def test_without_a_network_damage_is_named_with_its_remedy(snapshot, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    DAMAGES["cut short"](snapshot / "tokenizer.json")
    with pytest.raises(TermtideError, match=r"tokenizer\.json is damaged.* with a network"):
        TorchNetwork(Settings().encoder)


def test_a_commit_that_the_hub_lacks_gives_way_to_its_main_branch_but_a_mistyped_revision_is_refused(caplog):
    name = Settings().encoder
    assert TorchNetwork(f"{name}@{'0' * 40}").revision != "0" * 40
    assert "its main branch is used" in caplog.text
    with pytest.raises(TermtideError, match="@mian' cannot be loaded"):
        TorchNetwork(f"{name}@mian")
