import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from scipy.cluster import hierarchy

from curation.recurrences.event_dates import EventDate
from curation.recurrences.features import features_of
from curation.recurrences.grouping import Evidence, Group, find_groups
from curation.recurrences.linkage import Edge, clusters, inconsistency
from curation.recurrences.neighbours import NEIGHBOURS, Neighbours, Space, updated
from curation.recurrences.storing import Stored, reconcile
from curation.recurrences.vectorising import Texts
from curation.text.passages import pack_vector
from models.recurrence_choices import RecurrenceKind, Standing, Tie

UNKNOWN = EventDate(None, None, None)


def texts(count, words=40):
    drawn = np.random.default_rng(0).integers(400, size=(count, words))
    return [" ".join(f"q{chr(97 + word % 20)}x{chr(97 + word // 20)}" for word in row) for row in drawn]


def space_of(some, earlier=None):
    vectors = [pack_vector(np.zeros(8))] * len(some)
    return Space(Texts([features_of(text).tobytes() for text in some], vectors), earlier)


def compared(space):
    return updated(Neighbours.none(space.size), space, np.arange(space.size))


def chain(*reports, kind=RecurrenceKind.RECURRING):
    return Group(kind, [Edge(0.5, a, b, Tie.ALIKE) for a, b in pairwise(reports)])


def test_a_batch_enters_the_lists_of_earlier_reports():
    space = space_of(texts(120))
    whole = space.to_reports(np.arange(120))
    np.fill_diagonal(whole, -np.inf)
    known, early = Neighbours.none(120), whole[:80, :80]
    known.rows[:80] = np.argsort(-early)[:, :NEIGHBOURS]
    known.similarities[:80] = -np.sort(-early)[:, :NEIGHBOURS]
    found = updated(known, space, np.arange(70, 120))
    assert (found.rows == np.argsort(-whole)[:, :NEIGHBOURS]).all()


def test_a_report_is_placed_alike_among_others_and_alone():
    some = ["", "17", *texts(1100, words=3), "valve 17 stuck open"]
    space = space_of(some)
    for row in (0, 1, 999, 1000, len(some) - 1):
        alone = space.to_text(features_of(some[row]), np.zeros(8, np.float32))
        assert alone == pytest.approx(space.to_reports(np.array([row]))[0], abs=1e-6)


def test_the_first_search_scores_as_later_ones_do():
    some = texts(300)
    space, asked = space_of(some[280:], space_of(some[:280])), (features_of(some[7]), np.ones(8, np.float32))
    assert space.to_text(*asked) == pytest.approx(space.to_text(*asked), rel=1e-6)


def test_later_reports_are_compared_with_settled_ones_nearly_as_if_all_were_weighed_together():
    some, rows = texts(340), np.array([330, 5, 320, 319])
    whole, extended = space_of(some), space_of(some[320:], space_of(some[:320]))
    found = extended.to_reports(rows)
    assert found == pytest.approx(whole.to_reports(rows), abs=0.005)
    assert extended.between(rows, rows[::-1]) == pytest.approx(found[np.arange(4), rows[::-1]], abs=1e-6)


def test_wording_that_all_later_reports_share_is_not_taken_for_rare():
    some, form = texts(340), " ".join(f"zz{letter}k" for letter in "abcdefghijklmnopqrst")
    some[320:] = [f"{form} {text}" for text in some[320:]]
    whole, extended = space_of(some), space_of(some[320:], space_of(some[:320]))
    pair = np.array([330]), np.array([331])
    assert extended.between(*pair) == pytest.approx(whole.between(*pair), abs=0.001)


def test_a_report_is_not_discounted_for_being_near_to_the_one_that_asks():
    neighbours = Neighbours(np.arange(1, NEIGHBOURS + 1)[None], np.float32([[0.9] + [0.2] * (NEIGHBOURS - 1)]))
    assert neighbours.discounts(asking=1) == pytest.approx([0.2 / 2])
    assert neighbours.discounts(asking=99) == pytest.approx([(0.9 + 9 * 0.2) / 10 / 2])


def test_no_matrix_of_reports_by_reports_is_held():
    space = space_of(texts(5000, words=4))
    tracemalloc.start()
    compared(space)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000**2 * np.float32().itemsize


def test_the_inconsistency_coefficient_is_scipy_s():
    tree = hierarchy.single([[0], [0.1], [0.25], [0.8], [1.0]])
    *under, top = (Edge(1 - height, 0, 0, Tie.ALIKE) for height in tree[:, 2])
    assert inconsistency(top, under) == pytest.approx(hierarchy.inconsistent(tree, 5)[-1, 3])


def test_a_weak_link_between_tight_groups_is_cut_but_not_one_to_a_single_report():
    tight = [Edge(0.9, a, a + 1, Tie.ALIKE) for a in (0, 1, 10, 11)]
    weak = [Edge(0.4, 2, 10, Tie.ALIKE), Edge(0.39, 12, 20, Tie.ALIKE)]
    found = [Group(RecurrenceKind.RECURRING, tree).members for tree in clusters(tight + weak)]
    assert sorted(found, key=min) == [{0, 1, 2}, {10, 11, 12, 20}]


