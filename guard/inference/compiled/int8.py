"""Matrix products in 8-bit integers, accurate enough for DeBERTa, whose activations have large outliers."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from guard.inference.compiled.checkpoint import Checkpoint
from guard.inference.compiled.graph import Graph
from guard.inference.network import Array

# Chosen by the error against float32 on unlabelled text. A GELU's output is barely negative, so its zero sits low.
_ZERO, _GELU_ZERO = 128, 32
_SMOOTHING, _GELU_SMOOTHING = 0.5, 0.7


class Int8Graph(Graph):
    """Each token has its own scale, so a result never depends on what else is in the batch.

    `samples` holds typical inputs of each product. Channels that run large in them are scaled down, and their weights
    up (as in SmoothQuant), and the mean error that rounding the weights causes on them goes into the bias.
    """

    def __init__(self, checkpoint: Checkpoint, samples: Mapping[str, Array]) -> None:
        super().__init__(checkpoint)
        self._samples = samples

    def product(self, site: str, source: str, weight: Array, bias: Array) -> tuple[str, Array]:
        sample = self._samples[site]
        after_gelu = site.endswith(".output") and "attention" not in site
        zero, strength = (_GELU_ZERO, _GELU_SMOOTHING) if after_gelu else (_ZERO, _SMOOTHING)
        smooth = (_channel_sizes(sample) ** strength / np.sqrt(_rms(weight, axis=0)[0])).astype(np.float32)
        weight = weight * smooth
        integers, step = _round(weight)
        bias = bias + (weight - integers * step[:, None]) @ (sample.mean(axis=0) / smooth)

        source = self.op("Mul", source, 1 / smooth)
        high = self.op("Mul", self.op("ReduceMax", source, axes=[1]), np.float32(1 / (255 - zero)))
        low = self.op("Mul", self.op("ReduceMin", source, axes=[1]), np.float32(-1 / zero))
        scale = self.op("Max", high, low, np.float32(1e-12))
        rounded = self.op("QuantizeLinear", self.op("Div", source, scale), np.float32(1), np.uint8(zero))
        product = self.op("MatMulIntegerToFloat", rounded, integers.T, np.float32(1), step, np.uint8(zero))
        return self.op("Mul", product, scale), bias


def _round(weight: Array) -> tuple[NDArray[np.int8], Array]:
    """Round each row. AVX2 adds neighbouring products in 16 bits, so two such weights may sum to 128 at most."""
    pairs = np.abs(weight[:, :-1:2] + weight[:, 1::2]).max(axis=1)
    step = np.maximum(np.maximum(np.abs(weight).max(axis=1), pairs) / 127, 1e-12)
    return np.rint(weight / step[:, None]).astype(np.int8), step


def _channel_sizes(sample: Array) -> Array:
    """How large each channel gets beside the rest of its token. A quiet one may just be rare, so none is scaled up."""
    sizes = np.square(np.square(sample / _rms(sample, axis=1))).mean(axis=0) ** 0.25
    floored: Array = np.maximum(sizes, max(float(np.median(sizes)), 1e-3))
    return floored


def _rms(values: Array, axis: int) -> Array:
    size: Array = np.maximum(np.sqrt(np.square(values).mean(axis=axis, keepdims=True)), 1e-6)
    return size
