"""Exercises on stacks of units. The two stacks are the loops of GraphGRU and AHOGE, taken out to stand alone."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hoge_np.arrays import Array, Params, Sparse
from hoge_np.exercises.bank.declaring import backward_of
from hoge_np.exercises.exercise import Draw
from hoge_np.exercises.rivals import Router
from hoge_np.models import (
    Highway,
    first_order_unit,
    first_order_unit_backward,
    high_order_unit,
    high_order_unit_backward,
)


class StackCache(NamedTuple):
    h: Array  # the stack's input
    params: Params
    layers: list[Any]  # each unit's cache, first layer first


def shared_stack(h: Array, a_hat: Sparse, params: Params, repeats: int) -> tuple[Array, StackCache]:
    out, layers = h, []
    for _ in range(repeats):
        out, layer_cache = first_order_unit(out, a_hat, params)
        layers.append(layer_cache)
    return out, StackCache(h, params, layers)


def shared_stack_backward(d_out: Array, cache: StackCache) -> tuple[Array, Params]:
    d_h = d_out
    grads = {name: np.zeros_like(weight) for name, weight in cache.params.items()}
    for layer_cache in reversed(cache.layers):
        d_h, layer_grads = first_order_unit_backward(d_h, layer_cache)
        for name, gradient in layer_grads.items():
            grads[name] += gradient
    return d_h, grads


def draw_stack(weights: tuple[str, ...], start: str, d: Draw) -> dict:
    return {"params": d.gates(*weights), start: d.hidden(), "a_hat": d.a_hat(), "repeats": d.count}


@backward_of(shared_stack, partial(draw_stack, ("Wr", "Ur", "Wz", "Uz"), "h"))
def shared_weights(r: Router, h: Array, a_hat: Sparse, params: Params, repeats: int) -> Array:
    """The same weights in every layer

    The first-order unit is applied `repeats` times, always with the same four weights.

        H_0 = H        H_t = first_order_unit(H_(t−1), Â, params)        out = the last H_t
        H and d_out (nodes, width)   the four weights (width, width)

    `first_order_unit_backward(d_out, layer_cache)` returns d_h and a dict of the weights' gradients.

    1. Imagine a copy of the weights in each layer. What happens to the loss if all the copies move together?
    2. d_h is handed from layer to layer, and replaced each time. The weights' gradients are collected.
    3. Start each weight's gradient at zeros. For each cache in reversed(cache.layers): grads[name] += gradient.
    """
    out, states = h, []
    for layer in range(repeats):
        weights = {name: r.shared(w, "the weights", layer, repeats) for name, w in params.items()}
        states.append(out.real)
        out, _ = first_order_unit(out, a_hat, weights)
    if r.makes("order", "when the layers are undone from first to last, instead of last to first"):
        for state in reversed(states):
            h, _ = first_order_unit(state + 1j * h.imag, a_hat, params)
        return out.real + 1j * h.imag
    return out


def highway_stack(h1: Array, a_hat: Sparse, params: Params, repeats: int) -> tuple[Array, StackCache]:
    highway = Highway(h1, score=h1 @ params["Wa"])
    out, layers = h1, []
    for _ in range(repeats):
        out, layer_cache = high_order_unit(out, a_hat, params, highway)
        layers.append(layer_cache)
    return out, StackCache(h1, params, layers)


def highway_stack_backward(d_out: Array, cache: StackCache) -> tuple[Array, Params]:
    d_h, d_h1, d_score = d_out, np.zeros_like(cache.h), np.zeros_like(cache.h)
    grads = {name: np.zeros_like(weight) for name, weight in cache.params.items()}
    for layer_cache in reversed(cache.layers):
        d_h, layer_grads, d_highway = high_order_unit_backward(d_h, layer_cache)
        assert d_highway is not None
        d_h1 += d_highway.h1
        d_score += d_highway.score
        for name, gradient in layer_grads.items():
            grads[name] += gradient
    grads["Wa"] = cache.h.T @ d_score
    return d_h1 + d_score @ cache.params["Wa"].T + d_h, grads


@backward_of(highway_stack, partial(draw_stack, ("Wr'", "Ur'", "Ua", "Wa"), "h1"))
def highway(r: Router, h1: Array, a_hat: Sparse, params: Params, repeats: int) -> Array:
    """One value that feeds every layer

    This is the heart of the model AHOGE. H1, which is `cache.h`, starts the stack, and every layer reads it.

        score = H1 Wa
        way   = Highway(H1, score)
        out   = H1
        out   ← high_order_unit(out, Â, params, way)
        H1 and d_out (nodes, width)   the four weights (width, width)

    The last step is taken `repeats` times.
    `high_order_unit_backward(d_out, layer_cache)` returns d_h, a dict of gradients for Wr', Ur' and Ua,
    and a pair with the fields `.h1` and `.score`. Wa is left to you.

    1. List every use of H1. There are three kinds, and two of them happen once in each layer.
    2. Sum the pairs' .h1 and .score over the layers. After the loop, undo score = H1 Wa as in `linear`.
    3. d_h1 = (the summed .h1) + (the summed .score) @ Wa.T + (the d_h that comes out of the first layer).
    """
    score = r.times(r.path("from H1 through the gates' score, H1 Wa,", h1), params["Wa"], "Wa")
    kept, h = r.path("from H1 along the highway", h1), r.path("from H1 as the first layer's input", h1)
    for layer in range(repeats):
        weights = {name: r.shared(w, "the weights", layer, repeats) for name, w in params.items()}
        way = Highway(r.shared(kept, "H1", layer, repeats), r.shared(score, "the score", layer, repeats))
        h, _ = high_order_unit(h, a_hat, weights, way)
    return h
