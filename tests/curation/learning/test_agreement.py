import pytest

from curation import InputError, Kind, Status, TermtideError
from curation.results import Agreement, Reviewer
from models.vocabulary import Count, Manner


def test_kappa_on_a_known_case_is_not_moved_by_skips_or_settling(workspace, answer):
    # They agree on 7 of 10. Chance gives 0.5 * 0.6 + 0.5 * 0.4 = 0.5, so kappa is (0.7 - 0.5) / 0.5.
    verdicts = ["accept accept"] * 4 + ["accept reject"] + ["reject accept"] * 2 + ["reject reject"] * 3
    terms = workspace.terms(limit=11)
    for term, both in zip(terms, [*verdicts, "accept skip"], strict=True):
        for reviewer, verdict in zip(("first", "second"), both.split(), strict=True):
            answer(workspace, term, verdict, reviewer, source=f"{reviewer}:{term.id}")
    assert [dispute.id for dispute in workspace.reviewers.disputes()] == [term.id for term in terms[4:7]]
    workspace.reviewers.settle(terms[4].id, "reject", "first")

    assert workspace.reviewers.agreement() == [Agreement(Kind.TERM, "first", "second", 10, 3, pytest.approx(0.4))]
    differing = workspace.reviewers.counted("second", Count.DISAGREED, "first")
    assert [(d.candidate, d.reviewer) for d in differing] == [(term.id, "second") for term in terms[6:3:-1]]


def test_kappa_is_undefined_with_a_single_verdict(workspace, answer):
    for reviewer in ("first", "second"):
        answer(workspace, "anode bed", "accept", reviewer)
    assert workspace.reviewers.agreement() == [Agreement(Kind.TERM, "first", "second", 1, 0, None)]


def test_a_recheck_counts_for_whoever_followed_the_suggestion(workspace, answer):
    held, overturned, unchecked = terms = workspace.terms(limit=3)
    for term in terms:
        answer(workspace, term, "accept", "hasty", manner=Manner.FOLLOWED)
    answer(workspace, held, "accept", "careful", manner=Manner.RECHECK)
    answer(workspace, overturned, "correct", "careful", manner=Manner.RECHECK, text="anode bed")
    answer(workspace, unchecked, "skip", "careful", manner=Manner.UNSURE)

    assert workspace.reviewers.tallies() == [Reviewer("careful", 3, 0, 0, 1, 0, 0), Reviewer("hasty", 3, 3, 0, 0, 2, 1)]
    assert [one.candidate for one in workspace.reviewers.counted("hasty", Count.OVERTURNED)] == [overturned.id]


def test_settling_upholds_a_side_whole_and_is_safe_to_repeat(workspace, answer):
    one, other, disputed = workspace.topics(limit=3)
    for reviewer, target in (("first", one), ("second", other)):
        answer(workspace, target, "accept")
        answer(workspace, disputed, "merge", reviewer, merge_into=target.id)
    for candidate, side, cause in (
        (disputed.id, "merge", "Name one of: first"),
        (disputed.id, "accept", "is not a side"),
        (one.id, "accept", "no dispute"),
        ("nothing", "accept", "no dispute"),
    ):
        with pytest.raises(InputError, match=cause):
            workspace.reviewers.settle(candidate, side, "curator")

    assert workspace.reviewers.settle(disputed.id, "first", "curator").new == 1
    assert workspace.reviewers.settle(disputed.id, "first", "curator").new == 0
    [settled] = workspace.topics(ids=[disputed.id])
    assert (settled.status, settled.merged_into, workspace.reviewers.disputes()) == (Status.MERGED, one.id, [])


@pytest.mark.parametrize(("settler", "side"), [("first", "accept"), ("first", "reject"), ("third", "reject")])
def test_agreement_stays_as_it_was_whoever_settles(empty, answer, settler, side):
    for term, verdicts in {"pump": ("accept", "accept"), "valve": ("accept", "reject")}.items():
        for reviewer, verdict in zip(("first", "second"), verdicts, strict=True):
            answer(empty, term, verdict, reviewer)
    empty.reviewers.settle("valve", side, settler)
    assert empty.reviewers.agreement() == [Agreement(Kind.TERM, "first", "second", 2, 1, 0)]


def test_overruling_only_oneself_counts_towards_agreement(empty, answer):
    answer(empty, "pump", "accept")
    answer(empty, "pump", "reject", settles=True)
    answer(empty, "pump", "reject", "second")
    assert empty.reviewers.agreement() == [Agreement(Kind.TERM, "first", "second", 1, 0, None)]


def test_only_whoever_settled_a_dispute_can_uphold_the_other_side(empty, answer):
    answer(empty, "pump", "accept")
    answer(empty, "pump", "reject", "second")
    empty.reviewers.settle("pump", "accept", "third")
    with pytest.raises(TermtideError, match="third has decided on 'pump' in the meantime: accept"):
        empty.reviewers.settle("pump", "reject", "second")
    assert empty.term("pump").status is Status.ACCEPTED
    empty.reviewers.settle("pump", "reject", "third")
    assert empty.term("pump").status is Status.REJECTED


def test_agreeing_with_ones_own_settlement_leaves_it_standing(empty, answer):
    answer(empty, "pump", "accept")
    answer(empty, "pump", "reject", "second")
    empty.reviewers.settle("pump", "accept", "first")
    assert (answer(empty, "pump", "accept").new, empty.term("pump").status) == (0, Status.ACCEPTED)


def test_a_corrected_form_is_accepted_while_its_correction_counts(workspace, answer):
    def accepted():
        return [term.term for term in workspace.terms(status=Status.ACCEPTED)]

    answer(workspace, "seal", "correct", text="mechanical seal", source="studio")
    answer(workspace, "seal", "accept", "second")
    workspace.reviewers.settle("seal", "accept", "third")
    assert answer(workspace, "seal", "correct", text="mechanical seal", source="studio").new == 0
    assert accepted() == ["seal"]
    answer(workspace, "seal", "withdraw", "third")
    assert accepted() == ["mechanical seal"]
    workspace.reviewers.settle("seal", "first", "third")
    assert accepted() == ["mechanical seal"]
    answer(workspace, "seal", "reopen")
    assert accepted() == []
