"""The asset that a report is about, such as an equipment tag or a tail number.

It stays among a report's other columns, so a later export can correct it without making a revision.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from sqlmodel import Session, col, select

from curation.reports.choosing import recall
from curation.reports.conditions import cell_values
from curation.reports.options import NO_COLUMN
from curation.text.ignoring import tag_key
from models.tables import Report

_SEPARATOR = re.compile(r"[,;|\n]")
# What a form has where there is no asset. Otherwise all such reports would be about the same one.
_NO_ASSET = {"", "na", "none", "null", "nan", "unknown", "tbd", "various", "other", "0"}


def asset_columns(session: Session) -> list[str]:
    """Return the columns that have been chosen for the asset, the latest first."""
    chosen = (choice.get("asset", NO_COLUMN) for choice in reversed(list(recall(session).values())))
    return [name for name in dict.fromkeys(chosen) if name != NO_COLUMN]


def assets_in(columns: Mapping[str, Any], names: Iterable[str]) -> list[str]:
    """Return the assets in the first of those columns that a report has, as it spells them."""
    cell = next((columns[name] for name in names if name in columns), None)
    listed = (one.strip() for value in cell_values(cell) for one in _SEPARATOR.split(value))
    return [one for one in listed if tag_key(one) not in _NO_ASSET]


def read_assets(session: Session, *conditions: Any) -> dict[int, list[str]]:
    """Return the assets of each report that meets the conditions and has any, each in its commonest spelling."""
    if not (names := asset_columns(session)):
        return {}
    rows = session.exec(select(Report.id, Report.columns).where(*conditions).order_by(col(Report.id)))
    found = {id_: assets for id_, columns in rows if (assets := assets_in(columns, names))}
    spellings = defaultdict[str, Counter[str]](Counter)
    for asset in (asset for assets in found.values() for asset in assets):
        spellings[tag_key(asset)][asset] += 1
    usual = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}
    return {id_: list(dict.fromkeys(usual[tag_key(one)] for one in assets)) for id_, assets in found.items()}
