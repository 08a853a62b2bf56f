"""Three whole models, each from an empty function."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hoge_np import ops
from hoge_np.arrays import Array, Params, Sparse
from hoge_np.exercises.bank.declaring import told_by
from hoge_np.exercises.capstone import Capstone, Equations
from hoge_np.models import AHOGE, GCN, MixHop

TASK = """
Write the whole model: its forward pass, its loss and the gradient of every weight. Arrange the code
as you like, with NumPy and SciPy. The library's models and numerical gradients do not pass.
{}

    loss_i = log Σ_c exp(logits[i, c]) − logits[i, labels[i]]
    loss   = the mean of loss_i over i in train

X is dense, with a row for each node. Â is a SciPy sparse array, and is not symmetric. `labels` has
every node's class, and `train` holds the numbers of the training nodes. `params` is a dict of the
weights, and `grads` must have the same keys. There is no dropout, bias or penalty.

Each stage earns a share of the mark, so start by returning the loss and an empty dict. Then add the
gradients, in the order of the return line. Last, the grader trains with your function: on a small
graph, 30 steps of Adam must reach an accuracy of 80%."""
OURS = ("hoge_np.models", "hoge_np.gradcheck")  # which would do the work for the student
FIRST_HINT = "Write the forward pass, naming every array, and check the loss. Then undo one line at a time."
LOSS_HINT = "d_logits is (softmax(logits) − one-hot) / len(train) in the training rows, and 0 elsewhere. "


def capstone(model: Any, weights: str, routed: Callable) -> Capstone:
    """The docstring of `routed` holds the title, the equations, and the model's own part of hints 2 and 3."""

    def loss_and_grads(params: Params, x: Array, a_hat: Sparse, labels: Array, train: Array) -> tuple:
        logits, cache = model().forward(params, x, [a_hat] * model().hops)
        loss, loss_cache = ops.cross_entropy(logits, np.where(np.isin(np.arange(len(x)), train), labels, -1))
        return loss, model().backward(ops.cross_entropy_backward(1.0, loss_cache), cache)

    labels = {name: f"d_{name}" for name in weights.split()}
    told = told_by(routed)
    second, third = told["hints"]
    told |= {"task": TASK.format(told["task"]), "hints": (FIRST_HINT, LOSS_HINT + second, third)}
    return Capstone(
        **told,
        solution=loss_and_grads,
        returns=("loss", labels),
        return_line=f"loss, grads    (its keys, from the last layer back: {', '.join(labels)})",
        judged=("loss", *labels.values(), "training"),
        forbidden=(*OURS, "scipy.optimize", "scipy.differentiate", "torch", "jax", "autograd"),
        model=model,
    )


@partial(capstone, GCN, "W1 W0")
def gcn_from_scratch(e: Equations, w: Params, x: Array, a_hat: Sparse) -> Array:
    """GCN, from a blank file

        H      = ReLU(Â X W0)        W0 (features, width)
        logits = Â H W1              W1 (width, classes)

    2. For out = A B, d_A = d_out Bᵀ and d_B = Aᵀ d_out.
    3. With D = Âᵀ d_logits: d_W1 = Hᵀ D, d_H = D W1ᵀ, and d_W0 = Xᵀ Âᵀ (d_H ∘ (H > 0)).
    """
    h = e.name("`H`", e.relu(e.name("`Â X W0`", e.hop(a_hat, x @ w["W0"]))))
    return e.hop(a_hat, e.times(h, w["W1"], "W1"))


def powers(e: Equations, h: Array, a_hat: Sparse, w: Params, layer: int) -> list[Array]:
    results = []
    for j in range(3):
        message = e.shared(h, "H", j, 3, "powers") @ w[f"W{layer}_{j}"]
        out = e.hops([a_hat] * j, message)
        if j == 0:
            out = e.unless("with a hop in the branch for power 0, which has none", out, a_hat @ message)
        if j == 2:
            out = e.rival("path", "when only one hop of `Â²` is undone", out, partial(a_hat.dot, message))
            out = e.unless("with `Â` where `Â²` belongs", out, a_hat @ message)
            text = "with each entry of `Â` squared, which is not a matrix power"
            out = e.unless(text, out, a_hat.power(2) @ message)
            out = e.unless("with three hops where `Â²` has two", out, a_hat @ out)
        results.append(e.name(f"`{['', 'Â ', 'Â² '][j]}{'XH'[layer]} W{layer}_{j}`", out))
    return results


