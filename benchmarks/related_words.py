"""How often an abbreviation's long form is among its ten related words, by each method.

python -m benchmarks.related_words DATA/nrc-ler/reports.jsonl.gz
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

from api.tuning import tune_for_long_work
from benchmarks.corpora import add, read
from curation import Workspace
from curation.settings import write_setting
from curation.text.folding import fold
from models.vocabulary import WordMethod


def measure(workspace: Workspace) -> str:
    """Scores the abbreviations that the reports define, where a long form has a vector of its own."""
    workspace.words.train()
    vectors, long_forms = workspace.words.vectors(), defaultdict[str, set[str]](set)
    known = set(map(_key, vectors.texts))
    for one in workspace.abbreviations():
        if {_key(one.short), _key(one.long)} <= known:
            long_forms[one.short].add(_key(one.long))
    found = sum(any(_key(near.word) in long for near in vectors.related(short)) for short, long in long_forms.items())
    return f"{found / len(long_forms):.0%} of {len(long_forms)} abbreviations"


def _key(text: str) -> str:
    return fold(text).lower()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--reports", type=int, default=2512)
    arguments = parser.parse_args()
    tune_for_long_work()
    with tempfile.TemporaryDirectory() as folder:
        add(Workspace.open(folder), read(arguments.corpus, arguments.reports), "all")
        for method in WordMethod:
            write_setting(Path(folder), "word_method", method)
            print(f"{method}: {measure(Workspace.open(folder))}")


if __name__ == "__main__":
    main()
