"""Exercises on graph layers, from one hop to MixHop."""

import numpy as np

from hoge_np import models, ops
from hoge_np.arrays import Array, Sparse
from hoge_np.exercises.bank.declaring import backward_of
from hoge_np.exercises.exercise import Draw
from hoge_np.exercises.rivals import Router
from hoge_np.ops.penalties import PenaltyCache, column_norms


@backward_of(ops.propagate, lambda d: {"h": d.hidden(), "a_hat": d.a_hat()})
def propagate(r: Router, h: Array, a_hat: Sparse) -> Array:
    """One hop along the edges

    A graph joins nodes by edges. Its matrix Â has Â[i, j] > 0 where an edge carries a message from node j
    to node i, so row i of Â H is a weighted sum of the rows that i hears. We call that one hop.
    Edges have directions, so Â is not symmetric. It is a SciPy sparse array, which has `@` and `.T`.
    It is data, and needs no gradient.

        out = Â H        Â (nodes, nodes)   H, out and d_out (nodes, width)

    1. Write one entry: out[i, c] = Σ_j Â[i, j] H[j, c]. Which outputs does H[j, c] affect?
    2. Node j affects every node i that listens to it, by Â[i, j]. So j's gradient sums over a column of Â.
    3. Multiply d_out from the left by the transpose of cache.a_hat.
    """
    return r.hop(a_hat, h)


def any_activation(d: Draw) -> dict[str, ops.Activation]:
    return {"activation": ops.RELU if d.count % 2 else ops.TANH}


@backward_of(
    models.gcn_layer,
    lambda d: {"weight": d.normal(d.width, d.outputs)} | propagate.draw(d) | any_activation(d),
    reachable=(ops.relu_backward, ops.tanh_backward),
)
def gcn_layer(r: Router, h: Array, a_hat: Sparse, weight: Array, activation: ops.Activation) -> Array:
    """Three steps in a chain

    You have written each piece. The library's versions are imported for you, so now only chain them.

        out = f(Â H W)        H (nodes, inputs)   W (inputs, outputs)   d_out (nodes, outputs)

    f is any activation, not always ReLU. Undo it with `cache.activation.backward(d_out, cache.activated)`.

    1. Undo the forward lines from the last to the first.
    2. Each backward takes the gradient that the one before it returned, and the cache of its own forward line.
    3. The activation's backward, then propagate_backward(…, cache.propagate), then linear_backward.
    """
    messages = r.times(h, weight, "W")
    mixed = r.hop(a_hat, messages)
    slope = activation.backward(np.ones(mixed.shape), activation.forward(mixed.real)[1])
    text = "when the slope of the activation is applied after `Âᵀ`, instead of before it"
    return r.rival("slope", text, r.activate(mixed, activation), lambda: a_hat @ (messages * slope))


@backward_of(ops.propagate_power, lambda d: {"h": d.hidden(), "blocks": [d.a_hat()] * (d.count - 1)})
def power(r: Router, h: Array, blocks: list[Sparse]) -> Array:
    """Several hops, without forming the power

    `cache.blocks` is a list with one matrix for each hop. Here it is simply [Â] * j.

        out = Â^j H = Â(Â(… H))        H, out and d_out (nodes, width)

    On a real graph Â^j would not fit in memory. The grader checks only the value, but try not to form it.

    1. The forward pass is `propagate`, j times over.
    2. The backward pass is a loop too, from the last hop to the first, and each turn feeds the next.
    3. Start with d_h = d_out. For each a_hat in reversed(cache.blocks), replace d_h by a_hat.T @ d_h.
    """
    out = r.rival("path", "when only one hop is undone", r.hops(blocks, h), lambda: blocks[0] @ h)
    text = "by raising each entry of `Â` to the power, which is not a matrix power"
    return r.rival("power", text, out, lambda: blocks[0].power(len(blocks)) @ h)


def draw_power_layer(d: Draw) -> dict:
    weights = {j: d.normal(d.width, d.outputs + j * (d.outputs != d.width)) for j in range(3)}
    return {"weights": weights, "h": d.hidden(), "blocks": [d.a_hat()] * 2} | any_activation(d)


