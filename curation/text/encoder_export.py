"""The program that exports an encoder to 8 bits. The exporter is noisy and not safe in threads, hence a process."""

import sys
from pathlib import Path

import torch

from curation.text.encoder_model import LONGEST_WINDOW, TorchNetwork
from curation.text.encoder_runtime import NETWORK, TOKENIZER, OnnxNetwork

_LEAST_COSINE = 0.98
_PROBES = [
    "The valve stuck.",
    "At night, 2 inspectors found that a cable tray had corroded through. " * 9,
]


def export(name: str, folder: Path) -> None:
    """Leaves no network in the folder if the model cannot be traced, or if 8 bits change its vectors."""
    from onnxruntime.quantization import quantize_dynamic

    network, whole = TorchNetwork(name, "cpu").float(), folder / "whole.onnx"
    network.tokenizer.save(str(folder / TOKENIZER))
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
    # With all 8 bits of a weight, sums overflow on processors without VNNI.
    quantize_dynamic(whole, folder / NETWORK, ["MatMul"], per_channel=True, reduce_range=True)
    whole.unlink()
    pairs = zip(network.run(probes), OnnxNetwork(folder).run(probes), strict=True)
    if not all(exact @ exported >= _LEAST_COSINE for (exact, _), (exported, _) in pairs):
        (folder / NETWORK).unlink()


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
