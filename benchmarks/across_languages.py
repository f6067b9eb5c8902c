"""Whether topics cross languages, with words borrowed from the nearest reports in the others, and without.

python -m benchmarks.across_languages DATA/acter-corp DATA/acter-corp-fr DATA/acter-corp-nl

The folders hold translations of the same documents, cut into parts with ids such as corp_fr_06-3. The first folder's
parts of each long document are a topic's examples, and the other folders' parts of it should be filed there.
"""

import argparse
import tempfile
from collections import defaultdict
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from unittest.mock import patch

from benchmarks.corpora import REPORTS, add, read
from curation import Workspace

_WORDS, _FEWEST_PARTS = 100, 7


def measure(workspace: Workspace, examples: dict[str, list[str]], others: dict[str, str]) -> str:
    """Return the figures in words. `others` has the document of each part outside the examples' language."""
    candidates = [{id_.split("_")[1] for id_ in topic.report_ids} for topic in workspace.topics()]
    for document, ids in examples.items():
        workspace.steering.create(f"Document {document}", examples=ids)
    workspace.steering.refile()
    filed = [(id_, one) for one in examples for id_ in workspace.topic(f"Document {one}").report_ids if id_ in others]
    right, wanted = sum(others[id_] == one for id_, one in filed), sum(one in examples for one in others.values())
    mixed = sum(len(languages) > 1 for languages in candidates)
    return f"{mixed} of {len(candidates)} candidates mix languages; {right} of {wanted} filed, of {len(filed)} filings"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    first, *rest = (read(folder / REPORTS) for folder in parser.parse_args().folders)
    parts = [{"id": one["id"], "text": " ".join(one["text"].split()[:_WORDS])} for one in sum(rest, first)]
    document = {one["id"]: one["id"].split("_")[2].partition("-")[0] for one in parts}
    examples = defaultdict(list)
    for one in first:
        examples[document.pop(one["id"])].append(one["id"])
    long = {name: ids for name, ids in examples.items() if len(ids) >= _FEWEST_PARTS}
    without = patch("curation.topics.documents.with_borrowed_words", lambda documents, *_: documents)
    ways: dict[str, AbstractContextManager[object]] = {"With": nullcontext(), "Without": without}
    for name, way in ways.items():
        with way, tempfile.TemporaryDirectory() as folder, closing(Workspace.open(Path(folder))) as workspace:
            add(workspace, parts, "parts")
            print(f"{name}: {measure(workspace, long, document)}", flush=True)


if __name__ == "__main__":
    main()
