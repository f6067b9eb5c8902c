"""Which reports mention a topic's seeds or its excluding words, and which ones the seeds capture as examples."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from sklearn.preprocessing import normalize
from sqlmodel import Session, col, delete, select

from curation.settings import Settings
from curation.text.analysers import check_models
from curation.text.capitals import truecase
from curation.text.folding import WORD, fold_alone, split_words
from curation.text.languages import ENGLISH, language_of
from curation.text.passages import Floats, pack_vector, unpack_vectors
from curation.text.rejoining import rejoined, with_plain_marks
from curation.text.search import content_lemmas, findable_by, indexed_languages, is_elided, matching_in
from curation.text.stop_words import STOP_WORDS
from curation.text.stored import read_long_forms
from curation.topics.keywords import typed_seeds
from models.bulk import among, insert_all, select_in
from models.database import Database
from models.search import Searched
from models.steering import Capture, SeedVectors
from models.tables import Passage, Report, Topic
from models.vocabulary import Status

# A seed captures up to 20 examples, from its latest 200 mentions and from the recent reports near it in meaning.
_PER_SEED = 20
_MENTIONS_READ = 200
_NEAR = 0.3
_WORTH_OF_MENTION = 0.15
_WORDS_BETWEEN = 1

# Negation is told by the few words on either side, as in NegEx (Chapman and others, 2001). The scope is narrow, since
# "did not close the fire door" is still about a fire door. "No. 2 pump" has a number.
_NEGATION_REACH = 9
_NOT = r"(?:not|never|cannot|\w+n't)"
_OPEN_WORD = rf"(?!(?:{'|'.join(sorted(STOP_WORDS))}) )[^\W\d][\w'-]* "
_SIGN_OF = r"(?:(?:\w+ )?(?:signs?|evidence|indications?|reports?|traces?) of (?:an? |any )?)"
_LISTED = rf"(?:(?:(?:{_OPEN_WORD}){{1,2}}, )*(?:{_OPEN_WORD}){{1,2}}(?:, )?n?or )"
_NEGATED_BY_BEFORE = re.compile(
    rf"(?:^| )(?:(?:no|neither|nor|without(?: an?| any)?) {_SIGN_OF}?{_LISTED}?(?:{_OPEN_WORD})?"
    rf"|{_NOT} (?:(?:be|been|cause|result in) )?(?:an? |any )?)$"
)
_NEGATED_BY_AFTER = re.compile(
    rf"(?:\w+ {_NOT}|{_NOT}) (?:occur|occurred|happen|happened)\b|(?:was|were|has been) ruled out"
)
# "No fire watch was posted" says that something due was left out. Unlike "no fire was seen", it is about that thing.
_LEFT_OUT_BY_AFTER = re.compile(
    r"(?:was|were|is|are|(?:had|has|have) been) (?:\w+ly |ever |being )?"
    r"(?:in place|available|provided|posted|established|set up|installed|fitted|issued|obtained|assigned|given|held"
    r"|written|signed|kept|used|worn|followed|performed|conducted|completed|carried out)\b"
)


class Mention(Enum):
    """How a text mentions a phrase. It is denied if the words stand only negated, or an acronym only as a word."""

    ABSENT = auto()
    DENIED = auto()
    AFFIRMED = auto()


def mentions_in(text: str, phrases: Sequence[str], language: str = ENGLISH) -> list[Mention]:
    """Return how the text mentions each phrase, which is read in the text's language.

    Its words must stand close together, in any order and form: "trip of the main turbine" has "turbine trip".
    """
    tokens = _tokens(text, language)
    words = [(word, at) for at, token in enumerate(tokens) for word in _content_words(token, language)]
    return [_mention(phrase, tokens, words, language) for phrase in phrases]


def _mention(phrase: str, tokens: list[str], words: list[tuple[str, int]], language: str) -> Mention:
    wanted, acronyms, is_negative = _parsed(phrase, language)
    if language != ENGLISH:
        # A compound mentions its parts, and an accent may be missing.
        others = {at: sorted(wanted & findable_by(tokens[at], language)) for _, at in words}
        words = list(dict.fromkeys((one, at) for word, at in words for one in others[at] or [word]))
    found = Mention.ABSENT
    for start in (start for start, (word, _) in enumerate(words) if word in wanted):
        window = words[start : start + len(wanted) + _WORDS_BETWEEN]
        near = {word: at for word, at in reversed(window) if word in wanted}
        if len(near) == len(wanted):
            has_case = all(word.upper() in tokens[near[word]] for word in acronyms)
            is_negated = any(_is_negated(tokens, at, language) for at in near.values())
            after = " ".join(tokens[max(near.values()) + 1 :][:_NEGATION_REACH]).lower()
            if has_case and (is_negated == is_negative or (is_negated and _LEFT_OUT_BY_AFTER.match(after))):
                return Mention.AFFIRMED
            found = Mention.DENIED
    return found


@lru_cache(maxsize=4096)
def _parsed(phrase: str, language: str) -> tuple[set[str], set[str], bool]:
    """Return a phrase's words, those that must be in capitals, and whether it is negative itself, as "no flow" is."""
    tokens = _tokens(truecase(phrase, language), language)
    words = [(word, at) for at, token in enumerate(tokens) for word in _content_words(token, language)]
    acronyms = {word for word, at in words if fold_alone(tokens[at], language).isupper()}
    return {word for word, _ in words}, acronyms, any(_is_negated(tokens, at, language) for _, at in words)


