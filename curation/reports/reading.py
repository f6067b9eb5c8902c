"""Reading reports from files, folders and ZIP files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath

from curation.errors import InputError
from curation.files import archives, documents, limits, tables
from curation.files.sniffing import is_table
from curation.files.sources import File, Upload
from curation.reports.choosing import Memory
from curation.reports.columns import is_usual
from curation.reports.incoming import Incoming, Reading, Remark, summarised
from curation.reports.language import languages_of
from curation.reports.options import AS_FOUND, ReadAs, ReadingOptions
from curation.reports.rows import read_rows, wanted_names
from curation.text.languages import ENGLISH, LANGUAGES, language_name
from models.tables import content_of

__all__ = ["SUFFIXES", "Upload", "files_in", "holds_table", "read_reports", "why_unread"]

SUFFIXES = (*tables.SUFFIXES, *documents.SUFFIXES, ".zip")
_SAVE_AS = {".doc": "DOCX", ".rtf": "DOCX", ".odt": "DOCX", ".msg": "EML", ".numbers": "XLSX"}
_UNDECODED = re.compile(r"[\udc80-\udcff]")
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
_PAGES = (".html", ".htm")


def read_reports(
    sources: Sequence[str | Path | Upload],
    options: ReadingOptions = AS_FOUND,
    memory: Memory | None = None,
    language: str = ENGLISH,
) -> Reading:
    """Read the reports in files, folders, ZIP files and uploads.

    A fault in a table refuses everything. A document that cannot be read is left out, with a remark.
    `language` is that of reports that are all too short to tell.
    """
    if not sources:
        raise InputError("No file was given.")
    # The characters of a single path would each be taken for one, and "/" is a folder.
    sources = [sources] if isinstance(sources, str) else sources
    files = [source if isinstance(source, Upload) else Path(source) for source in sources]
    first = files[0].resolve() if isinstance(files[0], Path) else files[0]
    reading = Reading(first.stem or "reports", options)
    for source in files:
        for file, name in _named_files(reading, source):
            # A ZIP file stands for a folder, and the name of one that is given is no part of an id.
            is_root = file is source and file.suffix.lower() == ".zip"
            _read(reading, file, PurePosixPath() if is_root else name, memory or {})
    _find_languages(reading, language)
    if not reading.reports:
        raise InputError(" ".join(note.removeprefix("Left out ") for note in summarised([], reading.remarks)))
    return reading


def files_in(path: Path) -> Iterator[tuple[Path, Path]]:
    """Yield each file at or under a path, with its relative name, except hidden files and parts of saved web pages."""
    if not path.is_dir():
        yield path, Path(path.name)
    names = _worth_reading(file.relative_to(path) for file in path.rglob("*") if file.is_file())
    yield from ((path / name, name) for name in sorted(names))


def why_unread(suffix: str) -> str:
    """Return the reason to give the user for not reading files with this suffix."""
    if kind := _SAVE_AS.get(suffix.lower()):
        return f"this kind of file is not read. Save it as {kind}."
    return f"reports are read from {', '.join(SUFFIXES)} files. If this is a table, choose --read-as table."


def holds_table(file: File, options: ReadingOptions = AS_FOUND) -> bool | None:
    """Return whether a file is to be read as a table, or None if it is a text that may as well be one report."""
    suffix = file.suffix.lower()
    if suffix not in documents.PLAIN and suffix in (*SUFFIXES, *_SAVE_AS):
        return suffix in tables.SUFFIXES
    if options.read_as:
        return options.read_as is ReadAs.TABLE
    return is_table(file, wanted_names(options), is_usual, options.encoding)


def _named_files(reading: Reading, source: Path | Upload) -> Sequence[tuple[File, PurePath]]:
    if isinstance(source, Upload):
        return [(source, PurePosixPath(source.path))]
    if not source.exists():
        raise InputError(f"{source}: there is no such file or folder.")
    if not (found := list(files_in(source))):
        reading.remarks.append(Remark(str(source), "it holds no reports.", left_out=True))
    for file, _ in found:
        if _UNDECODED.search(f"{file}/{source.resolve().name}"):
            raise InputError(f"{str(file)!a}: its name, or its folder's, is not UTF-8. Rename it.")
    return found


def _worth_reading[Name: PurePath](names: Iterable[Name]) -> set[Name]:
    """Drop the names of hidden and temporary files, and of a saved web page's parts.

    A browser saves a page's frames, scripts and pictures in a folder beside it: a_files for a.html.
    """
    shown = {name for name in names if not _is_hidden(name)}
    parts_of_pages = {name.with_name(f"{name.stem}_files") for name in shown if name.suffix.lower() in _PAGES}
    return {name for name in shown if parts_of_pages.isdisjoint(name.parents)}


def _is_hidden(name: PurePath) -> bool:
    return any((part.startswith((".", "~$")) and part != "..") or part in _CLUTTER for part in name.parts)


def _read(
    reading: Reading,
    file: File,
    name: PurePath,
    memory: Memory,
    depth: int = 0,
    allowance: archives.Allowance | None = None,
) -> None:
    """Add a file's reports to the reading, by its kind. A ZIP file's members are read in turn."""
    suffix = file.suffix.lower()
    if is_a_table := holds_table(file, reading.options):
        read_rows(reading, file, memory)
    elif is_a_table is None and suffix in documents.PLAIN:
        raise InputError(f"{file}: it may be a table or one report. Choose --read-as table or --read-as report.")
    elif suffix in documents.SUFFIXES:
        _read_document(reading, file, name)
    elif suffix != ".zip":
        reading.remarks.append(Remark(str(file), why_unread(suffix), left_out=True))
    elif depth == limits.ARCHIVE_DEPTH:
        raise InputError(f"{file}: ZIP files are nested more than {limits.ARCHIVE_DEPTH} deep, the limit.")
    else:
        allowance = allowance or archives.Allowance(file)
        for member, within in _members(reading, file, allowance):
            folder = name.with_suffix("") if name.name else name
            _read(reading, member, folder / within, memory, depth + 1, allowance)


def _members(reading: Reading, file: File, allowance: archives.Allowance) -> Iterator[tuple[Upload, PurePath]]:
    """Yield a ZIP file's members, unpacked into memory, with their names within the folder that was packed."""
    with archives.opened(file, "a ZIP file", allowance) as archive:
        named = ((PurePosixPath(one.filename.replace("\\", "/").lstrip("/")), one) for one in archive.infolist())
        files = [(name, one) for name, one in named if name.name and not one.is_dir()]
        wanted = _worth_reading(name for name, _ in files)
        members = [(name, one) for name, one in files if name in wanted]
        reading.remarks += [] if members else [Remark(str(file), "it holds no reports.", left_out=True)]
        in_one_folder = len({name.parts[0] for name, _ in members}) == 1 and all(name.parts[1:] for name, _ in members)
        for name, member in sorted(members, key=lambda pair: pair[0]):
            is_read = name.suffix.lower() in SUFFIXES or member.file_size <= limits.FILE_BYTES
            upload = archives.unpacked(file, archive, member) if is_read else Upload(f"{file}/{name}", b"")
            yield upload, PurePosixPath(*(part for part in name.parts[in_one_folder:] if part != ".."))


