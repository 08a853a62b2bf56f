"""Label propagation (Zhou et al. 2004): the known labels spread along the edges. It has no weights."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks, Params, Rng
from hoge_np.ops.polynomial import PolynomialCache, geometric_coefficients, polynomial, polynomial_backward

TINY = 1e-30  # a node that no label reaches gets equal probabilities, and not log 0


class LabelPropagationCache(NamedTuple):
    embedding: Array  # F
    polynomial: PolynomialCache


@dataclass(frozen=True)
class LabelPropagation:
    """F ← α Â F + (1 − α) Y, `steps` times from F = Y. It tends to (1 − α)(I − α Â)⁻¹ Y.

    Y is one-hot at the nodes whose labels are known, and zero elsewhere. The features are not used.
    """

    alpha: float = 0.9
    steps: int = 100

    reads_labels = True

    @property
    def hops(self) -> int:
        return self.steps

    def init(self, features: int, classes: int, rng: np.random.Generator) -> Params:
        return {}

    def forward(
        self, params: Params, x: Array, blocks: Blocks, rng: Rng = None
    ) -> tuple[Array, LabelPropagationCache]:
        # Unrolled, the iteration is a polynomial of Â, applied to x = Y.
        coefficients = geometric_coefficients(1 - self.alpha, self.steps).astype(x.dtype)
        spread, polynomial_cache = polynomial(x, coefficients, blocks)
        logits = np.log(spread + TINY)  # so that softmax simply scales each row of F to sum to 1
        return logits, LabelPropagationCache(spread, polynomial_cache)

    def backward(self, d_logits: Array, cache: LabelPropagationCache) -> Params:
        return {}

    def input_gradient(self, d_logits: Array, cache: LabelPropagationCache) -> Array:
        d_x, _ = polynomial_backward(d_logits / (cache.embedding + TINY), cache.polynomial)
        return d_x
