"""Detecting which of a table's columns hold the text, id, date, site, title, asset and language."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from curation.errors import InputError
from curation.files.tables import listed
from curation.reports.dates import is_date
from curation.text.ignoring import is_code
from curation.text.languages import LANGUAGES

# Each column's filled cells, in some of the rows.
type Sample = Mapping[str, Sequence[str]]
# Each column's heading in its own capitals, which show the words of one such as EventDate.
type Written = Mapping[str, str]

_KIND = r"(?:report|record|case|incident|event|ticket|document|doc|issue|work ?order|wo|complaint|finding|accession)"
_NUMBER = r"(?:id|identifier|number|num|no|nr|ref|reference|key|#)"
_WHEN = r"(?:date|datetime|timestamp|time)"
_TEXT = re.compile(rf"(?:{_KIND} |full |long |problem )?(?:text|narrative|description|body|content|abstract)s?")
_PROSE = re.compile(r"(?:\w+ )?(?:report|summary|synopsis|comment|note|remark|detail|message|observation|title)s?")
_ID = re.compile(rf"(?:{_KIND} ?)?{_NUMBER}")
_EVENT = "event|incident|occurrence|accident|fail|failure"
_EVENT_DATE = rf"(?:{_EVENT}) ?{_WHEN}|{_WHEN} ?(?:of ?)?(?:{_EVENT}|occur\w+)|occurred.*"


def _translated(role: str) -> str:
    """Return a pattern for a column's name in the other languages."""
    return "|".join(one.headings[role] for one in LANGUAGES.values() if role in one.headings)


# In each, the first pattern that any column fits decides.
_NAMES = {
    "date": [
        "date",
        _EVENT_DATE,
        rf"(?:{_WHEN} (?:of )?)?(?:report|reported|created|creation|opened|raised|submitted)(?: ?{_WHEN}| at| on)?",
        rf"(?!.*(?:birth|due|expir)).*\b(?:{_WHEN}|day|when)\b.*",
        # As databases name them: ACTSTARTDATE, CHANGE_DT, SAP's ERDAT.
        r"(?!.*(?:birth|due|expir|update|candidate|validate|mandate)).*(?:date?|datum| dt| dttm| ts)",
        _translated("date"),
        "month|period",
        "year",
    ],
    "site": [
        "site",
        r"(?:site|plant|facility|location|locale|station|place)(?: ?(?:name|id|code|reference))?",
        _translated("site"),
    ],
    "title": ["title", rf"(?:{_KIND} )?(?:title|subject|head ?line)", _translated("title")],
    "asset": [
        "asset",
        rf"(?:asset|equipment|equip|eqpt|machine|vehicle|component|tail|fleet) ?(?:tag|code|{_NUMBER})(?: ?{_NUMBER})?",
        rf"tag(?: ?{_NUMBER})?|(?:aircraft |vehicle )?(?:registration|reg)(?: ?{_NUMBER})?|functional location|floc",
        rf"(?:asset|equipment) ?name|equipment|machine|vehicle|serial(?: ?{_NUMBER})?",
    ],
    "language": [rf"(?:{_KIND} |text )?(?:language|lang)(?: ?code)?|langue|sprache|taal|idioma|lingua"],
}
_USUAL = re.compile("|".join([_TEXT.pattern, _PROSE.pattern, _ID.pattern, *_NAMES["date"][:3], *_NAMES["site"]]))
_CODE = re.compile(r"(?=.*\d)(?!-?\d+\.\d+$)[\w./:#-]{3,40}")
_BETWEEN_WORDS = re.compile(r"[_.:-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]{2,}")
# The text column must have this many times the prose of any other.
_CLEAR_LEAD = 3
_WORDS_IN_PROSE = 3


def is_usual(name: str) -> bool:
    """Return whether tables of reports often have a column of this name."""
    return bool(_USUAL.fullmatch(_spaced(name)))


def is_text(name: str) -> bool:
    """Return whether a column of this name holds a report's text, as a rule. Of a nested one, the last key counts."""
    return bool(_TEXT.fullmatch(_spaced(name.rpartition(".")[2])))


def is_event_date(name: str) -> bool:
    """Return whether a column of this name dates the event itself, and not its report."""
    return bool(re.fullmatch(_EVENT_DATE, _spaced(name)))


def is_event_time(name: str) -> bool:
    """Return whether a clock time in a column of this name is that of the event, and not of its report."""
    return bool(re.fullmatch(rf"{_EVENT_DATE}|{_WHEN}(?:(?:/| | and | & )time)?", _spaced(name)))


