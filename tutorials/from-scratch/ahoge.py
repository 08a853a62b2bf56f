"""AHOGE, the adaptive high-order graph embedding, from nothing.

Some nodes should listen far into the graph, and others only to themselves. Gates let each choose.
After H0 = ReLU(X W0) come six layers, and then logits = H6 Wout. Each layer turns H into:

    N  = Â H                      what the neighbours say
    R  = σ(H Wr + N Ur)           the reset gate: how much of H enters the candidate
    C  = tanh(N + R ∘ H)          the candidate (∘ multiplies entry by entry)
    G  = σ(K Wg + N Ug)           the gate: keep K, or take the candidate
    H' = G ∘ K + (1 − G) ∘ C

The first layer keeps K = H0. The other five keep K = H1, the highway, and share one set of weights.

Run it with `python ahoge.py`. It needs only NumPy and SciPy. Each array has a row for each node,
and `d_h` is the gradient of the loss with respect to `h`, so it has the same shape.
"""

import numpy as np
from scipy import sparse

# ---- A graph ----


def make_graph(rng, nodes=2000, classes=4):
    """Half the nodes have telling features and random friends. Half have faint ones, and pick classmates."""
    labels = np.arange(nodes) % classes
    half = nodes // 2
    strength = np.where(np.arange(nodes) < half, 2, 0.35)
    x = strength[:, None] * np.eye(classes)[labels] + rng.normal(size=(nodes, classes))

    sources = np.repeat(np.arange(nodes), 2)
    anyone = rng.integers(half, size=len(sources))
    # Node i has class i % classes. So round down to a node of class 0, and step up to the class that we want.
    classmate = half + anyone - labels[anyone] + labels[sources]
    targets = np.where(sources < half, anyone, classmate)
    edges = sparse.csr_array((np.ones(len(sources)), (sources, targets)), shape=(nodes, nodes))
    adjacency = (edges + edges.T).sign()  # an edge goes both ways, and counts once
    adjacency.setdiag(0)
    return adjacency, x, labels


def normalize(adjacency):
    """Â = D^-1/2 (A + I) D^-1/2, where D holds the row sums of A + I."""
    looped = adjacency + sparse.eye_array(adjacency.shape[0])  # every node also hears itself
    scale = sparse.diags_array(looped.sum(axis=1) ** -0.5)
    return (scale @ looped @ scale).tocsr()


# ---- The model ----


def glorot(rows, columns, rng):
    """Random weights, of a size that keeps a signal about as strong after them as before."""
    return rng.normal(0, np.sqrt(2 / (rows + columns)), (rows, columns))


FIRST = ("Wr", "Ur", "Wz", "Uz")  # the names of Wr, Ur, Wg and Ug in the first layer
SHARED = ("Wr'", "Ur'", "Wa", "Ua")  # and in all the others


def init(features, width, classes, rng):
    params = {name: glorot(width, width, rng) for name in FIRST + SHARED}
    return params | {"W0": glorot(features, width, rng), "Wout": glorot(width, classes, rng)}


def sigmoid(x):
    return (1 + np.tanh(x / 2)) / 2  # equals 1 / (1 + e^−x), and cannot overflow


def layer(h, kept, a_hat, weights):
    wr, ur, wg, ug = weights
    near = a_hat @ h
    reset = sigmoid(h @ wr + near @ ur)
    candidate = np.tanh(near + reset * h)
    gate = sigmoid(kept @ wg + near @ ug)
    out = gate * kept + (1 - gate) * candidate
    return out, (h, kept, near, reset, candidate, gate)


def layer_backward(d_out, cache, a_hat, weights):
    """Undo the layer's lines, last first. For out = A B, d_A = d_out Bᵀ and d_B = Aᵀ d_out."""
    h, kept, near, reset, candidate, gate = cache
    wr, ur, wg, ug = weights
    # The gradients of the three sums that went into σ, tanh and σ. σ′ = σ (1 − σ), and tanh′ = 1 − tanh².
    d_gate_sum = d_out * (kept - candidate) * gate * (1 - gate)
    d_candidate_sum = d_out * (1 - gate) * (1 - candidate**2)
    d_reset_sum = d_candidate_sum * h * reset * (1 - reset)
    # An array's gradient has one term for each place where it was used.
    d_kept = d_out * gate + d_gate_sum @ wg.T
    d_near = d_gate_sum @ ug.T + d_candidate_sum + d_reset_sum @ ur.T
    d_h = d_candidate_sum * reset + d_reset_sum @ wr.T + a_hat.T @ d_near
    d_wr, d_ur = h.T @ d_reset_sum, near.T @ d_reset_sum
    d_wg, d_ug = kept.T @ d_gate_sum, near.T @ d_gate_sum
    return d_h, d_kept, (d_wr, d_ur, d_wg, d_ug)


def forward(params, x, a_hat):
    """The logits, and what the backward pass will need."""
    h0 = np.maximum(x @ params["W0"], 0)
    h1, first = layer(h0, h0, a_hat, [params[name] for name in FIRST])
    h, later = h1, []
    for _ in range(5):
        h, cache = layer(h, h1, a_hat, [params[name] for name in SHARED])
        later.append(cache)
    return h @ params["Wout"], (h0, first, later, h)


