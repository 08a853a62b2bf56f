"""Resuming: finished work is kept under a name that changes whenever the data, the settings or the code do."""

import hashlib
import inspect
import io
import json
import pickle
import sys
import sysconfig
from dataclasses import is_dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import scipy
from scipy.sparse import issparse

from hoge_np.errors import HogeError
from hoge_np.files import write_file
from hoge_np.graph import Graph
from hoge_np.training.abilities import as_tuples, model_fields, with_fields
from hoge_np.training.run import Run, load_run

INSTALLED = tuple(sysconfig.get_path(place) for place in ("stdlib", "purelib", "platlib"))


def keep(stem: Path, result: Any) -> None:
    """A result is a `Run`, or else anything that JSON can hold."""
    if isinstance(result, Run):
        result.save(stem.with_suffix(".npz"), overwrite=True)
    else:
        write_file(stem.with_suffix(".json"), json.dumps(result), overwrite=True)


def fetch(stem: Path, model: Any) -> Any:
    if not stem.with_suffix(".npz").exists():
        return json.loads(stem.with_suffix(".json").read_bytes())
    # A file holds no code, so `model` supplies any backward pass of the user's own. A search changes the rest.
    run = load_run(stem.with_suffix(".npz"), type(model))
    kept, given = model_fields(run.model), model_fields(model)
    changes = {name: as_tuples(value) for name, value in kept.items() if value != given[name]}
    return replace(run, model=with_fields(model, **changes))


def fingerprint(*values: Any) -> str:
    """The digest of a pickle, which is never loaded."""
    file = io.BytesIO()
    try:
        Speller(file).dump((library(), values))
    except (pickle.PicklingError, TypeError, ValueError, RecursionError) as error:
        raise HogeError(f"Cannot resume, since a change in your model could be missed ({error}).") from error
    return hashlib.sha256(file.getvalue()).hexdigest()[:32]


@cache
def library() -> bytes:
    """Its version alone would miss an edited checkout, and this library is meant to be edited."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return hashlib.sha256(repr((sources, np.__version__, scipy.__version__)).encode()).digest()


class Speller(pickle.Pickler):
    """Pickle knows code only by its name. This spells out a user's own, with everything that it names."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=4)
        self.fast = True  # or equal values would differ by whether they are one object
        self.seen: set[Any] = set()

    def persistent_id(self, x: Any) -> Any:
        """What to write in place of x, or None to pickle it as it is."""
        if inspect.isfunction(x) or inspect.isclass(x) or inspect.ismodule(x):
            return self.code(x)
        if isinstance(x, CodeType):
            return x.co_code, x.co_names, x.co_consts
        if isinstance(x, (property, cached_property)):
            return [x.fget if isinstance(x, property) else x.func]
        if hasattr(x, "__wrapped__"):  # a static method, a class method or a cached function
            return [x.__wrapped__]
        if isinstance(x, Graph):  # without what it has cached
            facts = x.name, x.directed, x.weighted, x.has_features, x.feature_names
            return x.adjacency, x.features, x.labels, x.classes, x.ids, facts
        if is_dataclass(x) and hasattr(x, "__dict__"):  # a model, likewise
            cached = [k for k in vars(x) if isinstance(getattr(type(x), k, 0), cached_property)]
            return type(x), {k: v for k, v in vars(x).items() if k not in cached}
        if issparse(x):
            rows = x.tocsr()
            return rows.shape, rows.data, rows.indices, rows.indptr
        return sorted(x, key=repr) if isinstance(x, (set, frozenset)) else None

    def code(self, x: Any) -> Any:
        home = x.__globals__ if inspect.isfunction(x) else getattr(inspect.getmodule(x), "__dict__", {})
        module, file = home.get("__name__", "__main__"), home.get("__file__") or ""
        name = f"{module}.{getattr(x, '__qualname__', '')}"
        fixed = module.split(".")[0] in {"hoge_np", "numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}
        if x in self.seen or (fixed and "<locals>" not in name):
            return name
        if file.startswith(INSTALLED) and "<locals>" not in name:
            return name, Path(file).stat().st_mtime  # installing it again changes that
        self.seen.add(x)
        if inspect.isfunction(x):
            named = [home[word] for word in names_in(x.__code__) if word in home]
            closure = [cell.cell_contents for cell in x.__closure__ or ()]
            return name, x.__code__, x.__defaults__, x.__kwdefaults__, named, closure
        own = {k: v for k, v in vars(x).items() if inspect.isfunction(v) or not k.startswith(("__", "_abc"))}
        return name, getattr(x, "__bases__", ()), own


def names_in(code: CodeType) -> list[str]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for part in inner for name in names_in(part))]
