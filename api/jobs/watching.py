"""The watched folder. Its files are read, and never moved or changed."""

from datetime import timedelta
from hashlib import sha256
from itertools import batched
from pathlib import Path

from sqlmodel import col, delete, select

from api.jobs import records
from curation import InputError, ReadingOptions, TermtideError, Workspace
from curation.files import documents, limits
from curation.files.sources import Upload, bytes_of
from curation.reports.incoming import Remark, summarised
from curation.reports.reading import SUFFIXES, files_in, holds_table, why_unread
from models.bulk import ROWS_AT_ONCE
from models.columns import now
from models.jobs import JobKind, JobStatus, WatchedFile

_UNFINISHED = (".part", ".partial", ".crdownload", ".tmp")


def look(workspace: Workspace) -> None:
    """Submit an ingest of the files that have been unchanged for long enough. Each version of a file is taken once."""
    folder = workspace.folder / Path(workspace.settings.watch_folder or "").expanduser()
    if not folder.is_dir():
        raise TermtideError(f"The watch_folder {folder} is not a folder.")
    files = {
        records.storable(name.as_posix()): file
        for file, name in files_in(folder)
        # A link would let whoever can write to the folder read any file of the service's.
        if file.suffix.lower() not in _UNFINISHED and not file.is_symlink()
    }
    texts: list[Upload] = []
    refused, size = [], 0
    for name, state in _stable_files(workspace, {name: _state(file) for name, file in files.items()}).items():
        if (file := files[name]).suffix.lower() not in SUFFIXES and not holds_table(file):
            refused.append(Remark(name, why_unread(file.suffix)))
            continue
        try:
            upload = Upload(name, bytes_of(file))
        except InputError as error:
            refused.append(Remark(name, f"{str(error).removeprefix(f'{file}: ')} It is read again once it changes."))
            continue
        if _state(file) != state:
            continue
        # A doubtful file goes alone too, so that the question about it holds up no other.
        if upload.suffix.lower() not in documents.SUFFIXES or holds_table(upload) is not False:
            _submit(workspace, [upload])
        elif (size := size + len(upload.content)) <= limits.FILE_BYTES:
            texts.append(upload)
        else:
            # The rest waits for the next look.
            break
    if texts:
        _submit(workspace, texts)
    if refused:
        _refuse(workspace, refused)


def _stable_files(workspace: Workspace, states: dict[str, str]) -> dict[str, str]:
    """Store the files' states, and return those that have stopped changing and are not yet ingested."""
    # A little under the period, since one look may start late and the next on time.
    long_ago = now() - timedelta(seconds=0.9 * workspace.settings.watch_seconds)
    with workspace.database.read() as session:
        seen = {file.name: file for file in session.exec(select(WatchedFile))}
    keys = {name: _key(name) for name in states}
    same = {name: seen[key] for name, key in keys.items() if key in seen and seen[key].state == states[name]}
    if len(same) < max(len(seen), len(states)):
        with workspace.database.write() as session:
            for some in batched(seen.keys() - {file.name for file in same.values()}, ROWS_AT_ONCE):
                session.exec(delete(WatchedFile).where(col(WatchedFile.name).in_(some)))
            changed = states.keys() - same
            session.add_all(WatchedFile(name=keys[name], state=states[name], since=now()) for name in changed)
    return {name: file.state for name, file in same.items() if not file.taken and file.since <= long_ago}


def _key(name: str) -> str:
    return sha256(name.encode()).hexdigest()


def _state(file: Path) -> str:
    """Return a value that changes when the file does: its size and times, or the error in reading them."""
    try:
        stat = file.stat()
    except OSError as error:
        return str(error.errno)
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _submit(workspace: Workspace, uploads: list[Upload]) -> None:
    settings = workspace.settings
    options = ReadingOptions(
        text_column=settings.watch_text_column,
        date_order=settings.watch_date_order,
        split=settings.watch_split,
        language=settings.watch_language,
    )
    with workspace.database.write() as session:
        records.add_ingest(session, uploads, None, options, is_watched=True)
        for upload in uploads:
            session.get_one(WatchedFile, _key(upload.path)).taken = True


def _refuse(workspace: Workspace, remarks: list[Remark]) -> None:
    """Add a failed job that says why these files cannot be read."""
    with workspace.database.write() as session:
        cause = " ".join(summarised([], remarks))
        records.add(session, JobKind.INGEST, status=JobStatus.FAILED, error=cause, ended_at=now())
        for remark in remarks:
            session.get_one(WatchedFile, _key(remark.place)).taken = True
