"""Exercises on the operations of the later models: polynomials, deep stacks and attention."""

import numpy as np
from scipy.sparse import csr_array

from hoge_np import ops
from hoge_np.arrays import Array, Sparse
from hoge_np.exercises.bank.declaring import backward_of
from hoge_np.exercises.rivals import Router
from hoge_np.ops.normalize import row_means


@backward_of(
    ops.polynomial,
    lambda d: {"coefficients": d.normal(d.count + 2), "h": d.hidden(), "blocks": [d.a_hat()] * (d.count + 1)},
    reachable=(ops.propagate_backward, ops.propagate_power_backward),
)
def polynomial(r: Router, h: Array, coefficients: Array, blocks: list[Sparse]) -> Array:
    """Learning how much each hop counts

    Each coefficient γ_k is one number, which scales a whole matrix. `cache.blocks` is [Â] * K.

        out = Σ_k γ_k Â^k H  for k = 0 … K        H, out and d_out (nodes, width)   coefficients (K + 1,)

    1. Take one term, γ_k Â^k H. It is linear in H, and linear in γ_k, and every term receives the same d_out.
    2. γ_k touched every entry of its term, so its gradient is a sum over all of them. H fed every term.
    3. With Q_k = (Âᵀ)^k d_out, made one hop at a time: d_coefficients[k] = (Q_k * H).sum(), and d_h = Σ γ_k Q_k.
    """
    gammas = r.broadcast(coefficients, len(h))
    terms = [r.hops(blocks[:k], r.shared(h, "H", k, len(gammas), "terms")) for k in range(len(gammas))]
    return np.tensordot(gammas, terms, axes=1)


@backward_of(ops.add_bias, lambda d: {"h": d.hidden(), "bias": d.normal(d.width)})
def bias(r: Router, h: Array, bias: Array) -> Array:
    """The backward pass of broadcasting

    NumPy adds the one row b to every row of H, as if it had been copied once for each node.

        out = H + b        H, out and d_out (nodes, width)   b (width,)

    The cache is None: you need nothing from the forward pass.

    1. Write one entry: out[i, k] = H[i, k] + b[k]. Which outputs does b[k] affect?
    2. Whatever is copied on the way forward is summed on the way back.
    3. d_h is d_out itself. d_bias adds up d_out over the nodes, which are axis 0.
    """
    return h + r.broadcast(bias, len(h))


@backward_of(
    ops.layer_norm,
    lambda d: {"shift": d.normal(d.width), "gain": d.normal(d.width), "h": d.hidden()},
)
def layer_norm(r: Router, h: Array, gain: Array, shift: Array) -> Array:
    """Each entry moves its whole row

    Each row is brought to mean 0 and variance 1, and then each column is scaled and shifted.

        spread   = √(variance(h) + 1e-5)         spread (nodes, 1), one number for each row
        standard = (h − mean(h)) / spread        H, standard, out and d_out (nodes, width)
        out      = gain ∘ standard + shift       gain and shift (width,)

    The variance divides by the width. The mean and the spread both depend on every entry of their row.

    1. Start with the last line: gain and shift are broadcast, as in `bias`. That also gives d_standard.
    2. h reaches `standard` by three paths: directly, through the mean, and through the spread.
    3. With means along each row: d_h = (d_standard − mean(d_standard) − standard ∘ mean(d_standard ∘ standard)) /
       spread.
    """
    centred = h - r.path("through the row's mean", row_means(h))
    standard = centred / r.path("through the row's variance", np.sqrt(row_means(centred**2) + 1e-5))
    text = "when the row's mean and variance are both treated as constants"
    standard = r.rival("path", text, standard, lambda: h / np.sqrt(row_means(centred.real**2) + 1e-5))
    scaled = r.rival("slope", "without the gain", standard * gain, lambda: standard + standard.real * gain)
    return scaled + r.broadcast(shift, len(h))


@backward_of(
    ops.edge_softmax,
    lambda d: {"pattern": (pattern := d.a_hat()), "scores": d.normal(pattern.nnz)},
)
def edge_softmax(r: Router, scores: Array, pattern: Sparse) -> Array:
    """A softmax over each node's edges

    A CSR matrix stores its entries row after row. Row i's are at indptr[i]:indptr[i + 1], and `indices`
    gives the column of each. An entry (i, j) is an edge that node i, the listener, hears from node j.

        out_ij = exp(score_ij) / Σ_k exp(score_ik)        scores, out and d_out (edges,), in stored order

    `cache.pattern` says which edges there are. Every node has at least one.

    1. Each listener has a softmax of its own, so solve one row first: raising one score lowers the row's others.
    2. Within a row, d_score = out ∘ (d_out − Σ out ∘ d_out), where the sum is over that row's edges alone.
    3. over_edges(np.add, d_out * cache.out, cache.pattern) gives each row's sum, and to_edges hands it back.
    """
    return r.softmax(scores, ops.edge_softmax(scores, pattern)[0], "all of its listener's edges")


@backward_of(
    ops.propagate_weighted,
    lambda d: {"pattern": (pattern := d.a_hat()), "h": d.hidden(), "entries": d.normal(pattern.nnz)},
)
def sparse_entries(r: Router, h: Array, entries: Array, pattern: Sparse) -> Array:
    """A hop whose matrix is learned

    A CSR matrix stores its entries row after row. Row i's are at indptr[i]:indptr[i + 1], and `indices`
    gives the column of each. An entry (i, j) is an edge that node i, the listener, hears from node j.

        out = M H        H, out and d_out (nodes, width)   entries and d_entries (edges,), in stored order

    `cache.matrix` is M, whose stored values are the entries. On a real graph a (nodes, nodes) array would
    not fit in memory. The grader checks only the value, but try not to form one.

    1. d_h is as in `propagate`. For the entries, write out row i: out_i = Σ_j M_ij h_j.
    2. M_ij affects only row i of the output, by h_j. So its gradient is one dot product of two rows.
    3. For each edge, multiply to_edges(d_out, cache.matrix) by cache.h[cache.matrix.indices], and sum the row.
    """
    learned = csr_array((entries, pattern.indices, pattern.indptr), shape=pattern.shape)
    text = "with `M` where `Mᵀ` belongs"
    out = r.rival("transpose", text, learned @ h, lambda: learned.real.T @ h + learned @ h.real)
    text = "with each edge's listener and speaker swapped"
    return r.rival("transpose", text, out, lambda: learned.real @ h + learned.T @ h.real)
