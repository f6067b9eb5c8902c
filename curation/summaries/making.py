"""Making one report's summary, or its answer to a question. Each method imports only the models that it needs."""

from curation.summaries.extracting import Sentences, retraction_in, summary_of
from curation.summaries.requests import Request
from curation.text.capitals import truecase
from curation.text.ignoring import Ignored
from curation.text.sentences import sentence_spans, sentences
from models.summaries import ReportSummary
from models.tables import Report


def make_summary(report: Report, request: Request, encoder: str, ignored: Ignored) -> ReportSummary:
    """Return a report's summary or answer, not yet stored. A summary leaves out the title, which is shown beside it."""
    question, model = request.question, request.model
    content, text = map(ignored.without_passages, (report.content, report.text))
    summary = ReportSummary(report_id=report.id, question=question, generated=request.generated, model=model, text=None)
    if request.generated:
        from curation.summaries.writing import written_answer, written_summary

        if question:
            summary.text = written_answer(question, _readable(content), model, encoder) or None
        else:
            written = written_summary(_readable(text), model, encoder)
            summary.text = " ".join(filter(None, [written, retraction_in(sentences(text))])) or None
    elif question:
        summary.text, summary.evidence, summary.confidence = _quoted_answer(question, content, model)
    else:
        summary.text = summary_of(Sentences.of(text, encoder, report.language))
    return summary


def _quoted_answer(question: str, text: str, model: str) -> tuple[str, str, float] | tuple[None, None, None]:
    """Return the span that answers a question, the sentences that it is in, and the model's confidence."""
    from curation.pretrained.answering import load_reader

    span = load_reader(model).answer(question, _readable(text))
    if span is None or not (answer := " ".join(text[span.start : span.end].split())):
        return None, None, None
    ends = [at for start, end in sentence_spans(text) if start < span.end and span.start < end for at in (start, end)]
    return answer, " ".join(text[min([span.start, *ends]) : max([span.end, *ends])].split()), span.confidence


def _readable(text: str) -> str:
    """Recase a text that is mostly in capitals, since the models know few such words. No offset moves."""
    return truecase(text) if sum(map(str.isupper, text)) > sum(map(str.islower, text)) else text
