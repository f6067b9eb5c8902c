"""Finding the words of a text that answer a question, with a model trained on SQuAD."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModelForQuestionAnswering

from curation.errors import InputError, TermtideError
from curation.pretrained.loading import IN_USE, load_model, longest_input, quietly

_ROLE = "answer model"
# In word pieces. The first two are what such models are trained with.
_WINDOW, _OVERLAP, _LONGEST_ANSWER, _LONGEST_QUESTION = 384, 128, 40, 96
# SQuAD 2 teaches a model to refuse a question that is not in the text's own words, as a broad one never is. So it
# takes these odds against the best answer to refuse it, and the low confidence of a doubtful one marks a guess.
_ODDS_AGAINST = 1000


class Span(NamedTuple):
    """An answer's place in a text, with the model's confidence in it."""

    start: int
    end: int
    confidence: float


class Reader:
    """An extractive question-answering model with its tokeniser."""

    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = load_model(AutoModelForQuestionAnswering, name, _ROLE)
        if not self._tokenizer.is_fast:
            raise TermtideError(f"The {_ROLE} {name!r} cannot tell where in a text its words are. Choose another.")

    @quietly
    def save(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder)
        self._model.save_pretrained(folder)

    def answer(self, question: str, text: str) -> Span | None:
        """Return the character span that best answers the question, or None if the model is sure there is none.

        The whole text is read, in overlapping windows.
        """
        with IN_USE, quietly, torch.inference_mode():
            if len(self._tokenizer.tokenize(question)) > _LONGEST_QUESTION:
                raise InputError(f"The question has more than the {_LONGEST_QUESTION} tokens that the model can take.")
            windows = self._tokenizer(
                question,
                text,
                truncation="only_second",
                max_length=min(longest_input(self._tokenizer), _WINDOW),
                stride=_OVERLAP,
                return_overflowing_tokens=True,
                return_offsets_mapping=True,
            )
            found = []
            for number, offsets in enumerate(windows["offset_mapping"]):
                given = {name: windows[name][number] for name in self._tokenizer.model_input_names if name in windows}
                output = self._model(**{k: torch.tensor([v], device=self._model.device) for k, v in given.items()})
                in_text = [part == 1 for part in windows.sequence_ids(number)]
                if best := best_span(output.start_logits[0].cpu(), output.end_logits[0].cpu(), in_text):
                    found.append(Span(offsets[best.start][0], offsets[best.end][1], best.confidence))
        return max(found, key=lambda span: span.confidence, default=None)


def best_span(starts: torch.Tensor, ends: torch.Tensor, in_text: Sequence[bool]) -> Span | None:
    """Return the first and last word piece of the likeliest answer in a window, from the start and end logits.

    The window's own first piece stands for "no answer", which gives None.
    """
    allowed = torch.tensor([True, *in_text[1:]])
    starts, ends = (logits.masked_fill(~allowed, -torch.inf).softmax(0) for logits in (starts, ends))
    chances = torch.outer(starts, ends).triu().tril(_LONGEST_ANSWER - 1)
    chances[0, 0], chances[0, 1:] = chances[0, 0] / _ODDS_AGAINST, 0
    first, last = divmod(int(chances.argmax()), len(starts))
    return Span(first, last, float(chances[first, last])) if first else None


def load_reader(name: str) -> Reader:
    """Load the answer model with this Hugging Face name or folder. The last one loaded stays in memory."""
    with IN_USE:
        return _loaded(name)


_loaded = lru_cache(maxsize=1)(Reader)
