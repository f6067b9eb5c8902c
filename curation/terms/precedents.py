"""Features from earlier decisions on a candidate's words and parts."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, repeat

import numpy as np
from sqlmodel import Session, col, select

from curation.text.folding import fold
from curation.text.passages import Floats, Integers, numbered
from models.bulk import among
from models.tables import Decision
from models.vocabulary import Verdict


def taught_by(session: Session, decision_ids: list[int]) -> dict[int, tuple[str, bool]]:
    """Return each decision's folded term and whether it was accepted, by decision id."""
    query = select(Decision.id, col(Decision.shown)["label"].as_string(), Decision.verdict)
    rows = session.exec(query.where(among(session, col(Decision.id), decision_ids)))
    return {id_: (fold(label), verdict is Verdict.ACCEPT) for id_, label, verdict in rows}


class Precedents:
    """A tally of the accepted and rejected candidates, and of their words."""

    def __init__(self) -> None:
        self._verdicts: dict[str, int] = {}
        self._accepted: Counter[str] = Counter()
        self._rejected: Counter[str] = Counter()
        self._inside_accepted: set[str] = set()

    def add(self, key: str, accepted: bool) -> None:
        """Record a decision on the candidate with this folded form."""
        self._verdicts[key] = 1 if accepted else -1
        words = key.split()
        (self._accepted if accepted else self._rejected).update([*words, f"^{words[0]}", f"{words[-1]}$"])
        if accepted:
            ends = range(1, len(words) + 1)
            self._inside_accepted.update(" ".join(words[start:end]) for end in ends for start in range(end))

    def describe(self, keys: list[str]) -> Floats:
        """Return a row of features for each key: the verdicts on its parts, and how often its words were accepted."""
        split = [key.split() for key in keys]
        words, word_at = numbered([*chain.from_iterable(split)])
        sizes = np.array([*map(len, split)])
        firsts = np.cumsum(sizes) - sizes
        first, last = word_at[firsts], word_at[firsts + sizes - 1]
        rests = (key.partition(" ")[2] for key in keys), (key.rpartition(" ")[0] for key in keys)
        of_word, lifts = self._verdicts_on(words), self._lifts(words, "{}")[word_at]
        parts = [*map(self._verdicts_on, rests), of_word[first], of_word[last]]
        columns = [
            *(part > 0 for part in parts),
            *(part < 0 for part in parts),
            self._lifts(words, "^{}")[first],
            self._lifts(words, "{}$")[last],
            *(extreme.reduceat(lifts, firsts) for extreme in (np.minimum, np.maximum)),
            np.add.reduceat(lifts, firsts) / sizes,
            np.fromiter(map(self._inside_accepted.__contains__, keys), bool),
        ]
        return np.stack(columns, axis=1, dtype=np.float32)

    def _verdicts_on(self, keys: Iterable[str]) -> Integers:
        """Return 1 for each accepted key, -1 for each rejected one, and 0 for the rest."""
        return np.fromiter(map(self._verdicts.get, keys, repeat(0)), np.int64)

    def _lifts(self, words: list[str], marking: str) -> Floats:
        """Return the log of how much more often than usual each word's candidates were accepted.

        `marking` counts the word anywhere ("{}"), only as the first ("^{}") or only as the last ("{}$").
        """
        base = (self._accepted.total() + 1) / (self._accepted.total() + self._rejected.total() + 2)
        marked = [*map(marking.format, words)]
        accepted, rejected = (np.array([*map(by.get, marked, repeat(0))]) for by in (self._accepted, self._rejected))
        lifts: Floats = np.log((accepted + 0.5) / ((accepted + rejected) * base + 0.5))
        return lifts