def _tokens(text: str, language: str) -> list[str]:
    return split_words(rejoined(with_plain_marks(text), language), language)


@lru_cache(maxsize=2**16)
def _content_words(token: str, language: str) -> list[str]:
    return [] if is_elided(token) else content_lemmas(token, language)


def _is_negated(tokens: list[str], at: int, language: str) -> bool:
    """Tell whether a word is negated. Outside English only a negation before it counts, with at most a word between."""
    before, after = tokens[max(at - _NEGATION_REACH, 0) : at], tokens[at + 1 : at + _NEGATION_REACH]
    if language != ENGLISH:
        negation, is_open = language_of(language).negation, bool(before and _content_words(before[-1], language))
        reaches = (" ".join(some).lower() for some in (before, before[: len(before) - is_open]))
        return bool(negation) and any(re.search(rf"(?:^| )(?:{negation})$", reach) for reach in reaches)
    return bool(
        _NEGATED_BY_BEFORE.search(" ".join([*before, ""]).lower()) or _NEGATED_BY_AFTER.match(" ".join(after).lower())
    )


def find_mentions(
    session: Session, phrases: Iterable[str], reports: Set[int] | None = None
) -> dict[str, dict[int, Mention]]:
    """Return, by phrase, the reports that have its words, and how they mention it. `reports` narrows the search."""
    likely = {phrase: with_words_of(session, phrase) for phrase in set(phrases)}
    return _read(session, {phrase: ids if reports is None else ids & reports for phrase, ids in likely.items()})


def with_words_of(session: Session, phrase: str) -> set[int]:
    """Return the reports that have all of a phrase's words anywhere, which the search index tells at once."""
    found = set[int]()
    for language in indexed_languages(session, Searched.REPORTS):
        words = " ".join(one for one in _tokens(phrase, language) if _content_words(one, language))
        found |= matching_in(session, Searched.REPORTS, words, language)
    return found


def _read(session: Session, likely: Mapping[str, Iterable[int]]) -> dict[str, dict[int, Mention]]:
    """Read each report once, and return how it mentions the phrases that it is listed under."""
    asked, found = defaultdict(list), {phrase: dict[int, Mention]() for phrase in likely}
    for phrase, ids in likely.items():
        for id_ in ids:
            asked[id_].append(phrase)
    long_forms = read_long_forms(session)
    for report in session.exec(select(Report).where(among(session, col(Report.id), asked))):
        text, *phrases = (_spelled_out(one, long_forms) for one in (report.searched, *asked[report.id]))
        for phrase, mention in zip(asked[report.id], mentions_in(text, phrases, report.language), strict=True):
            found[phrase][report.id] = mention
    return found


def _spelled_out(text: str, long_forms: Mapping[str, str]) -> str:
    """Return the text with the long form of each imported abbreviation in its place."""
    return WORD.sub(lambda word: long_forms.get(fold_alone(word[0]), word[0]), text) if long_forms else text


def having(found: Mapping[str, Mapping[int, Mention]], phrases: Iterable[str], how: Mention) -> set[int]:
    """Return the reports that mention any of the phrases in that way, given what `find_mentions` has found."""
    return {id_ for phrase in phrases for id_, mention in found[phrase].items() if mention is how}


class Matches(NamedTuple):
    """The reports that mention a topic's seeds, that deny one and affirm none, and that have an excluding word.

    None of the `excluded` is among the `mentioning`.
    """

    mentioning: set[int]
    denying: set[int]
    excluded: set[int]


def matches(session: Session, reports: Set[int]) -> defaultdict[int, Matches]:
    """Return which of the reports match each accepted topic's seeds and excluding words, by topic id."""
    seeds, barred = typed_seeds(session, _accepted(session)), _excluded(session, reports)
    found = find_mentions(session, (seed for own in seeds.values() for seed in own), reports)
    by_topic = defaultdict[int, Matches](lambda: Matches(set(), set(), set()))
    for topic in seeds.keys() | barred.keys():
        own, out = seeds.get(topic, []), barred.get(topic, set())
        by_topic[topic] = Matches(having(found, own, Mention.AFFIRMED) - out, _only_denying(found, own), out)
    return by_topic


