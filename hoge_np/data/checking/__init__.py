"""The one look at what was read: does it seem to be a misreading?

`load` calls the checks in turn. The first two come before the edges are joined to any table of nodes, which
would otherwise be blamed for ids that do not match.
"""

from hoge_np.data.checking.columns import check_columns
from hoge_np.data.checking.result import check_first_line, check_graph
from hoge_np.data.checking.training import check_as_in_training

__all__ = ["check_as_in_training", "check_columns", "check_first_line", "check_graph"]
