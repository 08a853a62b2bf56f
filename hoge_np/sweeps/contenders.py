"""The rows of a comparison: what each model is, which side of each question it stands on, and its search."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hoge_np import models
from hoge_np.data.words import plain
from hoge_np.errors import HogeError
from hoge_np.training.catalog import as_model, describe

NO_EDGES, EDGES_ONLY = "no edges", "edges only"
FIRST_ORDER, HIGHER_ORDER, OTHER = "first order", "higher order", "other"
KIND_OF_CLASS = {
    models.LabelPropagation: EDGES_ONLY,
    **dict.fromkeys([models.GCN, models.GAT, models.GraphGRU], FIRST_ORDER),
    **dict.fromkeys([models.AHOGE, models.APPNP, models.GRAND, models.NGCN], HIGHER_ORDER),
}


class Contender(NamedTuple):
    kind: str
    about: str
    model: Any = None  # None if there is nothing to train
    held: Mapping[str, Any] = {}  # settings of `fit`


BASELINE = "majority class"
LINEAR = models.MixHop(depth=1, powers=(0,))
# From the simplest to the most elaborate. MixHop and DeepMixHop each have a twin that lacks only the second hop.
# DeepMixHop also has one that lacks only the edges, or its depth would pass for a gain from the graph.
CONTENDERS = {
    BASELINE: Contender(NO_EDGES, "gives every node the commonest training class"),
    "Linear": Contender(NO_EDGES, "logistic regression on a node's own features", LINEAR),
    "MLP": Contender(NO_EDGES, "one hidden layer on a node's own features", models.MLP()),
    "Residual MLP": Contender(
        NO_EDGES, "a deep residual network on a node's own features", models.DeepMixHop(powers=(0,))
    ),
    "Label propagation": Contender(
        EDGES_ONLY, "spreads the training labels along the edges", models.LabelPropagation()
    ),
    "Linear on structure": Contender(
        EDGES_ONLY, "logistic regression on degrees, triangles and clustering", LINEAR, {"structural": "only"}
    ),
    "GCN": Contender(FIRST_ORDER, "each layer averages a node with its neighbours", models.GCN()),
    "First-order MixHop": Contender(
        FIRST_ORDER, "each layer weighs a node and its neighbours apart", models.MixHop(powers=(0, 1))
    ),
    "GraphSAGE": Contender(
        FIRST_ORDER,
        "the residual MLP, weighing a node and its neighbours apart",
        models.DeepMixHop(powers=(0, 1)),
    ),
    "MixHop": Contender(HIGHER_ORDER, "each layer weighs hops 0, 1 and 2 apart", models.MixHop()),
    "DeepMixHop": Contender(HIGHER_ORDER, "GraphSAGE with a second hop in each layer", models.DeepMixHop()),
    "AHOGE": Contender(HIGHER_ORDER, "gates let each node choose how far to look", models.AHOGE()),
}
NOT_QUITE = (
    "Unlike the paper's, this GraphSAGE averages all of a node's neighbours and not a sample, and each layer is a "
    "residual MLP with layer norm, whose rows are not scaled to unit length."
)


def contenders(added: Any, without: str | Sequence[str] = ()) -> dict[str, Contender]:
    """An added model goes by its class's name. It never replaces a row, which may be another's control."""
    found = dict(CONTENDERS)
    for model in map(as_model, added if isinstance(added, (list, tuple)) else [added]):
        name, copies = type(model).__name__, 1
        while name in found:
            copies += 1
            name = f"{type(model).__name__} {copies}"
        found[name] = Contender(kind_of(model), "a model that you added", model)
    names = [name for name in found if name != BASELINE]
    for unwanted in [without] if isinstance(without, str) else without:
        matches = [name for name in names if plain(str(unwanted)) == plain(name)]  # deep-mixhop will do
        if not matches:
            raise HogeError(f"Cannot leave out {unwanted!r}. The rows are: {', '.join(names)}.")
        found.pop(matches[0], None)
    if len(found) == 1:
        raise HogeError("Every row has been left out, so there is nothing to compare.")
    return found


def kind_of(model: Any) -> str:
    """There is no telling the order of a class that is not the library's."""
    if not model.hops:
        return NO_EDGES
    if type(model) in (models.MixHop, models.DeepMixHop):
        return HIGHER_ORDER if max(model.powers) > 1 else FIRST_ORDER
    return KIND_OF_CLASS.get(type(model), OTHER)


def space_of(contender: Contender) -> dict[str, Sequence[Any]]:
    """The model's own space, less consistency training, which is slow, and whatever would change its kind."""
    closed = {"consistency", "powers"}
    if contender.kind == NO_EDGES:
        closed |= {"structural"}  # those features are made from the edges
    if contender.model == LINEAR:
        closed |= {"dropout", "width"}  # it has no hidden layer
    space = describe(type(contender.model)).space
    return {name: values for name, values in space.items() if name not in closed}
