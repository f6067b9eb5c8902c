"""Routes for terms and topics."""

from fastapi import APIRouter

from api.web.filters import CandidateQuery, TermQuery
from api.web.parameters import Text, TheTopic, TheWorkspace, found
from curation import Kind
from curation.browsing.results import History
from curation.results import Page, TermCandidate, TopicCandidate
from curation.terms.forecast import Forecast

router = APIRouter(tags=["candidates"])


@router.get("/terms")
def list_terms(workspace: TheWorkspace, asked: TermQuery) -> Page[TermCandidate]:
    """List term candidates, best first."""
    return workspace.browse.terms(**asked.arguments())


@router.get("/forecast")
def get_forecast(workspace: TheWorkspace) -> Forecast:
    """Estimate how many more terms reviewing will find, and how long that will take."""
    return workspace.browse.forecast()


@router.get("/terms/{term_id}")
def get_term(workspace: TheWorkspace, term_id: Text) -> TermCandidate:
    """Get a term candidate, with its contexts."""
    return found(workspace.browse.term(term_id), "term", term_id)


@router.get("/terms/{term_id}/history")
def get_term_history(workspace: TheWorkspace, term_id: Text) -> History:
    """Get the history of decisions on a term."""
    found(workspace.browse.term(term_id, contexts=0), "term", term_id)
    return workspace.browse.history(Kind.TERM, term_id)


@router.get("/topics")
def list_topics(workspace: TheWorkspace, asked: CandidateQuery) -> Page[TopicCandidate]:
    """List topics and their candidates, best first. Merged and superseded ones are listed only by `status`."""
    return workspace.browse.topics(**dict(asked))


@router.get("/topics/{topic_id}")
def get_topic(workspace: TheWorkspace, topic_id: Text) -> TopicCandidate:
    """Get a topic, with example reports."""
    return found(workspace.browse.topic(topic_id), "topic", topic_id)


@router.get("/topics/{topic_id}/history")
def get_topic_history(workspace: TheWorkspace, topic: TheTopic) -> History:
    """Get the history of decisions on a topic."""
    return workspace.browse.history(Kind.TOPIC, topic.id)
