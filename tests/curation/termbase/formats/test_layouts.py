import pytest

from curation import InputError

MEMOQ = """\
Entry_ID;Entry_Subject;Entry_Domain;Entry_Note;French_Def;French;Term_Info;Term_Example;Chinese_PRC_Def;Chinese_PRC;\
Term_Info;Term_Example;Chinese_PRC;Term_Info;Term_Example
4;Piping;Plant;Checked;Arrête le reflux.;clapet;"CasePermissive;Noun";Il fuit.;;\
止回阀;HalfPrefix;;逆止阀;"Exact;NonTerm";
5;;;;;;"Exact;NonTerm";;;阀;HalfPrefix;;;;
"""
PHRASE = """\
CID,concept_definition,en_gb,TID,status,forbidden,preferred,usage,id,TID,status,forbidden,preferred,usage
k,Lifts loads.,hoist,1,Approved,false,true,Check the hoist.,derek,2,New,true,false,
k,,,,,true,,,kerekan,3,Approved,false,false,
"""
IATE = """\
E_ID|E_DOMAINS|L_CODE|T_TERM|T_TYPE|T_RELIABILITY|T_EVALUATION
7|fisheries|en|total allowable catch|Term|Reliable|Preferred
7|fisheries|en|TAC|Abbrev|Reliable|Admitted
7|fisheries|nl|<i>vangstquotum</i>|Term|Minimum reliability|Obsolete
"""
WEBLATE = "location,source,target,id,fuzzy,context,translator_comments,developer_comments\n,gasket,joint,3,False,2,,\n"
PAIR = {"languages": ["en", "French"]}


@pytest.mark.parametrize(
    ("name", "table", "options", "concepts"),
    [
        ("a.csv", MEMOQ, {}, ["fr clapet, zh-CN 止回阀, zh-CN 逆止阀 deprecated", "zh-CN 阀"]),
        ("a.csv", PHRASE, {}, ["en-GB hoist preferred, id derek deprecated, id kerekan"]),
        (
            "a.csv",
            IATE,
            {},
            ["en total allowable catch preferred, en TAC admitted abbreviation, nl vangstquotum superseded"],
        ),
        ("a.csv", "German,Term Info,German,Term Info\nNiet,,Niete,NonTerm\n", {}, ["de Niet, de Niete deprecated"]),
        ("a.csv", "sep=;\nnut;écrou\n", PAIR, ["en nut, fr écrou"]),
        ("a.csv", WEBLATE, PAIR, ["en gasket, fr joint"]),
        (
            "a.txt",
            "# Glossary\nnut\técrou\tof a bolt\n#2 oil\tfioul\n",
            PAIR,
            ["en #2 oil, fr fioul", "en nut, fr écrou"],
        ),
        ("a.csv", "term,durée\nnote,billet\n", PAIR, ["en note, fr billet", "en term, fr durée"]),
        ("a.csv", "nut,Mutter,EN,DE\nvis,screw,FR,EN\n", {}, ["en nut, de Mutter", "en screw, fr vis"]),
        ("a.txt", "IT\nvalve, gate\nstatus\n", {}, ["en IT", "en status", "en valve, gate"]),
        ("a.csv", "nut,écrou\nterm,terme\nen,fr\n", PAIR, ["en en, fr fr", "en nut, fr écrou", "en term, fr terme"]),
        ("a.txt", "Mutter\n", {"languages": "de"}, ["de Mutter"]),
        ("a.csv", "Term,HR,IT,Acronym\nleave,x,,FALSE\nlogin,,yes,TRUE\n", {}, ["en leave", "en login"]),
        ("a.csv", "No,en,it\n1,nut,dado\n", {}, ["en nut, it dado"]),
        ("a.csv", "no,en\nmutter,nut\n", {}, ["en nut, no mutter"]),
        ("a.csv", "eng,ger\nnut,Mutter\n", {}, ["en nut, de Mutter"]),
        ("a.csv", "Deutsch,English (UK),Status\nMutter,nut,Active\n", {}, ["en-GB nut, de Mutter"]),
        (
            "a.csv",
            "en,Status,de\nnut,obsolete,Mutter\n,obsolete,Niet\n",
            {},
            ["de Niet", "en nut superseded, de Mutter"],
        ),
        ("a.csv", "en,forbidden,de,forbidden\nnut,no,Nuss,yes\n", {}, ["en nut, de Nuss deprecated"]),
        ("a.csv", "Usage,en,Usage,de\n,nut,avoid,Nuss\n", {}, ["en nut, de Nuss deprecated"]),
        ("a.csv", "Usage,en,de\ndo not use,nut,Nuss\n", {}, ["en nut deprecated, de Nuss deprecated"]),
        (
            "a.csv",
            "en,de,status (de)\nnut,Nuss,verboten\nbolt,,verboten\n",
            {},
            ["en bolt", "en nut, de Nuss deprecated"],
        ),
        ("a.csv", "en,synonyms,de,synonyms\ntap,,Hahn,Ventil\n", {}, ["en tap, de Hahn, de Ventil admitted"]),
        ("a.csv", "Source,Target,Target status\nnut,noix,avoid\n", PAIR, ["en nut, fr noix deprecated"]),
        ("a.csv", "Term,Source,Obsolete\nnut,Manual,yes\n", {}, ["en nut superseded"]),
        ("a.csv", "en,forbidden,es,forbidden\nnut,FALSO,nuez,VERDADERO\n", {}, ["en nut, es nuez deprecated"]),
        ("a.csv", "CID,TID,en,forbidden,TID,de,forbidden\n1,1,nut,0,2,Nuss,1\n", {}, ["en nut, de Nuss deprecated"]),
        ("a.csv", "Term,CS,FI,IT\nleave,Y,●,✔\nlogin,N,,\n", {}, ["en leave", "en login"]),
        ("a.csv", "Term,Category\nplug,Blocked\ntap,Forbidden\n", {}, ["en plug", "en tap deprecated"]),
        ("a.csv", "Term,Abbreviation\nper cent,%\n", {}, ["en per cent, en % abbreviation"]),
        ("a.csv", "Term,Type\ntap,Deprecated term\n", {}, ["en tap deprecated"]),
        ("a.csv", "Term,Use\ncock,Avoid - say tap\ntap,Avoid in titles\n", {}, ["en cock deprecated", "en tap"]),
        ("a.csv", "Term,Allowed\ncock,no\ntap,yes\n", {}, ["en cock deprecated", "en tap"]),
        ("a.csv", "Term,Is forbidden\ncock,TRUE\ntap,N/A\n", {}, ["en cock deprecated", "en tap"]),
        ("a.csv", "Term,Use instead\ncock,tap\n", {}, ["en cock superseded"]),
        ("a.csv", "Term,Terms to avoid\ntap,cock\n", {}, ["en tap, en cock deprecated"]),
        (
            "a.csv",
            "English,Status,English,Status\ntap,preferred,cock,forbidden\n",
            {},
            ["en tap preferred, en cock deprecated"],
        ),
    ],
)
def test_each_term_has_its_own_language_and_status(read, name, table, options, concepts):
    assert read(name, table, **options) == concepts


