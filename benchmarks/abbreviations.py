"""How well defined abbreviations are found: python -m benchmarks.abbreviations GOLD_FILE [--errors]

The file is in the format of Ab3P's gold standard, gzipped or not: records between blank lines, each with an id, lines
of text, and indented `short|long` pairs. A pair is right when both forms match, letter case and spaces aside.
"""

import argparse
import gzip
import re
from collections.abc import Iterator
from pathlib import Path

from curation.text.abbreviations import find_definitions
from curation.text.folding import WORD
from curation.text.normalising import normalise

type Pair = tuple[str, ...]


def records(file: Path) -> Iterator[tuple[str, set[Pair]]]:
    content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    for record in re.split(r"\n\s*\n", content.decode(errors="replace").replace("\r", "").strip()):
        lines = [line for line in record.splitlines()[1:] if not line.lstrip().startswith("//")]
        pairs = {comparable(*line.split("|")[:2]) for line in lines if line.startswith(" ") and "|" in line}
        yield "\n\n".join(line for line in lines if not line.startswith(" ")), pairs


def comparable(*forms: str) -> Pair:
    return tuple(" ".join(form.lower().split()) for form in forms)


def found_in(text: str) -> set[Pair]:
    normalised = normalise(text)
    words = list(WORD.finditer(normalised.text))

    def written(start: int, end: int) -> str:
        return text[normalised.starts[words[start].start()] : normalised.ends[words[end - 1].end() - 1]]

    return {comparable(written(*at[:2]), written(*at[2:])) for at in find_definitions([word[0] for word in words])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--errors", action="store_true", help="List the wrong and the missed pairs.")
    arguments = parser.parse_args()
    right = proposed = wanted = 0
    for text, gold in records(arguments.gold):
        found = found_in(text)
        right, proposed, wanted = right + len(found & gold), proposed + len(found), wanted + len(gold)
        for pair in sorted(found ^ gold) if arguments.errors else []:
            print("missed" if pair in gold else "wrong ", "|".join(pair))
    print(f"pairs {wanted}  precision {right / max(proposed, 1):.3f}  recall {right / wanted:.3f}", end="  ")
    print(f"f1 {2 * right / (proposed + wanted):.3f}")


if __name__ == "__main__":
    main()
