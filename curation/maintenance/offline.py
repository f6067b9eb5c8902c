"""Loading each model that the settings name, and copying it for a machine with no network."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from safetensors import SafetensorError

from curation.entities.finding import load_recogniser
from curation.errors import InputError
from curation.messages import Progress
from curation.pretrained.answering import Reader
from curation.pretrained.generating import Generator
from curation.pretrained.hub import Source
from curation.pretrained.loading import quietly
from curation.settings import Settings
from curation.terms.second_encoder import load_second_encoder
from curation.text.encoder_choice import load_network
from curation.text.pipelines import load_pipelines, save_pipelines


class ModelUse(NamedTuple):
    """How to load and save one of the configured models.

    A `large` model takes hundreds of megabytes, and only summaries, answers, generated names or other languages
    need it.
    """

    subject: str
    load: Callable[[str], Any]
    save: Callable[[str, Path], None]
    large: bool = False


def _save_encoder(name: str, folder: Path) -> None:
    from curation.text.encoder_model import TorchNetwork

    with quietly:
        TorchNetwork(name).model.save(str(folder), create_model_card=False)


MODELS = {
    "spacy_model": ModelUse("spaCy model", load_pipelines, save_pipelines),
    "encoder": ModelUse("Encoder", load_network, _save_encoder),
    "multilingual_encoder": ModelUse("Multilingual encoder", load_network, _save_encoder),
    "second_encoder": ModelUse("Second encoder", load_second_encoder, _save_encoder),
    "multilingual_second_encoder": ModelUse("Multilingual second encoder", load_second_encoder, _save_encoder),
    "entity_model": ModelUse("Entity model", load_recogniser, lambda name, to: load_recogniser(name).to_disk(to)),
    "answer_model": ModelUse("Answer model", Reader, lambda name, to: Reader(name).save(to), large=True),
    "summary_model": ModelUse("Summary model", Generator, lambda name, to: Generator(name).save(to), large=True),
    "generation_model": ModelUse("Generation model", Generator, lambda name, to: Generator(name).save(to), large=True),
}


def models_in_use(settings: Settings) -> dict[str, ModelUse]:
    """Return `MODELS`, less the second encoders if they read nothing. An encoder that is not in use is `large`."""
    unused = {"second_encoder"} if settings.is_multilingual else {"multilingual_encoder", "multilingual_second_encoder"}
    return {
        name: use._replace(large=use.large or name in unused)
        for name, use in MODELS.items()
        if settings.second_encoder_words or not name.endswith("second_encoder")
    }


def model_name(settings: Settings, setting: str) -> str:
    """Return the name of the model that a setting holds, with the pinned revision if it is the encoder in use."""
    name = str(getattr(settings, setting))
    return settings.pinned_encoder if name == settings.encoder_in_use else name


def awaits_fetching(name: str) -> bool:
    """Return whether a model is neither a local folder nor in the hub's cache."""
    return not Path(name).exists() and not Source.of(name).snapshot()


def save_models(settings: Settings, folder: Path, large: bool, progress: Progress) -> dict[str, Path]:
    """Save all the models under a folder, or none, and return each one's folder by the name of its setting."""
    used = models_in_use(settings)
    places = {setting: folder.absolute() / setting for setting, use in used.items() if large or not use.large}
    if taken := [place for place in places.values() if place.exists()]:
        raise InputError(f"{taken[0]} exists already. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".saving-") as scratch:
            for setting in places:
                progress(f"Saving {getattr(settings, setting)} as {setting}", 0, 0)
                MODELS[setting].save(model_name(settings, setting), Path(scratch, setting))
            for setting, place in places.items():
                Path(scratch, setting).rename(place)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{folder} cannot be written: {getattr(error, 'strerror', None) or error}.") from error
    return places
