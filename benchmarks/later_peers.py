"""GRAND, DeepMixHop and GAT in PyTorch, as fast as we can make them. They build on `peers.py`."""

import numpy as np
import torch
import torch.nn.functional as F
from peers import SparseProduct, TunedTorch, keep_mask, to_torch, transposed, transposed_positions
from scipy.sparse import csr_array

import hoge_np as hg
from hoge_np.graph.adjacency import compact
from hoge_np.graph.neighbours import neighbour_mean

STEPS, PASSES, TEMPERATURE, DEPTH = 8, 2, 0.5, 8


class MeanOfPowers(torch.autograd.Function):
    """mean_k Â^k H by Horner's rule, each sum fused into its product. The gradient is the same with Âᵀ."""

    @staticmethod
    def forward(ctx, matrix, transpose, h):
        ctx.transpose = transpose
        return mean_of_powers(matrix, h)

    @staticmethod
    def backward(ctx, d_out):
        return None, None, mean_of_powers(ctx.transpose, d_out)


def mean_of_powers(matrix: torch.Tensor, h: torch.Tensor) -> torch.Tensor:
    out = h = h / (STEPS + 1)
    for _ in range(STEPS):
        out = torch.addmm(h, matrix, out)
    return out


class TunedGRAND(TunedTorch):
    """With the consistency loss at its full weight of 1. Nodes are dropped from X W, which is narrower than X."""

    def network(self, xw: torch.Tensor) -> torch.Tensor:
        if self.training:
            xw = xw * keep_mask(xw[:, :1].shape, self.rate)
        h = (MeanOfPowers.apply(self.a_hat, self.a_hat_t, xw) + self.w["b0"]).relu_()
        return torch.addmm(self.w["b1"], self.drop(h), self.w["W1"])

    def loss(self) -> torch.Tensor:
        # With the classes first, softmax runs along long rows.
        logs = torch.stack([self.logits(True).T for _ in range(PASSES)]).log_softmax(1)
        probabilities = logs.exp()
        target = probabilities.detach().mean(0) ** (1 / TEMPERATURE)
        distance = F.mse_loss(probabilities, (target / target.sum(0)).expand_as(logs)) * len(target)
        return distance - logs[:, self.labels[self.train], self.train].mean()


class TunedDeepMixHop(TunedTorch):
    """Fused LayerNorm and biases. The powers are never joined: each is multiplied by its own rows of W1."""

    def prepare(self, graph: hg.Graph) -> None:
        mean = neighbour_mean(graph.adjacency)
        self.a_hat, self.a_hat_t = to_torch(mean), to_torch(mean.T.tocsr())

    def network(self, xw: torch.Tensor) -> torch.Tensor:
        w, h = self.w, self.drop(xw.relu())
        for i in range(DEPTH):
            own = F.layer_norm(h, h.shape[1:], w[f"{i}.gain"], w[f"{i}.shift"])
            near = self.hop(own)
            w0, w1, w2 = w[f"{i}.W1"].chunk(3)
            hidden = torch.addmm(w[f"{i}.b1"], own, w0).addmm_(near, w1).addmm_(self.hop(near), w2).relu_()
            h = (h + w[f"{i}.b2"]).addmm_(self.drop(hidden), w[f"{i}.W2"])
        return F.layer_norm(h, h.shape[1:], w["gain"], w["shift"]) @ w["Wout"]


class WeightedHop(torch.autograd.Function):
    """One CSR product for each head. No array of edges × width is ever made, as it is in PyG's GATConv."""

    @staticmethod
    def forward(ctx, pattern, positions, entries, z):
        entries, z = entries.contiguous(), z.contiguous()  # (heads, edges) and (heads, nodes, width)
        ctx.saved = pattern, positions, entries, z
        return torch.stack([to_torch(pattern, e) @ part for e, part in zip(entries, z, strict=True)])

    @staticmethod
    def backward(ctx, d_out):
        pattern, positions, entries, z = ctx.saved
        heads = list(zip(entries, z, d_out.contiguous(), strict=True))
        d_entries = [torch.sparse.sampled_addmm(to_torch(pattern), d, part.T, beta=0) for _, part, d in heads]
        d_z = [transposed(positions, e) @ d for e, _, d in heads]
        return None, None, torch.stack([d.values() for d in d_entries]), torch.stack(d_z)


class TunedGAT(TunedTorch):
    """All heads' scores at once. Spreading to edges and summing over them are CSR products, not scatters."""

    def prepare(self, graph: hg.Graph) -> None:
        self.pattern = pattern = graph.a_hat.copy()
        pattern.data[:] = 1
        self.positions, edges = transposed_positions(pattern), np.arange(pattern.nnz)
        ends = np.repeat(np.arange(graph.n_nodes), np.diff(pattern.indptr)), pattern.indices
        spreading = [csr_array((pattern.data, (edges, end)), (pattern.nnz, graph.n_nodes)) for end in ends]
        self.listeners, self.speakers = (
            [to_torch(compact(matrix, np.float32)) for matrix in (spread, spread.T)] for spread in spreading
        )

    def attend(self, z: torch.Tensor, a: torch.Tensor) -> torch.Tensor:
        heads = len(a)
        listener, speaker = (z @ torch.block_diag(*a[:, :, end : end + 1]) for end in range(2))
        scores = SparseProduct.apply(*self.listeners, listener) + SparseProduct.apply(*self.speakers, speaker)
        with torch.no_grad():  # LeakyReLU rises, so the largest score belongs to the largest speaker
            largest = F.leaky_relu(listener + torch.sparse.mm(to_torch(self.pattern), speaker, "amax"), 0.2)
            shift = self.listeners[0] @ largest
        exp = F.leaky_relu(scores, 0.2).sub_(shift).exp_()
        total = SparseProduct.apply(*self.listeners[::-1], exp)
        parts = z.view(len(z), heads, -1).transpose(0, 1)
        out = WeightedHop.apply(self.pattern, self.positions, self.drop(exp).T, parts)
        return (out.transpose(0, 1) / total[:, :, None]).reshape(len(z), -1)

    def network(self, xw: torch.Tensor) -> torch.Tensor:
        h = self.drop(F.elu(self.attend(xw, self.w["a0"]) + self.w["b0"]))
        return self.attend(h @ self.w["W1"], self.w["a1"]) + self.w["b1"]
