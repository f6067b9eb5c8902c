"""One pass of a sentence-transformers model gives the vectors of passages and of their words."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from sentence_transformers import SentenceTransformer

from curation.errors import TermtideError
from curation.pretrained.loading import fetched
from curation.text.passages import Floats, Integers, Words

_LONGEST_WINDOW = 256
_PIECES_PER_CALL = 2048


@dataclass(frozen=True, slots=True)
class Encoded:
    """A text's own vector, and the vector and last offset of each of its word pieces."""

    vector: Floats
    pieces: Floats
    offsets: Integers

    def of_words(self, words: Words) -> Floats:
        """The mean of each word's pieces."""
        owners = np.maximum(np.searchsorted(words.starts, self.offsets, side="right") - 1, 0)
        weights = (1 / np.bincount(owners)[owners]).astype(np.float32)
        shape = len(words.starts), len(owners)
        vectors: Floats = sparse.csr_array((weights, (owners, np.arange(len(owners)))), shape) @ self.pieces
        return vectors


class Encoder:
    def __init__(self, name: str) -> None:
        self.model = fetched(SentenceTransformer, name, "encoder").eval()
        transformer = getattr(self.model[0], "auto_model", None)
        if transformer is None or not self.model.tokenizer.is_fast:
            raise TermtideError(f"The encoder {name!r} gives no vectors of words in context. Choose a transformer.")
        transformer.config.output_hidden_states = True
        # Without hardware for it, bfloat16 is several times slower than float32.
        if self.model.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
            self.model.to(torch.bfloat16)

    @torch.inference_mode()
    def encode(self, texts: list[str]) -> list[Encoded]:
        """Reads each text whole, in as many windows as it takes."""
        tokenizer = self.model.tokenizer
        windows = tokenizer(
            texts,
            truncation=True,
            max_length=min(self.model.max_seq_length or _LONGEST_WINDOW, _LONGEST_WINDOW),
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        pieces = windows["input_ids"]
        encoded: dict[int, Encoded] = {}
        waiting = sorted(range(len(pieces)), key=lambda window: -len(pieces[window]))
        while waiting:
            size = _PIECES_PER_CALL // len(pieces[waiting[0]])
            group, waiting = waiting[:size], waiting[size:]
            vectors, states = self._forward([pieces[window] for window in group])
            for window, vector, state in zip(group, vectors, states, strict=True):
                starts, ends = np.array(windows["offset_mapping"][window]).T
                # Some tokenisers count the space before a word into its first piece.
                real = np.flatnonzero(ends > starts)
                encoded[window] = Encoded(vector * len(starts), state[real], ends[real] - 1)
        by_text: list[list[Encoded]] = [[] for _ in texts]
        for window, text in enumerate(windows["overflow_to_sample_mapping"]):
            by_text[text].append(encoded[window])
        return [_joined(parts) for parts in by_text]

    def _forward(self, windows: list[list[int]]) -> tuple[Floats, Floats]:
        rows = [torch.tensor(window) for window in windows]
        pad, device = torch.nn.utils.rnn.pad_sequence, self.model.device
        pieces = pad(rows, batch_first=True, padding_value=self.model.tokenizer.pad_token_id or 0)
        mask = pad([torch.ones_like(row) for row in rows], batch_first=True)
        output = self.model({"input_ids": pieces.to(device), "attention_mask": mask.to(device)})
        # The middle layer knows where a phrase begins and ends; the last knows mostly the sentence's subject.
        layers = output["all_layer_embeddings"]
        vectors = torch.nn.functional.normalize(output["sentence_embedding"].float())
        return vectors.cpu().numpy(), layers[len(layers) // 2].float().cpu().numpy()


def _joined(windows: list[Encoded]) -> Encoded:
    vector = np.sum([window.vector for window in windows], axis=0)
    pieces = np.concatenate([window.pieces for window in windows])
    return Encoded(vector / np.linalg.norm(vector), pieces, np.concatenate([window.offsets for window in windows]))
