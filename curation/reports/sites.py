"""Sites: reading them from a cell, folding their spellings, and following analysts' merges and groups."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from typing import Self

from sqlmodel import Session, col, func, select

from models.rules import Rule
from models.tables import Report
from models.vocabulary import RuleKind

_SEPARATOR = re.compile(r"[;|\n]")
# "Salem 1, 2" and "Salem Units 1 & 2" name two sites each.
_NUMBERED = re.compile(r"(?i)(.*?\D)(\d{1,2}(?:\s*(?:[,&/]|,? and )\s*\d{1,2})+)")
# A name that ends in a number is a site of its own, except that "Watts Bar, Unit 1" is one.
_ENDS_IN_NUMBER = re.compile(r"\D+\d{1,2}")
_BARE_UNIT = re.compile(r"(?i)unit \w+")
_UNIT = re.compile(r"(?: unit)? \d+")


@lru_cache(maxsize=2**14)
def site_key(name: str) -> str:
    """Return what a site's spellings share: its words and numbers, without case, accents and punctuation."""
    plain = "".join(one for one in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(one))
    return " ".join(re.findall(r"\d+|[^\W\d_]+", re.sub("['’]", "", plain))) or plain.strip()


def sites_in(cell: str | None, known: Container[str] = ()) -> list[str]:
    """Return the sites that a cell lists, as it spells them.

    A comma may be part of a name, as in "Paris, France". So what follows one is another site only if it is numbered, or
    its key is `known`.
    """
    found = []
    for listed in (" ".join(one.split()) for one in _SEPARATOR.split(cell or "")):
        if (numbered := _NUMBERED.fullmatch(listed)) and not re.search(r"\d", numbered[1]):
            stem = re.sub(r"(?i)\b(unit)s\b", r"\1", numbered[1])
            found += [stem + number for number in re.findall(r"\d+", numbered[2])]
            continue
        names: list[str] = []
        for part in filter(None, map(str.strip, listed.split(","))):
            if not names or _is_another(part, names[-1], known):
                names.append(part)
            else:
                names[-1] += f", {part}"
        found += names
    return found


def _is_another(part: str, before: str, known: Container[str]) -> bool:
    if _BARE_UNIT.fullmatch(part):
        return bool(_BARE_UNIT.fullmatch(before))
    return site_key(part) in known or bool(_ENDS_IN_NUMBER.fullmatch(part))


class Sites:
    """A workspace's sites, each under one name: the one that it was merged into, or else its usual spelling."""

    def __init__(self, cells: Mapping[str, int], rules: Iterable[Rule] = ()) -> None:
        """Take the number of reports that have each cell, and the standing rules, oldest first."""
        self._leading = {site_key(one.partition(",")[0]) for cell in cells for one in _SEPARATOR.split(cell)}
        self._listed = {cell: sites_in(cell, self._leading) for cell in cells}
        spellings = Counter[str]()
        for cell, names in self._listed.items():
            spellings.update(dict.fromkeys(names, cells[cell]))
        self._names: dict[str, str] = {}
        for name in sorted(spellings, key=lambda name: (name.islower(), name.isupper(), -spellings[name], name)):
            self._names.setdefault(site_key(name), name)
        spelled, self._grouped = dict(self._names), defaultdict[str, list[str]](list)
        for rule in rules:
            if rule.kind is RuleKind.MERGE:
                into = spelled.setdefault(site_key(rule.target), rule.target)
                merged = {self._names.setdefault(site_key(one), one) for one in (rule.subject, into)}
                self._names |= {key: into for key, name in self._names.items() if name in merged}
            elif rule.kind is RuleKind.GROUP:
                self._grouped[self.group(rule.target) or rule.target].append(rule.subject)

    @classmethod
    def read(cls, session: Session) -> Self:
        """Read the sites of all reports."""
        cells = session.exec(select(Report.site, func.count()).group_by(col(Report.site)))
        rules = select(Rule).where(col(Rule.withdrawn_at).is_(None)).order_by(col(Rule.id))
        return cls({cell: count for cell, count in cells if cell}, session.exec(rules))

    @property
    def names(self) -> list[str]:
        """The sites that some report is from, in alphabetical order."""
        return sorted({name for cell in self._listed for name in self.of(cell)}, key=site_key)

    @property
    def groups(self) -> dict[str, set[str]]:
        """The sites of each group."""
        return {group: set[str]().union(*map(self._meant, names)) for group, names in sorted(self._grouped.items())}

    def group(self, name: str) -> str | None:
        """Return the group that has this name in any spelling, or None."""
        return next((group for group in self._grouped if site_key(group) == site_key(name)), None)

    def named(self, name: str) -> str | None:
        """Return the site that has this name in any spelling, or None."""
        return self._names.get(site_key(name))

    def listed(self, cell: str | None) -> list[str]:
        """Return the sites that a cell lists, as it spells them. A name that some cell begins with is a site."""
        return self._listed.get(cell or "") or sites_in(cell, self._leading)

    def of(self, cell: str | None) -> list[str]:
        """Return the distinct sites of a report with this cell."""
        return list(dict.fromkeys(self.named(name) or name for name in self.listed(cell)))

    def matching(self, asked: str) -> set[str]:
        """Return the sites that a filter means: those of a group, or of any name that it lists."""
        if group := self.group(asked):
            return self.groups[group] | set(filter(None, [self.named(asked)]))
        return set[str]().union(*map(self._meant, self.listed(asked)))

    def cells_matching(self, asked: str) -> list[str]:
        """Return the cells that list a site which the filter means."""
        meant = self.matching(asked)
        return [cell for cell in self._listed if not meant.isdisjoint(self.of(cell))]

    def _meant(self, asked: str) -> set[str]:
        """Return the site of that name with its numbered units, or if there is none, all whose names have the words."""
        key = site_key(asked)
        if key in self._names:
            units = (one for one in self._names if one.startswith(key) and _UNIT.fullmatch(one, len(key)))
            return {self._names[one] for one in (key, *units)}
        return {name for one, name in self._names.items() if f" {key} " in f" {one} "}
