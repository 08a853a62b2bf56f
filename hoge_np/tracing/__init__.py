"""Following code as it runs. Nothing is patched: each function is compiled afresh, and the copy is run.

source     finds a function's syntax tree, in its file or its notebook cell
rewriting  compiles a copy of it in which every operation reports to a tape
running    runs such copies
tape       records what they compute
steps      is the record: steps, and the calls in which they nest
gradients  finds each step's true gradient by nudging it, and the backward step that computed it
following  puts a model's forward pass, loss and backward pass together as a trace

and, to find the line that makes a gradient wrong:

problems   the values that a right answer passes through
suspects   the statements whose values are not among them
repairs    small changes to a statement
trying     runs the code with a change
locating   chooses among the changes that work, and puts the result into sentences. Start here
"""

from hoge_np.tracing.steps import Call, Step, Use
from hoge_np.tracing.tape import Tape, record
from hoge_np.tracing.trace import Trace

__all__ = ["Call", "Step", "Tape", "Trace", "Use", "record"]
