"""The fixed choices that tables, commands and results share."""

from enum import StrEnum

SPLIT = r"^(month|quarter|year|[1-9][0-9]{0,8})$"


class Kind(StrEnum):
    TERM = "term"
    TOPIC = "topic"


class Verdict(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    CORRECT = "correct"
    MERGE = "merge"
    RETIRE = "retire"
    SKIP = "skip"
    WITHDRAW = "withdraw"
    REOPEN = "reopen"


class Manner(StrEnum):
    """How an answer came about, where the screen makes suggestions."""

    FOLLOWED = "followed"
    OVERRULED = "overruled"
    UNSURE = "unsure"
    RECHECK = "recheck"


class Count(StrEnum):
    """What is counted of a reviewer's decisions. The last two compare them with another reviewer's."""

    DECISIONS = "decisions"
    FOLLOWED = "followed"
    OVERRULED = "overruled"
    UNSURE = "unsure"
    RECHECKED = "rechecked"
    OVERTURNED = "overturned"
    SHARED = "shared"
    DISAGREED = "disagreed"


class Screen(StrEnum):
    """A kind of review screen. Each has a project in Label Studio."""

    TERM = "term"
    QUICK = "quick term"
    TOPIC = "topic"
    FILING = "filing"

    @property
    def kind(self) -> Kind:
        return Kind.TOPIC if self in {Screen.TOPIC, Screen.FILING} else Kind.TERM


class Status(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    DISPUTED = "disputed"
    MERGED = "merged"
    SUPERSEDED = "superseded"
    RETIRED = "retired"


class TermStatus(StrEnum):
    """Whether a term should be used. The verdict, which says whether it is a term at all, is another thing."""

    PREFERRED = "preferred"
    ADMITTED = "admitted"
    DEPRECATED = "deprecated"
    SUPERSEDED = "superseded"


DISCOURAGED = (TermStatus.DEPRECATED, TermStatus.SUPERSEDED)


class Origin(StrEnum):
    """What put a report under a topic."""

    CLUSTER = "cluster"
    MODEL = "model"
    EXPERT = "expert"


class Ranking(StrEnum):
    STATISTICS = "statistics"
    TERMBASE = "termbase"
    SVM = "svm"


class Refinement(StrEnum):
    """How a topic's keywords are chosen."""

    C_TF_IDF = "c-tf-idf"
    KEYBERT = "keybert"
    MMR = "mmr"
    POS = "pos"


class Naming(StrEnum):
    """Where a topic's suggested names come from."""

    TERMS = "terms"
    ZERO_SHOT = "zero-shot"
    GENERATED = "generated"


class Role(StrEnum):
    """What a user may do. Each role includes those before it."""

    READER = "reader"
    CURATOR = "curator"
    ADMIN = "admin"

    def covers(self, other: Role) -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class WordMethod(StrEnum):
    """How word vectors are trained. fastText also uses subwords, so it relates misspellings and rare inflections."""

    WORD2VEC = "word2vec"
    FASTTEXT = "fasttext"


class Clusterer(StrEnum):
    WARD = "ward"
    SPHERICAL_K_MEANS = "spherical-k-means"
    VON_MISES_FISHER = "von-mises-fisher"


class TopicInput(StrEnum):
    """The text that represents a report when topics are discovered."""

    TEXT = "text"
    SUMMARY = "summary"
    ANSWER = "answer"
    GENERATED_SUMMARY = "generated-summary"
    GENERATED_ANSWER = "generated-answer"


class Learner(StrEnum):
    """A classifier for categories. `filing` is the one that files reports under topics."""

    SVM = "svm"
    NAIVE_BAYES = "naive-bayes"
    FILING = "filing"


class Outcome(StrEnum):
    """How a category compares with a report's own labels. It is `predicted` where the report has none."""

    PREDICTED = "predicted"
    RIGHT = "right"
    WRONG = "wrong"
    MISSED = "missed"


class RuleKind(StrEnum):
    """`column` and `wording` exclude reports, `passage` ignores text, and `merge` and `group` join sites."""

    COLUMN = "column"
    WORDING = "wording"
    PASSAGE = "passage"
    MERGE = "merge"
    GROUP = "group"


class Shown(StrEnum):
    """Which reports a list has: those that count, those that are excluded from all counts, or both."""

    COUNTED = "counted"
    EXCLUDED = "excluded"
    ALL = "all"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"