@partial(capstone, MixHop, "scores W1_0 W1_1 W1_2 W0_0 W0_1 W0_2")
def mixhop_from_scratch(e: Equations, w: Params, x: Array, a_hat: Sparse) -> Array:
    """MixHop, from a blank file

    The three powers are set side by side: ‖ joins columns.

        H      = ReLU(X W0_0 ‖ Â X W0_1 ‖ Â² X W0_2)        W0_j (features, width)
        q      = softmax(scores)                            scores (3,)
        logits = q_0 H W1_0 + q_1 Â H W1_1 + q_2 Â² H W1_2        W1_j (3 · width, classes)

    2. Each q_j scaled a whole matrix, so its gradient sums over all of it. H fed three terms.
    3. With D_j = (Âᵀ)^j q_j d_logits: d_W1_j = Hᵀ D_j and d_H = Σ D_j W1_jᵀ. d_scores = q ∘ (d_q − q · d_q).
    """
    h = e.name("`H`", e.relu(np.hstack(powers(e, x, a_hat, w, 0))))
    groups, q = powers(e, h, a_hat, w, 1), e.softmax(w["scores"], ops.softmax(w["scores"])[0])
    shares = e.name("`q`", e.unless("with the scores themselves in place of their softmax", q, w["scores"]))
    shares = e.unless("with the three terms added up without `q`", shares, np.ones(3))
    groups = e.unless("with ReLU applied in the last layer", groups, [g * (g.real > 0) for g in groups])
    return shares[0] * groups[0] + shares[1] * groups[1] + shares[2] * groups[2]


def gated_layer(e: Equations, t: int, h: Array, kept: Array, a_hat: Sparse, w: Params) -> Array:
    keys = ("Wr", "Ur", "Wz", "Uz") if t == 1 else ("Wr'", "Ur'", "Wa", "Ua")
    if t > 1:
        keys = e.unless("with Wr and Ur where Wr' and Ur' belong", keys, ("Wr", "Ur", "Wa", "Ua"))
    wr, ur, wg, ug = (e.shared(w[key], "the weights", t - 2, 5) if t > 1 else w[key] for key in keys)
    near = e.name(f"`N` of layer {t}", e.hop(a_hat, h))
    reset = e.sigmoid(e.times(h, wr, "Wr") + e.times(near, ur, "Ur"), "the reset gate")
    reset = e.name(f"`R` of layer {t}", reset)
    inside = e.unless("with `R` applied to `N`, and not to `H`", near + reset * h, reset * near + h)
    candidate = e.name(f"`C` of layer {t}", e.unless("without tanh", e.tanh(inside), inside))
    seen = e.unless("with a gate that reads the last layer's `H`, and not `H1`", kept, h)
    gate = e.name(f"`{'ZG'[t > 1]}` of layer {t}", e.sigmoid(seen @ wg + near @ ug, "the gate"))
    gate = e.unless("with the gate's two sides swapped", gate, 1 - gate)
    kept = e.unless("with a highway from the last layer's `H`, and not from `H1`", kept, h)
    return e.name(f"`H{t}`", gate * kept + (1 - gate) * candidate)


@partial(capstone, AHOGE, "Wout Wa Ua Wr' Ur' Wz Uz Wr Ur W0")
def ahoge_from_scratch(e: Equations, w: Params, x: Array, a_hat: Sparse) -> Array:
    """AHOGE, from a blank file

        H0 = ReLU(X W0)        W0 (features, width)

    Layer 1 is the first-order unit. σ is the sigmoid, and ∘ multiplies entry by entry.

        N  = Â H0
        R  = σ(H0 Wr + N Ur)        all eight gate weights (width, width)
        C  = tanh(N + R ∘ H0)
        Z  = σ(H0 Wz + N Uz)
        H1 = Z ∘ H0 + (1 − Z) ∘ C

    The five layers t = 2 … 6 share four other weights. The primes are part of their names.

        N   = Â H_(t−1)
        R   = σ(H_(t−1) Wr' + N Ur')
        C   = tanh(N + R ∘ H_(t−1))
        G   = σ(H1 Wa + N Ua)
        H_t = G ∘ H1 + (1 − G) ∘ C

    A linear classifier follows.

        logits = H6 Wout        Wout (width, classes)

    2. Keep each layer's H, N, R, C and gate in a list. A shared weight's gradient is a sum over five layers.
    3. d_H1 sums, over the five layers, G ∘ d_H and d_S Waᵀ, where S = H1 Wa + N Ua. Add what layer 2 hands back.
    """
    h0 = e.name("`H0`", e.relu(x @ w["W0"]))
    h1 = gated_layer(e, 1, h0, h0, a_hat, w)
    states = [e.path("from H1 as the second layer's input", h1)]
    for t in range(2, 7):
        kept = e.shared(e.path("from H1 along the highway and into the gates", h1), "H1", t - 2, 5)
        states.append(gated_layer(e, t, states[-1], kept, a_hat, w))
    h = e.unless("with four high-order layers, and not five", states[-1], states[-2])
    seventh = gated_layer(Equations(), 7, h, h1, a_hat, w)
    return e.unless("with six high-order layers, and not five", h, seventh) @ w["Wout"]
