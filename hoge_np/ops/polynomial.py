"""A polynomial of Â: a weighted sum of the same signal after 0, 1, 2, … hops."""

from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array, Blocks


class PolynomialCache(NamedTuple):
    h: Array
    coefficients: Array
    blocks: Blocks


def polynomial(h: Array, coefficients: Array, blocks: Blocks) -> tuple[Array, PolynomialCache]:
    """out = Σ_k γ_k Â^k H for k = 0 … K, with K blocks and K + 1 coefficients γ.

    Nested as γ_0 H + Â(γ_1 H + Â(γ_2 H + …)), which is Horner's rule, it takes only K hops.
    """
    out = coefficients[-1] * h
    for a_hat, coefficient in zip(blocks, coefficients[-2::-1], strict=True):  # from γ_(K−1) down to γ_0
        out = coefficient * h + a_hat @ out
    return out, PolynomialCache(h, coefficients, blocks)


def polynomial_backward(d_out: Array, cache: PolynomialCache) -> tuple[Array, Array]:
    d_terms = [d_out]  # the term γ_k H took k hops, so its gradient is T_k = (Âᵀ)^k d_out
    for a_hat in reversed(cache.blocks):
        d_terms.append(a_hat.T @ d_terms[-1])
    d_h, d_coefficients = np.zeros_like(cache.h), np.zeros_like(cache.coefficients)
    for k, d_term in enumerate(d_terms):
        d_coefficients[k] = np.sum(d_term * cache.h)
        d_h += cache.coefficients[k] * d_term  # H was in every term, so their gradients add up
    return d_h, d_coefficients


def geometric_coefficients(restart: float, hops: int) -> Array:
    """γ_k = the chance that a walk ends after k hops, if it ends before each with chance α, `restart`."""
    coefficients = restart * (1.0 - restart) ** np.arange(hops + 1)
    coefficients[-1] = (1 - restart) ** hops  # whatever is left ends at the last hop
    return coefficients
