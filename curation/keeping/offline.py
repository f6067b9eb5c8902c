"""Copies of the models, for a machine that has no network."""

from pathlib import Path

from curation.errors import InputError
from curation.settings import Settings
from curation.text.encoder_model import TorchNetwork
from curation.text.pipelines import load_pipeline


def save_models(settings: Settings, folder: Path) -> dict[str, Path]:
    """Gives each one's folder, by the name of its setting."""
    places = {setting: folder.absolute() / setting for setting in ("spacy_model", "encoder")}
    if taken := [place for place in places.values() if place.exists()]:
        raise InputError(f"{taken[0]} exists already. Choose another folder.")
    pipeline, network = load_pipeline(settings.spacy_model), TorchNetwork(settings.encoder, "cpu")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        pipeline.to_disk(places["spacy_model"])
        network.model.save(str(places["encoder"]), create_model_card=False)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
    return places
