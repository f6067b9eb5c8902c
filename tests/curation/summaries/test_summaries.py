import pytest
from sqlmodel import select

from curation import InputError, TermtideError
from curation.maintenance.forgetting import forget_reports
from curation.settings import Settings
from curation.summaries.extracting import Sentences, summary_of
from curation.summaries.making import make_summary
from curation.summaries.requests import Request
from curation.text.ignoring import Ignored
from curation.text.sentences import sentences
from models.summaries import ReportSummary
from models.tables import Report

HELD = "What held the door open?"


def test_a_summary_is_the_reports_own_sentences_in_their_order(small):
    [summary] = small.gists.make(reports=["MR-002"])
    own = sentences(small.browse.report("MR-002").content)
    chosen = [own.index(sentence) for sentence in sentences(summary.text)]
    assert (len(chosen), chosen) == (2, sorted(chosen))
    assert "fire door" in summary.text
    assert (summary.generated, summary.question) == (False, None)


def test_a_summary_has_the_event_and_no_line_of_a_form_or_small_print():
    event = "A forklift struck a rack in the warehouse, and two pallets fell."
    lines = [
        *(f"{field} Of The Site Report: Not Stated On This Form" for field in ("Number", "Type", "Class", "Owner")),
        "The author of this site report gives the following account:",
        event,
        "This report is the property of the company, and may not be copied without the company's consent.",
        "The company accepts no liability for any use that is made of this report.",
    ]
    assert summary_of(Sentences.of("\n\n".join(lines), Settings().pinned_encoder)) == event


def test_an_answer_is_quoted_with_its_sentence(small):
    [summary] = small.gists.make(HELD, reports=["MR-002"])
    assert "wooden wedge" in summary.text
    assert summary.evidence == sentences(small.browse.report("MR-002").content)[1]
    assert (summary.generated, summary.confidence > 0.2) == (False, True)


def test_a_guess_is_not_given_as_an_answer(small):
    with small.database.write() as session:
        [id_] = session.exec(select(Report.id).where(Report.name == "MR-002"))
        for question, confidence in {"Who?": 0.02, "What?": 0.4}.items():
            found = {"text": "wedge", "evidence": "A wedge held it.", "confidence": confidence}
            session.add(ReportSummary(report_id=id_, question=question, generated=False, model="any", **found))
    sure, unsure = small.gists.stored().items
    assert [(summary.text, summary.guess) for summary in (sure, unsure)] == [("wedge", None), (None, "wedge")]


def test_generated_text_is_marked_with_its_model(small):
    [answer], [summary] = (small.gists.make(asked, reports=["MR-002"], generated=True) for asked in (HELD, None))
    assert "wedge" in answer.text
    assert "fire" in summary.text
    assert {(one.generated, one.model) for one in (answer, summary)} == {(True, "google/flan-t5-small")}


def test_a_long_reports_last_page_is_read_even_in_capitals(small):
    rounds = " ".join(
        f"On round {number} the operator logged normal oil levels and temperatures." for number in range(45)
    )
    text = f"{rounds} The fire door was held open with a wooden wedge.".upper()
    for generated, model in {False: small.settings.answer_model, True: small.settings.generation_model}.items():
        summary = make_summary(
            Report(id=1, text=text), Request(HELD, generated, model), small.settings.encoder, Ignored()
        )
        assert "wedge" in summary.text.lower()


def test_what_is_stored_is_not_made_again_unless_the_model_changes(small, reopened):
    steps = []
    first = small.gists.make(HELD, reports=["MR-002"])
    both = small.gists.make(f" {HELD}\n", reports=["MR-002", "MR-001"], progress=lambda *step: steps.append(step))
    assert (both[:1], steps) == (first, [("Answering", 0, 1)])
    assert small.gists.stored(question=HELD).items == both[::-1]
    assert [(one.question, one.reports) for one in small.gists.questions()] == [(HELD, 2)]
    assert small.gists.stored(summaries=True).total == 0
    with pytest.raises(TermtideError, match=r"answer model .* was not trained for this task"):
        reopened(small, answer_model="google/flan-t5-small").gists.make(HELD, reports=["MR-002"])


@pytest.mark.parametrize(
    ("question", "chosen", "cause"),
    [
        (None, {}, "Name some reports"),
        (None, {"reports": ["MR-001", "MR-999"]}, "No report has the id 'MR-999'"),
        (None, {"topic": "topic-999"}, "No topic has the id"),
        (None, {"batch": "absent"}, "absent"),
        (" ? ", {"reports": ["MR-001"]}, "is not a question"),
        ("Why? " * 50, {"reports": ["MR-001"]}, "the limit is 200"),
    ],
)
def test_bad_requests_are_named_and_store_nothing(workspace, question, chosen, cause):
    with pytest.raises(InputError, match=cause):
        workspace.gists.make(question, **chosen)
    assert workspace.gists.stored().total == 0


def test_a_topics_summary_names_its_sources_and_loses_a_removed_one(small):
    [topic] = small.topics(search="fire door", limit=1)
    summary = small.gists.summarise_topic(topic.id)
    assert len({line.report_id for line in summary.lines} & set(topic.report_ids)) == 3
    for line in summary.lines:
        assert line.text in small.browse.report(line.report_id).content
        assert "fire" in line.text or "door" in line.text
    written = small.gists.summarise_topic(topic.id, generated=True)
    assert [line.report_id for line in written.lines] == topic.report_ids[:3]
    assert small.gists.topic_summaries(topic.id) == [summary, written]
    gone = summary.lines[0].report_id
    small.gists.make(reports=[gone])
    with small.database.write() as session:
        forget_reports(session, session.exec(select(Report.id).where(Report.name == gone)).all())
    left = small.gists.topic_summaries(topic.id)[0]
    assert (left.outdated, left.lines) == (True, summary.lines[1:])
    assert gone not in {summary.report_id for summary in small.gists.stored().items}
    assert not small.gists.summarise_topic(topic.id).outdated


def test_answers_can_stand_in_for_the_text_when_topics_are_looked_for(empty, reopened, write):
    """By their whole text these reports go by equipment, and by their answers they go by cause."""
    settings = {"topic_input": "answer", "topic_question": "What was the cause?"}
    scenes = [
        "The diesel generator stopped. Its engine, governor and fuel rack were stripped by the diesel mechanics.",
        "The overhead crane halted. Its hoist, trolley and wire rope were inspected by the crane riggers.",
        "The sewage pump failed. Its impeller, casing and wet well were cleaned by the pump fitters.",
        "The passenger lift stuck. Its car, landing doors and counterweight were checked by the lift engineers.",
    ]
    causes = ["rust and corrosion", "software errors", "freezing winter weather", "poor staff training"]
    rows = [
        {"id": f"{cause}|{number}", "text": f"{scene} The cause was {cause}."}
        for cause in causes
        for number, scene in enumerate(scenes)
    ]
    workspace = reopened(empty, **settings)
    workspace.ingest([write("causes.jsonl", rows)])
    assert workspace.gists.stored(question="What was the cause?").total == len(rows)
    assert [len({id_.split("|")[0] for id_ in topic.report_ids}) for topic in workspace.topics()] == [1] * 4
