"""Models on the Hugging Face hub: which revision a name means, and the state of its files in the hub's cache."""

import re
from contextlib import suppress
from hashlib import file_digest, sha1, sha256
from pathlib import Path
from typing import NamedTuple, Self

from curation.errors import TermtideError

_SHA1, _SHA256 = "[0-9a-f]{40}", "[0-9a-f]{64}"
# The default models, as they were when the figures were measured.
_PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "facebook/bart-large-cnn": "37f520fa929c961707657b28798b30c003dd100b",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


class Source(NamedTuple):
    """A model's folder or its name on the hub, and there its revision, if that is known."""

    path: str
    revision: str | None = None

    @classmethod
    def of(cls, name: str) -> Self:
        """Parse a setting: a folder, `NAME` or `NAME@REVISION`. A default model gets its pinned revision."""
        if Path(name).exists():
            return cls(name)
        path, _, revision = name.partition("@")
        return cls(path, revision or _PINNED.get(path))

    @property
    def is_commit(self) -> bool:
        return bool(re.fullmatch(_SHA1, self.revision or ""))

    def snapshot(self) -> Path | None:
        """Return the model's folder in the hub's cache, which is named after the commit, or None if it has none."""
        from huggingface_hub import try_to_load_from_cache

        # It refuses what cannot be a name on the hub.
        with suppress(ValueError):
            if isinstance(config := try_to_load_from_cache(self.path, "config.json", revision=self.revision), str):
                return Path(config).parent
        return None

    def mend(self) -> None:
        """Fetch again each cached file that does not have its checksum. Raise if that fails."""
        from huggingface_hub import hf_hub_download

        if snapshot := self.snapshot():
            # None is deleted first, since the libraries would take a missing file for an optional one.
            for link in [file for file in snapshot.rglob("*") if file.is_symlink() and not _is_intact(file)]:
                name = link.relative_to(snapshot).as_posix()
                try:
                    hf_hub_download(self.path, name, revision=snapshot.name, force_download=True)
                except (OSError, ValueError) as error:
                    remedy = "Run this again with a network."
                    raise TermtideError(f"{link} is damaged, and fetching it again failed. {remedy}") from error


def _is_intact(link: Path) -> bool:
    """Tell whether a file matches the hash that its link names: SHA-256 if it is large, and otherwise git's hash."""
    name = link.readlink().name
    try:
        with link.open("rb") as file:
            if re.fullmatch(_SHA256, name):
                return file_digest(file, sha256).hexdigest() == name
            header = b"blob %d\0" % link.stat().st_size
            return not re.fullmatch(_SHA1, name) or file_digest(file, lambda: sha1(header)).hexdigest() == name
    except FileNotFoundError:
        return False
