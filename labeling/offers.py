"""The candidates of one kind, as reviewers are offered them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from curation import Workspace
from curation.learning.referrals import Referral, rechecks, undecided
from curation.results import TopicCandidate
from curation.terms.options import TermFilters
from curation.text.languages import ENGLISH
from labeling.annotations import QUICK_VIA
from labeling.references import topic_ids, topic_references
from labeling.screens.candidates import REPORTS_SHOWN
from models.vocabulary import Kind, Ranking, Status

# More would bury the queue of someone who seldom opens the detailed screen. The others follow as these are answered.
MOST_RECHECKS = 20


class Offers:
    """The candidates for one sync. Their `recommended` is what a screen suggests, and topics' ids are references.

    The best terms and the referred ones are those of one `language`.
    """

    def __init__(self, workspace: Workspace, kind: Kind, language: str = ENGLISH) -> None:
        self.workspace, self.kind, self.language, settings = workspace, kind, language, workspace.settings
        self.room = settings.term_queue if kind is Kind.TERM else settings.topic_queue
        model = workspace.models.serving(kind)
        self._calibrated = model is not None and model.ranking is Ranking.SVM
        with workspace.database.read() as session:
            self.referred: dict[str, Referral] = undecided(session, kind, self.room, language)
            if kind is Kind.TERM:
                self.referred |= rechecks(session, QUICK_VIA, settings.recheck_share, MOST_RECHECKS, language)
        if kind is Kind.TOPIC:
            references = topic_references(workspace)
            self.referred = {references[id_]: why for id_, why in self.referred.items() if id_ in references}

    def best(self, limit: int) -> list[Any]:
        """Return the best pending candidates, in review order."""
        found, covered = [], set[str]()
        only = {"filters": TermFilters(language=(self.language,))} if self.kind is Kind.TERM else {}
        for candidate in self._listed(0, status=Status.PENDING, limit=limit, **only):
            if self.kind is Kind.TOPIC or candidate.citation_form not in covered:
                found.append(candidate)
                covered.update(candidate.together_with if self.kind is Kind.TERM else ())
        return found

    def named(self, ids: Iterable[str], quotes: int = 0) -> dict[str, Any]:
        """Return the candidates with these ids, in the order given, whatever their status."""
        ids = list(ids)
        found = {candidate.id: candidate for candidate in self._listed(quotes, ids=ids)} if ids else {}
        return {id_: found[id_] for id_ in ids if id_ in found}

    def to_ask(self, ids: Iterable[str], quotes: int = 0) -> dict[str, Any]:
        """Return those of these candidates that are pending, or due for a re-check."""
        return {
            id_: candidate
            for id_, candidate in self.named(ids, quotes).items()
            if candidate.status is Status.PENDING or self.referred.get(id_) is Referral.RECHECK
        }

    def targets(self) -> list[TopicCandidate]:
        """Return the topics that a candidate can be merged into."""
        return self._topics(0, status=Status.ACCEPTED) if self.kind is Kind.TOPIC else []

    def reasons(self, ids: list[str]) -> dict[str, list[str]]:
        """Return the reasons for each term's score. This is slow, so ask only for what is about to be sent."""
        terms = self.workspace.terms(ids=ids, reasons=True) if ids and self.kind is Kind.TERM else []
        return {term.id: term.reasons for term in terms}

    def _listed(self, quotes: int, **which: Any) -> list[Any]:
        found: Sequence[Any]
        if self.kind is Kind.TERM:
            found = self.workspace.terms(contexts=quotes, **which)
        else:
            found = self._topics(quotes and REPORTS_SHOWN, **which)
        # `recommended` is generous, to reach a recall. A suggestion should be the likelier answer.
        return [replace(c, recommended=c.score >= 0.5) if self._calibrated else c for c in found]

    def _topics(self, quotes: int, ids: list[str] | None = None, **which: Any) -> list[TopicCandidate]:
        if ids is not None:
            known = topic_ids(self.workspace)
            ids = [known[reference] for reference in ids if reference in known]
        topics, references = self.workspace.topics(examples=quotes, ids=ids, **which), topic_references(self.workspace)
        return [replace(topic, id=references[topic.id]) for topic in topics if topic.id in references]
