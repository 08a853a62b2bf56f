"""Exercises on the operations that every neural network has."""

import numpy as np
from numpy.random import Generator, default_rng

from hoge_np import ops
from hoge_np.arrays import Array
from hoge_np.exercises.bank.declaring import backward_of
from hoge_np.exercises.rivals import Router


@backward_of(ops.linear, lambda d: {"x": d.hidden(), "weight": d.normal(d.width, d.outputs)})
def linear(r: Router, x: Array, weight: Array) -> Array:
    """A product with a weight matrix

    A backward pass receives d_out, the gradient of the loss with respect to the forward pass's
    output, and returns the gradient with respect to each input. A gradient always has the shape of
    the thing that it belongs to. `cache` holds what the forward pass saved, as `cache.x` and
    `cache.weight`. Never write into either argument. Each row is one item, which we call a node.

        out = X W        X (nodes, inputs)   W (inputs, outputs)   d_out (nodes, outputs)

    X is always dense here.

    1. Write one entry: out[i, k] = Σ_j X[i, j] W[j, k]. Which outputs does X[i, j] affect, and by how much?
    2. Each gradient is one matrix product of d_out with the other input. Only one arrangement has the right shape.
    3. d_x = d_out @ cache.weight.T. For d_weight, the transpose of X goes on the left.
    """
    out, text = r.times(x, weight, "W"), "with `X` where `Xᵀ` belongs"
    if len(x) != len(weight):
        return out
    return r.rival("transpose", text, out, lambda: x @ weight.real + x.real.T @ weight)


@backward_of(ops.relu, lambda d: {"x": d.hidden()})
def relu(r: Router, x: Array) -> Array:
    """An elementwise function

    Each output depends on one input, so the chain rule is an elementwise product (written ∘, and * in NumPy).

        out = max(x, 0)        x, out and d_out (nodes, width)

    (`.real` lets the forward pass run on complex numbers, for the grader. You can ignore it.)

    1. What is the slope of max(x, 0) on each side of zero?
    2. The gradient passes unchanged where x was positive, and stops elsewhere. The cache says where.
    3. Multiply d_out by cache.active: True counts as 1 and False as 0.
    """
    return r.relu(x)


@backward_of(ops.sigmoid, relu.draw)
def sigmoid(r: Router, x: Array) -> Array:
    """A slope written in terms of the output

    The cache holds the output and not the input, which turns out to be all that you need.

        out = σ(x) = 1 / (1 + e^−x)        x, out and d_out (nodes, width)

    1. Differentiate 1 / (1 + e^−x), and look for σ(x) itself in the result.
    2. σ′(x) = e^−x / (1 + e^−x)², and e^−x / (1 + e^−x) is 1 − σ(x).
    3. The slope is cache.out * (1 - cache.out). Do not apply σ again, and remember d_out.
    """
    return r.sigmoid(x)


@backward_of(ops.tanh, relu.draw)
def tanh(r: Router, x: Array) -> Array:
    """The same idea once more

    The gated units will need this one too.

        out = tanh(x) = sinh(x) / cosh(x)        x, out and d_out (nodes, width)

    1. Use the quotient rule: sinh′ = cosh, and cosh′ = sinh.
    2. tanh′ = (cosh² − sinh²) / cosh². Divide each term by cosh².
    3. The slope is 1 - cache.out**2.
    """
    return r.tanh(x)


@backward_of(
    ops.dropout, lambda d: {"x": d.hidden(), "rate": d.count / 10, "rng": default_rng(d.rng.integers(2**32))}
)
def dropout(r: Router, x: Array, rate: float, rng: Generator) -> Array:
    """Randomness that the backward pass must remember

    Once the mask has been drawn it is a constant.

        out = x ∘ mask        all (nodes, width); each entry of mask is 0 or 1 / (1 − rate)

    Here x is dense and dropout is on, so `cache.mask` is never None.

    1. Treat the mask as a fixed array. What is the derivative of x · m with respect to x?
    2. A dropped entry had no effect on the loss. A kept one had its effect scaled up.
    3. Multiply d_out by cache.mask, which already includes the scaling.
    """
    mask, _ = ops.dropout(np.ones(x.shape), rate, rng)
    out = r.rival("slope", "without the mask", x * mask, lambda: x)
    out = r.rival("factor", "without the scaling by 1 / (1 − rate)", out, lambda: x * (mask > 0))
    return r.rival("factor", "with the scaling by 1 / (1 − rate) applied twice", out, lambda: x * mask**2)


@backward_of(ops.cross_entropy, lambda d: {"labels": d.labels(), "logits": d.normal(d.nodes, d.outputs)})
def cross_entropy(r: Router, logits: Array, labels: Array) -> Array:
    """A loss on only some of the nodes

    The output is one number, and so is the upstream gradient d_loss. It is not always 1.

        loss_i = log Σ_c exp(logits[i, c]) − logits[i, labels[i]]
        loss   = the mean of loss_i over the labelled nodes
        logits and d_logits (nodes, classes)   labels (nodes,), with −1 for a node that has none

    `cache.probabilities` is softmax(logits), with rows for the labelled nodes only.

    1. Take one labelled node. Differentiate its two terms separately with respect to logits[i, c].
    2. The first term gives the probability of c, and the second −1 at the right class. Unlabelled rows get 0.
    3. Start from zeros. Fill the rows `cache.labels >= 0` with (probabilities − one-hot) * d_loss / their number.
    """
    scores, count = logits[labels >= 0], np.count_nonzero(labels >= 0)
    total = r.path("through log Σ exp, which gives the probabilities,", np.log(np.exp(scores).sum(axis=1)))
    right = r.path("through the right class's own logit", scores[np.arange(count), labels[labels >= 0]])
    loss = (total - right).mean()
    text = "by summing over the labelled nodes, instead of averaging"
    out = r.rival("average", text, loss, lambda: loss * count)
    text = "by dividing by the number of all nodes, instead of the labelled ones"
    return r.rival("average", text, out, lambda: loss * count / len(labels))
