"""Exercises on links, whole graphs, far nodes and sampling."""

import numpy as np
from scipy.sparse import csr_array

from hoge_np import ops
from hoge_np.arrays import Array, Sparse
from hoge_np.exercises.bank.declaring import backward_of, value_of
from hoge_np.exercises.exercise import Draw
from hoge_np.exercises.rivals import Router


@backward_of(ops.pair_scores, lambda d: {"h": d.hidden(), "pairs": np.column_stack(d.a_hat().nonzero())})
def pair_scores(r: Router, h: Array, pairs: Array) -> Array:
    """A score for each pair of nodes

    Row p of `cache.pairs` holds the numbers of two nodes, u and v. A node may be in many pairs, or in none.

        out_p = h_u · h_v        H (nodes, width)   pairs (pairs, 2)   out and d_out (pairs,)

    1. Take one pair. Its score is linear in h_u, with slope h_v, and the other way round.
    2. A node collects from every pair that holds it, at either end. Start from zeros, and add.
    3. With u, v = cache.pairs.T: np.add.at(d_h, u, d_out[:, None] * cache.h[v]), and the same for v.
    """
    u, v = pairs.T
    out = r.path("to each pair's first node", h[u]) * r.path("to each pair's second node", h[v])
    text = "when each node is handed its own vector, where its partner's belongs"
    out = r.rival("swap", text, out, lambda: (h[u] ** 2 + h[v] ** 2) / 2)
    later = (np.triu(n[:, None] == n, 1).any(axis=1)[:, None] for n in (u, v))  # does the node come again?
    first, second = (np.where(lost, h[n].real, h[n]) for lost, n in zip(later, (u, v), strict=True))
    text = "from `d_h[u] += …`, which counts a node once however often it is in `u`. Use `np.add.at`"
    return r.rival("overwrite", text, out, lambda: first * second).sum(axis=1)


@backward_of(
    ops.link_loss,
    lambda d: {"scores": d.normal(d.nodes), "truth": d.rng.permutation(d.nodes) % 2},
    helpers=(),
)
def link_loss(r: Router, scores: Array, truth: Array) -> Array:
    """Cross-entropy for yes or no

    Each pair has a score s, and a truth t that is 1 for an edge and 0 otherwise. `d_loss` is one number.

        loss = the mean of log(1 + e^s) − t s        scores and truth (pairs,)

    1. Each score is in only one term of the mean.
    2. The slope of log(1 + e^s) is e^s / (1 + e^s), which is σ(s) = 1 / (1 + e^−s).
    3. d_scores = d_loss · (σ(s) − t) / the number of pairs.
    """
    log_total = np.log(1 + np.exp(scores))
    log_total = r.rival("slope", "with the score where its sigmoid belongs", log_total, lambda: scores**2 / 2)
    losses = log_total - r.path("through the term −t s", truth * scores)
    text = "when the sigmoid's slope is applied as well, although σ(s) − t already includes it"
    losses = r.rival("slope", text, losses, lambda: losses / (2 + 2 * np.cosh(scores.real)))
    return r.rival("average", "without dividing by the number of pairs", losses.mean(), losses.sum)


@backward_of(ops.gin_sum, lambda d: {"epsilon": d.normal(1), "h": d.hidden(), "adjacency": d.a_hat()})
def gin_sum(r: Router, h: Array, epsilon: Array, adjacency: Sparse) -> Array:
    """A node, and the sum of its neighbours

    ε is a weight: one number, in an array of shape (1,). The graph may be directed and weighted.

        out = (1 + ε) H + A H        H, out and d_out (nodes, width)   A (nodes, nodes)

    1. H is used twice, so its gradient has two terms.
    2. ε scales every entry of H, so its gradient is a sum over all of them.
    3. d_h = (1 + ε) d_out + Aᵀ d_out, and d_epsilon = np.array([np.sum(d_out * cache.h)]).
    """
    own = (1 + r.broadcast(epsilon, h.size, "entries")) * r.path("from a node to itself", h)
    own = r.rival("path", "with ε where 1 + ε belongs", own, lambda: epsilon * h)
    heard = r.rival("transpose", "with `A` where `Aᵀ` belongs", adjacency @ h, lambda: adjacency.T @ h)
    return own + r.path("through the neighbours", heard)


