"""Finding a spaCy pipeline, and fetching it on first use."""

import asyncio
import re
import tempfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from curation.errors import TermtideError
from curation.text.library import Language, spacy, use_ops

# Tags are all that we read, and these cost two thirds of the time.
_UNUSED = ["parser", "senter", "ner", "attribute_ruler", "lemmatizer"]


def open_pipeline(name: str, unused: list[str]) -> Language:
    try:
        at_hand = spacy.util.is_package(name) or Path(name).is_dir()
        # NumPy's BLAS knows more processors than the copy of BLIS that spaCy brings.
        with use_ops("numpy", use_blis=False):
            return spacy.load(name if at_hand else _fetched(name), exclude=unused)
    except (OSError, ValueError) as error:
        raise TermtideError(f"The spaCy model {name!r} cannot be loaded: {error}") from error


def load_pipeline(name: str) -> Language:
    pipeline = open_pipeline(name, _UNUSED)
    if pipeline.lang != "en" or "tagger" not in pipeline.pipe_names:
        raise TermtideError(f"The spaCy model {name!r} has no English tagger. Choose one such as en_core_web_sm.")
    return pipeline


def _fetched(name: str) -> Path:
    if not re.fullmatch(r"\w+", name):
        raise OSError("there is no such folder.")
    version = spacy.util.get_minor_version(spacy.about.__version__)
    folder = user_cache_path("termtide", ensure_exists=True) / f"{name}-{version}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as unpacked:
                asyncio.run(_download(f"spacy-model-{name} {version}.*", unpacked))
                next(Path(unpacked).rglob("config.cfg")).parent.rename(folder)
    return folder


async def _download(package: str, folder: str) -> None:
    """spaCy's models are not on PyPI. conda-forge has its makers' builds, with checksums."""
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    try:
        (records,) = await Gateway().query(["conda-forge"], ["noarch"], [package], recursive=False)
        if not records:
            raise LookupError(f"it has no {package}")
        newest = max(records, key=lambda record: (record.version, record.build_number))
        await download_and_extract(Client(), newest.url, Path(folder), newest.sha256)
    except Exception as error:  # rattler's errors share no narrower class.
        raise OSError(f"it is not installed, and fetching it from conda-forge failed: {error}") from error
