"""Backing up, restoring, removing reports, erasing wording and rebuilding."""

import getpass
from collections.abc import Callable, Sequence
from pathlib import Path

from curation.errors import InputError
from curation.host import reproducible
from curation.maintenance.confirmation import Selection, selection
from curation.messages import Progress, silently
from curation.pipeline import erase as erasure
from curation.pipeline import ingest, remove
from curation.pipeline.clearing import clear_up, removal_locks
from curation.pipeline.erase import Erased, Mentions, PastErasure
from curation.pipeline.remove import Removed
from curation.pipeline.restore import back_up, restore
from curation.reports.batches import batch_id
from curation.reports.language import checked_language
from curation.review.recording import follow_aliases
from curation.settings import Settings, read_settings
from curation.text.analysers import pinned
from curation.text.masking import digests_of
from models.backups import dated_file
from models.database import Database


@reproducible
class Maintenance:
    """The upkeep of a workspace, as `Workspace.keeping` gives it. Each method is safe while the service runs."""

    def __init__(self, folder: Path, database: Database, settings: Settings, adopt: Callable[[Settings], None]) -> None:
        """Keep `adopt`, to be called with the new settings after a restore, since a backup may bring some."""
        self._folder, self._database, self._settings, self._adopt = folder, database, settings, adopt

    def back_up(self, file: str | Path | None = None) -> Path:
        """Write a backup to a new file, by default a dated one in the `backups` folder, and return its path."""
        target = Path(file).expanduser() if file else dated_file(self._folder, "termtide")
        return back_up(self._database, self._settings, target)

    def restore(self, file: str | Path, *, replace: bool = False) -> Path | None:
        """Restore a backup into this workspace, which must be empty unless `replace` is given.

        Returns the path of a backup of whatever was replaced, or None.
        """
        source = Path(file).expanduser()
        before = restore(self._database, self._settings, self._folder, source, replace, follow_aliases)
        self._settings = pinned(self._database, read_settings(self._folder))
        self._adopt(self._settings)
        return before

    def remove_reports(
        self, ids: Sequence[str], progress: Progress = silently, *, confirmed: str | None = None
    ) -> Removed:
        """Remove all these reports, or none if one is unknown. Label Studio follows at the next sync."""
        return remove.remove(self._database, self._settings, None, ids, progress, confirmed)

    def remove_batch(self, name: str, progress: Progress = silently, *, confirmed: str | None = None) -> Removed:
        """Remove a batch and its reports. It needs no model, so it works on a batch that cannot be analysed."""
        return remove.remove(self._database, self._settings, name, [], progress, confirmed)

    def select(self, batch: str | None, ids: Sequence[str], confirmed: str | None = None) -> Selection:
        """Return what a removal of the batch, or else of those reports, would take now.

        Given the result's digest as `confirmed`, this and the removals refuse any other reports under those names.
        """
        with self._database.read() as session:
            return selection(session, remove.chosen(session, batch, ids), batch_id(session, batch), confirmed)

    def erase(self, wordings: Sequence[str], by: str | None = None, progress: Progress = silently) -> Erased:
        """Black the wordings out for good, in reports, decisions, topics and the termbase, and record who did so.

        That is the user who is logged in, unless `by` is given. Label Studio follows at the next sync.
        """
        author = getpass.getuser() if by is None else by
        return erasure.erase(self._database, self._settings, digests_of(wordings), author, progress)

    def count_mentions(self, wordings: Sequence[str]) -> Mentions:
        """Return how many reports and decisions erasing the wordings would change."""
        with self._database.read() as session:
            return erasure.count_mentions(session, digests_of(wordings))

    def erasures(self) -> list[PastErasure]:
        """Return who erased something and when, newest first."""
        with self._database.read() as session:
            return erasure.past_erasures(session)

    def rebuild(self, progress: Progress = silently) -> list[str]:
        """Analyse all reports again with the configured models, or resume doing so, and return notes for the user."""
        from curation.pipeline.rebuild import follow_models

        with self._database.changing_reports():
            progress(ingest.LOADING, 0, 0)
            notes = follow_models(self._database, self._settings, anyway=True)
            return notes + ingest.finish(self._database, self._settings, [], progress)

    def set_language(
        self, language: str, reports: Sequence[str] = (), batch: str | None = None, progress: Progress = silently
    ) -> list[str]:
        """Correct the language of some reports or of a batch, analyse them again, and return notes for the user.

        The terms that only they have take their decisions and concepts into that language.
        """
        from curation.pipeline.reanalysing import set_language

        names = [reports] if isinstance(reports, str) else reports
        if (batch is None) == (not names):
            raise InputError("Name either a batch or some reports.")
        return set_language(self._database, self._settings, checked_language(language), batch, names, progress)

    def compact(self) -> None:
        """Rewrite the database without its free space, and finish a removal or an erasure that was cut short."""
        with removal_locks(self._database):
            clear_up(self._database, self._settings, silently)

    def save_models(self, folder: str | Path, progress: Progress = silently, *, large: bool = True) -> dict[str, Path]:
        """Copy the models to a folder for use offline, and return the settings that point to the copies.

        `large` includes those that write summaries, answers and names, and the multilingual encoder if it is unused.
        """
        from curation.maintenance.offline import save_models

        return save_models(self._settings, Path(folder).expanduser(), large, progress)
