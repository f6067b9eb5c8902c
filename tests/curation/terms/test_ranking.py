import re
from statistics import mean

import pytest
from sqlmodel import select

from curation import Answer, InputError, Kind, Status, Verdict, Workspace
from curation.settings import write_setting
from models.tables import Term


def review(workspace, accepts, terms=None):
    terms = workspace.terms(status=Status.PENDING, limit=60) if terms is None else terms
    verdicts = {term.id: Verdict.ACCEPT if accepts(term) else Verdict.REJECT for term in terms}
    workspace.record(Answer(kind=Kind.TERM, candidate=id_, verdict=v, reviewer="first") for id_, v in verdicts.items())


def is_phrase(term):
    return " " in term.term


def test_statistics_serve_until_there_are_both_kinds_of_decision(workspace, answer):
    order = [term.id for term in workspace.terms()]
    answer(workspace, "pump", "accept")
    assert "ranked by statistics" in workspace.retrain()[0].description
    assert [term.id for term in workspace.terms()] == order
    answer(workspace, "shaft", "reject")
    assert "ranked by a linear SVM" in workspace.retrain()[0].description
    assert workspace.retrain() == []


def test_scores_follow_the_decisions(open_copy, sample):
    shares = []
    for name, accepts in (("phrases", is_phrase), ("words", lambda term: not is_phrase(term))):
        workspace = open_copy(name)
        review(workspace, accepts)
        workspace.ingest(sample[1:2])
        shares.append(mean(map(is_phrase, workspace.terms(status=Status.PENDING, batch="batch-2", limit=30))))
    assert shares[0] > 0.8
    assert shares[1] < 0.2


def test_retraining_reorders_what_is_pending_in_every_batch(workspace, sample):
    workspace.ingest(sample[1:2])
    review(workspace, is_phrase)
    workspace.retrain()
    assert all(mean(map(is_phrase, workspace.terms(status="pending", batch=f"batch-{n}")[:20])) > 0.8 for n in (1, 2))


def test_candidates_beyond_the_backlog_are_scored_when_asked_for(open_copy, sample, monkeypatch):
    listed = []
    for backlog in (5000, 10):
        monkeypatch.setattr("curation.terms.rescoring.BACKLOG", backlog)
        workspace = open_copy(f"backlog-{backlog}")
        review(workspace, is_phrase)
        workspace.ingest(sample[1:2])
        listed.append({term.id: round(term.score, 3) for term in workspace.terms(status=Status.PENDING)})
    assert all(abs(listed[0][id_] - score) < 0.002 for id_, score in listed[1].items())


def test_only_the_head_is_written_and_every_list_is_as_if_all_were(open_copy, monkeypatch):
    whole, head = open_copy("whole"), open_copy("head")
    for workspace, written in ((whole, 10_000), (head, 20)):
        monkeypatch.setattr("curation.terms.rescoring._HEAD", written)
        review(workspace, is_phrase)
        (model,) = workspace.retrain()
    with head.database.read() as session:
        assert session.exec(select(Term.id).where(Term.status == Status.PENDING, Term.model_id != model.id)).first()
    monkeypatch.setattr("curation.terms.listing.BACKLOG", 150)
    pumps = whole.terms(search="pump")
    # Those that write come last.
    for listed in (
        lambda one: [one.browse.term(pumps[-1].id)],
        lambda one: one.browse.terms(search="pump", offset=5, limit=len(pumps) - 25).items,
        lambda one: one.browse.terms(status=Status.PENDING, recommended=True, limit=200).items,
        lambda one: one.terms(search="pump", limit=len(pumps) - 20),
        lambda one: one.terms(status=Status.PENDING, limit=10),
        lambda one: one.terms(status=Status.PENDING),
    ):
        expected = {term.id: term.score for term in listed(whole)}
        assert {term.id: term.score for term in listed(head)} == pytest.approx(expected, abs=1e-4)


def test_a_batch_outside_k_leaves_the_training_set(workspace, sample):
    write_setting(workspace.folder, "window", "2")
    workspace = Workspace.open(workspace.folder)
    for number, file in enumerate(sample, 1):
        workspace.ingest([file])
        review(workspace, is_phrase, workspace.terms(status=Status.PENDING, batch=f"batch-{number}", limit=60))
    (model,) = workspace.retrain()
    assert model.batches == ["batch-2", "batch-3"]
    assert model.decision_ids == [decision.id for decision in workspace.decisions() if decision.batch != "batch-1"]
    assert [one.batches for one in workspace.models.versions() if one.kind == "term"][1] == [
        "batch-1",
        "batch-2",
    ]
    assert len(workspace.terms(status=Status.ACCEPTED)) > model.accepted


