"""Text written by a local model: an encoder-decoder such as flan-t5 or BART, or a chat model."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

from curation.errors import TermtideError
from curation.pretrained.loading import IN_USE, fetched, load_model, longest_input, quietly

_ROLE = "text-generation model"


class Generator:
    """A text-generation model with its tokeniser. `room` is the longest prompt, in word pieces."""

    def __init__(self, name: str) -> None:
        self.name, config = name, fetched(AutoConfig.from_pretrained, name, _ROLE)
        self._chats = not config.is_encoder_decoder
        kind = AutoModelForCausalLM if self._chats else AutoModelForSeq2SeqLM
        self._tokenizer, self._model = load_model(kind, name, _ROLE)
        if self._chats and not self._tokenizer.chat_template:
            raise TermtideError(
                f"The {_ROLE} {name!r} is not trained to follow instructions. Choose flan-t5 or a chat model."
            )
        # BART and Pegasus are tuned to one task, and would take an instruction for part of the text.
        self.takes_instructions: bool = self._chats or "t5" in config.model_type
        self.room = longest_input(self._tokenizer)

    @quietly
    def save(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder)
        self._model.save_pretrained(folder)

    def size(self, text: str) -> int:
        """Return the text's length in word pieces."""
        with IN_USE:
            return len(self._tokenizer.tokenize(text, verbose=False))

    def write(self, prompts: Sequence[str], longest: int = 32) -> list[str]:
        """Generate one line for each prompt, of at most `longest` word pieces. An overlong prompt loses its end."""
        # One at a time and without sampling, so that a prompt always gives the same text.
        with IN_USE, quietly, torch.inference_mode():
            return [self._write(prompt, longest) for prompt in prompts]

    def _write(self, prompt: str, longest: int) -> str:
        tokenizer = self._tokenizer
        given = tokenizer(prompt, truncation=True, max_length=self.room, return_tensors="pt")
        if self._chats:
            message = {"role": "user", "content": tokenizer.decode(given["input_ids"][0], skip_special_tokens=True)}
            given = tokenizer.apply_chat_template([message], add_generation_prompt=True, return_tensors="pt")
        prompted = given["input_ids"].shape[1] if self._chats else 0
        [written] = self._model.generate(
            **given.to(self._model.device),
            do_sample=False,
            max_length=prompted + longest,
            max_new_tokens=None,
            min_length=0,
            # A chat model's prompt counts as its own text, so this would keep it from quoting the report.
            no_repeat_ngram_size=0 if self._chats else 4,
        )
        return " ".join(tokenizer.decode(written[prompted:], skip_special_tokens=True).split())


def load_generator(name: str) -> Generator:
    """Load the generator with this Hugging Face name or folder. The last two loaded stay in memory."""
    with IN_USE:
        return _loaded(name)


_loaded = lru_cache(maxsize=2)(Generator)
