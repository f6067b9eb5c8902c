"""Finding a spaCy pipeline, and fetching it on first use."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from curation.errors import TermtideError
from curation.pretrained.cache import cached
from curation.text.library import Language, spacy, use_ops

# Tags are all that we read, and these cost two thirds of the time.
_UNUSED = ["parser", "senter", "ner", "attribute_ruler", "lemmatizer"]


def open_pipeline(name: str, unused: list[str]) -> Language:
    """Load an installed package, a folder, or else conda-forge's pipeline of that name, less the `unused` parts."""
    load = partial(spacy.load, exclude=unused)
    try:
        # NumPy's BLAS knows more processors than the copy of BLIS that spaCy brings.
        with use_ops("numpy", use_blis=False):
            if spacy.util.is_package(name) or Path(name).is_dir():
                return load(name)
            if not re.fullmatch(r"\w+", name):
                raise OSError("there is no such folder.")
            version = spacy.util.get_minor_version(spacy.about.__version__)
            return cached(f"{name}-{version}", partial(_fetch, f"spacy-model-{name} {version}.*"), load)
    except Exception as error:  # spaCy raises many kinds for a damaged file.
        raise TermtideError(f"The spaCy model {name!r} cannot be loaded: {error}") from error


def load_pipeline(name: str) -> Language:
    """Load a spaCy pipeline for tagging alone, and raise if it has no English tagger."""
    pipeline = open_pipeline(name, _UNUSED)
    if pipeline.lang != "en" or "tagger" not in pipeline.pipe_names:
        raise TermtideError(f"The spaCy model {name!r} has no English tagger. Choose one such as en_core_web_sm.")
    return pipeline


def _fetch(package: str, folder: Path) -> None:
    unpacked = folder.with_name("package")
    # The caller's thread may be running an event loop already, as a notebook's is.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, _download(package, unpacked)).result()
    for part in [*next(unpacked.rglob("config.cfg")).parent.iterdir()]:
        part.move_into(folder)


async def _download(package: str, folder: Path) -> None:
    """Download and unpack a package from conda-forge, which has spaCy's own builds, with checksums. PyPI has none."""
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    try:
        (records,) = await Gateway().query(["conda-forge"], ["noarch"], [package], recursive=False)
        if not records:
            raise LookupError(f"it has no {package}")
        newest = max(records, key=lambda record: (record.version, record.build_number))
        await download_and_extract(Client(), newest.url, folder, newest.sha256)
    except Exception as error:  # rattler's errors share no narrower class.
        raise OSError(f"there is no complete local copy, and fetching it from conda-forge failed: {error}") from error
