import pytest

from curation import InputError, Kind, Status


def test_a_decided_term_is_never_asked_again(workspace, sample, answer):
    answer(workspace, "Mechanical Seals", "accept")
    answer(workspace, "pump", "reject")
    answer(workspace, "battery charger", "accept")
    workspace.ingest(sample[1:])
    pending = {term.id for term in workspace.terms(status=Status.PENDING)}
    decided = [workspace.term(text) for text in ("mechanical seal", "pumps", "battery charger")]
    assert [term.status for term in decided] == ["accepted", "rejected", "accepted"]
    assert all(term.count and term.id not in pending for term in decided)


@pytest.mark.parametrize(
    ("history", "status"),
    [
        ("a:accept a:reject", "rejected"),
        ("a:accept b:accept", "accepted"),
        ("a:accept b:reject", "disputed"),
        ("a:accept b:reject a:reject", "rejected"),
        ("a:accept b:reject b:withdraw", "accepted"),
        ("a:accept a:withdraw", "pending"),
        ("a:skip", "pending"),
        ("a:accept b:skip", "accepted"),
        ("a:accept b:reject c:accept!", "accepted"),
        ("a:accept b:reject c:accept! c:withdraw", "disputed"),
        ("c:accept! b:reject c:accept!", "accepted"),
        ("a:accept b:accept c:reopen", "pending"),
        ("a:accept b:reject a:reopen a:accept", "accepted"),
        ("a:accept c:reopen b:reject c:reopen", "pending"),
    ],
)
def test_what_decisions_add_up_to(workspace, answer, history, status):
    for step in history.split():
        reviewer, verdict = step.rstrip("!").split(":")
        answer(workspace, "pump", verdict, reviewer, settles=step.endswith("!"))
    assert workspace.term("pump").status == status
    assert [decision.verdict for decision in workspace.decisions()] == [s[2:].rstrip("!") for s in history.split()]


def test_the_same_answer_is_recorded_once(workspace, answer):
    recorded = [answer(workspace, "pump", verdict) for verdict in ("accept", "accept", "withdraw", "withdraw")]
    assert [(one.new, one.unchanged) for one in recorded] == [(1, 0), (0, 1), (1, 0), (0, 1)]
    assert len(workspace.decisions()) == 2


def test_a_reviewers_last_word_counts_whatever_way_it_came(workspace, answer):
    answer(workspace, "pump", "accept")
    answer(workspace, "pump", "reject", source="elsewhere")
    answer(workspace, "pump", "accept")
    assert workspace.term("pump").status == "accepted"


def test_a_correction_rejects_the_candidate_and_accepts_the_corrected_form(workspace, answer):
    def statuses():
        return [workspace.term(text).status for text in ("seal", "mechanical seal")]

    answer(workspace, "seal", "correct", text="mechanical seal")
    assert statuses() == ["rejected", "accepted"]
    answer(workspace, "seal", "accept")
    assert statuses() == ["accepted", "pending"]


def test_a_correction_of_spelling_keeps_the_candidate(workspace, answer):
    answer(workspace, "mechanical seal", "correct", text="Mechanical Seal")
    assert [term.term for term in workspace.terms(status=Status.ACCEPTED)] == ["Mechanical Seal"]


def test_a_table_of_decisions(workspace, write):
    valve = workspace.term("valve")
    table = f"ID;Term;Decision\n{valve.id};;Accepted\n;pumps; REJECT \n;shaft;\n"
    assert workspace.decide(Kind.TERM, write("decided.csv", table), reviewer="first").new == 2
    assert [(d.label, d.verdict, d.reviewer, d.via, d.batch) for d in workspace.decisions()] == [
        ("valve", "accept", "first", "file", "batch-1"),
        ("pump", "reject", "first", "file", "batch-1"),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (",valve,maybe", "row 3: the decision 'maybe' is not one of accept, reject"),
        ("t000,,accept", "row 3: no term has the id 't000'"),
        (",,accept", "row 3: it has no id or term"),
        (",--,accept", "row 3: '--' is not a term"),
        (",valve,correct", "row 3: the correction of 'valve' has no corrected form"),
        (",Pumps,reject", r"row 3: reject for 'pump', but accept at .*row 2"),
        (",pump,reopen", r"row 3: reopen for 'pump', but accept at .*row 2"),
        (",valve,accept,gate valve", "row 3: 'corrected' is filled in, so the decision must be correct"),
        (",valve,reopen,gate valve", "row 3: 'corrected' is filled in, so the decision must be correct"),
        (",,,gate valve", "row 3: it has no id or term"),
        ("{valve},gate valve,accept", r"row 3: t\w+ is 'valve', not 'gate valve'"),
        (",seal,correct,shaft\n,shaft,reject", "row 4: reject for 'shaft', but correct to 'shaft' at .*row 3"),
        (",seal,correct,shaft\n,seal,correct,oil", "row 4: correct to 'oil' for 'seal', but correct to 'shaft' at"),
    ],
)
def test_a_bad_row_stores_nothing(workspace, write, row, message):
    row = row.format(valve=workspace.term("valve").id)
    with pytest.raises(InputError, match=rf"bad\.csv, {message}"):
        workspace.decide(Kind.TERM, write("bad.csv", f"id,term,decision,corrected\n,pump,accept\n{row}\n"))
    assert workspace.decisions() == []


def test_a_table_that_is_recorded_again_adds_nothing(workspace, write):
    valve = workspace.term("valve").id
    rows = f",seal,correct,mechanical seal\n,mechanical seal,accept\n{valve},Valves,accept\n,pump,withdrawn\n"
    file = write("decided.csv", f"id,term,decision,corrected\n{rows}")
    assert [workspace.decide(Kind.TERM, file).new for _ in range(2)] == [3, 0]


def test_a_decision_needs_a_reviewer(workspace, answer):
    with pytest.raises(InputError, match="reviewer's name is empty"):
        answer(workspace, "pump", "accept", " ")