def _read_document(reading: Reading, file: File, name: PurePath) -> None:
    try:
        text, doubt, title, date = documents.read_document(file, reading.options.encoding)
    except InputError as error:
        cause = str(error).removeprefix(str(file)).lstrip(":, ")
        reading.remarks.append(Remark(str(file), cause, left_out=True))
        return
    # Some e-mails say all in their subject.
    text, title = (text, title) if text else (title or "", None)
    if not text:
        reading.remarks.append(Remark(str(file), "there is no text.", left_out=True))
        return
    reading.remarks += [Remark(str(file), doubt)] * bool(doubt)
    id_ = name.with_suffix("").as_posix()
    fields = {role: value for role, value in {"title": title, "date": date}.items() if value}
    report = Incoming(str(file), id_, False, name.as_posix(), text, dict(fields), file_name=file.name)
    reading.reports.append(replace(report, roles=frozenset(fields), date_order=reading.options.date_order))


def _find_languages(reading: Reading, usual: str) -> None:
    """Give each report its language, and remark on the files that are not all in English."""
    options, reports, by_file = reading.options, reading.reports, defaultdict[str, Counter[str]](Counter)
    texts = [content_of(one.fields.get("title"), one.text) for one in reports]
    given = [one.language or options.language or "" for one in reports]
    found = languages_of([*zip((one.source for one in reports), texts, given, strict=True)], usual)
    reading.reports = []
    for report, language in zip(reports, found, strict=True):
        if options.skip_other_languages and language != ENGLISH:
            cause = f"the language is {language_name(language)}, not English."
            reading.remarks.append(Remark(report.place, cause, left_out=True))
            continue
        reading.reports.append(replace(report, language=language))
        if language in LANGUAGES:
            by_file[report.source][language] += 1
        else:
            cause = f"the language is {language_name(language)}, in which Termtide finds no terms or keywords."
            reading.remarks.append(Remark(report.place, cause))
    for file, counts in by_file.items():
        if len(counts) > 1:
            each = ", ".join(f"{count:,} in {language_name(code)}" for code, count in counts.most_common())
            reading.remarks.append(Remark(file, f"the reports are in several languages: {each}."))
        elif ENGLISH not in counts:
            reading.remarks.append(Remark(file, f"the language is {language_name(*counts)}."))
