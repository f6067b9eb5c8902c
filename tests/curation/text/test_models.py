import os
import re
import subprocess
import sys

import numpy as np
import onnx
import pytest
from sentence_transformers import SentenceTransformer
from sklearn.metrics.pairwise import cosine_similarity

from curation import TermtideError, Workspace
from curation.settings import Settings, write_setting
from curation.text.analysis import load_analyser
from curation.text.encoder_choice import load_network
from curation.text.encoder_model import TorchNetwork
from curation.text.encoder_runtime import NETWORK, OnnxNetwork
from curation.text.encoding import Encoder
from tests.encoders import save_encoder


def test_the_end_of_a_long_text_counts():
    defaults = Settings()
    encoder = load_analyser(defaults.spacy_model, defaults.encoder).encoder
    opening, ending = "The pump seal leaked oil. " * 60, "The fire door was blocked open. " * 60
    whole, start, end = encoder.vectors([opening + ending, opening, ending])
    assert whole @ end > start @ end + 0.2


def test_both_ways_of_running_the_encoder_give_the_vectors_of_sentence_transformers():
    defaults = Settings()
    exported, exact = load_analyser(defaults.spacy_model, defaults.encoder).encoder, TorchNetwork(defaults.encoder)
    assert isinstance(exported.network, OnnxNetwork)
    texts = ["The relief valve lifted early.", "Corrosion was found on two of the battery terminals during rounds."]
    stock = exact.model.encode(texts)
    for fast, slow, vector in zip(exported.start(texts), Encoder(exact).start(texts), stock, strict=True):
        assert np.allclose(slow.vector, vector, atol=1e-4)
        assert fast.vector @ vector > 0.98
        assert cosine_similarity(fast.pieces, slow.pieces).diagonal().min() > 0.95


@pytest.mark.parametrize(("options", "inputs"), [({}, 3), ({"is_decoder": True}, 4), ({"kind": "gpt2"}, 4)])
def test_an_export_drops_the_mask_only_if_it_then_runs_and_gives_the_same_vectors(tmp_path, options, inputs):
    encoder = save_encoder(tmp_path / "encoder", 0, **options, initializer_range=0.2)
    # A process, as in the product, since the exporter changes global settings.
    subprocess.run([sys.executable, "-m", "curation.text.encoder_export", encoder, tmp_path], check=True)
    steps = onnx.load(tmp_path / NETWORK).graph.node
    assert [len(step.input) for step in steps if step.op_type == "Attention"] == [inputs] * 2


def test_a_command_neither_reports_to_the_libraries_makers_nor_loads_the_slow_ones_until_they_are_needed(tmp_path):
    script = """
import sys
from api.tuning import tune_for_long_work
tune_for_long_work()
from curation.pipeline.ingest import load_slow_steps
load_slow_steps()
from curation.text import analysis, encoder_runtime
from curation.pretrained.devices import chosen_device
encoder_runtime.onnxruntime.SessionOptions()
chosen_device()
print([name for name in ("torch", "transformers", "umap") if name in sys.modules])
import transformers
print(transformers.is_torch_available())
"""
    # ONNX Runtime's telemetry starts by leaving an identifier there.
    home = {"HOME": str(tmp_path), "PATH": str(tmp_path), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    assert subprocess.check_output([sys.executable, "-c", script], env=home, text=True) == "[]\nTrue\n"
    assert list(tmp_path.rglob("deviceid")) == []


def test_an_encoders_prompts_open_every_window_and_stand_for_no_word():
    network = TorchNetwork("intfloat/e5-small-v2")
    encoder, text = Encoder(network), "The relief valve lifted early."
    query, passage = network.model.encode([f"query: {text}", f"passage: {text}"])
    assert encoder.queries([text])[0] == pytest.approx(query, abs=1e-4)
    assert encoder.vectors([text])[0] == pytest.approx(passage, abs=1e-4)
    (long,) = encoder.start(["valve " * 600])
    assert long.offsets.tolist() == list(range(4, 3600, 6))
    assert encoder.vectors(["valve " * 2 * 252])[0] == pytest.approx(encoder.vectors(["valve " * 252])[0], abs=1e-4)


def test_prompts_that_a_model_declares_reach_its_export(tmp_path):
    model = SentenceTransformer(str(save_encoder(tmp_path / "plain", 0)), prompts={"passage": "report: "})
    model.save(str(tmp_path / "prompted"))
    assert load_network(str(tmp_path / "prompted")).prompts == {"query": "", "document": "report: "}


def test_an_accelerator_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setenv("TERMTIDE_DEVICE", "abacus")
    with pytest.raises(TermtideError, match="TERMTIDE_DEVICE is 'abacus', but PyTorch finds"):
        load_network(Settings().encoder)


def test_other_models_can_be_chosen(tmp_path, sample):
    write_setting(tmp_path, "encoder", "sentence-transformers/all-MiniLM-L12-v2")
    write_setting(tmp_path, "spacy_model", "en_core_web_md")
    workspace = Workspace.open(tmp_path)
    workspace.ingest(sample[:1])
    assert workspace.term("mechanical seal").count > 1
    assert workspace.topics()
    assert re.fullmatch(".*L12-v2@[0-9a-f]{40}", Workspace.open(tmp_path).settings.pinned_encoder)


@pytest.mark.parametrize("setting", ["spacy_model", "encoder"])
def test_a_missing_model_is_named_and_nothing_is_stored(tmp_path, sample, setting):
    write_setting(tmp_path, setting, str(tmp_path / "absent"))
    workspace = Workspace.open(tmp_path)
    with pytest.raises(TermtideError, match=r"absent.* cannot be loaded"):
        workspace.ingest(sample[:1])
    assert workspace.reports() == []