@backward_of(
    models.power_layer,
    draw_power_layer,
    reachable=(ops.relu_backward, ops.tanh_backward),
    gradients={"weights": {j: f"d_W{j}" for j in range(3)}},
)
def power_layer(r: Router, h: Array, blocks: list, weights: dict, activation: ops.Activation) -> Array:
    """One input, several branches

    The layer of the model MixHop sets several powers side by side (‖ joins columns). Their widths may differ.

        out = f(H W_0 ‖ Â H W_1 ‖ Â² H W_2)
        H (nodes, inputs)   W_j (inputs, width_j)   d_out (nodes, width_0 + width_1 + width_2)

    `cache.branches[j]` is the pair (linear's cache, propagate_power's cache) for power j, and the
    first of those holds `.weight`. Undo f as in gcn-layer.

    1. After undoing f, cut the gradient into the same blocks of columns that np.hstack joined.
    2. Each block goes back through its own power and its own linear. H fed all three: what does that mean for d_h?
    3. In the loop: stop = start + linear_cache.weight.shape[1]; undo columns start:stop; add the result into d_h.
    """
    messages = [r.times(r.shared(h, "H", j, 3, "powers"), w, "W_j") for j, w in weights.items()]
    return r.activate(np.hstack([r.hops(blocks[:j], part) for j, part in enumerate(messages)]), activation)


@backward_of(
    models.weighted_output,
    lambda d: {"h": d.normal(d.nodes, (d.count + 1) * d.outputs), "scores": d.normal(d.count + 1)},
    helpers=(),
)
def weighted_output(r: Router, h: Array, scores: Array) -> Array:
    """A softmax in the middle of a network

    H's columns are cut into groups with one column for each class, and the groups are mixed.

        q = softmax(scores)                 scores and q (groups,)
        logits = Σ_k q_k · group_k          H (nodes, groups · classes)   d_logits (nodes, classes)

    `cache.groups[:, k]` is group_k, and `cache.softmax.out` is q. d_h must have H's flat shape.

    1. First find d_q. Every node and every class used the same q_k, so its gradient sums over both.
    2. Raising one score lowers every other q: ∂q_k / ∂score_m = q_k (1 − q_m) if k = m, and −q_k q_m otherwise.
    3. d_scores = q * (d_q - (q * d_q).sum()), and d_h joins q_k * d_logits for each k with np.hstack.
    """
    q = r.broadcast(r.softmax(scores, ops.softmax(scores)[0]), len(h))
    groups, text = h.reshape(len(h), len(scores), -1), "without the weights `q`"
    return r.rival("slope", text, q @ groups, lambda: groups.sum(axis=1) + q @ groups.real)


def lasso_of_live_columns(weight: Array, strength: float) -> tuple[Array, PenaltyCache]:
    """A zero column has no derivative for the complex step to find, and by convention gets none."""
    return ops.group_lasso(weight * weight.real.any(axis=0), strength)


@backward_of(
    ops.group_lasso,
    lambda d: {"weight": d.hidden() * (np.arange(d.width) != 1), "strength": d.rng.uniform(0.2, 0.8)},
    forward=lasso_of_live_columns,
)
def group_lasso(r: Router, weight: Array, strength: float) -> Array:
    """A function with a corner

    This penalty drives whole columns of a weight matrix to zero.

        loss = strength · Σ_k ‖W[:, k]‖₂        W (inputs, outputs)   d_loss is one number

    One column of W is already all zeros, where the norm has no gradient. Return zeros for it, not NaN.

    1. ‖w‖ = sqrt(Σ w_i²). Differentiate that with respect to one entry.
    2. A column's gradient is the column divided by its own norm: a unit vector, however small the column.
    3. Divide W by np.where(norms == 0, 1, norms), and multiply by cache.strength and d_loss.
    """
    loss, _ = lasso_of_live_columns(weight, strength)
    out = r.rival("factor", "without the strength", loss, lambda: loss / strength)
    text = "without dividing by the columns' norms"
    out = r.rival("slope", text, out, lambda: strength * (weight**2).sum() / 2)
    text = "with the norms of the rows, instead of the columns"
    return r.rival("transpose", text, out, lambda: strength * column_norms(weight.T).sum())