def test_only_undisputed_latest_verdicts_train(workspace, answer):
    for text, verdict, reviewer in [
        ("pump", "reject", "first"),
        ("pump", "accept", "first"),
        ("shaft", "reject", "first"),
        ("valve", "accept", "first"),
        ("valve", "reject", "second"),
        ("seal", "skip", "first"),
    ]:
        answer(workspace, text, verdict, reviewer)
    (model,) = workspace.retrain()
    assert [(d.label, d.verdict) for d in workspace.decisions() if d.id in model.decision_ids] == [
        ("pump", "accept"),
        ("shaft", "reject"),
    ]


def test_a_pattern_that_is_always_rejected_is_the_first_to_go_from_a_large_batch(open_copy, write, monkeypatch):
    monkeypatch.setattr("curation.terms.patterns.MOST_LONG_SHOTS", 0)
    taught, untaught = open_copy("taught"), open_copy("untaught")
    review(taught, lambda term: term.term == "mechanical seal", taught.terms())
    report = write("new.txt", "Divers scraped the trash rack. The rusty rack sagged very badly indeed.")
    for workspace in (taught, untaught):
        workspace.ingest([report])
    assert untaught.term("trash rack")
    assert taught.term("trash rack") is None
    assert taught.term("rusty rack"), "an accepted term has its pattern"
    assert taught.term("very badly indeed"), "nobody has been asked about its pattern"


def test_an_earlier_version_can_serve_again(workspace):
    def scores():
        return {term.id: term.score for term in workspace.terms(status=Status.PENDING)}

    review(workspace, is_phrase)
    (good,), before = workspace.retrain(), scores()
    review(workspace, lambda term: not is_phrase(term))
    workspace.retrain()
    assert not scores().items() & before.items()
    assert workspace.models.roll_back(good.id).restores == good.id
    assert scores() == pytest.approx({id_: before[id_] for id_ in scores()}, abs=1e-4)
    assert workspace.retrain() == []


def test_the_reasons_for_a_score(workspace, answer):
    assert workspace.term("mechanical seal").reasons[0].startswith("+")
    dated = next(term for term in workspace.terms() if any(map(str.isdigit, term.term)))
    assert any("a number, code, date or name in it" in reason for reason in workspace.term(dated.id).reasons)
    review(workspace, is_phrase)
    workspace.retrain()
    best, *_, worst = workspace.terms(status=Status.PENDING, reasons=True)
    assert sum(float(reason.split()[0]) for reason in best.reasons) > 0
    assert sum(float(reason.split()[0]) for reason in worst.reasons) < 0


def test_the_range_told_of_unfound_terms_holds_the_true_number_and_falls(workspace):
    def is_term(term):
        return term.term.endswith(("valve", "pump", "seal", "door", "switch"))

    review(workspace, is_term)
    workspace.retrain()
    rounds = []
    for _ in range(4):
        review(workspace, is_term)
        model, pending = workspace.retrain()[0], workspace.terms(status=Status.PENDING)
        least, most = map(int, re.findall(r"(\d+) to (\d+) more", model.description)[0])
        rounds.append((least, sum(map(is_term, pending)), most))
        assert model.unfound == pytest.approx(sum(term.score for term in pending), rel=0.1)
    # Once only a handful is left, thousands of tiny scores outweigh it, and all that the estimate tells is "few".
    assert [least <= left <= most for least, left, most in rounds[:2]] == [True, True]
    assert rounds[-1][1] < 10
    assert rounds[-1][2] < rounds[0][1]


def test_a_term_that_a_reviewer_adds_or_corrects_is_a_positive(workspace, sample, answer):
    answer(workspace, "battery charger", "accept")
    answer(workspace, "seal", "correct", text="mechanical seal")
    workspace.ingest(sample[2:])
    answer(workspace, "shaft", "reject")
    (model,) = workspace.retrain()
    assert (model.accepted, model.rejected) == (2, 2)


def test_a_users_reference_corpus_says_what_is_ordinary(open_copy, sample, write):
    own, default = open_copy("own"), open_copy("default")
    assert own.set_reference([write("general.txt", "The battery charger hums by the window. " * 2000)]) == 14_000
    for workspace in (own, default):
        workspace.ingest(sample[2:])
    ranks = [[term.term.lower() for term in w.terms(batch="batch-3")].index("battery") for w in (own, default)]
    assert ranks[0] > 10 * (ranks[1] + 1)
    with pytest.raises(InputError, match="needs 10,000 words or more, and this has 1"):
        own.set_reference([write("short.txt", "Hello.")])


def test_a_tiny_batch_does_not_change_what_is_recommended(workspace, write):
    def recommended():
        return sum(term.recommended for term in workspace.terms(status=Status.PENDING))

    before = recommended()
    workspace.ingest([write("note.txt", "It rained a little today.")])
    assert recommended() == pytest.approx(before, rel=0.05)
