"""The words that termbases and glossaries use for a status, a type and a part of speech."""

import re
from functools import lru_cache
from unicodedata import normalize

from curation.errors import InputError
from curation.termbase.entries import Entry, EntryTerm, Extra, PartOfSpeech, TermType
from models.vocabulary import DISCOURAGED, TermStatus

STATUS, TYPE, PART_OF_SPEECH = "administrativeStatus", "termType", "partOfSpeech"
TBX_STATUSES = {status: f"{status}Term-admn-sts" for status in TermStatus}
TBX_TYPES = {type_: type_.replace(" form", "Form") for type_ in TermType}
CATEGORIES = {
    **dict.fromkeys(["administrativestatus", "normativeauthorization", "usagestatus", "termstatus", "status"], STATUS),
    **dict.fromkeys(["termtype", "type"], TYPE),
    **dict.fromkeys(["partofspeech", "pos"], PART_OF_SPEECH),
}
_STATUSES = {
    **{str(status): status for status in TermStatus},
    **dict.fromkeys(["allowed", "permitted"], TermStatus.ADMITTED),
    **dict.fromkeys(
        ["notrecommended", "forbidden", "prohibited", "donotuse", "avoid", "rejected", "banned"], TermStatus.DEPRECATED
    ),
    **dict.fromkeys(["dontuse", "nottobeused", "notallowed", "blocked", "blacklisted"], TermStatus.DEPRECATED),
    **dict.fromkeys(["nonterm", "discouraged", "neveruse", "notpermitted"], TermStatus.DEPRECATED),
    # TBX's values, as German, French, Spanish and Italian termbases have them.
    **dict.fromkeys(["bevorzugt", "privilégié", "preferido", "preferito"], TermStatus.PREFERRED),
    **dict.fromkeys(["erlaubt", "zugelassen", "admis", "toléré", "admitido", "ammesso"], TermStatus.ADMITTED),
    **dict.fromkeys(["verboten", "abgelehnt", "interdit", "déconseillé", "àéviter"], TermStatus.DEPRECATED),
    **dict.fromkeys(["nichtverwenden", "nichterlaubt", "prohibido", "vietato"], TermStatus.DEPRECATED),
    **dict.fromkeys(["veraltet", "obsolète", "désuet", "obsoleto"], TermStatus.SUPERSEDED),
    **dict.fromkeys(["obsolete", "outdated", "withdrawn", "retired", "discontinued"], TermStatus.SUPERSEDED),
}
# These speak of a term under any heading. "Blocked" or "obsolete" may be said of the thing that it names.
_ABOUT_TERMS = {
    "deprecated",
    "forbidden",
    "donotuse",
    "dontuse",
    "neveruse",
    "nottobeused",
    "notrecommended",
    "nonterm",
}
_ABOUT_TERMS |= {"verboten", "nichtverwenden", "interdit", "déconseillé", "àéviter", "prohibido", "vietato"}
_SUCCESSORS = {"useinstead", "replacedby", "isreplacedby", "supersededby"}
# These say nothing against a term, and are kept as they are.
_NEUTRAL = {"standardized", "legal", "regulated", "approved", "accepted", "proposed", "pending", "draft", "new"}
_NEUTRAL |= {"active", "current", "valid", "validated", "verified", "reviewed", "inreview", "final", "recommended"}
_NEUTRAL |= {"ok", "unprocessed", "provisionallyprocessed", "finalized"}
YES, NO = {"yes", "y", "true", "x", "1", "ja", "oui", "wahr", "vrai", "✓"}, {"no", "n", "false", "0", "-"}
NO |= {"nein", "non", "falsch", "faux", "n/a"}
# Excel saves TRUE and FALSE in its user's language.
YES |= {
    "verdadero",
    "verdadeiro",
    "vero",
    "waar",
    "prawda",
    "pravda",
    "sant",
    "sann",
    "tosi",
    "igaz",
    "истина",
    "sí",
    "✔",
}
NO |= {"falso", "onwaar", "fałsz", "nepravda", "falskt", "usann", "epätosi", "hamis", "ложь"}
_ABOUT_USE = re.compile(
    "status|statut|estado|^stato|^use$|usage|verwendung|authori[sz]ation|accepta(?:nce|bility)|evaluation"
)
# TBX's own processStatus and elementWorkingStatus are about the work on an entry, and never about its terms' use.
_A_STATUS = re.compile("(?<!process)(?<!working)status|authori[sz]ation")
_TYPES = {type_.replace(" ", ""): type_ for type_ in TermType} | {"longform": TermType.FULL_FORM}
_TYPES |= {"abbrev": TermType.ABBREVIATION}
_PARTS = {
    **{str(part): part for part in PartOfSpeech},
    "n": PartOfSpeech.NOUN,
    "v": PartOfSpeech.VERB,
    "adj": PartOfSpeech.ADJECTIVE,
    "adv": PartOfSpeech.ADVERB,
}


