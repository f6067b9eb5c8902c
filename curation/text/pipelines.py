"""Finding a spaCy pipeline, and fetching it on first use."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

from curation.errors import TermtideError
from curation.pretrained.cache import cached
from curation.text.languages import ENGLISH, LANGUAGES, language_name
from curation.text.library import Language, spacy, use_ops

_FOR_ENGLISH = "en_core_web_sm"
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


def load_pipelines(names: str) -> dict[str, Language]:
    """Load the pipelines of the `spacy_model` setting for tagging alone, and return them by language.

    It has names between commas, or a folder, which may hold a pipeline for each language. English always has one.
    """
    if Path(names).is_dir():
        listed = [str(file.parent) for file in sorted(Path(names).glob("*/config.cfg"))] or [names]
    else:
        listed = [name.strip() for name in names.split(",") if name.strip()]
    pipelines = {str(pipeline.lang): pipeline for pipeline in map(load_pipeline, listed)}
    return pipelines if ENGLISH in pipelines else {ENGLISH: load_pipeline(_FOR_ENGLISH)} | pipelines


def save_pipelines(names: str, folder: Path) -> None:
    """Copy the pipelines of the `spacy_model` setting into a folder that the setting can name."""
    folder.mkdir()
    for language, pipeline in load_pipelines(names).items():
        pipeline.to_disk(folder / language)


def load_pipeline(name: str) -> Language:
    """Load a spaCy pipeline for tagging alone, and raise if it has no tagger for a language that is analysed."""
    pipeline = open_pipeline(name, _UNUSED)
    if pipeline.lang not in LANGUAGES:
        language = language_name(str(pipeline.lang))
        raise TermtideError(f"The spaCy model {name!r} is for {language}, which Termtide does not analyse.")
    if not _can_tag(pipeline):
        language = language_name(pipeline.lang)
        raise TermtideError(f"The spaCy model {name!r} has no {language} tagger. Choose one such as {_FOR_ENGLISH}.")
    return pipeline


@cache
def installed_pipeline(language: str) -> Language | None:
    """Return a pipeline that is installed as a package and tags this language, or None."""
    names = sorted(name for name in spacy.util.get_installed_models() if name.startswith(f"{language}_"))
    return next(filter(_can_tag, (open_pipeline(name, _UNUSED) for name in names if language in LANGUAGES)), None)


def _can_tag(pipeline: Language) -> bool:
    """Tell whether it gives the Penn Treebank's tags, for English, or else the universal ones."""
    return ("tagger" if pipeline.lang == ENGLISH else "morphologizer") in pipeline.pipe_names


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
