"""A random mix of everyday work, checked after each step against a plain model of what users were promised."""

import json
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from curation import Answer, InputError, Kind, Status, Verdict, Workspace
from curation.termbase.requests import Edit, TermEdit
from models.columns import now
from tests.contents import text_of_tables

TEXTS = {
    "R1": "The mechanical seal of the feed pump leaked oil onto the floor of the turbine hall.",
    "R2": "The mechanical seal of the cooling pump dripped water beside the relief valve.",
    "R3": "A fire door was wedged open with a hose during work in the cable room.",
    "R4": "The fire door of the battery room did not latch, as its closer had failed.",
    "R5": "The relief valve on the air receiver lifted below its set pressure during the test.",
    "R6": "A frayed wire rope was found on the overhead crane before the morning lift.",
}
IDS = st.sampled_from(sorted(TEXTS))
ROWS = st.dictionaries(IDS, st.tuples(st.integers(0, 2), st.sampled_from(["north", "south", ""])), min_size=1)
TERMS = ["mechanical seal", "fire door"]
REVIEWERS = st.sampled_from(["first", "second"])
SIDES = st.sampled_from([Verdict.ACCEPT, Verdict.REJECT])


def mark(id_, version):
    """A word that only this version of the report has."""
    return f"zork{'abcdefg'[int(id_[1])]}{'xyz'[version]}"


def text_of(id_, version):
    return f"{TEXTS[id_]} It is tagged {mark(id_, version)}."


