from collections import defaultdict
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation import Answer, Kind, Status, Verdict, Workspace

SAID = [Verdict.ACCEPT, Verdict.REJECT, Verdict.SKIP, Verdict.WITHDRAW]
# Who says what about which term. A reviewer's later word about a term edits or withdraws the earlier.
HISTORIES = st.lists(
    st.tuples(st.sampled_from("ABC"), st.sampled_from("xy"), st.sampled_from(SAID)), min_size=1, max_size=12
)
_runs = count()


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    opened = Workspace.open(tmp_path_factory.mktemp("histories"))
    yield opened
    opened.close()


def expected(history, term):
    last = {reviewer: verdict for reviewer, about, verdict in history if about == term}
    sides = set(last.values()) & {Verdict.ACCEPT, Verdict.REJECT}
    return Status.DISPUTED if len(sides) > 1 else Status(f"{sides.pop()}ed") if sides else Status.PENDING


@settings(max_examples=25)
@given(HISTORIES, st.randoms(use_true_random=False))
def test_statuses_follow_each_last_word_in_any_order_of_arrival(workspace, history, random):
    run, waiting = next(_runs), defaultdict(list)
    for reviewer, term, verdict in history:
        source = f"{run}:{reviewer}:{term}"
        waiting[source].append(
            Answer(kind=Kind.TERM, term=f"valve {term}{run}", verdict=verdict, reviewer=reviewer, source=source)
        )
    final, log = [answers[-1] for answers in waiting.values()], workspace.decisions()
    while waiting:
        # A sync sees some of the sources, and only the state that each has come to by then.
        seen = []
        for source in random.sample(sorted(waiting), random.randint(1, len(waiting))):
            passed = random.randint(1, len(waiting[source]))
            seen.append(waiting[source][passed - 1])
            waiting[source] = waiting[source][passed:]
        waiting = {source: answers for source, answers in waiting.items() if answers}
        workspace.record(seen)
        assert workspace.record(seen).new == 0

    assert workspace.record(final).new == 0
    assert workspace.decisions()[: len(log)] == log
    for term in {term for _, term, _ in history}:
        assert workspace.term(f"valve {term}{run}").status is expected(history, term)
