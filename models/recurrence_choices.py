"""The fixed choices of recurrences, apart from their tables so that commands can list them at once."""

from enum import StrEnum


class RecurrenceKind(StrEnum):
    SAME_EVENT = "same-event"
    RECURRING = "recurring"


class Standing(StrEnum):
    """A recurrence's status. It lapses when later reports, or a removal, leave it no two that belong together."""

    PENDING = "pending"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"
    MERGED = "merged"
    LAPSED = "lapsed"


class Ruling(StrEnum):
    """An analyst's decision on a recurrence."""

    CONFIRM = "confirm"
    DISMISS = "dismiss"
    REOPEN = "reopen"


class Mark(StrEnum):
    """The fingerprints of a recurring anomaly, after NASA's ReADS."""

    REPEATED_FAILURE = "repeated-failure"
    CROSSING_SYSTEMS = "crossing-systems"
    UNCONFIRMED_FAILURE = "unconfirmed"
    REPEATED_WAIVERS = "repeated-waivers"
    ACCEPTED_BY_ANALYSIS = "by-analysis"
    DISAGREEMENT = "disagreement"


class Tie(StrEnum):
    """Why two reports are linked."""

    CITES = "cites"
    ALIKE = "alike"
    STANDS_OUT = "stands-out"
    SAYS_SO = "says-so"
    SAME_ASSET = "same-asset"
