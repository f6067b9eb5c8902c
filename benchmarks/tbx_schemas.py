"""Checks TBX 2019 exports against the standard's schemas: python -m benchmarks.tbx_schemas FOLDER

The folder has LTAC Global's TBXcoreStructV03.rng and TBX-Basic_DCA.sch, which no package ships. Each .tbx file in it is
imported and exported too. The exit status is 1 if an export breaks a rule.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree, isoschematron

import api
from benchmarks.termbase_size import made_up
from curation import Answer, Kind, Verdict, Workspace
from curation.termbase.requests import Form

AWKWARD_TABLE = (
    "id,term,language,status,type,part of speech,definition,definition source,context,broader,Owner\n"
    "7 a,<pump> & co,en,preferred,full form,noun,Moves \x0bfluid,Manual,It ran.,2,Stores\n"
    "7 a,Pumpe,de-CH,superseded,variant,,Fördert,,,,\n"
    "2,machine,en,deprecated,phrase,verb,,,,,\n"
)
AWKWARD_2008 = """<martif type="TBX"><text><body><termEntry id="1"><descrip type="explanation">One way</descrip>
<xref type="xGraphic" target="valve.png">Picture</xref><ref type="crossReference" target="absent">See</ref>
<transacGrp><transac type="transactionType">approval</transac><date>last May</date></transacGrp>
<langSet xml:lang="en"><ntig><termGrp><term>check <hi>valve</hi></term><termNote type="register">slang</termNote>
<termNote type="grammaticalGender">common</termNote></termGrp></ntig></langSet></termEntry></body></text></martif>"""
_REGEXP = '<ns uri="http://exslt.org/regular-expressions" prefix="re"/>'


def validator(folder: Path) -> Callable[[bytes], list[str]]:
    """Return a function that lists the rules that a document breaks."""
    structure = etree.RelaxNG(file=str(folder / "TBXcoreStructV03.rng"))
    # libxslt has only XPath 1, so the two things that the rules use of XPath 2 are reworded.
    source = (folder / "TBX-Basic_DCA.sch").read_text("utf-8-sig").replace(' queryBinding="xslt2"', "")
    source = source.replace("matches(", "re:test(").replace("<ns ", f"{_REGEXP}<ns ", 1)
    source = source.replace("./local-name()", "local-name()")
    rules = isoschematron.Schematron(etree.fromstring(source.encode()), validate_schema=False)

    def faults(content: bytes) -> list[str]:
        document = etree.fromstring(content)
        return [error.message for one in (structure, rules) if not one.validate(document) for error in one.error_log]

    return faults


def exports(folder: Path, scratch: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the export of each file alone, of an empty termbase, and of all the files with the sample's terms."""
    own = {"awkward.csv": AWKWARD_TABLE, "awkward-2008.tbx": AWKWARD_2008, "made-up.tbx": "".join(made_up(200))}
    for name, text in own.items():
        (scratch / name).write_text(text, "utf-8")
    together = Workspace.open(scratch / "together")
    yield "an empty termbase", together.termbase.exported(Form.TBX)
    together.ingest([Path(api.__file__).with_name("sample") / "batch-1.jsonl"])
    chosen = [(Kind.TERM, term.id) for term in together.terms(limit=50)]
    chosen += [(Kind.TOPIC, topic.id) for topic in together.topics()]
    together.record(Answer(kind=kind, candidate=id_, verdict=Verdict.ACCEPT, reviewer="script") for kind, id_ in chosen)
    together.retrain()
    for number, file in enumerate([*sorted(folder.glob("*.tbx")), *(scratch / name for name in own)]):
        alone = Workspace.open(scratch / str(number))
        for workspace in (alone, together):
            workspace.termbase.by("script").import_file(file)
        yield file.name, alone.termbase.exported(Form.TBX)
    for contexts in (0, 3):
        yield f"all, with {contexts} contexts", together.termbase.exported(Form.TBX, contexts=contexts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    faults, failed = validator(folder := parser.parse_args().folder), False
    with TemporaryDirectory() as scratch:
        for name, content in exports(folder, Path(scratch)):
            found = faults(content)
            print(f"{name}, {content.count(b'<conceptEntry')} concepts: {'; '.join(found[:3]) or 'valid'}")
            failed |= bool(found)
    # Each schema must notice a fault that only it can see.
    for right, wrong in ((b"<langSec", b"<term/><langSec"), (b'"subjectField"', b'"subject"')):
        assert faults(content.replace(right, wrong, 1)), f"The schemas let {wrong!r} pass."
    sys.exit(failed)


if __name__ == "__main__":
    main()
