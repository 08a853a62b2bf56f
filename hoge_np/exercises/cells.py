"""A notebook or a script as cells of Python, and running just those statements that one function needs."""

import ast
import json
import linecache
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

LARGEST_FILE = 50 * 2**20
IN_PLACE = r"(?m)^\s*(\w+)(?:[.\[].*\s\S*=\s|\.(?:append|extend|insert|update|setdefault|fill|sort)\()"


class Cell(NamedTuple):
    name: str  # such as "lesson.ipynb, code cell 12"
    source: str
    statements: list[ast.stmt]
    error: SyntaxError | None


def is_python(path: Path) -> bool:
    return path.name.lower().endswith((".py", ".py.txt"))


def read_cells(path: Path) -> list[Cell]:
    """A notebook's code cells, or a script as one cell. Raises ValueError if the file is neither."""
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"it is larger than {LARGEST_FILE // 2**20} MB")
    if is_python(path):
        return [parse_cell(path.name, path.read_bytes().decode("utf-8-sig", errors="replace"))]
    try:
        cells = json.loads(path.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ValueError("it is damaged, or is not a Jupyter notebook") from error
    return [parse_cell(f"{path.name}, code cell {n}", source) for n, source in enumerate(sources, 1)]


def parse_cell(name: str, source: str) -> Cell:
    source, errors = upgraded(source.replace("\r\n", "\n")), []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for text in readings(source):
            try:
                return Cell(name, text, ast.parse(text, name).body, None)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                errors.append(error if isinstance(error, SyntaxError) else SyntaxError(str(error)))
    return Cell(name, source, [], errors[-1])


def readings(source: str) -> Iterator[str]:
    """The cell as it is, and then with Jupyter's own syntax turned into Python."""
    yield source
    # What follows `%time` or `%%capture` is Python, and may define something.
    source = re.sub(r"(?m)^( *)%time +|^%%.*", r"\1", source)
    try:
        from IPython.core.inputtransformer2 import TransformerManager
    except ImportError:
        yield re.sub(r"(?m)^( *)([%!?].*|[\w, ]+= *[%!].*|[\w.]+\?+ *)$", r"\1pass", source)
    else:
        blank_lines = re.match(r"(\s*\n)?", source)[0]  # type: ignore[index]
        with suppress(SyntaxError, RuntimeError):  # it drops those, which would change the lines' numbers
            yield blank_lines + TransformerManager().transform_cell(source)


def upgraded(source: str) -> str:
    """The starters of version 0.2 import three helpers that are gone. `GIVEN` stands in for them."""
    gone = r"\b(own_rows_backward|own_rows|row_dots)\b"
    imports = r"(?m)^( *from hoge_np\S* import )(\([^)]*\)|.*)"
    source = re.sub(imports, lambda line: line[1] + re.sub(gone, "__name__ as _", line[2]), source)
    source = re.sub(rf"\b(?:\w+\.)*(?:ops|normalize)\.{gone}", r"\1", source)
    return re.sub(r"\b[\w.]+\.own_rows\b(\[\w+\])?", "None", source)


class Magics:
    """Stands in for IPython, whose commands do nothing while an answer is marked."""

    def __getattr__(self, name: str) -> Any:
        return lambda *_, **__: None


GIVEN = {
    "display": lambda *things, **_: print(*things),
    "get_ipython": Magics,
    "own_rows": lambda h, blocks: (h, None),
    "own_rows_backward": lambda d_out, cache: d_out,
    "row_dots": lambda a, b: (a * b).sum(axis=1, keepdims=True),
}


def execute(cell: Cell, statements: list[ast.stmt], names: dict[str, Any]) -> None:
    # With its source in `linecache`, an error or a wrong line can be quoted.
    linecache.cache[cell.name] = (0, None, [f"{line}\n" for line in cell.source.split("\n")], cell.name)
    exec(compile(ast.Module(statements, []), cell.name, "exec"), names)


def execute_for(name: str, cells: list[Cell], home: Cell, names: dict[str, Any]) -> None:
    """Run what the function `name`, in the cell `home`, needs. An error counts unless it is made good later."""
    errors: dict[str, Exception] = {}
    given = set(names)
    for cell, statement, wanted in needed(name, cells, home):
        try:
            execute(cell, [statement], names)
            errors = {name: error for name, error in errors.items() if name not in wanted}
        except Exception as error:  # the student's code can raise anything
            is_given = isinstance(error, ImportError) and wanted <= given
            errors |= {} if is_given else dict.fromkeys(wanted, error)
    if errors:
        raise next(iter(errors.values()))


def needed(name: str, cells: list[Cell], home: Cell) -> list[tuple[Cell, ast.stmt, set[str]]]:
    """Each statement that sets the name, or a name that those use, and so on, with the names that it is for."""
    everything = [(cell, statement) for cell in cells for statement in cell.statements]
    end = max(number for number, (cell, _) in enumerate(everything) if cell is home)
    taken, wanted, waiting = set(), set(), [name, "*"]
    while waiting:
        wanted.add(name := waiting.pop())
        setters = [n for n, (_, statement) in enumerate(everything) if name in names_in(statement).sets]
        # Those up to the answer's own cell. But cells may have been run in any order.
        for number in [n for n in setters if n <= end] or setters[:1]:
            taken.add(number)
            waiting += sorted(names_in(everything[number][1]).uses - wanted - set(waiting))
    return [(*everything[n], names_in(everything[n][1]).sets & wanted - {"*"}) for n in sorted(taken)]


class Names(NamedTuple):
    sets: set[str]
    uses: set[str]


@lru_cache(maxsize=4096)
def names_in(statement: ast.stmt) -> Names:
    """The notebook's variables that a statement sets or changes, and those that it reads."""
    try:
        text = ast.unparse(statement)
        scopes = [top := symtable.symtable(text, "cell", "exec")]
    except (SyntaxError, RecursionError):
        return Names({getattr(statement, "name", "")}, set())
    for scope in scopes:
        scopes += scope.get_children()
    sets = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_assigned() or symbol.is_imported()}
    if not isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        sets |= {*re.findall(IN_PLACE, text), *re.findall(r"(?m)import (\*)$", text)}
    outer = [s for scope in scopes for s in scope.get_symbols() if scope is top or s.is_global()]
    return Names(sets, {symbol.get_name() for symbol in outer if symbol.is_referenced()})
