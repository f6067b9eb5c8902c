import pytest

from curation import Workspace
from curation.ids import public_id, term_id
from curation.terms.patterns import REJECTIONS_TO_CLOSE, learn_patterns
from curation.text.folding import fold
from models.vocabulary import Kind

REPORTS = [
    "The motor-operated valve stuck. Two Motor-Operated Valves were overhauled, and the motor operated valve ran.",
    "The reactor core isolation cooling steam supply line drain was out of service. See https://example.org/a-b.",
    "THE FUEL PUMP SEIZED\nThe fuel\npump was rebuilt. An LED led the operator to the loss of coolant.",
    "The relief valve (RV) setpoint drifted.",
    "An AC/DC converter, a Na+ channel and/or iron(III) oxide filter(s) failed.",
    *(
        f"Event Description: At 0{n}15 [CDT] a snubber leaked at {n}0 psig, as 10 CFR 50.7{n} describes. "
        "NRR was told.\nReported by: Ada Okonkwo"
        for n in range(1, 7)
    ),
]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("candidates")
    for number, text in enumerate(REPORTS):
        (folder / f"{number}.txt").write_text(text)
    workspace = Workspace.open(folder / ".workspace")
    workspace.ingest([folder])
    return workspace


@pytest.mark.parametrize(
    "term",
    [
        "drain",
        "reactor core isolation cooling steam supply line",
        "out of service",
        "loss of coolant",
        "LED",
        "relief valve setpoint",
        "AC/DC converter",
        "Na+ channel",
        "iron(III) oxide",
    ],
)
def test_is_a_candidate_though_it_occurs_once(found, term):
    assert (found.term(term).term, found.term(term).count) == (term, 1)


@pytest.mark.parametrize(
    "text",
    [
        "reactor core isolation cooling steam supply line drain",
        "the fuel pump",
        "stuck two",
        "seized the fuel",
        "org",
        "relief valve (RV) setpoint",
        "channel and/or iron",
        "iron(III",
        "filter(s)",
        "AC/",
    ],
)
def test_is_no_candidate(found, text):
    assert found.term(text) is None


def test_a_context_keeps_the_abbreviation_that_the_term_leaves_out(found):
    assert [context.term for context in found.term("relief valve setpoint").contexts] == ["relief valve (RV) setpoint"]


@pytest.mark.parametrize("other", ["CDT", "psig", "CFR", "Event Description", "Reported", "Okonkwo", "NRR"])
def test_what_is_no_term_by_its_use_ranks_under_a_term_that_is_as_frequent(found, other):
    assert found.term(other).score < 0.6 < found.term("snubber").score


def test_a_hyphenated_word_is_whole(found):
    assert found.term("motor").count == 1


def test_spellings_are_one_candidate(found):
    valve, pump = found.term("motor-operated valves"), found.term("fuel pump")
    assert set(valve.variants) == {"motor-operated valve", "Motor-Operated Valves", "motor operated valve"}
    assert (valve.count, valve.reports) == (3, 1)
    assert (pump.term, pump.variants) == ("fuel pump", ["FUEL PUMP", "fuel pump"])
    assert [(context.before[-4:], context.term) for context in pump.contexts] == [
        ("THE ", "FUEL PUMP"),
        ("The ", "fuel pump"),
    ]


def test_every_candidate_is_found_by_its_own_text(workspace, found):
    strays = [
        term.term
        for term in workspace.terms() + found.terms()
        if public_id(Kind.TERM, term_id(fold(term.term))) != term.id
    ]
    assert strays == []


def test_counts_add_up_over_batches(workspace, sample):
    first = workspace.term("mechanical seal")
    workspace.ingest(sample[1:2])
    both = workspace.term("mechanical seal")
    text = " ".join(file.read_text().lower() for file in sample[:2])
    assert first.count < both.count == text.count("mechanical seal")
    in_first, in_second = ({term.id for term in workspace.terms(batch=f"batch-{n}")} for n in (1, 2))
    assert both.id in in_first & in_second
    assert in_first - in_second


def test_only_many_rejections_and_no_acceptance_close_a_pattern():
    many = REJECTIONS_TO_CLOSE
    decided = [("VB NN", False)] * many + [("NN NN", False)] * many + [("NN NN", True)] + [("RB", False)] * (many - 1)
    assert learn_patterns(decided) == {"VB NN": False, "NN NN": True}
