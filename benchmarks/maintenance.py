"""What a backup, a restore and removals cost, on a copy of a workspace. The workspace itself is not changed."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from curation import Workspace
from curation.messages import Progress


def timed(name: str, work: Callable[[Progress], object]) -> None:
    """Prints processor seconds, in all and for each step that the work names."""
    marks = [("", time.process_time())]
    work(lambda step, *_: marks.append((step, time.process_time())))
    ends = [*(moment for _, moment in marks[1:]), time.process_time()]
    steps = [f"{step} {end - start:.1f}" for (step, start), end in zip(marks, ends, strict=True) if step]
    print(f"{name}: {ends[-1] - marks[0][1]:.1f} s", *steps, sep="; ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    original = Workspace.open(parser.parse_args().workspace)
    with TemporaryDirectory() as scratch:
        file, copy = Path(scratch, "backup.sqlite"), Workspace.open(Path(scratch, "copy"))
        timed("Backup", lambda _: original.keeping.back_up(file))
        timed(f"Restore of {file.stat().st_size / 1e6:.0f} MB", lambda _: copy.keeping.restore(file))
        [report], [batch] = copy.reports(limit=1), copy.browse.batches(limit=1).items
        timed("Removing a report", lambda progress: copy.keeping.remove_reports([report.id], progress))
        timed(f"Removing a batch of {batch.reports}", lambda progress: copy.keeping.remove_batch(batch.name, progress))


if __name__ == "__main__":
    main()
