"""How often the first suggested equivalent is right: python -m benchmarks.equivalents LABELS FOLDER... --workspace DIR

Each folder holds reports.jsonl.gz and gold-terms.txt in one language. They are ingested into the workspace, unless it
has them. LABELS is a CSV table with a column for each language's code. The first has a concept's term, and the others
its right equivalents, with | between them. A concept counts for a language if the reports use one of those.

In a copy of the workspace, the gold terms of the first language are accepted, and then those of all.
"""

import argparse
import csv
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlmodel import Session, select

from benchmarks.corpora import REPORTS, add, read
from curation import Answer, Kind, Verdict, Workspace
from curation.reports.language import detect
from curation.termbase import store
from curation.termbase.concordance import Folded, occurrences
from curation.termbase.enrichment import WORTH_ASKING, scored
from curation.termbase.equivalents import equivalents
from curation.termbase.vocabulary import Vocabularies
from curation.terms.lookup import spelled
from curation.text.folding import fold
from models.tables import Report, Term

type Labels = list[dict[str, str]]


def candidate(session: Session, text: str, language: str) -> Term | None:
    """Return the candidate that a gold term spells. The gold lists have acronyms in lower case."""
    return spelled(session, text, [language]) or spelled(session, text.upper(), [language])


def accept_gold(workspace: Workspace, folder: Path) -> None:
    """Accept the gold terms that are candidates."""
    language = detect(read(folder / REPORTS, 1)[0]["text"]) or ""
    with workspace.database.read() as session:
        gold = (folder / "gold-terms.txt").read_text("utf-8").splitlines()
        terms = [term for text in gold if (term := candidate(session, text, language))]
        texts = dict.fromkeys(term.text for term in terms)
    said = {"kind": Kind.TERM, "verdict": Verdict.ACCEPT, "reviewer": "gold", "language": language}
    workspace.record(Answer(**said, term=text) for text in texts)  # type: ignore[arg-type]


def first_suggestions(workspace: Workspace, labels: Labels, language: str) -> Iterator[tuple[str, str, float, bool]]:
    """Yield each concept's term, its first suggestion in the language, that one's score, and whether it is right."""
    source = next(iter(labels[0]))
    keys = [{Folded(fold(text, language), language) for text in row[language].split("|")} for row in labels]
    with workspace.database.read() as session:
        reports = session.exec(select(Report.id).where(Report.language == language)).all()
        used = {one.key for one in occurrences(session, reports, set[Folded]().union(*keys))}
        vocabularies = Vocabularies(session, workspace.settings.pinned_encoder)
        vocabularies.languages = [language]
        for row, right in zip(labels, keys, strict=True):
            term = candidate(session, row[source], source)
            if term and right & used and (homes := store.having(session, [term.id])):
                found = scored(session, equivalents(session, vocabularies, store.get(session, homes[term.id][0])))
                text, score = (found[0].suggestion.text, found[0].suggestion.score) if found else ("", 0)
                yield term.text, text, score, fold(text, language).lower() in {key.lower() for key, _ in right}


def report(workspace: Workspace, labels: Labels, stage: str, show_misses: bool) -> None:
    for language in list(labels[0])[1:]:
        found = list(first_suggestions(workspace, labels, language))
        asked = [is_right for _, _, score, is_right in found if score >= WORTH_ASKING]
        print(
            f"{stage}, {language}: right for {sum(one[-1] for one in found)} of {len(found)}; "
            f"of the {len(asked)} that the queue asks about, {sum(asked)}"
        )
        for term, text, score, is_right in found:
            if show_misses and not is_right:
                print(f"  {term} -> {text} ({score})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--misses", action="store_true", help="Also list the wrong suggestions.")
    arguments = parser.parse_args()
    labels = list(csv.DictReader(arguments.labels.read_text("utf-8").splitlines()))
    workspace = Workspace.open(arguments.workspace)
    if not workspace.browse.batch_names():
        add(workspace, [one for folder in arguments.folders for one in read(folder / REPORTS)], "all")
    workspace.close()
    with TemporaryDirectory() as scratch:
        workspace = Workspace.open(shutil.copytree(arguments.workspace, Path(scratch) / "workspace"))
        accept_gold(workspace, arguments.folders[0])
        report(workspace, labels, "One language reviewed", arguments.misses)
        for folder in arguments.folders[1:]:
            accept_gold(workspace, folder)
        report(workspace, labels, "All reviewed", arguments.misses)
        workspace.close()


if __name__ == "__main__":
    main()
