"""Time and peak memory of importing and exporting a large termbase: python -m benchmarks.termbase_size

Each concept has a subject field, a definition with its source, an English term with a context and its source, an
acronym, and a German term. Every step is a run of the command, in a process of its own.
"""

import argparse
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from wordfreq import top_n_list

EXPORTS = {"tbx": "tbx", "tbx-2008": "tbx", "skos": "ttl", "csv": "csv", "xlsx": "xlsx", "spacy": "jsonl"}
READ_BACK = ("tbx-2008", "csv", "xlsx")
ENTRY = """<conceptEntry id="c{number}">
 <descrip type="subjectField">{subject}</descrip>
 <langSec xml:lang="en">
  <descripGrp><descrip type="definition">{definition}.</descrip><admin type="source">Handbook</admin></descripGrp>
  <termSec><term>{term}</term><termNote type="partOfSpeech">noun</termNote>
   <termNote type="administrativeStatus">preferredTerm-admn-sts</termNote>
   <descripGrp><descrip type="context">The {term} {context}.</descrip><admin type="source">Log</admin></descripGrp>
  </termSec>
  <termSec><term>{acronym}</term><termNote type="termType">acronym</termNote>
   <termNote type="administrativeStatus">{status}Term-admn-sts</termNote></termSec>
 </langSec>
 <langSec xml:lang="de"><termSec><term>{german}</term><termNote type="partOfSpeech">noun</termNote></termSec></langSec>
</conceptEntry>
"""


def made_up(concepts: int) -> Iterator[str]:
    draw = random.Random(0)
    english, german = ([word for word in top_n_list(tag, 30_000) if word.isalpha()] for tag in ("en", "de"))
    yield '<tbx type="TBX-Basic" style="dca" xml:lang="en" xmlns="urn:iso:std:iso:30042:ed-2"><text><body>\n'
    for number in range(concepts):
        words = draw.choices(english, k=3)
        yield ENTRY.format(
            number=number,
            subject=draw.choice(english[:50]),
            definition=" ".join(draw.choices(english, k=14)),
            term=" ".join(words),
            context=" ".join(draw.choices(english, k=10)),
            acronym="".join(word[0] for word in [*words, draw.choice(english)]).upper(),
            status="admitted" if number % 10 else "deprecated",
            german=" ".join(draw.choices(german, k=2)),
        )
    yield "</body></text></tbx>\n"


def run(step: str, workspace: Path, *words: object) -> None:
    command = [sys.executable, "-c", "from api.cli.main import main; main()", "--workspace", workspace, "termbase"]
    began = perf_counter()
    process = subprocess.Popen(list(map(str, [*command, *words])), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    _, status, used = os.wait4(process.pid, 0)
    said = process.communicate()[1].decode().strip()
    if status:
        sys.exit(said)
    megabytes = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    times = f"{used.ru_utime + used.ru_stime:5.1f} s CPU {perf_counter() - began:5.1f} s wall"
    print(f"{step:18} {times} {megabytes:5.0f} MB  {said.splitlines()[0] if words[0] == 'import' else ''}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=100_000)
    parser.add_argument("--formats", nargs="+", choices=EXPORTS, default=list(EXPORTS))
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        with (source := scratch / "large.tbx").open("w", encoding="utf-8") as file:
            file.writelines(made_up(arguments.concepts))
        print(f"{arguments.concepts:,} concepts, {source.stat().st_size / 2**20:.0f} MB of TBX")
        run("import tbx", scratch / "first", "import", source)
        run("import it again", scratch / "first", "import", source)
        for form in arguments.formats:
            exported = scratch / f"export.{EXPORTS[form]}"
            run(f"export {form}", scratch / "first", "export", exported, "--format", form)
            if form in READ_BACK:
                run(f"import {form}", scratch / form, "import", exported)


if __name__ == "__main__":
    main()
