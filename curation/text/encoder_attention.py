"""A cheaper form of an exported encoder's attention."""

from typing import Any

from onnxscript import ir, rewriter
from onnxscript.rewriter import pattern

_HEADS_FIRST = [0, 2, 1, 3]


def streamline(model: ir.Model) -> None:
    """Attention splits the heads itself, and has no mask. The caller checks that the mask was only for padding."""
    rewriter.rewrite(model, [pattern.RewriteRule(_as_exported, _streamlined)])


def _as_exported(op: Any, queries: Any, keys: Any, values: Any) -> Any:
    split = [op.Transpose(op.Reshape(one, pattern.ANY_VALUE), perm=_HEADS_FIRST) for one in (queries, keys, values)]
    attended = op.Attention(*split, pattern.ANY_VALUE, _outputs=["attended"])
    return op.Reshape(op.Transpose(attended, perm=_HEADS_FIRST), pattern.ANY_VALUE)


def _streamlined(op: Any, queries: Any, keys: Any, values: Any, attended: Any) -> Any:
    step = attended.producer()
    heads = {"q_num_heads": step.inputs[0].shape[1], "kv_num_heads": step.inputs[1].shape[1]}
    return op.Attention(queries, keys, values, **heads, **step.attributes)
