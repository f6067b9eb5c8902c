"""CPU time and peak memory of `termtide ingest` as one input grows, and of its refusals under a memory cap.

python -m benchmarks.sizes CORPUS report|table|refusals [SIZE...]
"""

import csv
import os
import re
import resource
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import psutil

from benchmarks.corpora import REPORTS, read
from curation.files import limits

_CAP = 1024 * limits.MEGABYTE
_WORDS_IN_A_ROW = 8


def words_in(corpus: Path) -> Iterator[str]:
    return (word for report in read(corpus / REPORTS) for word in report["text"].split())


def one_line(folder: Path, corpus: Path, characters: int) -> Path:
    (file := folder / "report.txt").write_text(" ".join(islice(words_in(corpus), characters // 4))[:characters])
    return file


def table(folder: Path, corpus: Path, rows: int) -> Path:
    words = cycle(words_in(corpus))
    with (file := folder / "table.csv").open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "date", "text"])
        writer.writerows([n, f"2024-{n % 12 + 1:02}", " ".join(islice(words, _WORDS_IN_A_ROW))] for n in range(rows))
    return file


def too_much(folder: Path) -> Iterator[Path]:
    (file := folder / "large.csv").touch()
    os.truncate(file, 10 * _CAP)
    yield file
    for name, member, megabytes in [("bomb.zip", "a.txt", 1100), ("bomb.docx", "word/document.xml", 900)]:
        with ZipFile(folder / name, "w", ZIP_DEFLATED, compresslevel=1) as archive, archive.open(member, "w") as stream:
            for _ in range(megabytes):
                stream.write(b" " * limits.MEGABYTE)
        yield folder / name
    yield (folder / "bomb.zip").rename(folder / "bomb.xlsx")
    texts = {"long.txt": "leak " * 4_000_000, "deep.json": "[" * 10**6, "wide.csv": "text" + ",a" * 10**6 + "\nx"}
    for name, text in texts.items():
        (folder / name).write_text(text)
        yield folder / name


def measure(folder: Path, file: Path, *options: str, cap: int = resource.RLIM_INFINITY) -> str:
    """With the CPU time that had been spent when each step began."""
    program, steps, line = Path(sys.executable).with_name("termtide"), dict[str, float](), ""
    command = list(map(str, [program, "ingest", file, *options, "--workspace", folder / "workspace"]))
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    resource.prlimit(process.pid, resource.RLIMIT_AS, (cap, cap))
    for line in process.stderr or ():
        if step := re.fullmatch(r"([\w ,]+)(?:\.\.\.|: [\d,]+ of [\d,]+)\n", line):
            steps.setdefault(step[1], round(sum(psutil.Process(process.pid).cpu_times()[:2])))
    _, status, used = os.wait4(process.pid, 0)
    said = line.strip().replace(f"{folder}/", "") if status else steps or ""
    return f"{used.ru_utime + used.ru_stime:.1f} s, {used.ru_maxrss // 1024:,} MB. {said}"


def main(corpus: str, kind: str, *sizes: str) -> None:
    for size in sizes or [""]:
        with TemporaryDirectory() as name:
            folder = Path(name)
            if kind == "refusals":
                for file in too_much(folder):
                    print(measure(folder, file, cap=_CAP), flush=True)
                continue
            file = (one_line if kind == "report" else table)(folder, Path(corpus), int(size))
            print(f"{int(size):,}, dry run: {measure(folder, file, '--dry-run', '--limit', '1')}", flush=True)
            print(f"{int(size):,}, ingest: {measure(folder, file)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
