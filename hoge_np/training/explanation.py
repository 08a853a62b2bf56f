"""Why a node got its class, by integrated gradients (Sundararajan, Taly and Yan 2017).

The lead is one class's logit less another's. Give every node the features of a typical one, move them to their
real values, and add up gradient × step on the way. Each input then has a share, and the shares sum to the change
in the lead.

Gradient × input at the real values alone would not do. A layer that normalises its rows gives the same output
when its input is doubled, so those products would cancel to zero, however large the lead.
"""

import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import issparse

from hoge_np.arrays import Array, Matrix, Params, dense
from hoge_np.errors import HogeError
from hoge_np.graph import Graph
from hoge_np.graph.receptive_field import rings
from hoge_np.ops import softmax
from hoge_np.training.abilities import has_input_gradient
from hoge_np.training.batches import Batch, pruned

MOST_CELLS = 200_000_000  # nodes × features, since an input gradient is dense
FIRST_STEPS, MOST_PASSES = 8, 200
TOLERANCE = 0.001  # how far one step's shares may miss its change in the lead, as a part of the whole change
LISTED = 8  # neighbours and features in the text and the picture


class Neighbourhood:
    """The nodes that one node can hear, with that node first, and the model's pass over them."""

    def __init__(self, model: Any, params: Params, graph: Graph, x: Matrix, blocks: list, node: int) -> None:
        if not has_input_gradient(model):
            raise HogeError(
                f"{type(model).__name__} has no `input_gradient(d_logits, cache)` for its own forward pass, so its "
                "predictions cannot be traced back to the features. Add that method: it is `backward` taken one "
                "step further, and returns the gradient of x, (nodes, features). `check_gradients` will check it."
            )
        a_hat = blocks[0] if blocks and issparse(blocks[0]) else graph.a_hat
        by_distance = rings(a_hat, np.array([node]), model.hops)
        self.model, self.params, self.nodes = model, params, np.concatenate(by_distance)
        self.distances = np.repeat(np.arange(len(by_distance)), list(map(len, by_distance)))
        whole = Batch(x, blocks, np.where(np.arange(graph.n_nodes) == node, 0, -1))
        batch = pruned(model, params, whole)
        rows, columns = batch.x.shape
        if rows * columns > MOST_CELLS:
            raise HogeError(
                f"Node {graph.ids[node]} draws on {rows:,} nodes with {columns:,} features each, and the "
                f"limit for tracing a prediction is {MOST_CELLS:,} in all. Use a model with fewer hops."
            )
        self.x, self.blocks = dense(batch.x), batch.blocks  # the whole graph's, if the model needs it all
        self.rows = self.nodes if batch is whole else np.arange(len(self.nodes))  # where `nodes` lie in x

    def forward(self, x: Array) -> tuple[Array, Any]:
        """The first node's logits, and the cache."""
        logits, cache = self.model.forward(self.params, x, self.blocks)
        return logits[self.rows[0]], cache

    def input_gradient(self, d_logits: Array, cache: Any) -> Array:
        """The gradient of the input of each of `nodes`, given that of the first node's logits."""
        d_all = np.zeros((len(self.x), len(d_logits)), d_logits.dtype)
        d_all[self.rows[0]] = d_logits
        return self.model.input_gradient(d_all, cache)[self.rows]


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """What `Run.explain` returns. A share is in logits: above zero it is for `label`, and below for `against`.

    lead = blank + sum(hops) + unexplained. The shares of `features` also add up to sum(hops).
    """

    node: Any
    label: Any  # the predicted class
    probability: float
    against: Any  # the class that it is compared with
    lead: float  # the logit of `label` less that of `against`
    blank: float  # the lead that is left when every node has a typical node's features: each column's median
    hops: list[float]  # the share of the nodes at each distance. The first is the node's own
    neighbours: dict[Any, float]  # by id, the share of every other node in reach, largest in size first
    distances: dict[Any, int]  # of the same nodes, in hops
    features: dict[str, float]  # by name, over all those nodes, largest in size first. Zeros are left out
    own_features: dict[str, float]  # the part of each that is the node's own
    gates: dict[int, dict[str, float]]  # by hop and name, each gate's mean at this node, if there are gates

    @property
    def unexplained(self) -> float:
        """The error of taking a limited number of steps."""
        return self.lead - self.blank - sum(self.hops)

    def __repr__(self) -> str:
        def listed(title: str, lines: Iterable[tuple[float, str]]) -> list[str]:
            body = [f"{share:+8.2f}  {text}" for share, text in lines]
            return ["", title, *body] if body else []

        hops = [(share, f"hop {hop}" if hop else "the node itself") for hop, share in enumerate(self.hops)]
        rest = [(self.blank, "if every node were typical"), (self.unexplained, "unexplained")]
        nodes = [(share, f"hop {self.distances[n]}: {shown(n)}") for n, share in largest(self.neighbours)]
        features = [(x, f"{self.own_features[n]:+8.2f}  {shown(n)}") for n, x in largest(self.features)]
        gates = [
            f"  hop {hop}: " + ", ".join(f"{name} {mean:.2f}" for name, mean in layer.items())
            for hop, layer in self.gates.items()
        ]
        label, against = shown(self.label), shown(self.against)
        return "\n".join([
            f"Node {shown(self.node)} gets the class {label}, with probability {self.probability:.1%}.",
            f"Its logit leads that of {against} by {self.lead:.2f}. Below, + is for {label} and - is for {against}.",
            *listed("By distance", hops + [line for line in rest if abs(line[0]) >= 0.005]),
            *listed(f"Neighbours ({len(nodes)} of {len(self.neighbours):,})", nodes),
            *listed(f"Features ({len(features)} of {len(self.features):,}): in all, and the node's own", features),
            *(["", "Mean gates at this node", *gates] if gates else []),
        ])  # fmt: skip


