"""How earlier decisions treated a candidate's words and parts."""

from collections import Counter
from math import log

import numpy as np
from sqlmodel import Session, col, select

from curation.text.folding import fold
from curation.text.passages import Floats
from models.bulk import select_in
from models.tables import Decision
from models.vocabulary import Verdict


def taught_by(session: Session, decision_ids: list[int]) -> dict[int, tuple[str, bool]]:
    """Each decision's term, folded, and whether it was accepted."""
    query = select(Decision.id, col(Decision.shown)["label"].as_string(), Decision.verdict)
    rows = select_in(session, query, col(Decision.id), decision_ids)
    return {id_: (fold(label), verdict is Verdict.ACCEPT) for id_, label, verdict in rows}


class Precedents:
    def __init__(self) -> None:
        self._verdicts: dict[str, int] = {}
        self._accepted: Counter[str] = Counter()
        self._rejected: Counter[str] = Counter()
        self._inside_accepted: set[str] = set()

    def add(self, key: str, accepted: bool) -> None:
        self._verdicts[key] = 1 if accepted else -1
        words = key.split()
        (self._accepted if accepted else self._rejected).update([*words, f"^{words[0]}", f"{words[-1]}$"])
        if accepted:
            ends = range(1, len(words) + 1)
            self._inside_accepted.update(" ".join(words[start:end]) for end in ends for start in range(end))

    def describe(self, keys: list[str]) -> Floats:
        base = (self._accepted.total() + 1) / (self._accepted.total() + self._rejected.total() + 2)
        lifts = _Lifts(self._accepted, self._rejected, base)
        verdict, rows = self._verdicts.get, []
        for key in keys:
            words = key.split()
            each = [lifts[word] for word in words]
            parts = [verdict(part, 0) for part in (key.partition(" ")[2], key.rpartition(" ")[0], words[0], words[-1])]
            edges = lifts[f"^{words[0]}"], lifts[f"{words[-1]}$"]
            rows.append((*parts, *edges, min(each), max(each), sum(each) / len(each), key in self._inside_accepted))
        table = np.array(rows, np.float32)
        return np.hstack([table[:, :4] > 0, table[:, :4] < 0, table[:, 4:]], dtype=np.float32)


class _Lifts(dict[str, float]):
    """The log of how much more often than usual a word's candidates were accepted."""

    def __init__(self, accepted: Counter[str], rejected: Counter[str], base: float) -> None:
        self.accepted, self.rejected, self.base = accepted, rejected, base

    def __missing__(self, word: str) -> float:
        accepted = self.accepted[word]
        self[word] = lift = log((accepted + 0.5) / ((accepted + self.rejected[word]) * self.base + 0.5))
        return lift
