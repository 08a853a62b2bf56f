"""The experiments by name: running one, and reading the results that come with the package.

Each experiment is a module with `measure(lab)`, which returns records, and `table` and `draw`, which show them.
"""

import importlib
import json
from pathlib import Path
from types import ModuleType
from typing import Any

from hoge_np.errors import HogeError
from hoge_np.experiments.lab import Lab, Record
from hoge_np.files import check_free, write_files
from hoge_np.plot.style import as_bytes
from hoge_np.version import __version__

NAMES = (
    "public-splits",
    "random-splits",
    "homophily",
    "deltas",
    "delta-fit",
    "architectures",
    "heterophily",
    "powers",
    "depth",
    "gradients",
    "sparsity",
    "receptive-fields",
    "conflict",
    "later-models",
    "tuning",
)
FORMAT_VERSION = 1


def experiment(name: str) -> ModuleType:
    if name not in NAMES:
        raise HogeError(f"There is no experiment called {name!r}. The names are: {', '.join(NAMES)}.")
    return importlib.import_module(f"hoge_np.experiments.{name.replace('-', '_')}")


def stored(name: str) -> list[Record]:
    """The records of the full run that comes with the package: one dict for each trained model."""
    experiment(name)
    return json.loads((Path(__file__).parent / "results" / f"{name}.json").read_bytes())["records"]


def table(name: str, records: list[Record] | None = None) -> str:
    """The experiment's table in Markdown, from these records or else from the stored ones."""
    return experiment(name).table(records or stored(name))


def picture(name: str, records: list[Record] | None = None) -> Any:
    """The experiment's matplotlib figure, from these records or else from the stored ones."""
    return experiment(name).draw(records or stored(name))


def reproduce(
    name: str,
    out: str | Path = "reproduced",
    *,
    quick: bool = False,
    jobs: int = -1,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> list[Record]:
    """Run an experiment, and write NAME.json, NAME.md and NAME.png into `out`.

    Finished runs are kept in `out`/kept, so an interrupted experiment resumes. A quick run uses few
    graphs, seeds and epochs, and its files are named NAME-quick.
    """
    files = result_files(name, out, quick)
    check_free(files, overwrite)
    records = rounded(experiment(name).measure(Lab(Path(out) / "kept", quick, jobs, scheduler)))
    lines = ",\n".join(json.dumps(record) for record in records)
    data = f'{{"format_version": {FORMAT_VERSION}, "hoge_np": "{__version__}", "records": [\n{lines}\n]}}\n'
    contents: list[Any] = [data, f"{table(name, records)}\n", as_bytes(picture(name, records))]
    write_files(dict(zip(files, contents, strict=True)), overwrite=overwrite)
    return records


def result_files(name: str, out: str | Path, quick: bool) -> list[Path]:
    experiment(name)
    return [Path(out, f"{name}{'-quick' * quick}.{kind}") for kind in ("json", "md", "png")]


def rounded(records: list[Record]) -> list[Record]:
    """Five significant digits keep the files small."""
    return json.loads(json.dumps(records), parse_float=lambda text: float(f"{float(text):.5g}"))
