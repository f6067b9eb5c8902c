import numpy as np
import pytest

from curation import TermtideError, Workspace
from curation.settings import Settings, write_setting
from curation.text.analysis import load_analyser


def test_the_end_of_a_long_text_counts():
    defaults = Settings()
    encoder = load_analyser(defaults.spacy_model, defaults.encoder).encoder
    opening, ending = "The pump seal leaked oil. " * 60, "The fire door was blocked open. " * 60
    whole, start, end = (encoded.vector for encoded in encoder.encode([opening + ending, opening, ending]))
    assert whole @ end > start @ end + 0.2


def test_a_vector_is_the_one_that_sentence_transformers_gives():
    defaults = Settings()
    encoder = load_analyser(defaults.spacy_model, defaults.encoder).encoder
    texts = ["The relief valve lifted early.", "Corrosion was found on two of the battery terminals during rounds."]
    ours = np.array([encoded.vector for encoded in encoder.encode(texts)])
    assert np.allclose(ours, encoder.model.encode(texts), atol=0.01)


def test_other_models_can_be_chosen(tmp_path, sample):
    write_setting(tmp_path, "encoder", "sentence-transformers/all-MiniLM-L12-v2")
    write_setting(tmp_path, "spacy_model", "en_core_web_md")
    workspace = Workspace.open(tmp_path)
    workspace.ingest(sample[:1])
    assert workspace.term("mechanical seal").count > 1
    assert workspace.topics()


@pytest.mark.parametrize("setting", ["spacy_model", "encoder"])
def test_a_missing_model_is_named_and_nothing_is_stored(tmp_path, sample, setting):
    write_setting(tmp_path, setting, str(tmp_path / "absent"))
    workspace = Workspace.open(tmp_path)
    with pytest.raises(TermtideError, match=r"absent.* cannot be loaded"):
        workspace.ingest(sample[:1])
    assert workspace.reports() == []


def test_vectors_of_two_encoders_are_never_mixed(workspace, sample):
    write_setting(workspace.folder, "encoder", "sentence-transformers/all-MiniLM-L12-v2")
    with pytest.raises(TermtideError, match=r"was analysed with the encoder .*L6"):
        Workspace.open(workspace.folder).ingest(sample[1:2])
