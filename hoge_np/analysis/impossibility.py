"""MixHop's proof that a linear GCN cannot represent the delta operator, with every step computed.

With no activation and X = I, a GCN of l layers outputs Â^l W*, where W* is the product of its weights.
Suppose that this equals φ(Â − Â²) on every graph, for an injective φ. Four nodes are enough to refute it.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from hoge_np.arrays import Array
from hoge_np.graph import Graph, normalize_adjacency
from hoge_np.models import gcn_layer
from hoge_np.ops import IDENTITY


class ProofStep(NamedTuple):
    claim: str
    matrices: dict[str, Array]  # the evidence, by name
    holds: bool


def a_hat(edges: list[tuple[int, int]]) -> Array:
    """Of a graph on four nodes."""
    return normalize_adjacency(Graph.from_edges(edges, nodes=4).adjacency, dtype=np.float64).toarray()


def linear_gcn_proof(layers: int = 2, seed: int = 0) -> list[ProofStep]:
    """The steps of the proof that a linear GCN of this depth is no delta operator. `seed` draws its weights."""
    rng = np.random.default_rng(seed)
    eye, pairs = np.eye(4), list(combinations(range(4), 2))

    def gcn(a: Array, weights: list[Array]) -> Array:
        h = eye
        for weight in weights:
            h, _ = gcn_layer(h, a, weight, IDENTITY)
        return h

    empty, cycle = a_hat([]), a_hat([(0, 1), (1, 2), (2, 3), (3, 0)])
    one_edge = [a_hat([pair]) for pair in pairs]
    weights = list(rng.normal(size=(layers, 4, 4)))
    collapsed = np.linalg.matrix_power(cycle, layers) @ gcn(eye, weights)

    # Â^l W* = W* on all six one-edge graphs is a linear system. Its solutions are the null space.
    system = np.vstack([np.linalg.matrix_power(a, layers) - eye for a in one_edge])
    _, singular_values, directions = np.linalg.svd(system)
    solutions = directions[singular_values < 1e-10].T
    forced = solutions @ rng.normal(size=(solutions.shape[1], 4))
    on_cycle, on_empty = (gcn(a, [forced] + [eye] * (layers - 1)) for a in (cycle, empty))

    return [
        ProofStep(
            "A linear GCN collapses to Â^l W*, where W* is the product of its weights.",
            {"output on the 4-cycle": gcn(cycle, weights), "Â^l W*": collapsed},
            np.allclose(gcn(cycle, weights), collapsed),
        ),
        ProofStep(
            "With no edges, Â = I. The delta is 0 and the output is W*, so W* = φ(0).",
            {"Â": empty, "Â − Â²": empty - empty @ empty},
            np.allclose(empty, eye),
        ),
        ProofStep(
            "With one edge, Â² = Â. The delta is 0 again, so the output must again be φ(0): Â W* = W*.",
            {"Â": one_edge[0], "Â − Â²": one_edge[0] - one_edge[0] @ one_edge[0]},
            all(np.allclose(a, a @ a) for a in one_edge),
        ),
        ProofStep(
            "That holds for each of the six edges only if all rows of W* are equal.",
            {"such a W*": forced},
            solutions.shape[1] == 1 and np.allclose(forced, forced[0]),
        ),
        ProofStep(
            "On the 4-cycle the rows of Â sum to 1, so such a W* gives the same output as with no edges.",
            {"output on the 4-cycle": on_cycle, "output with no edges": on_empty},
            np.allclose(on_cycle, on_empty),
        ),
        ProofStep(
            "Yet their deltas differ. One output for two deltas: φ is not injective, a contradiction.",
            {"delta of the 4-cycle": cycle - cycle @ cycle, "delta with no edges": empty - empty @ empty},
            not np.allclose(cycle - cycle @ cycle, empty - empty @ empty),
        ),
    ]