def _excluded(session: Session, reports: Set[int]) -> dict[int, set[int]]:
    """Return, by accepted topic, those of the reports that mention one of its excluding words."""
    words = {topic.id: topic.excluding for topic in _accepted(session) if topic.excluding}
    found = find_mentions(session, (word for own in words.values() for word in own), reports)
    return {topic: having(found, own, Mention.AFFIRMED) for topic, own in words.items()}


def _only_denying(found: Mapping[str, Mapping[int, Mention]], seeds: list[str]) -> set[int]:
    return having(found, seeds, Mention.DENIED) - having(found, seeds, Mention.AFFIRMED)


def _accepted(session: Session) -> Sequence[Topic]:
    return session.exec(select(Topic).where(Topic.status == Status.ACCEPTED).order_by(col(Topic.id))).all()


def capture(database: Database, settings: Settings, recent: Set[int]) -> None:
    """Find and store the reports that each seed captures as examples, replacing the earlier captures.

    A seed takes the best of the reports that mention it, however old, and of the `recent` ones near it in meaning.
    What it takes does not depend on any other topic.
    """
    with database.read() as session:
        seeds = typed_seeds(session, _accepted(session))
        stored = {row.topic_id: row for row in session.exec(select(SeedVectors))}
        if not (seeds or stored):
            return
        check_models(session, settings)
        rows = [_encoded(settings, id_, own, stored.get(id_)) for id_, own in seeds.items()] if recent else []
        captures = list(_captures(session, rows, recent)) if rows else []
    with database.write() as session:
        session.exec(delete(Capture))
        session.exec(delete(SeedVectors))
        insert_all(session, SeedVectors, (row.model_dump() for row in rows))
        insert_all(session, Capture, captures)


def _encoded(settings: Settings, topic_id: int, seeds: list[str], stored: SeedVectors | None) -> SeedVectors:
    if stored and stored.seeds == seeds:
        return stored
    from curation.text.encoding import load_encoder

    vectors = load_encoder(settings.pinned_encoder).queries(seeds)
    return SeedVectors(topic_id=topic_id, seeds=seeds, vectors=pack_vector(vectors))


def _captures(session: Session, rows: list[SeedVectors], recent: Set[int]) -> Iterator[dict[str, int]]:
    own, last = defaultdict[int, set[int]](set), max(recent)
    for topic, report in session.exec(select(Capture.topic_id, Capture.report_id)):
        own[topic].add(report)
    likely = defaultdict[str, set[int]](set)
    for row in rows:
        for seed in row.seeds:
            # Later batches are left out, since how far their analysis has come is a matter of timing.
            with_words = {id_ for id_ in with_words_of(session, seed) if id_ <= last}
            own[row.topic_id].update(sorted(with_words)[-_MENTIONS_READ:])
            likely[seed] |= with_words
    wanted = {*recent}.union(*(own[row.topic_id] for row in rows))
    found, out = _read(session, {seed: ids & wanted for seed, ids in likely.items()}), _excluded(session, wanted)
    passages = sorted(select_in(session, select(Passage.report_id, Passage.vector), col(Passage.report_id), wanted))
    if not (is_recent := np.array([report in recent for report, _ in passages])).any():
        return
    ids, firsts = np.unique([report for report, _ in passages], return_index=True)
    vectors = normalize(unpack_vectors([vector for _, vector in passages]))
    for row in rows:
        barred = out.get(row.topic_id, set()) | _only_denying(found, row.seeds)
        is_open = np.isin(ids, list({*recent, *own[row.topic_id]} - barred))
        cosines = normalize(unpack_vectors([row.vectors]).reshape(len(row.seeds), -1)) @ vectors.T
        strengths = np.maximum.reduceat(_strengths(cosines, np.median(cosines[:, is_recent], axis=1)), firsts, axis=1)
        for position, (seed, strength) in enumerate(zip(row.seeds, strengths, strict=True)):
            has_it = np.isin(ids, list(having(found, [seed], Mention.AFFIRMED)))
            # The encoder ignores case, and would take an acronym for the word that it spells.
            is_near = (strength >= _NEAR) & (not _parsed(seed, ENGLISH)[1])
            taken = np.flatnonzero(is_open & (has_it | is_near))
            best = np.argsort(-(strength + _WORTH_OF_MENTION * has_it)[taken], kind="stable")[:_PER_SEED]
            for report in ids[taken[best]].tolist():
                yield {"topic_id": row.topic_id, "position": position, "report_id": report}


def _strengths(cosines: Floats, usual: Floats) -> Floats:
    """Rescale each seed's cosines to 0 for its `usual` passage and 1 for itself, whatever the encoder's range."""
    strengths: Floats = (cosines - usual[:, None]) / np.maximum(1 - usual[:, None], 1e-6)
    return strengths
