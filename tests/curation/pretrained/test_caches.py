"""A damaged model is fetched again, from the real hub and conda-forge."""

import asyncio
import shutil

import pytest
from huggingface_hub import constants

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


def test_the_hubs_files_are_fetched_again_after_damage(tmp_path, monkeypatch):
    name = Settings().encoder
    before = TorchNetwork(name)
    repository = Source.of(name).snapshot().parents[1]
    shutil.copytree(repository, tmp_path / repository.name, symlinks=True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    snapshot = Source.of(name).snapshot()
    assert snapshot.is_relative_to(tmp_path)
    files = [snapshot / file for file in ("1_Pooling/config.json", "tokenizer.json", "model.safetensors")]
    contents = [file.read_bytes() for file in files]
    for file, damage in zip(files, DAMAGES.values(), strict=True):
        damage(file.resolve())

    assert TorchNetwork(name).revision == before.revision == Source.of(name).revision
    assert [file.read_bytes() for file in files] == contents


def test_a_commit_that_the_hub_lacks_gives_way_to_its_main_branch_but_a_mistyped_revision_is_refused(caplog):
    name = Settings().encoder
    assert TorchNetwork(f"{name}@{'0' * 40}").revision != "0" * 40
    assert "its main branch serves" in caplog.text
    with pytest.raises(TermtideError, match="@mian' cannot be loaded"):
        TorchNetwork(f"{name}@mian")
