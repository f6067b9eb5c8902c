"""The watched folder. Its files are read, and never moved or changed."""

from datetime import timedelta
from pathlib import Path

from sqlmodel import col, delete, select

from api.jobs import records
from curation import InputError, TermtideError, Workspace
from curation.reports.reading import SUFFIXES, TEXT_SUFFIXES, Upload, files_in, read_uploads
from models.bulk import chunks
from models.columns import now
from models.jobs import JobKind, JobStatus, WatchedFile

# Neither database holds a value of a gigabyte.
_LARGEST_BYTES = 500_000_000


def look(workspace: Workspace) -> None:
    """Asks for an ingest of what has lain unchanged for long enough. Each version of a file is taken once."""
    folder = workspace.folder / Path(workspace.settings.watch_folder or "").expanduser()
    if not folder.is_dir():
        raise TermtideError(f"The watch_folder {folder} is not a folder.")
    files = {
        records.storable(name.as_posix()): file
        for file, name in files_in(folder)
        # A link would let whoever can write to the folder read any file of the service's.
        if file.suffix.lower() in SUFFIXES and not file.is_symlink()
    }
    texts: list[Upload] = []
    for name, state in _settled(workspace, {name: _state(file) for name, file in files.items()}).items():
        try:
            upload = Upload(name, _content(files[name]))
        except OSError as error:
            _refuse(workspace, name, f"{name}: {error.strerror or error}. It is read again once it changes.")
            continue
        if _state(files[name]) != state:
            continue
        if _is_good_text(upload):
            texts.append(upload)
        else:
            _take(workspace, [upload])
    if texts:
        _take(workspace, texts)


def _settled(workspace: Workspace, states: dict[str, str]) -> dict[str, str]:
    # A little under the period, since one look may start late and the next on time.
    long_ago = now() - timedelta(seconds=0.9 * workspace.settings.watch_seconds)
    with workspace.database.read() as session:
        seen = {file.name: file for file in session.exec(select(WatchedFile))}
    same = {name: seen[name] for name, state in states.items() if name in seen and seen[name].state == state}
    if len(same) < max(len(seen), len(states)):
        with workspace.database.write() as session:
            for names in chunks(seen.keys() - same.keys()):
                session.exec(delete(WatchedFile).where(col(WatchedFile.name).in_(names)))
            session.add_all(WatchedFile(name=name, state=states[name], since=now()) for name in states.keys() - same)
    return {name: file.state for name, file in same.items() if not file.taken and file.since <= long_ago}


def _state(file: Path) -> str:
    try:
        stat = file.stat()
    except OSError as error:
        return str(error.errno)
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _content(file: Path) -> bytes:
    if file.stat().st_size > _LARGEST_BYTES:
        raise OSError(f"it is larger than {_LARGEST_BYTES // 10**6} MB, so split it or use `termtide ingest`")
    return file.read_bytes()


def _is_good_text(upload: Upload) -> bool:
    """Text files make one batch together, and a bad one must not hold back the rest."""
    try:
        return upload.suffix.lower() in TEXT_SUFFIXES and bool(read_uploads([upload], ""))
    except InputError:
        return False


def _take(workspace: Workspace, uploads: list[Upload]) -> None:
    with workspace.database.write() as session:
        records.add_ingest(session, uploads, None, workspace.settings.watch_text_column)
        for upload in uploads:
            session.get_one(WatchedFile, upload.path).taken = True


def _refuse(workspace: Workspace, name: str, cause: str) -> None:
    with workspace.database.write() as session:
        records.add(session, JobKind.INGEST, status=JobStatus.FAILED, error=cause, ended_at=now())
        session.get_one(WatchedFile, name).taken = True
