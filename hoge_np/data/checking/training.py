"""A graph for a trained model: has it been read in another way than the model's own graph was?"""

from collections.abc import Iterator

from hoge_np.data.parts import Edges
from hoge_np.data.reading import NONE, Reading
from hoge_np.graph.features import source_column


def check_as_in_training(edges: Edges, reading: Reading) -> None:
    """`Reading.recall` repeats what it can find by name. Anything else is the user's to repeat."""
    learned = reading.learned
    forgotten = [o for o in options_that_matter(edges, reading) if o in learned and not getattr(reading, o)]
    if forgotten:
        flags = " ".join(f'--{option.replace("_", "-")} "{learned[option]}"' for option in forgotten)
        reading.warn(
            f"the model's own graph was read with {flags}, and this one was not. Say what holds for it"
        )

    # Without a header, a feature's name is its position. Only columns after the last feature can go unnoticed.
    used = set(map(source_column, reading.wanted or ()))
    here, there = reading.settled.get("width"), learned.get("width")
    if here and there and here != there and used != {f"column {n + 2}" for n in range(len(used))}:
        reading.warn(
            f"the table of features has no header and {here} columns, where training's had {there}. The model takes "
            "them by position, so keep every column in its place, if need be empty"
        )


def options_that_matter(edges: Edges, reading: Reading) -> Iterator[str]:
    """Those that could have changed how this graph was read."""
    if columns := edges.columns:
        if not columns.sure and reading.learned.get("format") in ("matrix", "adjacency-list"):
            yield "format"
        if not columns.sure and (reading.directed or columns.others):
            yield from ("source_column", "target_column")
        if len(columns.others) > 1:
            yield "weight_column"
    if reading.learned.get("id_column") == NONE and reading.has_tables:
        yield "id_column"
