"""The program that exports an encoder to ONNX with 8-bit weights.

It runs as a process of its own, since the exporter is noisy and not safe in threads.
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from onnxscript import ir, rewriter
from onnxscript.rewriter import pattern

from curation.text.encoder_model import LONGEST_WINDOW, TorchNetwork
from curation.text.encoder_runtime import DETAILS, NETWORK, REFUSALS, TOKENIZER, OnnxNetwork

# The least cosines with the original's vectors: `_SAME` after `streamline`, and `_NEAR` at 8 bits. An export that falls
# below `_NEAR` is not used, and PyTorch runs the model.
_SAME, _NEAR = 0.99999, 0.98
_PROBES = [
    "The valve stuck.",
    "At night, 2 inspectors found that a cable tray had corroded through. " * 9,
]
_HEADS_FIRST = [0, 2, 1, 3]


def export(name: str, folder: Path, layer: int = 0) -> None:
    """Write the model's tokeniser, details and 8-bit network into the folder.

    It leaves no network if the model cannot be traced or run, or if 8 bits change its vectors too much.
    """
    from onnxruntime.quantization import quantize_dynamic

    network, whole = TorchNetwork(name, layer=layer).float(), folder / "whole.onnx"
    network.tokenizer.save(str(folder / TOKENIZER))
    (folder / DETAILS).write_text(json.dumps({"prompts": network.prompts, "revision": network.revision}))
    probes = [network.tokenizer.encode(text).ids for text in _PROBES]
    example, shape = torch.tensor(probes[:1]), {1: torch.export.Dim("length", max=LONGEST_WINDOW)}
    try:
        # Opset 23 has attention as one step.
        traced = torch.onnx.export(
            network,
            (example,),
            input_names=["pieces"],
            dynamic_shapes=(shape,),
            opset_version=23,
        )
    except torch.onnx.OnnxExporterError:
        return
    assert traced is not None
    traced.save(whole)
    streamline(traced.model)
    traced.save(folder / NETWORK)
    # A whole window, since some models attend only to what is near.
    if _agrees(network, folder, [network.tokenizer.encode(" ".join(_PROBES * 2)).ids], _SAME):
        (folder / NETWORK).replace(whole)
    # With all 8 bits of a weight, sums overflow on processors without VNNI.
    quantize_dynamic(whole, folder / NETWORK, ["MatMul"], per_channel=True, reduce_range=True)
    whole.unlink()
    if not _agrees(network, folder, probes, _NEAR):
        (folder / NETWORK).unlink()


def _agrees(network: TorchNetwork, folder: Path, probes: list[list[int]], least_cosine: float) -> bool:
    try:
        pairs = zip(network.run(probes), OnnxNetwork(folder).run(probes), strict=True)
        return all(exact @ exported >= least_cosine for (exact, _), (exported, _) in pairs)
    except REFUSALS:
        return False


def streamline(model: ir.Model) -> None:
    """Rewrite the model's attention in a cheaper form, which splits the heads itself and has no mask.

    The caller must check that the mask was only for padding.
    """
    rewriter.rewrite(model, [pattern.RewriteRule(_as_exported, _streamlined)])


def _as_exported(op: Any, queries: Any, keys: Any, values: Any) -> Any:
    split = [op.Transpose(op.Reshape(one, pattern.ANY_VALUE), perm=_HEADS_FIRST) for one in (queries, keys, values)]
    attended = op.Attention(*split, pattern.ANY_VALUE, _outputs=["attended"])
    return op.Reshape(op.Transpose(attended, perm=_HEADS_FIRST), pattern.ANY_VALUE)


def _streamlined(op: Any, queries: Any, keys: Any, values: Any, attended: Any) -> Any:
    step = attended.producer()
    heads = {"q_num_heads": step.inputs[0].shape[1], "kv_num_heads": step.inputs[1].shape[1]}
    return op.Attention(queries, keys, values, **heads, **step.attributes)


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]), *map(int, sys.argv[3:]))
