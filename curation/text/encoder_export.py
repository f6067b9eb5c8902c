"""The program that exports an encoder to 8 bits. The exporter is noisy and not safe in threads, hence a process."""

import json
import sys
from pathlib import Path

import torch

from curation.text.encoder_attention import streamline
from curation.text.encoder_model import LONGEST_WINDOW, TorchNetwork
from curation.text.encoder_runtime import DETAILS, NETWORK, REFUSALS, TOKENIZER, OnnxNetwork

_SAME, _NEAR = 0.99999, 0.98
_PROBES = [
    "The valve stuck.",
    "At night, 2 inspectors found that a cable tray had corroded through. " * 9,
]


def export(name: str, folder: Path) -> None:
    """Leaves no network in the folder if the model cannot be traced or run, or if 8 bits change its vectors."""
    from onnxruntime.quantization import quantize_dynamic

    network, whole = TorchNetwork(name).float(), folder / "whole.onnx"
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


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