def test_a_tool_s_other_fields_go_where_they_belong(read, termbase):
    read("memoq.csv", MEMOQ)
    entry = termbase.concept("clapet").entry
    assert (entry.id, entry.subject_field, entry.notes) == ("4", "Plant", ["Checked"])
    assert [(one.text, one.language) for one in entry.definitions] == [("Arrête le reflux.", "fr")]
    assert (entry.terms[0].part_of_speech, entry.terms[0].contexts[0].text) == ("noun", "Il fuit.")
    read("omegat.txt", "nut\técrou\tof a bolt\n", **PAIR)
    assert termbase.concept("nut").entry.notes == ["of a bolt"]


@pytest.mark.parametrize(
    ("table", "question", "answer", "concept"),
    [
        (WEBLATE, "does not name its languages", PAIR, "en gasket, fr joint"),
        ("Wort,Mot\nNuss,noix\n", "--header-row 1", {"columns": {"Wort": "de", "mot": "fr"}}, "de Nuss, fr noix"),
        ("term,HR\nleave,Ann\n", "whether 'hr' holds terms", {"columns": {"hr": "other"}}, "en leave"),
        ("English,German,HR\nleave,Urlaub,Ann\n", "'hr' holds", {"columns": {"hr": "other"}}, "en leave, de Urlaub"),
        ("id,term,FI\n1,tax,Ann\n1,duty,Ann\n", "'fi' holds", {"columns": {"fi": "other"}}, "en tax, en duty"),
        ("en,Dutch (old)\nnut,moer\n", "holds terms", {"columns": {"2": "nl"}}, "en nut, nl moer"),
        ("term,IT\nnut,dado\n", "whether 'it' holds terms", {"columns": {"2": "Italian"}}, "en nut, it dado"),
        ("Elvish,Term_Info\ngon,NonTerm\n", "'elvish' holds", {"columns": {"1": "term (sjn)"}}, "sjn gon deprecated"),
        (
            "en,de,Usage\nnut,Nuss,avoid\n",
            "'usage' gives a status.* See row 2",
            {"columns": {"usage": "other (de)"}},
            "en nut, de Nuss deprecated",
        ),
        (
            "en,de,forbidden\nnut,Nuss,TRUE\n",
            "'forbidden' gives a status",
            {"columns": {"forbidden": "deprecated flag (all)"}},
            "en nut deprecated, de Nuss deprecated",
        ),
        (
            "en,Status,Elvish,Status\nstone,,gon,avoid\n",
            "'status 2' gives a status",
            {"columns": {"elvish": "term (sjn)"}},
            "en stone, sjn gon deprecated",
        ),
    ],
)
def test_what_is_unclear_is_asked(read, table, question, answer, concept):
    with pytest.raises(InputError, match=question):
        read("a.csv", table)
    assert read("a.csv", table, **answer) == [concept]