@dataclass
class Stored:
    """What a backup holds. `versions` has each report's batches and versions, oldest first."""

    versions: dict = field(default_factory=dict)
    answers: list = field(default_factory=list)
    topics: dict = field(default_factory=dict)
    concepts: dict = field(default_factory=dict)

    def remove(self, ids, batches):
        kept = {id_: [one for one in its if one[0] not in batches] for id_, its in self.versions.items()}
        self.versions = {id_: its for id_, its in kept.items() if its and id_ not in ids}

    def status(self, term):
        last = {}
        for _, about, reviewer, verdict, settles in sorted(self.answers):
            if about == term:
                last = ({} if settles else last) | {reviewer: verdict}
        sides = set(last.values())
        return Status.DISPUTED if len(sides) > 1 else Status(f"{sides.pop()}ed") if sides else Status.PENDING


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch, self.numbers = TemporaryDirectory(), count(1)
        self.workspace = Workspace.open(Path(self.scratch.name, "workspace"))
        self.stored, self.backups, self.unsynced, self.log = Stored(), [], [], []
        self.removed_ids, self.removed_batches, self.topic_ids = set(), set(), set()
        self.rows_of = {}

    def teardown(self):
        self.workspace.close()
        self.scratch.cleanup()

    def _ingest(self, rows):
        batch = f"batch-{next(self.numbers)}"
        file = Path(self.scratch.name, f"{batch}.jsonl")
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        self.workspace.ingest([file], batch)
        return batch

    def _lists(self):
        reports = [self.workspace.browse.report(one.id) for one in self.workspace.reports()]
        return (
            {one.id: (one.batch, one.content, one.columns) for one in reports},
            {one.id: (one.status, one.count) for one in self.workspace.terms()},
            {one.id: (one.status, one.name) for one in self.workspace.topics()},
        )

    @initialize()
    def begin(self):
        self.ingest(dict.fromkeys(["R1", "R2", "R3", "R4"], (0, "north")))
        self.back_up()

    @rule(rows=ROWS)
    def ingest(self, rows):
        batch = self._ingest({"id": id_, "text": text_of(id_, n), "area": area} for id_, (n, area) in rows.items())
        for id_, (version, _) in rows.items():
            if id_ not in self.removed_ids:
                versions = self.stored.versions.setdefault(id_, [])
                versions += [(batch, version)] * all(version != known for _, known in versions)
        given_before = {(id_, area) for its in self.rows_of.values() for id_, (_, area) in its.items()}
        for id_, (version, area) in rows.items():
            # Only an export that brings no report can be an older one.
            may_be_held_back = (id_, area) in given_before and batch not in self._batches()
            if id_ not in self.removed_ids and self.stored.versions[id_][-1][1] == version and not may_be_held_back:
                assert self.workspace.browse.report(id_).columns.get("area", "") == area
        self.rows_of[batch] = rows

    @precondition(lambda self: self.stored.versions)
    @rule(data=st.data())
    def ingest_another_text_under_a_known_id(self, data):
        id_ = data.draw(st.sampled_from(sorted(self.stored.versions)))
        with pytest.raises(InputError, match="--revise"):
            self._ingest([{"id": id_, "text": "Nobody had signed the permit for welding near the paint store."}])

    @rule(rows=ROWS)
    def ingest_and_take_back(self, rows):
        before, stored = self._lists(), deepcopy(self.stored)
        self.ingest(rows)
        for batch in self._batches() - self._batches(stored):
            self._remove_batch(batch)
            assert self._lists() == before

    def _batches(self, stored=None):
        return {batch for versions in (stored or self.stored).versions.values() for batch, _ in versions}

    def _remove_batch(self, batch):
        self.workspace.keeping.remove_batch(batch)
        self.removed_batches.add(batch)
        self.stored.remove((), {batch})

    @precondition(lambda self: self.stored.versions)
    @rule(data=st.data())
    def remove_batch(self, data):
        self._remove_batch(data.draw(st.sampled_from(sorted(self._batches()))))

    @precondition(lambda self: self._batches() & self._batches(self.backups[-1][1]))
    @rule(data=st.data())
    def remove_a_batch_twice_and_restore(self, data):
        batch = data.draw(st.sampled_from(sorted(self._batches() & self._batches(self.backups[-1][1]))))
        self._remove_batch(batch)
        others = self._batches()
        self.ingest(self.rows_of[batch])
        for again in self._batches() - others:
            self._remove_batch(again)
        self._restore(*self.backups[-1])

    @precondition(lambda self: self.stored.versions)
    @rule(data=st.data())
    def remove_report(self, data):
        id_ = data.draw(st.sampled_from(sorted(self.stored.versions)))
        self.workspace.keeping.remove_reports([id_])
        self.removed_ids.add(id_)
        self.stored.remove({id_}, ())

    def _record(self, given_at, term, reviewer, verdict, **details):
        self.workspace.record([Answer(kind=Kind.TERM, term=term, verdict=verdict, reviewer=reviewer, **details)])
        self.stored.answers.append((given_at, term, reviewer, verdict, False))

    @rule(term=st.sampled_from(TERMS), verdicts=st.dictionaries(REVIEWERS, SIDES, min_size=1))
    def decide(self, term, verdicts):
        for reviewer, verdict in verdicts.items():
            self._record(now(), term, reviewer, verdict)

    @rule(term=st.sampled_from(TERMS), reviewer=REVIEWERS, verdict=SIDES)
    def decide_in_label_studio(self, term, reviewer, verdict):
        self.unsynced.append((now(), term, reviewer, verdict))

    @precondition(lambda self: self.unsynced)
    @rule()
    def sync(self):
        while self.unsynced:
            answer = self.unsynced.pop()
            self._record(*answer, decided_at=answer[0], source=f"annotation:{next(self.numbers)}")

    @precondition(lambda self: Status.DISPUTED in map(self.stored.status, TERMS))
    @rule(verdict=SIDES)
    def settle(self, verdict):
        term = next(term for term in TERMS if self.stored.status(term) is Status.DISPUTED)
        self.workspace.reviewers.settle(self.workspace.term(term).id, verdict, "curator")
        self.stored.answers.append((now(), term, "curator", verdict, True))

    @rule()
    def add_a_topic_and_a_concept(self):
        name = f"Subject {next(self.numbers)}"
        change = self.workspace.steering.create(name, seeds=["relief valve"])
        assert change.topics[0] not in self.topic_ids
        self.topic_ids.add(change.topics[0])
        self.stored.topics[name] = change
        self.stored.concepts[name] = self.workspace.termbase.by("first").add(Edit([TermEdit(name)])).change

    @precondition(lambda self: self.stored.topics)
    @rule(data=st.data())
    def undo(self, data):
        name = data.draw(st.sampled_from(sorted(self.stored.topics)))
        self.workspace.steering.undo(self.stored.topics.pop(name).id)
        self.workspace.termbase.by("first").undo(self.stored.concepts.pop(name))

    @rule()
    def back_up(self):
        self.backups.append((self.workspace.keeping.back_up(), deepcopy(self.stored), self.workspace.decisions()))

    @rule(data=st.data())
    def restore(self, data):
        self._restore(*self.backups[data.draw(st.integers(0, len(self.backups) - 1))])

    def _restore(self, file, stored, log):
        self.workspace.keeping.restore(file, replace=True)
        self.stored, self.log = deepcopy(stored), log
        self.stored.remove(self.removed_ids, self.removed_batches)

    @invariant()
    def each_report_is_there_in_its_latest_version(self):
        found = {id_: (batch, content) for id_, (batch, content, _) in self._lists()[0].items()}
        latest = {id_: versions[-1] for id_, versions in self.stored.versions.items()}
        assert found == {id_: (batch, text_of(id_, version)) for id_, (batch, version) in latest.items()}

    @invariant()
    def the_database_has_every_kept_version_and_no_other(self):
        text = " ".join(text_of_tables(self.workspace).values())
        for id_ in TEXTS:
            held = {version for version in range(3) if mark(id_, version) in text}
            assert held == {version for _, version in self.stored.versions.get(id_, [])}

    @invariant()
    def each_term_follows_its_reviewers_last_words(self):
        for term in TERMS:
            found = self.workspace.term(term, contexts=0)
            assert (found.status if found else Status.PENDING) is self.stored.status(term)

    @invariant()
    def no_decision_is_lost(self):
        def said(log):
            return [(one.id, one.candidate, one.verdict, one.reviewer, one.decided_at) for one in log]

        before, self.log = self.log, self.workspace.decisions()
        assert said(self.log)[: len(before)] == said(before)

    @invariant()
    def topics_and_concepts_are_those_that_were_made(self):
        topics = {one.name: one.id for one in self.workspace.topics(status=Status.ACCEPTED)}
        assert topics == {name: change.topics[0] for name, change in self.stored.topics.items()}
        accepted = {term for term in TERMS if self.stored.status(term) is Status.ACCEPTED}
        concepts = {one.term for one in self.workspace.termbase.concepts().items}
        assert concepts == accepted | self.stored.concepts.keys()


TestPromises = Promises.TestCase
TestPromises.settings = settings(max_examples=3, stateful_step_count=18)
