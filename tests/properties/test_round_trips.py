from pprint import pformat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation import Workspace
from curation.termbase.entries import PartOfSpeech, TermType
from curation.termbase.requests import Edit, TermEdit
from models.vocabulary import TermStatus

# What XML, CSV and spreadsheets each give a meaning of their own.
TROUBLE = [
    *"<>&\"',;|=+-@\\%#",
    "&amp;",
    "]]>",
    "<b>",
    "</b>",
    "_x0041_",
    "007",
    "1e5",
    "TRUE",
    "NA",
    "3/4",
    "é",
    "ß",
    "泵",
    "🔥",
    " ",
]
PIECES = (
    st.sampled_from(TROUBLE)
    | st.sampled_from(["pump", "Seal", "EDG"])
    | st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=3)
)
LINES = st.lists(PIECES, min_size=1, max_size=5).map(lambda pieces: " ".join("".join(pieces).split())).filter(bool)
PROSE = st.lists(LINES, min_size=1, max_size=2).map("\n".join)
TERMS = st.builds(
    TermEdit,
    LINES.filter(lambda text: any(map(str.isalnum, text))),
    st.sampled_from(["en", "en", "de", "pt-BR"]),
    status=st.none() | st.sampled_from(TermStatus),
    type=st.none() | st.sampled_from(TermType),
    part_of_speech=st.none() | st.sampled_from(PartOfSpeech),
    notes=st.lists(LINES, max_size=1),
    context=st.none() | LINES,
)
CONCEPTS = st.builds(
    Edit,
    st.lists(TERMS, min_size=1, max_size=3, unique_by=lambda term: term.text.casefold()),
    definition=st.none() | PROSE,
    subject_field=st.none() | LINES,
    notes=st.lists(LINES, max_size=2, unique=True),
)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    opened = [Workspace.open(tmp_path_factory.mktemp("round-trip")) for _ in range(2)]
    yield opened
    for workspace in opened:
        workspace.close()


def entries(termbase):
    found = [termbase.concept(one.id).entry for one in termbase.concepts().items]
    for entry in found:
        entry.terms.sort(key=lambda term: (term.language, term.text))
    return pformat({entry.id: entry for entry in found}).splitlines()


@pytest.mark.parametrize("ending", ["tbx", "csv", "xlsx"])
@settings(max_examples=12)
@given(st.lists(CONCEPTS, min_size=1, max_size=3))
def test_an_exported_termbase_comes_back_the_same(pair, ending, concepts):
    source, target = (workspace.termbase for workspace in pair)
    for termbase in (source, target):
        for left in termbase.concepts().items:
            termbase.by("editor").remove(left.id)
    for concept in concepts:
        source.by("editor").add(concept)
    source.export(file := pair[0].folder / f"terms.{ending}")

    target.by("editor").import_file(file)
    assert entries(target) == entries(source)
    assert source.by("editor").import_file(file).change is None
