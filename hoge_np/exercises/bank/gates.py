"""Exercises on gates, from one blend to AHOGE's two units."""

from hoge_np import models, ops
from hoge_np.arrays import Array, Params, Sparse
from hoge_np.exercises.bank.declaring import backward_of
from hoge_np.exercises.exercise import Draw
from hoge_np.exercises.rivals import Router


@backward_of(
    ops.blend, lambda d: {"gate": ops.sigmoid(d.hidden())[0], "kept": d.hidden(), "fresh": d.hidden()}
)
def blend(r: Router, gate: Array, kept: Array, fresh: Array) -> Array:
    """A gate chooses between two values

    A gate near 1 keeps the old value, and a gate near 0 takes the fresh one.

        out = gate ∘ kept + (1 − gate) ∘ fresh        everything (nodes, width)

    1. Everything is elementwise, so differentiate g·k + (1 − g)·f with respect to each letter.
    2. The gate appears twice, and both places count.
    3. d_gate = d_out * (cache.kept - cache.fresh). The other two share d_out in the proportions gate and 1 − gate.
    """
    text, out = "when the gate's path through (1 − gate) is forgotten", gate * kept + (1 - gate) * fresh
    return r.rival("path", text, out, lambda: gate * kept + (1 - gate.real) * fresh)


@backward_of(
    models.reset_candidate,
    lambda d: d.gates("w_reset", "u_reset") | {"own": d.hidden(), "near": d.hidden()},
)
def reset_gate(r: Router, own: Array, near: Array, w_reset: Array, u_reset: Array) -> Array:
    """Inputs that reach the output by two paths

    H is `own`, a node's own state, and N is `near`, its neighbours'. Treat them as separate inputs.

        R = σ(H Wr + N Ur)        H, N, R, C (nodes, width)
        C = tanh(N + R ∘ H)       Wr, Ur (width, width)

    σ is the sigmoid. `cache.reset` and `cache.candidate` are the caches of sigmoid and
    tanh, so R is `cache.reset.out`.

    1. Name the two sums, Sc = N + R ∘ H and Sr = H Wr + N Ur. Find d_Sc, then d_R, then d_Sr.
    2. H and N each appear once in Sc and once in Sr, so each of their gradients has two terms.
    3. d_Sr = sigmoid_backward(d_Sc * cache.own, cache.reset), and d_own = d_Sc * R + d_Sr @ cache.w_reset.T.
    """
    from_own = r.times(r.path("from H through the reset gate", own), w_reset, "Wr")
    from_near = r.times(r.path("from N through the reset gate", near), u_reset, "Ur")
    reset = r.sigmoid(from_own + from_near, "the reset gate")
    own, near = r.path("from H straight into R ∘ H", own), r.path("from N straight into tanh", near)
    return r.tanh(near + reset * own)


def candidate(r: Router, own: Array, near: Array, w_reset: Array, u_reset: Array) -> Array:
    own, near = r.path("from H into the candidate", own), r.path("from N into the candidate", near)
    return models.reset_candidate(own, near, w_reset, u_reset)[0]


@backward_of(
    models.first_order_unit,
    lambda d: {"params": d.gates("Wr", "Ur", "Wz", "Uz"), "h": d.hidden(), "a_hat": d.a_hat()},
    judged=("d_Wz", "d_Uz", "d_Wr", "d_Ur", "d_h"),
)
def first_order_unit(r: Router, h: Array, a_hat: Sparse, params: Params) -> Array:
    """A whole gated unit

    Every piece is one that you have written. What is new is counting all the places where H is used.

        N   = Â H
        C   = reset_candidate(H, N, Wr, Ur)        H, N, C, Z, d_out (nodes, width)
        Z   = σ(H Wz + N Uz)                       the four weights (width, width)
        out = Z ∘ H + (1 − Z) ∘ C

    1. Go backwards: the blend, the update gate, the candidate, and the hop last of all.
    2. N is used twice, so finish d_near before it goes through the hop. H is used in four places.
    3. With Sz = H Wz + N Uz: d_h = d_kept + d_Sz @ Wz.T + (the candidate's d_own) + propagate_backward(d_near, …).
    """
    near = r.hop(a_hat, r.path("from H through its neighbours, N = Â H,", h))
    own = r.path("from H as a node's own state, not through N,", h)
    fresh = candidate(r, own, near, params["Wr"], params["Ur"])
    from_own = r.times(r.path("from H through the update gate", own), params["Wz"], "Wz")
    from_near = r.times(r.path("from N through the update gate", near), params["Uz"], "Uz")
    update = r.sigmoid(from_own + from_near, "the update gate")
    return blend.routed(r, update, r.path("from H straight into Z ∘ H", own), fresh)


def draw_high_order(d: Draw) -> dict:
    highway = models.Highway(d.hidden(), d.hidden())
    return {"highway": highway, "params": d.gates("Wr'", "Ur'", "Ua"), "h": d.hidden(), "a_hat": d.a_hat()}


@backward_of(
    models.high_order_unit,
    draw_high_order,
    gradients={"highway": models.Highway._make(["d_h1", "d_score"])},
    judged=("d_h1", "d_score", "d_Ua", "d_Wr", "d_Ur", "d_h"),
)
def high_order_unit(r: Router, h: Array, a_hat: Sparse, params: Params, highway: models.Highway) -> Array:
    """A unit with a second input

    The gate now chooses between the candidate and H1, an earlier layer's output. That shortcut is called
    the highway. The product H1 Wa is made outside and arrives as `score`, so treat H1 and score as two
    unrelated inputs.

        N   = Â H
        C   = reset_candidate(H, N, Wr', Ur')      H, H1, score, N, C, G, d_out (nodes, width)
        G   = σ(score + N Ua)                      the three weights (width, width)
        out = G ∘ H1 + (1 − G) ∘ C

    The primes are part of the weights' names. Here `highway` is never None.

    1. It is the first-order unit with fewer paths to H: the blend and the gate no longer touch H directly.
    2. The blend's d_kept belongs to H1. The gradient of the gate's sum is d_score itself, and also feeds Ua and N.
    3. d_near = (the candidate's d_near) + d_score @ Ua.T, and d_h = d_own + propagate_backward(d_near, …).
    """
    near = r.hop(a_hat, r.path("from H through its neighbours, N = Â H,", h))
    fresh = candidate(r, h, near, params["Wr'"], params["Ur'"])
    from_near = r.times(r.path("from N through the adaptive gate", near), params["Ua"], "Ua")
    return blend.routed(r, r.sigmoid(highway.score + from_near, "the adaptive gate"), highway.h1, fresh)