@lru_cache(maxsize=1024)
def squeezed(words: str) -> str:
    """Return the text in lower case without spaces or punctuation, so that part_of_speech equals partOfSpeech."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", words).lower())


def pick(term: EntryTerm, category: str, value: str, *, strict: bool = True) -> bool:
    """Set the term's status, type or part of speech from a file's value, and return whether the value was used.

    If `strict`, an unknown status is refused: it may forbid the term, which would then pass for an approved one.
    """
    word = squeezed(value)
    if category == TYPE:
        term.type = term.type or _TYPES.get(word)
        return word in _TYPES and term.type is _TYPES[word]
    if category == PART_OF_SPEECH:
        term.part_of_speech = term.part_of_speech or _PARTS.get(word)
        return word in _PARTS and term.part_of_speech is _PARTS[word]
    word = _status_word(value)
    if (status := _STATUSES.get(word)) is None:
        if strict and word not in _NEUTRAL:
            raise InputError(f"The status {value!r} of {term.text!r} is none of {', '.join(TermStatus)}.")
        return False
    # Of two statuses, the worse holds.
    term.status = max(status, term.status, key=list(TermStatus).index) if term.status else status
    return True


def heed_warnings(terms: list[EntryTerm], fields: list[Extra]) -> None:
    """Give terms without a status any discouraging one that a tool's own field states."""
    for field in fields:
        status = warning_in(field.category or "", field.text)
        for term in terms if status else ():
            # A field may only repeat the term, as rdfs:label does.
            if field.language in {None, term.language} and squeezed(field.text) != squeezed(term.text):
                term.status = term.status or status


def warning_in(name: str, value: str) -> TermStatus | None:
    """Return the discouraging status that a field states, as `Usage: do not use` and `Forbidden: yes` do."""
    if squeezed(name) in _SUCCESSORS and value and value.lower() not in NO:
        return TermStatus.SUPERSEDED
    if _ABOUT_USE.search(squeezed(name)):
        # MultiTerm joins several values with |, and a reason may follow a value.
        said = [status_of(one) for one in re.split(r"[;,.(]| [-–—] ", value, maxsplit=1)[0].split("|")]
    else:
        said = [status_of(value)] if _status_word(value) in _ABOUT_TERMS else []
    return next((status for status in (flagged(name, value), *said) if status in DISCOURAGED), None)


def flagged(name: str, value: str) -> TermStatus | None:
    """Return the status that a field is named after, if its value is yes. `Allowed: no` is `Not allowed: yes`."""
    if value.lower() in {"no", "n", "false"}:
        return status_of(f"not {name}")
    return status_of(name) if value.lower() in YES else None


def status_of(value: str) -> TermStatus | None:
    """Return the status that a word stands for, if it is known."""
    return _STATUSES.get(_status_word(value))


def unknown_statuses(entry: Entry) -> list[str]:
    """Return the unrecognised values in tools' own status fields, for terms that are left with no status."""
    unmarked = [term for term in entry.terms if not term.status]
    fields = [field for term in unmarked for field in term.extras]
    fields += [one for one in entry.extras if any(one.language in {None, term.language} for term in unmarked)]
    said = (field.text for field in fields if field.text and _A_STATUS.search(squeezed(field.category or "")))
    return [text for text in said if (word := _status_word(text)) not in _STATUSES and word not in _NEUTRAL]


def _status_word(value: str) -> str:
    word = squeezed(value)
    return word if word in _STATUSES else word.removesuffix("admnsts").removesuffix("term")
