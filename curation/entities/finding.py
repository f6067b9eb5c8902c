"""Finding named entities in reports, with spaCy."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import simplemma

from curation.errors import TermtideError
from curation.ids import term_id
from curation.text.folding import fold
from curation.text.languages import ENGLISH
from curation.text.library import Language
from curation.text.normalising import normalise
from curation.text.passages import BLANK_LINE, split
from curation.text.pipelines import open_pipeline
from curation.text.rejoining import is_known
from curation.text.stop_words import STOP_WORDS
from models.summaries import EntityMention
from models.tables import Report

_UNUSED = ["tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
# Amounts and times name nothing that reports could share.
_NOT_NAMES = {"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
_PLACES = {"GPE", "LOC"}
# The head of an organisation's name: "Environmental Protection Agency", "Department of Energy".
_DESIGNATOR = re.compile(
    r"(?i)\w \b(?:administration|agency|association|authority|bureau|commission|committee|company|corp|corporation"
    r"|council|department|inc|institute|llc|ltd|ministry|university)\.?(?:$| of | for )"
    r"|^(?:bureau|department|institute|ministry|university) (?:of|for) "
)
_TRIMMINGS = re.compile(r"(?i)^(?:the|an?)\s+|^\W+|'s$|\s*[(\[][^)\]]*$|[^\w.)\]]+$")
_LONGEST_NAME = 100


def find_entities(reports: Sequence[Report], model: str) -> list[EntityMention]:
    """Return one mention for each entity in each report, with its commonest spelling and label there.

    Each paragraph is read alone, so that no name runs from a heading into the text under it.
    """
    paragraphs = [
        (" ".join(paragraph.split()), report.id)
        for report, content in ((report, report.content) for report in reports)
        for start, end in split(content)
        for paragraph in BLANK_LINE.split(normalise(content[start:end], report.language).text)
        if not _is_heading(paragraph)
    ]
    found: dict[tuple[int, int], Counter[tuple[str, str]]] = defaultdict(Counter)
    recogniser = load_recogniser(model)
    is_general = recogniser.meta["name"].startswith("core_") and recogniser.lang == ENGLISH
    for doc, report_id in recogniser.pipe(paragraphs, as_tuples=True, batch_size=32):
        for entity in doc.ents:
            if entity.label_ in _NOT_NAMES or not _is_name(text := _TRIMMINGS.sub("", entity.text)):
                continue
            if kind := checked_kind(text, entity.label_) if is_general else entity.label_.lower():
                found[term_id(fold(text)), report_id][text, kind] += 1
    commonest = {ids: counts.most_common(1)[0][0] for ids, counts in found.items()}
    return [
        EntityMention(entity_id=entity_id, report_id=report_id, text=text, label=label)
        for (entity_id, report_id), (text, label) in commonest.items()
    ]


def checked_kind(name: str, label: str) -> str | None:
    """Return the kind that a name's own words bear out, or "other". None if it is only an ordinary word.

    spaCy's general pipelines learnt from news, and take a report's systems and roles for organisations and people.
    """
    words = name.split()
    if name.islower() or (len(words) == 1 and name.istitle() and is_known(name) and not _is_proper(name)):
        return None
    if _DESIGNATOR.search(name):
        return "organisation"
    return "place" if label in _PLACES and _is_proper(words[-1]) else "other"


def _is_proper(word: str) -> bool:
    """Tell whether the dictionary has the word only with a capital. An acronym may look like one by chance."""
    return word.istitle() and simplemma.lemmatize(word.lower(), lang="en").istitle()


def readable(reports: Sequence[Report], model: str) -> list[Report]:
    """Return the reports in the model's language. spaCy has the code xx for a model of any."""
    return [report for report in reports if load_recogniser(model).lang in {report.language, "xx"}]


def _is_heading(paragraph: str) -> bool:
    """Tell whether a paragraph is a heading in title case, which the recogniser would take for one long name."""
    words = [word for word in paragraph.split() if word[0].isalpha() and word.lower() not in STOP_WORDS]
    return all(word[0].isupper() for word in words) and not paragraph.rstrip().endswith(".")


def _is_name(text: str) -> bool:
    return 1 < len(text) <= _LONGEST_NAME and any(map(str.isalpha, text)) and text.lower() not in STOP_WORDS


@lru_cache(maxsize=1)
def load_recogniser(name: str) -> Language:
    """Load a spaCy pipeline with only what finding entities needs. Refuse one that cannot find them."""
    pipeline = open_pipeline(name, _UNUSED)
    if not any("doc.ents" in pipeline.get_pipe_meta(pipe).assigns for pipe in pipeline.pipe_names):
        raise TermtideError(f"The spaCy model {name!r} finds no entities. Choose one such as en_core_web_sm.")
    # In spaCy's own models it serves only the tagger and the parser, and takes as long as the recogniser's own.
    if "tok2vec" in pipeline.pipe_names and not pipeline.get_pipe("tok2vec").listeners:  # type: ignore[attr-defined]
        pipeline.remove_pipe("tok2vec")
    return pipeline
