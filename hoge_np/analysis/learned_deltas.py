"""Counting the delta operators that a trained MixHop has learned (the paper's first hypothesis)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hoge_np.arrays import Array, Blocks, Matrix, Params, Rng
from hoge_np.errors import HogeError
from hoge_np.models import MixHop
from hoge_np.training.run import Run

POWERS = (0, 1, 2)


@dataclass(frozen=True)
class TiedMixHop:
    """MixHop whose first layer uses one weight, W0, for powers 0, 1 and 2.

    A hidden feature then means the same at every hop, so the next layer can contrast its hops.
    """

    width: int = 20

    @property
    def untied(self) -> MixHop:
        return MixHop(self.width, powers=POWERS)

    @property
    def hops(self) -> int:
        return self.untied.hops

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        params = self.untied.init(features, classes, rng)
        first_layer = [params.pop(f"W0_{j}") for j in POWERS]
        return params | {"W0": first_layer[0]}

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, Any]:
        return self.untied.forward(params | {f"W0_{j}": params["W0"] for j in POWERS}, x, blocks, rng)

    def backward(self, d_logits: Array, cache: Any) -> Params:
        grads = self.untied.backward(d_logits, cache)
        first_layer = [grads.pop(f"W0_{j}") for j in POWERS]
        return grads | {"W0": np.sum(first_layer, axis=0)}


def count_deltas(run: Run) -> Array:
    """For each column of the second layer, the features that it uses as a delta.

    A feature counts if its weights at two hops have opposite signs, and both exceed the column's median
    magnitude. Random weights would give 1 − 2 (3/4)³ + (1/2)³ = 28% of the features.
    """
    if not isinstance(run.model, TiedMixHop):
        raise HogeError("Counting deltas needs a run of TiedMixHop, whose features are the same at each hop.")
    second_layer = np.hstack([run.params[f"W1_{j}"] for j in POWERS])
    median = np.median(np.abs(second_layer), axis=0)
    by_hop = second_layer.reshape(len(POWERS), run.model.width, -1)  # (hops, features, columns)
    return ((by_hop > median).any(axis=0) & (by_hop < -median).any(axis=0)).sum(axis=0)


def radial_features(points: Array) -> Array:
    """exp(−1e-5 · distance²) from 50 centres, spaced evenly on the circle of the synthetic class means."""
    angle = 2 * np.pi * np.arange(50) / 50
    centres = 300 * np.column_stack([np.sin(angle), np.cos(angle)])
    return np.exp(-1e-5 * ((points[:, None, :] - centres) ** 2).sum(axis=2))
