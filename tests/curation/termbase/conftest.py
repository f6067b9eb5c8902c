import pytest

from curation import Workspace
from curation.termbase.requests import Edit, TermEdit

PLANT = """<?xml version="1.0" encoding="UTF-8"?>
<tbx type="TBX-Basic" style="dca" xml:lang="de" xmlns="urn:iso:std:iso:30042:ed-2"><text><body>
<conceptEntry id="edg">
  <descrip type="subjectField">Power</descrip>
  <descrip type="explanation">Tested monthly</descrip>
  <transacGrp><transac type="transactionType">origination</transac><date>2020-02-03</date>
    <transacNote type="responsibility" target="desk">Standards desk</transacNote></transacGrp>
  <ref type="crossReference" target="gen">Broader concept: generator</ref>
  <note>Two &amp; a spare</note>
  <langSec xml:lang="DE">
    <termSec><term>Notstromdiesel</term><termNote type="grammaticalGender">masculine</termNote></termSec>
  </langSec>
  <langSec xml:lang="en">
    <descripGrp><descrip type="definition">An engine that gives power
      when the grid fails.</descrip><admin type="source">Manual</admin></descripGrp>
    <termSec><term>standby diesel</term>
      <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termSec>
    <termSec id="t1"><term>emergency <hi>diesel</hi> generator</term>
      <termNote type="administrativeStatus">preferredTerm-admn-sts</termNote>
      <termNote type="partOfSpeech">noun</termNote>
      <descripGrp><descrip type="context">It started.</descrip><admin type="source">Log</admin>
        <note>Shortened</note></descripGrp></termSec>
    <termSec><term>EDG</term><termNote type="termType">acronym</termNote>
      <termNote type="usageStatus">admitted</termNote><ref type="crossReference" target="t1">See</ref></termSec>
  </langSec>
</conceptEntry>
<conceptEntry id="gen"><descrip type="definition">A machine that makes current.</descrip>
  <langSec xml:lang="en"><termSec><term>generator</term></termSec></langSec></conceptEntry>
</body><back><refObjectSec type="respPerson"><refObject id="desk"><item type="fn">Standards desk</item></refObject>
</refObjectSec></back></text></tbx>
"""


@pytest.fixture
def plant(write):
    return write("plant.tbx", PLANT)


@pytest.fixture
def termbase(empty):
    return empty.termbase


@pytest.fixture
def editor(termbase):
    return termbase.by("editor")


@pytest.fixture
def add(editor):
    def add_(*terms, **fields):
        return editor.add(Edit([TermEdit(term) if isinstance(term, str) else term for term in terms], **fields)).concept

    return add_


@pytest.fixture
def entries():
    """All of a termbase's, by id, with their terms in one order."""

    def entries_(termbase):
        found = [termbase.concept(one.id).entry for one in termbase.concepts().items]
        for entry in found:
            entry.terms.sort(key=lambda term: term.text)
        return {entry.id: entry for entry in found}

    return entries_


@pytest.fixture
def elsewhere(tmp_path):
    workspace = Workspace.open(tmp_path / "elsewhere")
    yield workspace.termbase
    workspace.close()


@pytest.fixture
def read(editor, termbase, write):
    """Import a file, and give each concept's terms as one line, such as `en pump preferred, de Pumpe`."""

    def read_(name, content, **options):
        change = editor.import_file(write(name, content), **options).change
        found = [termbase.concept(one.id).entry for one in termbase.concepts(change=change).items]
        said = ([(term.language, term.text, term.status, term.type) for term in entry.terms] for entry in found)
        return sorted(", ".join(" ".join(filter(None, term)) for term in terms) for terms in said)

    return read_
