"""Using summaries or answers in place of the reports' text when discovering topics."""

from collections.abc import Sequence

from curation.messages import Progress
from curation.settings import Settings
from curation.summaries.requests import Request
from curation.summaries.storing import summaries_of
from curation.text.analysers import analyser_for
from curation.text.corpus import Corpus
from models.database import Database
from models.tables import Report
from models.vocabulary import TopicInput

_ANSWERS = {TopicInput.ANSWER, TopicInput.GENERATED_ANSWER}
_GENERATED = {TopicInput.GENERATED_SUMMARY, TopicInput.GENERATED_ANSWER}


def stand_ins(database: Database, settings: Settings, report_ids: Sequence[int], progress: Progress) -> Corpus | None:
    """Return the reports' summaries or answers as an analysed corpus, or None if `topic_input` is the text.

    A report that gives no answer has its summary instead, so that none drops out.
    """
    if settings.topic_input is TopicInput.TEXT:
        return None
    question = settings.topic_question if settings.topic_input in _ANSWERS else None
    texts: dict[int, str] = {}
    wanted = Request.of(settings, question, settings.topic_input in _GENERATED)
    for request in (wanted, Request.of(settings, None, generated=False)):
        left = [id_ for id_ in report_ids if id_ not in texts]
        gists = summaries_of(database, left, request, settings.pinned_encoder, progress)
        texts |= {gist.report_id: gist.text for gist in gists if gist.text}
    reports = [Report(id=id_, text=texts[id_], batch_id=0, name="", fingerprint="", source="") for id_ in sorted(texts)]
    passages = analyser_for(settings).analyse(reports)
    for number, passage in enumerate(passages):
        passage.id = number
    return Corpus(passages)
