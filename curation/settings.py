"""A workspace's settings: its `termtide.toml`, overridden by `TERMTIDE_*` environment variables."""

from collections.abc import Callable, Iterable
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any

import tomlkit
from pydantic import AfterValidator, AnyHttpUrl, Field, SecretStr, TypeAdapter, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict
from tomlkit.exceptions import TOMLKitError

from curation.errors import InputError
from models.replacing import replacing
from models.vocabulary import SPLIT, Clusterer, DateOrder, TopicInput, WordMethod

FILE_NAME = "termtide.toml"
LONGEST_QUESTION = 200
Address = Annotated[str, AfterValidator(lambda text: str(IPv4Address(text)))]
Url = Annotated[str, AfterValidator(lambda text: str(AnyHttpUrl(text)).rstrip("/"))]


def _language_code(text: str) -> str:
    from langcodes import tag_is_valid

    if len(text) != len("fr") or not tag_is_valid(text):
        raise ValueError("it takes a language's two-letter code, such as fr")
    return text.lower()


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TERMTIDE_", env_ignore_empty=True, frozen=True)

    window: int = Field(
        16, ge=1, lt=2**31, description="k: how many of the last batches with decisions the SVMs train on."
    )
    min_yield: float = Field(0.33, gt=0, lt=1, description="A term is `recommended` if it is at least this likely.")
    target_recall: float | None = Field(
        None, gt=0, lt=1, description="If set, `recommended` aims to cover this share of the good candidates instead."
    )
    spacy_model: str = Field(
        "en_core_web_sm",
        description="The spaCy pipeline: an installed package, a folder, or one on conda-forge. "
        "For several languages, give one for each, between commas.",
    )
    encoder: str = Field(
        "sentence-transformers/all-MiniLM-L6-v2",
        description="The sentence-transformers model: a folder, or a Hugging Face name, which may end in @REVISION.",
    )
    multilingual_encoder: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="What replaces `encoder` once many reports are not in English, unless `encoder` alone is set.",
    )
    second_encoder: str = Field(
        "FacebookAI/roberta-base",
        description="A stronger encoder, which reads part of each batch to rank its English terms.",
    )
    multilingual_second_encoder: str = Field(
        "FacebookAI/xlm-roberta-base",
        description="What replaces `second_encoder`, for every language, where `multilingual_encoder` is in use.",
    )
    second_encoder_words: int = Field(
        10_000, ge=0, description="How many of each batch's words the second encoder reads. 0 for none."
    )
    generation_model: str = Field(
        "google/flan-t5-base",
        description="The model that writes answers and topic names: a T5 or a chat model, by name or folder.",
    )
    summary_model: str = Field(
        "facebook/bart-large-cnn", description="The model that writes summaries: BART, a T5 or a chat model."
    )
    answer_model: str = Field(
        "deepset/roberta-base-squad2", description="The model that finds the words of a report that answer a question."
    )
    entity_model: str = Field("en_core_web_sm", description="The spaCy pipeline that finds named entities.")
    word_method: WordMethod = Field(WordMethod.WORD2VEC, description="What learns related words: word2vec or fasttext.")
    stop_words: str = Field(
        "", description="Words and phrases, between commas, that no term or keyword of a later report may hold."
    )
    public_url: Url | None = Field(None, description="Where browsers reach `serve`, for the links that it gives out.")
    upload_megabytes: int = Field(200, ge=1, description="The largest request that `serve` takes.")
    topic_size: int = Field(
        12, ge=4, description="How many reports a topic candidate has, before near-copies are joined."
    )
    clusterer: Clusterer = Field(
        Clusterer.WARD, description="What groups reports into candidates: ward, spherical-k-means or von-mises-fisher."
    )
    topic_input: TopicInput = Field(
        TopicInput.TEXT,
        description="What topics are looked for in: text, summary, answer, generated-summary or generated-answer.",
    )
    topic_question: str = Field(
        "What is the problem?",
        max_length=LONGEST_QUESTION,
        pattern=r"\w",
        description="The question whose answer stands for a report, when `topic_input` is an answer.",
    )
    label_studio_url: str | None = Field(None, description="Your own Label Studio. Without it, `serve` starts one.")
    label_studio_token: SecretStr | None = Field(None, description="A personal access token or a legacy token for it.")
    label_studio_address: Address = Field(
        "127.0.0.1", description="Where the local Label Studio listens besides loopback. 0.0.0.0 is everywhere."
    )
    label_studio_public_url: Url | None = Field(None, description="Where reviewers' browsers reach Label Studio.")
    label_studio_address_checks: bool = Field(
        True, description="Whether the local Label Studio refuses to call private addresses, as for a webhook."
    )
    webhook_url: Url | None = Field(None, description="Where Label Studio can reach Termtide, to hint at new answers.")
    term_queue: int = Field(200, ge=1, description="How many of the best terms wait in Label Studio.")
    quick_queue: int = Field(3, ge=0, description="How many sheets of 20 terms wait on the quick screen. 0 for none.")
    recheck_share: float = Field(
        0.05, ge=0, le=1, description="The share of a sheet's unchanged suggestions that are asked again in detail."
    )
    topic_queue: int = Field(30, ge=1, description="How many of the best topics wait in Label Studio.")
    filing_queue: int = Field(
        0, ge=0, description="How many of the newest batch's least certain filings wait in Label Studio."
    )
    reviewers_per_task: int = Field(1, ge=1, description="How many reviewers Label Studio shows each candidate to.")
    skip_days: float = Field(
        7, ge=0, description="How long a skipped candidate is kept from the reviewer who skipped it."
    )
    sync_seconds: float = Field(5, gt=0, description="How often Label Studio is polled, at most once a second.")
    retrain_after: int = Field(20, ge=1, description="`serve` retrains after this many new decisions.")
    retrain_seconds: float = Field(120, gt=0, description="`serve` retrains on fewer decisions after this long.")
    hung_after_seconds: float = Field(
        300, ge=1, description="A worker that is silent for so long has hung. After as long again, it is cut off."
    )
    watch_folder: str | None = Field(
        None, description="A folder whose new files `serve` ingests. A relative path starts at the workspace."
    )
    watch_seconds: float = Field(
        60, ge=1, description="How often that folder is looked at, and how long a file must lie unchanged."
    )
    watch_text_column: str = Field("", description="The text column of its tables, if not as remembered or found.")
    watch_language: Annotated[str, AfterValidator(_language_code)] | None = Field(
        None, description="The code of their reports' language, such as fr, if it is not to be found from the text."
    )
    watch_date_order: DateOrder | None = Field(None, description="How to read a date such as 01/02/2024 in them.")
    watch_split: Annotated[str, Field(pattern=SPLIT, coerce_numbers_to_str=True)] | None = Field(
        None, description="Makes a batch of each month, quarter or year in them, or of each so many reports."
    )
    database_url: SecretStr | None = Field(
        None, description="A PostgreSQL database to use in place of SQLite: postgresql://user:password@host/database."
    )

    # Asked each time, since another process may have moved the workspace to the multilingual encoder.
    _find_encoder: Callable[[Settings], str] | None = None

    @property
    def recall_or_default(self) -> float:
        """The target recall for what is never cut off by yield: topics, which are few, and an evaluation's methods."""
        return self.target_recall or 0.75

    @property
    def may_change_encoder(self) -> bool:
        """Whether `multilingual_encoder` may replace `encoder`."""
        return "encoder" not in self.model_fields_set or "multilingual_encoder" in self.model_fields_set

    @property
    def pinned_encoder(self) -> str:
        """The encoder that the workspace uses, at the revision that analysed its reports if the setting names none."""
        return self._find_encoder(self) if self._find_encoder else self.encoder

    @property
    def encoder_in_use(self) -> str:
        """The setting that `pinned_encoder` comes from: `encoder` or `multilingual_encoder`."""
        pinned = self.pinned_encoder
        return pinned if pinned in {self.encoder, self.multilingual_encoder} else pinned.rpartition("@")[0]

    @property
    def is_multilingual(self) -> bool:
        """Whether the workspace uses the multilingual encoders."""
        return self.encoder_in_use == self.multilingual_encoder

    def finding_encoder(self, find: Callable[[Settings], str]) -> Settings:
        """Return a copy whose `pinned_encoder` is what `find` gives."""
        settings = self.model_copy()
        settings._find_encoder = find
        return settings

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """Let the environment override the values passed in, which are the file's."""
        return env_settings, init_settings


