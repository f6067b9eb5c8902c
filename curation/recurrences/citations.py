"""Finding where reports cite other reports. Writers shorten ids: 4172019003 may be cited as 417/19-003, or 19-003."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from curation.text.glossing import glossed
from curation.text.languages import ENGLISH

_REFERRING = re.compile(r"\b(?:report|see\b|refer|document|describ|discuss|similar|previous|prior|ticket|same as)")
_CODE = re.compile(r"(?<![\w./-])(?:[A-Za-z][A-Za-z_/-]{0,24}+)?\d[\w/-]{0,60}(?<=\w)(?![.,]\d)")
_NAMED = re.compile(r"(?:#|\b(?i:report|ticket|case|no\.|number) ?|\b[A-Z]{2,6}s? )$")
_DAY = re.compile(r"\d\d?([/-])\d\d?\1(?:\d\d){1,2}|\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"\d+")
# With fewer digits, a number is as likely a year or an amount.
_FEWEST_DIGITS = 5
_MOST = 50


def find_references(
    text: str, sentences: Iterable[tuple[int, int]], language: str = ENGLISH
) -> dict[str, tuple[int, int]]:
    """Return the codes in a text that may name a report, each with the span of its first sentence."""
    found: dict[str, tuple[int, int]] = {}
    for start, end in sentences:
        if not _NUMBER.search(text, start, end):
            continue
        referring = _REFERRING.search(glossed(text[start:end], language).lower())
        for code in _CODE.finditer(text, start, end):
            long, lettered = sum(map(str.isdigit, code[0])) >= _FEWEST_DIGITS, code[0][0].isalpha()
            named = _NAMED.search(text, max(code.start() - 10, start), code.start())
            # "RHR 2" is a pump, but "report 2" is a report.
            wanted = (referring and (long or lettered)) or (named and (long or not named[0][:2].isupper()))
            if wanted and len(found) < _MOST and not _DAY.fullmatch(code[0]):
                found.setdefault(code[0], (start, end))
    return found


class Register:
    """An index of report ids, for resolving references. A report is known by its position in `names` and `sites`."""

    def __init__(self, names: Sequence[str], sites: Sequence[str | None]) -> None:
        self._sites, self._digits = sites, list(map(_digits, names))
        self._by_name = dict(zip(map(str.casefold, names), count()))
        self._by_ending: dict[str, list[int]] = defaultdict(list)
        for row, digits in enumerate(self._digits):
            self._by_ending[digits[-_FEWEST_DIGITS:]].append(row)

    def cited(self, citing: int, reference: str) -> int | None:
        """Return the report that a reference names, or None if it names no other report or could name several."""
        found = self._by_name.get(reference.casefold())
        if found is None:
            found = next(self._shortened(self._sites[citing], reference), None)
        return None if found == citing else found

    def _shortened(self, site: str | None, reference: str) -> Iterator[int]:
        """Yield the reports that a shortened id can only mean, matching its numbers against the ends of ids.

        A number before those must open the id. Without one, the report must be from the citing report's site.
        """
        numbers, digits = _NUMBER.findall(reference), self._digits
        for at in reversed(range(max(len(numbers) - 1, 1))):
            if len(ending := "".join(numbers[at : at + 2])) < _FEWEST_DIGITS:
                continue
            near = self._by_ending.get(ending[-_FEWEST_DIGITS:], ())
            if at and len(opening := numbers[at - 1]) > 1:
                near = [row for row in near if digits[row].startswith(opening)]
            else:
                near = [row for row in near if self._sites[row] == site or digits[row] == ending]
            if len(fits := [row for row in near if digits[row].endswith(ending)]) == 1:
                yield fits[0]


def _digits(name: str) -> str:
    return name if name.isdecimal() else "".join(_NUMBER.findall(name))
