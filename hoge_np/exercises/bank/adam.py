"""Adam's step. It is not a gradient, so it has an answer key."""

from functools import partial

import numpy as np

from hoge_np.arrays import Array
from hoge_np.exercises.bank.declaring import value_of
from hoge_np.exercises.exercise import Draw
from hoge_np.exercises.rivals import Router
from hoge_np.optim import BETA1, BETA2, EPSILON, Moments, adam_step


def draw_step(d: Draw) -> tuple:
    size = np.where(np.arange(d.width) == 0, 1e-8, 1)  # one column is so faint that ε matters
    weight, gradient, lr = 0.01 * d.hidden(), size * d.hidden(), d.rng.uniform(0.05, 0.2)
    moments = Moments(0.2 * size * d.hidden(), size**2 * (0.01 * d.hidden() ** 2 + 0.001), d.count - 2)
    return weight, gradient, moments, lr


@value_of(
    adam_step,
    draw_step,
    shown=(Moments,),
    returns=("new_weight", Moments._make(["mean", "square", "steps"])),
    helpers=(Moments,),
    judged=("mean", "square", "steps", "new_weight"),
)
def adam(r: Router, weight: Array, gradient: Array, moments: Moments, lr: float) -> tuple:
    """Using the gradient

    Adam keeps running means of the gradient g and of its square. Both start at zero, so at step t they
    are too small by a known factor, which is divided out. Take β1 = 0.9, β2 = 0.999 and ε = 1e-8.

        t ← t + 1        m ← β1 m + (1 − β1) g        v ← β2 v + (1 − β2) g²
        w ← w − lr · (m / (1 − β1^t)) / (√(v / (1 − β2^t)) + ε)

    weight, gradient, m and v all have one shape.

    1. Update t, m and v first, as new values. The step uses the new ones.
    2. The corrected m and v are only for this step. What you return is m and v without the correction.
    3. new_weight = weight - lr * (mean / (1 - 0.9**steps)) / (np.sqrt(square / (1 - 0.999**steps)) + 1e-8).
    """
    _, (mean, square, steps) = adam_step(weight, gradient, moments, lr)
    correction = partial(r.slip, "bias correction")
    t = correction("without the bias correction", steps, np.inf)
    t = correction("when the bias correction uses the old count of steps", t, steps - 1)
    t = correction("when the bias correction leaves out the power t", t, 1)
    m = correction("without the bias correction of m", mean / (1 - BETA1**t), mean)
    v = correction("without the bias correction of v", square / (1 - BETA2**t), square)
    root = r.slip("power", "without the square root", np.sqrt(v), v) + EPSILON
    root = r.slip("epsilon", "without ε", root, np.sqrt(v))
    root = r.slip("epsilon", "with ε inside the square root", root, np.sqrt(v + EPSILON))
    lr = r.slip("sign", "by stepping along the gradient, instead of against it", lr, -lr)
    lr = r.slip("factor", "without the learning rate", lr, 1)
    kept = correction("by returning the corrected m and v, instead of the plain ones", (mean, square), (m, v))
    steps = r.slip("count", "by returning the old count of steps", steps, steps - 1)
    return weight - lr * m / root, (*kept, steps)
