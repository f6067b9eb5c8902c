"""A sentence-transformers model as PyTorch runs it: on a GPU, or where it has no sound export."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from curation.errors import TermtideError
from curation.pretrained.hub import Source
from curation.pretrained.loading import check_vocabulary, fetched
from curation.text.passages import Floats

LONGEST_WINDOW = 256
_PIECES_PER_CALL = 8192
# The E5 models were trained with these prompts, which only their model cards give.
_E5 = re.compile(r"\be5-(small|base|large)(-v2|-unsupervised)?/?$")
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}


class TorchNetwork(torch.nn.Module):
    def __init__(self, name: str, device: str = "cpu", layer: int = 0) -> None:
        super().__init__()
        self._layer = layer
        self.model, self.revision = fetched(partial(_load, device=device), name, "encoder")
        transformer = getattr(self.model[0], "auto_model", None)
        if transformer is None or not self.model.tokenizer.is_fast:
            raise TermtideError(f"The encoder {name!r} gives no vectors of words in context. Choose a transformer.")
        transformer.config.output_hidden_states = True
        self.tokenizer = Tokenizer.from_str(self.model.tokenizer.backend_tokenizer.to_str())
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(self.model.max_seq_length or LONGEST_WINDOW, LONGEST_WINDOW))
        self.prompts = _prompts(self.model)
        self.eval()

    def forward(self, pieces: torch.Tensor, mask: torch.Tensor | None = None) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each window's unit vector, and its word pieces' vectors from the middle layer or the chosen one."""
        output = self.model({"input_ids": pieces, "attention_mask": torch.ones_like(pieces) if mask is None else mask})
        layers = output["all_layer_embeddings"]
        if self._layer:
            # Nothing depends on the layers above it, so an export leaves them out.
            states = layers[min(self._layer, len(layers) - 1)].float()
            unpadded = states if mask is None else states * mask[..., None]
            return torch.nn.functional.normalize(unpadded.sum(dim=1)), states
        # The middle layer knows where a phrase begins and ends; the last knows mostly the sentence's subject.
        return torch.nn.functional.normalize(output["sentence_embedding"].float()), layers[len(layers) // 2].float()

    @torch.inference_mode()
    def run(self, windows: list[list[int]]) -> Iterator[tuple[Floats, Floats]]:
        pad, device = torch.nn.utils.rnn.pad_sequence, self.model.device
        outputs: dict[int, tuple[Floats, Floats]] = {}
        waiting = sorted(range(len(windows)), key=lambda window: -len(windows[window]))
        while waiting:
            size = _PIECES_PER_CALL // len(windows[waiting[0]])
            group, waiting = waiting[:size], waiting[size:]
            rows = [torch.tensor(windows[window]) for window in group]
            pieces = pad(rows, batch_first=True, padding_value=self.model.tokenizer.pad_token_id or 0)
            mask = pad([torch.ones_like(row) for row in rows], batch_first=True)
            vectors, states = (output.cpu().numpy() for output in self(pieces.to(device), mask.to(device)))
            outputs |= {window: (vectors[i], states[i, : len(rows[i])]) for i, window in enumerate(group)}
        return (outputs[window] for window in range(len(windows)))


def _load(
    path: str, revision: str | None, local_files_only: bool, device: str
) -> tuple[SentenceTransformer, str | None]:
    """Load the model, and return it with the hub's commit that it came from."""
    model = SentenceTransformer(path, revision=revision, local_files_only=local_files_only, device=device)
    if transformer := getattr(model[0], "auto_model", None):
        check_vocabulary(model.tokenizer, transformer.config)
    if _E5.search(path) and not any(model.prompts.values()):
        model.prompts |= _E5_PROMPTS
    # sentence-transformers completes a name that has no owner.
    snapshot = Source(path, revision).snapshot() or Source(f"sentence-transformers/{path}", revision).snapshot()
    return model, snapshot.name if snapshot and not Path(path).exists() else None


def _prompts(model: SentenceTransformer) -> dict[str, str]:
    """Return what the model expects before a query and before a document, under any of the usual names."""
    own = {name: prompt for name, prompt in model.prompts.items() if prompt}
    default = own.get(model.default_prompt_name or "", "")
    document = own.get("document") or own.get("passage") or own.get("corpus")
    return {"query": own.get("query", default), "document": document or default}
