"""APPNP (Gasteiger et al. 2019) and GPR-GNN (Chien et al. 2021): predict first, then propagate."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, Matrix, Params, Rng
from hoge_np.models.mlp import MLP, MLPCache
from hoge_np.ops.polynomial import PolynomialCache, geometric_coefficients, polynomial, polynomial_backward


class APPNPCache(NamedTuple):
    embedding: Array  # the logits: there is no hidden layer that has heard from the graph
    mlp: MLPCache
    polynomial: PolynomialCache


@dataclass(frozen=True)
class APPNP:
    """logits = Σ_k γ_k Â^k MLP(X) for k = 0 … `steps`, where γ_k = α (1 − α)^k and the last takes the rest.

    With `learn=True` it is GPR-GNN: the γ_k start from those values and are trained, so they may turn negative.
    """

    width: int = 64
    steps: int = 10
    alpha: float | None = None  # 0.1, unless `fit` finds a preset
    learn: bool = False
    input_dropout: float | None = None  # on X. `fit` chooses whatever is left as None
    dropout: float | None = None  # on the hidden layer
    layer_backward: Callable = field(default=polynomial_backward, repr=False)

    @property
    def hops(self) -> int:
        return self.steps

    @property
    def mlp(self) -> MLP:
        return MLP(self.width, self.input_dropout, self.dropout)

    @property
    def gamma(self) -> Array:
        """The coefficients before any training."""
        alpha = 0.1 if self.alpha is None else self.alpha
        return geometric_coefficients(alpha, self.steps).astype(np.float32)

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        return self.mlp.init(features, classes, rng) | ({"gamma": self.gamma} if self.learn else {})

    def forward(self, params: Params, x: Matrix, blocks: Blocks, rng: Rng = None) -> tuple[Array, APPNPCache]:
        scores, mlp_cache = self.mlp.forward(params, x, [], rng)
        logits, polynomial_cache = polynomial(scores, params["gamma"] if self.learn else self.gamma, blocks)
        return logits, APPNPCache(logits, mlp_cache, polynomial_cache)

    def backward(self, d_logits: Array, cache: APPNPCache) -> Params:
        d_scores, d_gamma = self.layer_backward(d_logits, cache.polynomial)
        return self.mlp.backward(d_scores, cache.mlp) | ({"gamma": d_gamma} if self.learn else {})

    def input_gradient(self, d_logits: Array, cache: APPNPCache) -> Array:
        d_scores, _ = self.layer_backward(d_logits, cache.polynomial)
        return self.mlp.input_gradient(d_scores, cache.mlp)

    def unpenalised(self, name: str) -> bool:
        return name == "gamma"
