"""The layouts of well-known tools' exports. Each is the default for its tables, which a user's choice overrides."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from curation.files.grids import Quoting
from curation.files.jira import wiki_text
from models.vocabulary import DateOrder


@dataclass(frozen=True, slots=True, kw_only=True)
class Export:
    """A tool's layout, which a table has if it has all of the columns in `signs`.

    Of a role's columns the first that the table has is taken, and the later dates serve where a row lacks that one.
    A file without a header gets `header` if its first row, joined by tabs, begins as `first_row` says.
    """

    name: str = ""
    signs: tuple[str, ...] = ()
    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)
    date_order: DateOrder | None = None
    quoting: Quoting | None = None
    markup: Callable[[str], str] | None = None
    title_suffices: bool = False
    header: tuple[str, ...] = ()
    first_row: str = ""

    def choice(self, names: Collection[str]) -> dict[str, Any]:
        """Return this layout's columns for a table, in the form that is remembered."""
        found = {role: [name for name in listed if name in names] for role, listed in self.roles.items()}
        choice = {role: its[:1] if role == "text" else its[0] for role, its in found.items() if its}
        return choice | ({"date_order": self.date_order} if self.date_order else {})


def _jira(
    key: str, *signs: str, summary: str = "summary", description: str = "description", created: str = "created"
) -> Export:
    """Return the layout of Jira's tables, whose headings vary with its version and its user's language."""
    roles = {"text": (description, summary), "title": (summary,), "id": (key,), "date": (created,)}
    return Export(name="Jira", signs=(*signs, key, summary), roles=roles, markup=wiki_text, title_suffices=True)


# As NHTSA's CMPL.txt lists them. Later fields are added at the end.
_NHTSA_FIELDS = """
    cmplid odino mfr_name maketxt modeltxt yeartxt crash faildate fire injured deaths compdesc city state vin datea
    ldate miles occurences cdescr cmpl_type police_rpt_yn purch_dt orig_owner_yn anti_brakes_yn cruise_cont_yn num_cyls
    drive_train fuel_sys fuel_type trans_type veh_speed dot tire_size loc_of_tire tire_fail_type orig_equip_yn manuf_dt
    seat_type restraint_type dealer_name dealer_tel dealer_city dealer_state dealer_zip prod_type repaired_yn
    medical_attn vehicles_towed_yn
"""
_FDA_DATES = ("date_of_event", "date_report", "date_received")
_EXPORTS = (
    Export(
        name="FDA MAUDE",
        signs=("foi_text", "mdr_report_key"),
        roles={"text": ("foi_text",), "join_by": ("mdr_report_key",), "date": _FDA_DATES},
        date_order=DateOrder.MONTH_FIRST,
        quoting=Quoting.NONE,
    ),
    Export(
        name="openFDA",
        signs=("mdr_text.text",),
        # One report's number can stand on several records, and its key cannot.
        roles={"text": ("mdr_text.text",), "id": ("mdr_report_key", "report_number"), "date": _FDA_DATES},
    ),
    Export(
        name="NHTSA complaints",
        signs=("cdescr", "odino"),
        roles={"text": ("cdescr",), "join_by": ("odino",), "date": ("faildate", "ldate", "datea")},
        quoting=Quoting.NONE,
        header=tuple(_NHTSA_FIELDS.split()),
        first_row=r"\d+\t\d+\t([^\t]*\t){3}\d{0,4}\t[YN]?\t(\d{8})?\t[YN]?\t([^\t]*\t){6}\d{8}\t([^\t]*\t){3}",
    ),
    Export(
        name="NHTSA's API",
        signs=("odinumber", "summary"),
        roles={"text": ("summary",), "id": ("odinumber",), "date": ("dateofincident", "datecomplaintfiled")},
        date_order=DateOrder.MONTH_FIRST,
    ),
    _jira("issue key"),
    _jira("work item key"),
    _jira("key", "issue type"),
    _jira("vorgangsschlüssel", summary="zusammenfassung", description="beschreibung", created="erstellt"),
    _jira("clé de ticket", summary="résumé", created="création"),
    _jira("clave de incidencia", summary="resumen", description="descripción", created="creada"),
    Export(
        name="Jira's API",
        signs=("fields.summary", "key"),
        roles={
            "text": ("fields.description", "fields.summary"),
            "title": ("fields.summary",),
            "id": ("key",),
            "date": ("fields.created",),
        },
        markup=wiki_text,
        title_suffices=True,
    ),
)
ANY_TABLE = Export()
# Names that no other table is likely to have, and so mark a header.
TELLING_NAMES = [export.signs[0] for export in _EXPORTS]


def export_with(names: Collection[str]) -> Export:
    """Return the export that has these columns, or `ANY_TABLE`."""
    return next((export for export in _EXPORTS if all(sign in names for sign in export.signs)), ANY_TABLE)


def header_for(first_row: Sequence[str]) -> Sequence[str]:
    """Return the headings of the export whose files begin with such a row and have no header, if there is one."""
    line = "\t".join(first_row)
    return next((export.header for export in _EXPORTS if export.header and re.match(export.first_row, line)), ())
