"""What the lessons use to show things. None of the mathematics is in here, and it needs IPython."""

import numpy as np

from hoge_np import plot
from hoge_np.course.figures import apart, panels, show, slider, stored_mean, stored_picture
from hoge_np.course.pages import exercise, show_source, show_text, solution, worked_example
from hoge_np.course.pictures import FIVE_PLACES, draw_small, five_nodes, matrices
from hoge_np.course.vector import FEATURE, GATE, GRADIENT, GRAPH, WEIGHT

__all__ = [
    "FEATURE",
    "FIVE_PLACES",
    "GATE",
    "GRADIENT",
    "GRAPH",
    "WEIGHT",
    "apart",
    "draw_small",
    "exercise",
    "five_nodes",
    "matrices",
    "panels",
    "show",
    "show_source",
    "show_text",
    "slider",
    "solution",
    "stored_mean",
    "stored_picture",
    "worked_example",
]

plot.use_style()
np.set_printoptions(precision=3, suppress=True)