def read_settings(folder: Path) -> Settings:
    """Return a workspace's settings, or raise `InputError` naming the first that is unknown or invalid."""
    file = folder / FILE_NAME
    values = _document(file).unwrap()
    _check_names(values, file)
    try:
        return Settings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        raise InputError(f"The setting {name} (in {file} or TERMTIDE_{name.upper()}): {problem['msg']}.") from None


def write_setting(folder: Path, name: str, value: str) -> None:
    """Write one setting to the file, keeping its other lines and comments. An empty value restores the default."""
    file = folder / FILE_NAME
    document = _document(file)
    if value or name not in document:
        _check_names([name], file)
    if value:
        document[name] = _typed(name, value)
    else:
        document.pop(name, None)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(file.resolve(), ".settings-") as unfinished:
            unfinished.touch(mode=0o600)
            unfinished.write_text(tomlkit.dumps(document), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from error


def _document(file: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
    except (TOMLKitError, UnicodeDecodeError, OSError) as error:
        raise InputError(f"{file}: {error}") from error


def _check_names(names: Iterable[str], file: Path) -> None:
    if unknown := sorted(set(names) - Settings.model_fields.keys()):
        raise InputError(f"{file}: no setting is called {unknown[0]!r}. There are: {', '.join(Settings.model_fields)}.")


def _typed(name: str, value: str) -> str | float:
    """Validate one setting, and return it as the file should hold it.

    It is checked by itself, since `Settings` would put the environment's value in its place.
    """
    try:
        checked = TypeAdapter[Any](Settings.model_fields[name].rebuild_annotation()).validate_python(value)
    except ValidationError as error:
        raise InputError(f"The setting {name}: {error.errors()[0]['msg']}.") from None
    return checked if isinstance(checked, int | float) else value
