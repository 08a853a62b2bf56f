"""Graphs that need no download."""

import numpy as np

from hoge_np.arrays import Array
from hoge_np.errors import HogeError
from hoge_np.graph import Graph, Split

# Zachary 1977: each member's friends with a higher number, and who stayed with the instructor.
# fmt: off
FRIENDS = {
    0: [1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 17, 19, 21, 31], 1: [2, 3, 7, 13, 17, 19, 21, 30],
    2: [3, 7, 8, 9, 13, 27, 28, 32], 3: [7, 12, 13], 4: [6, 10], 5: [6, 10, 16], 6: [16], 8: [30, 32, 33],
    9: [33], 13: [33], 14: [32, 33], 15: [32, 33], 18: [32, 33], 19: [33], 20: [32, 33], 22: [32, 33],
    23: [25, 27, 29, 32, 33], 24: [25, 27, 31], 25: [31], 26: [29, 33], 27: [33], 28: [31, 33],
    29: [32, 33], 30: [32, 33], 31: [32, 33], 32: [33],
}
# fmt: on
WITH_INSTRUCTOR = {0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 16, 17, 19, 21}


def karate() -> Graph:
    """Zachary's karate club: 34 members, two factions, no features. Only the two leaders train."""
    edges = [(member, friend) for member, friends in FRIENDS.items() for friend in friends]
    labels = ["instructor" if member in WITH_INSTRUCTOR else "officer" for member in range(34)]
    train, validation = np.array([0, 33]), np.arange(4, 33, 4)
    split = Split(train, validation, np.setdiff1d(np.arange(1, 33), validation))
    return Graph.from_edges(edges, None, labels, splits=[split], name="karate")


def homophily_graph(homophily: float, nodes: int = 5000, classes: int = 10, seed: int = 0) -> Graph:
    """MixHop's synthetic graph: preferential attachment that favours a node's own class by `homophily`.

    Classes lie on a circle. Links to other classes favour the near ones, and the two features are a
    Gaussian cloud around the class's place on the circle. Time grows with the square of `nodes`.
    """
    if not 0 <= homophily <= 1 or classes < 2 or nodes < 3 * classes:
        raise HogeError("Give a homophily from 0 to 1, two classes or more, and at least 3 nodes a class.")
    rng = np.random.default_rng(seed)
    labels = rng.permutation(nodes) % classes
    steps = np.minimum(np.arange(classes), classes - np.arange(classes))  # around the circle
    halving = np.where(steps > 0, 0.5**steps, 0)
    affinity = np.where(steps > 0, (1 - homophily) * halving / halving.sum(), homophily)

    degree, edges = np.zeros(nodes), []
    for new in range(1, nodes):
        # A node with no edge yet counts as having one, or nobody could ever link to it.
        appeal = np.maximum(degree[:new], 1) * affinity[(labels[:new] - labels[new]) % classes]
        if links := min(6, int(np.count_nonzero(appeal))):
            chosen = rng.choice(new, links, replace=False, p=appeal / appeal.sum())
            edges += [(new, old) for old in chosen]
            degree[chosen] += 1
            degree[new] = links

    angle = 2 * np.pi * labels / classes
    outward = np.column_stack([np.sin(angle), np.cos(angle)])
    sideways = np.column_stack([np.cos(angle), -np.sin(angle)])
    noise = rng.normal(size=(nodes, 2)) * np.sqrt(350 * np.array([70, 20]))
    features = noise[:, :1] * sideways + (300 + noise[:, 1:]) * outward
    name = f"homophily-{homophily:g}"
    return Graph.from_edges(edges, features, labels, splits=[split_in_thirds(nodes)], name=name)


def split_in_thirds(nodes: int) -> Split:
    return Split(*np.split(np.arange(nodes), [nodes // 3, 2 * (nodes // 3)]))


def communities(seed: int = 0) -> Graph:
    """Four communities of 500 nodes. `node_data["kind"]` says which of three kinds each node is.

    core      250 a class. Each links to 5 of its own core; one in two also links to a rival core
    boundary  100 a class. Each links to 2 of its own core, 2 of one rival core, and 1 fellow boundary node
    chain     150 a class, in paths of up to 8 nodes that hang from the core. `node_data["position"]`
              counts the steps from the core

    Features are 16 columns of unit noise, with 1 added to the class's own column. Of each class, 25 nodes
    train and 125 validate. These numbers test AHOGE's claims, so they must not be tuned to suit a model.
    """
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.arange(4), 500)
    kind = np.tile(np.repeat(["core", "boundary", "chain"], [250, 100, 150]), 4)
    position = np.zeros(len(labels), int)

    def members(label: int, of_kind: str) -> Array:
        return np.flatnonzero((labels == label) & (kind == of_kind))

    edges: list[tuple[int, int]] = []

    def link(node: int, pool: Array, count: int) -> None:
        edges.extend((node, other) for other in rng.choice(pool[pool != node], count, replace=False))

    cores = [members(label, "core") for label in range(4)]
    for label, core in enumerate(cores):
        rivals = cores[:label] + cores[label + 1 :]
        for node in core:
            link(node, core, 5)
            link(node, rivals[rng.integers(3)], int(rng.integers(2)))
        boundary = members(label, "boundary")
        for node in boundary:
            link(node, core, 2)
            link(node, rivals[rng.integers(3)], 2)
            link(node, boundary, 1)
        unplaced = members(label, "chain")
        while len(unplaced):
            chain, unplaced = np.split(unplaced, [rng.integers(4, 9)])
            link(chain[0], core, 1)
            edges.extend(zip(chain[:-1], chain[1:], strict=True))
            position[chain] = np.arange(1, len(chain) + 1)

    features = rng.normal(size=(len(labels), 16)) + np.eye(16)[labels]
    shuffled = rng.permuted(np.arange(len(labels)).reshape(4, 500), axis=1)  # one row for each class
    split = Split(*(part.ravel() for part in np.split(shuffled, [25, 150], axis=1)))
    node_data = {"kind": kind, "position": position}
    return Graph.from_edges(edges, features, labels, splits=[split], node_data=node_data, name="communities")


def conflict(seed: int = 0) -> Graph:
    """2,000 nodes in four random classes. Half should ignore their neighbours, and half need them.

    local  1,000 nodes with 2 added to their class's column. Each links to two local nodes of any class
    far    1,000 nodes with only 0.35 added. Each links to two far nodes of its own class

    Features are 8 columns of unit noise. `node_data["kind"]` says which kind a node is, and no feature does.
    The graph was made to give AHOGE's claim, that a gate lets each node choose its own range, its chance.
    A good score here shows that the gates can work, and not that real graphs need them.
    """
    rng = np.random.default_rng(seed)
    labels = rng.integers(4, size=2000)
    local = np.arange(2000) < 1000
    edges: list[tuple[int, int]] = []
    for node, label in enumerate(labels):
        pool = np.flatnonzero(local if local[node] else ~local & (labels == label))
        edges.extend((node, other) for other in rng.choice(pool[pool != node], 2, replace=False))
    features = rng.normal(size=(2000, 8)) + np.where(local, 2, 0.35)[:, None] * np.eye(8)[labels]
    node_data = {"kind": np.where(local, "local", "far")}
    return Graph.from_edges(edges, features, labels, node_data=node_data, name="conflict")
