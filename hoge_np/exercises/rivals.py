"""Mistakes, expressed as forward passes.

Under complex step, the imaginary part of each value carries its derivative. A rival forward keeps every
real part, but routes the imaginary part as a mistaken backward pass would route the gradient.
Differentiating the rival then gives exactly what a student with that mistake returns.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from hoge_np.arrays import Array, Sparse
from hoge_np.ops import RELU, Activation, sigmoid, tanh


class Mistake(NamedTuple):
    kind: str  # such as "transpose" or "path"
    text: str  # completes the sentence "`d_h` is what you get …"


class Router:
    """The steps of a forward pass, each of which knows how its backward can go wrong.

    With `mistake=None` the pass is correct, and afterwards `known` holds every mistake that it offered.
    """

    def __init__(self, mistake: Mistake | None = None) -> None:
        self.mistake = mistake
        self.known: dict[Mistake, None] = {}

    def makes(self, kind: str, text: str) -> bool:
        """Is this the mistake being made?"""
        self.known[Mistake(kind, text)] = None
        return (kind, text) == self.mistake

    def slip(self, kind: str, text: str, right: Any, wrong: Any) -> Any:
        """For an exercise that asks for a value, and so can get the value itself wrong."""
        return wrong if self.makes(kind, text) else right

    def rival(self, kind: str, text: str, right: Array, wrong: Callable[[], Array]) -> Array:
        """`right`, but with the derivative of `wrong()` if this is the mistake being made."""
        return right.real + 1j * wrong().imag if self.makes(kind, text) else right

    def path(self, where: str, x: Array) -> Array:
        return self.rival("path", f"when the path {where} is forgotten", x, lambda: x.real)

    def hop(self, a_hat: Sparse, h: Array) -> Array:
        out = self.rival("transpose", "with `Â` where `Âᵀ` belongs", a_hat @ h, lambda: a_hat.T @ h)
        return self.rival("path", "when the gradient is not sent back through `Â`", out, lambda: h)

    def hops(self, blocks: list[Sparse], h: Array) -> Array:
        for a_hat in blocks:
            h = self.hop(a_hat, h)
        return h

    def broadcast(self, x: Array, copies: int, over: str = "nodes") -> Array:
        text = f"by averaging over the {over}, instead of summing"
        return self.rival("average", text, x, lambda: x / copies)

    def softmax(self, scores: Array, out: Array, moved: str = "every q") -> Array:
        out = self.rival("slope", "without going back through the softmax", out, lambda: scores)
        text = f"when softmax is treated as elementwise, although each score moves {moved}"
        return self.rival("slope", text, out, lambda: scores * out.real * (1 - out.real))

    def times(self, x: Array, weight: Array, name: str) -> Array:
        if weight.shape[0] != weight.shape[1]:  # then a missing transpose is an error, not a wrong number
            return x @ weight
        text = f"with `{name}` where its transpose belongs"
        return self.rival("transpose", text, x @ weight, lambda: x @ weight.T.real + x.real @ weight)

    def activate(self, x: Array, activation: Activation) -> Array:
        return self.rival("slope", "without the slope of the activation", activation.forward(x)[0], lambda: x)

    def relu(self, x: Array) -> Array:
        out = self.activate(x, RELU)
        return self.rival("slope", "with ReLU's mask inverted", out, lambda: x * (x.real <= 0))

    def sigmoid(self, x: Array, name: str = "the sigmoid") -> Array:
        value = sigmoid(x)[0]
        out = self.squash(x, value, sigmoid, name)
        text = f"with the slope of tanh used for {name}"
        return self.rival("slope", text, out, lambda: x * (1 - value.real**2))

    def tanh(self, x: Array, name: str = "tanh") -> Array:
        value = tanh(x)[0]
        out = self.squash(x, value, tanh, name)
        text = f"with the slope of a sigmoid used for {name}"
        return self.rival("slope", text, out, lambda: x * value.real * (1 - value.real))

    def squash(self, x: Array, value: Array, function: Callable, name: str) -> Array:
        out = self.rival("slope", f"without the slope of {name}", value, lambda: x)
        text = f"when the slope of {name} is taken at its output, as if that were its input"
        return self.rival("slope", text, out, lambda: function(value.real + 1j * x.imag)[0])

    def shared(self, x: Array, name: str, use: int, uses: int, places: str = "layers") -> Array:
        """One of several uses of x, whose gradients should all be added up."""
        users, weight = f"the {places} that use {name}", 1.0
        for kept, word in ((0, "first"), (uses - 1, "last")):
            alone = f"only the last that backward visits counts (the {word} of them, going forward)"
            if self.makes("overwrite", f"with `=` where `+=` belongs: of {users}, {alone}"):
                weight = use == kept
            if self.makes("path", f"when the {word} of {users} is left out"):
                weight = use != kept
        if self.makes("average", f"by averaging over {users}, instead of summing"):
            weight = 1 / uses
        return x if weight == 1 else x.real + 1j * weight * x.imag