def cross_entropy(logits, labels, train):
    """The mean of −log softmax(logits)[label] over the training nodes, and its gradient."""
    shifted = logits[train] - logits[train].max(axis=1, keepdims=True)  # so that exp cannot overflow
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    one_hot = np.eye(logits.shape[1])[labels[train]]
    loss = -np.sum(one_hot * log_p) / len(train)

    d_logits = np.zeros_like(logits)  # the other nodes are not in the loss
    d_logits[train] = (np.exp(log_p) - one_hot) / len(train)
    return loss, d_logits


def backward(d_logits, cache, params, x, a_hat):
    h0, first, later, h = cache
    grads = dict.fromkeys(SHARED, 0)
    grads["Wout"] = h.T @ d_logits
    d_h = d_logits @ params["Wout"].T

    d_h1 = 0  # five layers used H1 and the shared weights, so each gets a sum over the five
    for layer_cache in reversed(later):
        d_h, d_kept, d_weights = layer_backward(d_h, layer_cache, a_hat, [params[name] for name in SHARED])
        d_h1 += d_kept
        for name, d_weight in zip(SHARED, d_weights, strict=True):
            grads[name] += d_weight
    d_h1 += d_h  # H1 was also the second layer's H

    d_h, d_kept, d_weights = layer_backward(d_h1, first, a_hat, [params[name] for name in FIRST])
    grads.update(zip(FIRST, d_weights, strict=True))
    d_h0 = d_h + d_kept  # H0 was both the first layer's H and its K
    grads["W0"] = x.T @ (d_h0 * (h0 > 0))
    return grads


def loss_and_grads(params, x, a_hat, labels, train):
    logits, cache = forward(params, x, a_hat)
    loss, d_logits = cross_entropy(logits, labels, train)
    return loss, backward(d_logits, cache, params, x, a_hat)


# ---- Are the gradients right? ----


def gradient_error(rng, step=1e-6):
    """Nudge every weight both ways, and compare the loss's slope with what `backward` says."""
    a_hat = rng.random((7, 7)) / 4  # not symmetric, or a missing transpose would go unseen
    x, labels, train = rng.normal(size=(7, 5)), rng.integers(3, size=7), np.arange(4)
    params = init(5, 4, 3, rng)
    _, grads = loss_and_grads(params, x, a_hat, labels, train)

    worst = 0
    for name, weight in params.items():
        for index in np.ndindex(weight.shape):
            nudge = np.zeros_like(weight)
            nudge[index] = step
            above, _ = loss_and_grads(params | {name: weight + nudge}, x, a_hat, labels, train)
            below, _ = loss_and_grads(params | {name: weight - nudge}, x, a_hat, labels, train)
            worst = max(worst, abs((above - below) / (2 * step) - grads[name][index]))
    return worst


# ---- Training ----


def fit(params, x, a_hat, labels, train, steps=200, rate=0.03, l2=5e-4):
    """Adam: each weight moves by its gradient's running mean, divided by its running size."""
    mean = dict.fromkeys(params, 0)
    square = dict.fromkeys(params, 0)
    for t in range(1, steps + 1):
        loss, grads = loss_and_grads(params, x, a_hat, labels, train)
        for name in params:
            gradient = grads[name] + l2 * params[name]  # L2 pulls every weight towards 0
            mean[name] = 0.9 * mean[name] + 0.1 * gradient
            square[name] = 0.999 * square[name] + 0.001 * gradient**2
            m = mean[name] / (1 - 0.9**t)  # both began at 0, and are too small by these factors
            v = square[name] / (1 - 0.999**t)
            params[name] -= rate * m / (np.sqrt(v) + 1e-8)
        if t == 1 or t % (steps // 5) == 0:
            print(f"step {t:3}   loss {loss:.3f}")


def main(seed=0):
    rng = np.random.default_rng(seed)
    error = gradient_error(rng)
    print(f"largest error in a gradient: {error:.0e}")
    assert error < 1e-7

    adjacency, x, labels = make_graph(rng)
    a_hat = normalize(adjacency)
    train, test = np.split(rng.permutation(len(x)), [1200])
    params = init(x.shape[1], 16, labels.max() + 1, rng)
    fit(params, x, a_hat, labels, train)

    logits, (_, _, later, _) = forward(params, x, a_hat)
    right = logits.argmax(axis=1) == labels
    print(f"accuracy from a node's own features: {np.mean(x.argmax(axis=1)[test] == labels[test]):.0%}")
    print(f"accuracy of AHOGE: {right[test].mean():.0%}")
    *_, gate = later[-1]  # near 1 keeps H1, and near 0 listens further
    telling, faint = np.split(gate, 2)
    print(f"mean last gate: {telling.mean():.2f} with telling features, {faint.mean():.2f} with faint ones")


if __name__ == "__main__":
    main()
