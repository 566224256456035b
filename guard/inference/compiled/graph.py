"""An encoder as an ONNX graph that does no needless work.

Tokens of all windows lie end to end, and are padded only inside attention. DeBERTa's position projections are
constants, cut to the distances that occur. A classifier's last layer computes the first token alone.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from guard.inference.compiled.checkpoint import Checkpoint
from guard.inference.network import Array

_EXTENSIONS = {"BiasGelu", "FusedMatMul", "Gelu", "MatMulIntegerToFloat"}
_INPUTS = {"embedded": TensorProto.FLOAT, "mask": TensorProto.FLOAT}


class Graph:
    """Matrix products are in float here, and `sites` records their inputs; `Int8Graph` replaces them."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.sites: dict[str, str] = {}
        self._weights, config = checkpoint, checkpoint.config
        self._heads, self._width = config["num_attention_heads"], config["hidden_size"]
        self._epsilon = config.get("layer_norm_eps", 1e-7 if checkpoint.is_relative else 1e-12)
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def build(self, layers: Sequence[int] | None) -> str:
        """Add the outputs of these layers side by side, or the logits for None, and return the name."""
        depth = self._weights.config["num_hidden_layers"] if layers is None else max(layers)
        norm = self._affine("embeddings.LayerNorm")
        states = [self.op("LayerNormalization", "embedded", *norm, epsilon=self._epsilon)]
        for index in range(depth):
            states.append(self._layer(f"encoder.layer.{index}", states[-1], layers is None and index == depth - 1))
        return self._head(states[-1]) if layers is None else self.op("Concat", *[states[i] for i in layers], axis=1)

    def serialise(self, outputs: Sequence[str]) -> bytes:
        made = {node.output[0] for node in self._nodes} | {constant.name for constant in self._constants} | {""}
        fed = sorted({name for node in self._nodes for name in node.input} - made)
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info(name, _INPUTS.get(name, TensorProto.INT32), None) for name in fed],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        serialised: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        return serialised

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node. An input is another node's name, or a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output, domain = f"n{len(self._nodes)}", "com.microsoft" if kind in _EXTENSIONS else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def product(self, site: str, source: str, weight: Array, bias: Array) -> tuple[str, Array]:
        """`source @ weight.T`, and the bias that the caller must still add to it."""
        self.sites[site] = source
        return self.op("MatMul", source, weight.T), bias

    def _constant(self, value: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def _affine(self, name: str) -> tuple[Array, Array]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _layer(self, name: str, states: str, first_only: bool) -> str:
        asking = self.op("Gather", states, "starts") if first_only else states
        states = self._residual(f"{name}.attention.output", self._attend(name, asking, states), asking)
        inner = self.product(f"{name}.intermediate", states, *self._affine(f"{name}.intermediate.dense"))
        return self._residual(f"{name}.output", self.op("BiasGelu", *inner), states)

    def _residual(self, name: str, source: str, skip: str) -> str:
        # Three nodes, since the fused SkipLayerNormalization is three times slower on a CPU.
        total = self.op("Add", self.op("Add", *self.product(name, source, *self._affine(f"{name}.dense"))), skip)
        return self.op("LayerNormalization", total, *self._affine(f"{name}.LayerNorm"), epsilon=self._epsilon)

    def _attend(self, name: str, asking: str, states: str) -> str:
        relative, size, first_only = self._weights.is_relative, self._width // self._heads, asking != states
        q, k, v = (
            self._affine(f"{name}.attention.self.{role}{'_proj' * relative}") for role in ("query", "key", "value")
        )
        scale = np.float32((size * (3 if relative else 1)) ** -0.5)
        q = q[0] * scale, q[1] * scale
        if first_only:
            (queries,) = self._project(f"{name}.query", asking, [q])
            keys, values = self._project(f"{name}.key_value", states, [k, v])
        else:
            queries, keys, values = self._project(f"{name}.query_key_value", states, [q, k, v])
        # (head, token, size) to (head, window, token, size)
        padded = self.op("Unsqueeze", queries, [2]) if first_only else self.op("Gather", queries, "spread", axis=1)
        scores = self.op("FusedMatMul", padded, self.op("Gather", keys, "spread", axis=1), transB=1)
        if relative:
            shape, suffix = self.op("Shape", scores), "_first" * first_only
            for source, projection, index in ((queries, k, "by_query"), (keys, q, "by_key")):
                picked = self._by_position(source, projection, index + suffix)
                scores = self.op("Add", scores, self.op("Reshape", picked, shape))
        weights = self.op("Softmax", self.op("Add", scores, "mask"), axis=-1)
        mixed = self.op("MatMul", weights, self.op("Gather", values, "spread", axis=1))
        mixed = self.op("Reshape", self.op("Transpose", mixed, perm=[1, 2, 0, 3]), [-1, self._width])
        return mixed if first_only else self.op("Gather", mixed, "pack")

    def _project(self, site: str, source: str, parts: list[tuple[Array, Array]]) -> list[str]:
        """Several projections as one product; each result is (head, token, size)."""
        weight, bias = (np.concatenate(tensors) for tensors in zip(*parts, strict=True))
        joined = self.op("Add", *self.product(site, source, weight, bias))
        joined = self.op("Reshape", joined, [0, len(parts), self._heads, -1])
        joined = self.op("Transpose", joined, perm=[1, 2, 0, 3])
        return [self.op("Gather", joined, index) for index in range(len(parts))]

    def _by_position(self, source: str, projection: tuple[Array, Array], index: str) -> str:
        table = self._weights["encoder.rel_embeddings.weight"]
        gain, shift = self._affine("encoder.LayerNorm")
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + self._epsilon)
        table = (table * gain + shift) @ projection[0].T + projection[1]
        table = table.reshape(len(table), self._heads, -1).transpose(1, 2, 0)
        scores = self.op("MatMul", source, self.op("Slice", table, "first_row", "end_row", np.array([2], np.int32)))
        return self.op("GatherElements", self.op("Reshape", scores, [self._heads, -1]), index, axis=1)

    def _head(self, first: str) -> str:
        dense, output = ("pooler.dense", "classifier")
        if self._weights.config["model_type"].endswith("roberta"):
            dense, output = "classifier.dense", "classifier.out_proj"
        pooled = self.op("Gemm", first, *self._affine(dense), transB=1)
        pooled = self.op("Gelu" if self._weights.is_relative else "Tanh", pooled)
        return self.op("Gemm", pooled, *self._affine(output), transB=1)