@backward_of(
    ops.max_pool,
    lambda d: {"h": d.hidden(), "members": csr_array(np.eye(3)[:, d.rng.permutation(d.nodes) % 3])},
)
def max_pool(r: Router, h: Array, members: Sparse) -> Array:
    """The largest in each graph

    `cache.winners[g, k]` is the node of graph g whose entry in column k is the largest. A loop will do.

        out[g, k] = H[winners[g, k], k]        H (nodes, width)   winners, out and d_out (graphs, width)

    1. Nudge an entry that did not win. What happens to the output?
    2. Each entry of d_out goes back to one entry of H. Each column has winners of its own.
    3. Start from zeros, and set d_h[cache.winners[g, k], k] = d_out[g, k] for every g and k.
    """
    out, total = ops.max_pool(h, members)[0], members @ h
    out = r.rival("path", "when every node of a graph gets its gradient, as after a sum", out, lambda: total)
    text = "when a graph's nodes share its gradient equally, as after a mean"
    return r.rival("average", text, out, lambda: total / members.sum(axis=1)[:, None])


def influence(a_hat: Sparse, slopes: list[Array], listener: int) -> Array:
    d_h = np.zeros(a_hat.shape[0])
    d_h[listener] = 1
    for slope in reversed(slopes):
        d_h = a_hat.T @ (slope * d_h)
    return d_h


@value_of(
    influence,
    lambda d: (d.a_hat(), list(d.rng.uniform(0.5, 2, (d.count, d.nodes))), d.count),
    returns=("d_x",),
)
def influence_(r: Router, a_hat: Sparse, slopes: list[Array], listener: int) -> Array:
    """Who can move this node?

    A GCN has one number for each node. `slopes[t][i]` is the slope of layer t's activation at node i.

        h = x        h ← f_t(Â h)  for each layer t        x, h and each slope (nodes,)

    Return `d_x`, the gradient of the last `h[listener]`. One backward pass gives it for all nodes.

    1. Treat h[listener] as the loss. What is its gradient with respect to the last h?
    2. Start from 1 at the listener and 0 elsewhere. Undo the last layer first: its f, and then its hop.
    3. For each slope in reversed(slopes): d_h = a_hat.T @ (slope * d_h).
    """
    a_hat = r.slip("transpose", "with `Â` where `Âᵀ` belongs", a_hat, a_hat.T)
    slopes = r.slip("order", "by undoing the first layer first", slopes, slopes[::-1])
    slopes = r.slip("slope", "without the slopes", slopes, np.ones_like(slopes))
    if r.makes("order", "by undoing each hop before its f"):
        return slopes[0] * influence(a_hat, [*slopes[1:], np.ones(1)], listener)
    return influence(a_hat, slopes, listener)


def scale_sample(a_hat: Array, kept: Array) -> Array:
    chance = kept.sum(axis=1) / (a_hat != 0).sum(axis=1)
    return a_hat * kept / chance[:, None]


def draw_sample(d: Draw) -> tuple[Array, Array]:
    a_hat = d.a_hat()
    return a_hat.toarray(), ops.sample_neighbours(a_hat, d.count - 1, d.rng).toarray() != 0


@value_of(scale_sample, draw_sample, returns=("sample",))
def neighbour_sample(r: Router, a_hat: Array, kept: Array) -> Array:
    """A sample that is right on average

    In each row of Â, some of the entries that are not 0 were picked at random, and `kept` is True there.
    Return a matrix that is 0 elsewhere, and whose mean over all such picks is Â.
    Â, `kept` and the result are dense (nodes, nodes) arrays. Some rows have more entries than others.

    1. If k of a row's entries are picked, what is the chance that a given one is among them?
    2. Divide each kept entry by its chance of being kept. Count both numbers for each row.
    3. chance = kept.sum(axis=1) / (a_hat != 0).sum(axis=1), with one number for each row.
    """
    entries = r.slip("count", "by counting a row's zeros too", (a_hat != 0).sum(axis=1), len(a_hat))
    chance = r.slip("factor", "without scaling the kept entries up", kept.sum(axis=1) / entries, np.ones(1))
    chance = r.slip("average", "by making rows add up to 1", chance, (a_hat * kept).sum(axis=1))
    return a_hat * kept / chance[:, None]
