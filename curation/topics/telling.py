"""Keywords for topics whose reports an expert chose."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from math import log

from sqlmodel import Session, col, select

from curation.text.corpus import Corpus
from curation.text.folding import fold
from curation.topics.phrases import Phrases, find_phrases
from models.tables import Term, Topic
from models.vocabulary import Status

KEYWORDS_KEPT = 30


def read_phrases(session: Session, corpus: Corpus) -> Phrases:
    accepted = session.exec(select(Term.text).where(Term.status == Status.ACCEPTED).order_by(col(Term.id)))
    return find_phrases(corpus, {fold(text).lower(): text for text in accepted})


def telling_phrases(groups: list[Collection[int]], of_report: Mapping[int, list[str]]) -> list[list[str]]:
    """Each group's phrases by their part in its divergence from all the reports. It needs no model to be loaded."""
    everywhere = Counter(phrase for phrases in of_report.values() for phrase in set(phrases))
    telling = []
    for group in groups:
        inside = Counter(phrase for id_ in group for phrase in set(of_report[id_]))
        lifts = {phrase: count / len(group) * len(of_report) / everywhere[phrase] for phrase, count in inside.items()}
        # In a group of all the reports no phrase diverges, and the commonest say most.
        ranked = sorted(lifts, key=lambda one: (-(inside[one] - 0.5) * log(lifts[one]), -inside[one], one))
        telling.append([phrase for phrase in ranked if lifts[phrase] >= 1][:KEYWORDS_KEPT])
    return telling


def describe_made_topics(session: Session, corpus: Corpus, examples: Mapping[int, set[int]]) -> None:
    """A topic that has examples but no seeds takes its keywords from them."""
    groups = defaultdict(list)
    for report, topics in examples.items():
        for topic_id in topics:
            groups[topic_id].append(report)
    made = select(Topic).where(col(Topic.batch_id).is_(None), col(Topic.split_from).is_(None))
    accepted = session.exec(made.where(Topic.status == Status.ACCEPTED))
    if bare := [topic for topic in accepted if not topic.features and topic.seeds is None and topic.id in groups]:
        found = telling_phrases([groups[topic.id] for topic in bare], read_phrases(session, corpus).of_report)
        for topic, keywords in zip(bare, found, strict=True):
            topic.keywords = keywords
