"""An encoder's 8-bit export, as ONNX Runtime runs it on any processor."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from joblib import cpu_count
from tokenizers import Tokenizer

from curation.text.passages import Floats

# Otherwise it reports to its makers, from the moment that it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as _errors

NETWORK, TOKENIZER, DETAILS = "network.onnx", "tokenizer.json", "details.json"
# What it raises for a network that it cannot run. They share no narrower class than Exception.
REFUSALS = _errors.Fail, _errors.InvalidArgument, _errors.InvalidGraph, _errors.NotImplemented


class OnnxNetwork:
    """An exported encoder. It runs one window a call, so nothing is padded and no vector depends on other texts."""

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        # That fused step takes nine times as long as the two that it replaces.
        self._session = onnxruntime.InferenceSession(
            folder / NETWORK, options, ["CPUExecutionProvider"], disabled_optimizers={"SkipLayerNormFusion"}
        )
        self._threads = ThreadPoolExecutor(cpu_count(), "encoder")
        self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        details = json.loads((folder / DETAILS).read_text())
        self.prompts, self.revision = details["prompts"], details["revision"]

    def run(self, windows: list[list[int]]) -> Iterator[tuple[Floats, Floats]]:
        return self._threads.map(self._run_one, windows)

    def _run_one(self, window: list[int]) -> tuple[Floats, Floats]:
        vectors, states = self._session.run(None, {"pieces": np.array([window], np.int64)})
        return vectors[0], states[0]