def largest(shares: Mapping[Any, float]) -> list[tuple[Any, float]]:
    return list(islice(shares.items(), LISTED))


def shown(name: Any) -> str:
    """On one line, and with no control character for a terminal to obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(name))


def position(name: Any, names: Array, what: str) -> int:
    """Digits may have been read as a number or as text, so 7 finds "7" unless there is a 7 too, and the reverse."""
    known = names.tolist()
    if np.ndim(name) == 0 and name in known:
        return known.index(name)
    texts = list(map(str, known))
    if str(name) in texts:
        return texts.index(str(name))
    raise HogeError(f"There is no {what} {name!r}. The first are {', '.join(map(repr, known[:5]))}.")


def typical_row(x: Matrix) -> Array:
    """Each column's median. In a skewed column the mean is far from typical, and may already decide the class."""
    if not issparse(x):
        return np.median(x, axis=0)
    typical = np.zeros(x.shape[1], x.dtype)
    common = 2 * np.bincount(x.indices, minlength=x.shape[1]) >= x.shape[0]  # any other column's median is 0
    typical[common] = np.median(x[:, common].toarray(), axis=0)
    return typical


def explain(
    around: Neighbourhood, typical: Array, ids: Array, columns: Sequence[str], classes: Array, against: Any
) -> Explanation:
    """`columns` names the columns of the input."""
    node, *others = ids[around.nodes].tolist()
    logits, cache = around.forward(around.x)
    if not np.isfinite(logits).all():
        raise HogeError(f"The prediction for node {node} is not finite. Look for a huge feature near it.")
    winner, runner_up = np.argsort(-logits, kind="stable")[:2]
    rival = runner_up if against is None else position(against, classes, "class")
    if rival == winner:
        raise HogeError(f"Node {node} gets the class {against!r}, so name another to set against it.")
    d_logits = np.zeros_like(logits)
    d_logits[[winner, rival]] = 1, -1

    shares, blank = integrated_gradients(around, typical, d_logits)
    by_node = shares.sum(axis=1, dtype=np.float64)
    features = by_size(columns, shares.sum(axis=0, dtype=np.float64))
    features = {name: share for name, share in features.items() if share}
    own = by_size(columns, shares[0])
    layers = around.model.gates(cache) if hasattr(around.model, "gates") else {}
    row = around.rows[0]
    return Explanation(
        node=node,
        label=classes.tolist()[winner],
        probability=float(softmax(logits)[0][winner]),
        against=classes.tolist()[rival],
        lead=float(logits @ d_logits),
        blank=blank,
        hops=np.bincount(around.distances, by_node).tolist(),
        neighbours=by_size(others, by_node[1:]),
        distances=dict(zip(others, around.distances[1:].tolist(), strict=True)),
        features=features,
        own_features={name: own[name] for name in features},
        gates={hop: {name: float(x[row].mean()) for name, x in own.items()} for hop, own in layers.items()},
    )


def integrated_gradients(around: Neighbourhood, blank: Array, d_logits: Array) -> tuple[Array, float]:
    """Each input's share of the lead, (nodes, columns), and the lead when every row of the input is `blank`.

    A step uses the gradient at its middle. If its shares miss the true change in the lead, it is halved.
    """
    change = around.x - blank
    own_change = change[around.rows]

    def part_way(part: float) -> tuple[Any, float]:
        logits, cache = around.forward(blank + part * change)
        return cache, float(logits @ d_logits)

    parts = np.linspace(0, 1, FIRST_STEPS + 1).tolist()
    leads = {part: part_way(part)[1] for part in parts}
    allowed = TOLERANCE * max(np.ptp(list(leads.values())), 0.01)
    steps, total = deque(zip(parts, parts[1:], strict=False)), np.zeros_like(own_change)
    while steps:
        start, end = steps.popleft()
        middle = (start + end) / 2
        cache, leads[middle] = part_way(middle)
        shares = around.input_gradient(d_logits, cache) * own_change * (end - start)
        missed = abs(shares.sum(dtype=np.float64) - (leads[end] - leads[start]))
        if missed > allowed and len(leads) + len(steps) + 2 <= MOST_PASSES:
            steps += [(start, middle), (middle, end)]
        else:
            total += shares
    return total, leads[0]


def by_size(names: Sequence[Any], shares: Array) -> dict[Any, float]:
    """Largest first, whatever the sign. Shares with the same name are added."""
    totals = dict.fromkeys(names, 0.0)
    for name, share in zip(names, shares.tolist(), strict=True):
        totals[name] += share
    return dict(sorted(totals.items(), key=lambda item: -abs(item[1])))