def text_heading(place: str, sample: Sample, headings: Mapping[str, str], written: Written) -> str:
    """Return the heading "text", or else the one with several times the prose of any other.

    Repeated values count once. If no column stands out, it raises `InputError` to ask the user.
    """
    if "text" in headings.values():
        return "text"
    words, cells = Counter[str](), Counter[str]()
    for name, values in sample.items():
        words[headings[name]] += sum(len(_WORD.findall(value, 0, 5000)) for value in set(values))
        cells[headings[name]] += len(set(values))
    spaced = {name: _spaced(written.get(name, name)) for name in words}
    named = [name for name in words if _TEXT.fullmatch(spaced[name])]
    prose = [
        name
        for name, count in words.most_common()
        if name in named or (count and (_PROSE.fullmatch(spaced[name]) or count >= _WORDS_IN_PROSE * cells[name]))
    ]
    # A title or a site is read as that, unless it is all the prose there is.
    close = {name for name in prose if words[name] * _CLEAR_LEAD > words[prose[0]] and not _has_role(spaced[name])}
    rivals = [name for name in prose[1:] if (name in named and words[name]) or name in close]
    if len(named) == 1 and _has_role(spaced[prose[0]]) and rivals == named:
        return named[0]
    if len(words) == 1 and not (prose or words.total()):
        raise InputError(f"{place}: its only column, {listed(words)}, holds no words. To read it, use --text-column.")
    if len(words) == 1 or (prose and not rivals):
        return prose[0] if prose else next(iter(words))
    choices = listed([prose[0], *rivals] if prose else words)
    raise InputError(
        f"{place}: which column holds the reports' text? Choose with --text-column, from: {choices}. "
        "Give it several times to join columns."
    )


def id_columns(sample: Sample, rows: int, written: Written) -> list[str]:
    """Return the id column, in a list that is empty if there is none.

    It is "id", or else one with a different value in each row that is named like an id, or comes first and holds codes.
    """
    if "id" in sample:
        return ["id"]
    unique = [name for name, values in sample.items() if len(set(values)) == rows > 0 and not _counts_rows(values)]
    named = [name for name in unique if _ID.fullmatch(_spaced(written.get(name, name)))]
    first = next(iter(sample), "")
    heading = written.get(first, first)
    if first in unique and rows > 1 and (not named or re.search(rf"\b{_NUMBER}$", _spaced(heading))):
        is_a_date = _fits("date", heading) or all(map(_is_written_date, sample[first]))
        if not is_a_date and all(map(_CODE.fullmatch, sample[first])):
            return [first]
    return named[:1]


def repeated_keys(sample: Sample, written: Written) -> list[str]:
    """Return the columns that are named like a report's id and repeat a value, as if reports had several rows."""
    named = (name for name in sample if _ID.fullmatch(_spaced(written.get(name, name))))
    return [name for name in named if len(set(sample[name])) < len(sample[name])]


def named_columns(role: str, sample: Sample, written: Written | None = None) -> list[str]:
    """Return the columns whose names best fit a role: any but the text and the id. Several are a tie."""
    spaced = {name: _spaced((written or {}).get(name, name)) for name, values in sample.items() if values}
    for pattern in _NAMES[role]:
        fitting = [name for name in spaced if re.fullmatch(pattern, spaced[name])]
        if role == "date" and pattern != "date":
            fitting = [name for name in fitting if sum(map(is_date, sample[name][:50])) * 2 > len(sample[name][:50])]
        if role == "asset" and pattern not in _NAMES[role][:2]:
            # Such a column may as well hold kinds of equipment, or keywords.
            fitting = [name for name in fitting if sum(map(is_code, sample[name][:50])) * 2 > len(sample[name][:50])]
        if fitting:
            return fitting
    return []


def _has_role(name: str) -> bool:
    return any(_fits(role, name) for role in _NAMES)


def _fits(role: str, name: str) -> bool:
    # The Italian for a date may be the English "data", so only its values can tell.
    return any(re.fullmatch(pattern, _spaced(name)) for pattern in _NAMES[role] if pattern != _translated("date"))


def _is_written_date(value: str) -> bool:
    """Return whether a value is a date and not just digits, since many ids would pass for a spreadsheet's date."""
    return not value.isdigit() and is_date(value)


def _counts_rows(values: Sequence[str]) -> bool:
    """Return whether the values only number the rows. They are no ids, since the next file would repeat them."""
    return all(value == str(number) for number, value in enumerate(values, int(values[0] != "0")))


def _spaced(name: str) -> str:
    """Return a heading as words in lower case: "event date" for EVENT_DATE or EventDate."""
    return " ".join(_BETWEEN_WORDS.sub(" ", name[:100]).split()).casefold()