@pytest.mark.parametrize(
    ("first", "second", "past", "kinds"),
    [
        (UNKNOWN, UNKNOWN, 0.9, ["same-event"]),
        (UNKNOWN, UNKNOWN, 0.2, []),
        (EventDate("East", None, None), EventDate("West", None, None), 0.9, ["recurring"]),
        (EventDate(None, "2020-01-01", None, "555"), EventDate(None, "2020-01-01", None, "880"), 0.9, ["recurring"]),
        (EventDate(None, "2020-01-01", None, "555"), EventDate(None, "2020-01-01", None, "560"), 0.9, ["same-event"]),
        (EventDate(None, "2020", None), EventDate(None, "2021", None), 0.9, ["recurring"]),
    ],
)
def test_two_reports_that_stand_out_are_one_event_unless_their_occasions_differ(first, second, past, kinds):
    some = texts(200)
    some[1] = " ".join(some[0].split()[:11] + some[1].split()[11:])
    evidence = Evidence(compared(space_of(some)), [first, second, *[UNKNOWN] * 198], np.full(200, past))
    assert [group.kind for group in find_groups(evidence) if group.members == {0, 1}] == kinds


def test_chance_makes_few_events():
    evidence = Evidence(compared(space_of(texts(600))), [UNKNOWN] * 600, np.ones(600))
    assert 2 * len(find_groups(evidence)) < 0.1 * 600


def test_a_report_that_says_it_happened_before_need_be_less_alike():
    neighbours = Neighbours.none(2)
    neighbours.rows[:, 0], neighbours.similarities[:, 0] = [1, 0], 0.3
    assert find_groups(Evidence(neighbours, [UNKNOWN] * 2, np.ones(2))) == []
    (group,) = find_groups(Evidence(neighbours, [UNKNOWN] * 2, np.ones(2), said=[1]))
    assert (group.kind, group.edges[0].tie) == ("recurring", "says-so")


def problems(some, reports):
    space = space_of(some + texts(150))
    evidence = Evidence(compared(space), reports + [UNKNOWN] * 150, np.zeros(space.size) + 0.1, space=space)
    groups = [group.members for group in find_groups(evidence) if group.kind == "recurring"]
    return sorted((sorted(members) for members in groups if max(members) < len(some)), key=min)


def words(*numbers):
    return " ".join(f"zy{chr(97 + n % 26)}w{chr(97 + n // 26 % 26)}k{chr(97 + n // 676)}" for n in numbers)


def test_a_chain_of_reports_whose_ends_have_nothing_in_common_is_no_problem():
    chained = [words(*range(5 * n, 5 * n + 30)) for n in range(40)]
    found = problems(chained, [EventDate(None, str(1900 + n), None) for n in range(40)])
    assert found
    assert all(5 * (group[-1] - group[0]) < 30 for group in found)


def test_a_subject_that_many_sites_report_on_is_divided_by_site():
    some = [words(*range(30), *range(100 + 8 * n, 108 + 8 * n)) for n in range(24)]
    found = problems(some, [EventDate(f"Site {n // 4}", str(1900 + n), None) for n in range(24)])
    assert found == [list(range(start, start + 4)) for start in range(0, 24, 4)]


def test_a_problem_on_one_asset_is_kept_apart_from_its_other_work_and_from_other_assets():
    some = [words(*range(20))] * 30 + [words(*range(100, 120))]
    assets = [*(f"P-{n % 15}" for n in range(30)), "P-0"]
    found = problems(some, [EventDate(None, str(1900 + n), None, None, (one,)) for n, one in enumerate(assets)])
    assert found == [[n, n + 15] for n in range(15)]


def test_work_orders_that_share_only_a_form_are_no_problem_of_their_asset():
    some = [words(*range(40), *range(100 + 6 * n, 106 + 6 * n)) for n in [0, *range(59)]]
    reports = [EventDate(None, str(1900 + n), None, None, (f"P-{n // 6}",)) for n in range(60)]
    found = problems(some, reports)
    assert [0, 1] in found
    assert not any(list(range(start, start + 6)) in found for start in range(0, 60, 6))


def stored(id_, status, *reports):
    confirmed = set(reports) if status == "confirmed" else set()
    return Stored(id_, RecurrenceKind.RECURRING, Standing(status), set(reports), confirmed, edges=chain(*reports).edges)


@pytest.mark.parametrize(
    ("before", "found", "kept", "new", "ended"),
    [
        ([stored(1, "pending", 1, 2), stored(2, "pending", 3, 4)], [(1, 2, 3, 4)], {1: {1, 2, 3, 4}}, [], {2: 1}),
        ([stored(1, "pending", 1, 2, 3, 4, 5)], [(1, 2), (3, 4, 5)], {1: {3, 4, 5}}, [{1, 2}], {}),
        ([stored(1, "pending", 1, 2)], [(2, 3)], {}, [{2, 3}], {1: None}),
        ([stored(1, "lapsed", 1, 2)], [(1, 2)], {1: {1, 2}}, [], {}),
        ([stored(1, "confirmed", 1, 2)], [], {1: {1, 2}}, [], {}),
        ([stored(1, "confirmed", 1, 2)], [(2, 3)], {1: {1, 2, 3}}, [], {}),
        ([stored(1, "confirmed", 1, 2), stored(2, "confirmed", 3, 4)], [(1, 2, 3, 4)], {1: {1, 2}, 2: {3, 4}}, [], {}),
        ([stored(1, "dismissed", 1, 2)], [(1, 2, 3, 4)], {}, [{3, 4}], {}),
        ([stored(1, "dismissed", 1, 2)], [(2, 3)], {}, [{2, 3}], {}),
    ],
)
def test_ids_and_rulings_outlast_a_regrouping(before, found, kept, new, ended):
    outcome = reconcile([chain(*reports) for reports in found], before)
    assert {id_: Group(RecurrenceKind.RECURRING, edges).members for id_, edges in outcome.kept.items()} == kept
    assert ([group.members for group in outcome.new], outcome.ended) == (new, ended)
