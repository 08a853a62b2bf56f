"""Numerical gradients, to hold a hand-written backward pass against.

A backward pass claims the gradient of the number f = Σ d_out ∘ forward(inputs), for any d_out.
Start with `slopes`, the two ways to measure a slope of f, and go on to `judging`.
"""

from hoge_np.gradcheck.calling import check_function
from hoge_np.gradcheck.report import GradientReport
from hoge_np.gradcheck.slopes import central_difference, complex_step, gradient

__all__ = ["GradientReport", "central_difference", "check_function", "complex_step", "gradient"]
