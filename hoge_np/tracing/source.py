"""A function's syntax tree, read from its file or its notebook cell."""

import __future__

import ast
import copy
import dis
import linecache
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

PACKAGE = Path(__file__).parent.parent
PYTHON = str(Path(ast.__file__).parent), "<frozen"
SOURCES: dict[int, tuple[CodeType, "Source | None"]] = {}  # by id, which is much quicker to look up
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """One function, method or lambda."""

    code: CodeType
    tree: ast.FunctionDef
    owner: str  # the class that it is written in, if any
    lines: list[str]  # of the whole file or cell

    @property
    def name(self) -> str:
        return self.code.co_name

    @cached_property
    def file(self) -> str:
        return place(self.code.co_filename)

    @cached_property
    def room(self) -> str:
        """The folder of hoge_np that it is in, such as "ops", or "" for a user's own code."""
        path = Path(self.code.co_filename)
        return path.relative_to(PACKAGE).parts[0] if path.is_relative_to(PACKAGE) else ""

    @cached_property
    def listing(self) -> dict[int, str]:
        """Its own lines by number, with the indentation of the `def` taken off."""
        numbers = range(self.tree.lineno, (self.tree.end_lineno or 0) + 1)
        margin = re.match(r"\s*", self.lines[numbers[0] - 1])[0]  # type: ignore[index]
        return {n: self.lines[n - 1].removeprefix(margin).rstrip() for n in numbers}

    def compiled(self, body: list[ast.stmt]) -> CodeType:
        """Its code with another body, which may also use the free variables `_tape` and `_sites`.

        The class and the function around it never run. They give `super()` and closures their meaning.
        """
        free = [name for name in self.code.co_freevars if name != "__class__"]
        scope = f"class {self.owner}: pass" if self.owner else "if True: pass"
        own_name = "" if self.owner or self.name in free else f"global {self.tree.name}"
        module: Any = ast.parse(f"def outer({', '.join([*free, '_tape', '_sites'])}):\n {own_name}\n {scope}")
        module.body[0].body[-1].body = [changed(self.tree, body=body, decorator_list=[])]
        flags = self.code.co_flags & __future__.annotations.compiler_flag
        code = compile(module, self.code.co_filename, "exec", flags, dont_inherit=True)
        for _ in range(3 if self.owner else 2):
            code = [item for item in code.co_consts if isinstance(item, CodeType)][-1]
        return code


def place(path: str) -> str:
    """What to call a file. Jupyter gives each cell a name such as 2848178264.py."""
    return "your cell" if re.search(r"(ipykernel|xpython)_\d+|ipython-input-", path) else Path(path).name


def changed(node: Any, **fields: Any) -> Any:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def source_of(function: Any) -> Source | None:
    """None for what we do not enter: NumPy, SciPy, Python itself, and code whose text is gone or has changed."""
    if not isinstance(function, FunctionType):
        return None
    code = function.__code__
    if id(code) not in SOURCES:
        module = (function.__globals__.get("__name__") or "").partition(".")[0]
        is_python = module in sys.stdlib_module_names and code.co_filename.startswith(PYTHON)
        SOURCES[id(code)] = code, None if is_python or module in ("numpy", "scipy") else read(code)
    return SOURCES[id(code)][1]


def read(code: CodeType) -> Source | None:
    file = code.co_filename
    linecache.checkcache(file)
    lines = linecache.getlines(file)
    try:
        module = ast.parse("".join(lines))
    except (SyntaxError, ValueError):
        return None
    for node, owner in definitions(module, ""):
        first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        if (getattr(node, "name", "<lambda>"), first_line) == (code.co_name, code.co_firstlineno):
            source = Source(code, as_function(node), owner, lines)
            try:
                if essence(source.compiled(source.tree.body)) == essence(code):
                    return source
            except SyntaxError:
                return None
    return None


def definitions(node: ast.AST, owner: str) -> Iterator[tuple[Any, str]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.Lambda)):
            yield child, owner
        yield from definitions(child, child.name if isinstance(child, ast.ClassDef) else owner)


def as_function(node: Any) -> ast.FunctionDef:
    if isinstance(node, ast.FunctionDef):
        return node
    body = [ast.copy_location(ast.Return(node.body), node.body)]
    empty = ast.parse("def _lambda(): pass").body[0]
    return ast.copy_location(changed(empty, args=node.args, body=body), node)


def essence(code: CodeType) -> list:
    """What tells two versions of a function apart, without the details that depend on where it was compiled."""
    return [
        (step.opname, step.argrepr)
        if isinstance(step.argval, (int, float)) or step.opname.startswith(("BINARY", "INPLACE", "UNARY"))
        else step.argval
        for step in dis.get_instructions(code)
        if re.match(r"(LOAD|STORE)_(?!CLOSURE)|BINARY|INPLACE|UNARY|COMPARE", step.opname)
        and not isinstance(step.argval, CodeType)
        and "<locals>" not in step.argrepr
    ]
