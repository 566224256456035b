"""Runs a compiled graph. A batch is one call into ONNX Runtime, so the event loop's hold on the GIL cannot slow it."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from guard.inference.compiled.checkpoint import Checkpoint
from guard.inference.network import Array
from guard.inference.tokens import Window


class Session:
    def __init__(self, graph: bytes | str, checkpoint: Checkpoint) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import; by default it reports to Microsoft
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # the scheduler has one thread a core
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # it would keep a plan for every shape ever seen
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = {node.name for node in self._session.get_inputs()}
        self._checkpoint = checkpoint

    def __call__(self, windows: Sequence[Window]) -> list[Array]:
        output = self.outputs(windows)[0]
        if "starts" in self._inputs:
            return list(output)
        return np.split(output, np.cumsum([window.size for window in windows[:-1]], dtype=np.intp))

    def outputs(self, windows: Sequence[Window]) -> list[Array]:
        sizes = np.array([window.size for window in windows])
        starts, steps = np.cumsum(sizes) - sizes, np.arange(sizes.max())
        real = steps < sizes[:, None]
        spread = starts[:, None] + steps * real
        ids, types = (np.concatenate(part) for part in zip(*((w.ids, w.types) for w in windows), strict=True))
        indices = {"starts": starts, "spread": spread, "pack": np.flatnonzero(real)}
        if self._checkpoint.is_relative:
            indices |= self._relative(spread.astype(np.int32))
        feed: dict[str, Any] = {name: np.ascontiguousarray(value, np.int32) for name, value in indices.items()}
        feed["embedded"] = self._checkpoint.embed(ids, types, np.nonzero(real)[1])
        feed["mask"] = np.where(real, 0, -1e30).astype(np.float32)[:, None, :]
        outputs: list[Array] = self._session.run(None, {name: feed[name] for name in self._inputs})
        return outputs

    def _relative(self, spread: Any) -> dict[str, Any]:
        """For each (window, query, key), where its two position scores lie in a flat (token, distance) table."""
        count, length = spread.shape
        rows = self._checkpoint.position_rows(np.arange(1 - length, length))
        first, width = int(rows[0]), int(rows[-1] - rows[0] + 1)
        steps = np.arange(length)
        columns = (rows - first).astype(np.int32)[steps[:, None] - steps + length - 1]
        flat = {
            "by_query": spread[:, :, None] * width + columns,
            "by_key": spread[:, None, :] * width + columns,
            "by_query_first": np.arange(count, dtype=np.int32)[:, None] * width + columns[0],
            "by_key_first": spread * width + columns[0],
        }
        heads = self._checkpoint.config["num_attention_heads"]
        indices = {name: np.broadcast_to(value.ravel(), (heads, value.size)) for name, value in flat.items()}
        return indices | {"first_row": np.array([first]), "end_row": np.array([first + width])}
