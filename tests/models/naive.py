"""Each model's equations, dense and one node at a time. It shares no code with the library."""

import numpy as np


def normalised(a, directed):
    n = len(a)
    a = a + np.diag([1.0 if a[i, i] == 0 else 0.0 for i in range(n)])
    d = a.sum(axis=1)
    return np.array(
        [[a[i, j] / (d[i] if directed else np.sqrt(d[i] * d[j])) for j in range(n)] for i in range(n)]
    )


def hop(a, h):
    return np.array([sum(a[i, j] * h[j] for j in range(len(a))) for i in range(len(a))])


def power(a, j, h):
    return hop(np.linalg.matrix_power(a, j), h)


def logistic(v):
    return 1 / (1 + np.exp(-v))


def relu(v):
    return np.maximum(v, 0)


def weighted_sum(h, scores):
    q = np.exp(scores) / np.exp(scores).sum()
    return sum(share * group for share, group in zip(q, np.hsplit(h, len(q)), strict=True))


def mlp(model, w, a, x):
    return np.array([relu(row @ w["W0"]) @ w["W1"] for row in x])


def gcn(model, w, a, x):
    for layer in range(model.depth):
        x = hop(a, x if layer == 0 else relu(x)) @ w[f"W{layer}"]
    return x


def mixhop(model, w, a, x):
    for layer in range(model.depth):
        x = np.hstack([power(a, j, x) @ w[f"W{layer}_{j}"] for j in model.powers if f"W{layer}_{j}" in w])
        if layer < model.depth - 1:
            x = np.array([row / np.sqrt(row @ row + 1e-12) if model.normalize else row for row in relu(x)])
    return weighted_sum(x, w["scores"])


def ngcn(model, w, a, x):
    towers = [power(a, j, relu(power(a, j, x) @ w[f"W0_{j}"])) @ w[f"W1_{j}"] for j in range(model.towers)]
    return (
        np.hstack(towers) @ w["head"] if model.head == "dense" else weighted_sum(np.hstack(towers), w["head"])
    )


def first_order(w, a, h):
    out = []
    for own, near in zip(h, hop(a, h), strict=True):
        r = logistic(own @ w["Wr"] + near @ w["Ur"])
        z = logistic(own @ w["Wz"] + near @ w["Uz"])
        out.append(z * own + (1 - z) * np.tanh(near + r * own))
    return np.array(out)


def graph_gru(model, w, a, x):
    h = relu(x @ w["W0"])
    for _ in range(model.depth - 1):
        h = first_order(w, a, h)
    return h @ w["Wout"]


def ahoge(model, w, a, x):
    h = h1 = first_order(w, a, relu(x @ w["W0"]))
    for _ in range(model.depth - 2):
        out = []
        for own, near, first in zip(h, hop(a, h), h1, strict=True):
            c = np.tanh(near + logistic(own @ w["Wr'"] + near @ w["Ur'"]) * own)
            g = logistic(first @ w["Wa"] + near @ w["Ua"]) if model.highway else 0
            out.append(g * first + (1 - g) * c)
        h = np.array(out)
    return h @ w["Wout"]


def appnp(model, w, a, x):
    h = z = mlp(model, w, a, x)
    if model.learn:
        return sum(gamma * power(a, k, z) for k, gamma in enumerate(w["gamma"]))
    for _ in range(model.steps):
        h = (1 - model.alpha) * hop(a, h) + model.alpha * z
    return h


def grand(model, w, a, x):
    mean = np.mean([power(a, k, x) for k in range(model.steps + 1)], axis=0)
    return np.array([relu(row @ w["W0"] + w["b0"]) @ w["W1"] + w["b1"] for row in mean])


def neighbour_mean(a):
    others = a - np.diag(np.diag(a))
    return np.array([row / row.sum() if row.any() else row for row in others])


def deep_mixhop(model, w, m, x):
    def norm(h, prefix):
        return np.array(
            [(r - r.mean()) / np.sqrt(r.var() + 1e-5) * w[f"{prefix}gain"] + w[f"{prefix}shift"] for r in h]
        )

    h = relu(x @ w["W0"])
    for i in range(model.depth):
        joined = np.hstack([power(m, j, norm(h, f"{i}.")) for j in sorted(model.powers)])
        h = h + np.array(
            [relu(row @ w[f"{i}.W1"] + w[f"{i}.b1"]) @ w[f"{i}.W2"] + w[f"{i}.b2"] for row in joined]
        )
    return norm(h, "") @ w["Wout"]


def gat(model, w, a, x):
    def head(z, a_to, a_from):
        for i, row in enumerate(a):
            heard = np.flatnonzero(row)
            e = np.array([a_to @ z[i] + a_from @ z[j] for j in heard])
            e = np.exp(np.where(e > 0, e, 0.2 * e))
            yield sum(share * z[j] for share, j in zip(e / e.sum(), heard, strict=True))

    for layer in range(model.depth):
        parts = np.hsplit(x @ w[f"W{layer}"], len(w[f"a{layer}"]))
        heads = [np.array(list(head(z, *a_.T))) for z, a_ in zip(parts, w[f"a{layer}"], strict=True)]
        if layer < model.depth - 1:
            x = np.hstack(heads) + w[f"b{layer}"]
            x = np.where(x > 0, x, np.expm1(x))
    return np.mean(heads, axis=0) + w[f"b{layer}"]