def test_a_comment_that_forbids_is_asked_about(read):
    with pytest.raises(InputError, match="'column 3' gives a status"):
        read("a.txt", table := "nut\tnoix\tdo not use\n", **PAIR)
    assert read("a.txt", table, columns={"3": "flags (fr)"}, **PAIR) == ["en nut, fr noix deprecated"]


def test_a_title_above_a_table_with_no_header_is_no_term_unless_the_user_says_so(editor, read, write):
    with pytest.raises(InputError, match="row 1: It has one cell, and may be a title"):
        read("a.csv", table := "Plant glossary\n\nnut,écrou\nbolt\n", **PAIR)
    assert editor.import_file(write("a.csv", table), header_row=0, preview=True, **PAIR).added == 3
    assert read("a.csv", table, skip_faulty=True, **PAIR) == ["en bolt", "en nut, fr écrou"]


def test_a_choice_of_columns_is_shown_and_remembered_once_it_is_imported(editor, write):
    file, columns = write("a.csv", "Wort,Sinn,Intern\nNuss,Frucht,x\n"), {"Wort": "de", "Sinn": "definition"}
    preview = editor.import_file(file, columns=columns, preview=True)
    assert [one.meaning for one in preview.columns] == ["term (de)", "definition (de)", "other"]
    with pytest.raises(InputError, match="does not name its languages"):
        editor.import_file(file)
    editor.import_file(file, columns=columns)
    again = editor.import_file(write("b.csv", "Wort,Sinn,Intern\nNiet,Stift,\n"))
    assert (again.added, "it reads 'wort' as de" in again.summary) == (1, True)
    for wrong, message in (({"Wert": "term"}, "no column 'Wert'"), ({"Wort": "noun"}, "cannot hold 'noun'")):
        with pytest.raises(InputError, match=message):
            editor.import_file(file, columns=wrong)


def test_the_languages_of_one_bilingual_glossary_are_not_taken_for_the_next(read):
    columns = {"source": "en", "target": "de", "status": "status (de)"}
    read("a.csv", "source,target,status\nnut,Nuss,avoid\n", columns=columns)
    for options, question in (({}, "does not name its languages"), (PAIR, "No column has terms in de")):
        with pytest.raises(InputError, match=question):
            read("b.csv", "source,target,status\nnut,noix,avoid\n", **options)


def test_a_row_with_too_many_cells_is_a_fault_of_its_own_concept(read):
    table = IATE + "8|x|en|either|or|Term|Reliable|Deprecated\n8|x|nl|of|Term|Reliable|\n"
    with pytest.raises(InputError, match=r"row 5: it has 8 cells.* The entry is '8'\. To import the rest, 1 concept"):
        read("a.csv", table)
    assert len(read("a.csv", table, skip_faulty=True)) == 1


def test_a_faulty_row_is_named_and_takes_only_its_own_concept_with_it(editor, termbase, write):
    file = write("a.csv", "id,term,status\n1,pump,\n2,valve,\n1,pumper,dubious\n1,pumping unit,\n")
    with pytest.raises(InputError, match=r"row 4: .* The entry is '1'\. To import the rest, 1 concept, choose --skip"):
        editor.import_file(file)
    assert ["row 4" in fault for fault in editor.import_file(file, skip_faulty=True).skipped] == [True]
    assert [one.term for one in termbase.concepts().items] == ["valve"]
