"""How alike the candidates of reports and of their twins in capitals are: python -m benchmarks.capitals FOLDER

The folder holds reports.jsonl.gz. The figures are shares of candidate keys, over all the reports read.
"""

import argparse
from pathlib import Path

from spacy.language import Language

from benchmarks.corpora import REPORTS, read
from curation.settings import Settings
from curation.terms.candidates import find_candidates
from curation.text.analysis import tag, with_stops
from curation.text.corpus import Corpus
from curation.text.normalising import normalise
from curation.text.pipelines import load_pipeline
from models.tables import Passage


def candidates(pipeline: Language, texts: list[str]) -> set[str]:
    normalised = [normalise(text) for text in texts]
    tagged = zip(normalised, tag(pipeline, [text.text for text in normalised]), strict=True)
    words = [with_stops(text.as_written(found), []).pack() for text, found in tagged]
    passages = [
        Passage(id=number, report_id=number, start=0, end=0, vector=b"", words=packed, word_vectors=b"")
        for number, packed in enumerate(words)
    ]
    return set(find_candidates(Corpus(passages))[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reports", type=int, default=300)
    arguments = parser.parse_args()
    texts = [report["text"] for report in read(arguments.folder / REPORTS, arguments.reports)]
    pipeline = load_pipeline(Settings.model_fields["spacy_model"].default)
    ordinary, capitals = candidates(pipeline, texts), candidates(pipeline, [text.upper() for text in texts])
    both = len(ordinary & capitals)
    print(f"candidates {len(ordinary)}  found in capitals too {both / len(ordinary):.3f}", end="  ")
    print(f"in common, of either's {both / len(ordinary | capitals):.3f}")


if __name__ == "__main__":
    main()
